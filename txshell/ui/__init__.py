"""Everything that draws.

`launch` picks a front end: `plain` for pipes, `scrolling` for the usual prompt, `panes` for the
full screen. All three get their lines from `drawing`, so they differ only in where they put them.
"""
