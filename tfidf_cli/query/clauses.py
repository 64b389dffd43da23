"""A query: a list of clauses, each with what was typed and the alternatives that it stands for."""

from enum import Enum
from typing import NamedTuple

from tfidf_cli.text.spans import Span, lowered


class Occur(Enum):
    SHOULD = "scored"
    MUST = "required"
    MUST_NOT = "excluded"


class Alternative(NamedTuple):
    """One way in which a document may say what a clause means."""

    words: list[str]
    syllables: list[str]
    paired: list[bool]  # whether each syllable makes a pair with the next, even past the clause
    weight: float = 1.0
    reason: str = "typed"

    @property
    def text(self) -> str:
        return " ".join(self.words).replace("_", " ")


class Clause(NamedTuple):
    """A scored clause is one word. A required or excluded one is a phrase, and adds no score."""

    span: Span  # in the query's text
    alternatives: list[Alternative]  # the first is what was typed
    occur: Occur = Occur.SHOULD


class Query(NamedTuple):
    text: str
    clauses: list[Clause]
    syllable_spans: list[Span]  # of the scored clauses' typed syllables, in order
    scored_text: str  # the text with its operators blanked out

    def where(self, occur: Occur) -> list[Clause]:
        return [clause for clause in self.clauses if clause.occur is occur]

    @property
    def words(self) -> list[str]:
        return [
            word for clause in self.where(Occur.SHOULD) for word in clause.alternatives[0].words
        ]

    def typed(self, clause: Clause) -> str:
        """A scored clause in the user's own spelling, in lower case."""
        typed = lowered(self.scored_text[slice(*clause.span)]).replace("_", " ")
        return " ".join(typed.split()) or clause.alternatives[0].text

    def spellings(self) -> dict[str, str]:
        """How the user spelled each syllable: `hoà` for the analyzer's `hòa`."""
        scored = self.where(Occur.SHOULD)
        syllables = (syllable for clause in scored for syllable in clause.alternatives[0].syllables)
        return {
            syllable: typed
            for syllable, (start, stop) in zip(syllables, self.syllable_spans, strict=False)
            if len(typed := lowered(self.text[start:stop])) == len(syllable)
        }
