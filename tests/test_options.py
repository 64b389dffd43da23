"""An option of searching is declared once, and every front end takes it."""

import pytest
import typer

from tfidf_cli.api import View
from tfidf_cli.cli.app import build
from tfidf_cli.options import SearchOptions, settings_of

SETTINGS = settings_of(SearchOptions)


@pytest.fixture
def retriever():
    pytest.importorskip("langchain_core")
    from tfidf_cli.langchain import TfidfRetriever

    return TfidfRetriever


def test_each_option_is_a_flag_of_search():
    command = typer.main.get_command(build()).commands["search"]
    flags = {option.name: option.opts[0] for option in command.params}
    expected = {name: f"--{name.replace('_', '-')}" for name in SETTINGS} | {"within": "--in"}
    assert {name: flags.get(name) for name in SETTINGS} == expected


# A filter is not passed on: it makes a view, so that a call can only narrow it.
@pytest.mark.parametrize("name", sorted(SETTINGS.keys() - {"where", "within"}))
def test_the_retriever_passes_each_option_to_the_search(retriever, help_centre, monkeypatch, name):
    given, value = {}, object()
    monkeypatch.setattr(View, "search", lambda self, query, **options: given.update(options) or [])
    retriever(index=help_centre, **{name: value}).invoke("thẻ")
    assert given[name] is value


@pytest.mark.parametrize(
    ("options", "found"),
    [({"where": "type=md"}, "docs/b.md"), ({"within": "**/*.txt"}, "docs/a.txt")],
)
def test_the_retriever_takes_each_filter(retriever, indexed, options, found):
    documents = retriever(index=indexed({"a": "thẻ", "b.md": "thẻ"}), **options).invoke("thẻ")
    assert [document.id for document in documents] == [found]


def test_the_retriever_refuses_an_unknown_keyword_when_it_is_made(retriever, help_centre):
    with pytest.raises(ValueError, match=r"\bwher\b"):
        retriever(index=help_centre, wher="type=md")
