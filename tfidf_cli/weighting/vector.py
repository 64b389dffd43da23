"""The TF-IDF family: a dot product of two vectors, each with its own tf, idf and norm."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from tfidf_cli.arrays import Array, Floats, Ints
from tfidf_cli.errors import UsageError
from tfidf_cli.weighting.calculation import (
    COUNT,
    MEASURE,
    SHARE,
    Calculation,
    Step,
    Value,
    constant,
    derived,
    per_document,
    product,
    total,
)
from tfidf_cli.weighting.formulas import IDF, NORM, TF, Formula
from tfidf_cli.weighting.scheme import Counts, Evidence, NewTexts, Scheme, Statistics

PARTS = {"tf": TF, "idf": IDF, "norm": NORM}

_SQUARE = Formula("{weight}²", lambda weight: weight**2)
_SQUARES = Formula("{inside} + {outside}", lambda inside, outside: inside + outside)
_SHARE = Formula("", lambda outside, squares: outside / squares)
_COSINE = Formula(
    "{dot} / ({query} × {document})", lambda dot, query, document: dot / (query * document)
)


class _Logarithm(NamedTuple):
    base: float

    def __call__(self, values: Array) -> Floats:
        logs: Floats = np.log(values)
        return logs if self.base == math.e else logs / math.log(self.base)

    def __str__(self) -> str:
        return "ln" if self.base == math.e else f"log{self.base:g}"


class Profile(NamedTuple):
    """The figures of each whole text that the tf and norm formulas need."""

    max_f: Floats
    mean_f: Floats
    squares: Floats  # the sum of its squared weights


class Side(NamedTuple):
    """The tf, idf and norm of one side of the dot product."""

    tf: str
    idf: str
    norm: str
    log_base: float = math.e

    @property
    def log(self) -> _Logarithm:
        return _Logarithm(self.log_base)

    @property
    def reads_other_counts(self) -> bool:
        return not {"max_f", "mean_f"}.isdisjoint(TF[self.tf].parameters)

    def idfs(self, num_docs: int, df: Ints) -> Floats:
        return IDF[self.idf](num_docs=num_docs, df=df, log=self.log)

    def tfs(self, f: Ints, texts: Ints, profile: Profile) -> Floats:
        max_f, mean_f = profile.max_f, profile.mean_f
        if self.reads_other_counts:
            max_f, mean_f = max_f.take(texts), mean_f.take(texts)
        return TF[self.tf](f=f.astype(float), max_f=max_f, mean_f=mean_f, log=self.log)

    def profile(self, statistics: Statistics) -> Profile:
        size = len(statistics.lengths)
        max_f, occurrences, distinct, squares = np.zeros((4, size))
        if self.reads_other_counts:
            for f, texts, _ in statistics.scan():
                np.maximum.at(max_f, texts, f.astype(float))
                occurrences += np.bincount(texts, f, size)
                distinct += np.bincount(texts, minlength=size)
        profile = Profile(max_f, occurrences / np.maximum(distinct, 1), squares)
        if self.norm != "none":
            for f, texts, df in statistics.scan():
                weights = self.tfs(f, texts, profile) * self.idfs(statistics.num_docs, df)
                squares += np.bincount(texts, weights * weights, size)
        return profile

    def parts(self) -> dict[str, str]:
        return {
            "tf": f"{self.tf}: {TF[self.tf].written(log=str(self.log))}",
            "idf": f"{self.idf}: {IDF[self.idf].written(log=str(self.log))}",
            "norm": self.norm,
        }


_NAMED_SIDES = {"tfidf": Side("raw", "classic", "l2"), "sklearn": Side("raw", "smooth", "l2")}


@dataclass(frozen=True)
class VectorScheme(Scheme):
    names = tuple(_NAMED_SIDES)
    options = (*PARTS, "log_base")

    document: Side
    query: Side

    @classmethod
    def named(cls, name: str) -> Self | None:
        if side := _NAMED_SIDES.get(name.lower()):
            return cls(name.lower(), side, side)
        sides = name.split(".")
        if len(sides) > 2 or any(len(letters) != len(PARTS) for letters in sides):
            return None
        return cls(name, _smart(sides[0]), _smart(sides[-1]))

    def changed(self, name: str, **options: Any) -> Self:
        document, query = self.document._replace(**options), self.query._replace(**options)
        return replace(self, name=name, document=document, query=query)

    @property
    def ignores_repeats(self) -> bool:
        return self.document.tf == "binary"

    def parts(self) -> dict[str, str]:
        parts = self.document.parts()
        differing = self.query.parts().items() - parts.items()
        return parts | {f"query {part}": text for part, text in sorted(differing, reverse=True)}

    def idfs(self, df: Ints) -> Floats:
        return self.document.idfs(self.statistics.num_docs, df)

    def local_weights(self, f: Ints, texts: Ints) -> Floats:
        return self.document.tfs(f, texts, self._profile) / self._divisors.take(texts)

    def query_weights(self, queries: NewTexts) -> Floats:
        return replace(self, document=self.query).weights(queries)

    def explain(self, evidence: Evidence) -> Calculation:
        num_docs = self.statistics.num_docs
        f, df = evidence.query_f.grid.ravel(), evidence.df.grid.ravel()
        query = NewTexts(num_docs, 0, np.array([f.sum()]), Counts(f, np.zeros(len(f), int), df))
        of_query = Profile(*(measure[0] for measure in self.query.profile(query)))
        of_documents = Profile(*(measure[evidence.documents] for measure in self._profile))
        query_weight, query_length = self._vector(evidence, "query ", of_query)
        weight, length = self._vector(evidence, "", of_documents)

        dot = total("dot product", product("product", query_weight, weight, evidence.boost))
        name = "cosine" if self.document.norm == self.query.norm == "l2" else "score"
        score = derived(name, _COSINE, dot=dot, query=query_length, document=length)

        idfs = ["idf"] if self.document.idf == self.query.idf else ["idf", "query idf"]
        has_plain_tf = {self.document.tf, self.query.tf} <= {"raw", "binary"}
        tfs = [] if has_plain_tf else [["query tf", "tf"]]
        lengths = ["query length", "length", "from other terms"]
        steps = [
            Step(f"idf, with N = {num_docs}", [["df", *idfs, "boost"]]),
            Step("Weights", [*tfs, ["query weight", "weight"]], "weight"),
            Step("Dot products", [["product", "dot product"]], "product"),
            Step(
                "Lengths: √(squared weights of the query's terms + of all other terms)", [lengths]
            ),
            Step(f"{name.capitalize()}s", [[name]], name),
        ]
        return Calculation(score, steps)

    def _vector(self, evidence: Evidence, prefix: str, profile: Profile) -> tuple[Value, Value]:
        """The weights and length of the documents, or of the query if there is a `prefix`."""
        side, f = (self.query, evidence.query_f) if prefix else (self.document, evidence.f)
        measured = constant if prefix else per_document
        max_f = measured(f"{prefix}max f", profile.max_f, COUNT)
        mean_f = measured(f"{prefix}mean f", profile.mean_f, MEASURE)
        tf = derived(f"{prefix}tf", TF[side.tf], f=f, max_f=max_f, mean_f=mean_f, log=side.log)
        tf = tf.where(f)._replace(style=COUNT if side.tf in ("raw", "binary") else MEASURE)
        num_docs = constant("N", self.statistics.num_docs, COUNT)
        idf = derived(
            f"{prefix}idf", IDF[side.idf], num_docs=num_docs, df=evidence.df, log=side.log
        )
        weight = product(f"{prefix}weight", tf, idf)

        inside = total(
            f"{prefix}squares inside", derived(f"{prefix}square", _SQUARE, weight=weight)
        )
        rest = np.maximum(profile.squares - inside.grid, 0)
        outside = Value(f"{prefix}squares outside", rest, inside.per)
        squares = derived(f"{prefix}squares", _SQUARES, inside=inside, outside=outside)
        length = derived(f"{prefix}length", NORM[side.norm], squares=squares)
        if side.norm == "none":
            return weight, length
        share = derived(f"{prefix}from other terms", _SHARE, outside=outside, squares=squares)
        return weight, length._replace(
            formula=NORM[side.norm].written(squares=squares.formula),
            inputs=(inside, outside, share._replace(style=SHARE, inputs=())),
        )

    @cached_property
    def _profile(self) -> Profile:
        """The documents' profile. It depends on every idf, so it takes a scan of all postings."""
        side, statistics = self.document, self.statistics
        stored = statistics.cached(f"profile {side}", lambda: side.profile(statistics)._asdict())
        return Profile(*map(stored, Profile._fields))

    @cached_property
    def _divisors(self) -> Floats:
        """Each document's norm, with 1 in place of 0: such a vector has only idfs of 0 anyway."""
        norms = NORM[self.document.norm](squares=self._profile.squares)
        return np.where(norms > 0, norms, 1)


def _smart(letters: str) -> Side:
    names = []
    for letter, (part, formulas) in zip(letters, PARTS.items(), strict=True):
        known = {formula.letter: name for name, formula in formulas.items() if formula.letter}
        if letter not in known:
            choices = ", ".join(f"{key} ({name})" for key, name in known.items())
            raise UsageError(
                f"Unknown {part} letter '{letter}' in scheme '{letters}'.",
                f"Use one of: {choices}.",
            )
        names.append(known[letter])
    tf, idf, norm = names
    return Side(tf, idf, norm)
