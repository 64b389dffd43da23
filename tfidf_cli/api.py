"""`Index`, the Python API. Every command is a thin shell over one of its methods."""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeAlias, Unpack, overload

from tfidf_cli.errors import (
    NoIndexError,
    Option,
    UsageError,
)
from tfidf_cli.hits.hits import hits
from tfidf_cli.query.families import term_set
from tfidf_cli.results import Hit, Hits, Info, Keyword, Report, Skipped, Suggestion
from tfidf_cli.search.scope import in_scope
from tfidf_cli.search.searcher import Searcher, Variant, open_searcher
from tfidf_cli.store.catalog import Source
from tfidf_cli.store.location import nearest_index
from tfidf_cli.system.filesystem import from_here
from tfidf_cli.weighting.options import Parts, parse_schemes

# What a search does not need is imported where it is used: start-up is most of a search's time.
if TYPE_CHECKING:
    from tfidf_cli.arrays import Flags
    from tfidf_cli.evaluation.evaluate import Evaluation
    from tfidf_cli.explain.explanation import Comparison, Explanation
    from tfidf_cli.indexing.transaction import Transaction
    from tfidf_cli.search.batch import Result, ResultBuilder
    from tfidf_cli.vectors.matrix import Matrix
    from tfidf_cli.vectors.overview import Overview

PathLike: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = PathLike | Iterable[PathLike]
Names: TypeAlias = str | Sequence[str]


