"""A class from submissions to grades: conformance checks, intake and the gradebook."""
