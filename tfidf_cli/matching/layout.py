"""Where the lines, sentences and clauses of analysed texts start, in syllables and in bytes."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from tfidf_cli.analysis.analyzer import Analyzer, Syllables
from tfidf_cli.analysis.offsets import syllable_edges
from tfidf_cli.analysis.segmenter.chunks import LINE_BREAK, Chunks
from tfidf_cli.arrays import Flags, Ints
from tfidf_cli.matching.codes import Link

_LINES_BETWEEN_TEXTS = 2  # the chunker's blank line
_SHORTEST_SENTENCE = 4  # syllables; `Điều 5.` and `1.` end none


class Pause(IntEnum):
    """How good a place the gap before a syllable is for a cut."""

    NONE = 0
    COMMA = 1  # or a line that is only wrapped
    CLAUSE = 2  # after `;` or `:`
    SENTENCE = 3  # or before an item of a list, which should stay with the line that opens it
    LINE = 4
    PARAGRAPH = 5


_AFTER = {",": Pause.COMMA, ";": Pause.CLAUSE, ":": Pause.CLAUSE, "\u2029": Pause.PARAGRAPH}
_AFTER |= dict.fromkeys(".!?", Pause.SENTENCE)
_ITEMS = "abcdđeghiklmnopqrstuvxy"


class TextLayout:
    """The layout of a batch of texts. A *place* is a syllable's index in the whole batch."""

    def __init__(self, analyzer: Analyzer, texts: Sequence[bytes], chunks: Chunks) -> None:
        self.syllables: Syllables = analyzer.syllables(chunks)
        self._analyzer, self._texts, self._chunks = analyzer, texts, chunks
        self.bounds = self.syllables.bounds
        places, pieces = self.syllables.places, self.syllables.pieces
        # Lines are numbered through the batch, each by the line break before it.
        self._breaks = (pieces.ids == LINE_BREAK).nonzero()[0]
        self.line_starts: Ints = places.searchsorted(self._breaks)
        openings = self._breaks.searchsorted(pieces.bounds[chunks.bounds])
        self.first_lines: Ints = openings + _LINES_BETWEEN_TEXTS - 1  # by text
        # Only a syllable that some mark follows can end anything.
        self._marked = (places[1:] - places[:-1] > 1).nonzero()[0]
        self._marks = pieces.ids.take(places.take(self._marked) + 1)
        self._chunk_opens = np.zeros(len(pieces.ids) + 1, bool)
        self._chunk_opens[pieces.bounds] = True
        self._long_chunk = -1, np.empty(0, np.intp)  # the last that was cut, with its syllables

    def links(self) -> Ints:
        """The `Link` from each syllable to the next."""
        ids, paired, places = self.syllables.ids, self.syllables.paired, self.syllables.places
        links: Ints = paired * np.uint8(Link.SPACE)
        links[self._marked] &= np.uint8(Link.CROSSING)
        marks = places.take(self._marked) + 1
        is_tight = self._is_mark(".,") & (places.take(self._marked + 1) == marks + 1)
        tight = self._marked[is_tight & ~self._chunk_opens[marks] & ~self._chunk_opens[marks + 1]]
        is_in_number = self._is_digit(ids[tight], -1) & self._is_digit(ids[tight + 1], 0)
        links[tight[is_in_number]] = Link.NUMBER
        return links

    def pauses(self) -> tuple[Ints, Ints]:
        """The places that a pause comes before, and how strong each is."""
        places, following = self.syllables.places, self._marked + 1
        table = np.zeros(len(self._analyzer.strings) + len(_AFTER), np.uint8)
        table[self._analyzer.numbering.number(_AFTER)] = list(_AFTER.values())
        strengths = table.take(self._marks)
        is_spaced = self._chunk_opens.take(places.take(self._marked) + 2)
        strengths[~is_spaced | (np.diff(following, prepend=0) < _SHORTEST_SENTENCE)] = Pause.NONE
        # A line is better than what ends it, unless it goes on with a list.
        opening = self.line_starts[(self.line_starts > 0) & (self.line_starts < len(places))]
        lines = following.searchsorted(opening)
        is_after_blank = np.append(False, opening[1:] == opening[:-1])
        is_paragraph = is_after_blank | (table.take(self._marks[lines]) == Pause.PARAGRAPH)
        is_wrapped = (self._marks[lines] == LINE_BREAK) & ~is_paragraph
        by_line = np.select([is_paragraph, is_wrapped], [Pause.PARAGRAPH, Pause.COMMA], Pause.LINE)
        by_line[self._opens_item(opening)] = Pause.SENTENCE
        by_line[self._is_mark(":,")[lines]] = Pause.COMMA
        strengths[lines] = by_line
        kept = strengths.nonzero()[0]
        return following.take(kept), strengths.take(kept)

    def lines_of(self, places: Ints) -> Ints:
        lines: Ints = self.line_starts.searchsorted(places, "right") - 1
        return lines

    def ends_sentence(self, places: Ints) -> Flags:
        pieces = self.syllables.pieces.ids.take(self.syllables.places.take(places) + 1)
        return np.isin(pieces, self._analyzer.numbering.number(".;!?"))

    def offsets(self, places: Ints, owners: Ints) -> Ints:
        """The byte offset of a cut before each place, or before the line that it opens."""
        pieces, lines = self.syllables.pieces, self.lines_of(places)
        opens_line = self.line_starts.take(lines) == places
        at = np.where(opens_line, self._breaks.take(lines), self.syllables.places.take(places))
        chunks = pieces.bounds.searchsorted(at, "right") - 1
        widened = 2 * (lines - self.first_lines.take(owners))  # by the spaces around line breaks
        offsets: Ints = self._chunks.starts.take(chunks) - self._chunks.text_starts.take(owners)
        offsets += 2 * opens_line - widened
        inside = places - self.syllables.places.searchsorted(pieces.bounds.take(chunks))
        for cut in (~opens_line).nonzero()[0].tolist():
            text, offset = self._texts[owners.item(cut)], offsets.item(cut)
            if skipped := inside.item(cut):  # no space is near, as in a long list of figures
                offsets[cut] += self._bytes_before(chunks.item(cut), skipped)
            elif text[offset - 1] in b'("':
                offsets[cut] -= 1
        return offsets

    def _bytes_before(self, chunk: int, syllable: int) -> int:
        if self._long_chunk[0] != chunk:
            written = self._analyzer.written[self._chunks.ids.item(chunk)]
            starts, _ = syllable_edges(written)
            leads = (np.frombuffer(written.encode(), np.uint8) & 0xC0 != 0x80).nonzero()[0]
            self._long_chunk = chunk, leads[starts]
        return int(self._long_chunk[1][syllable])

    def _is_mark(self, marks: str) -> Flags:
        first, *others = (self._marks == piece for piece in self._analyzer.numbering.number(marks))
        is_mark: Flags = first | others[0] if others else first
        return is_mark

    def _is_digit(self, ids: Ints, letter: int) -> Flags:
        distinct, places = np.unique(ids, return_inverse=True)
        strings = map(self._analyzer.strings.__getitem__, distinct.tolist())
        is_digit: Flags = np.array([string[letter].isdigit() for string in strings], bool)[places]
        return is_digit

    def _opens_item(self, line_starts: Ints) -> Flags:
        """Flag the lines that open a list's item, with `a)` or with a dash or bullet."""
        ids, places, pieces = self.syllables.ids, self.syllables.places, self.syllables.pieces
        number, at = self._analyzer.numbering.number, places.take(line_starts)
        is_lettered = np.isin(ids.take(line_starts), number(_ITEMS))
        is_lettered &= pieces.ids.take(at + 1) == number(")")[0]
        is_item: Flags = is_lettered | np.isin(pieces.ids.take(at - 1), number("-+•–*"))
        return is_item