class Index:
    """An index in a folder, which `add` creates. Each call sees the latest committed update."""

    def __init__(self, path: PathLike | None = None) -> None:
        """Without a path: `TFIDF_INDEX`, or the nearest `.tfidf` at or above the current folder."""
        self.path = Path(os.path.realpath(os.path.expanduser(path or nearest_index())))
        self._searcher: Searcher | None = None

    def __repr__(self) -> str:
        return f"Index({str(self.path)!r})"

    def __len__(self) -> int:
        with self._reading() as searcher:
            return searcher.snapshot.num_docs

    def __bool__(self) -> bool:
        return True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the index's files and caches. The next call opens them again."""
        self._searcher = None

    def add(
        self,
        *paths: Paths,
        jobs: int = 1,
        include: Names | None = None,
        exclude: Names | None = None,
        no_ignore: bool | None = None,
        encoding: str | None = None,
        passages: bool | None = None,
        ocr: bool | None = None,
        synonyms: PathLike | None = None,
        repair: bool = False,
        ocr_jobs: int | None = None,
        progress: Callable[[int, int], None] = lambda done, total: None,
        ocr_progress: Callable[[int, int], None] = lambda done, total: None,
        on_wait: Callable[[str], None] = lambda message: None,
    ) -> Report:
        """Add folders or files, and bring the index up to date with them.

        With no paths, refresh everything. Settings are remembered, and `None` keeps them.
        """
        from tfidf_cli.indexing import sources, update
        from tfidf_cli.indexing.paths import Resolver
        from tfidf_cli.indexing.synonyms import follow_synonyms
        from tfidf_cli.system import machine

        changes = sources.setting_changes(
            include=_optional(include),
            exclude=_optional(exclude),
            no_ignore=no_ignore,
            encoding=encoding,
            passages=passages,
            ocr=ocr,
        )
        ocr_jobs = machine.cores() if ocr_jobs is None else _at_least_one("ocr_jobs", ocr_jobs)
        given = _flat(paths)
        targets = list(map(Resolver().absolute, given))
        followed = {source.path for source in self._sources(required=not paths)}
        for path, target in zip(given, targets, strict=True):
            if target not in followed:
                sources.check_usable(path, target)
        with self._updating(_at_least_one("jobs", jobs), progress, on_wait, repair) as transaction:
            follow_synonyms(transaction, None if synonyms is None else os.fspath(synonyms))
            return _from_here(update.add(transaction, targets, changes, ocr_jobs, ocr_progress))

    def remove(
        self, *paths: Paths, jobs: int = 1, on_wait: Callable[[str], None] = lambda message: None
    ) -> Report:
        """Forget folders or files, given by path or id, and erase their text from the index."""
        from tfidf_cli.indexing import sources, update
        from tfidf_cli.indexing.paths import Resolver

        followed, resolver = self._sources(required=True), Resolver()
        targets = [sources.resolve(path, followed, resolver) for path in _flat(paths)]
        with self._updating(jobs, lambda done, total: None, on_wait, repair=False) as transaction:
            return _from_here(update.remove(transaction, targets))

    def search(
        self,
        query: str,
        k: int = 10,
        scheme: str = "bm25",
        terms: str = "mixed",
        *,
        within: Names | None = None,
        exact: bool = False,
        plain: bool = False,
        **parts: Unpack[Parts],
    ) -> Hits:
        """The best `k` hits. `within` takes globs, as `--in` does; an empty list admits nothing."""
        (variant,) = _variants(scheme, terms, parts, exact)
        with self._reading() as searcher:
            request = searcher.request(query, variant, _scope(searcher, within), plain)
            return hits(searcher, request, searcher.rank([request], _at_least_one("k", k))[0])

    def search_many(
        self,
        queries: Iterable[str],
        k: int = 10,
        scheme: str = "bm25",
        terms: str = "mixed",
        *,
        within: Names | None = None,
        exact: bool = False,
        jobs: int = 1,
        **parts: Unpack[Parts],
    ) -> Iterator[Hits]:
        """The hits of each plain-text query, as they become ready."""
        (variant,) = _variants(scheme, terms, parts, exact)
        return self._run_batch(queries, variant, k, within, jobs, hits)

    def rank_many(
        self,
        queries: Iterable[str],
        k: int = 10,
        scheme: str = "bm25",
        terms: str = "mixed",
        *,
        within: Names | None = None,
        exact: bool = False,
        jobs: int = 1,
        **parts: Unpack[Parts],
    ) -> Iterator[list[tuple[str, float]]]:
        """Like `search_many`, but only ids and scores, which is much faster."""
        from tfidf_cli.search.batch import scores

        (variant,) = _variants(scheme, terms, parts, exact)
        return self._run_batch(queries, variant, k, within, jobs, scores)

    def suggest(
        self,
        query: str,
        terms: str = "mixed",
        *,
        within: Names | None = None,
        exact: bool = True,
        plain: bool = False,
    ) -> list[Suggestion]:
        """The words of a query that the index does not know, each with near ones.

        Without `exact`, those that a search would correct or expand are left out.
        """
        from tfidf_cli.query.dictionary import Dictionary
        from tfidf_cli.query.suggest import suggestions

        with self._reading() as searcher:
            chosen, scope = term_set(terms), _scope(searcher, within)
            (parsed,) = searcher.parser(chosen, exact, scope).parse_many([query], plain)
            return suggestions(Dictionary(searcher.snapshot, scope), parsed, chosen)

    @overload
    def explain(
        self,
        query: str,
        k: int = ...,
        scheme: str | None = ...,
        terms: str | None = ...,
        *,
        docs: Names = ...,
        within: Names | None = ...,
        exact: bool = ...,
        plain: bool = ...,
        **parts: Unpack[Parts],
    ) -> Explanation: ...

    @overload
    def explain(
        self,
        query: None = ...,
        k: int = ...,
        scheme: str | None = ...,
        terms: str | None = ...,
        *,
        docs: Names = ...,
        within: Names | None = ...,
        exact: bool = ...,
        plain: bool = ...,
        **parts: Unpack[Parts],
    ) -> Overview: ...

    def explain(
        self,
        query: str | None = None,
        k: int = 10,
        scheme: str | None = None,
        terms: str | None = None,
        *,
        docs: Names = (),
        within: Names | None = None,
        exact: bool = False,
        plain: bool = False,
        **parts: Unpack[Parts],
    ) -> Explanation | Overview:
        """The calculation for the top `k` or for `docs`. With no query, the collection's tables."""
        if query is not None:
            both = self.compare(
                query,
                k,
                scheme or "bm25",
                terms or "mixed",
                docs=docs,
                within=within,
                exact=exact,
                plain=plain,
                **parts,
            )
            return both.variants[0]
        from tfidf_cli.vectors.lookup import numbers_of
        from tfidf_cli.vectors.overview import overview

        if within is not None:
            raise UsageError(
                [Option("within"), " narrows a search."],
                ["Give a query, or name documents with ", Option("docs"), "."],
            )
        (variant,) = _variants(scheme or "tfidf", terms or "words", parts)
        with self._reading() as searcher:
            chosen = numbers_of(searcher.snapshot, _listed(docs))
            return overview(searcher, variant, chosen, _at_least_one("k", k))

    def compare(
        self,
        query: str,
        k: int = 10,
        scheme: Names = "bm25",
        terms: Names = "mixed",
        *,
        docs: Names = (),
        within: Names | None = None,
        exact: bool = False,
        plain: bool = False,
        **parts: Unpack[Parts],
    ) -> Comparison:
        """Explain a query under every combination of several schemes and terms."""
        from tfidf_cli.explain.explain import compare
        from tfidf_cli.vectors.lookup import numbers_of

        variants = _variants(scheme, terms, parts, exact)
        with self._reading() as searcher:
            chosen = numbers_of(searcher.snapshot, _listed(docs))
            return compare(
                searcher,
                query,
                variants,
                _scope(searcher, within),
                chosen,
                _at_least_one("k", k),
                plain,
            )

    def similar(
        self,
        doc: PathLike,
        k: int = 10,
        scheme: str = "tfidf",
        terms: str = "words",
        *,
        within: Names | None = None,
        encoding: str | None = None,
        **parts: Unpack[Parts],
    ) -> list[Hit]:
        """The documents most like one in the index, or like any readable file."""
        from tfidf_cli.vectors.lookup import similar

        (variant,) = _variants(scheme, terms, parts)
        with self._reading() as searcher:
            return similar(
                searcher,
                os.fspath(doc),
                variant,
                _scope(searcher, within),
                _at_least_one("k", k),
                encoding,
            )

    def keywords(
        self,
        doc: PathLike | None = None,
        k: int = 10,
        scheme: str = "tfidf",
        terms: str = "words",
        *,
        encoding: str | None = None,
        **parts: Unpack[Parts],
    ) -> list[Keyword]:
        """The heaviest terms of a document or file, or of the whole collection."""
        from tfidf_cli.vectors.keywords import collection_keywords, text_keywords
        from tfidf_cli.vectors.lookup import text_of

        (variant,), k = _variants(scheme, terms, parts), _at_least_one("k", k)
        with self._reading() as searcher:
            if doc is None:
                return collection_keywords(searcher, variant, k)
            return text_keywords(
                searcher, variant, text_of(searcher, os.fspath(doc), encoding)[0], k
            )

    def matrix(
        self,
        scheme: str = "tfidf",
        terms: str = "words",
        *,
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        **parts: Unpack[Parts],
    ) -> Matrix:
        """The sparse document × term matrix. The limits mean what they do in scikit-learn."""
        from tfidf_cli.vectors.matrix import Matrix

        if max_features is not None:
            _at_least_one("max_features", max_features)
        with self._reading() as searcher:
            return Matrix(
                searcher, _variants(scheme, terms, parts)[0], min_df, max_df, max_features
            )

    def evaluate(
        self,
        queries: PathLike | Mapping[str, str],
        qrels: PathLike | dict[str, dict[str, int]],
        k: int = 10,
        scheme: Names = "bm25",
        terms: Names = "mixed",
        *,
        worst: int = 0,
        exact: bool = False,
        jobs: int = 1,
        **parts: Unpack[Parts],
    ) -> Evaluation:
        """Measure every combination of the schemes and terms, on files or on dictionaries."""
        from tfidf_cli.evaluation.evaluate import evaluate
        from tfidf_cli.evaluation.judgements import read_judgements
        from tfidf_cli.evaluation.queries import read_queries

        variants = _variants(scheme, terms, parts, exact)
        texts = queries if isinstance(queries, Mapping) else read_queries(queries)
        grades = qrels if isinstance(qrels, dict) else read_judgements(qrels)
        with self._reading() as searcher:
            k, jobs = _at_least_one("k", k), _at_least_one("jobs", jobs)
            return evaluate(searcher, texts, grades, variants, k, max(worst, 0), jobs)

    def info(self, check: bool = False) -> Info:
        """What the index holds. With `check`, verify every byte of it first."""
        from tfidf_cli.store import spares
        from tfidf_cli.store.inventory import inventory

        if check:
            self.close()  # what was verified earlier may have been damaged since
        with self._reading() as searcher:
            if check:
                for file in searcher.snapshot.array_files():
                    file.verify()
                spares.check(self.path, searcher.snapshot.catalog)
            return inventory(searcher.snapshot)

    def is_outdated(self) -> bool:
        """Whether an older version read some of its files, which `add` would now read better."""
        with self._reading() as searcher:
            return searcher.snapshot.files.has_older_readings()

    def _run_batch(
        self,
        queries: Iterable[str],
        variant: Variant,
        k: int,
        within: Names | None,
        jobs: int,
        build_result: ResultBuilder[Result],
    ) -> Iterator[Result]:
        from tfidf_cli.search.batch import Batch, run_batch

        batch = Batch(variant, _at_least_one("k", k), _optional(within))
        texts = [queries] if isinstance(queries, str) else queries
        with self._reading() as searcher:
            return run_batch(searcher, texts, batch, build_result, _at_least_one("jobs", jobs))

    def _sources(self, required: bool) -> Sequence[Source]:
        from tfidf_cli.store.spares import surviving_catalog

        try:
            catalog, _ = surviving_catalog(self.path)
        except NoIndexError:
            if required:
                raise
            return ()
        return catalog.sources

    @contextmanager
    def _reading(self) -> Iterator[Searcher]:
        self._searcher = searcher = open_searcher(self.path, self._searcher)
        with searcher.lock:
            yield searcher

    @contextmanager
    def _updating(
        self,
        jobs: int,
        progress: Callable[[int, int], None],
        on_wait: Callable[[str], None],
        repair: bool,
    ) -> Iterator[Transaction]:
        from tfidf_cli.indexing.transaction import Transaction
        from tfidf_cli.store.writer import writing

        self.close()  # so that Windows can delete the files that are replaced
        was_collecting = gc.isenabled()
        gc.disable()  # an update makes tuples for every file, and no cycles to find among them
        try:
            with (
                writing(self.path, on_wait, verify=repair) as writer,
                closing(Transaction(writer, jobs, progress, repair)) as transaction,
            ):
                yield transaction
            if writer.undeleted:
                transaction.notes.append(
                    "Another program has the index open, so Windows keeps its old files, with any "
                    "text that was removed. The next update after it closes deletes them."
                )
        finally:
            if was_collecting:
                gc.enable()


