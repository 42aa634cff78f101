"""Reading the user's own files. The server is sent their content, never their path."""

import codecs
import sys
from pathlib import Path

from kg.model import limits
from kg.model.errors import invalid, not_found, quoted, too_large

STANDARD_INPUT = "-"


def read_bytes(name: str, most: int) -> bytes:
    try:
        if name == STANDARD_INPUT:
            content = sys.stdin.buffer.read(most + 1)
        else:
            with Path(name).open("rb") as file:
                content = file.read(most + 1)
    except FileNotFoundError:
        raise not_found(f"There is no file {quoted(name)}. Check the path.") from None
    except IsADirectoryError:
        raise invalid(f"{quoted(name)} is a folder. Name a file in it.") from None
    except OSError as error:
        raise invalid(f"{quoted(name)} cannot be read: {error.strerror}. Check its permissions.") from None
    if len(content) > most:
        raise too_large(f"{_called(name)} is larger than {most // limits.MIB} MiB. Split it.", limit=most)
    return content


def read_text(name: str) -> str:
    if (text := plain_text(read_bytes(name, limits.REQUEST_BYTES))) is None:
        raise invalid(f"{_called(name)} is not plain text in UTF-8. Save it as UTF-8 text.")
    return text


def plain_text(content: bytes) -> str | None:
    encoding = "utf-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:
        return None
    if "\0" in text or text.startswith(("%PDF-", "{\\rtf")):
        return None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def file_uri(name: str) -> str | None:
    return None if name == STANDARD_INPUT else Path(name).resolve().as_uri()


def _called(name: str) -> str:
    return "The input" if name == STANDARD_INPUT else quoted(name)
