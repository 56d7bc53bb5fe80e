"""The American spellings under which CMUdict may list a British word."""

import re
from collections.abc import Iterator

_CHANGES = [
    (r"(?<=..)our", "or"),  # colour
    (r"(?<=..[iy])s(?=e|ing|abl|ation|ance|ant)", "z"),  # organise, analyse
    (r"(?<=[bghtv])re", "er"),  # centre, theatregoer
    (r"(?<=[bghtv])r(?=ed|ing|ab)", "er"),  # centred
    (r"[ao]e(?=[a-z]{2}|a)(?!ro)", "e"),  # anaemia, foetus
    (r"(?<=..[aeiou])ll(?=[aeioy])", "l"),  # travelling
    (r"(?<=[aio])l(?=s?$|ment|ful)", "ll"),  # enrol, skilful
    (r"(?<=[cft]en)c", "s"),  # defence
    (r"(?<=og)ue(?=s?$)", ""),  # analogue
    (r"(?<=gram)me", ""),
    (r"(?<=[gkz])e(?=ment|abl|ing)", ""),  # judgement, likeable
    (r"(?<=m)oul(?=[dt])", "ol"),  # mould
    (r"(?<=pl)ough", "ow"),
    (r"^sc(?=ept)", "sk"),
    (r"(?<=sul)ph", "f"),
    (r"(?<=ra)ught", "ft"),
    (r"(?<=che)qu(?:e(?=s?$|b))?", "ck"),
    (r"(?<=gr)ey", "ay"),
    (r"(?<=prac)tis", "tic"),
    (r"(?<=^co)s(?=[iy])", "z"),
    (r"(?<=[el])xion", "ction"),
    (r"gaol", "jail"),
    (r"(?<=art)e(?=fact)", "i"),
    (r"(?<=omelet)te", ""),
    (r"^en(?=quir)", "in"),
]


def american_spellings(spelling: str) -> Iterator[str]:
    """With one change, and then with two. Most are not words, so the caller looks each up."""
    once = list(_changed(spelling))
    yield from once
    for changed in once:
        yield from _changed(changed)


def _changed(spelling: str) -> Iterator[str]:
    for pattern, american in _CHANGES:
        for found in re.finditer(pattern, spelling):
            yield spelling[: found.start()] + american + spelling[found.end() :]
