import re

import pytest

from tests.support.playing import ROOT, txshell
from txshell.cli.arguments import SUBCOMMANDS
from txshell.course.catalog import our_course

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
TRANSCRIPTS = {
    f"{page.name}:{number}": text
    for page in PAGES
    for number, text in enumerate(re.findall(r"(?ms)^```tx\n(.*?)^```", page.read_text()), 1)
}


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_a_transcript_in_the_docs_is_true(name):
    ran = txshell("run", "--check", "-", stdin=TRANSCRIPTS[name])
    assert (ran.returncode, ran.stderr) == (0, ""), ran.stdout
    assert "true." in ran.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_transcript_with_replies_hides_from_that_test(page):
    others = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text())
    assert [
        text for kind, text in others if kind != "tx" and re.search(r"(?m)^A> .*\n(OK|\()", text)
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]+`", "", page.read_text())
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), anchor


def test_the_readme_lists_every_page_and_counts_the_lessons():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if page.name not in readme] == []
    assert f" {len(our_course())} lessons" in readme


def test_the_architecture_names_every_folder_and_only_real_files():
    page = (ROOT / "docs/architecture.md").read_text()
    folders = [path.parent.name for path in ROOT.glob("txshell/*/__init__.py")]
    assert [name for name in folders if f"`{name}`" not in page] == []
    files = re.findall(r"`(?:txshell/)?(\w+/[\w/]+\.py)`", page)
    assert [name for name in files if not (ROOT / "txshell" / name).exists()] == []


@pytest.mark.parametrize("name", ["", *SUBCOMMANDS])
def test_every_help_is_in_both_languages(name):
    english, chinese = (
        txshell(*name.split(), "--help", "--lang", code).stdout for code in ("en", "zh")
    )
    described = re.findall(r"(?m)^  (?:-\S.*?  +|\s{10,})([^[\s].*)", english)
    assert described
    assert [text for text in described if len(text.split()) > 3 and text in chinese] == []
