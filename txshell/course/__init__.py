"""Lessons, their checks, the tutor, saved progress and the quiz."""
