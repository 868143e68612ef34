"""Learn scores from the features of essays."""
