"""A list of hits.

This view writes its own styles. Loading rich would make a search a seventh slower.
"""

import os
import re
import shutil
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import typer

from tfidf_cli.cli.output import safe
from tfidf_cli.cli.views.bars import bar
from tfidf_cli.results import Hit, Snippet

_INDENT = " " * 4
_MOST_TERMS = 6
_MOST_MISSING = 6
_BAR_WIDTH = 8
_WIDEST = 110  # longer lines are hard to read
_WORD_OR_SPACE = re.compile(r"[^ \t\n\r\u00a0]+|[ \t\n\r\u00a0]+")
# The terminal's own colours, so that they suit light and dark themes.
_BOLD, _DIM, _RED, _GREEN, _CYAN, _MARKED = "1", "2", "31", "32", "36", "1;35"


class _Styled(NamedTuple):
    text: str
    width: int


class _Pen:
    def __init__(self) -> None:
        is_terminal = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
        self.has_styles = is_terminal or bool(os.environ.get("FORCE_COLOR"))
        self._has_colour = not os.environ.get("NO_COLOR")

    def __call__(self, text: str, style: str = "") -> _Styled:
        text = safe(unicodedata.normalize("NFC", text))
        width = _width(text)
        if not self._has_colour:
            style = ";".join(code for code in style.split(";") if code in (_BOLD, _DIM))
        return _Styled(f"\x1b[{style}m{text}\x1b[0m" if style and self.has_styles else text, width)


def show_hits(hits: Sequence[Hit], heading: str = "") -> None:
    pen = _Pen()
    width = max(min(shutil.get_terminal_size().columns, _WIDEST) - len(_INDENT), 20)
    blocks = [pen(heading, _BOLD).text] if heading else []
    for hit in hits:
        snippet = _fill(_snippet_words(hit.snippet, pen), " ", width)
        shares = _fill(_breakdown(hit, pen), "   ", width)
        lines = [_headline(hit, pen, width), _location(hit, pen), *snippet, *shares]
        blocks.append(f"\n{_INDENT}".join(lines))
    if heading:
        blocks[-1] += "\n" if hits else "\n\nNothing matches.\n"
    if blocks:
        typer.echo("\n\n".join(blocks), color=pen.has_styles)


def _headline(hit: Hit, pen: _Pen, width: int) -> str:
    rank, score = f"{hit.rank:>2}. ", f"{hit.score:.3f}"
    room = width + len(_INDENT) - len(rank) - len(score) - 2
    title = " ".join(unicodedata.normalize("NFC", hit.title).split())
    if pen(title).width > room:
        title = title[: room - 1]
        while pen(title).width >= room:
            title = title[:-1]
        title += "…"
    shown = pen(title, _BOLD)
    return f"{rank}{shown.text}{' ' * (room - shown.width)}  {score}"


def _location(hit: Hit, pen: _Pen) -> str:
    """Never cut, wrapped or normalized, so that it can be opened."""
    text = safe(hit.path)
    if pen.has_styles:
        coloured = pen("{}", _CYAN).text.format(text)
        text = f"\x1b]8;;{Path(hit.path).absolute().as_uri()}\x1b\\{coloured}\x1b]8;;\x1b\\"
    where = f", page {hit.page}" if hit.page else f":{hit.snippet.line}"
    if hit.path.lower().endswith(".jsonl") and hit.id != hit.title:
        where += f"  id {hit.id}"
    stale = f"  ({hit.stale} since it was indexed; run 'tfidf index')" if hit.stale else ""
    return text + pen(where, _DIM).text + (stale and pen(stale, _RED).text)


def _snippet_words(snippet: Snippet, pen: _Pen) -> Iterator[_Styled]:
    edges = [0, *(edge for span in snippet.highlights for edge in span), len(snippet.text)]
    word: list[_Styled] = []
    last_letter = ""
    for place, start in enumerate(edges[:-1]):
        for piece in _WORD_OR_SPACE.findall(snippet.text[start : edges[place + 1]]):
            if piece[0] not in " \t\n\r\u00a0":
                word.append(pen(piece, _MARKED if place % 2 else ""))
                last_letter = unicodedata.normalize("NFC", piece)[-1]
            elif word:
                yield _joined(*word)
                if piece.count("\n") > 1 and last_letter.isalnum():
                    yield pen("·", _DIM)  # a heading or a row ends without punctuation
                word = []
    if word:
        yield _joined(*word)


def _breakdown(hit: Hit, pen: _Pen) -> Iterator[_Styled]:
    for term, score, form in hit.terms[:_MOST_TERMS]:
        share = score / hit.score if hit.score else 0
        label = pen(f"{term} → {form} " if form else f"{term} ", _DIM)
        drawn = pen(f"{bar(share, _BAR_WIDTH)} ".lstrip(), _GREEN)
        yield _joined(label, drawn, pen(f"{share:.0%}", _DIM))
    if rest := hit.terms[_MOST_TERMS:]:
        share = sum(term.score for term in rest) / hit.score if hit.score else 0
        yield pen(f"{len(rest)} more {share:.0%}", _DIM)
    if hit.missing:
        more = len(hit.missing) - _MOST_MISSING
        words = ", ".join(hit.missing[:_MOST_MISSING]) + (f" and {more} more" if more > 0 else "")
        yield pen(f"lacks: {words}", _DIM)


def _joined(*pieces: _Styled) -> _Styled:
    return _Styled("".join([text for text, _ in pieces]), sum([width for _, width in pieces]))


def _fill(items: Iterable[_Styled], gap: str, width: int) -> list[str]:
    lines: list[str] = []
    used = width
    for item in items:
        if used + len(gap) + item.width <= width:
            lines[-1] += gap + item.text
            used += len(gap) + item.width
        else:
            lines.append(item.text)
            used = item.width
    return lines


def _width(text: str) -> int:
    """Terminal cells: East Asian characters take two."""
    if max(text, default="") < "\u2e80":
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)
