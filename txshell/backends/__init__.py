"""Where commands go: the local engine, or a real Redis."""
