"""Arguments and wiring. A subcommand's code is imported only when it runs."""
