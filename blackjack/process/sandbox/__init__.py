"""The sandbox of `confine = true`. See docs/containment.md."""
