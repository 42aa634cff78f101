"""Seeded ways to spoil valid input: by a little, and by a great deal."""

import re

AWKWARD = [
    *"\0\x1b\x7f\x85\r\n\t \xa0\u2028\ufeff\u202e\u0301\uffff\ud800\udc80😀ßİ²٣",
    *"\"'`\\#%&*,-./:;<=>?@[]^_{|}()$",
    *(
        '"""',
        "```",
        "---\n",
        "[[",
        "]]",
        "-->",
        "\\u",
        "\\uD800",
        "\\U0011FFFF",
        "\\u0000",
        "&#0;",
        "%00",
        "%ff",
    ),
    *("null", "true", "[]", "{}", '""', "NaN", "Infinity", "!!binary ", "&a ", "*a "),
]
NUMBERS = ["0", "-1", "1e999", "1e-999", str(2**31), str(2**63), "9" * 400, "9" * 5_000, "٣", "²"]
TIMES = [
    "0000",
    "0001-01-01T00:00:00+23:59",
    "9999-12-31T23:59:59.999999-23:59",
    "9999-12-31",
    "0001",
    "9999",
]
_RUNS = [*" \t\n([{<*_`\"'\\#-a1.,:|", "[[", "a ", "- ", "> ", "a:", "<a>", '{"a":', "NOT ", "\u0301"]
_TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)
_NUMBER = re.compile(r"\d{4}-\d\d-\d\d(?:T[\d:.]+Z?)?|\d+")
_STRING = re.compile(r'"[^"\n]*"')


def encoded(text):
    """Half a surrogate pair becomes bytes that are not UTF-8."""
    return text.encode(errors="surrogatepass")


def mutated(random, sample):
    for _ in range(random.choice([1, 1, 2, 4])):
        sample = random.choice(_MUTATIONS)(random, sample)
    return sample


def swollen(random, sample, characters):
    """With one long run, which makes a parser recurse or a regular expression backtrack."""
    tokens = _TOKEN.findall(sample)
    place = random.randrange(len(tokens) + 1)
    own = "".join(tokens[place : place + random.randint(1, 3)])
    unit = own if own and random.random() < 0.4 else random.choice(_RUNS)
    ending = random.choice(["".join(tokens[place:])] * 2 + ["!"])
    return "".join(tokens[:place]) + unit * ((characters - len(sample)) // len(unit)) + ending


def _edit(replacement):
    def mutate(random, text):
        tokens = _TOKEN.findall(text) or [""]
        start = random.randrange(len(tokens))
        end = start + random.choice([1, 1, 1, 2, 8])
        return "".join([*tokens[:start], *replacement(random, tokens[start:end], tokens), *tokens[end:]])

    return mutate


def _replace(pattern, replacements):
    def mutate(random, text):
        found = random.choice(list(pattern.finditer(text)) or [None])
        return text[: found.start()] + random.choice(replacements) + text[found.end() :] if found else text

    return mutate


def _shuffle_lines(random, text):
    lines = text.split("\n")
    return "\n".join(random.choices(lines, k=len(lines)))


_MUTATIONS = [
    _edit(lambda random, chosen, tokens: []),
    _edit(lambda random, chosen, tokens: chosen * 2),
    _edit(lambda random, chosen, tokens: [random.choice(tokens)]),
    _edit(lambda random, chosen, tokens: [random.choice(AWKWARD)]),
    _edit(lambda random, chosen, tokens: [random.choice(AWKWARD), *chosen]),
    _replace(_NUMBER, NUMBERS + TIMES),
    _replace(
        _STRING, ['""', '" "', '"\\ud800"', '"\\u0000"', f'"{"a" * 3_000}"', "null", "7", "[]", "{}", "[[1]]"]
    ),
    _shuffle_lines,
    lambda random, text: text[: random.randint(0, len(text))],
]


def awkward_values(value):
    """What could stand in its place in a request."""
    if value is None or isinstance(value, bool):
        return [not value]
    if isinstance(value, int | float):
        return [0, -1, 0.5, 2**31, 2**63, 10**400, 1e308]
    if isinstance(value, str):
        around = [f"{value}{odd}" for odd in ("\0", "\ud800", "\uffff", '" }', "\\", "\n", "%", "/")]
        return ["", "\0", "😀", "_", "*", "a" * 199, "é" * 1_999, "9" * 400, "commits/0", *around, *TIMES]
    return [type(value)(), [value], [value, value] if isinstance(value, dict) else value * 2]


def with_one_awkward(value):
    """Each copy in which one part, at any depth, is awkward."""
    if isinstance(value, dict):
        for name, part in value.items():
            yield from (value | {name: one} for one in [*awkward_values(part), *with_one_awkward(part)])
    elif isinstance(value, list) and value:
        yield from ([one, *value[1:]] for one in [*awkward_values(value[0]), *with_one_awkward(value[0])])
