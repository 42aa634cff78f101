"""The public recall sets as `remember` payloads and questions, and the measure taken on them.

Each turn or passage is one note, and each conversation, page or corpus has a store of its own.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean
from typing import Any

_LOCOMO_ANSWERABLE = {1, 2, 3, 4}
_LOCOMO_TURN = re.compile(r"D\d+:\d+")
_BATCH = 1_000


@dataclass(frozen=True)
class Question:
    text: str
    evidence: frozenset[str]


@dataclass(frozen=True)
class Corpus:
    name: str
    notes: Sequence[dict[str, Any]]
    """`remember` payloads. Each has the id that evidence uses in `metadata.id`."""
    questions: Sequence[Question]

    def batches(self) -> Iterator[list[dict[str, Any]]]:
        for start in range(0, len(self.notes), _BATCH):
            yield list(self.notes[start : start + _BATCH])


def evidence_found(question: Question, hits: Sequence[Mapping[str, Any]], k: int) -> float:
    """The share of the question's evidence among the first `k` hits. Any hit takes a slot."""
    found = {(hit.get("metadata") or {}).get("id") for hit in hits[:k]}
    return len(question.evidence & found) / len(question.evidence)


def recall_at_k(shares: Iterable[float]) -> float:
    """The mean of `evidence_found` over all questions, in percent."""
    return 100 * fmean(shares)


def locomo(data: Path) -> list[Corpus]:
    return [_conversation(sample) for sample in _read(data, "locomo5.json")]


def _conversation(sample: dict[str, Any]) -> Corpus:
    conversation = sample["conversation"]
    notes = [
        _turn(turn, session, conversation[f"{session}_date_time"])
        for session, turns in conversation.items()
        if isinstance(turns, list)
        for turn in turns
    ]
    known = {note["metadata"]["id"] for note in notes}
    questions = [
        Question(qa["question"], evidence)
        for qa in sample["qa"]
        if qa["category"] in _LOCOMO_ANSWERABLE
        # A few entries hold several ids, or one that no turn has.
        and (evidence := frozenset(_LOCOMO_TURN.findall(" ".join(qa["evidence"]))) & known)
    ]
    return Corpus(sample["sample_id"], notes, questions)


def _turn(turn: dict[str, Any], session: str, time: str) -> dict[str, Any]:
    return {
        "text": f"{turn['speaker']}: {turn['text']} {turn.get('blip_caption', '')}".strip(),
        "author": turn["speaker"],
        "conversation": session,
        "observed_at": datetime.strptime(time, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC).isoformat(),
        "metadata": {"id": turn["dia_id"]},
    }


def hotpotqa(data: Path) -> list[Corpus]:
    notes = [
        {"text": "".join(sentences), "title": title, "metadata": {"id": title}}
        for title, sentences in _read(data, "hotpotqa_train_corpus.json").items()
    ]
    questions = [
        Question(item["question"], frozenset(title for title, _ in item["supporting_facts"]))
        for item in _read(data, "hotpotqa_train.json")
    ]
    return [Corpus("hotpotqa", notes, questions)]


def timeqa(data: Path) -> list[Corpus]:
    return [_page(page) for page in _read(data, "timeqa_train100.json")]


def _page(page: dict[str, Any]) -> Corpus:
    """Its first paragraph is its title. Equal paragraphs are one note, so the text serves as the id."""
    paragraphs = page["paras"]
    notes = [
        {"text": text, "title": paragraphs[0], "metadata": {"id": text}}
        for text in dict.fromkeys(paragraphs)
        if text.strip()
    ]
    questions = [
        Question(text, evidence)
        for text, answers in page["questions"]
        if (evidence := frozenset(paragraphs[one["para"]] for one in answers if one["answer"]))
    ]
    return Corpus(page["index"], notes, questions)


def _read(data: Path, name: str) -> Any:
    return json.loads((data / "recall" / name).read_bytes())
