"""Where a user's things are kept."""

from pathlib import Path

import platformdirs


def data_folder() -> Path:
    return platformdirs.user_data_path("lifeloom", appauthor=False)


def drawings_folder() -> Path:
    """The app, the window, the saver and the terminal share it."""
    return data_folder() / "drawings"
