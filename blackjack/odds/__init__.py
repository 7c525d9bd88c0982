"""Exact odds, results with the luck taken out, and their intervals. No I/O."""
