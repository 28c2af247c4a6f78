"""SummaRuNNer beside the baselines: CNN/Daily Mail in full, and Daily Mail at a length limit."""

from reproduce import tables
from reproduce.runs import Run, Workshop
from reproduce.shipped import NEWS
from tfsumm.evaluation.measure import Measure
from tfsumm.evaluation.scores import paired_test
from tfsumm.evaluation.systems import score_models

PAPER = Run(
    "summarunner-paper", "summarunner", NEWS.train, NEWS.valid, {"preset": "paper", "epochs": 2}
)
ABSTRACTIVE = Run(
    "summarunner-abstractive", "summarunner-abstractive", NEWS.train, NEWS.valid, {"epochs": 1}
)
# Nallapati, Zhai and Zhou (2017): full-length F1, then recall at 75 and at 275 bytes.
SYSTEMS: dict[str, tuple[Run | str, tuple[str, str, str]]] = {
    "`lead`": ("lead", ("39.2 / 15.7 / 35.5", "21.9 / 7.2 / 11.6", "")),
    "`textrank`": ("textrank", ("", "", "")),
    "SummaRuNNer, `paper`": (
        PAPER,
        ("39.6 / 16.2 / 35.3", "26.2 / 10.8 / 14.4", "42.0 / 16.9 / 34.1"),
    ),
    "SummaRuNNer, `small`": (NEWS, ("", "", "")),
    "Abstractive training, `small`": (ABSTRACTIVE, ("37.5 / 14.5 / 33.4", "", "")),
    "`oracle`": ("oracle", ("", "", "")),
}


def runs(workshop: Workshop) -> list[Run]:
    return [NEWS, PAPER, ABSTRACTIVE]


def results(workshop: Workshop) -> dict[str, str]:
    models = [m if isinstance(m, str) else workshop.folder(m) for m, _ in SYSTEMS.values()]
    test = workshop.records("cnndm/test.*")
    daily_mail = [record for record in test if record.fields.get("source") == "dailymail"]
    jobs = {
        "cnndm": (test, Measure()),
        "dailymail-75": (daily_mail, Measure(recall=True, limit_bytes=75)),
        "dailymail-275": (daily_mail, Measure(recall=True, limit_bytes=275)),
    }
    header = ["System", "ROUGE-1 / 2 / L", "±", "ROUGE-1 less `lead`'s", "Published"]
    found = {}
    for column, (name, (records, measure)) in enumerate(jobs.items()):
        # The oracle, which comes last, is a ceiling for full-length F1.
        rows = score_models(models[:-1] if measure.is_limited else models, records, measure)
        lines = [
            [
                system,
                tables.rouge(row),
                tables.margins(row),
                "" if row is rows[0] else tables.difference(paired_test(row, rows[0])["rouge1"]),
                published[column],
            ]
            for (system, (_, published)), row in zip(SYSTEMS.items(), rows, strict=False)
        ]
        found[name] = tables.markdown(header, lines)
    return found
