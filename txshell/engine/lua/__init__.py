"""Lua 5.1 as Redis offers it to scripts.

    script.py         a source with its digest and flags
    run.py            one run of a script, and the `redis` library that it calls
    conversions.py    replies into Lua values, and back
    sandbox.py        the lupa runtime, and the one door from Lua to Python
    environment.lua   all that a script can see
    watchdog.lua      what stops a script, with patterns.lua for string patterns
    bit.py, binary.py, cjson.lua, cmsgpack.lua    the other libraries

Only `script` and `limits` are imported before the first script arrives.
"""
