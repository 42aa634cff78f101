"""From a file's bytes to its text."""

import base64
import codecs
import gzip
import io
import re
import zlib

from kg.formats.syntaxes import malformed
from kg.model import limits
from kg.model.errors import invalid, quoted, too_large

_GZIP_MAGIC = b"\x1f\x8b"
_MARKS = {codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
_UTF8_LETTER = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}")


def uploaded_bytes(text: str | None, content_base64: str | None) -> bytes:
    try:
        unwrapped = "".join((content_base64 or "").split())
        return base64.b64decode(unwrapped, validate=True) or (text or "").encode()
    except ValueError as error:
        raise invalid(
            f"content_base64 is not base64 ({error}). Encode the file's bytes, or send text."
        ) from None


def unzipped(content: bytes) -> bytes:
    if not content.startswith(_GZIP_MAGIC):
        return content
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.IMPORT_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise invalid(f"The gzip data is damaged or cut off ({error}). Fetch the file again.") from None
    if len(content) > limits.IMPORT_BYTES:
        raise too_large(f"The file unzips to more than {limits.IMPORT_BYTES // limits.MIB} MiB. Split it.")
    return content


def encoding_of(content: bytes) -> str:
    return next((name for mark, name in _MARKS.items() if content.startswith(mark)), "utf-8-sig")


def decoded(content: bytes, warnings: list[str]) -> str:
    """Text that came as a string is UTF-8 whatever its XML declaration says, so UTF-8 is tried first."""
    encoding = encoding_of(content)
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
    declared = _DECLARED_ENCODING.match(content)
    if declared and not declared[1].lower().startswith(b"utf"):
        return decoded_as(content, declared[1].decode())
    if encoding != "utf-8-sig" or _UTF8_LETTER.search(content) or b"\0" in content:
        raise malformed("it is not text in one encoding", line, advice="Save the file as UTF-8")
    warnings.append(f"Line {line} is not UTF-8, so the file was read as Latin-1 (Windows-1252).")
    return decoded_as(content, "cp1252")


def decoded_as(content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise malformed(f"it is not {encoding}", line, advice="Save the file as UTF-8") from None
    except (LookupError, UnicodeError):
        raise invalid(f"The encoding {quoted(encoding)} is unknown. Save the file as UTF-8.") from None


def with_plain_newlines(text: str) -> str:
    """In a file whose other lines end in LF, a CR belongs to a literal and stays."""
    if "\r" not in text:
        return text
    if "\n" not in text:
        return text.replace("\r", "\n")
    return text.replace("\r\n", "\n") if text.count("\n") == text.count("\r\n") else text


def text_of_file(content: bytes, warnings: list[str]) -> str:
    """However it was saved: with a BOM, with CRLF, or in another encoding."""
    text = with_plain_newlines(decoded(content, warnings))
    if "\0" in text:
        raise invalid("It is not text. Save it as UTF-8.")
    return text
