"""A complete autograder for Gradescope: its zip, and what it does with a submission."""
