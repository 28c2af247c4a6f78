"""The README's code and commands, run as they stand in a folder that holds the files they name."""

import csv
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.runs import finish, start
from tfsumm.corpus.sample import generate

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text("utf-8")
ARTICLE = " ".join((ROOT / "docs/examples/article.txt").read_text("utf-8").split())


def blocks(language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", README)


def commands(program):
    lines = (shlex.split(line, comments=True) for line in "".join(blocks("sh")).splitlines())
    return [words[1:] for words in lines if words[0] == program]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("docs").symlink_to(ROOT / "docs")
    for seed, name in enumerate(["train.csv", "test.csv"]):
        with Path(name).open("w", newline="") as file:
            pairs = ((item["text"], item["summary"]) for item in generate("en", 40, seed))
            csv.writer(file).writerows([("text", "summary"), *pairs])


def is_a_summary(output):
    lines = output.splitlines()
    return len(lines) == 3 and all(line and line in ARTICLE for line in lines)


def test_the_python_prints_a_summary(folder):
    (code,) = blocks("python")
    assert is_a_summary(subprocess.check_output([sys.executable, "-c", code], text=True))


def test_the_commands_run(folder):
    """Only two things are added: limits on the training, and free ports."""
    port = "8500"
    with ExitStack() as stack:
        for arguments in commands("tfsumm"):
            if arguments[-1] == "&":
                server = stack.enter_context(start([*arguments[:-1], "--port=0", "--rest-port=0"]))
                stack.callback(server.terminate)
                announced = next(line for line in server.stderr if line.startswith("serving"))
                port = re.search(r":(\d+)/", announced)[1]
                continue
            limit = ["--set=max_steps=3", "--set=replicas=1"] * (arguments[0] == "train")
            given = [argument.replace(":8500", f":{port}") for argument in arguments]
            code, output, messages = finish(start([*given, *limit]))
            assert (code, bool(output)) == (0, True), messages
    assert is_a_summary(output)
    assert "ferry" in Path("why.html").read_text("utf-8")


def test_make_has_every_target():
    targets = {target for (target,) in commands("make")}
    assert {"demo", "test"} <= targets
    subprocess.run(["make", "--dry-run", *targets], cwd=ROOT, check=True, capture_output=True)
    assert sum(map(len, map(commands, ("make", "tfsumm")))) == "".join(blocks("sh")).count("\n")


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_of_the_manual_leads_somewhere():
    patterns = ("*.md", "docs/*.md", "colab/*.md", "saved_models/**/*.md")
    for page in (page for pattern in patterns for page in ROOT.glob(pattern)):
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            assert not anchor or anchor in anchors(target), (page, path, anchor)
