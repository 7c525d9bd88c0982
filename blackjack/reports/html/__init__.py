"""Self-contained HTML pages. `frame.html` and the macros of `player.html` suit any page."""
