"""Prints what an update did, and what an index holds."""

from textwrap import shorten

from tfidf_cli.cli.output import print_json, say
from tfidf_cli.report.text import count, safe
from tfidf_cli.results import Info, Report

_MOST_SKIPPED = 20
_MOST_FIELDS = 40


def show_update(report: Report, as_json: bool) -> None:
    _warn_of(report)
    if as_json:
        print_json(report)
    else:
        _show_report(report)


def _warn_of(report: Report) -> None:
    for note in report.notes:
        say(note)
    for path, reason in report.newly_skipped[:_MOST_SKIPPED]:
        say(f"Skipped {path}: {reason}.")
    if (more := len(report.newly_skipped) - _MOST_SKIPPED) > 0:
        say(f"Skipped {more:,} more. 'tfidf info' lists them all.")


def _show_report(report: Report) -> None:
    changes = [
        f"{number:,} {name}"
        for name in ("added", "updated", "removed", "unchanged")
        if (number := getattr(report, name))
    ]
    summary = f": {', '.join(changes)}" if changes else ""
    print(f"{count(report.documents, 'document')} in {safe(report.location)}{summary}.")
    for action, key in report.changes:
        print(f"  {action} {safe(key)}")
    for table, names in report.fields.items():
        if names:
            more = ", …" * (len(names) > _MOST_FIELDS)
            print(safe(f"Fields of {table}: {', '.join(names[:_MOST_FIELDS])}{more}"))
    left_out = []
    if report.skipped:
        left_out.append(f"{len(report.skipped):,} skipped ('tfidf info' lists them)")
    if report.ignored:
        left_out.append(
            f"{report.ignored:,} hidden or filtered by .gitignore, --include or --exclude"
        )
    if report.unsupported:
        kinds = ", ".join(f"{number:,} {safe(kind)}" for kind, number in report.unsupported.items())
        left_out.append(f"{sum(report.unsupported.values()):,} unsupported ({kinds})")
    if left_out:
        print(f"Left out: {', '.join(left_out)}.")


def show_info(info: Info, checked: bool) -> None:
    print(f"Index      {safe(info.location)}")
    print(f"Holds      {count(info.documents, 'document')}, {count(info.syllables, 'syllable')}")
    segments = count(info.segments, "segment")
    print(f"On disk    {info.bytes / 1e6:,.1f} MB, {segments}, format {info.format}")
    if checked:
        print("Check      every file is sound")
    print("\nSources" if info.sources else "\nNo sources. Add one with 'tfidf index FOLDER'.")
    for source in info.sources:
        facts = [count(source.documents, "document"), *source.options]
        if source.path and not source.path.endswith(source.name):
            facts.append(f"named {source.name}")
        facts += [f"without {path}" for path in source.forgotten]
        print(safe(f"  {source.path or source.name}: {', '.join(facts)}"))
    if info.fields:
        print("\nFields, for --where and --sort")
    width = max((len(field.name) for field in info.fields), default=0)
    for name, kind, documents, examples in info.fields:
        shown = ", ".join(shorten(example, 30, placeholder="…") for example in examples)
        print(safe(f"  {name:<{width}}  {kind} in {count(documents, 'document')}, such as {shown}"))
    if info.skipped:
        print("\nSkipped")
    for path, reason in info.skipped:
        print(safe(f"  {path}: {reason}"))
