"""A view is a boundary: nothing of the documents outside it shows, or changes what does."""

import json
import os
import pickle
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import names, ranking, write_files
from tfidf_cli import Index, TfidfError, View
from tfidf_cli.results import as_json

SEEN = {
    "mat-khau": "Quên mật khẩu thì đặt lại. Vương quốc Aragon. Mức lương 1.500.000 đồng.",
    "luat": "Điều 1. Một\nBảo hiểm xã hội (BHXH) ko bắt buộc.\nĐiều 2. Hai\nĐổi mật khẩu.",
}
SEEN_RECORDS = [{"id": "r1", "text": "đổi sổ đỏ, mất thẻ", "team": "pub", "year": 2024}]
# Each could correct, expand, define, name or complete something that the queries ask.
HIDDEN_PIECES = [
    "argon",
    "sáp nhập",
    "mất khẩu",
    "mật khẩu",
    "đặt lại",
    "Tổ bảo trì máy (TBTM)",
    "1500000",
    "giấy chứng nhận quyền sử dụng đất",
    "\nĐiều 9. Chín\n",
    "ko bắt",
    "maatj",
    "quên",
]
QUERIES = [
    *HIDDEN_PIECES,
    "sap nhap mat khau",
    "sáp*",
    "TBTM",
    "sổ đỏ",
    "1,5 triệu",
    "điều 9 luật",
    "docs/hidden/mat-khau.txt",
    "bi mat",
    "sấp",
]
NAMES = ["mat-khau", "luat", "bi-mat", "argon"]
FIELDS = ["salary", "Year", "year"]
STATISTICS = {
    "bytes",
    "segments",
    "collection_size",
    "location",
    "mean_length",
    "df",
    "num_docs",
    "size",
}

hidden_texts = st.lists(st.sampled_from(HIDDEN_PIECES), min_size=1, max_size=5).map(" ".join)
hidden_files = st.dictionaries(st.sampled_from(NAMES), hidden_texts, min_size=1, max_size=3)
hidden_records = st.lists(
    st.fixed_dictionaries(
        {"text": hidden_texts, "team": st.just("hr")},
        optional={name: st.sampled_from([0.5, "x", "2024-03-15"]) for name in FIELDS},
    ),
    max_size=2,
)


def outputs(files, records, query):
    """What every reading method gives, in a view of files and in one of records."""
    start = os.getcwd()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.chdir(folder)
        try:
            write_files(Path("docs/open"), SEEN)
            write_files(Path("docs/hidden"), files)
            for path in Path("docs").rglob("*.txt"):
                os.utime(path, (1e9, 1e9))
            index = Index("index")
            index.add("docs")
            index.upsert([*SEEN_RECORDS, *({"id": f"h{at}"} | r for at, r in enumerate(records))])
            views = index.view(within=["docs/open/", "r1"]), index.view(where={"team": "pub"})
            return [
                {name: outcome(call) for name, call in calls(view, query).items()} for view in views
            ]
        finally:
            os.chdir(start)


def calls(view, query):
    hidden, seen = "docs/hidden/bi-mat.txt", "docs/open/luat.txt"

    def matrix():
        made = view.matrix(min_df=0)
        return made.ids, made.vocabulary, made.values.shape

    return {
        "search": lambda: [view.search(query), view.search(query, scheme="tfidf", terms="words")],
        "interpreted": lambda: view.search(query).interpreted,
        "unknown field": lambda: view.search(query, sort="salary"),
        "field": lambda: view.search(where="YEAR>1.500"),
        "wider glob": lambda: view.search(within="docs/"),
        "count": lambda: (int(view.count(query)), view.count(query).interpreted),
        "paths": lambda: view.paths(query),
        "search_many": lambda: list(view.search_many([query])),
        "map_hits": lambda: list(view.map_hits(len, [query])),
        "rank_many": lambda: list(view.rank_many([query])),
        "get": lambda: view.get(hidden),
        "contains": lambda: [hidden in view, "h0" in view, len(view)],
        "show": lambda: view.show(seen, query),
        "show hidden": lambda: view.show(hidden),
        "suggest": lambda: [view.suggest(query), view.suggest(query, exact=False)],
        "similar": lambda: view.similar(text=query),
        "similar hidden": lambda: view.similar(hidden),
        "explain": lambda: [view.explain(query), view.explain(query, None, "tfidf", "bigrams")],
        "explain hidden": lambda: view.explain(query, docs=hidden),
        "overview": lambda: view.explain(k=99)._replace(is_whole=None),
        "compare": lambda: view.compare(query, terms=["words", "syllables"]).documents,
        "keywords": lambda: [view.keywords(k=99), view.keywords(text=query)],
        "keywords hidden": lambda: view.keywords("docs/hidden"),
        "matrix": matrix,
        "evaluate": lambda: view.evaluate({"q": query}, {"q": {hidden: 1, "r1": 1}})[:5],
        "records": lambda: list(view.records()),
        "info": view.info,
        "has_changed": lambda: view.has_changed(30),
        "is_outdated": view.is_outdated,
        "view": lambda: view.view(where="salary=x").search(query),
        "close": view.close,
    }


