"""What a query under `mixed` may also mean, as far as the index bears it out."""

import re
from collections.abc import Container, Sequence
from functools import partial
from itertools import combinations

from tfidf_cli.matching.streams import StreamReader
from tfidf_cli.query.clauses import DOCUMENT_NUMBER, Expansion, Query, Reading
from tfidf_cli.query.dictionary import Dictionary, united
from tfidf_cli.query.families import MIXED_PAIRS
from tfidf_cli.query.folded import FoldedText
from tfidf_cli.query.forms import FormFinder, is_spelled_by, phrase_of
from tfidf_cli.query.learning import Learner
from tfidf_cli.query.prefixes import prefix_expansion
from tfidf_cli.query.thesaurus import KEPT, SYNONYM, Thesaurus, thesaurus_with
from tfidf_cli.system.forks import cached_property
from tfidf_cli.text.spans import lowered
from tfidf_cli.text.spelling import has_accents

# Only these queries need the patterns of numbers and citations, which are slow to compile.
_HAS_NUMBER = re.compile(r"\d|\s[ivxIVX]+\b")
_MOST_SYLLABLES, _MOST_FOR_A_NUMBER = 5, 2  # that an expansion's weight counts


class Interpreter:
    def __init__(self, dictionary: Dictionary, streams: StreamReader) -> None:
        self.dictionary, self._finder = dictionary, FormFinder(dictionary, streams)

    @property
    def cached_bytes(self) -> int:
        own = self.dictionary.cached_bytes if self.dictionary.scope is not None else 0
        return own + self._finder.cached_bytes + self._learner.cached_bytes

    @cached_property
    def thesaurus(self) -> Thesaurus:
        rules = self.dictionary.snapshot.catalog.synonyms.rules
        return thesaurus_with(tuple((tuple(forms), tuple(others)) for forms, others in rules))

    @cached_property
    def _learner(self) -> Learner:
        return Learner(self.dictionary, self._finder)

    def readings(
        self, queries: Sequence[Query], is_exact: bool, is_phrase: bool, may_guess: bool
    ) -> list[list[Reading]]:
        """Every reading of each query. They may overlap, and the index may have none of them."""
        found = [_number_readings(query) for query in queries]
        if is_exact:
            return found
        for own, query in zip(found, queries, strict=True):
            listed = self.thesaurus.readings(query, is_phrase)
            own += [each for each in listed if self._is_meant(query, each)]
        learnt = self._learner.readings(queries, found, may_guess)
        return [_merged([*own, *more]) for own, more in zip(found, learnt, strict=True)]

    def expand(
        self,
        queries: Sequence[Query],
        stars: Sequence[Container[int]],
        is_exact: bool,
        is_phrase: bool = False,
        may_guess: bool = False,
    ) -> list[Query]:
        readings = self.readings(queries, is_exact, is_phrase, may_guess)
        self._finder.load(f for own in readings for reading in own for f in reading.forms)
        expanded = []
        for query, own, own_stars in zip(queries, readings, stars, strict=True):
            prefixes = [
                prefix_expansion(self.dictionary, query, place)
                for place, (_, stop) in enumerate(query.syllable_spans if own_stars else ())
                if stop in own_stars
            ]
            chosen = self._chosen(query, prefixes, own)
            expanded.append(query._replace(expansions=chosen) if chosen else query)
        return expanded

    def resolve(self, queries: list[Query]) -> list[Query]:
        """With the documents that they name."""
        if self.dictionary.snapshot.catalog.has_files:
            from tfidf_cli.query.names import with_named_files

            queries = with_named_files(self.dictionary, queries)
        return [self._admitted(self._with_cited(query)) for query in queries]

    def _with_cited(self, query: Query) -> Query:
        if not re.search(r"\d", query.scored_text):
            return query
        from tfidf_cli.query.citations import Resolver

        return Resolver(self.dictionary).by_citation(query, FoldedText(query))

    def _chosen(
        self, query: Query, prefixes: list[Expansion], readings: list[Reading]
    ) -> list[Expansion]:
        """Expansions that do not overlap, in the order of the query. The longer reading wins."""
        chosen, taken = list(prefixes), {own.reading.start for own in prefixes}
        longest_first = sorted(readings, key=lambda reading: reading.start - reading.stop)
        for expansion_of in (partial(self._expansion, query), _as_one_word):
            for reading in longest_first:
                places = range(reading.start, reading.stop)
                if taken.isdisjoint(places) and (expansion := expansion_of(reading)):
                    chosen.append(expansion)
                    taken.update(places)
        return sorted(chosen, key=lambda expansion: expansion.reading.start)

    def _admitted(self, query: Query) -> Query:
        """Without the references to documents outside the scope, which would give them away."""
        if self.dictionary.scope is None:
            return query
        admitted = self.dictionary.admitted
        return query._replace(
            references=[r for r in query.references if len(admitted(r.documents))]
        )

    def _is_meant(self, query: Query, reading: Reading) -> bool:
        """Without accents, `so do` is `sổ đỏ` only if it is not more often `sơ đồ`."""
        typed = query.terms.syllables[reading.start : reading.stop]
        listed = phrase_of(reading.forms[0]).pairs()
        if len(typed) != 2 or len(listed) != 1 or any(map(has_accents, typed)):
            return True
        counts = self.dictionary.counts(MIXED_PAIRS, [" ".join(typed), *listed])
        return 2 * counts[listed[0]] >= counts[" ".join(typed)]

    def _expansion(self, query: Query, reading: Reading) -> Expansion | None:
        """None if the index has it in no other form, and the typed terms do the job."""
        lists = {form: self._finder.postings(form) for form in reading.forms}
        forms = [form for form in reading.forms if len(self.dictionary.admitted(lists[form][0]))]
        if not forms and reading.kept:
            return None
        typed = query.terms.syllables[reading.start : reading.stop]
        is_as_typed = all(is_spelled_by(form, typed) for form in forms)
        # `VAT` is not `vật`: here the exact form does more than the typed term.
        is_narrower = len(typed) == 1 and query.written(reading.start, reading.stop).isupper()
        if is_as_typed and reading.kept and not is_narrower and (len(typed) > 1 or forms == typed):
            return None
        counted = _without_repeats(forms)
        # It stands in for words that would each have scored in several families.
        longest = max((len(form.split()) for form in counted), default=1)
        is_number = not "".join(typed).isalpha()
        size = min(max(longest, len(typed)), _MOST_FOR_A_NUMBER if is_number else _MOST_SYLLABLES)
        weight = size * (1 - reading.kept) / (1 - KEPT)
        term = " | ".join(counted) or lowered(query.written(reading.start, reading.stop))
        postings = self._finder.as_one(tuple(counted))
        return Expansion(
            term,
            reading._replace(forms=forms),
            weight,
            *postings,
            [lists[form][0] for form in forms],
        )


