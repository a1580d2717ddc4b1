"""The manual's links lead somewhere, and it leaves out no page, parameter or option."""

import inspect
import re
from importlib import import_module

import pytest
from manual import PAGES, blocks
from programs import ROOT

import dimmix as dm
from dimmix.cli.options import spread_out


def prose(page):
    text = page.read_text("utf-8")
    for block in blocks(page):
        text = text.replace(block.text, "")
    return text


def links(page):
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for linked, anchor in links(page):
        assert linked.exists(), linked
        assert not anchor or anchor in anchors(linked), f"{linked.name}#{anchor}"


def test_every_page_is_within_two_links_of_the_readme():
    near = {linked for linked, _ in links(PAGES[0]) if linked in PAGES}
    assert {linked for page in near for linked, _ in links(page)} | near >= set(PAGES[1:])


def test_the_paths_that_it_names_exist():
    for page in PAGES:
        for path in re.findall(r"`((?:cpp|python|tests|bench|examples)/[\w./-]*)`", prose(page)):
            assert (ROOT / path).exists(), f"{page.name}: {path}"


def test_the_page_of_defaults_has_every_parameter():
    text = prose(ROOT / "docs" / "priors.md")
    for name in set(dm.__all__) - {"Columns"}:
        if inspect.isclass(kind := getattr(dm, name)):
            assert name in text
            for parameter in kind().get_params():
                assert f"`{parameter}`" in text, f"{name}: {parameter}"


@pytest.mark.parametrize("name", ["cluster", "topics", "features"])
def test_it_has_every_option_of_the_commands(name):
    text = prose(ROOT / "docs" / "command.md") + prose(ROOT / "docs" / "files.md")
    command = import_module(f"dimmix.cli.commands.{name}").command
    for parameter in list(inspect.signature(spread_out(command)).parameters)[1:]:
        assert f"`--{parameter.removeprefix('as_').replace('_', '-')}" in text
