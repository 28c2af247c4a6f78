"""How the shipped models are made, and their scores."""

from reproduce import tables
from reproduce.chinese import TRAIN, VALID
from reproduce.runs import Run, Workshop
from tfsumm.evaluation.systems import score_models

NEWS = Run("news-en", "summarunner", ["cnndm/train*"], ["cnndm/valid*"], {"epochs": 4})
LIKELIHOOD = Run("headline-zh-base", "gsm", TRAIN, VALID, {"epochs": 3})
FINISHING = {"rouge_weight": 200, "learning_rate": 0.0007, "batch_size": 32, "max_steps": 4000}
HEADLINES = Run(
    "headline-zh", "gsm", [*TRAIN, *["lcsts/train*"] * 4], VALID, FINISHING, after=LIKELIHOOD
)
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
