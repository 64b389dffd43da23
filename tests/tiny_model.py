"""A cross-encoder with random weights, and its arithmetic in plain NumPy as the oracle."""

import json

import numpy as np
from safetensors.numpy import save_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from tests.helpers import sample_texts

WIDTH, HEADS, LAYERS = 32, 4, 2
HEADS_OF = {
    "bert": ("bert.pooler.dense", "classifier"),
    "roberta": ("classifier.dense", "classifier.out_proj"),
}


def save_model(folder, kind="bert", **changes):
    """Returns a function from a pair of texts to its logit."""
    folder.mkdir()
    words = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", *sorted(set(" ".join(sample_texts()).split()))]
    tokenizer = Tokenizer(
        models.WordLevel({word: at for at, word in enumerate(words)}, unk_token="[UNK]")
    )
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.TemplateProcessing(
        pair=[
            {"ids": [0]},
            {"seq": "A"},
            {"ids": [2]},
            {"seq": "B", "type_id": 1},
            {"ids": [2], "type_id": 1},
        ]
    )
    tokenizer.save(str(folder / "tokenizer.json"))
    config = {
        "architectures": [f"{kind.title()}ForSequenceClassification"],
        "model_type": kind,
        "id2label": {"0": "LABEL_0"},
        "num_hidden_layers": LAYERS,
        "num_attention_heads": HEADS,
        "max_position_embeddings": 514,
    }
    (folder / "config.json").write_text(json.dumps(config | changes))

    chance, weights = np.random.default_rng(0), {}

    def weight(name, *shape, scale=1.0):
        return weights.setdefault(name, (scale * chance.normal(size=shape)).astype(np.float32))

    def dense(values, name, size=WIDTH):
        matrix = weight(f"{name}.weight", size, values.shape[-1], scale=0.2)
        return values @ matrix.T + weight(f"{name}.bias", size, scale=0.1)

    def normalized(values, name):
        standard = (values - values.mean(-1, keepdims=True)) / values.std(-1, keepdims=True)
        return standard * weight(f"{name}.LayerNorm.weight", WIDTH) + weight(
            f"{name}.LayerNorm.bias", WIDTH, scale=0.1
        )

    def logit(question, text):
        encoding, name = tokenizer.compile().encode((question, text)), f"{kind}.embeddings"
        states = normalized(
            weight(f"{name}.word_embeddings.weight", len(words), WIDTH)[encoding.ids]
            + weight(f"{name}.position_embeddings.weight", 514, WIDTH)[2 * (kind != "bert") :][
                : len(encoding)
            ]
            + weight(f"{name}.token_type_embeddings.weight", 2, WIDTH)[encoding.type_ids],
            name,
        )
        for name in (f"{kind}.encoder.layer.{number}" for number in range(LAYERS)):
            query, key, value = (
                dense(states, f"{name}.attention.self.{part}")
                .reshape(len(states), HEADS, -1)
                .swapaxes(0, 1)
                for part in ("query", "key", "value")
            )
            attended = softmax(query @ key.swapaxes(1, 2) / (WIDTH / HEADS) ** 0.5, axis=-1) @ value
            attended = dense(
                attended.swapaxes(0, 1).reshape(states.shape), f"{name}.attention.output.dense"
            )
            states = normalized(states + attended, f"{name}.attention.output")
            hidden = dense(states, f"{name}.intermediate.dense", 2 * WIDTH)
            hidden *= (1 + erf(hidden / 2**0.5)) / 2
            states = normalized(states + dense(hidden, f"{name}.output.dense"), f"{name}.output")
        pooler, output = HEADS_OF[kind]
        return float(dense(np.tanh(dense(states[0], pooler)), output, 1)[0])

    logit("", "")
    save_file(weights, folder / "model.safetensors")
    return logit
