"""Score essays."""
