"""Which terms an index holds, and in which documents."""

from collections.abc import Iterable, Iterator, Sequence

from tfidf_cli.arrays import sizes_of
from tfidf_cli.query.families import Family
from tfidf_cli.store.lexicon import TermKeys
from tfidf_cli.store.postings import PostingLists
from tfidf_cli.store.snapshot import Snapshot


class Dictionary:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def postings(
        self, family: Family, terms: Sequence[str], misses: int = 0
    ) -> Iterator[tuple[list[str], PostingLists]]:
        """The lists of those terms that the store knows, in groups."""
        for field in family.fields:
            if own := [term for term in terms if (" " in term) == field.of_pairs]:
                keys = family.keys(field, own)._replace(misses=misses)
                for places, lists in self._snapshot.postings(field, keys):
                    yield [own[place] for place in places.tolist()], lists

    def frequencies(self, family: Family, terms: Iterable[str]) -> dict[str, int]:
        """The df of those terms that some live document holds."""
        frequencies: dict[str, int] = {}
        for found, lists in self.postings(family, list(dict.fromkeys(terms))):
            held = zip(found, sizes_of(lists.bounds).tolist(), strict=True)
            frequencies |= {term: df for term, df in held if df}
        return frequencies

    def accentings(self, folded: Sequence[str]) -> list[str]:
        """Every stored spelling of some folded terms. Some may be only in deleted documents."""
        keys = TermKeys.of(folded, folded, [True] * len(folded))
        lexicons = (part.postings.lexicon for part in self._snapshot.parts)
        return sorted({spelling for lexicon in lexicons for spelling in lexicon.spellings(keys)})
