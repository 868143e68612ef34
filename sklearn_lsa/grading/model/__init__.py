"""The third stage: learn scores from the features of essays."""
