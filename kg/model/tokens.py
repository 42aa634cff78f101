"""How much of a context window a text takes."""

import re

_PIECE = re.compile(r"([A-Z]?[a-z]+)|(\s+)|(.)", re.DOTALL)
_LETTERS_PER_TOKEN = 3


def estimate_tokens(text: str) -> int:
    """Meant to err high, so that a budget holds whichever tokenizer the reader uses.

    A word counts a token for every three letters. Capitals, digits and signs count one each, and other
    scripts one for each byte of UTF-8, which is the most that a byte-level tokenizer can need.
    """
    tokens = 0
    for word, space, other in _PIECE.findall(text):
        if word:
            tokens += -(-len(word) // _LETTERS_PER_TOKEN)
        elif space != " ":
            tokens += len((space or other).encode())
    return tokens
