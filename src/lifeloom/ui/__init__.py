"""The screens. Each turns input into a player's commands, and shows its frames."""
