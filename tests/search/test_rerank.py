"""Re-ranking, with a tiny model that the tests make. `.ci/run` also tries the real one."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

pytest.importorskip("tfidf_cli.search.rerank", exc_type=ImportError)

from onnx import TensorProto, helper, save

from tests.helpers import COMMAND, SAMPLE, names, sample_texts
from tests.tiny_model import save_model
from tfidf_cli import Index
from tfidf_cli.search.rerank.cross_encoder import CrossEncoder

QUERY = "quên mật khẩu"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    save_model(folder := tmp_path_factory.mktemp("models") / "tiny")
    return str(folder)


@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_the_graph_equals_the_arithmetic(tmp_path, kind):
    exact, texts = save_model(tmp_path / "m", kind), sample_texts()[:12]
    expected = np.array([exact(QUERY, text) for text in texts])
    assert np.ptp(expected) > 0.15
    assert abs(CrossEncoder("m").logits(QUERY, texts) - expected).max() < 0.04


def test_another_architecture_runs_from_its_own_graph(tmp_path):
    save_model(tmp_path / "m", model_type="deberta-v2")
    nodes = [
        helper.make_node("Cast", ["attention_mask"], ["ones"], to=TensorProto.FLOAT),
        helper.make_node("ReduceSum", ["ones"], ["logits"]),
    ]
    ends = [
        helper.make_tensor_value_info(*tensor, None)
        for tensor in (("attention_mask", TensorProto.INT64), ("logits", TensorProto.FLOAT))
    ]
    graph = helper.make_graph(nodes, "length", ends[:1], ends[1:])
    (tmp_path / "m/onnx").mkdir()
    save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]),
        "m/onnx/model.onnx",
    )
    assert CrossEncoder("m").logits("a", ["b c", "b " * 900]).tolist() == [6, 512]


def test_scores_add_up_and_pages_agree(help_centre, model):
    options = {"rerank_model": model, "rerank_depth": 6, "where": "size>300"}
    lexical, hits = (
        help_centre.search(QUERY, 9, where="size>300"),
        help_centre.search(QUERY, 9, **options),
    )
    assert names(hits) != names(lexical)
    assert (set(names(hits[:6])), hits[6:]) == (set(names(lexical[:6])), lexical[6:])
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    for hit in hits[:6]:
        assert sum(term.score for term in hit.terms) == pytest.approx(hit.score)
        assert "(meaning)" in [term.term for term in hit.terms]
    assert help_centre.search(QUERY, 2, offset=1, **options) == hits[1:3]
    assert next(help_centre.rank_many([QUERY], 9, **options)) == [
        (hit.id, hit.score) for hit in hits
    ]

    explanation = help_centre.explain(QUERY, 9, **options)
    assert [(document.id, document.score, document.rank) for document in explanation.documents] == [
        (hit.id, hit.score, hit.rank) for hit in hits
    ]
    for read in explanation.reranking.documents:
        assert lexical[read.rank_before - 1].id == hits[read.rank_after - 1].id == read.id
        assert read.meaning == pytest.approx(
            hits[read.rank_after - 1].score - lexical[read.rank_before - 1].score
        )
    assert "rank before" in str(explanation)


def test_the_model_reads_what_matters(indexed, model):
    filler = "Đây là một câu khác hẳn. " * 200
    law = f"# Sổ tay\n\n{filler}\n\n## Chế độ\n\n{filler}"
    law += f"Mức đóng bảo hiểm xã hội là tám phần trăm. {filler}"
    index = indexed({"a.md": law, "copy.md": law})
    reranking = index.explain("Muc dong BHXH la bao nhieu? -zzz", rerank_model=model).reranking
    assert reranking.query == "Mức đóng bảo hiểm xã hội là bao nhiêu?"
    title, heading, body = reranking.documents[0].text.split("\n")
    assert (title, heading) == ("Sổ tay", "Chế độ")
    assert "Mức đóng bảo hiểm xã hội là tám phần trăm. Đây" in body
    assert len(body.split()) <= 200
    (hit,) = index.search("mức đóng", rerank_model=model, copies="fold")
    assert hit.copies == ["docs/copy.md"]


def test_the_passage_that_the_model_prefers_is_shown(indexed, model, monkeypatch):
    def logits(self, question, texts):
        return np.array([9.0 * ("30 ngày" in text) for text in texts])

    monkeypatch.setattr(CrossEncoder, "logits", logits)
    law = "Điều 1. Một\nBáo trước khi nghỉ, báo trước.\nĐiều 2. Hai\nBáo trước khi nghỉ 30 ngày.\n"
    index = indexed({"a": law, "b": "khác"})
    assert index.search("báo trước khi nghỉ")[0].location.section == "Điều 1. Một"
    (hit,) = index.search("báo trước khi nghỉ", rerank_model=model)
    assert (hit.location.section, hit.passage.line) == ("Điều 2. Hai", 3)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({"architectures": ["BertModel"]}, "is no cross-encoder"),
        ({"id2label": {"0": "a", "1": "b"}}, "is no cross-encoder"),
        (
            {"model_type": "custom", "auto_map": {"AutoModel": "code.Model"}},
            "code or pickle is ever run",
        ),
        ("model.safetensors", "model.safetensors of m is damaged"),
        ("tokenizer.json", "tokenizer.json of m is damaged"),
        ("config.json", "config.json of m is damaged"),
    ],
)
def test_a_bad_model_is_one_line(example, tfidf, tmp_path, damage, message):
    save_model(tmp_path / "m", **damage if isinstance(damage, dict) else {})
    if isinstance(damage, str):
        os.truncate(tmp_path / "m" / damage, 50)
    status, out, err = tfidf("search", QUERY, "--rerank-model", "m")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


class Hub(BaseHTTPRequestHandler):
    """As much of the hub as a download needs."""

    def do_GET(self):
        self.server.requests.append(self.path)
        name, files = self.path.partition("?")[0], os.listdir(self.server.folder)
        body = b""
        if name == "/api/models/a/tiny":
            body = json.dumps(
                {"id": "a/tiny", "siblings": [{"rfilename": file} for file in files]}
            ).encode()
        elif name.startswith("/a/tiny/resolve/"):
            with open(os.path.join(self.server.folder, name.rpartition("/")[2]), "rb") as file:
                body = file.read()
        self.send_response(200 if body else 404)
        for header, value in (
            ("Content-Length", len(body)),
            ("ETag", f"e{len(body)}"),
            ("X-Repo-Commit", "c" * 40),
        ):
            self.send_header(header, str(value))
        self.end_headers()
        self.wfile.write(body * (self.command == "GET"))

    do_HEAD = do_GET  # noqa: N815

    def log_message(self, *arguments):
        pass


@pytest.mark.slow
def test_the_network_is_used_once(example, model, tmp_path):
    def search(name):
        command = [*COMMAND, "search", "quên", "--rerank", "--rerank-model", name]
        return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.folder, hub.requests = model, []
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        environment = {
            name: value for name, value in os.environ.items() if not name.startswith("HF_")
        }
        environment |= {
            "HF_HOME": str(tmp_path / "hf"),
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "NO_PROXY": "*",
        }
        first = search("a/tiny")
        assert "Downloading a/tiny (0 MB)" in first.stderr
        assert all("a/tiny" in path for path in hub.requests)
        hub.requests.clear()
        assert (search("a/tiny").stdout, hub.requests) == (first.stdout, [])
        assert "offers no such model" in search("a/other").stderr
        hub.shutdown()
    offline = search("a/other")
    assert (offline.returncode, offline.stderr.count("\n")) == (2, 1)
    assert "Check the network" in offline.stderr


def test_a_search_without_it_imports_none_of_it(example):
    script = (
        "import sys; from tfidf_cli.cli.app import run; run(['search', 'quên']);"
        "assert not [name for name in sys.modules if 'rerank' in name or 'onnx' in name];"
        "sys.modules['onnxruntime'] = None; run(['search', 'quên', '--rerank'])"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert b"pip install 'tfidf-cli[rerank]'" in done.stderr


@pytest.mark.slow
@pytest.mark.skipif("TFIDF_TEST_MODEL" not in os.environ, reason="it downloads the real model")
def test_the_real_model_ranks_better(help_centre):
    files = SAMPLE / ".golden/queries.jsonl", SAMPLE / ".golden/qrels.tsv"
    before, after = (
        Index(help_centre.path).evaluate(*files, rerank=on).runs[0] for on in (False, True)
    )
    assert after.measures["ndcg"] > before.measures["ndcg"] + 0.01


def test_an_extract_starts_no_earlier_than_its_section(indexed, model):
    filler = "Đây là một câu khác hẳn. " * 40
    index = indexed({"a": f"Điều 1. Một\n{filler}\nĐiều 2. Hai\nNghỉ sáu tháng, có máy. {filler}"})
    reranking = index.explain("nghi may thang", rerank_model=model).reranking
    assert reranking.query == "nghỉ mấy tháng"
    assert reranking.documents[0].text.startswith("a\nĐiều 2. Hai Nghỉ sáu tháng")


class WebFilter(Hub):
    def do_GET(self):
        self.send_error(403)

    do_HEAD = do_GET  # noqa: N815


@pytest.mark.slow
def test_a_web_filter_is_not_taken_for_a_missing_model(example, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), WebFilter) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        address = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path)}
        environment = {
            name: value for name, value in os.environ.items() if not name.startswith("HF_")
        }
        command = [*COMMAND, "search", "quên", "--rerank-model", "a/tiny"]
        done = subprocess.run(
            command, env=environment | address | {"NO_PROXY": "*"}, capture_output=True, text=True
        )
        hub.shutdown()
    assert "refused with status 403, perhaps by a proxy or a web filter" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("run", [" ", ".", "1", "-", "1/", "\n"])
def test_long_runs_of_one_character_hang_nothing(indexed, model, run):
    line, words = run * 20_000, "quy chế đào tạo của nhà trường " * 40
    text = f"Số: 1/{run * 100} x y\n{words}{line}\n{line}Điều 1. Học phí {line}\n{words}{line}"
    index = indexed({"a": text, "b.md": text, "c.csv": text, "d.html": f"<p>{text}"})
    index.upsert({"title": line, "text": text})
    query = f"học phí điều 1 {run * 2000}"
    assert len(index.search(query, plain=True, rerank_model=model)) == 5
    assert index.search("quy chế", copies="fold") and index.show("docs/a.txt", "học phí").matches
