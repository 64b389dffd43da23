"""What a result says, as headings, lines and tables. Each format draws these in its own way."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os.path import splitext
from typing import Literal, NamedTuple

from tfidf_cli.report.text import number, safe

type Style = Literal["", "strong", "faint", "label", "match"]

_LONGEST_NAME = 18


class Styled(NamedTuple):
    text: str
    style: Style = ""
    shade: float | None = None  # in a table: the figure's share of the highest one


type Text = str | Styled | list[Styled]
type Row = Sequence[Text]

ABSENT = Styled("·", "faint")


class Heading(NamedTuple):
    title: str
    formulas: Sequence[str] = ()


class Line(NamedTuple):
    text: Text = ""  # an empty one is a gap, which only a terminal needs
    has_path: bool = False  # a terminal then must not break it
    is_advice: bool = False  # on what to type next, which a report leaves out


class Table(NamedTuple):
    headers: Sequence[str]
    rows: Sequence[Row]
    labels: int = 1  # columns of words, before those of figures
    shading: Literal["", "blocks", "bars"] = ""  # how a terminal draws shades, if at all
    is_list: bool = False  # its last column has paths, so a terminal prints each row as one line

    def cells(self) -> list[list[list[Styled]]]:
        """The spans of each cell: the headers and then the rows, padded to one length."""
        rows: list[Row] = [self.headers, *self.rows]
        return [[*map(spans, row), *[[]] * (len(self.headers) - len(row))] for row in rows]


type Block = Heading | Line | Table


def spans(text: Text) -> list[Styled]:
    given = [Styled(text)] if isinstance(text, str) else text if isinstance(text, list) else [text]
    return [Styled(safe(words), style, shade) for words, style, shade in given]


def plain(text: Text) -> str:
    return unicodedata.normalize("NFC", "".join(span.text for span in spans(text)))


def column_groups(widths: Sequence[int], labels: int, room: int) -> list[list[int]]:
    """Split a wide table's columns into groups that fit `room`. Each repeats the label columns."""
    groups: list[list[int]] = [[]]
    for at in range(labels, len(widths)):
        if groups[-1] and sum(widths[column] for column in [*groups[-1], at]) > room:
            groups.append([])
        groups[-1].append(at)
    return [[*range(labels), *group] for group in groups]


def labelled(label: str, words: str) -> Line:
    return Line([Styled(f"{label}: ", "strong"), Styled(words)])


def hint(words: str) -> Line:
    return Line(Styled(words, "faint"))


def advice(words: str) -> Line:
    return hint(words)._replace(is_advice=True)


def without_advice(blocks: Iterable[Block]) -> list[Block]:
    return [block for block in blocks if not (isinstance(block, Line) and block.is_advice)]


def variant_lines(scheme: str, terms: str, parts: Mapping[str, str]) -> Iterator[Line]:
    yield labelled("Variant", f"--scheme {scheme} --terms {terms}")
    yield from (hint(f"  {part} is {text}") for part, text in parts.items())


def short_names(ids: Sequence[str]) -> tuple[list[str], list[Line]]:
    """Column heads, and a key to them: file names if they are short, or else numbers."""
    names = [splitext(key.rpartition("/")[2])[0] if "#" not in key else key for key in ids]
    if len({*names, "query"}) > len(ids) and all(0 < len(name) <= _LONGEST_NAME for name in names):
        return names, []
    names = [f"doc {place}" for place in range(1, len(ids) + 1)]
    key = [
        Line([Styled(name, "strong"), Styled(f" = {document_id}")], has_path=True)
        for name, document_id in zip(names, ids, strict=True)
    ]
    return names, [Line(), *key, Line()]


def weight_table(
    ids: Sequence[str], terms: Sequence[tuple[str, float, list[float]]]
) -> Iterator[Block]:
    """A table of terms by documents. Each term comes with its idf and its weights."""
    names, key = short_names(ids)
    top = max(max(weights) for _, _, weights in terms) or 1
    rows: list[Row] = []
    for term, idf, weights in terms:
        cells = (Styled(number(value), shade=value / top) if value else ABSENT for value in weights)
        rows.append([term, number(idf), *cells])
    yield from key
    yield Table(["term", "idf", *names], rows, shading="blocks")
