"""The parts of an explanation: every figure between a query and its ranking."""

from typing import NamedTuple

from tfidf_cli.results import TermScore
from tfidf_cli.weighting.calculation import Step, Value


class Cell(NamedTuple):
    """The figures of one term in one text."""

    term: str
    count: int  # type: ignore[assignment]
    tf: float
    idf: float
    weight: float  # tf × idf
    product: float  # with the query's weight and the term's boost
    score: float  # after the norms and the family's weight


class Vector(NamedTuple):
    """The figures of one text, a query or a document, within one family."""

    id: str
    terms: list[Cell]  # one for each of the query's known terms
    length: float  # the norm; under BM25, the number of terms
    dot: float = 0.0
    score: float = 0.0  # before the family's weight
    factor: float | None = None  # BM25's length factor
    outside: float | None = None  # the part of the squared norm from terms outside the query
    max_count: float | None = None
    mean_count: float | None = None


class TermFacts(NamedTuple):
    term: str
    df: int
    idf: float
    boost: float


class FamilySteps(NamedTuple):
    name: str
    weight: float
    parts: dict[str, str]
    mean_length: float
    terms: list[TermFacts]
    unknown: list[str]
    query: Vector
    documents: list[Vector]
    calculation: Value  # the scheme's own tree, which the figures above are read from
    steps: list[Step]
    boost_rule: str
    size: int  # how many texts its df are out of
    of_passages: bool = False  # its texts are the documents' best passages


class ScoredPassage(NamedTuple):
    """A document's best passage, below the heading that counts with it."""

    text: str
    line: int
    part: float  # of the document's score


class Explained(NamedTuple):
    id: str
    path: str
    title: str
    rank: int | None  # None if it is not a hit
    score: float
    terms: list[TermScore]
    missing: list[str]
    gap: list[TermScore]  # by how much the first hit is ahead
    passage: ScoredPassage | None = None  # if it reached the second stage


class Alternative(NamedTuple):
    """A term that stands for some words of the query."""

    typed: str
    term: str
    why: str
    weight: float
    kept: float  # the share of their weight that the typed words keep as terms of their own


class Read(NamedTuple):
    """One hit that a model read."""

    id: str
    text: str
    logit: float
    meaning: float  # unit × (logit − the lowest logit)
    rank_before: int
    rank_after: int


class Reranking(NamedTuple):
    model: str
    query: str  # as the model read it
    unit: float
    documents: list[Read]  # in their new order


class Detail(NamedTuple):
    """How much of an explanation is drawn. The explanation holds every figure regardless."""

    is_full: bool = False
    documents: int | None = None
    shows_gaps: bool = False
