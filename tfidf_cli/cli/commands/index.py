"""`tfidf index`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated, Any

import typer

from tfidf_cli.cli import options as o
from tfidf_cli.cli.options import expand_wildcards
from tfidf_cli.cli.output import say
from tfidf_cli.cli.status import show_update
from tfidf_cli.errors import TableError, TfidfError, on_command_line, require
from tfidf_cli.results import Report

_REMEMBERED = "Remembered for each path"
_PROGRESS_FROM = 1 << 20  # less work than this is over before a bar could be read


def _remembered(flags: str, text: str, metavar: str | None = None) -> Any:
    return typer.Option(
        flags, metavar=metavar, help=text, rich_help_panel=_REMEMBERED, show_default=False
    )


def command(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH]...", help="Folders, files, or tables of records."),
    ] = None,
    index_path: o.IndexPath = None,
    jobs: o.Jobs = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Build on a Dask cluster that sees the same files."),
    ] = None,
    watch: Annotated[
        bool, typer.Option("--watch", help="Then keep it up to date, until Ctrl-C.")
    ] = False,
    repair: Annotated[
        bool, typer.Option("--repair", help="Verify every byte first, and rebuild what is damaged.")
    ] = False,
    synonyms: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Words that mean the same, in Solr's format. Remembered."
        ),
    ] = None,
    include: Annotated[
        list[str] | None, _remembered("--include", "Only matching files.", "GLOB")
    ] = None,
    exclude: Annotated[
        list[str] | None, _remembered("--exclude", "Leave out matching files.", "GLOB")
    ] = None,
    no_ignore: Annotated[
        bool | None, _remembered("--no-ignore/--ignore", "Also index what .gitignore leaves out.")
    ] = None,
    encoding: Annotated[
        str | None,
        _remembered("--encoding", "For text that is not Unicode, such as gbk.", "NAME"),
    ] = None,
    passages: Annotated[
        bool | None, _remembered("--passages/--no-passages", "Make each section a hit of its own.")
    ] = None,
    passage_size: Annotated[
        int | None,
        _remembered("--passage-size", "The most syllables in a passage. Default: 300.", "N"),
    ] = None,
    text_field: Annotated[
        list[str] | None,
        _remembered(
            "--text-field", "Make each row a record, with these columns as its text.", "NAME"
        ),
    ] = None,
    title_field: Annotated[
        str | None, _remembered("--title-field", "The column of titles.", "NAME")
    ] = None,
    id_field: Annotated[str | None, _remembered("--id-field", "The column of ids.", "NAME")] = None,
    field: Annotated[
        list[str] | None,
        _remembered("--field", "Keep only these other columns; '' keeps none.", "NAME"),
    ] = None,
    ocr: Annotated[
        bool | None,
        _remembered("--ocr/--no-ocr", "Read scans. Default: if Tesseract is installed."),
    ] = None,
    as_json: o.Json = False,
) -> None:
    """Add folders or files, and bring the index up to date with them.

    With no path, refresh everything. Only what changed is read.

    Example: tfidf index ./laws --passages --exclude 'drafts/'
    """
    from tfidf_cli.store.location import index_to_write, nearest_index

    if watch:
        require("watchfiles", "watch")
    paths = expand_wildcards(paths or [])
    folder = index_path or index_to_write(paths)
    if not index_path and folder != (above := nearest_index()):
        say(f"The index at {above} is for other paths, so {folder} is used. See --index.")
    target = o.open_index(str(folder))
    with _reporting(as_json, is_watching=watch) as reports, _progress_bars() as show:
        report = target.add(
            *paths,
            jobs=o.processes(jobs),
            include=include or None,
            exclude=exclude or None,
            no_ignore=no_ignore,
            encoding=encoding,
            passages=passages,
            passage_size=passage_size,
            text_field=text_field or None,
            title_field=title_field,
            id_field=id_field,
            field=field or None,
            synonyms=synonyms,
            repair=repair,
            scheduler=scheduler,
            ocr=ocr,
            ocr_jobs=jobs,
            progress=lambda done, total: (
                show("Indexing", done, total) if total >= _PROGRESS_FROM else None
            ),
            ocr_progress=lambda done, total: show(f"OCR: {done:,} of {total:,} pages", done, total),
            on_wait=say,
        )
        reports.append(report)
    if watch:
        sys.stdout.flush()
        say("Watching for changes. Press Ctrl-C to stop.")
        for report in target.watch(jobs=o.processes(jobs), on_error=_warn):
            show_update(report, as_json)
            sys.stdout.flush()


@contextmanager
def _reporting(as_json: bool, is_watching: bool) -> Iterator[list[Report]]:
    """Print the report that is added to the list, or that of an update with a broken table."""
    reports: list[Report] = []
    try:
        yield reports
    except TableError as error:
        if error.report:
            show_update(error.report, as_json)
        if not (error.report and is_watching):
            raise
        _warn(error)
    else:
        show_update(reports[0], as_json)


def _warn(error: Exception) -> None:
    message = error.message(on_command_line) if isinstance(error, TfidfError) else f"{error}."
    say(f"{message} Still watching.", label="Warning")


@contextmanager
def _progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """Yield a function that draws progress. It uses no thread, as workers may be forked."""
    with ExitStack() as stack:
        bars: list[Any] = []

        def show(label: str, done: int, total: int) -> None:
            if not total or not sys.stderr.isatty():
                return
            if not bars:
                from rich.progress import Progress

                from tfidf_cli.report.terminal import PlainConsole

                bar = Progress(
                    console=PlainConsole(stderr=True), transient=True, auto_refresh=False
                )
                bars.append(stack.enter_context(bar))
                bar.add_task("")
            (task,), percent = bars[0].tasks, 100 * done // total
            if (label, percent) != (task.description, task.completed):
                if not done:
                    bars[0].reset(task.id)
                bars[0].update(task.id, description=label, completed=percent, refresh=True)

        yield show
