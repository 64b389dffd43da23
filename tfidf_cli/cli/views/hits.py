"""A list of hits."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text

from tfidf_cli.cli.output import console, safe
from tfidf_cli.cli.views.bars import bar
from tfidf_cli.results import Hit, Hits, Interpretation, Snippet

_INDENT = " " * 4
_MOST_TERMS = 6
_MOST_MISSING = 6
_MOST_FORMS = 4
_BAR_WIDTH = 8
_WIDEST = 110  # longer lines are hard to read
_WITH_LINES = (".txt", ".md", ".markdown", ".rst", ".tex", ".srt", ".csv", ".tsv", ".jsonl")
_SPACE = re.compile(r"[ \t\n\r\u00a0]+")
# A heading or a row ends without punctuation, so it is marked.
_BARE_PARAGRAPH_END = re.compile(r"(?<=[^\W_])[ \t]*\n\s*\n\s*")


def show_hits(hits: Sequence[Hit], heading: str = "") -> None:
    out = console()
    width = max(min(out.width, _WIDEST) - len(_INDENT), 20)
    blocks = [_text(heading, "bold")] if heading else []
    if told := list(map(_interpretation, hits.interpreted if isinstance(hits, Hits) else ())):
        blocks.append(Text("\n").join(told))
    for hit in hits:
        text = (
            _text(f"Found by its name only: {hit.unread}.", "yellow")
            if hit.unread
            else _snippet(hit.snippet)
        )
        snippet = list(text.wrap(out, width)) if text else []
        lines = [_headline(hit, width), _location(hit), *snippet, *_fill(_shares(hit), width)]
        for line in lines:
            line.rstrip()
        blocks.append(Text(f"\n{_INDENT}").join(lines))
    if heading:
        blocks[-1].append("\n" if hits else "\n\nNothing matches.\n")
    for place, block in enumerate(blocks):
        out.print(Text("\n") + block if place else block, soft_wrap=True)


def _text(words: str, style: str = "") -> Text:
    return Text.assemble((safe(unicodedata.normalize("NFC", words)), style))


def _interpretation(interpretation: Interpretation) -> Text:
    typed, forms, why = interpretation
    more = f" and {len(forms) - _MOST_FORMS:,} more" if len(forms) > _MOST_FORMS else ""
    return _text(f"{typed} → {' | '.join(forms[:_MOST_FORMS])}{more} ", "yellow") + _text(
        f"({why})", "dim"
    )


def _headline(hit: Hit, width: int) -> Text:
    rank, score = f"{hit.rank:>2}. ", f"  {hit.score:.3f}"
    title = _text(" ".join(hit.title.split()), "bold")
    title.truncate(width + len(_INDENT) - len(rank + score), overflow="ellipsis", pad=True)
    return Text.assemble(rank, title, score)


def _location(hit: Hit) -> Text:
    """The path is never cut, wrapped or normalized, so that it can be opened."""
    link = Path(hit.path).absolute().as_uri() if hit.path else None
    line = Text.assemble((safe(hit.path), Style(color="cyan", link=link)))
    line += _text(_where(hit), "dim")
    if hit.stale:
        line += _text(f"  ({hit.stale} since it was indexed; run 'tfidf index')", "red")
    return line


def _where(hit: Hit) -> str:
    """A line number is given only where an editor would open the file at it."""
    section, page, slide, sheet, row, member = hit.location
    has_lines = hit.path.lower().endswith(_WITH_LINES) and not hit.unread
    places = [
        member,
        page and f"page {page}",
        slide and f"slide {slide}",
        sheet and f"sheet {sheet}",
        row and f"row {row}",
        section if section and not hit.title.endswith(section) else None,
        hit.ocr and "read by OCR",
    ]
    where = f":{hit.snippet.line}" if has_lines else ""
    where += "".join(f", {place}" for place in places if place)
    if hit.path.lower().endswith(".jsonl") and hit.id != hit.title:
        where += f"  id {hit.id}"
    return where


def _snippet(snippet: Snippet) -> Text:
    edges = [0, *(edge for span in snippet.highlights for edge in span), len(snippet.text)]
    shown = Text()
    for place, (start, stop) in enumerate(pairwise(edges)):
        is_highlight = place % 2
        before = shown.plain[-1:]  # a paragraph may end right after a highlight
        piece = before + unicodedata.normalize("NFC", snippet.text[start:stop])
        piece = _SPACE.sub(" ", _BARE_PARAGRAPH_END.sub(" · ", piece))[len(before) :]
        shown += _text(piece, "bold magenta" if is_highlight else "")
    return shown


def _shares(hit: Hit) -> Iterator[Text]:
    for term, score, form in hit.terms[:_MOST_TERMS]:
        share = score / hit.score if hit.score else 0
        label = _text(f"{term} → {form} " if form else f"{term} ", "dim")
        drawn = f"{bar(share, _BAR_WIDTH)} ".lstrip()
        yield Text.assemble(label, (drawn, "green"), (f"{share:.0%}", "dim"))
    if rest := hit.terms[_MOST_TERMS:]:
        share = sum(term.score for term in rest) / hit.score if hit.score else 0
        yield _text(f"{len(rest)} more {share:.0%}", "dim")
    if hit.missing:
        more = len(hit.missing) - _MOST_MISSING
        words = ", ".join(hit.missing[:_MOST_MISSING]) + (f" and {more} more" if more > 0 else "")
        yield _text(f"lacks: {words}", "dim")


def _fill(items: Iterable[Text], width: int) -> list[Text]:
    """As many on a line as fit, without breaking any."""
    gap, lines = Text("   "), list[Text]()
    for item in items:
        if lines and cell_len(lines[-1].plain + gap.plain + item.plain) <= width:
            lines[-1] += gap + item
        else:
            lines.append(item)
    return lines
