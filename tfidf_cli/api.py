"""`Index`, the Python API. Every command is a thin shell over one of its methods."""

from __future__ import annotations

import gc
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack, overload

from tfidf_cli import limits
from tfidf_cli.arguments import (
    ExplainOptions,
    Names,
    PathLike,
    Paths,
    SearchOptions,
    Where,
    at_least_one,
    check_one_of,
    flat,
    listed,
    optional,
    plan_of,
    rerank_of,
    scope_of,
    several,
    variants_of,
)
from tfidf_cli.errors import BusyError, NoIndexError, Option, TfidfError, UsageError
from tfidf_cli.hits.hits import hits
from tfidf_cli.hits.listing import Hits
from tfidf_cli.results import Info, Report, Skipped, Stored, Suggestion, Upserted
from tfidf_cli.search import plan as planned
from tfidf_cli.search.pool import SearcherPool
from tfidf_cli.store.catalog import Source
from tfidf_cli.store.location import nearest_index
from tfidf_cli.system.filesystem import from_here
from tfidf_cli.weighting.options import Parts, VectorParts

# What a search does not need is imported where it is used: start-up is most of a search's time.
if TYPE_CHECKING:
    from concurrent.futures import Executor

    from tfidf_cli.evaluation.evaluate import Evaluation
    from tfidf_cli.explain.explanation import Comparison, Explanation
    from tfidf_cli.indexing.remote import Cluster
    from tfidf_cli.indexing.transaction import Transaction
    from tfidf_cli.query.stop_words import StopWords
    from tfidf_cli.search.batch import Result, ResultBuilder
    from tfidf_cli.vectors.keywords import Keywords
    from tfidf_cli.vectors.matrix import Matrix
    from tfidf_cli.vectors.overview import Overview


