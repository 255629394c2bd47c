"""Trains the type head on the frozen name model, and writes head.safetensors. See README.md."""

import hashlib

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import save_file
from torch import nn
from transformers import AutoModelForTokenClassification, AutoTokenizer

from examples import HERE, filled_sentences, story_notes

BASE = "dslim/bert-base-NER"
COMMIT = "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc"
# These two must match src/adapters/models/store/type-head.ts and analysis/tagging.ts.
LAYERS = (3, 6, 9, 12)
LABELS = ["O", "PER", "ORG", "LOC", "MISC", "PRODUCT"]
WIDTH = 96
EPOCHS = 8
BATCH = 256
# The share of plain lower-case tokens that is kept. They are most of the text, and easy.
PLAIN_SHARE = 0.4


def hidden_states(tokenizer, texts):
    """Each text's states, a row for each token."""
    model = AutoModelForTokenClassification.from_pretrained(BASE, revision=COMMIT)
    model = model.eval().to(torch.bfloat16)
    texts = sorted(set(texts), key=lambda text: (len(tokenizer(text).input_ids), text))
    states = {}
    for start in range(0, len(texts), 32):
        batch = texts[start : start + 32]
        encoded = tokenizer(batch, padding=True, return_tensors="pt")
        with torch.no_grad():
            layers = model(**encoded, output_hidden_states=True).hidden_states
        joined = torch.cat([layers[layer] for layer in LAYERS], -1)
        for text, rows, mask in zip(batch, joined, encoded.attention_mask):
            states[text] = rows[: mask.sum()].clone()
    return states


def labelled_tokens(tokenizer, examples, states):
    rows, labels = [], []
    for text, spans in examples:
        offsets = tokenizer(text, return_offsets_mapping=True).offset_mapping
        for row, (start, end) in zip(states[text], offsets):
            label = next((name for first, last, name in spans if first <= start < last), "O")
            is_plain = label == "O" and text[start:end].islower()
            if start < end and (not is_plain or torch.rand(1) < PLAIN_SHARE):
                rows.append(row)
                labels.append(LABELS.index(label))
    return torch.stack(rows), torch.tensor(labels)


def train(rows, labels):
    """Returns the head's tensors, with the scaling of its input folded into the first layer."""
    sample = rows[torch.randperm(len(rows))[:10_000]].float()
    mean, deviation = sample.mean(0), sample.std(0)
    dense, classifier = nn.Linear(rows.shape[1], WIDTH), nn.Linear(WIDTH, len(LABELS))
    head = nn.Sequential(nn.Dropout(0.4), dense, nn.GELU(), nn.Dropout(0.2), classifier)
    optimizer = torch.optim.AdamW(head.parameters(), weight_decay=0.5)
    steps = EPOCHS * -(-len(rows) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-4, total_steps=steps)
    for epoch in range(EPOCHS):
        for batch in torch.randperm(len(rows)).split(BATCH):
            scores = head((rows[batch].float() - mean) / deviation)
            loss = nn.functional.cross_entropy(scores, labels[batch], label_smoothing=0.01)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
        print(f"epoch {epoch + 1}: loss {loss.item():.3f}", flush=True)
    weight = (dense.weight.detach() / deviation).bfloat16()
    return {
        "types.dense.weight": weight,
        "types.dense.bias": dense.bias.detach() - weight.float() @ mean,
        "types.classifier.weight": classifier.weight.detach(),
        "types.classifier.bias": classifier.bias.detach(),
    }


def main():
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(BASE, revision=COMMIT)
    examples = [*filled_sentences(), *story_notes()]
    states = hidden_states(tokenizer, [text for text, _ in examples])
    tensors = train(*labelled_tokens(tokenizer, examples, states))
    with open(hf_hub_download(BASE, "model.safetensors", revision=COMMIT), "rb") as base:
        checksum = hashlib.file_digest(base, "sha256").hexdigest()
    save_file(tensors, HERE / "head.safetensors", {"base_sha256": checksum})


if __name__ == "__main__":
    main()
