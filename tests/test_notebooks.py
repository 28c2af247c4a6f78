"""The notebooks run from top to bottom, but for their Colab-only cells, with tiny settings."""

import re
import socket
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from tests.runs import TINY

FOLDER = Path(__file__).parents[1] / "colab"
COLAB_ONLY = "colab-only"
SHOWN = {  # patterns that each notebook's outputs must hold
    "1_summarize_and_explain": ["tfs-row tfs-chosen", 'alt="attention"', "unknown_language"],
    "2_train": ["image/png", r"\ntextrank +\d", r"\nlead +\d", "tfs-row tfs-chosen"],
    "3_serve": ["models/mine/1", "tfs-row tfs-chosen", r"'predictions': .*'status': 'ok'"],
}
each = pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def tagged(cell, tag):
    return tag in cell.metadata.get("tags", ())


def free_ports():
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as two,
    ):
        return one.getsockname()[1], two.getsockname()[1]


@each
def test_a_notebook_is_clean_and_installs_from_the_one_setting_at_its_top(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    cells = code_cells(notebook)
    assert not any(cell.outputs or cell.execution_count for cell in cells)
    assert cells[0].source.startswith('SOURCE = ""')
    assert cells[1] == code_cells(nbformat.read(FOLDER / "2_train.ipynb", 4))[1]
    for cell in cells:
        assert tagged(cell, COLAB_ONLY) == cell.source.startswith("# Colab only")


@each
def test_a_notebook_runs(path, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    notebook = nbformat.read(path, 4)
    settings = TINY | {"max_steps": 2, "replicas": 1}
    tiny = f"SETTINGS, SAMPLE_SIZE = {settings}, 60\nPORT, REST_PORT = {free_ports()}"
    for cell in code_cells(notebook):
        if tagged(cell, "parameters"):
            cell.source += f"\n{tiny}"
    client = NotebookClient(
        notebook, timeout=900, startup_timeout=300, skip_cells_with_tag=COLAB_ONLY
    )
    client.execute(cwd=tmp_path)

    outputs = [output for cell in code_cells(notebook) for output in cell.outputs]
    shown = "".join(output.get("text") or str(output.data) for output in outputs)
    assert [pattern for pattern in SHOWN[path.stem] if not re.search(pattern, shown)] == []
