"""Writing an answer to the file that the user named."""

from pathlib import Path

from kg.model.atomic import replace_file
from kg.model.errors import invalid, quoted


def save(path: Path, content: bytes) -> None:
    """A failure leaves an earlier file of that name whole."""
    try:
        if path.exists() and not path.is_file():  # Such as /dev/stdout, which must not be replaced.
            path.write_bytes(content)
        else:
            replace_file(path, content)
    except OSError as error:
        raise invalid(f"{quoted(path)} cannot be written: {error.strerror}. Name another file.") from None