def _number_readings(query: Query) -> list[Reading]:
    if not _HAS_NUMBER.search(query.scored_text):
        return []
    from tfidf_cli.query.citations import number_citations
    from tfidf_cli.query.numbers import number_readings

    text = FoldedText(query)
    return [*number_readings(text), *number_citations(text)]


def _merged(readings: list[Reading]) -> list[Reading]:
    """Those of the same syllables as one, with all their forms and reasons."""
    merged: dict[tuple[int, int], Reading] = {}
    for reading in readings:
        first = merged.setdefault((reading.start, reading.stop), reading)
        if new := [form for form in reading.forms if form not in first.forms]:
            reason = ", ".join(dict.fromkeys([first.reason, reading.reason]))
            merged[first.start, first.stop] = first._replace(
                forms=[*first.forms, *new], reason=reason
            )
    return list(merged.values())


def _without_repeats(forms: list[str]) -> list[str]:
    """A form that holds another would count the same words twice."""
    known, kept = set(forms), []
    for form in forms:
        words = form.split()
        runs = (words[start:stop] for start, stop in combinations(range(len(words) + 1), 2))
        if not any(" ".join(run) in known for run in runs if run != words):
            kept.append(form)
    return kept


def _as_one_word(reading: Reading) -> Expansion | None:
    """It adds no term. `sổ đỏ` is then shown as one word, although the segmenter sees two."""
    is_compound = reading.reason == SYNONYM and reading.stop - reading.start == 2
    if not is_compound and reading.reason != DOCUMENT_NUMBER:
        return None
    return Expansion("", reading._replace(forms=(), kept=1.0), 0.0, *united([]))
