"""`--rerank`: a cross-encoder reads the best passages. Importing this needs its libraries."""

import os

from tfidf_cli.errors import require

# By default both libraries report on their use over the network. This must precede their import.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

for _module in ("onnxruntime", "onnx", "safetensors", "tokenizers", "huggingface_hub"):
    require(_module, "rerank")
