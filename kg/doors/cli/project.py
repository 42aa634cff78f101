"""The project that a folder belongs to: its git remote, else its work tree."""

import os
import re
import subprocess
import zlib
from pathlib import Path

from kg.model import limits

_URL = re.compile(r"[\w+]+://(?:[^/]*@)?(?P<host>[^/]*?)(?::\d+)?/(?P<path>[^?#]*)")
_SCP_LIKE = re.compile(r"(?:[^/]*@)?(?P<host>[^/:]+):(?P<path>.*)")


def project_of(folder: Path) -> str | None:
    """Clones of one repository are one project, and so are the work trees of one clone."""
    try:
        folder = folder.resolve()
        tree = next((one for one in (folder, *folder.parents) if (one / ".git").exists()), None)
    except OSError:
        return None
    if tree is None:
        return None
    lines = _git(tree, "config", "--get-regexp", r"^remote\..*\.url$").splitlines()
    remotes = {key: url for key, _, url in (line.partition(" ") for line in lines) if url}
    if url := remotes.get("remote.origin.url") or next(iter(remotes.values()), None):
        return _fitted(remote_name(url))
    repository = (tree / (_git(tree, "rev-parse", "--git-common-dir") or ".git")).resolve()
    return _fitted(str(repository.parent if repository.name == ".git" else repository))


def remote_name(url: str) -> str:
    """`github.com/acme/app`, however it is reached, and without any password that the URL holds."""
    if match := _URL.match(url) or _SCP_LIKE.match(url):
        url = f"{match['host'].lower()}/{match['path'].lstrip('/')}"
    return url.rstrip("/").removesuffix(".git").rstrip("/") or url


def _fitted(name: str) -> str:
    """A project's name is short and printable, and a comma would split it in a list of scopes."""
    plain = "".join(letter if letter.isprintable() and letter != "," else "_" for letter in name)
    if plain == name and len(name) <= limits.TERM_CHARACTERS:
        return name
    checksum = f"-{zlib.crc32(os.fsencode(name)):08x}"
    return plain[len(checksum) - limits.TERM_CHARACTERS :] + checksum


def _git(tree: Path, *words: str) -> str:
    try:
        done = subprocess.run(
            ["git", *words], cwd=tree, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
    except OSError:
        return ""
    return os.fsdecode(done.stdout).removesuffix("\n")
