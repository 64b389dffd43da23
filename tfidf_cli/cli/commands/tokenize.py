"""`tfidf tokenize`."""

import sys
from typing import Annotated

import typer

from tfidf_cli.cli import options as o
from tfidf_cli.cli.output import print_json
from tfidf_cli.report.text import safe


def command(
    file: Annotated[str, typer.Argument(metavar="[FILE]", help="Default: standard input.")] = "-",
    encoding: o.Encoding = None,
    jobs: o.Jobs = None,
    as_json: o.Json = False,
) -> None:
    """Split text into words as pyvi does: a line for each line, with _ in compounds.

    Example: echo "khôi phục mật khẩu" | tfidf tokenize
    """
    from tfidf_cli.tokenizing import tokenize_file

    for segmented in tokenize_file(file, encoding, o.processes(jobs)):
        if as_json:
            for line in segmented.decode().split("\n")[:-1]:
                print_json(line.split())
        elif sys.stdout.isatty():
            print("\n".join(map(safe, segmented.decode().split("\n"))), end="")
        else:
            sys.stdout.buffer.write(segmented)
        sys.stdout.flush()
