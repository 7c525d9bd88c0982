"""Self-contained HTML pages. Any page can use `frame.html` and the macros of `player.html`."""
