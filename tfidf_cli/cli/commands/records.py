"""`tfidf records`."""

from tfidf_cli.cli import options as o
from tfidf_cli.cli.output import print_json, say


def command(index_path: o.IndexPath = None) -> None:
    """Print the records that a program stored with upsert, as JSON Lines.

    Example: tfidf records > backup.jsonl
    """
    record = None
    for record in o.open_index(index_path).records():
        print_json(record)
    if record is None:
        say("No record was stored with upsert. The rows of an indexed table stay in its own file.")
