import shutil
import subprocess
import sys

from tests.docs.pages import CONTRIBUTING, examples
from tests.docs.reader import scratch_environment
from tests.support.needs import CHECKOUT

_COPIED = ("kg", "queries", "shapes", "vocab", "tests/support")


def copy_checkout(copy):
    for folder in _COPIED:
        shutil.copytree(CHECKOUT / folder, copy / folder)
    for file in ("pyproject.toml", "tests/conftest.py"):
        shutil.copy(CHECKOUT / file, copy / file)
    (copy / "docs").mkdir()
    (copy / ".venv" / "bin").mkdir(parents=True)
    for name, module in (("python", ""), ("kg", "-m kg"), ("pytest", "-m pytest")):
        command = copy / ".venv" / "bin" / name
        command.write_text(f'#!/bin/sh\nPYTHONPATH="{copy}" exec "{sys.executable}" {module} "$@"\n')
        command.chmod(0o755)


def test_the_example_operation_passes_its_test_and_reaches_the_doors(tmp_path):
    copy = tmp_path / "checkout"
    copy_checkout(copy)
    printed = ""

    for example in examples(
        CONTRIBUTING.read_text().partition("## Adding an operation")[2].partition("\n## ")[0]
    ):
        if example.label:
            (copy / example.label).parent.mkdir(exist_ok=True)
            (copy / example.label).write_text(example.text)
        else:
            command = ["bash", "-e", "-c", example.text]
            setting = {"cwd": copy, "env": scratch_environment(tmp_path), "timeout": 120}
            done = subprocess.run(command, capture_output=True, text=True, **setting)
            assert done.returncode == 0, done.stdout + done.stderr
            printed += done.stdout

    assert "1 passed" in printed
    assert "notes: 1" in printed
    assert "def count_mentions(" in (copy / "kg" / "doors" / "python" / "operations.py").read_text()
    assert "### count_mentions" in (copy / "docs" / "reference.md").read_text()
