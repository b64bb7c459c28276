"""Measures ways to do one job, with real redis-py clients on real sockets.

sale.py        five ways to sell stock, with clients in contention
writes.py      four ways to send five writes
target.py      the server, and our keys on it
measuring.py   runs them all; prompt.py is the short run for `:compare`
report.py      the figures as bars, or as JSON
"""
