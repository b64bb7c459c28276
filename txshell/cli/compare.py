"""`txshell compare`: one stock sale five ways, and five writes four ways."""

from argparse import Namespace

from txshell.cli.arguments import Parser
from txshell.compare.measuring import MAX_CLIENTS, MAX_STOCK, measure
from txshell.compare.report import as_blocks, as_json
from txshell.errors import UserError
from txshell.i18n import msg
from txshell.shell.core import Preferences
from txshell.shell.meta import whole_number
from txshell.ui.launch import Printer
from txshell.ui.progress import progress_bar


def add_arguments(parser: Parser) -> None:
    parser.option(
        "--clients",
        default="1,4,16",
        metavar="N,N,...",
        help=msg("how many clients buy at once; 1,4,16 by default"),
    )
    parser.option(
        "--stock", default="200", metavar="N", help=msg("how many items to sell; 200 by default")
    )
    parser.option(
        "--connect",
        metavar="URL",
        help=msg("measure this Redis, using only keys that start with txshell:compare:"),
    )
    parser.option("--json", action="store_true", help=msg("print the figures as JSON"))


def run(arguments: Namespace) -> int:
    words = arguments.clients.replace("，", ",").replace(",", " ").split()
    if not words:
        raise UserError(msg("{name} needs a value.", name="--clients"))
    client_counts = list(dict.fromkeys(whole_number(word, 1, MAX_CLIENTS) for word in words))
    stock = whole_number(arguments.stock, 1, MAX_STOCK)
    with progress_bar(msg("Measuring"), arguments.language, plain=arguments.plain) as advance:
        comparison = measure(
            arguments.connect, client_counts, stock, with_writes=True, progress=advance
        )
    if arguments.json:
        print(as_json(comparison))
    else:
        Printer(Preferences(arguments.language), plain=arguments.plain).show(as_blocks(comparison))
    return 0
