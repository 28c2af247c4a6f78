"""How the shipped models are made, and their scores."""

from dataclasses import replace
from functools import reduce

from reproduce import tables
from reproduce.chinese import TRAIN, VALID
from reproduce.latest import Latest
from reproduce.runs import Run, Workshop
from tfsumm.evaluation.systems import score_models

NEWS = Run("news-en", "summarunner", ["cnndm/train*"], ["cnndm/valid*"], {"epochs": 4})
BRIEFS, LCSTS = "headlines-zh/train*", "lcsts/train*"
LATEST = Latest(BRIEFS, 6000)
ON_ROUGE = {"rouge_weight": 200, "learning_rate": 0.0007}
ON_LIKELIHOOD_AGAIN = {"epochs": 3, "learning_rate": 0.0016, "decay_steps": 7000}
STAGES = [
    Run("headline-zh-base", "gsm", TRAIN, VALID, {"epochs": 3}),
    Run(
        "headline-zh-rouge",
        "gsm",
        [*TRAIN, *[LCSTS] * 4],
        VALID,
        ON_ROUGE | {"batch_size": 32, "max_steps": 4000},
    ),
    Run("headline-zh-again", "gsm", [BRIEFS, LCSTS], VALID, ON_LIKELIHOOD_AGAIN),
    Run("headline-zh-latest", "gsm", [LATEST, LCSTS], VALID, ON_ROUGE | {"epochs": 4}),
    # The stage before gains on the briefs at LCSTS's cost. This one wins some of it back.
    Run(
        "headline-zh",
        "gsm",
        [LATEST, *[LCSTS] * 4],
        ["lcsts/valid*"],
        ON_ROUGE | {"max_steps": 450},
    ),
]
HEADLINES = reduce(lambda before, stage: replace(stage, after=before), STAGES)
TESTS = [
    (NEWS, "cnndm/test"),
    (NEWS, "cnndm/test-cased"),
    (HEADLINES, "lcsts/test"),
    (HEADLINES, "headlines-zh/test"),
]


def runs(workshop: Workshop) -> list[Run]:
    return [HEADLINES, NEWS]


def results(workshop: Workshop) -> dict[str, str]:
    lines = []
    for run, test in TESTS:
        ours, lead = score_models([workshop.folder(run), "lead"], workshop.records(f"{test}.*"))
        scores = [f"**{tables.rouge(ours)}**", tables.margins(ours), tables.rouge(lead)]
        lines.append([f"`{run.name}`", f"`{test}`", f"{ours.count:,}", *scores])
    header = ["Model", "Test set", "Texts", "ROUGE-1 / 2 / L", "±", "`lead`"]
    return {"shipped": tables.markdown(header, lines)}
