"""The reports of a run: for the terminal, and as HTML, Markdown, JUnit and CSV."""
