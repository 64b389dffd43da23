"""Draw docs/search.svg from real output. Run it from the top of a checkout."""

import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

WIDTH = 80
QUERY = "quen mat khau"

with tempfile.TemporaryDirectory() as scratch:
    shutil.copytree("sample_corpus/help", Path(scratch, "help"))
    environment = os.environ | {"FORCE_COLOR": "1", "COLUMNS": str(WIDTH)}
    for arguments in (["index", "help"], ["search", QUERY, "-k", "3"]):
        output = subprocess.check_output(
            [sys.executable, "-m", "tfidf_cli", *arguments], cwd=scratch, env=environment
        )

console = Console(record=True, width=WIDTH, file=io.StringIO())
console.print(f'$ tfidf search "{QUERY}" -k 3\n', highlight=False)
console.print(Text.from_ansi(re.sub(r"\x1b\]8;.*?\x1b\\", "", output.decode().rstrip())))
picture = console.export_svg(title="tfidf").replace("<svg ", '<svg xml:space="preserve" ', 1)
# No web fonts, and no clipping of lines, which would cut off stacked accents.
picture = re.sub(r'@font-face \{.*?\}| clip-path="[^"]*"', "", picture, flags=re.S)
Path("docs/search.svg").write_text(picture, "utf-8")
