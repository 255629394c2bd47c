"""Trains the pair model and writes delta.safetensors. See README.md."""

import random
from hashlib import sha256
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import save_file
from tokenizers import Tokenizer

from examples import FOLDER, add_cosines, read_stories, story_pairs, written_pairs
from model import BASE, LABELS, MAX_TOKENS, REVISION, PairModel

BATCH_SIZE, LEARNING_RATE, LABEL_SMOOTHING = 24, 6e-4, 0.01
VARIED = ["life", "plain", "subjects", "work"]
STORY_EPOCHS = 2
# The share of the written pairs that each epoch of stories repeats, so that no label is forgotten.
REPEATED = 0.15
SEED = 1


def batches_of(examples, tokenizer):
    """Batches of pairs of about one length: their token ids, and which labels would be right."""
    # The later note comes first, as the premise: given it, does the earlier one hold?
    rows = [
        (tokenizer.encode(later, earlier).ids, [label in labels for label in LABELS])
        for earlier, later, labels in examples
    ]
    rows.sort(key=lambda row: len(row[0]) + 3 * random.random())
    batches = []
    for start in range(0, len(rows), BATCH_SIZE):
        ids, right = zip(*rows[start : start + BATCH_SIZE])
        padded = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, ids)), batch_first=True)
        batches.append((padded, torch.tensor(right)))
    random.shuffle(batches)
    return batches


def fit(model, batches, final_rate):
    """The learning rate warms up, then falls to the share `final_rate` of its peak."""
    optimizer = torch.optim.AdamW(model.trained.values(), betas=(0.9, 0.98), fused=True)
    losses = []
    for step, (ids, right) in enumerate(batches, 1):
        done = step / len(batches)
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(step / 20, 1 - done * (1 - final_rate))
        scores = model(ids).log_softmax(-1)
        likelihood = scores.masked_fill(~right, -torch.inf).logsumexp(-1)
        loss = -likelihood.mean() - LABEL_SMOOTHING * scores.mean()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.trained.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(-likelihood.mean().item())
        if step % 40 == 0:
            print(f"{done:.0%}: loss {sum(losses[-40:]) / 40:.3f}", flush=True)


def learn_labels(model, tokenizer):
    """The written pairs teach all five labels."""
    fit(model, batches_of(written_pairs(*VARIED), tokenizer), final_rate=0.5)


def learn_stories(model, tokenizer):
    """Stories teach what analysis meets: many related notes, of which few outdate another."""
    stories, written = read_stories("stories"), written_pairs(*VARIED)
    add_cosines(stories)
    batches = []
    for _ in range(STORY_EPOCHS):
        examples = [pair for story in stories for pair in story_pairs(story)]
        examples += random.sample(written, int(REPEATED * len(written)))
        # Stories have few updates that keep their wording, and few events that repeat.
        batches += batches_of(examples + written_pairs("close", "events"), tokenizer)
    fit(model, batches, final_rate=0)


def main():
    torch.set_num_threads(1)
    torch.manual_seed(SEED)
    checkpoint = hf_hub_download(BASE, "model.safetensors", revision=REVISION)
    tokenizer = Tokenizer.from_file(hf_hub_download(BASE, "tokenizer.json", revision=REVISION))
    tokenizer.enable_truncation(MAX_TOKENS)
    model = PairModel(checkpoint)
    for stage in [learn_labels, learn_stories]:
        random.seed(SEED)
        stage(model, tokenizer)
    metadata = {"base_sha256": sha256(Path(checkpoint).read_bytes()).hexdigest()}
    save_file(model.delta(), FOLDER / "delta.safetensors", metadata)


if __name__ == "__main__":
    main()
