"""Races at the prompt: reports as blocks, and the learner as the scheduler."""
