"""What a caller gives in order to preserve a file."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from kg.operations.arguments import Name, Request, Text, Write, optional, rare, required
from kg.originals.media_types import parse_format

_FILENAME_CHARACTERS = 255


def plain_filename(text: str) -> str:
    """Without folders, and without the characters that could disguise it where it is shown or saved."""
    shown = "".join(" " if one.isspace() else one for one in text if one.isprintable() or one.isspace())
    names = (part.strip() for part in reversed(re.split(r"[/\\]", shown)))
    return next((name for name in names if name.strip(".")), "file")[-_FILENAME_CHARACTERS:]


def _digest(text: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{64}", digest := text.lower().removeprefix("sha256:")):
        raise ValueError("It should be 64 hexadecimal digits, as sha256sum prints them.")
    return digest


def _media_type(text: str) -> str:
    if parse_format(text) is None:
        raise ValueError("It should look like application/pdf. Leave it out if you do not know it.")
    return text


class Declared(Request):
    filename: Annotated[Name, AfterValidator(plain_filename)] = required("Such as lease.pdf.")
    media_type: Annotated[Name, AfterValidator(_media_type)] | None = optional(
        "Such as application/pdf. It is checked against the content."
    )
    size: int = required("In bytes.", ge=1)
    sha256: Annotated[Name, AfterValidator(_digest)] = required("Of the bytes, in hexadecimal.")
    source: Name | None = rare("Where it came from. Other bytes from there later are a new revision.")


class Preserve(Write):
    uri: Name | None = optional("An HTTPS address on the public internet, which is fetched once.")
    upload: Declared | None = optional("Instead of uri: the file that you will PUT to upload_url.")
    text: Text | None = optional("What the file is or says, to find it by.")
    note: Name | None = rare("The ref of a note that holds the upload's text already. It is not converted.")

    @model_validator(mode="after")
    def _has_one_file(self) -> Self:
        if (self.uri is None) == (self.upload is None):
            raise ValueError("Give either uri, or upload with filename, media_type, size and sha256.")
        if self.note and self.uri:
            raise ValueError("note goes with an upload. Leave it out.")
        return self
