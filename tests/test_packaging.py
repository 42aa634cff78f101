"""kg, installed outside the checkout, does its main job."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support.needs import CHECKOUT
from tests.support.shell import Shell

SOURCES = ("pyproject.toml", "README.md", ".gitignore", "kg", "vocab", "shapes", "queries")


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(folder, requirement):
    """The new environment borrows this one's dependencies, so nothing is downloaded.

    A folder named in a .pth file has its own .pth files ignored, which hides the editable checkout.
    """
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed", "--no-compile"]
    run(folder / "bin" / "python", "-m", "pip", "install", *options, requirement, cwd=folder)
    home = run(folder / "bin" / "python", "-c", "import kg; print(kg.__file__)", cwd=folder)
    assert Path(home.strip()).is_relative_to(packages)
    return folder / "bin" / "kg"


def check_main_job(command, folder):
    (folder / "songs.ttl").write_text('<urn:song:help> <urn:song:title> "Help!" .')
    with Shell(folder / "data", [command]) as shell:
        shell.text("remember", "Ada joined in March.", "--fact", "Ada:Person --works_at--> Acme:Organization")
        assert shell.error("remember", "--fact", "Acme --works_at--> Ada")["code"] == "E_VALIDATION"
        assert "Ada joined in March." in shell.text("recall", "who joined in March?")
        shell.text("import", "songs.ttl")
        rows = shell.text(
            "sparql", "SELECT * { [] kg:works_at/rdfs:label ?org . [] <urn:song:title> ?title }"
        )
        assert "Acme" in rows
        assert "Help!" in rows


def test_a_built_wheel_does_the_main_job(tmp_path):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, CHECKOUT)
    (wheel,) = tmp_path.glob("kg_server-*.whl")
    command = install(tmp_path / "environment", f"{wheel}[all]")
    check_main_job(command, tmp_path)
    for shipped in (
        "py.typed",
        "demo_calls.json",
        "web/static/index.html",
        "static/vendor/yasgui/LICENSE.txt",
    ):
        assert list((tmp_path / "environment").rglob(shipped))


@pytest.mark.slow
def test_an_install_from_a_git_url_does_the_main_job(tmp_path):
    repository = tmp_path / "repository"
    repository.mkdir()
    for name in SOURCES:
        (shutil.copytree if (CHECKOUT / name).is_dir() else shutil.copy)(CHECKOUT / name, repository / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], ["commit", "-m", "Release"]):
        run(*git, *words, cwd=repository)
    command = install(tmp_path / "environment", f"git+{repository.as_uri()}")
    check_main_job(command, tmp_path)
