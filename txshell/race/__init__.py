"""Judges a redis-py program by every ordering of its clients."""
