"""Child processes: starting, timing, limiting and ending them. Nothing here knows about cards."""

is_a_command = False
"""True in our own commands. False under the API, where the caller may have children of its own."""
