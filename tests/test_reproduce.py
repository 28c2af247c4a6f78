import json
import subprocess
from dataclasses import replace

import pytest

from reproduce import chinese, cnndm, shipped, tables
from reproduce.latest import Latest
from reproduce.runs import Run, Workshop
from tfsumm import UserError, architectures
from tfsumm.corpus.reading import read_records
from tfsumm.corpus.records import Record
from tfsumm.evaluation.scores import paired_test, score
from tfsumm.summarizer import Status, Summary
from tfsumm.train import parse_settings


def test_every_run_has_settings_that_train_takes_and_the_rivals_share_theirs(tmp_path):
    workshop = Workshop(tmp_path, tmp_path, seeds=2)
    last = [run for part in (shipped, cnndm, chinese) for run in part.runs(workshop)]
    for run in [*shipped.STAGES, *last]:
        architectures.settings_class(run.architecture).resolve(
            {"architecture": run.architecture, **run.settings}
        )
    compared = chinese.runs(workshop)
    assert len({run.name for run in compared}) == 26
    assert len({(tuple(run.train), run.settings["max_steps"]) for run in compared}) == 1


def test_the_queue_skips_what_is_done_and_goes_on_after_a_failure(tmp_path, monkeypatch):
    (tmp_path / "pairs.csv").touch()
    first = Run("first", "gsm", ["pairs.*"] * 2, ["pairs.*"], {"max_steps": 5})
    second, commands, failing = replace(first, name="second", after=first), [], {"second"}

    def run(command, **_):
        commands.append(command)
        folder = tmp_path / command[command.index("--out") + 1]
        folder.mkdir(exist_ok=True)
        return subprocess.CompletedProcess(command, folder.name in failing)

    monkeypatch.setattr(subprocess, "run", run)
    workshop = Workshop(tmp_path, tmp_path / "runs")
    with pytest.raises(UserError, match="second did not finish"):
        workshop.train([second])
    failing.clear()
    workshop.train([second])
    workshop.train([second])
    assert ["--init-from" in command for command in commands] == [False, True, True]
    replace(workshop, settings=parse_settings(["max_steps=9"])).train([first])
    assert commands[3][-1] == "--set=max_steps=9"
    with pytest.raises(UserError, match=r"no file .*absent"):
        workshop.files("pairs.*", "absent/*")


def test_a_run_can_train_on_the_latest_pairs_of_each_source(tmp_path):
    names = ["tv-2026", "web-2020", "tv-2012", "tv-2025"]
    pairs = ({"id": n, "source": n[:-5], "text": f"On {n}.", "summary": n} for n in names)
    (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, pairs)))
    run = Run("run", "gsm", [Latest("pairs.*", 2)], ["pairs.*"])
    arguments = Workshop(tmp_path, tmp_path).arguments(run)
    kept = read_records(arguments[arguments.index("--train") + 1])
    assert [record.summary for record in kept] == ["tv-2025", "tv-2026", "web-2020"]


def test_a_table_replaces_its_own_place_alone(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("<!-- a -->\n<!-- end -->\nprose\n<!-- b -->\nkept\n<!-- end -->\n")
    tables.rewrite(page, "a", "old\n")
    tables.rewrite(page, "a", tables.markdown(["x"], [[r"\1"]]))
    expected = "<!-- a -->\n| x |\n| --- |\n| \\1 |\n<!-- end -->\nprose\n<!-- b -->\nkept\n"
    assert page.read_text() == expected + "<!-- end -->\n"
    with pytest.raises(UserError, match="<!-- c -->"):
        tables.rewrite(page, "c", "")


def test_seeds_are_averaged_and_a_claim_is_judged_by_the_paired_test():
    records = [Record(str(number), "text", ("rain fell",)) for number in range(30)]

    def seeds(*texts):
        rows = [score("", records, [Summary(text, Status.OK)] * 30) for text in texts]
        return chinese.over_seeds(rows)

    good, bad = seeds("rain fell", "sun"), seeds("sun", "sun")
    assert (good.rouge1, good.intervals["rouge1"]) == (50, (50, 50))
    pairs = [(good, bad), (bad, good), (good, good)]
    verdicts = [chinese.verdict(paired_test(*pair)["rouge1"]) for pair in pairs]
    assert verdicts == ["holds", "**reversed**", "noise"]
