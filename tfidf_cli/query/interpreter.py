"""Corrects and expands a query under `mixed`, keeping only the readings that the index has."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations

from tfidf_cli.analysis.offsets import lowered
from tfidf_cli.analysis.spelling import has_accents
from tfidf_cli.cache import CacheTable
from tfidf_cli.matching.streams import StreamReader
from tfidf_cli.query.clauses import KEPT, Expansion, Query, Reading, Reason, Rule
from tfidf_cli.query.families import MIXED_PAIRS
from tfidf_cli.query.forms import FormFinder, is_spelled_by, phrase_of
from tfidf_cli.query.rules.chat import chat_corrections
from tfidf_cli.query.rules.definitions import Definitions
from tfidf_cli.query.rules.folded import FoldedText
from tfidf_cli.query.rules.initials import Initials
from tfidf_cli.query.rules.likelihood import PairModel
from tfidf_cli.query.rules.prefixes import prefix_expansion
from tfidf_cli.query.rules.slips import Mender
from tfidf_cli.query.rules.thesaurus import thesaurus_with
from tfidf_cli.query.term_dictionary import NO_POSTINGS, Dictionary
from tfidf_cli.store.inverted import Carried

# Only these queries need the patterns of numbers and citations, which are slow to compile.
_HAS_NUMBER, _DIGIT = re.compile(r"\d|\s[ivxIVX]+\b"), re.compile(r"\d")
_MOST_SYLLABLES, _MOST_FOR_A_NUMBER = 5, 2  # that an expansion's weight counts


class Interpreter:
    """Runs the rules on a query. A new rule is one more entry in a list in `__init__`."""

    def __init__(
        self,
        whole: Dictionary,
        in_scope: Dictionary,
        streams: StreamReader,
        forms: CacheTable[str, Carried],
    ) -> None:
        self.dictionary, self.finder = in_scope, FormFinder(in_scope, streams, forms)
        synonyms = whole.snapshot.catalog.synonyms.rules
        self._thesaurus = thesaurus_with(tuple((tuple(a), tuple(b)) for a, b in synonyms))
        model = PairModel.of(in_scope)
        self._literal: list[Rule] = [_number_readings]  # these apply even under `--exact`
        self._expanding: list[Rule] = [Definitions(in_scope, streams)]  # after the thesaurus
        self._guessing: list[Rule] = [Initials(model, self.finder)]
        self._correcting: list[Rule] = [
            Mender(whole, model, self._thesaurus.knows),
            partial(chat_corrections, PairModel.of(whole)),
        ]

    @property
    def nbytes(self) -> int:
        """The size of its scope's flags, and of the key that was made from them."""
        return 2 * self.dictionary.snapshot.max_doc

    def corrections(self, query: Query) -> list[Reading]:
        """The one form that each mistyped syllable should have, in order. A later rule wins."""
        by_place = {reading.start: reading for reading in _readings(self._correcting, query)}
        return [by_place[place] for place in sorted(by_place)]

    def expand(
        self, query: Query, is_exact: bool, is_phrase: bool = False, may_guess: bool = False
    ) -> Query:
        """Add to a query the other forms of its words that the index has."""
        rules = list(self._literal)
        if not is_exact:
            rules += [partial(self._listed_readings, is_phrase), *self._expanding]
            rules += self._guessing if may_guess else []
        readings = _readings(rules, query)
        if not (readings or query.prefixes):
            return query
        prefixes = [prefix_expansion(self.dictionary, query, at) for at in sorted(query.prefixes)]
        return query._replace(expansions=self._chosen(query, prefixes, _merged(readings)))

    def resolve(self, query: Query) -> Query:
        """Add to a query, as references, the documents that it names or cites."""
        if self.dictionary.snapshot.catalog.has_files:
            from tfidf_cli.query.rules.names import with_named_files

            query = with_named_files(self.dictionary, query)
        return self._admitted(self._with_cited(query))

    def _listed_readings(
        self, is_phrase: bool, query: Query, _: Sequence[Reading]
    ) -> Iterator[Reading]:
        return filter(partial(self._is_meant, query), self._thesaurus.readings(query, is_phrase))

    def _with_cited(self, query: Query) -> Query:
        if not _DIGIT.search(query.scored_text):
            return query
        from tfidf_cli.query.rules.citations import CitationResolver

        return CitationResolver(self.dictionary).by_citation(query, FoldedText(query))

    def _chosen(
        self, query: Query, prefixes: list[Expansion], readings: list[Reading]
    ) -> list[Expansion]:
        """Expansions that do not overlap, in the order of the query. The longer reading wins."""
        chosen, taken = list(prefixes), {prefix.reading.start for prefix in prefixes}
        longest_first = sorted(readings, key=lambda reading: reading.start - reading.stop)
        for expansion_of in (partial(self._expansion, query), _as_one_word):
            for reading in longest_first:
                places = range(reading.start, reading.stop)
                if taken.isdisjoint(places) and (expansion := expansion_of(reading)):
                    chosen.append(expansion)
                    taken.update(places)
        return sorted(chosen, key=lambda expansion: expansion.reading.start)

    def _admitted(self, query: Query) -> Query:
        """Drop the references to documents outside the scope, which would reveal them."""
        if self.dictionary.scope is None:
            return query
        admitted = self.dictionary.admitted
        visible = [cited for cited in query.references if len(admitted(cited.documents))]
        return query._replace(references=visible)

    def _is_meant(self, query: Query, reading: Reading) -> bool:
        """Whether a listed form was meant: `so do` is `sổ đỏ` unless `sơ đồ` is commoner."""
        typed = query.terms.syllables[reading.start : reading.stop]
        listed = phrase_of(reading.forms[0]).pairs()
        if len(typed) != 2 or len(listed) != 1 or any(map(has_accents, typed)):
            return True
        count = partial(self.dictionary.count, MIXED_PAIRS)
        return 2 * count(listed[0]) >= count(" ".join(typed))

    def _is_held(self, form: str) -> bool:
        return len(self.dictionary.admitted(self.finder.postings(form).documents)) > 0

    def _expansion(self, query: Query, reading: Reading) -> Expansion | None:
        """A reading's expansion, or None if the index has no form but the typed one."""
        typed = query.terms.syllables[reading.start : reading.stop]
        # The typed form is often the slowest to count, so the others are looked for first.
        is_as_typed = not any(
            self._is_held(form) for form in reading.forms if not is_spelled_by(form, typed)
        )
        if is_as_typed and reading.kept and len(typed) > 1:
            return None
        forms = list(filter(self._is_held, reading.forms))
        # `VAT` is not `vật`: here the exact form does more than the typed term.
        is_narrower = query.written(reading.start, reading.stop).isupper()
        if reading.kept and (not forms or (forms == typed and not is_narrower)):
            return None
        counted = _without_repeats(forms)
        term = " | ".join(counted) or lowered(query.written(reading.start, reading.stop))
        postings = self.finder.as_one(tuple(counted))
        return Expansion(
            term,
            reading._replace(forms=forms),
            _expansion_weight(typed, counted, reading.kept),
            *postings,
            [self.finder.postings(form).documents for form in forms],
        )


