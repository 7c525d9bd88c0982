"""A run's folder and database, and the hashes that say what may be reused."""
