"""A race's report as blocks."""

from collections.abc import Iterable

from txshell.race.report import Listing, Part, Report
from txshell.shell.blocks import Block, Code, Prose, Verdict


def report_blocks(report: Report, holds: bool) -> list[Block]:
    return [Verdict(holds, report.headline), *part_blocks(report.parts)]


def part_blocks(parts: Iterable[Part]) -> list[Block]:
    return [Code(part.text, "text") if isinstance(part, Listing) else Prose(part) for part in parts]
