"""Named clients on one backend, the numbered timeline of what they did, and undo."""
