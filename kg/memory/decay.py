"""An insight that its reader has not used for a while is demoted, until they use it again."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import cached_property

from kg.memory.asides import Aside
from kg.memory.lineage import recorded_at
from kg.operations.call import Call
from kg.storage.view import View


class Decay:
    def __init__(self, call: Call, view: View) -> None:
        self._call, self._view = call, view

    @cached_property
    def _recalls(self) -> Mapping[str, tuple[int, datetime]]:
        prefix = self._view.iris.record("insights", "").value
        return self._call.services.usage.recalls(self._call.caller.user, prefix)

    def uses(self, insight: Aside) -> tuple[int, datetime | None]:
        """How many, and the last. Only that one is kept, so at an earlier time there are none."""
        found = self._recalls.get(insight.iri.value)
        return found if found and found[1] <= self._view.clocks.at else (0, None)

    def has_demoted(self, insight: Aside) -> bool:
        since = self.uses(insight)[1] or recorded_at(self._view, insight.triples)
        return self._view.clocks.at - since >= timedelta(days=self._call.services.settings.insight_days)
