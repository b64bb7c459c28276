import sys

from txshell.cli.main import main

sys.exit(main())
