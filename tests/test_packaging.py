"""kg, installed outside the checkout, does its main job."""

import re
import shutil
import sys
import tomllib
import zipfile
from email import message_from_bytes
from importlib.metadata import packages_distributions
from pathlib import PurePosixPath

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import kg
from tests.support.needs import CHECKOUT
from tests.support.shell import Shell
from tests.support.wheel import build_wheel, install, run

PACKAGED = ("kg", "vocab", "shapes", "queries")
SOURCES = ("pyproject.toml", "README.md", "LICENSE", ".gitignore", *PACKAGED)
IMPORT = re.compile(r"^ *(?:from (?=[\w.]+ import )|import (?=[\w.]+(?:$| as |  #)))(\w+)", re.MULTILINE)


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


def test_the_wheel_holds_every_file_of_the_package_and_no_other(wheel):
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    files = [file for folder in PACKAGED for file in (CHECKOUT / folder).rglob("*") if file.is_file()]
    names = [str(file.relative_to(CHECKOUT)) for file in files if "__pycache__" not in file.parts]
    assert shipped == {f"kg/{name.removeprefix('kg/')}" for name in names}


def test_each_library_that_kg_imports_is_a_dependency():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    extras = [
        one for name in ("convert", "pandas", "postgres") for one in project["optional-dependencies"][name]
    ]
    declared = {canonicalize_name(Requirement(one).name) for one in [*project["dependencies"], *extras]}
    imported = {name for file in (CHECKOUT / "kg").rglob("*.py") for name in IMPORT.findall(file.read_text())}
    distributions = packages_distributions()
    # pydantic pins its own core.
    for name in imported - sys.stdlib_module_names - {"kg", "pydantic_core"}:
        assert declared & set(map(canonicalize_name, distributions[name])), name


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