class Index:
    """An index in a folder, which `add` creates. Each call sees the latest committed update."""

    def __init__(
        self,
        path: PathLike | None = None,
        *,
        read_only: bool = False,
        cache_mb: int = limits.CACHE_BYTES // limits.MB,
    ) -> None:
        """Without a path: `TFIDF_INDEX`, or the nearest `.tfidf` at or above the current folder.

        `cache_mb` bounds all that it keeps in memory between calls. Threads may share it.
        """
        self.path = Path(os.path.realpath(os.path.expanduser(path or nearest_index())))
        self._read_only, self._cache_mb = read_only, at_least_one("cache_mb", cache_mb)
        self._pool = SearcherPool(self.path, cache_mb * limits.MB, may_write=not read_only)
        self._writers = threading.Lock()

    def __reduce__(self) -> tuple[object, ...]:
        return partial(type(self), read_only=self._read_only, cache_mb=self._cache_mb), (self.path,)

    def __repr__(self) -> str:
        return f"Index({str(self.path)!r})"

    def __len__(self) -> int:
        return self._pool.snapshot().num_docs

    def __bool__(self) -> bool:
        return True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the index's files and caches. The next call opens them again."""
        self._pool.clear()

    def add(
        self,
        *paths: Paths,
        jobs: int = 1,
        include: Names | None = None,
        exclude: Names | None = None,
        no_ignore: bool | None = None,
        encoding: str | None = None,
        passages: bool | None = None,
        passage_size: int | None = None,
        text_field: Names | None = None,
        title_field: str | None = None,
        id_field: str | None = None,
        field: Names | None = None,
        ocr: bool | None = None,
        synonyms: PathLike | None = None,
        repair: bool = False,
        ocr_jobs: int | None = None,
        executor: Executor | None = None,
        scheduler: str | None = None,
        progress: Callable[[int, int], None] = lambda done, total: None,
        ocr_progress: Callable[[int, int], None] = lambda done, total: None,
        on_wait: Callable[[str], None] = lambda message: None,
    ) -> Report:
        """Add folders or files, and bring the index up to date with them.

        With no paths, refresh everything. Settings are remembered, and `None` keeps them.
        The work runs on an `executor`, or on the Dask cluster of a `scheduler`, if one is given.
        """
        from tfidf_cli.indexing import sources, update
        from tfidf_cli.indexing.paths import Resolver
        from tfidf_cli.indexing.synonyms import follow_synonyms
        from tfidf_cli.system import machine

        changes = sources.setting_changes(
            include=optional(include),
            exclude=optional(exclude),
            no_ignore=no_ignore,
            encoding=encoding,
            passages=passages,
            passage_size=passage_size,
            text_field=optional(text_field),
            title_field=title_field,
            id_field=id_field,
            field=optional(field),
            ocr=ocr,
        )
        ocr_jobs = machine.cores() if ocr_jobs is None else at_least_one("ocr_jobs", ocr_jobs)
        given = flat(paths)
        targets = list(map(Resolver().absolute, given))
        followed = {source.path for source in self._sources(required=not paths)}
        for path, target in zip(given, targets, strict=True):
            if target not in followed:
                sources.check_usable(path, target)
        with (
            _cluster(executor, scheduler, jobs) as cluster,
            _without_collections(),
            self._updating(at_least_one("jobs", jobs), progress, on_wait, repair) as transaction,
        ):
            transaction.cluster = cluster
            follow_synonyms(transaction, None if synonyms is None else os.fspath(synonyms))
            return _from_here(update.add(transaction, targets, changes, ocr_jobs, ocr_progress))

    def remove(
        self, *paths: Paths, jobs: int = 1, on_wait: Callable[[str], None] = lambda message: None
    ) -> Report:
        """Forget folders or files, given by path or id, and erase their text from the index."""
        from tfidf_cli.indexing import sources, update

        targets = sources.resolve(flat(paths), self._sources(required=True))
        with _without_collections(), self._updating(jobs, on_wait=on_wait) as transaction:
            return _from_here(update.remove(transaction, targets))

    def upsert(
        self,
        records: Any,
        *,
        id: str | None = None,
        text: Names | None = None,
        title: str | None = None,
        field: Names | None = None,
        passages: bool | None = None,
        passage_size: int | None = None,
        jobs: int = 1,
    ) -> Upserted:
        """Store records in the index, in place of any with the same ids. All are stored, or none.

        They are dicts or strings from any iterable, or the rows of a dataframe. `id`, `text` and
        `title` name their keys, if those are others. The rest become fields, or only those in
        `field`. `passages` and `passage_size` hold for these records and later ones.
        """
        from tfidf_cli.indexing import owned, sources
        from tfidf_cli.readers.columns import Columns

        changes = sources.setting_changes(
            passages=passages, passage_size=passage_size, field=optional(field)
        )
        columns = Columns(optional(text) or (), title or "", id or "", changes.pop("field", None))
        with self._updating(at_least_one("jobs", jobs)) as transaction:
            return owned.upsert(transaction, records, columns, changes)

    def delete(self, ids: str | int | Iterable[str | int]) -> int:
        """Delete records that `upsert` stored. Returns how many of them there were."""
        from tfidf_cli.indexing import owned
        from tfidf_cli.readers.columns import id_text

        given = ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
        keys = list(map(id_text, given))
        self._sources(required=True)
        with self._updating(1) as transaction:
            return owned.delete(transaction, keys)

    def get(self, id: str | int) -> Stored:
        """The record, passage or file with an id. If there is none, it raises a `KeyError`."""
        from tfidf_cli.hits.show import stored
        from tfidf_cli.search.lookup import by_id, unknown

        with self._pool.lend() as searcher:
            snapshot, key = searcher.snapshot, str(id)
            if not (numbers := by_id(snapshot, key)):
                raise unknown(snapshot, key, is_id=True)
            return stored(searcher, numbers, key)

    def __contains__(self, id: str | int) -> bool:
        from tfidf_cli.search.lookup import by_id

        return bool(by_id(self._pool.snapshot(), str(id)))

    def records(self) -> Iterator[dict[str, Any]]:
        """Every record that `upsert` stored, as it would take them again."""
        from tfidf_cli.hits.whole import owned_records

        return owned_records(self._pool.snapshot())

    def watch(
        self,
        jobs: int = 1,
        stop: threading.Event | None = None,
        on_error: Callable[[Exception], None] = lambda error: None,
    ) -> Iterator[Report]:
        """Keep the index up to date until `stop` is set, with a report of each change.

        An update that fails goes to `on_error`, and is tried again after the next change.
        """
        from tfidf_cli.indexing.freshness import changes
        from tfidf_cli.store.spares import surviving_catalog

        def followed() -> list[str]:
            catalog, _ = surviving_catalog(self.path)
            return list(filter(None, [*(s.path for s in catalog.sources), catalog.synonyms.path]))

        skipped = None
        for _ in changes(followed, str(self.path), stop):
            report = self._refresh_patiently(jobs, on_error)
            if report is None:
                continue
            new = [own for own in report.skipped if own not in (skipped or ())]
            if report.added or report.updated or report.removed or (new and skipped is not None):
                yield report._replace(
                    newly_skipped=[own for own in report.newly_skipped if own in new]
                )
            skipped = set(report.skipped)

    def has_changed(self, seconds: float = 0.5) -> bool | None:
        """Whether files have changed since they were indexed; None if time runs out."""
        from tfidf_cli.indexing.freshness import has_changed

        return has_changed(self._pool.snapshot(), seconds)

    def search(
        self,
        query: str | None = None,
        k: int = 10,
        scheme: str = "bm25",
        terms: str = "mixed",
        *,
        within: Names | None = None,
        where: Where | None = None,
        all: bool = False,
        sort: str | None = None,
        offset: int = 0,
        copies: str = "list",
        snippets: bool = True,
        full_text: bool = False,
        exact: bool = False,
        plain: bool = False,
        rerank: bool = False,
        rerank_model: PathLike | None = None,
        rerank_depth: int | None = None,
        **parts: Unpack[Parts],
    ) -> Hits:
        """The best `k` hits. With `within` or `where`, the query may be left out.

        within: globs for ids and paths. An empty list admits nothing.
        where: tests such as `"date>=2024"`, or a mapping from fields to values or lists of them.
        all: every word must appear.
        sort: a field to order by, or `"field:desc"`. It implies `all`.
        offset: how many hits to skip.
        copies: `"fold"` makes copies of one text a single hit.
        snippets: without them, a search is several times faster.
        full_text: each hit also has its whole `text`.
        exact: no abbreviations, synonyms or corrections.
        plain: no operators, and no query is an error. Use it for what your users type.
        rerank: a model reads the best `rerank_depth` hits, and adds its part to their scores.
        k1, b, tf, idf, norm, log_base: parts of the scheme.
        """
        plan = plan_of(
            k,
            scheme,
            terms,
            within=within,
            where=where,
            all=all,
            sort=sort,
            offset=offset,
            copies=copies,
            snippets=snippets,
            full_text=full_text,
            exact=exact,
            plain=plain,
            rerank=rerank,
            rerank_model=rerank_model,
            rerank_depth=rerank_depth,
            **parts,
        )
        with self._pool.lend() as searcher:
            request = planned.prepare(searcher, query, plan)
            return hits(searcher, request, planned.rank(searcher, [request], plan)[0], plan)

    def count(
        self,
        query: str | None = None,
        k: int | None = None,
        scheme: str = "bm25",
        terms: str = "mixed",
        **options: Unpack[SearchOptions],
    ) -> int:
        """How many documents have every word of the query."""
        options["all"] = True
        plan = plan_of(k, scheme, terms, **options)
        with self._pool.lend() as searcher:
            return planned.count(searcher, planned.prepare(searcher, query, plan), plan)

    def paths(
        self,
        query: str | None = None,
        k: int | None = None,
        scheme: str = "bm25",
        terms: str = "mixed",
        **options: Unpack[SearchOptions],
    ) -> list[str]:
        """The files that have every word of the query, best first. A record is given by its id."""
        from tfidf_cli.hits.files import paths_of

        options["all"] = True
        plan = plan_of(k, scheme, terms, **options)
        with self._pool.lend() as searcher:
            (ranking,) = planned.rank(searcher, [planned.prepare(searcher, query, plan)], plan)
            return paths_of(searcher.snapshot, ranking)

    def search_many(
        self,
        queries: Iterable[str],
        k: int = 10,
        scheme: str = "bm25",
        terms: str = "mixed",
        *,
        jobs: int = 1,
        **options: Unpack[SearchOptions],
    ) -> Iterator[Hits]:
        """The hits of each plain-text query, as they become ready."""
        return self._run_batch(queries, plan_of(k, scheme, terms, **options), jobs, hits)

    def map_hits(
        self,
        convert: Callable[[Hits], Result],
        queries: Iterable[str],
        k: int = 10,
        scheme: str = "bm25",
        terms: str = "mixed",
        *,
        jobs: int = 1,
        **options: Unpack[SearchOptions],
    ) -> Iterator[Result]:
        """`map(convert, search_many(...))`, but each job converts its own hits."""
        from tfidf_cli.search.batch import converted

        plan = plan_of(k, scheme, terms, **options)
        return self._run_batch(queries, plan, jobs, partial(converted, convert, hits))

    def rank_many(
        self,
        queries: Iterable[str],
        k: int = 10,
        scheme: str = "bm25",
        terms: str = "mixed",
        *,
        jobs: int = 1,
        **options: Unpack[SearchOptions],
    ) -> Iterator[list[tuple[str, float]]]:
        """Like `search_many`, but only ids and scores, which is much faster."""
        from tfidf_cli.search.batch import scores

        return self._run_batch(queries, plan_of(k, scheme, terms, **options), jobs, scores)

    def show(
        self, doc: PathLike, query: str | None = None, *, exact: bool = False, plain: bool = False
    ) -> Stored:
        """A document by its id or path. With a query, also every place in it that matches."""
        from tfidf_cli.hits.show import stored
        from tfidf_cli.search.lookup import numbers_of

        (variant,) = variants_of("bm25", "mixed", {}, exact)
        with self._pool.lend() as searcher:
            numbers = numbers_of(searcher.snapshot, [os.fspath(doc)])
            parsed = None if query is None else searcher.parser(variant).parse(query, plain)
            return stored(searcher, numbers, os.fspath(doc), parsed)

    def suggest(
        self,
        query: str,
        terms: str = "mixed",
        *,
        within: Names | None = None,
        where: Where | None = None,
        exact: bool = True,
        plain: bool = False,
    ) -> list[Suggestion]:
        """The words of a query that the index does not know, each with near ones.

        Without `exact`, those that a search would correct or expand are left out.
        """
        from tfidf_cli.query.suggest import suggestions

        (variant,) = variants_of("bm25", terms, {}, exact)
        with self._pool.lend() as searcher:
            scope = searcher.admitted(scope_of(within, where))
            (parsed,) = searcher.parser(variant, scope).parse_many([query], plain)
            return suggestions(searcher.dictionary_of(scope), parsed, variant.terms)

    @overload
    def explain(
        self,
        query: str,
        k: int | None = ...,
        scheme: str | None = ...,
        terms: str | None = ...,
        **options: Unpack[ExplainOptions],
    ) -> Explanation: ...
    @overload
    def explain(
        self,
        query: None = ...,
        k: int | None = ...,
        scheme: str | None = ...,
        terms: str | None = ...,
        **options: Unpack[ExplainOptions],
    ) -> Overview: ...
    def explain(
        self,
        query: str | None = None,
        k: int | None = None,
        scheme: str | None = None,
        terms: str | None = None,
        **options: Unpack[ExplainOptions],
    ) -> Explanation | Overview:
        """The calculation, with `compare`'s options. With no query, the collection's tables."""
        if query is None:
            return self._overview(
                10 if k is None else k, scheme or "tfidf", terms or "words", **options
            )
        return self.compare(query, k, scheme or "bm25", terms or "mixed", **options).variants[0]

    def compare(
        self,
        query: str,
        k: int | None = None,
        scheme: Names = "bm25",
        terms: Names = "mixed",
        *,
        docs: Names = (),
        within: Names | None = None,
        where: Where | None = None,
        exact: bool = False,
        plain: bool = False,
        full: bool = False,
        rerank: bool = False,
        rerank_model: PathLike | None = None,
        rerank_depth: int | None = None,
        stop_words: StopWords | None = None,
        **parts: Unpack[Parts],
    ) -> Comparison:
        """Explain the top 10, or `docs`, under every combination of several schemes and terms."""
        from tfidf_cli.explain.explain import compare
        from tfidf_cli.explain.explanation import View
        from tfidf_cli.search.lookup import numbers_of

        second_stage = rerank_of(rerank, rerank_model, rerank_depth)
        variants = [
            own._replace(rerank=second_stage)
            for own in variants_of(scheme, terms, parts, exact, stop_words)
        ]
        top, names = at_least_one("k", 10 if k is None else k), listed(docs)
        view = View(full, k or (max(len(names), 3) if names else None), bool(names))
        with self._pool.lend() as searcher:
            scope = searcher.admitted(scope_of(within, where))
            chosen = numbers_of(searcher.snapshot, names, scope)
            return compare(searcher, query, variants, scope, chosen, top, plain, view)

    def similar(
        self,
        doc: PathLike | None = None,
        k: int = 10,
        scheme: str = "tfidf",
        terms: str = "words",
        *,
        text: str | None = None,
        within: Names | None = None,
        where: Where | None = None,
        stop_words: StopWords | None = None,
        encoding: str | None = None,
        **parts: Unpack[Parts],
    ) -> Hits:
        """The documents most like one in the index, any readable file, or a `text`."""
        from tfidf_cli.vectors.lookup import similar, terms_of, text_of

        check_one_of(doc, text, is_needed=True)
        (variant,), k = variants_of(scheme, terms, parts, False, stop_words), at_least_one("k", k)
        with self._pool.lend() as searcher:
            scope = searcher.admitted(scope_of(within, where))
            if doc is None:
                return similar(searcher, terms_of(searcher, text or ""), [], variant, scope, k)
            return similar(
                searcher, *text_of(searcher, os.fspath(doc), encoding, scope), variant, scope, k
            )

    def keywords(
        self,
        doc: PathLike | None = None,
        k: int = 10,
        scheme: str = "tfidf",
        terms: str = "words",
        *,
        text: str | None = None,
        within: Names | None = None,
        where: Where | None = None,
        stop_words: StopWords | None = None,
        encoding: str | None = None,
        **parts: Unpack[Parts],
    ) -> Keywords:
        """The heaviest terms of a document, a file, a folder, a `text` or the collection."""
        from tfidf_cli.vectors.keywords import keywords, text_keywords
        from tfidf_cli.vectors.lookup import terms_of

        check_one_of(doc, text, is_needed=False)
        (variant,), k = variants_of(scheme, terms, parts, False, stop_words), at_least_one("k", k)
        with self._pool.lend() as searcher:
            scope = searcher.admitted(scope_of(within, where))
            if text is not None:
                return text_keywords(searcher, variant, terms_of(searcher, text), k)
            return keywords(
                searcher, variant, None if doc is None else os.fspath(doc), scope, k, encoding
            )

    def matrix(
        self,
        scheme: str = "tfidf",
        terms: str = "words",
        *,
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        stop_words: StopWords | None = None,
        **parts: Unpack[Parts],
    ) -> Matrix:
        """The sparse document × term matrix. The limits mean what they do in scikit-learn."""
        from tfidf_cli.vectors.fitted import Limits
        from tfidf_cli.vectors.matrix import Matrix

        (variant,) = variants_of(scheme, terms, parts, False, stop_words)
        with self._pool.lend() as searcher:
            return Matrix(searcher, variant, Limits(min_df, max_df, max_features))

    def evaluate(
        self,
        queries: PathLike | Mapping[str, str],
        qrels: PathLike | dict[str, dict[str, int]],
        k: int | Sequence[int] = 10,
        scheme: Names = "bm25",
        terms: Names = "mixed",
        *,
        run: Paths = (),
        worst: int = 0,
        exact: bool = False,
        rerank: bool = False,
        rerank_model: PathLike | None = None,
        rerank_depth: int | None = None,
        jobs: int = 1,
        k1: float | Sequence[float] | None = None,
        b: float | Sequence[float] | None = None,
        **parts: Unpack[VectorParts],
    ) -> Evaluation:
        """Measure every combination of the schemes, terms, `k1` and `b`, at each cut-off `k`.

        The queries and judgements are files or dictionaries. Each `run` is another system's file.
        """
        from tfidf_cli.evaluation.evaluate import evaluate
        from tfidf_cli.evaluation.judgements import read_judgements
        from tfidf_cli.evaluation.queries import read_queries
        from tfidf_cli.evaluation.runs import read_run

        second_stage = rerank_of(rerank, rerank_model, rerank_depth)
        variants = dict.fromkeys(
            variant._replace(rerank=second_stage)
            for own_k1, own_b in product(several("k1", k1), several("b", b))
            for variant in variants_of(scheme, terms, Parts(k1=own_k1, b=own_b, **parts), exact)
        )
        cutoffs = [at_least_one("k", own) for own in several("k", k)]
        texts = queries if isinstance(queries, Mapping) else read_queries(queries)
        grades = qrels if isinstance(qrels, dict) else read_judgements(qrels)
        others = {path: read_run(path) for path in flat([run])}
        return evaluate(
            self._pool,
            texts,
            grades,
            list(variants),
            others,
            cutoffs,
            max(worst, 0),
            at_least_one("jobs", jobs),
        )

    def info(self, check: bool = False) -> Info:
        """What the index holds. With `check`, verify every byte of it first."""
        from tfidf_cli.search.fields import describe_fields
        from tfidf_cli.store import spares
        from tfidf_cli.store.inventory import inventory

        if check:
            self.close()  # what was verified earlier may have been damaged since
        with self._pool.lend() as searcher:
            if check:
                for file in searcher.snapshot.array_files():
                    file.verify()
                spares.check(self.path, searcher.snapshot.catalog)
            return inventory(searcher.snapshot)._replace(fields=describe_fields(searcher.snapshot))

    def is_outdated(self) -> bool:
        """Whether an older version read some of its files, which `add` would now read better."""
        return self._pool.snapshot().files.has_older_readings()

    def _overview(
        self,
        k: int,
        scheme: str,
        terms: str,
        *,
        docs: Names = (),
        within: Names | None = None,
        where: Where | None = None,
        exact: bool = False,
        plain: bool = False,
        full: bool = False,
        rerank: bool = False,
        rerank_model: PathLike | None = None,
        rerank_depth: int | None = None,
        stop_words: StopWords | None = None,
        **parts: Unpack[Parts],
    ) -> Overview:
        from tfidf_cli.search.lookup import numbers_of
        from tfidf_cli.vectors.overview import overview

        if rerank_of(rerank, rerank_model, rerank_depth):
            raise UsageError([Option("rerank", True), " needs a query."], "Give one.")
        if within is not None or where:
            raise UsageError(
                [Option("where" if where else "within"), " narrows a search."],
                ["Give a query, or name documents with ", Option("docs"), "."],
            )
        (variant,) = variants_of(scheme, terms, parts, False, stop_words)
        with self._pool.lend() as searcher:
            chosen = numbers_of(searcher.snapshot, listed(docs))
            return overview(searcher, variant, chosen, at_least_one("k", k))

    def _refresh_patiently(self, jobs: int, on_error: Callable[[Exception], None]) -> Report | None:
        while True:
            try:
                return self.add(jobs=jobs)
            except BusyError:
                continue
            except (TfidfError, OSError) as error:
                on_error(error)
                return None

    def _run_batch(
        self,
        queries: Iterable[str],
        plan: planned.Plan,
        jobs: int,
        build_result: ResultBuilder[Result],
    ) -> Iterator[Result]:
        from tfidf_cli.search.batch import run_batch

        texts = [queries] if isinstance(queries, str) else queries
        return run_batch(self._pool, texts, plan, build_result, at_least_one("jobs", jobs))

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
    def _updating(
        self,
        jobs: int,
        progress: Callable[[int, int], None] = lambda done, total: None,
        on_wait: Callable[[str], None] = lambda message: None,
        repair: bool = False,
    ) -> Iterator[Transaction]:
        from tfidf_cli.indexing.transaction import Transaction
        from tfidf_cli.store.writer import writing

        if self._read_only:
            raise UsageError(
                f"{self!r} is read-only.", ["Open it without ", Option("read_only"), "."]
            )
        if os.name == "nt" or repair:
            self.close()  # Windows deletes no mapped file, and a repair may replace any
        with (
            self._writers,
            writing(self.path, on_wait, verify=repair) as writer,
            closing(Transaction(writer, jobs, progress, repair)) as transaction,
        ):
            yield transaction
        if writer.restored:
            self.close()
        if writer.undeleted:
            transaction.notes.append(
                "Another program has the index open, so Windows keeps its old files, with any "
                "text that was removed. The next update after it closes deletes them."
            )


def _cluster(
    executor: Executor | None, scheduler: str | None, jobs: int
) -> AbstractContextManager[Cluster | None]:
    if executor is None and scheduler is None:
        return nullcontext()
    from tfidf_cli.indexing.remote import cluster_of, dask_cluster

    if executor is None:
        return dask_cluster(scheduler or "")
    if scheduler is not None:
        raise UsageError(
            [Option("executor"), " does not go with ", Option("scheduler"), "."], "Give one."
        )
    return nullcontext(cluster_of(executor, jobs))


@contextmanager
def _without_collections() -> Iterator[None]:
    """An update makes tuples for every file, and no cycles to find among them."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


def _from_here(report: Report) -> Report:
    skipped, newly_skipped = (
        [Skipped(from_here(path), why) for path, why in some]
        for some in (report.skipped, report.newly_skipped)
    )
    return report._replace(skipped=skipped, newly_skipped=newly_skipped)
