"""Names blank nodes after what is said of them.

So loading a file twice adds nothing, and loading an edited ontology replaces only what has changed.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

# In N-Quads. A literal is matched only so that the text inside it is passed over.
_LITERAL_OR_BLANK = re.compile(rb'"(?:[^"\\]|\\.)*+"|(?<![^ \n])(_:[^ ]+)')


def relabelled(lines: Sequence[bytes], ontology: str | None) -> list[bytes]:
    """`lines` are N-Quads. Only versions of one ontology share blank nodes; other files never do."""
    labels = {index: found for index, line in enumerate(lines) if b"_:" in line and (found := _labels(line))}
    if not labels:
        return list(lines)
    salt = ontology.encode() if ontology else _digest(_numbered(lines))
    result, seen = list(lines), Counter[bytes]()
    for indexes in _connected(labels):
        group = [lines[index] for index in indexes]
        shape = _digest(_numbered(group))
        seen[shape] += 1
        prefix = b"b%sn" % _digest([salt, shape, b"%d" % seen[shape]])
        for index, line in zip(indexes, _numbered(group, prefix), strict=True):
            result[index] = line
    return result


def _labels(line: bytes) -> list[bytes]:
    return list(filter(None, _LITERAL_OR_BLANK.findall(line)))


def _digest(parts: Iterable[bytes]) -> bytes:
    return hashlib.sha256(b"\n".join(parts)).hexdigest()[:20].encode()


def _numbered(lines: Iterable[bytes], prefix: bytes = b"b") -> list[bytes]:
    numbers: dict[bytes, int] = {}

    def renamed(match: re.Match[bytes]) -> bytes:
        return b"_:%s%d" % (prefix, numbers.setdefault(match[1], len(numbers))) if match[1] else match[0]

    return [_LITERAL_OR_BLANK.sub(renamed, line) if b"_:" in line else line for line in lines]


def _connected(labels: dict[int, list[bytes]]) -> Iterable[list[int]]:
    """The numbers of the lines that blank nodes tie together, each group in order."""
    parents: dict[bytes, bytes] = {}

    def root(label: bytes) -> bytes:
        while (parent := parents.setdefault(label, label)) != label:
            parents[label] = parents[parent]
            label = parents[label]
        return label

    for first, *others in labels.values():
        for other in others:
            parents[root(other)] = root(first)
    groups = defaultdict(list)
    for index, found in labels.items():
        groups[root(found[0])].append(index)
    return groups.values()
