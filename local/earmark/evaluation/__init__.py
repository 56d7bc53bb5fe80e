"""References, metrics and intervals."""
