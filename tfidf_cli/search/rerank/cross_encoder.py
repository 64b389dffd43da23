"""Scores a question against texts, by reading each pair together."""

import unicodedata
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from tfidf_cli.arrays import Array, Floats, Ints
from tfidf_cli.errors import ModelError
from tfidf_cli.search.rerank.bert import Bert
from tfidf_cli.search.rerank.model_files import WEIGHTS, damaged, find_files
from tfidf_cli.system import machine
from tfidf_cli.system.forks import Lock

_MOST_TOKENS = 512
_loading = Lock()


class CrossEncoder:
    """A model that runs each pair alone on one core: no padding, and no score affects another."""

    def __init__(self, name: str) -> None:
        self._name, files = name, find_files(name)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        onnxruntime.disable_telemetry_events()
        path = files.tokenizer
        try:
            self._tokenizer = Tokenizer.from_file(path).compile()
            path = files.weights
            self._bert = Bert(files.config, path) if path.name == WEIGHTS else None
            if self._bert:  # the runtime would fuse some of its nodes into slower ones
                options.graph_optimization_level = (
                    onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
                )
            graph = self._bert.graph() if self._bert else str(path)
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        except MemoryError:
            raise
        except Exception:  # these libraries raise nothing more exact
            raise damaged(name, path) from None
        positions = files.config.get("max_position_embeddings", _MOST_TOKENS + 2)
        self._truncation = Truncation(min(positions - 2, _MOST_TOKENS))

    def logits(self, question: str, texts: Sequence[str]) -> Floats:
        with ThreadPoolExecutor(machine.cores()) as threads:
            logits = np.array(list(threads.map(partial(self._logit, question), texts)), float)
        if not np.isfinite(logits).all():
            raise ModelError(
                f"{self._name} gives no numbers.", "Its weights are damaged: get it again."
            )
        return logits

    def _logit(self, question: str, text: str) -> float:
        encoding = self._tokenizer.encode(
            (_clean(question), _clean(text)),
            encode_special_tokens=True,  # a `</s>` in a document is only text
            padding=None,
            truncation=self._truncation,
        )
        ids, types = np.array(encoding.ids, np.int64), np.array(encoding.type_ids, np.int64)
        inputs = self._bert.inputs(ids, types) if self._bert else self._usual_inputs(ids, types)
        return float(self._session.run(None, inputs)[0].ravel()[0])

    def _usual_inputs(self, ids: Ints, types: Ints) -> dict[str, Array]:
        usual = {"input_ids": ids, "token_type_ids": types, "attention_mask": np.ones_like(ids)}
        return {arg.name: usual[arg.name][np.newaxis] for arg in self._session.get_inputs()}


def load(name: str) -> CrossEncoder:
    with _loading:
        return _loaded(name)


_loaded = lru_cache(maxsize=2)(CrossEncoder)


def _clean(text: str) -> str:
    return unicodedata.normalize("NFC", text).encode(errors="replace").decode()
