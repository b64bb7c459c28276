"""Small models of Redis in production, built on the engine's effects."""
