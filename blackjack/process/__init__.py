"""Child processes: starting, timing, limiting and ending them. Nothing here knows of cards."""

is_a_command = False
"""Whether this process is one of our commands. If not, its other children are its caller's."""
