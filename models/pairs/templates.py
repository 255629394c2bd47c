"""Generates plainly worded updates, and look-alikes that use the same words.

In the written pairs most updates are indirect and most look-alikes announce a change, so a model
that sees only those learns that "was moved to" means no update.
"""

import random

EVENTS = """design review,kickoff,team lunch,dentist appointment,release,workshop,site visit,exam,interview
concert,webinar,inspection,migration,tournament,offsite,book fair,hearing,delivery,open day,retro"""
GROUPS = """yoga class,finance team,running club,orchestra,steering group,reading circle,quiz team,design guild"""
AMOUNTS = """membership fee,travel budget,day rate,parking charge,deposit,grant,retainer,ticket price,allowance"""
LIMITS = """upload limit,batch size,class size,pool size,retry count,daily quota,headcount,order minimum"""
TOOLS = """blog,help desk,wiki,payroll,test suite,job queue,online store,mailing list,search service"""
DUTIES = """roadmap,rota,onboarding,Acme account,data pipeline,archive,spring campaign,vendor contract"""

DAYS = "Monday,Tuesday,Wednesday,Thursday,Friday,Saturday,Sunday".split(",")
MONTHS = "January,March,April,May,June,July,September,October,November".split(",")
VALUES = {
    "day": lambda: random.choice(DAYS),
    "date": lambda: random.choice(["{0} {1}", "{1} {0}"]).format(random.randint(1, 28), random.choice(MONTHS)),
    "place": lambda: random.choice("room 2,room 15,the gym,the old chapel,Leeds,Turin,the east wing".split(",")),
    "person": lambda: random.choice("Amir,Bea,Chen,Dora,Emeka,Freya,Gil,Hiro,Isla,Joao".split(",")),
    "money": lambda: random.choice(["${}", "{} euros", "£{}"]).format(random.randint(2, 190) * 5),
    "number": lambda: str(random.randint(2, 500)),
    "product": lambda: random.choice("Heroku,Azure,Render,Netlify,Hetzner,AWS,Fly.io".split(",")),
}

MOVED = "was moved to {new}|has been moved from {old} to {new}|is now on {new}|will be on {new} instead"
DELAYED = "was postponed to {new}|slipped to {new}|got pushed back to {new}|was rescheduled for {new}|was cancelled"
CHANGED = "is now {new}|was changed to {new}|went from {old} to {new}|was raised to {new}|has been cut to {new}"
OWNER = ("person", "is run by {old}|is owned by {old}", "is now run by {new}|was handed over to {new}|is no longer run by {old}")
PLACE = ("place", "is in {old}|takes place in {old}", "was moved to {new}|is now in {new}|has relocated to {new}")
# For each kind of subject, its attributes: the kind of value, ways to state it and ways to change it.
SUBJECTS = {
    EVENTS: [("day", "is on {old}|is planned for {old}", f"{MOVED}|{DELAYED}"), PLACE],
    EVENTS + ",course": [("date", "is on {old}|starts on {old}|is set for {old}", f"{MOVED}|{DELAYED}"), OWNER],
    GROUPS: [("day", "meets on {old}s|practises on {old}s", "now meets on {new}s|has switched to {new}s|no longer meets on {old}s"), OWNER],
    AMOUNTS: [("money", "is {old}", CHANGED), ("date", "is due on {old}", "is now due on {new}")],
    LIMITS: [("number", "is {old}|is set to {old}", CHANGED)],
    TOOLS: [("product", "runs on {old}|is hosted on {old}", "now runs on {new}|was migrated to {new}|switched from {old} to {new}"), OWNER],
    DUTIES: [OWNER],
}
OPENINGS = ["The"] * 6 + ["Our", "Update: the", "Decision: the", "FYI the", "text: The"]


def sentence(subject, forms, old, new=None):
    predicate = random.choice(forms.split("|")).format(old=old, new=new)
    return f"{random.choice(OPENINGS)} {subject} {predicate}."


def three_values(kind):
    while len(set(values := [VALUES[kind]() for _ in range(3)])) < 3:
        pass
    return values


def templated_pairs(count):
    pairs = []
    while len(pairs) < count:
        names, attributes = random.choice(list(SUBJECTS.items()))
        subject, other = random.sample(names.replace("\n", ",").split(","), 2)
        (kind, states, changes), *rest = random.sample(attributes, len(attributes))
        first, second, third = three_values(kind)
        earlier = sentence(subject, states, second)
        if random.random() < 0.25:
            with_value = "|".join(form for form in changes.split("|") if "{new}" in form)
            earlier = sentence(subject, with_value, first, second)
        pairs.append((earlier, sentence(subject, changes, second, third), "supersedes"))
        if rest and random.random() < 0.4:
            pairs.append((earlier, sentence(subject, rest[0][2], *three_values(rest[0][0])[:2]), "none"))
        else:
            pairs.append((earlier, sentence(other, changes, second, third), "none"))
    return pairs
