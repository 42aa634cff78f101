"""How a prohibition is worded. A false alarm only keeps a text whole, so the patterns lean that way."""

import re

_NOT = r"(?:\s?not|n?'t)"
_CLAUSE_START = r"(?: ^[\W\d]{0,8} | [.!:;,(\u2013\u2014-]\W{0,4} )"
"""An order leads its clause, where a statement has its subject first."""

_ANYWHERE = {
    "English": rf"""(?:must|shall|should|ought){_NOT} | shan't | may\ not
        | (?<!\bI\ )(?<!\bI've\ )(?: can{_NOT} | never | do\ not | don'?t | avoid(?:ed)? )
        | forbid(?:s|den)? | prohibit(?:s|ed)? | banned | disallowed | off[- ]limits | refrain\sfrom
        | (?:not|\w+n't)\s(?:allowed|permitted|authori[sz]ed|supposed\sto|safe\sto|an\soption)
        | (?:under|in|on|at)\sno\s(?:circumstances?|account|time|case) | unsafe\sto | better\snot
        | (?:sure|careful|remember|is|are)\snot\sto | (?:no\sone|nobody)\s(?:may|must|should|can)
        | (?:stay|keep)\s(?:away\sfrom|off|out\sof) | (?-i:NEVER|DO\ NOT)
        | (?:please|and|but|so)\ (?: no\ \w+ing | stop\ \w+ing
            | no\ [\w-]+\ (?:on|to|in|during|after|before|without|until) )""",
    "Spanish and Portuguese": r"""nunca | jam[aá]s | proh?ibid[oa]s? | proh?[ií]be | ev[ií]t(?:a|e|en|em|ar)
        | n[oaã]o?\ (?:se\ )?(?:debe\w* | deve\w* | puede\w* | pode\w* | permite | hay\ que)
        | n[oaã]o?\ (?:est[aá]|é)\ permitid[oa] | (?:bajo|en)\ ning[uú]n\ (?:concepto|caso)""",
    "French": r"""(?:ne\ |n')(?:[\w']+\ ){0,3}(?:pas|jamais|plus|rien|aucune?) | interdi(?:te?s?|ction)
        | [ée]vite[rz] | d[ée]fense\ d | en\ aucun\ cas""",
    "Italian": r"""vietat[oaie] | proibit[oaie] | evita(?:re|te)
        | non\ (?:si\ )?(?:dev\w+ | dovete | puoi | può | potete | bisogna | \w+\ mai)""",
    "German": r"""nie(?:mals)? | verboten | untersagt | vermeide[nt]? | keinesfalls | auf\ keinen\ Fall
        | (?:darf(?:st)?|dürf(?:en|t)|soll\w*|bitte)\ (?:[\w-]+\ ){0,6}(?:nicht|kein\w*)
        | nicht\ (?:[\w-]+\ ){0,3}\w+(?:en|ern|eln)(?=[.!]|$) | nicht\ (?:erlaubt|gestattet|zulässig)
        | nicht(?=[^.!?\n]{0,60}!)""",
    "Dutch": r"""nooit | verboden | vermijd | niet\ toegestaan
        | (?:mag|mogen)\ (?:\w+\ ){0,6}(?:niet|geen)""",
    "Danish, Norwegian and Swedish": r"aldrig? | forbudt | förbjudet | (?:får|må)\ (?:inte|ikke)",
    "Polish and Czech": r"nigdy | nikdy | zabronion\w+ | zak[aá]z\w* | unikaj\w* | nesmí\w*",
    "Russian and Ukrainian": r"""нельзя | запрещ\w+ | никогда | избега\w+ | заборон\w+ | ніколи
        | не\ (?:следует|надо|нужно|стоит|долж\w+|можна|\w+(?:й|ть|ти|[йиіь]те)(?:с[яь])?)""",  # noqa: RUF001
    "Turkish": r"asla | yasak\w* | sakın | \w{2,30}m(?:ayın|eyin)(?:ız|iz)?",  # noqa: RUF001
    "Indonesian": r"jangan | dilarang | tidak\ boleh",
    "Vietnamese": r"đừng | cấm | không\ được",
    "Arabic": r"ممنوع | يُ?منع | لا\ (?:يجوز|ت\w+)",
}
_LEADING_A_CLAUSE = {
    "English": r"no\ \w+ing | no\ [\w-]+\ (?:on|to|in|during|after|before|without|until) | stop\ \w+ing",
    # An order in the subjunctive or the infinitive. English has nouns that end alike, hence the word after.
    "Spanish": r"""(?:por\ favor\ )?no\ (?: (?:me|te|se|l[aeo]s?|nos)\ \w+
        | \w+(?:[ae][sn]?|[aei]r|[áé]is)
          \ (?:el|l[ao]s?|una?|est[aeo]s?|es[aeo]s?|nada|ning\w+|en|sin|con|al|del?)
        | hagas | toques | borres | elimines | reinicies | uses | utilices | cambies | modifiques | ejecutes
        | compartas | subas | env[ií]es | olvides | despliegues )""",
    "Portuguese": r"(?:por\ favor\ )?n[aã]o\ \w+",
    "Italian": r"mai | non\ \w+(?:[aei](?:re|te)|rl[aeio])",
    "Russian and Ukrainian": r"не\ \w+[иі]",
}
_WITHOUT_WORD_BOUNDARIES = {
    "Japanese": r"""禁止 | 厳禁 | [てで]は(?:いけ|なら|なり|だめ|ダメ) | ないで | ないこと
        | るな(?:[。\uff01!]|$) | 避け[てる] | べきで[はな] | べからず | できません""",
    "Chinese": r"""不要 | 不得 | 不[能可准许許] | 不[应應][该該当當] | 不允[许許]
        | [严嚴]禁 | [请請切]勿 | 避免 | 千万别""",
    "Korean": r"금지 | 지\ ?[마말] | 면\ 안\ ?[되돼됩된]",
    "Hindi": r"(?<!\S)(?:मत|मना|निषिद्ध)\s | न(?:हीं)?\ करें",
    "Thai": r"ห้าม | อย่า(?!ง)",
}

_PROHIBITION = re.compile(
    rf"""\b(?: {"|".join(_ANYWHERE.values())} )\b
    | {_CLAUSE_START} (?: {"|".join(_LEADING_A_CLAUSE.values())} )\b
    | {"|".join(_WITHOUT_WORD_BOUNDARIES.values())}""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_EMPHASIS = re.compile(r"\*+|\b_+|(?<!_)_++\b")
_SPACES = re.compile(r"[^\S\n]+")


def forbids(text: str) -> bool:
    plain = _SPACES.sub(" ", _EMPHASIS.sub("", text)).replace("\u2019", "'")
    return bool(_PROHIBITION.search(plain))
