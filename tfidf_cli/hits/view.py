"""Hits as a terminal lists them, and as a table."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path

from rich.console import Console
from rich.style import Style
from rich.text import Text

from tfidf_cli.document import Location
from tfidf_cli.report.blocks import Block, Line, Row, Span, Table
from tfidf_cli.report.terminal import bar
from tfidf_cli.report.text import number, safe
from tfidf_cli.results import Hit, Interpretation

_INDENT = " " * 4
_MOST_TERMS = 6
_MOST_MISSING = 6
_MOST_FORMS = 4
_MOST_COPIES = 4
_BAR_WIDTH = 8
WIDEST = 110  # longer lines are hard to read
_WITH_LINES = (
    ".txt",
    ".md",
    ".markdown",
    ".rst",
    ".tex",
    ".srt",
    ".csv",
    ".tsv",
    ".jsonl",
    ".ndjson",
)
_EMPTY_CELLS = re.compile(r"\|(?: \|)+")
_SPACE = re.compile(r"[ \t\n\r\u00a0]+")
# A heading or a row ends without punctuation, so it is marked.
_BARE_PARAGRAPH_END = re.compile(r"(?<=[^\W_])[ \t]*\n\s*\n\s*")


def hit_table(hits: Sequence[Hit], interpreted: Sequence[Interpretation]) -> Iterator[Block]:
    yield from (Line(_interpretation(own).plain) for own in interpreted)
    top = max((hit.score for hit in hits), default=0) or 1
    rows: list[Row] = [
        [
            str(hit.rank),
            [Span(hit.title, "strong"), Span(f" {hit.path}{_where(hit)}{_copies(hit)}", "faint")],
            highlighted(hit.snippet.text, hit.snippet.highlights, has_columns=False),
            ", ".join(f"{term} {number(score)}" for term, score, _ in hit.terms),
            Span(number(hit.score), shade=hit.score / top),
        ]
        for hit in hits
    ]
    yield (
        Table(["rank", "document", "snippet", "terms", "score"], rows, 4)
        if hits
        else Line("Nothing matches.")
    )


def draw_hits(
    hits: Sequence[Hit], interpreted: Sequence[Interpretation], out: Console, heading: str = ""
) -> None:
    blocks = [_text(heading, "bold")] if heading else []
    if told := list(map(_interpretation, interpreted)):
        blocks.append(Text("\n").join(told))
    for place, block in enumerate(chain(blocks, (_block(hit, out) for hit in hits))):
        out.print(Text("\n") + block if place else block, soft_wrap=True)
    if heading:
        out.print("" if hits else "\nNothing matches.\n")


def _block(hit: Hit, out: Console) -> Text:
    width = max(min(out.width, WIDEST) - len(_INDENT), 20)
    text = (
        _text(f"Found by its name only: {hit.unread}.", "yellow")
        if hit.unread
        else marked(hit.snippet.text, hit.snippet.highlights, has_columns=False)
    )
    lines = [
        _headline(hit, width),
        _location(hit),
        *_copy_lines(hit),
        *(text.wrap(out, width) if text else []),
        *_fill(_shares(hit), width),
    ]
    for line in lines:
        line.rstrip()
    return Text(f"\n{_INDENT}").join(lines)


def _text(words: str, style: str = "") -> Text:
    return Text.assemble((safe(unicodedata.normalize("NFC", words)), style))


def _interpretation(interpretation: Interpretation) -> Text:
    typed, forms, why = interpretation
    more = f" and {len(forms) - _MOST_FORMS:,} more" if len(forms) > _MOST_FORMS else ""
    return _text(f"{typed} → {' | '.join(forms[:_MOST_FORMS])}{more} ", "yellow") + _text(
        f"({why})", "dim"
    )


def _headline(hit: Hit, width: int) -> Text:
    rank, score = f"{hit.rank:>2}. ", f"  {hit.score:.3f}" if hit.terms or hit.missing else ""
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
    is_record = not {"type", "modified", "size"} <= hit.fields.keys()
    has_lines = (
        has_line_numbers(hit.path) and not hit.unread and not (is_record and hit.location.row)
    )
    is_in_title = hit.location.section and hit.title.endswith(hit.location.section)
    places = places_of(hit.location._replace(section=None) if is_in_title else hit.location)
    places += ["read by OCR"] * bool(hit.ocr)
    where = f":{hit.snippet.line}" if has_lines else ""
    where += "".join(f", {place}" for place in places)
    if "date" in hit.fields and not is_record:
        where += f"  dated {hit.fields['date']}"
    if is_record and (hit.id != hit.title or not hit.path):
        where += f"  id {hit.id}"
    return where if hit.path else where.lstrip(", ")


def has_line_numbers(path: str) -> bool:
    return path.lower().endswith(_WITH_LINES)


def places_of(location: Location) -> list[str]:
    section, page, slide, sheet, row, member = location
    numbered = {"page": page, "slide": slide, "sheet": sheet, "row": row}
    places = [member, *(f"{name} {label}" for name, label in numbered.items() if label), section]
    return [place for place in places if place]


def _copies(hit: Hit) -> str:
    return f"; also {', '.join(hit.copies)}" if hit.copies else ""


def _copy_lines(hit: Hit) -> list[Text]:
    copies = hit.copies or []
    lines = [Text.assemble(("copy: ", "dim"), (safe(key), "cyan")) for key in copies[:_MOST_COPIES]]
    if (more := len(copies) - _MOST_COPIES) > 0:
        lines.append(_text(f"and {more:,} more, which --copies list shows", "dim"))
    return lines


def highlighted(text: str, highlights: Sequence[tuple[int, int]], has_columns: bool) -> list[Span]:
    """As one line. Without `has_columns`, empty cells are left out."""
    edges = [0, *(edge for span in highlights for edge in span), len(text)]
    spans, before = [], ""  # a paragraph may end right after a highlight
    for place, (start, stop) in enumerate(pairwise(edges)):
        piece = before + unicodedata.normalize("NFC", text[start:stop])
        piece = _SPACE.sub(" ", _BARE_PARAGRAPH_END.sub(" · ", piece))[len(before) :]
        piece = piece if has_columns else _EMPTY_CELLS.sub("|", piece)
        spans.append(Span(piece, "match" if place % 2 else ""))
        before = piece[-1:] or before
    return spans


def marked(text: str, highlights: Sequence[tuple[int, int]], has_columns: bool) -> Text:
    spans = highlighted(text, highlights, has_columns)
    return Text.assemble(
        *((safe(words), "bold magenta" if style else "") for words, style, _ in spans)
    )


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
    gap, lines, room = Text("   "), list[list[Text]](), 0
    for item in items:
        if (size := item.cell_len) > room or not lines:
            lines.append([])
            room = width
        lines[-1].append(item)
        room -= size + len(gap)
    return list(map(gap.join, lines))
