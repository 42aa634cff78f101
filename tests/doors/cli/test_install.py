import codecs
import json
import stat
import subprocess
import sys
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.doors.cli import json_settings
from kg.doors.cli.hosts import HOSTS
from tests.support.examples import examples
from tests.support.shell import Shell

APPLICATIONS = "Library/Application Support" if sys.platform == "darwin" else ".config"
FILES = {
    "claude-code": (".claude.json", "mcpServers"),
    "claude-desktop": (f"{APPLICATIONS}/Claude/claude_desktop_config.json", "mcpServers"),
    "cursor": (".cursor/mcp.json", "mcpServers"),
    "vscode": (f"{APPLICATIONS}/Code/User/mcp.json", "servers"),
    "codex": (".codex/config.toml", "mcp_servers"),
}
SERVER = {"command": "/bin/kg", "args": ["mcp"]}


@pytest.fixture
def user(tmp_path):
    """A shell whose home is `tmp_path`, and which no variable leads to real settings."""
    unset = dict.fromkeys(["CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"], "")
    return Shell(tmp_path / "data", HOME=str(tmp_path), **unset)


@pytest.mark.parametrize("host", FILES)
def test_each_host_gets_a_command_that_runs_and_a_second_install_changes_nothing(user, tmp_path, host):
    name, section = FILES[host]
    assert user.json("install", host, "--tools", "all")["changed"]
    text = (tmp_path / name).read_text()
    server = (tomllib if host == "codex" else json).loads(text)[section]["kg"]
    assert server["args"][-5:] == ["mcp", "--data", str(user.directory), "--tools", "all"]
    assert server.get("type") == ("stdio" if host in ("claude-code", "vscode") else None)
    assert b"kg mcp" in subprocess.check_output([server["command"], *server["args"], "--help"], env={})
    assert not user.json("install", host, "--tools", "all")["changed"]
    assert (tmp_path / name).read_text() == text


def test_a_host_may_go_by_its_title_and_a_misspelt_group_writes_nothing(user, tmp_path):
    assert "no tool group 'grahp'" in user.error("install", "cursor", "--tools", "memory,grahp")["message"]
    assert not (tmp_path / ".cursor").exists()
    assert user.json("install", "VS Code")["file"] == str(tmp_path / FILES["vscode"][0])
    assert user.error("install", "claude")["message"].count("claude-desktop") == 1


def test_a_symlink_its_mode_and_its_windows_form_are_kept(user, tmp_path):
    real = tmp_path / "dotfiles.json"
    real.write_bytes(codecs.BOM_UTF8 + '{\r\n\t"name": "Zoë",\r\n\t"n": 1.50\r\n}\r\n'.encode())
    real.chmod(0o640)
    (tmp_path / ".claude.json").symlink_to(real)
    user.text("install", "claude-code")
    content = real.read_bytes()
    assert (tmp_path / ".claude.json").is_symlink()
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
    assert content.startswith(codecs.BOM_UTF8 + b'{\r\n\t"mcpServers": {\r\n\t\t"kg": {')
    assert content.endswith('},\r\n\t"name": "Zoë",\r\n\t"n": 1.50\r\n}\r\n'.encode())


@pytest.mark.parametrize(
    ("host", "content", "cause"),
    [
        ("cursor", b'{"mcpServers": {\n"a": }', "line 2 column 6"),
        ("cursor", b"[]", "one object"),
        ("cursor", b'{"mcpServers": []}', "mcpServers should hold"),
        ("vscode", b'{"servers": {} /* never closed', "line 1"),
        ("codex", b"model = ", "TOML"),
        ("codex", b"# caf\xe9", "UTF-8"),
    ],
)
def test_a_malformed_file_is_refused_untouched(user, tmp_path, host, content, cause):
    file = tmp_path / FILES[host][0]
    file.parent.mkdir(parents=True)
    file.write_bytes(content)
    assert cause in user.error("install", host)["message"]
    assert [one.read_bytes() for one in file.parent.iterdir()] == [content]


def test_comments_and_other_servers_are_kept_in_vscode():
    before = """// Mine {
{
    "servers": { // "kg": no
        "web": {"url": "http://127.0.0.1/*x*/"}, /* last */
    },
}
"""
    after = HOSTS["vscode"].with_server(before, SERVER)
    assert after.startswith(before.partition(' // "kg"')[0])
    assert after.endswith(before.partition('"servers": {')[2])
    assert json_settings.parse(after, comments=True)["servers"] == {
        "kg": {"type": "stdio", **SERVER},
        "web": {"url": "http://127.0.0.1/*x*/"},
    }


def test_an_earlier_entry_is_updated_and_keeps_what_the_user_added():
    earlier = {"type": "http", "url": "http://127.0.0.1:8710/mcp", "env": {"KG_STRICT": "false"}}
    after = HOSTS["cursor"].with_server(json.dumps({"mcpServers": {"kg": earlier}}), SERVER)
    assert json.loads(after) == {"mcpServers": {"kg": {"type": "stdio", "env": earlier["env"], **SERVER}}}


@pytest.mark.parametrize(
    "servers",
    [
        "",
        '[mcp_servers.web]\ncommand = "web"\n',
        '[mcp_servers.web]\ncommand = "web"\n[tui]\nx = 1\n[mcp_servers.more]\ncommand = "more"',
        'mcp_servers = { web = { command = "web" } }\n',
        'mcp_servers.web.command = "web"\nlast = 1\n',
        '[mcp_servers.kg]\ncommand = "old"\nstartup_timeout_sec = 20\n[mcp_servers.kg.env]\nA = "b"\n',
    ],
)
def test_codex_settings_are_kept_in_every_layout(servers):
    before = f'model = "large"  # my choice\n{servers}'
    after = HOSTS["codex"].with_server(before, SERVER)
    expected = tomllib.loads(before)
    expected.setdefault("mcp_servers", {}).setdefault("kg", {}).update(SERVER)
    assert tomllib.loads(after) == expected
    assert "# my choice" in after


texts = st.text(st.sampled_from('kg"\\/*,{}] \né'), max_size=6)
values = st.recursive(
    st.none() | st.integers() | texts,
    lambda inner: st.lists(inner) | st.dictionaries(texts, inner),
    max_leaves=6,
)


@examples(40)
@given(
    st.dictionaries(texts, values),
    st.none() | st.dictionaries(texts, values),
    st.sampled_from([None, 2, "\t"]),
)
def test_setting_one_value_changes_no_other(others, servers, indent):
    text = json.dumps(others | {"servers": servers}, indent=indent)
    edited = json_settings.with_value(text, ["servers", "kg"], SERVER)
    assert json.loads(edited) == others | {"servers": (servers or {}) | {"kg": SERVER}}
