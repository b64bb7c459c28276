"""A comparison as blocks for people, or as JSON for programs."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from itertools import groupby
from operator import attrgetter

from txshell.compare import sale, writes
from txshell.compare.measuring import Comparison
from txshell.i18n import Text, msg, plural, sentences
from txshell.shell.blocks import Bars, Block, Heading, Note, Table

JSON_VERSION = 1

# A chart's title, what to say instead when all its figures are zero, and the figure.
_CHARTS: Sequence[tuple[Text, Text, Callable[[sale.Sale], float]]] = (
    (msg("Sales per second"), msg("Nothing was sold."), attrgetter("sales_per_second")),
    (msg("Retries"), msg("Nobody had to retry."), attrgetter("retries")),
    (msg("Items oversold"), msg("Nothing was oversold."), attrgetter("oversold")),
)


def as_blocks(comparison: Comparison) -> list[Block]:
    blocks: list[Block] = []
    for _, sales in groupby(comparison.sales, attrgetter("clients")):
        blocks += _one_crowd(list(sales), comparison.sales)
    if comparison.batches:
        blocks += _five_writes(comparison.batches)
    return [*blocks, Note(_ran_on(comparison))]


def _one_crowd(sales: Sequence[sale.Sale], all_sales: Sequence[sale.Sale]) -> Iterator[Block]:
    """A chart's bars are on one scale for all the numbers of clients."""
    yield Heading(
        plural(
            sales[0].clients,
            "One client buys a stock of {stock}",
            "{count} clients buy a stock of {stock}",
            stock=sales[0].stock,
        )
    )
    remarks: list[Text] = []
    for title, all_zero, figure in _CHARTS:
        if any(map(figure, sales)):
            rows = [(sale.WAYS[each.way].label, figure(each)) for each in sales]
            yield _bars(title, rows, max(map(abs, map(figure, all_sales))))
        else:
            remarks.append(all_zero)
    remarks += [
        msg(
            "Time ran out for {way}, with {left} left.",
            way=sale.WAYS[each.way].label,
            left=each.left,
        )
        for each in sales
        if each.left > 0
    ]
    if remarks:
        yield Note(sentences(*remarks))


def _five_writes(batches: Sequence[writes.Batches]) -> Iterator[Block]:
    ways = [writes.WAYS[each.way] for each in batches]
    rates = [each.per_second for each in batches]
    yield Heading(msg("One client sends five writes"))
    labels = [way.label for way in ways]
    yield _bars(msg("Batches per second"), list(zip(labels, rates, strict=True)), max(rates))
    yield Table(
        ("", msg("Round trips"), msg("Can others cut in?")),
        [
            (w.label, str(w.round_trips), msg("they cannot") if w.isolated else msg("they can"))
            for w in ways
        ],
    )


def _bars(title: Text, rows: Sequence[tuple[Text, float]], longest: float) -> Bars:
    return Bars([(label, abs(value) / longest, f"{value:,.0f}") for label, value in rows], title)


def _ran_on(comparison: Comparison) -> Text:
    server = comparison.server
    clients = msg(
        "Clients: threads of redis-py {redis_py}, Python {python}, {system}, {processors} CPUs.",
        **asdict(comparison.machine),
    )
    if server.address:
        return sentences(
            msg("Measured on {name} {version} at {address}.", **asdict(server)), clients
        )
    own = msg("Measured on txshell's own server, in the clients' process, not on real Redis.")
    return sentences(own, clients)


def as_json(comparison: Comparison) -> str:
    sales = [
        asdict(each) | {"oversold": each.oversold, "sales_per_second": each.sales_per_second}
        for each in comparison.sales
    ]
    batches = [
        asdict(each)
        | {"per_second": each.per_second, "round_trips": writes.WAYS[each.way].round_trips}
        for each in comparison.batches
    ]
    figures = asdict(comparison) | {"sales": sales, "batches": batches}
    return json.dumps({"version": JSON_VERSION} | figures, indent=2)
