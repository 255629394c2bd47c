"""Reads the labelled data as examples: (earlier text, later text, the labels that would be right)."""

import json
import random
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

FOLDER = Path(__file__).parent
EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
# As analysis chooses the earlier notes that it compares a note with.
NEIGHBOURS, MIN_COSINE = 3, 0.25
# Stories label only updates, so a pair that is this much alike may still agree.
NO_UPDATE, AGREEMENT_COSINE = ("none", "corroborates", "elaborates"), 0.55


def written_pairs(*names):
    lines = (line for name in names for line in (FOLDER / "data" / f"{name}.jsonl").open(encoding="utf8"))
    groups = map(json.loads, lines)
    return [(group["earlier"], text, (label,)) for group in groups for label, text in group["later"]]


def read_stories(folder):
    return [json.loads(path.read_text("utf8")) for path in sorted((FOLDER / folder).glob("*.json"))]


@torch.no_grad()
def add_cosines(stories):
    tokenizer, model = AutoTokenizer.from_pretrained(EMBEDDER), AutoModel.from_pretrained(EMBEDDER)
    for story in stories:
        batch = tokenizer([note["text"] for note in story["notes"]], padding=True, return_tensors="pt")
        sums = (model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1)
        vectors = torch.nn.functional.normalize(sums)
        story["cosines"] = (vectors @ vectors.T).tolist()


def story_pairs(story):
    """A story's updates and look-alikes, and a sample of the other pairs that analysis would compare."""
    place = {note["id"]: i for i, note in enumerate(story["notes"])}
    updates, lookalikes = (
        {(place[link["old"]], place[link["new"]]) for link in story.get(key, [])}
        for key in ["updates", "lookalikes"]
    )
    outdated_since = {old: new for old, new in sorted(updates, reverse=True)}
    announcements = {new for _, new in updates}
    others = set(lookalikes)
    for later, cosines in enumerate(story["cosines"]):
        for earlier in sorted(range(later), key=lambda i: -cosines[i])[:NEIGHBOURS]:
            # Whether a note conflicts with one that is outdated already is not labelled.
            if cosines[earlier] < MIN_COSINE or outdated_since.get(earlier, later) < later:
                continue
            # The hard ones are much alike, or announce a change to something else.
            if random.random() < 1.5 * cosines[earlier] - 0.25 + 0.5 * (later in announcements):
                others.add((earlier, later))
    labelled = {
        (earlier, later): NO_UPDATE if story["cosines"][later][earlier] >= AGREEMENT_COSINE else ("none",)
        for earlier, later in others
    }
    labelled |= dict.fromkeys(updates, ("supersedes",))
    texts = [note["text"] for note in story["notes"]]
    return [(texts[earlier], texts[later], labels) for (earlier, later), labels in sorted(labelled.items())]
