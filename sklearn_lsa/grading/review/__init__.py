"""Say how far scores can be trusted, and what people should read."""