def _variants(schemes: Names, terms: Names, parts: Parts, exact: bool = False) -> list[Variant]:
    schemes, terms = _listed(schemes), _listed(terms)
    for keyword, names in (("scheme", schemes), ("terms", terms)):
        if not names:
            raise UsageError([Option(keyword), " is an empty list."], "Give at least one name.")
    return [
        Variant(scheme, term_set(name), exact)
        for scheme in parse_schemes(schemes, **parts)
        for name in terms
    ]


def _scope(searcher: Searcher, within: Names | None) -> Flags | None:
    return in_scope(searcher.snapshot, _optional(within))


def _listed(names: Names) -> tuple[str, ...]:
    return tuple(_flat([names]))


def _optional(names: Names | None) -> tuple[str, ...] | None:
    return None if names is None else _listed(names)


def _flat(paths: Iterable[Paths]) -> list[str]:
    groups = ([one] if isinstance(one, str | os.PathLike) else one for one in paths)
    return [os.fspath(path) for group in groups for path in group]


def _at_least_one(name: str, value: int) -> int:
    if value < 1:
        raise UsageError([Option(name), f" cannot be {value}."], "Give at least 1.")
    return min(value, 1 << 31)


def _from_here(report: Report) -> Report:
    skipped, newly_skipped = (
        [Skipped(from_here(path), why) for path, why in some]
        for some in (report.skipped, report.newly_skipped)
    )
    return report._replace(skipped=skipped, newly_skipped=newly_skipped)
