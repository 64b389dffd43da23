"""Hits as a terminal lists them, and as a table."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path
from urllib.parse import quote_from_bytes

from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from tfidf_cli.document import Location
from tfidf_cli.hits.highlights import within
from tfidf_cli.hits.sentences import LOWER_CASE
from tfidf_cli.readers.formats import has_line_numbers
from tfidf_cli.report.blocks import Block, Line, Row, Styled, Table
from tfidf_cli.report.terminal import bar
from tfidf_cli.report.text import number, safe
from tfidf_cli.results import Hit, Interpretation

type _Segments = list[Segment]  # far quicker to put together and print than a `Text`

_BOLD, _DIM = Style(bold=True), Style(dim=True)
_BOLD_MATCH = Style(bold=True, color="magenta")
_CYAN, _GREEN, _RED, _YELLOW = (Style(color=name) for name in ("cyan", "green", "red", "yellow"))
_INDENT = " " * 4
_MOST_TERMS = 6
_MOST_MISSING = 6
_MOST_COPIES = 4
_BAR_WIDTH = 8
WIDEST = 110  # longer lines are hard to read
_EMPTY_CELLS = re.compile(r"\|(?: \|)+")
_UNNAMED = re.compile(r"column \d+")
_ANY_SPACE = re.compile(r"\s+")
_NEW_LINE = rf"(?=[a-zđ]\)|[^\s{LOWER_CASE}])"  # and not one that a page has wrapped
_LINE_END = re.compile(rf"\n\s*{_NEW_LINE}")
_SPACE = re.compile(r"[ \t\n\r\u00a0]+")
# A heading or a row ends without punctuation, so it is marked.
_BARE_PARAGRAPH_END = re.compile(rf"(?<=[^\W_])[ \t]*\n(?:\s*\n\s*|\s*{_NEW_LINE})")


def hit_table(hits: Sequence[Hit], interpreted: Sequence[Interpretation]) -> Iterator[Block]:
    yield from (Line(_shown("".join(reading.as_told()))) for reading in interpreted)
    top = max((hit.score for hit in hits), default=0) or 1
    rows: list[Row] = [
        [
            str(hit.rank),
            [
                Styled(hit.title, "strong"),
                Styled(f" {hit.path}{_where(hit)}{_copies(hit)}", "faint"),
            ],
            highlighted(hit.snippet.text, hit.snippet.highlights, has_columns=False),
            ", ".join(f"{share.term} {number(share.score)}" for share in hit.terms),
            Styled(number(hit.score), shade=hit.score / top),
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
    blocks = [[_text(heading, _BOLD)]] if heading else []
    if told := [reading.as_told() for reading in interpreted]:
        blocks.append(_joined("\n", ([_text(a, _YELLOW), _text(b, _DIM)] for a, b in told)))
    width = max(min(out.width, WIDEST) - len(_INDENT), 20)
    drawn = (_block(hit, hit is hits[0], out, width) for hit in hits)
    for place, block in enumerate(chain(blocks, drawn)):
        out.print(Segments([Segment("\n" * bool(place)), *block, Segment.line()]), crop=False)
    if heading:
        out.print("" if hits else "\nNothing matches.\n")


def _block(hit: Hit, is_first: bool, out: Console, width: int) -> _Segments:
    lines = [_headline(hit, width), _location(hit), *_copy_lines(hit)]
    for text in _answer(hit, is_first):
        for line in text.wrap(out, width) if text else ():
            line.rstrip()
            lines.append(list(line.render(out)))
    return _joined(f"\n{_INDENT}", [*lines, *_fill(_shares(hit), width)])


def _answer(hit: Hit, is_whole: bool) -> Iterator[Text]:
    """Yield a hit's text: a row with the names of its columns, a whole passage, or the snippet."""
    if hit.unread:
        yield Text.assemble((_shown(f"Found by its name only: {hit.unread}."), "yellow"))
        return
    shown = hit.passage if is_whole and hit.passage else hit.snippet
    text, highlights = shown.text, shown.highlights
    if hit.opener and hit.opener not in text:
        yield Text.assemble((_shown(" ".join(hit.opener.split())) + " …", "dim"))
    if hit.cells and not all(map(_UNNAMED.fullmatch, hit.cells)):
        yield _row(hit.cells, text, highlights)
    elif is_whole:
        for start, stop in pairwise(
            [0, *(end.end() for end in _LINE_END.finditer(text)), len(text)]
        ):
            line = text[start:stop].strip()
            start = text.find(line, start)
            yield marked(line, within(highlights, start, start + len(line)), has_columns=False)
    else:
        yield marked(text, highlights, has_columns=False)


def _row(cells: dict[str, str], text: str, highlights: Sequence[tuple[int, int]]) -> Text:
    filled, done = [], 0
    for name, cell in cells.items():
        if cell and (start := text.find(cell, done)) >= 0:
            done = start + len(cell)
            value = marked(cell, within(highlights, start, done), has_columns=False)
            filled.append(Text.assemble((_shown(f"{name}: "), "dim"), value))
    return Text(" | ").join(filled) if filled else marked(text, highlights, has_columns=False)


