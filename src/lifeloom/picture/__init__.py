"""Cells as they are seen: a view, a theme, the frame that they make, and its pixels."""
