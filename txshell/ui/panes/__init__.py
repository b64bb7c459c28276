"""The full screen. From the top: the clients' panes, the inspector, the board, and the toolbar.

A redraw reads only a `Snapshot` and the last lines of each scrollback. So its cost does not
grow with the history or the keys, and it is safe while a command runs on another thread.
"""
