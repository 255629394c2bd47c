"""Trains the pair model and writes delta.safetensors. See README.md."""

import json
import math
import random
import re
import zlib
from collections import Counter
from hashlib import sha256
from pathlib import Path

import torch
import torch.nn.functional as F
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer

from templates import templated_pairs

BASE = "cross-encoder/nli-deberta-v3-xsmall"
REVISION = "a150876415327c80daeff35ca6f68f5ed8cf5c24"
# Each label's row of the new head starts as this row of the checkpoint's:
# 0 is contradiction, 1 entailment and 2 neutral.
LABELS = {"none": 2, "supersedes": 0, "contradicts": 0, "corroborates": 1, "elaborates": 2}
LAYERS, HEADS, WIDTH, EPSILON = 12, 6, 384, 1e-7
# Up to this length DeBERTa gives each distance between two tokens an embedding of its own.
MAX_TOKENS = 128
FROZEN_LAYERS = 2
RANK, LORA_SCALE = 16, 2
BATCH_SIZE, LEARNING_RATE = 24, 8e-4
TEMPLATED_PAIRS = 1200
SEED = 1

FOLDER = Path(__file__).parent
LINEARS = [
    "attention.self.query_proj",
    "attention.self.key_proj",
    "attention.self.value_proj",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
]


class PairModel:
    """The checkpoint in bfloat16, with low-rank updates (LoRA) and a new head to train.

    Transformers' DeBERTa projects all 512 distances in every layer. This projects only those that
    occur in the batch, and computes the last layer for the first token alone.
    """

    def __init__(self, checkpoint):
        tensors = {name.removeprefix("deberta."): t for name, t in load_file(checkpoint).items()}
        self.frozen = {name: tensor.bfloat16() for name, tensor in tensors.items()}
        rows = list(LABELS.values())
        self.trained = {name: tensors[name][rows] for name in ["classifier.weight", "classifier.bias"]}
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


def read_groups():
    """The groups to train on, and those of the twelfth of the fields that is held out."""
    lines = (line for path in sorted(FOLDER.glob("data/*.jsonl")) for line in path.open(encoding="utf8"))
    training, held_out = [], []
    for group in map(json.loads, lines):
        (held_out if zlib.crc32(group["field"].encode()) % 12 == 0 else training).append(group)
    return training, held_out


def labelled_pairs(groups):
    return [(group["earlier"], text, label) for group in groups for label, text in group["later"]]


def similar_groups(groups):
    """For each group, the five others whose earlier notes share the most rare words with it."""
    words = [set(re.findall(r"\w+", group["earlier"].lower())) for group in groups]
    counts = Counter(word for own in words for word in own)

    def overlap(i, j):
        return math.fsum(math.log(len(groups) / counts[word]) for word in words[i] & words[j])

    everyone = range(len(groups))
    return [
        sorted((j for j in everyone if j != i), key=lambda j: -overlap(i, j))[:5] for i in everyone
    ]


def derived_pairs(groups, similar):
    """More pairs, drawn anew for each epoch.

    Analysis compares an update with several earlier notes, and it replaces one at most. So updates
    are also shown after notes that they do not replace, or their wording alone would give the label.
    """
    pairs = []
    for group, others in zip(groups, similar):
        def texts(wanted):
            return [text for label, text in group["later"] if label == wanted]

        updates, lookalikes, restatements = texts("supersedes"), texts("none"), texts("corroborates")
        if not updates:
            continue
        if random.random() < 0.4:
            pairs.append((groups[random.choice(others)]["earlier"], random.choice(updates), "none"))
        if lookalikes and random.random() < 0.4:
            pairs.append((random.choice(lookalikes), random.choice(updates), "none"))
        if restatements and random.random() < 0.6:
            pairs.append((random.choice(restatements), random.choice(updates), "supersedes"))
    return pairs


def batches_of(pairs, tokenizer):
    """Batches of pairs of about one length, as token ids and label numbers."""
    rows = [(tokenizer.encode(a, b).ids, list(LABELS).index(label)) for a, b, label in pairs]
    rows.sort(key=lambda row: len(row[0]) + 3 * random.random())
    batches = []
    for start in range(0, len(rows), BATCH_SIZE):
        ids, labels = zip(*rows[start : start + BATCH_SIZE])
        padded = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, ids)), batch_first=True)
        batches.append((padded, torch.tensor(labels)))
    random.shuffle(batches)
    return batches


@torch.no_grad()
def report(model, batches):
    """Prints precision and recall by threshold. A conflict is `supersedes` or `contradicts`."""
    probabilities = torch.cat([model(ids).softmax(-1) for ids, _ in batches])
    labels = torch.cat([labels for _, labels in batches])
    for name, columns in {"conflict": [1, 2], "corroborates": [3], "elaborates": [4]}.items():
        scores, expected = probabilities[:, columns].sum(1), torch.isin(labels, torch.tensor(columns))
        cells = []
        for threshold in [0.5, 0.7, 0.8, 0.9, 0.95]:
            found = scores >= threshold
            right = (found & expected).sum()
            cells.append(f"{threshold}: {right / found.sum():.2f} {right / expected.sum():.2f}")
        print(f"  {name} ({expected.sum()} of {len(labels)})", *cells, sep=" | ", flush=True)


def fit(model, epochs, rate_at):
    """`epochs` yields each epoch's batches, and `rate_at` takes the number of epochs done."""
    optimizer = torch.optim.AdamW(model.trained.values(), betas=(0.9, 0.98), fused=True)
    for epoch, batches in enumerate(epochs):
        for step, (ids, labels) in enumerate(batches):
            done = epoch + (step + 1) / len(batches)
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * rate_at(done)
            loss = F.cross_entropy(model(ids), labels, label_smoothing=0.02)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.trained.values(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            if step % 25 == 0:
                print(f"Epoch {done:.2f}: loss {loss.item():.2f}", flush=True)


def finish(model, training, tokenizer):
    """One epoch of templated pairs, among a sample of the written ones, as the rate falls to zero."""
    random.seed(SEED)
    for tensor in model.trained.values():
        tensor.data = tensor.data.bfloat16().float()
    written = labelled_pairs(training)
    pairs = random.sample(written, len(written) * 2 // 3) + templated_pairs(TEMPLATED_PAIRS)
    for group in random.sample(training, len(training) // 4):
        pairs.append((group["earlier"], random.choice(written)[1], "none"))
    fit(model, [batches_of(pairs, tokenizer)], lambda done: 0.6 * min(done / 0.05, 1 - done))


def main():
    random.seed(SEED)
    torch.manual_seed(SEED)
    torch.set_num_threads(1)
    checkpoint = hf_hub_download(BASE, "model.safetensors", revision=REVISION)
    tokenizer = Tokenizer.from_file(hf_hub_download(BASE, "tokenizer.json", revision=REVISION))
    tokenizer.enable_truncation(MAX_TOKENS)
    metadata = {"base_sha256": sha256(Path(checkpoint).read_bytes()).hexdigest()}
    model = PairModel(checkpoint)
    training, held_out = read_groups()
    similar = similar_groups(training)
    validation = batches_of(labelled_pairs(held_out), tokenizer)

    epochs = (labelled_pairs(training) + derived_pairs(training, similar) for _ in range(2))
    batches = (batches_of(pairs, tokenizer) for pairs in epochs)
    fit(model, batches, lambda done: min(done / 0.16, 1 - done / 4))
    finish(model, training, tokenizer)
    save_file(model.delta(), FOLDER / "delta.safetensors", metadata)
    print("Precision and recall on the held-out fields, by threshold:")
    report(model, validation)


if __name__ == "__main__":
    main()
