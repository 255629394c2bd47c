"""Labelled texts for the type head. An example is a text and its (start, end, label) spans."""

import json
import random
import re
from pathlib import Path

HERE = Path(__file__).parent
FILLS_PER_SLOT = 9
MAX_FILLS = 16
# A made-up name fits any of these slots, so a word that the model has never seen implies no label.
INVENTED_SHARE = 0.12
INVENTABLE = {"person", "first", "last", "org", "company", "band", "city", "place", "tech", "tool"}
ONSETS = "b br c ch d dr f g h j k kr l m n p qu r s sh st t tr v w z".split()
VOWELS = "a e i o u a e i o ai ou y".split()
CODAS = ["", "", "", *"n r l s x m t k st ra na".split()]

SLOTS_BY_LABEL = {
    "PER": "person full first wordFirst lowerFirst last",
    "ORG": "org company body band team",
    "LOC": "city place",
    "PRODUCT": "tech tool software lowercase app inHouse device vehicle",
    "MISC": "work event nationality",
}
LABEL_OF = {slot: label for label, slots in SLOTS_BY_LABEL.items() for slot in slots.split()}
# The same names fill slots of different labels, so that the head must read the context.
MIXES = {
    "person": {"first": 3, "personOrPlace": 4, "wordFirst": 1.5, "full": 2, "last": 0.7},
    "given": {"first": 4, "personOrPlace": 3, "wordFirst": 1},
    "city": {"place": 1, "personOrPlace": 1},
    "org": {"company": 3, "inHouse": 1},
    "shop": {"last": 1, "first": 1},
    "tech": {"software": 1},
    "tool": {"app": 3, "inHouse": 2},
}


def lines_of(name):
    lines = (HERE / "data" / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def filled_sentences():
    rng = random.Random(0)
    names = {}
    for line in lines_of("names.txt"):
        slot, listed = line.split(": ")
        names.setdefault(slot, []).extend(listed.split(", "))

    def pick(slot):
        if slot in INVENTABLE and rng.random() < INVENTED_SHARE:
            syllables = [rng.choice(ONSETS) + rng.choice(VOWELS) for _ in range(rng.choice([2, 2, 3]))]
            return ("".join(syllables) + rng.choice(CODAS)).capitalize()
        if slot == "full":
            return f"{pick('given')} {pick('last')}"
        if slot == "org" and rng.random() < 0.06:
            return f"{pick('shop')}'s {pick('trade')}"
        if slot == "lowerFirst":
            return pick("first").lower()
        if slot in MIXES:
            return pick(rng.choices(list(MIXES[slot]), list(MIXES[slot].values()))[0])
        return rng.choice(names[slot])

    filled = []
    for sentence in lines_of("sentences.txt"):
        parts = re.split(r"\{(\w+)\}", sentence)
        for _ in range(min(MAX_FILLS, max(1, FILLS_PER_SLOT * (len(parts) // 2)))):
            text, spans = parts[0], []
            for slot, after in zip(parts[1::2], parts[2::2]):
                name = pick(slot)
                if slot in LABEL_OF:
                    spans.append((len(text), len(text) + len(name), LABEL_OF[slot]))
                text += name + after
            filled.append((text, spans))

    # Notes come with and without a full stop, and often have a second sentence.
    rng.shuffle(filled)
    while filled:
        text, spans = filled.pop()
        if filled and text.endswith(".") and rng.random() < 0.2:
            second, more = filled.pop()
            shift = len(text) + 1
            spans = spans + [(start + shift, end + shift, label) for start, end, label in more]
            text = f"{text} {second}"
        yield (text.rstrip(".") if rng.random() < 0.2 else text), spans


def story_notes():
    for line in lines_of("stories.txt"):
        story, *groups = line.split(" | ")
        labels = {}
        for group in groups:
            label, listed = group.split(" ", 1)
            labels.update(dict.fromkeys(listed.split(", "), label))
        longest_first = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
        name = re.compile(rf"(?<!\w)(?:{longest_first})(?!\w)")
        path = HERE.parent / "pairs" / f"{story}.json"
        for note in json.loads(path.read_text(encoding="utf-8"))["notes"]:
            text = note["text"]
            yield text, [(*found.span(), labels[found[0]]) for found in name.finditer(text)]
