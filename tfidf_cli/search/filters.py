"""Which documents a query admits: phrases, `+`, `-` and `--in`.

Postings hold no positions. A phrase's syllables and pairs narrow down the documents, and the
stored text of those that rank high enough confirms it.
"""

import os
import re
from collections.abc import Iterator, Sequence

import numpy as np

from tfidf_cli.arrays import Flags, Ints, batches
from tfidf_cli.query.families import Family
from tfidf_cli.search.matching import AnalyzedTexts, Matcher, Pattern
from tfidf_cli.store.postings import OPENING, PAIRS, SYLLABLES, TITLE_PAIRS, Field
from tfidf_cli.store.snapshot import Snapshot
from tfidf_cli.text.analyzer import Terms, sentence_blocks
from tfidf_cli.text.chunks import BLOCK_BYTES

_FROM_ELSEWHERE = re.compile(r"(?:\.\.?(?:/|$))+|(?:\w:)?/")


class Filter:
    def __init__(
        self,
        snapshot: Snapshot,
        matcher: Matcher,
        required: Sequence[Pattern],
        excluded: Sequence[Pattern],
        in_scope: Flags | None,
    ) -> None:
        self._snapshot, self._matcher = snapshot, matcher
        self.required, self._excluded = required, excluded
        self.possible: Flags = snapshot.live.copy() if in_scope is None else in_scope.copy()
        # Phrases that only the text can settle: where each may be, and whether it must be.
        self._unsettled: list[tuple[Pattern, Flags, bool]] = []
        for patterns, must_hold in ((required, True), (excluded, False)):
            for pattern in patterns:
                may_hold = self._may_hold(pattern)
                if len(pattern.syllables) > 1:
                    self._unsettled.append((pattern, may_hold, must_hold))
                if must_hold or len(pattern.syllables) == 1:
                    self.possible &= may_hold == must_hold

    def admits(self, documents: Ints) -> Flags:
        admitted: Flags = self.possible[documents]
        for pattern, may_hold, must_hold in self._unsettled:
            unsure = (admitted & may_hold[documents]).nonzero()[0]
            admitted[unsure] = self._holds(pattern, documents[unsure]) == must_hold
        return admitted

    def objection(self, document: int) -> str | None:
        """Why a document is not admitted."""
        number = np.array([document])
        for pattern in (*self.required, *self._excluded):
            is_excluded, text = pattern in self._excluded, " ".join(pattern.syllables)
            if self._holds(pattern, number)[0] == is_excluded:
                return (
                    f"it has the excluded '{text}'"
                    if is_excluded
                    else f"it lacks the required '{text}'"
                )
        return None if self.admits(number)[0] else "it is outside --in"

    def _may_hold(self, pattern: Pattern) -> Flags:
        """Where the accent rule applies, so do titles and file names."""
        text = Terms(list(pattern.syllables), list(pattern.paired), [])
        may_hold = self._snapshot.live.copy()
        for body, heading in ((SYLLABLES, OPENING), (PAIRS, TITLE_PAIRS)):
            family = Family("", (body,), tolerant=pattern.tolerant)
            fields = (body, heading) if pattern.tolerant else (body,)
            for term in set(family.terms(text)):
                may_hold &= self._has_term(family, fields, term)
        return may_hold

    def _has_term(self, family: Family, fields: Sequence[Field], term: str) -> Flags:
        has_term = np.zeros(self._snapshot.max_doc, bool)
        for field in fields:
            for _, lists in self._snapshot.postings(field, family.wanted(field, [term])):
                has_term[lists.documents] = True
        return has_term

    def _holds(self, pattern: Pattern, documents: Ints) -> Flags:
        holds = np.zeros(len(documents), bool)
        sizes = self._snapshot.column("size", np.intp)[documents].tolist() if len(documents) else []
        for some in batches(sizes, 16 * BLOCK_BYTES):
            blocks = [
                (owner, block)
                for owner, document in enumerate(
                    self._snapshot.documents(documents[some]), some.start
                )
                for text in (
                    (document.heading, document.body) if pattern.tolerant else [document.body]
                )
                for block in _overlapping(text, pattern)
            ]
            for part in batches((len(block) for _, block in blocks), BLOCK_BYTES):
                if unsettled := [pair for pair in blocks[part] if not holds[pair[0]]]:
                    owners, texts = zip(*unsettled, strict=True)
                    holds[np.array(owners)[AnalyzedTexts(self._matcher, texts).holds(pattern)]] = (
                        True
                    )
        return holds


def _overlapping(text: bytes, pattern: Pattern) -> Iterator[bytes]:
    """Blocks end at punctuation, which a phrase that has some in it may cross."""
    carried = b""
    for block in sentence_blocks(text):
        yield carried + block
        carried = b" ".join(block.rsplit(b" ", 4 * len(pattern.syllables))[1:])


def in_scope(snapshot: Snapshot, globs: Sequence[str]) -> Flags:
    """A pattern may match a document's id, its file's path in its source, or its path from here."""
    from tfidf_cli.readers.globs import matcher

    files, numbers, file_of = snapshot.distinct_files
    wanted = np.zeros(len(files), bool)
    for glob in globs:
        start = _FROM_ELSEWHERE.match(glob.replace(os.sep, "/"))
        base = os.path.join(os.path.realpath(start[0] if start else "."), "")
        is_match = matcher([f"/{glob[start.end() :] or '*'}" if start else glob])
        for at, file in enumerate(files):
            paths = [] if start else [file.name, file.row.state.path]
            paths += [file.path[len(base) :].replace(os.sep, "/")] * file.path.startswith(base)
            wanted[at] |= any(map(is_match, paths))
    scope = np.zeros(snapshot.max_doc, bool)
    scope[numbers] = wanted[file_of]

    # A whole file's id is its name, which was tried above. Records and passages have their own.
    has_own_id = snapshot.column("id_hash")[numbers] != snapshot.column("file")[numbers]
    relative = [glob for glob in globs if not _FROM_ELSEWHERE.match(glob.replace(os.sep, "/"))]
    others = numbers[has_own_id & ~scope[numbers]]
    scope[others] = list(map(matcher(relative), snapshot.ids(others)))
    return scope
