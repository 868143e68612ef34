"""The second stage: describe the counted text, without looking at its scores."""
