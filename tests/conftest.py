import json
import os
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from tests.helpers import SAMPLE, write_files
from tfidf_cli import Index
from tfidf_cli.cli.app import run

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    for name in ("TFIDF_INDEX", "FORCE_COLOR", "NO_COLOR", "GITHUB_ACTIONS"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True, scope="session")
def _quick_indexes():
    """Tests build thousands of indexes. They share one compiled model, and skip disk flushes."""
    from tfidf_cli.indexing import transaction

    with pytest.MonkeyPatch.context() as patch:
        model = transaction.compile_model(transaction.normalize_all)
        patch.setattr(transaction, "compile_model", lambda normalize: model)
        patch.setattr(
            transaction, "_QUICK_TO_REBUILD", 0
        )  # keep deleted documents, as large ones do
        patch.setattr(os, "fsync", lambda descriptor: None)
        yield


@pytest.fixture
def tfidf(capsys):
    def call(*arguments):
        return Outcome(run(list(map(str, arguments))), *capsys.readouterr())

    return call


@pytest.fixture
def indexed(tmp_path):
    """Write files into `docs`, and index them into `.tfidf`."""

    def build(files, **options):
        index = Index(tmp_path / ".tfidf")
        index.add(write_files(tmp_path / "docs", files), **options)
        return index

    return build


@pytest.fixture
def example(indexed):
    return indexed({file.name: file.read_bytes() for file in (SAMPLE / "example").iterdir()})


@pytest.fixture(scope="session")
def help_centre(tmp_path_factory, _quick_indexes):
    index = Index(tmp_path_factory.mktemp("help") / "index")
    index.add(SAMPLE / "help")
    return index
