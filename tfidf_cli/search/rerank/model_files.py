"""A model's files, from a folder or from the Hugging Face hub. None of them is code or a pickle."""

import json
import os
import re
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

import huggingface_hub as hub
from huggingface_hub.constants import HF_HUB_CACHE
from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError, RevisionNotFoundError

from tfidf_cli.errors import Message, ModelError, Option
from tfidf_cli.search.rerank.bert import ARCHITECTURES

_CONFIG, _TOKENIZER = "config.json", "tokenizer.json"
WEIGHTS, _GRAPH = "model.safetensors", "onnx/model.onnx"

_PINNED = {"cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": "1427fd652930e4ba29e8149678df786c240d8825"}
_ON_THE_HUB = re.compile(r"(\w[\w.-]*(?:/[\w.-]+)?)(?:@(.+))?", re.ASCII)
_ANOTHER: Message = [
    "Give ",
    Option("rerank_model"),
    " a cross-encoder's name or folder, or leave it out.",
]
_PATIENCE = 15  # seconds


class ModelFiles(NamedTuple):
    config: dict[str, Any]
    tokenizer: Path
    weights: Path  # or a graph that has them


def find_files(name: str) -> ModelFiles:
    """Locate a model's files. The network is used only if they are not on disk yet."""
    if (folder := Path(os.path.expanduser(name))).is_dir():
        return _in_folder(name, folder)
    found = _ON_THE_HUB.fullmatch(name)
    if not found or ".." in name or "--" in name:
        raise ModelError(
            f"'{name}' is neither a folder nor a name on the Hugging Face hub.", _ANOTHER
        )
    repository, revision = found[1], found[2] or _PINNED.get(found[1])
    config = hub.try_to_load_from_cache(repository, _CONFIG, revision=revision)
    if isinstance(config, str):
        folder = Path(config).parent
        needed = _needed(name, _config(name, folder), (_TOKENIZER, WEIGHTS, _GRAPH))
        if (folder / _TOKENIZER).exists() and any(
            (folder / file).exists() for file in (needed[-1], _GRAPH)
        ):
            return _in_folder(name, folder)
    return _in_folder(name, _download(repository, revision))


def damaged(name: str, path: Path) -> ModelError:
    is_cached = path.absolute().is_relative_to(Path(HF_HUB_CACHE).absolute())
    top = next((above for above in path.parents if above.name.startswith("models--")), path.parent)
    remedy = f"Delete {top}, and it is downloaded again." if is_cached else "Copy the model again."
    return ModelError(f"The file {path.name} of {name} is damaged.", remedy)


def _in_folder(name: str, folder: Path) -> ModelFiles:
    config = _config(name, folder)
    present = [file for file in (_TOKENIZER, WEIGHTS, _GRAPH) if (folder / file).exists()]
    return ModelFiles(config, *(folder / file for file in _needed(name, config, present)))


def _config(name: str, folder: Path) -> dict[str, Any]:
    try:
        config = dict(json.loads((folder / _CONFIG).read_bytes()))
    except FileNotFoundError:
        raise ModelError(f"{name} has no {_CONFIG}, so it is no model.", _ANOTHER) from None
    except ValueError, TypeError:
        raise damaged(name, folder / _CONFIG) from None
    is_classifier = any(
        architecture.endswith("ForSequenceClassification")
        for architecture in config.get("architectures") or ()
    )
    if not is_classifier or len(config.get("id2label") or range(config.get("num_labels", 2))) != 1:
        raise ModelError(
            f"{name} is no cross-encoder: it does not give a pair of texts one score.", _ANOTHER
        )
    return config


def _needed(name: str, config: dict[str, Any], present: Collection[str]) -> tuple[str, str]:
    """Name the files to load: the tokenizer, and the weights of a known architecture or a graph."""
    is_known = (
        config.get("model_type") in ARCHITECTURES
        and config.get("hidden_act", "gelu") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )
    weights = WEIGHTS if is_known and WEIGHTS in present else _GRAPH
    if _TOKENIZER not in present:
        raise ModelError(
            f"{name} has no {_TOKENIZER}.", "Save it again with a fast tokenizer, or name another."
        )
    if weights not in present:
        forms = f"{WEIGHTS} or {_GRAPH}" if is_known else _GRAPH
        raise ModelError(
            f"{name} has no {forms}, and no model's code or pickle is ever run.",
            "Export it in that form, and name its folder.",
        )
    return _TOKENIZER, weights


def _download(repository: str, revision: str | None) -> Path:
    def fetch(file: str) -> Path:
        return Path(hub.hf_hub_download(repository, file, revision=revision))

    try:
        about = hub.model_info(repository, revision=revision, timeout=_PATIENCE)
        present = [file.rfilename for file in about.siblings or ()]
        if _CONFIG not in present:
            raise ModelError(f"{repository} has no {_CONFIG}, so it is no cross-encoder.", _ANOTHER)
        folder = fetch(_CONFIG).parent
        files = _needed(repository, _config(repository, folder), present)
        urls = (hub.hf_hub_url(repository, file, revision=revision) for file in files)
        size = sum(hub.get_hf_file_metadata(url, timeout=_PATIENCE).size or 0 for url in urls)
        print(
            f"Downloading {repository} ({size / 1e6:,.0f} MB). This happens once.", file=sys.stderr
        )
        for file in files:
            fetch(file)
    except ModelError:
        raise
    except Exception as error:  # the hub's errors and its HTTP client's share no base class
        raise _failure(repository, error) from None
    return folder


def _failure(repository: str, error: Exception) -> ModelError:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if isinstance(error, GatedRepoError):
        return ModelError(
            f"{repository} is a gated model.", "Ask for access on its page, and set HF_TOKEN."
        )
    if isinstance(error, RepositoryNotFoundError | RevisionNotFoundError) or status == 404:
        return ModelError(
            f"There is no folder {repository}, and the hub offers no such model.", _ANOTHER
        )
    cause = str(error).strip().partition("\n")[0].rstrip(".")[:200] or type(error).__name__
    if status in (401, 403, 407):
        cause = f"the request was refused with status {status}, perhaps by a proxy or a web filter"
    return ModelError(
        f"Cannot download {repository}: {cause}.",
        [
            "Check the network and the disk, and try again; or give ",
            Option("rerank_model"),
            " a copy's folder.",
        ],
    )
