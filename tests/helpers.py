import json
import sys
import tempfile
import unicodedata
from contextlib import contextmanager
from pathlib import Path

from hypothesis import strategies as st

from tfidf_cli import Index

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "sample_corpus"
FIXTURES = ROOT / "tests" / "fixtures"
COMMAND = [sys.executable, "-m", "tfidf_cli"]

# Few enough to recur, with compounds, accentings of one syllable, and barriers.
PIECES = ["học sinh", "học", "sinh", "mật khẩu", "mất", "mat", "bán", "bàn", "ban", "xe", "7", "."]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join)
queries = texts.filter(lambda text: text.strip(". "))


def write_files(folder, files):
    """Names without an extension become `.txt` files."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / (name if "." in name else f"{name}.txt")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def write_jsonl(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@contextmanager
def collection(documents):
    """An index of texts with the ids 00, 01 and so on."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        records = ({"_id": f"{at:02}", "text": text} for at, text in enumerate(documents))
        index = Index(Path(folder, "index"))
        index.add(write_jsonl(Path(folder, "c.jsonl"), records))
        yield index


def names(hits):
    return [Path(hit.id).stem for hit in hits]


def ranking(hits):
    return [(hit.id, round(hit.score, 9)) for hit in hits]


def marked(snippet):
    return [snippet.text[start:stop] for start, stop in snippet.highlights]


def nfd(text):
    return unicodedata.normalize("NFD", text)


def sample_texts():
    return [file.read_text("utf-8") for file in sorted((SAMPLE / "help").iterdir())]
