"""The screen saver: its show, its settings, and the hosts that run it."""
