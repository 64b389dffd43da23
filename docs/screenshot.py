"""Draw docs/search.svg from real output. Run it from the top of a checkout."""

import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

WIDTH = 80
COMMANDS = [
    'search "gui hang ra nuoc ngoai" -k 2',
    "search hoàn tiền --where type=md --count",
    'show help/tra-hang.md "phí gửi trả"',
]

console = Console(record=True, width=WIDTH, file=io.StringIO())
with tempfile.TemporaryDirectory() as scratch:
    shutil.copytree("sample_corpus/help", Path(scratch, "help"))
    environment = os.environ | {"FORCE_COLOR": "1", "COLUMNS": str(WIDTH)}
    for command in ["index help", *COMMANDS]:
        output = subprocess.check_output(
            [sys.executable, "-m", "tfidf_cli", *shlex.split(command)], cwd=scratch, env=environment
        )
        if command in COMMANDS:
            console.print(f"$ tfidf {command}", highlight=False)
            console.print(
                Text.from_ansi(re.sub(r"\x1b\]8;.*?\x1b\\", "", output.decode().rstrip())), ""
            )
            console.line(command != COMMANDS[-1])

picture = console.export_svg(title="tfidf").replace("<svg ", '<svg xml:space="preserve" ', 1)
# No web fonts, and no clipping of lines, which would cut off stacked accents.
picture = re.sub(r'@font-face \{.*?\}| clip-path="[^"]*"', "", picture, flags=re.S)
Path("docs/search.svg").write_text(picture, "utf-8")
