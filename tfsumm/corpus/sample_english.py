"""Templates of the invented English news items."""

import random

SPACE = " "
SYLLABLES = [first + vowel for first in "bdfgklmnprstvz" for vowel in "aeiou"]
ENDINGS = ["ford", "wick", "ton", "dale", "mere", "by"]


def invent_words(chance: random.Random) -> dict[str, str]:
    def name(*endings: str) -> str:
        return ("".join(chance.choices(SYLLABLES, k=2)) + chance.choice(endings)).capitalize()

    return {
        "firm": name("x", "ra", "lia", "nt", "tek", "va"),
        "rival": name("x", "ra", "lia", "nt", "tek", "va"),
        "product": name("no", "q", "zi", "lo", "m"),
        "town": name(*ENDINGS),
        "other": name(*ENDINGS),
        "day": chance.choice(["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]),
        "month": chance.choice(["March", "April", "June", "July", "October", "November"]),
        "goods": chance.choice(["battery", "bicycle", "furniture", "glass", "textile", "chip"]),
        "device": chance.choice(["phone", "camera", "scooter", "tablet", "watch", "speaker"]),
        "building": chance.choice(["library", "hospital", "school", "bridge", "stadium"]),
        "weather": chance.choice(["flood", "storm", "blizzard", "wildfire"]),
        "animal": chance.choice(["frog", "beetle", "moth", "lizard", "snail"]),
    }


# A headline; three key sentences, each with its line of the summary; a sentence of local colour.
TOPICS = [
    (
        "{firm} to open {goods} factory in {town}",
        ("{firm} [said|announced|confirmed] on {day} that it will [open|build] a {goods} factory "
         "in {town}.", "{firm} will open a {goods} factory in {town}."),
        ("The plant will cost [about|roughly|at least] ${dozens} million and employ {hundreds} "
         "people.", "The ${dozens} million plant will employ {hundreds} people."),
        ("Production is [due|expected|scheduled] to start in {month}, once the permits are "
         "granted.", "Production is to start in {month}."),
        "The land beside the old railway has stood empty since {year}.",
    ),
    (
        "{firm} buys rival {rival} for ${dozens} million",
        ("{firm} has agreed to [buy|acquire|take over] its [smaller|oldest|closest] rival {rival} "
         "for ${dozens} million.", "{firm} is buying its rival {rival} for ${dozens} million."),
        ("The deal would create the [region's|country's] largest {goods} maker, with {hundreds} "
         "staff.", "The deal creates the largest {goods} maker."),
        ("Regulators must still approve the sale, and [a ruling|their decision] is expected in "
         "{month}.", "Regulators are expected to rule on the sale in {month}."),
        "Rumours had circulated in the U.S. trade press for weeks.",
    ),
    (
        "{firm} launches {product} {device}",
        ("{firm} [unveiled|introduced|launched] a new {device} called the {product} at a show in "
         "{town} on {day}.", "{firm} launched a new {device}, the {product}."),
        ("Its battery lasts [up to|about] {dozens} hours, {percent}% longer than that of the "
         "previous model.", "Its battery lasts {dozens} hours."),
        ("The {device} [goes on sale|reaches shops] in {month} at a price of ${hundreds}.",
         "The {device} goes on sale in {month} for ${hundreds}."),
        "Visitors queued outside the hall from 7 a.m. despite the drizzle.",
    ),
    (
        "{firm} recalls {product} {device} over fire risk",
        ("{firm} is [recalling|withdrawing] its {product} {device} because [the charger|a faulty "
         "cell] can catch fire.", "{firm} is recalling its {product} {device} over a fire risk."),
        ("Safety inspectors have [received|logged] {dozens} reports of overheating, but nobody was "
         "hurt.", "Inspectors have {dozens} reports of overheating."),
        ("Owners should stop using it [at once|immediately] and can claim a full refund until "
         "{month}.", "Owners can claim a full refund until {month}."),
        "Shops in {other} still had the posters in their windows on {day}.",
    ),
    (
        "{weather} forces {hundreds} from homes in {town}",
        ("A [severe|sudden|powerful] {weather} forced {hundreds} people to [leave|flee] their "
         "homes in {town} on {day}.", "A {weather} forced {hundreds} people from homes in {town}."),
        ("Rescuers said {dozens} houses were [badly|seriously] damaged and {few} roads remain "
         "closed.", "{dozens} houses were damaged and {few} roads are closed."),
        ("Emergency shelters have opened in {other}, and power should be restored [within days|by "
         "the weekend].", "Emergency shelters have opened in {other}."),
        '"I have lived here since {year} and seen all sorts," one shopkeeper said.',
    ),
    (
        "{town} approves new {building}",
        ("The council in {town} [voted|agreed|decided] on {day} to [approve|fund] a new "
         "{building}.", "The council in {town} approved a new {building}."),
        ("The project will cost ${dozens} million, paid for by a {percent}% rise in [local|"
         "property] taxes.", "A {percent}% tax rise will pay for the ${dozens} million project."),
        ("Construction [begins|gets under way] in {month} and should take {few} years.",
         "Construction begins in {month} and will take {few} years."),
        "The meeting, held in St. Anne's Hall, ran until 11 p.m. without a break.",
    ),
    (
        "New {animal} species found near {town}",
        ("Scientists have [discovered|identified|found] a new species of {animal} in the [hills|"
         "woods|marshes] near {town}.", "Scientists found a new species of {animal} near {town}."),
        ("[Only|Fewer than] {hundreds} of the animals are thought to survive in the wild.",
         "At most {hundreds} survive in the wild."),
        ("The researchers [want|are asking for] the habitat to be protected before logging resumes "
         "in {month}.", "Researchers want the habitat protected from logging."),
        "The path to the site (approx. {few}.5 km) is popular with walkers.",
    ),
    (
        "{town} beat {other} to win cup",
        ("{town} [beat|defeated|overcame] {other} by {few} points on {day} to win the [regional|"
         "county] cup.", "{town} beat {other} by {few} points to win the cup."),
        ("It is the club's first [trophy|title] since {year}, and ends a run of [three|four] lost "
         "finals.", "It is the club's first title since {year}."),
        ("The victory [earns|secures] the team a place in the national championship in {month}.",
         "The team goes to the national championship in {month}."),
        "A brass band played by Gate No. {few} as the stands filled.",
    ),
    (
        "{firm} to cut {hundreds} jobs in {town}",
        ("{firm} [plans|intends|is preparing] to cut {hundreds} jobs at its {goods} works in "
         "{town}.", "{firm} will cut {hundreds} jobs in {town}."),
        ("The company blamed [weak demand|rising costs] after its sales fell {percent}% last year.",
         "The company's sales fell {percent}% last year."),
        ("Unions have [called|threatened] a strike for {month} unless the plan is dropped.",
         "Unions plan a strike in {month}."),
        "Its competitors include {rival} Ltd. and several family businesses.",
    ),
    (
        "{firm} starts flights from {town} to {other}",
        ("The airline {firm} will [start|begin|offer] direct flights from {town} to {other} in "
         "{month}.", "{firm} will start direct flights from {town} to {other}."),
        ("The route will [run|operate] {few} times a week, with fares from ${dozens}.",
         "The route runs {few} times a week, with fares from ${dozens}."),
        ("The service [cuts|shortens] the journey from a full day to [just|barely] two hours.",
         "The journey is cut to two hours."),
        "The terminal's café, a favourite with plane spotters, dates from {year}.",
    ),
]  # fmt: skip

BACKGROUND = [
    "It has been [a busy|a long|an unusual] [week|month|season] for people in {town}.",
    "{town} lies about {dozens} miles [north|south|east|west] of {other}.",
    '"We are following events [closely|with interest]," a [spokesman|spokeswoman] said.',
    '"Who would have thought it?" asked one [resident|commuter|passer-by].',
    "Officials in {other} [declined to comment|did not return calls] on {day}.",
    "A briefing is planned for {few} p.m. at the [town hall|public library].",
    "The area is [best|mostly] known for its [orchards|markets|mills] and its annual fair.",
    "Local radio [discussed|covered] little else [that morning|all afternoon].",
    "More details are [posted|available] at news.example.org/{year}.",
    "Opinion on the street was [mixed|divided], as it usually is.",
    "Older residents [recall|remember] a similar stir in {year}.",
    "A survey by {rival} Inc. found that {percent}% of readers follow such news.",
    "Traffic in the centre was [light|slow|normal] for the time of year.",
    "The [Gazette|Courier|Herald] first reported the story (citing unnamed sources).",
    "Nearby towns, e.g. {other}, have had a [quieter|calmer] year.",
    "Not everyone was [surprised|paying attention].",
]
