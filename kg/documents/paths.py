"""Which paths a document may have, and the file and the folder that mirror it."""

import hashlib
import re
import unicodedata

from kg.model import limits
from kg.model.errors import invalid, quoted
from kg.model.scopes import Caller, ScopeSet

SUFFIX = ".md"
_NAME_BYTES = 255
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d) *(?:\..*)?", re.IGNORECASE)
_ABSOLUTE = re.compile(r"/|~/|[A-Za-z]:/")
_PLAIN_SCOPE = re.compile(r"team:([a-z0-9][a-z0-9_-]{0,60})")


def tidied(text: str) -> str:
    return text.strip().removeprefix("./")


def checked_path(text: str) -> str:
    if fault := path_fault(path := tidied(text)):
        raise invalid(
            f"{quoted(text)} cannot be a document's path: {fault}. Give one such as people/Ada King.md."
        )
    return path


def path_fault(path: str) -> str | None:
    if "\\" in path or any(unicodedata.category(sign) in ("Cc", "Cs", "Zl", "Zp") for sign in path):
        return "it holds a backslash or a control character"
    if _ABSOLUTE.match(path):
        return "it is absolute"
    *folders, _ = parts = file_name(path).split("/")
    if any(not part.strip() or part.startswith(".") for part in parts):
        return "a part of it is empty or starts with a dot"
    if any(map(_DEVICE.fullmatch, parts)):
        return "a part of it names a device on Windows"
    if any(map(is_markdown, folders)):
        return f"a folder's name ends in {SUFFIX}"
    if len(path.encode()) > limits.PATH_BYTES or any(len(part.encode()) > _NAME_BYTES for part in parts):
        return f"it has over {limits.PATH_BYTES} bytes, or a part of it over {_NAME_BYTES}"
    return None


def is_markdown(name: str) -> bool:
    return name[-len(SUFFIX) :].lower() == SUFFIX


def file_name(path: str) -> str:
    return path if is_markdown(path) else path + SUFFIX


def without_suffix(path: str) -> str:
    return file_name(path)[: -len(SUFFIX)]


def stem(path: str) -> str:
    return without_suffix(path).rpartition("/")[2]


def folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def path_key(path: str) -> str:
    """Equal for paths that some file system would take for one file."""
    return folded(file_name(path))


def folder_name(scopes: ScopeSet) -> str:
    """A digest keeps apart the scope sets whose names could not stand as a folder's."""
    if scopes == {Caller.owner().personal}:
        return "personal"
    names = ",".join(sorted(scopes))
    if (plain := _PLAIN_SCOPE.fullmatch(names)) and not _DEVICE.fullmatch(plain[1]):
        return plain[1]
    words = "-".join(
        re.findall(r"[a-z0-9]+", ",".join(sorted(map(Caller.owner().scope_name, scopes))).lower())
    )
    return f"{words[:60] or 'scope'}~{hashlib.sha256(repr(sorted(scopes)).encode()).hexdigest()[:12]}"


def digest_of(body: str) -> str:
    """An editor may add or drop a BOM without changing the text."""
    return hashlib.sha256(body.removeprefix("\ufeff").encode()).hexdigest()
