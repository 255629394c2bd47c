"""The pair model as it is trained: a frozen checkpoint, low-rank updates (LoRA) and a new head."""

import math

import torch
import torch.nn.functional as F
from safetensors.torch import load_file

BASE = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
REVISION = "6f5cf0a2b59cabb106aca4c287eed12e357e90eb"
# Each label's row of the new head starts as this row of the checkpoint's:
# 0 is entailment, 1 neutral and 2 contradiction.
LABELS = {"none": 1, "supersedes": 2, "contradicts": 2, "corroborates": 0, "elaborates": 0}
LAYERS, HEADS, WIDTH, EPSILON = 12, 12, 768, 1e-7
# Up to this length DeBERTa gives each distance between two tokens an embedding of its own.
MAX_TOKENS = 128
FROZEN_LAYERS = 4
RANK, LORA_SCALE = 12, 2
LINEARS = [
    "attention.self.query_proj",
    "attention.self.key_proj",
    "attention.self.value_proj",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
]


class PairModel:
    """DeBERTa v3 in bfloat16.

    Transformers' DeBERTa projects all 512 distances in every layer. This projects only those that
    occur in the batch, and computes the last layer for the first token alone.
    """

    def __init__(self, checkpoint):
        tensors = {name.removeprefix("deberta."): t for name, t in load_file(checkpoint).items()}
        self.frozen = {name: tensor.bfloat16() for name, tensor in tensors.items()}
        rows = list(LABELS.values())
        self.trained = {name: tensors[name][rows].float() for name in ["classifier.weight", "classifier.bias"]}
        layers = range(FROZEN_LAYERS, LAYERS)
        for name in ["pooler.dense", *(f"encoder.layer.{i}.{n}" for i in layers for n in LINEARS)]:
            outputs, inputs = tensors[f"{name}.weight"].shape
            self.trained[f"{name}.weight.lora_a"] = torch.randn(RANK, inputs) / math.sqrt(3 * inputs)
            self.trained[f"{name}.weight.lora_b"] = torch.zeros(outputs, RANK)
        for tensor in self.trained.values():
            tensor.requires_grad_()

    def delta(self):
        """The trained tensors as they are stored: a weight gains lora_b @ lora_a."""
        return {
            name: (tensor * LORA_SCALE if name.endswith("lora_b") else tensor).bfloat16()
            for name, tensor in self.trained.items()
        }

    def __call__(self, ids):
        weights = self.frozen | self.delta()

        def linear(name, x):
            rows = x.reshape(-1, x.shape[-1])
            y = F.linear(rows, weights[f"{name}.weight"], weights[f"{name}.bias"])
            if f"{name}.weight.lora_a" in weights:
                narrow = F.linear(rows, weights[f"{name}.weight.lora_a"])
                y = y + F.linear(narrow, weights[f"{name}.weight.lora_b"])
            return y.view(*x.shape[:-1], -1)

        def normalize(name, x):
            weight, bias = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]
            return F.layer_norm(x, [WIDTH], weight, bias, EPSILON)

        def heads(name, x):
            """[batch, tokens, width] to [heads, batch, tokens, width / heads]."""
            return linear(name, x).unflatten(-1, [HEADS, -1]).permute(2, 0, 1, 3).contiguous()

        def by_distance(tokens, distances, index):
            scores = (tokens.flatten(1, 2) @ distances[:, 0].mT).unflatten(1, tokens.shape[1:3])
            return scores.gather(-1, index.expand(*tokens.shape[:2], -1, -1))

        length = ids.shape[1]
        index = torch.arange(length)[:, None] - torch.arange(length) + length
        table = weights["encoder.rel_embeddings.weight"]
        distances = normalize("encoder", table[None, 256 - length : 256 + length])
        padding = torch.where(ids == 0, -1e4, 0.0)[:, None]
        hidden = normalize("embeddings", weights["embeddings.word_embeddings.weight"][ids])
        for i in range(LAYERS):
            layer = f"encoder.layer.{i}"
            rows = hidden[:, :1] if i == LAYERS - 1 else hidden
            query, key, value = (f"{layer}.{name}" for name in LINEARS[:3])
            q, k, v = heads(query, rows), heads(key, hidden), heads(value, hidden)
            own = index[: rows.shape[1]]
            scores = (q @ k.mT).float() + by_distance(q, heads(key, distances), own)
            scores = scores + by_distance(k, heads(query, distances), own.T).mT
            attention = (scores / math.sqrt(3 * WIDTH / HEADS) + padding).softmax(-1).bfloat16()
            mixed = (attention @ v).permute(1, 2, 0, 3).flatten(2)
            mixed = linear(f"{layer}.attention.output.dense", mixed)
            rows = normalize(f"{layer}.attention.output", mixed + rows)
            widened = F.gelu(linear(f"{layer}.intermediate.dense", rows))
            hidden = normalize(f"{layer}.output", linear(f"{layer}.output.dense", widened) + rows)
        return linear("classifier", F.gelu(linear("pooler.dense", hidden[:, 0]))).float()
