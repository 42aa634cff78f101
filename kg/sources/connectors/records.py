"""The base of the records that other systems send, which gain fields without notice."""

from contextlib import suppress
from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

from kg.model.errors import KgError
from kg.model.times import parse_time


def _time_or_none(value: object) -> datetime | None:
    with suppress(KgError):
        return parse_time(str(value))
    return None


LenientTime = Annotated[datetime | None, BeforeValidator(_time_or_none)]


class Foreign(BaseModel):
    model_config = ConfigDict(extra="ignore", frozen=True, defer_build=True)
