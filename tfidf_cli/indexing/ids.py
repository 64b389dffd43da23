"""Ids must be unique. That is known only once every worker has reported."""

from tfidf_cli.arrays import Ints
from tfidf_cli.errors import InputError
from tfidf_cli.indexing.draft import Draft
from tfidf_cli.store.arrayfile import fingerprints
from tfidf_cli.store.catalog import Source


class SharedIdsError(Exception):
    """Two sources hold the same id. The argument is the later of them."""


def check_ids(draft: Draft, lines: Ints) -> None:
    """`lines` has each document's line, and says which are deleted."""
    live = lines.nonzero()[0]
    hashes = draft.column("id_hash")[live]
    order = hashes.argsort()
    repeats = (hashes[order][1:] == hashes[order][:-1]).nonzero()[0]
    if not len(repeats):
        return
    files = draft.column("file")
    firsts, seconds = live[order[repeats]], live[order[repeats + 1]]
    in_one_file = files[firsts] == files[seconds]
    first, second = int(firsts[in_one_file.argmax()]), int(seconds[in_one_file.argmax()])
    if in_one_file.any():
        raise repeated_id(draft, first, int(lines[first]), int(lines[second]))
    both = [_origin(draft, number)[0] for number in (first, second)]
    if both[0] == both[1]:
        raise InputError(f"Two files have the id {draft.document_id(first)}.", "Rename one.")
    raise SharedIdsError(max(both, key=draft.sources.index))


def repeated_id(draft: Draft, number: int, *lines: int) -> InputError:
    first, second = sorted(lines)
    return InputError(
        f"{_origin(draft, number)[1]}: line {first} and line {second} have the same id, "
        f"'{draft.document_id(number)}'.",
        "Give each record its own.",
    )


def _origin(draft: Draft, number: int) -> tuple[Source, str]:
    """A document's source, and the path of its file."""
    place = int((fingerprints(draft.rows) == draft.column("file")[number]).argmax())
    state = list(draft.rows.values())[place].state
    source = next(source for source in draft.sources if source.name == state.source)
    return source, source.locate(state.path)