def _shown(words: str) -> str:
    return safe(unicodedata.normalize("NFC", words))


def _text(words: str, style: Style) -> Segment:
    return Segment(_shown(words), style)


def _joined(gap: str, lines: Iterable[_Segments]) -> _Segments:
    return [segment for line in lines for segment in (Segment(gap), *line)][1:]


def _headline(hit: Hit, width: int) -> _Segments:
    rank, score = f"{hit.rank:>2}. ", f"  {hit.score:.3f}" if hit.terms or hit.missing else ""
    edges = [0, *chain.from_iterable(hit.title_highlights), len(hit.title)]
    title = [
        _text(_ANY_SPACE.sub(" ", hit.title[start:stop]), _BOLD_MATCH if place % 2 else _BOLD)
        for place, (start, stop) in enumerate(pairwise(edges))
    ]
    room = width + len(_INDENT) - len(rank + score)
    if Segment.get_line_length(title) > room:
        title = [*Segment.adjust_line_length(title, room - 1), Segment("…", _BOLD)]
    padding = " " * (room - Segment.get_line_length(title)) if score else ""
    return [Segment(rank), *title, Segment(padding + score)]


def _uri(path: Path) -> str:
    """Make a file URI. `as_uri` imports `urllib.request`, a tenth of a search from the shell."""
    return path.as_uri() if os.name == "nt" else f"file://{quote_from_bytes(bytes(path))}"


def _location(hit: Hit) -> _Segments:
    """Draw a hit's path and place. The path is never cut, wrapped or normalized, so it opens."""
    link = _uri(Path(hit.path).absolute()) if hit.path else None
    line = [Segment(safe(hit.path), _CYAN.update_link(link)), _text(_where(hit), _DIM)]
    if hit.stale:
        line.append(_text(f"  ({hit.stale} since it was indexed; run 'tfidf index')", _RED))
    return line


def _where(hit: Hit) -> str:
    """Describe a hit's place. It has a line number only if an editor would open the file there."""
    is_record = bool(hit.record)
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


def places_of(location: Location) -> list[str]:
    labels = {name: getattr(location, name) for name in ("page", "slide", "sheet", "row")}
    numbered = (f"{name} {label}" for name, label in labels.items() if label)
    return [place for place in (location.member, *numbered, location.section) if place]


def _copies(hit: Hit) -> str:
    return f"; also {', '.join(hit.copies)}" if hit.copies else ""


def _copy_lines(hit: Hit) -> list[_Segments]:
    copies = hit.copies or []
    lines = [[Segment("copy: ", _DIM), Segment(safe(key), _CYAN)] for key in copies[:_MOST_COPIES]]
    if (more := len(copies) - _MOST_COPIES) > 0:
        lines.append([_text(f"and {more:,} more, which --copies list shows", _DIM)])
    return lines


def highlighted(
    text: str, highlights: Sequence[tuple[int, int]], has_columns: bool
) -> list[Styled]:
    """Style a text and its highlights as one line. Without `has_columns`, drop empty cells."""
    edges = [0, *(edge for span in highlights for edge in span), len(text)]
    spans, before = [], ""  # a paragraph may end right after a highlight
    for place, (start, stop) in enumerate(pairwise(edges)):
        piece = before + unicodedata.normalize("NFC", text[start:stop])
        piece = _SPACE.sub(" ", _BARE_PARAGRAPH_END.sub(" · ", piece))[len(before) :]
        piece = piece if has_columns else _EMPTY_CELLS.sub("|", piece)
        spans.append(Styled(piece, "match" if place % 2 else ""))
        before = piece[-1:] or before
    return spans


def marked(text: str, highlights: Sequence[tuple[int, int]], has_columns: bool) -> Text:
    spans = highlighted(text, highlights, has_columns)
    return Text.assemble(
        *((safe(span.text), "bold magenta" if span.style else "") for span in spans)
    )


def _shares(hit: Hit) -> Iterator[_Segments]:
    for term, score, form in hit.terms[:_MOST_TERMS]:
        share = score / hit.score if hit.score else 0
        label = _text(f"{term} → {form} " if form else f"{term} ", _DIM)
        drawn = f"{bar(share, _BAR_WIDTH)} ".lstrip()
        yield [label, Segment(drawn, _GREEN), Segment(f"{share:.0%}", _DIM)]
    if rest := hit.terms[_MOST_TERMS:]:
        share = sum(term.score for term in rest) / hit.score if hit.score else 0
        yield [_text(f"{len(rest)} more {share:.0%}", _DIM)]
    if hit.missing:
        more = len(hit.missing) - _MOST_MISSING
        words = ", ".join(hit.missing[:_MOST_MISSING]) + (f" and {more} more" if more > 0 else "")
        yield [_text(f"lacks: {words}", _DIM)]


def _fill(shares: Iterable[_Segments], width: int) -> list[_Segments]:
    """Put as many shares on each line as fit, without breaking any."""
    gap, lines, room = "   ", list[list[_Segments]](), 0
    for share in shares:
        if (size := Segment.get_line_length(share)) > room or not lines:
            lines.append([])
            room = width
        lines[-1].append(share)
        room -= size + len(gap)
    return [_joined(gap, line) for line in lines]
