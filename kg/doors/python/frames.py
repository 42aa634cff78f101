"""The reply of `sparql` in Python, which can become a DataFrame."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from kg.doors.python.values import Record
from kg.model import limits
from kg.model.errors import too_large, unavailable

if TYPE_CHECKING:
    import pandas

# Python types in a column -> its dtype when every cell is bound, and when some are not.
_DTYPES: dict[frozenset[type], tuple[str, str]] = {
    frozenset({int}): ("int64", "Int64"),
    frozenset({float}): ("float64", "float64"),
    frozenset({int, float}): ("float64", "float64"),
    frozenset({bool}): ("bool", "boolean"),
}


class SparqlReply(Record):
    """`rerun(**changed_arguments)` asks the same question again."""

    def __init__(self, reply: dict[str, Any], rerun: Callable[..., dict[str, Any]]) -> None:
        super().__init__(reply)
        self._rerun = rerun

    def to_pandas(self) -> "pandas.DataFrame":
        """Every row, with numbers, booleans and times typed. A truncated reply is fetched again, whole."""
        try:
            import pandas
        except ImportError:
            raise unavailable("to_pandas() needs pandas. Install kg-server[pandas].") from None
        whole = self._rerun(limit=limits.RESULT_ROWS) if self["truncated"] else self
        if whole["truncated"]:
            raise too_large(
                f"The query has more than {limits.RESULT_ROWS} rows. Read it as CSV from /sparql, "
                "which has no row limit."
            )
        times = whole.get("datatypes") or {}
        return pandas.DataFrame(
            {
                column: _series([row[index] for row in whole["rows"]], times.get(column))
                for index, column in enumerate(whole["columns"])
            }
        )


def _series(values: Sequence[Any], time_type: str | None) -> "pandas.Series[Any]":
    """A column that its dtype cannot hold, such as a date before the year 1, stays as it came."""
    import pandas

    types = frozenset(type(value) for value in values if value is not None)
    try:
        if time_type:
            zoned = time_type == "xsd:dateTime"
            return pandas.to_datetime(pandas.Series(values), format="ISO8601", utc=zoned)
        if dtypes := _DTYPES.get(types):
            return pandas.Series(values, dtype=dtypes[None in values])
    except (ValueError, OverflowError, TypeError):
        pass
    return pandas.Series(values, dtype=None if types == {str} else object)
