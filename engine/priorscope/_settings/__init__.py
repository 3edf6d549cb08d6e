"""Settings, as fields that check, parse and describe themselves. Quick to import."""
