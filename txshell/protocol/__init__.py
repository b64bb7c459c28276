"""Reply values, redis-cli's quoting and layout, RESP and transcripts. No I/O."""
