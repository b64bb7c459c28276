"""Judges a learner by what happened, never by what was typed.

facts      what each step did: the commands that ran, and how the data changed
patterns   a description of one step, such as "an EXEC that moves 30 from a to b"
checks     what a goal is made of: patterns in the history, and the state now
attempt    one try at a task: the rival, the verdict and the feedback
"""