def outcome(call):
    try:
        return without_statistics(as_json(call()))
    except TfidfError as error:
        return str(error)


def without_statistics(value):
    """Fractions are weights and scores, and those also decide the order of lists."""
    if isinstance(value, dict):
        skipped = STATISTICS | {"rank", "first_hit", "gap", "calculation", "steps", "notes"}
        return {
            key: without_statistics(member) for key, member in value.items() if key not in skipped
        }
    if isinstance(value, list):
        return sorted(map(without_statistics, value), key=json.dumps)
    return None if isinstance(value, float) else value


@pytest.mark.slow
@settings(max_examples=60)
@given(hidden_files, hidden_records, st.sampled_from(QUERIES))
def test_replacing_the_hidden_documents_changes_nothing_but_statistics(files, records, query):
    assert outputs(files, records, query) == outputs({"z": "zzz"}, [], query)


def test_every_reading_method_is_tried_and_none_writes():
    methods = {name for name in dir(View) if name[0] != "_"}
    assert methods <= calls(Index("index"), "").keys()
    assert {name for name in dir(Index) if name[0] != "_"} - methods == set(
        "add remove upsert delete watch".split()
    )


@pytest.fixture
def teams():
    index = Index(".tfidf")
    index.upsert(
        {"id": at, "text": f"báo cáo {team}", "team": team, "year": 2023 + at % 2, team: 1}
        for at, team in enumerate(["pub", "pub", "hr", "hr"])
    )
    return index


def test_it_only_narrows_and_keeps_the_scores(teams):
    public = teams.view(where={"team": "pub"})
    assert ranking(public.search("báo cáo")) == ranking(teams.search("báo cáo", where="team=pub"))
    assert names(public.search("báo cáo", where="year=2024")) == ["1"]
    assert public.search("báo cáo", where={"team": "hr"}) == []
    assert len(public.view(where="team=hr")) == 0
    assert names(public.search("", plain=True)) == ["0", "1"]
    teams.upsert({"id": 1, "text": "báo cáo", "team": "hr"})
    assert names(pickle.loads(pickle.dumps(public)).search("báo cáo")) == ["0"]


@pytest.mark.slow
def test_workers_and_a_full_cache_keep_to_it(teams):
    public = Index(teams.path, cache_mb=1).view(where={"team": "pub"})
    queries = [f"báo cáo từ{number}" for number in range(1300)]
    for jobs in (1, 2):
        found = {key for hits in public.rank_many(queries, jobs=jobs) for key, _ in hits}
        assert found == {"0", "1"}


def test_a_filter_names_no_word_or_field_of_the_others(teams, tfidf):
    families = teams.explain("báo hr", where="team=pub").families
    assert {facts.term for family in families for facts in family.terms} == {"báo"}
    assert (
        "Use one of: team, year, pub." in tfidf("search", "--where", "team=pub", "--sort", "x").err
    )


@pytest.fixture
def people(indexed):
    return indexed({f"{name}/a": "lương" for name in ("hung", "hùng", "hưng", "x/hung")})


@pytest.mark.parametrize(
    ("within", "folders"),
    [
        ("docs/hung/", ["hung"]),
        ("./docs/hung", ["hung"]),
        ("hung/", ["hung", "x/hung"]),
        ("HUNG/", ["hung", "hùng", "hưng", "x/hung"]),
    ],
)
def test_a_path_that_exists_means_that_path(people, within, folders):
    assert [hit.id for hit in people.search(within=within)] == [f"docs/{f}/a.txt" for f in folders]


def test_a_views_globs_are_exact_and_stay_where_they_were(people, tmp_path, monkeypatch):
    for within in ("docs/hung/", "docs/hung/a.txt", "./docs/hung", str(tmp_path / "docs" / "hung")):
        assert [hit.id for hit in people.view(within=within).search()] == ["docs/hung/a.txt"]
    assert [
        len(people.view(within=pattern)) for pattern in ("hung/", "docs/HUNG/", "*.txt", [])
    ] == [0] * 4
    nothing = people.view(within="hung/")
    monkeypatch.chdir("docs")
    assert (len(people.view(within="hung/")), len(nothing)) == (1, 0)
