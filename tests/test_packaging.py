"""kg, installed outside the checkout, does its main job."""

import shutil
import zipfile
from email import message_from_bytes
from pathlib import PurePosixPath

import pytest

import kg
from tests.support.needs import CHECKOUT
from tests.support.shell import Shell
from tests.support.wheel import build_wheel, install, run

SOURCES = ("pyproject.toml", "README.md", "LICENSE", ".gitignore", "kg", "vocab", "shapes", "queries")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build_wheel(tmp_path_factory.mktemp("wheel"))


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


def test_a_built_wheel_does_the_main_job(wheel, tmp_path):
    check_main_job(install(tmp_path / "environment", f"{wheel}[all]") / "kg", tmp_path)
    for shipped in ("py.typed", "demo_calls.json", "web/static/index.html"):
        assert list((tmp_path / "environment").rglob(shipped))


def test_the_wheel_has_its_licence_and_that_of_each_browser_library(wheel):
    information = f"kg_server-{kg.__version__}.dist-info"
    with zipfile.ZipFile(wheel) as archive:
        metadata = message_from_bytes(archive.read(f"{information}/METADATA"))
        assert b"Apache License" in archive.read(f"{information}/licenses/LICENSE")
        files = [PurePosixPath(name) for name in archive.namelist() if name.startswith("kg/")]
    assert metadata["License-Expression"] == "Apache-2.0"
    vendored = [file for file in files if file.parent.parent.name == "vendor"]
    licences = [file for file in vendored if file.stem == "LICENSE"]
    assert vendored and {file.parent for file in vendored} == {file.parent for file in licences}
    assert set(metadata.get_all("License-File")) == {"LICENSE", *map(str, licences)}


@pytest.mark.slow
def test_an_install_from_a_git_url_does_the_main_job(tmp_path):
    repository = tmp_path / "repository"
    repository.mkdir()
    for name in SOURCES:
        (shutil.copytree if (CHECKOUT / name).is_dir() else shutil.copy)(CHECKOUT / name, repository / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], ["commit", "-m", "Release"]):
        run(*git, *words, cwd=repository)
    check_main_job(install(tmp_path / "environment", f"git+{repository.as_uri()}") / "kg", tmp_path)