def _readings(rules: Iterable[Rule], query: Query) -> list[Reading]:
    """Run the rules in order. Their readings may overlap, or be absent from the index."""
    readings: list[Reading] = []
    for rule in rules:
        readings += list(rule(query, readings))
    return readings


def _number_readings(query: Query, _: Sequence[Reading]) -> list[Reading]:
    if not _HAS_NUMBER.search(query.scored_text):
        return []
    from tfidf_cli.query.rules.citations import number_citations
    from tfidf_cli.query.rules.numbers import number_readings

    text = FoldedText(query)
    return [*number_readings(text), *number_citations(text)]


def _merged(readings: list[Reading]) -> list[Reading]:
    """Merge the readings of the same syllables into one, with all their forms and reasons."""
    merged: dict[tuple[int, int], Reading] = {}
    for reading in readings:
        first = merged.setdefault((reading.start, reading.stop), reading)
        if new := [form for form in reading.forms if form not in first.forms]:
            more = (reading.reason,) * (reading.reason not in (first.reason, *first.more_reasons))
            merged[first.start, first.stop] = first._replace(
                forms=[*first.forms, *new], more_reasons=first.more_reasons + more
            )
    return list(merged.values())


def _expansion_weight(typed: Sequence[str], forms: Sequence[str], kept: float) -> float:
    """One for each syllable of the longest wording, and more if the typed words keep less weight.

    An expansion is one term, but it stands in for words that would each have scored.
    """
    longest = max((len(form.split()) for form in forms), default=1)
    is_number = not "".join(typed).isalpha()
    size = min(max(longest, len(typed)), _MOST_FOR_A_NUMBER if is_number else _MOST_SYLLABLES)
    return size * (1 - kept) / (1 - KEPT)


def _without_repeats(forms: list[str]) -> list[str]:
    """Drop each form that contains another, since it would count the same words twice."""
    known, kept = set(forms), []
    for form in forms:
        words = form.split()
        runs = (words[start:stop] for start, stop in combinations(range(len(words) + 1), 2))
        if not any(" ".join(run) in known for run in runs if run != words):
            kept.append(form)
    return kept


def _as_one_word(reading: Reading) -> Expansion | None:
    """An expansion with no term, which shows `sổ đỏ` as one word where the segmenter sees two."""
    is_compound = reading.is_only(Reason.SYNONYM) and reading.stop - reading.start == 2
    if not is_compound and not reading.is_only(Reason.DOCUMENT_NUMBER):
        return None
    return Expansion("", reading._replace(forms=(), kept=1.0), 0.0, *NO_POSTINGS)
