import pytest

from tests.support.shell import Shell


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    with Shell(tmp_path_factory.mktemp("operator") / "data", KG_EMBEDDER="none") as shell:
        shell.text("remember", "Rain.")
        yield shell


@pytest.mark.parametrize("group", [(), ("token",), ("reembed",)])
def test_a_bare_group_shows_its_help(shell, group):
    assert "\nCommands:\n" in shell.text("admin", *group)


def test_an_operators_command_takes_the_directory_when_a_url_is_set_too(shell):
    assert shell.json("admin", "token", "list", KG_URL="http://") == {"tokens": []}


def test_a_restore_gives_its_time_as_every_reply_does(shell, tmp_path):
    shell.text("admin", "backup", tmp_path / "backup")
    reply = shell.json("admin", "restore", tmp_path / "backup", "--data", tmp_path / "copy")
    assert reply["created_at"].endswith("Z")


def test_a_fact_about_an_unknown_name_is_told_how_to_give_its_kind(shell):
    assert "With --fact" in shell.error("remember", "--fact", "Zed --knows--> Ada:Person")["message"]


def test_an_export_is_saved_when_nothing_may_be_inline(shell, tmp_path):
    assert str(tmp_path) in shell.text("export", "--ontology", "--max-inline", 0, TMPDIR=str(tmp_path))


def test_an_import_says_that_it_was_a_dry_run_and_names_an_option_that_does_not_apply(shell):
    triple = "<urn:a> <urn:b> <urn:c> ."
    assert "dry run" in shell.run("import", "-", "--dry-run", input=triple).stderr
    assert shell.error("import", "-", "--overwrite", input=triple)["message"] == (
        "--overwrite does not apply to RDF. See `kg import --help`."
    )


@pytest.mark.parametrize("command", ["backup b", "check", "compact", "audit", "render r --scope personal"])
def test_a_mistyped_directory_is_not_taken_for_an_empty_store(tmp_path, command):
    with Shell(tmp_path / "dtaa") as mistyped:
        assert mistyped.error("admin", *command.split())["code"] == "E_NOT_FOUND"
        assert list(tmp_path.iterdir()) == []


def test_an_empty_listing_says_so(shell):
    assert shell.text("list-jobs") == "There are none.\n"


def test_walks_and_differences_print_a_row_for_each_fact(shell):
    shell.text("remember", "--fact", "Mill:System --depends_on--> Weir:System")
    shell.text("remember", "--fact", "Weir --depends_on--> River:System")

    near, far = (row.split()[:6] for row in shell.text("neighbors", "Mill", "--hops", 2).splitlines()[2:])
    assert near == ["1", "Weir", "System", "Mill", "depends_on", "Weir"]
    assert far == ["2", "River", "System", "Weir", "depends_on", "River"]
    assert shell.text("path", "Mill", "River").startswith("Mill - Weir - River\n")
    heading, _, _, *rows = shell.text("diff", "2000", "2999").splitlines()
    assert (heading, [row.split()[0] for row in rows]) == ("began:", ["Mill", "Weir"])
