"""Set aside the text that must not earn points, and flag it."""
