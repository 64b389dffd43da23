"""Any scheme's calculation as tables, with each formula's numbers filled in."""

from collections.abc import Callable, Iterator, Sequence

from tfidf_cli.explain.figures import FamilySteps
from tfidf_cli.report.blocks import ABSENT, Block, Heading, Line, Row, Styled, Table, Text
from tfidf_cli.report.text import number
from tfidf_cli.weighting.calculation import DOCUMENT, TERM, Step, Value

_MOST_FILLED_ROWS = 30
_LONGEST_REPEATED_FORMULA = 28  # characters; a longer one is worked once, above its table
_OF_QUERY = "query "


class Steps:
    """Draws each step as tables, with a section per family. `names` head the documents' columns."""

    def __init__(self, families: Sequence[FamilySteps], names: Sequence[str]) -> None:
        self._names = names
        self._is_blend = len(families) > 1
        self._families = [family for family in families if family.terms]
        self._trees = {family.name: family.calculation.by_name() for family in self._families}
        rows = sum(len(family.terms) for family in self._families)
        self._is_crowded = self._is_blend and rows > _MOST_FILLED_ROWS

    def blocks(self) -> Iterator[Block]:
        for place, step in enumerate(self._families[0].steps if self._families else [], 1):
            tables = [self._values(self._families[0], names) for names in step.tables]
            yield Heading(f"{place}. {step.title}", list(self._preamble(step, tables)))
            for at, values in enumerate(tables):
                if at:
                    yield Line()
                if any(TERM in value.per for value in values):
                    yield self._term_table(
                        values, label=f"{values[-1].name} of" if len(tables) > at + 1 else "term"
                    )
                else:
                    yield self._text_table(values)

    def _values(self, family: FamilySteps, names: Sequence[str]) -> list[Value]:
        tree = self._trees[family.name]
        return [tree[name] for name in names if name in tree]

    def _preamble(self, step: Step, tables: list[list[Value]]) -> Iterator[str]:
        first = self._families[0]
        for value in self._values(first, [step.formula_of]):
            yield f"{value.name} = {_symbols(value)}"
        for value in (value for values in tables for value in values):
            if value.name == "boost":
                yield from filter(
                    None, dict.fromkeys(family.boost_rule for family in self._families)
                )
            elif self._is_brief(value):
                yield from self._worked_example(value.name)

    def _is_brief(self, value: Value) -> bool:
        """Whether a value's cells leave out the arithmetic, for want of room."""
        is_long = len(_symbols(value)) > _LONGEST_REPEATED_FORMULA
        return value.per == (TERM, DOCUMENT) and (self._is_blend or is_long)

    def _worked_example(self, name: str) -> Iterator[str]:
        for family in self._families:
            for column, (label, vector) in enumerate(
                zip(self._names, family.documents, strict=False)
            ):
                for row, cell in enumerate(vector.terms):
                    if cell.count:
                        worked = equation(self._trees[family.name][name], row, column)
                        yield f"'{cell.term}' in {label}: {worked}"
                        return

    def _term_table(self, values: list[Value], label: str) -> Table:
        """A table with a row for each term. A value that varies by document has a column each."""
        has_documents = any(DOCUMENT in value.per for value in values)
        heads = [label]
        for value in values:
            if value.per == (TERM, DOCUMENT):
                heads += self._names
            elif TERM in value.per:
                heads.append("query" if has_documents else value.name)

        def rows(family: FamilySteps) -> Iterator[Row]:
            family_values = self._values(family, [value.name for value in values])
            for row, facts in enumerate(family.terms):
                cells = [
                    cell for value in family_values for cell in self._cells(family, value, row)
                ]
                if not self._is_blend or any(cell is not ABSENT for cell in cells):
                    yield [facts.term, *cells]
            for value in family_values:
                if TERM not in value.per:
                    sums = (number(value.at(0, column)) for column in range(len(self._names)))
                    yield [Styled(text, "strong") for text in (value.name, *sums)]

        return self._sections(heads, rows)

    def _cells(self, family: FamilySteps, value: Value, row: int) -> Iterator[Text]:
        if value.per == (TERM,):
            yield _figure(value, row, 0) if self._is_crowded else equation(value, row, 0)
        elif value.per == (TERM, DOCUMENT):
            top = max(map(max, value.grid)) or 1
            for column, vector in enumerate(family.documents[: len(self._names)]):
                count, text = vector.terms[row].count, _figure(value, row, column)
                if not self._is_brief(value):
                    text = equation(value, row, column)
                elif "{f}" in value.formula:
                    text = f"f = {count} → {text}"
                yield Styled(text, shade=value.at(row, column) / top) if count else ABSENT

    def _text_table(self, values: list[Value]) -> Table:
        """A table with a row for each document, and one for the query if it has such values."""
        of_query = [value.name for value in values if value.name.startswith(_OF_QUERY)]
        of_documents = [value.name for value in values if value.name not in of_query]

        def rows(family: FamilySteps) -> Iterator[Row]:
            if of_query:
                query_values = self._values(family, of_query)
                yield ["query", *(equation(value, 0, 0) for value in query_values)]
            document_values = self._values(family, of_documents)
            for column, name in enumerate(self._names):
                yield [name, *(equation(value, 0, column) for value in document_values)]

        return self._sections(["text" if of_query else "document", *of_documents], rows)

    def _sections(self, heads: list[str], rows_of: Callable[[FamilySteps], Iterator[Row]]) -> Table:
        rows: list[Row] = []
        for family in self._families:
            if self._is_blend:
                among = f", of about {family.size:,} passages" * family.of_passages
                rows.append([Styled(f"[{family.name}{among}]", "label")])
            rows += rows_of(family)
        return Table(heads, rows)


def _figure(value: Value, row: int, column: int) -> str:
    return format(value.at(row, column), value.style)


def _symbols(value: Value) -> str:
    return value.formula.format_map({operand.name: operand.name for operand in value.inputs})


def equation(value: Value, row: int, column: int) -> str:
    """A value's formula with the numbers of one term and document filled in, and its result."""
    figures = {operand.name: _figure(operand, row, column) for operand in value.inputs}
    filled = value.formula.format_map(figures)
    if filled and value.undefined and value._replace(grid=value.undefined).at(row, column):
        return f"{filled}: undefined, so 0"
    if not filled or filled == f"{value.at(row, column):g}":
        return filled or _figure(value, row, column)
    return f"{filled} = {_figure(value, row, column)}"
