"""The course's own gradebook and the instructor's adjustments. See docs/gradebook.md."""
