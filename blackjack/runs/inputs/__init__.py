"""What users write and type, read and checked into a run's settings."""
