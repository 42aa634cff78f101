"""A cross-encoder, which reads a question and a passage together and so judges them better than vectors."""

from collections.abc import Sequence

from kg.model.settings import Settings
from kg.recall.model_service import QUESTION_WAITS_SECONDS, ModelService, Stage, reason_of
from kg.recall.onnx_network import OnnxNetwork


class Reranker(ModelService):
    def __init__(self, settings: Settings) -> None:
        self._network: OnnxNetwork | None = None
        super().__init__("reranker", settings.reranker)

    def scores(self, question: str, passages: Sequence[str]) -> list[float] | None:
        self._wait_while_loading(QUESTION_WAITS_SECONDS)
        if (network := self._network) is None:
            return None
        try:
            scores = [_log_odds(network, question, passage) for passage in passages]
        except Exception as error:
            self._failure = reason_of(error)
            return None
        self._failure = None
        return scores

    def degraded(self) -> list[str]:
        if self._stage is Stage.READY and self._failure:
            return [f"The last question's hits were not reranked ({self._failure})."]
        return self._why_missing("Hits are not reranked")

    def _load(self) -> None:
        files = self._files()
        with self._working:
            if not self._closing.is_set():
                network = OnnxNetwork(files)
                _log_odds(network, "When does a network of another sort fail?", "Before the first question.")
                self._network, self._failure = network, None
                self._enter(Stage.READY)

    def _unload(self) -> None:
        self._network = None


def _log_odds(network: OnnxNetwork, question: str, passage: str) -> float:
    """A model gives one logit, or one for "no" and one for "yes"."""
    logits = network.run((question, passage), network.outputs[0]).ravel()
    if len(logits) > 2:
        raise ValueError("it gives vectors and not a score, so it is no cross-encoder")
    return float(logits[-1] - logits[:-1].sum())
