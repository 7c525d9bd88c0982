"""A run's folder and database, and the fingerprints that decide what may be reused."""
