"""Learn how better essays differ, which is what feedback draws on."""
