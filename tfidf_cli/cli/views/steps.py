"""The steps of a calculation as tables, with each formula's numbers filled in."""

from collections.abc import Callable, Iterator, Sequence
from math import fsum

from rich.console import Console
from rich.text import Text

from tfidf_cli.cli.views.tables import Row, heading, number, table
from tfidf_cli.explain.explanation import Cell, Explanation, FamilySteps, TermFacts, Vector
from tfidf_cli.weighting.formulas import BM25_IDF, BM25_LENGTH, BM25_TF, IDF, NORM, TF
from tfidf_cli.weighting.schemes import Bm25, Side, VectorScheme

_MOST_FILLED_ROWS = 30
_ABSENT = Text("·", "dim")

# A table cell, of a family, a term's place in it, and a text.
_Writer = Callable[[FamilySteps, int, Vector], str]


class Steps:
    """Each step is one table, with a section for each family. `names` head its columns."""

    def __init__(self, out: Console, explanation: Explanation, names: Sequence[str]) -> None:
        self._out, self._names, self._size = out, names, str(explanation.collection_size)
        self._is_mixed = len(explanation.families) > 1
        self._families = [family for family in explanation.families if family.terms]

    def show(self) -> None:
        if not self._families:
            return
        scheme = self._families[0].scheme
        if isinstance(scheme, Bm25):
            self._bm25(scheme)
        else:
            self._cosine(scheme)

    def _cosine(self, scheme: VectorScheme) -> None:
        log = scheme.document.log_name

        def side_of(vector: Vector, family: FamilySteps) -> Side:
            return scheme.query if vector is family.query else scheme.document

        def idf(side: Side, facts: TermFacts, value: float) -> str:
            return _equation(IDF[side.idf].written(log=log, N=self._size, df=str(facts.df)), value)

        def tf(family: FamilySteps, at: int, vector: Vector) -> str:
            cell, top, mean = vector.terms[at], vector.max_count or 0, vector.mean_count or 0
            values = {"f": str(cell.count), "max_f": f"{top:g}", "mean_f": number(mean)}
            return _equation(TF[side_of(vector, family).tf].written(log=log, **values), cell.tf)

        def idfs(family: FamilySteps) -> Iterator[Row]:
            for facts, cell in zip(family.terms, family.query.terms, strict=True):
                both = [idf(scheme.document, facts, facts.idf), idf(scheme.query, facts, cell.idf)]
                yield [facts.term, str(facts.df), *both[: len(sides)]]

        sides = ["idf"] if scheme.document.idf == scheme.query.idf else ["idf", "query idf"]
        heading(self._out, f"1. idf, with N = {self._size}")
        self._sections(["term", "df", *sides], idfs)

        heading(self._out, "2. Weights: tf × idf")
        if {scheme.document.tf, scheme.query.tf} - {"raw", "binary"}:
            self._by_term("tf of", tf, with_query=True)
            self._out.print()
        self._by_term(
            "term", lambda _, at, v: _times(v.terms[at], v.terms[at].weight), with_query=True
        )

        heading(
            self._out,
            "3. Dot products: query weight × document weight" + " × boost" * self._is_mixed,
        )
        self._by_term("term", self._product, total="dot product")

        def lengths(family: FamilySteps) -> Iterator[Row]:
            for name, vector in (
                ("query", family.query),
                *zip(self._names, family.documents, strict=False),
            ):
                squares = [fsum(cell.weight**2 for cell in vector.terms), vector.outside or 0.0]
                written = NORM[side_of(vector, family).norm].written(
                    sum_of_squares=" + ".join(map(number, squares))
                )
                outside = (
                    f"{squares[1] / fsum(squares):.0%}"
                    if vector.outside is not None and fsum(squares)
                    else ""
                )
                yield [name, _equation(written, vector.length), outside]

        heading(
            self._out, "4. Lengths: √(squared weights of the query's terms + of all other terms)"
        )
        self._sections(["text", "length", "from other terms"], lengths)

        def cosines(family: FamilySteps) -> Iterator[Row]:
            for name, vector in zip(self._names, family.documents, strict=False):
                lengths = f"{number(family.query.length)} × {number(vector.length)}"
                is_zero = not (family.query.length and vector.length)
                written = (
                    "zero vector: 0"
                    if is_zero
                    else _equation(f"{number(vector.dot)} / ({lengths})", vector.score)
                )
                yield [name, written]

        kind = "Cosines" if scheme.document.norm == scheme.query.norm == "l2" else "Scores"
        heading(self._out, f"5. {kind}: dot product / (query length × document length)")
        self._sections(["document", kind.lower()[:-1]], cosines)

    def _bm25(self, scheme: Bm25) -> None:
        rows = sum(len(family.terms) for family in self._families)
        is_crowded = self._is_mixed and (rows > _MOST_FILLED_ROWS or self._out.width < 76)

        def idfs(family: FamilySteps) -> Iterator[Row]:
            for term, df, idf, boost in family.terms:
                written = _equation(BM25_IDF.written(N=self._size, df=str(df)), idf)
                written = number(idf) if is_crowded else written
                yield [term, str(df), written, *[number(boost)] * self._is_mixed]

        heading(
            self._out, f"1. idf, with N = {self._size}", BM25_IDF.written(), *self._emphasis_rule()
        )
        self._sections(["term", "df", "idf", *["boost"] * self._is_mixed], idfs)

        def factors(family: FamilySteps) -> Iterator[Row]:
            for name, vector in zip(self._names, family.documents, strict=False):
                values = {
                    "length": f"{vector.length:.0f}",
                    "mean_length": number(family.mean_length),
                }
                yield [
                    name,
                    _equation(BM25_LENGTH.written(b=f"{scheme.b:g}", **values), vector.factor or 0),
                ]

        heading(self._out, "2. Length factor", BM25_LENGTH.written())
        self._sections(["document", "factor"], factors)

        heading(
            self._out,
            "3. Saturated tf, from the count f",
            BM25_TF.written(),
            *self._first_saturation(),
        )
        self._by_term(
            "term", lambda _, at, v: f"f = {v.terms[at].count} → {number(v.terms[at].tf)}"
        )

        heading(self._out, "4. Contributions: idf × saturated tf" + " × boost" * self._is_mixed)

        def contribution(family: FamilySteps, at: int, vector: Vector) -> str:
            cell = vector.terms[at]
            factors = f"{number(cell.idf)} × {number(cell.tf)}"
            return number(cell.product) if self._is_mixed else _equation(factors, cell.product)

        self._by_term("term", contribution, total="sum")

    def _emphasis_rule(self) -> list[str]:
        from tfidf_cli.query.families import QUESTION_BOOST, RARITY_EXPONENT

        rule = f"boost = idf ^ {RARITY_EXPONENT}, and × {QUESTION_BOOST} for words that only ask"
        return [rule] * self._is_mixed

    def _first_saturation(self) -> list[str]:
        examples = (
            f"'{cell.term}' in {name}: "
            + _equation(
                BM25_TF.written(
                    f=str(cell.count), k1=_k1(family), factor=number(vector.factor or 0)
                ),
                cell.tf,
            )
            for family in self._families
            for name, vector in zip(self._names, family.documents, strict=False)
            for cell in vector.terms
            if cell.count
        )
        return [example for example, _ in zip(examples, range(1), strict=False)]

    def _product(self, family: FamilySteps, at: int, vector: Vector) -> str:
        factors = [family.query.terms[at].weight, vector.terms[at].weight]
        if family.terms[at].boost != 1:
            factors.append(family.terms[at].boost)
        return _equation(" × ".join(map(number, factors)), vector.terms[at].product)

    def _by_term(
        self, label: str, write: _Writer, with_query: bool = False, total: str = ""
    ) -> None:
        """Terms down, texts across. Under `mixed`, terms that no shown text has are left out."""

        def rows(family: FamilySteps) -> Iterator[Row]:
            documents = family.documents[: len(self._names)]
            vectors = [family.query] * with_query + documents
            for at, facts in enumerate(family.terms):
                if with_query or not self._is_mixed or any(v.terms[at].count for v in documents):
                    yield [
                        facts.term,
                        *(write(family, at, v) if v.terms[at].count else _ABSENT for v in vectors),
                    ]
            if total:
                yield [
                    Text(total, "bold"),
                    *(Text(number(vector.dot), "bold") for vector in vectors),
                ]

        self._sections([label, *["query"] * with_query, *self._names], rows)

    def _sections(self, heads: list[str], rows_of: Callable[[FamilySteps], Iterator[Row]]) -> None:
        rows: list[Row] = []
        for family in self._families:
            if self._is_mixed:
                rows.append([Text(f"[{family.name}]", "cyan")])
            rows += rows_of(family)
        table(self._out, heads, rows)


def _k1(family: FamilySteps) -> str:
    return f"{family.scheme.k1:g}" if isinstance(family.scheme, Bm25) else ""


def _times(cell: Cell, value: float) -> str:
    tf = f"{cell.tf:.0f}" if float(cell.tf).is_integer() else number(cell.tf)
    return _equation(f"{tf} × {number(cell.idf)}", value)


def _equation(written: str, value: float) -> str:
    return written if written == f"{value:g}" else f"{written} = {number(value)}"
