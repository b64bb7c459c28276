"""What Redis does, with no I/O: time is passed in and randomness is seeded."""
