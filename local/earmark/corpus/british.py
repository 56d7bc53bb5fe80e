"""Standard British English from CMUdict's American, by rule. Capitals name Wells's lexical sets."""

import re

from earmark.corpus.sound_rules import SAME, VOWEL, Rule, apply_rules

# Words that follow no rule: how the spelling starts ($ ends it), the American sounds, then the British ones.
# Of those, = keeps the American.
_ONE_OFFS = """
address: ^AE1 D R EH2 > AH0 D R EH1
adult: ^AH0 D AH1 > AE1 D AH0 | =
advertisement: AE[12] D V ER0 T AY[12] Z > AH0 D V ER1 T IH0 S
again: G EH1 N > = | G EY1 N
aluminum|aluminium: AH0 L UW1 M (IH|AH)0 N > AE2 L Y AH0 M IH1 N IY0
amen$: ^EY > AA
anti|semi|multi: (?<=[TM] )AY[02] > IY0
asia: ZH > = | SH
ate$: EY1 > = | EH1
(any|no|some|every)body: B (AH|AA)[02] D > B AA2 D | B AH0 D
because$: K (AH|AA)1 Z > K AO1 Z | K AH0 Z
been$: (IH|AH)1 > IY1 | IH0
beta$|theta$|zeta$: EY1 > IY1
borough|thorough: OW[02] > AH0
buoy: UW1 IY0 > OY1
cafe$|ballet|buffet: ^([KB]) (AH|AE)0 ([FL]) EY1 > \\1 AE1 \\3 EY2 | =
clerk|derby|berkeley|berkshire: ER1 > AA1
comrade: AE2 > EY2
controvers(y|ies): AA1 N T R AH0 V ER2 > = | AH0 N T R AA1 V AH0
data|status: AE1 > EY1 | AA1
depot: IY1 > EH1
direct: ^D (ER0|IY0 R|IH0 R) > = | D AY0 R
docile: AA1 > OW1
dynast|privacy|vitamin: AY1 > IH1 | =
either$|neither$: IY1 > AY1 | =
epoch: ^EH1 P AH0 > IY1 P AA2
era$: ^EH1 > IH1
evolution: ^EH2 > IY2 | =
falcon: AE1 > AO1 | =
figur: G Y ER0 > G ER0
fillet: AH0 L EY1 > IH1 L IH0 T
from$|of$|wasn't|what|somewhat: AH([12]) > AA\\1
garage: ER0 AA1 ZH > AE1 R AA2 ZH | AE1 R IH0 JH
geyser: AY1 > IY1
glacier: EY1 SH > AE1 S IY0 | EY1 S IY0
herb(s|al|alist|icides?|ivores?)?$: ^ER > HH ER
hover: AH1 > AA1
hurricane: EY2 > AH0 | =
inquir(y|ies)|enquir(y|ies): ^IH1 N K W ER0 > IH0 N K W AY1 R
issu|tissue: SH UW > = | S Y UW
jaguar: G W AA2 R > G Y UW0 ER0
laborator: AE1 B (ER0|R AH0) T > AH0 B AA1 R AH0 T
leisure: IY1 > EH1
lever: EH1 > IY1
lieutenant: L UW0 > L EH0 F
mafia|pasta|taco|kebab|milan$|vietnam: AA1 > AE1 | =
massage: AH0 S AA1 > AE1 S AA2
medicine: D AH0 S > D S | =
migraine: AY1 > IY1 | =
mobile: (AH0|IY2) L > AY2 L
mom$|moms$|mommy: AA1 > AH1 | =
moscow: AW2 > OW2
m(o)?ustache: AH1 S T AE2 > AH0 S T AA1
nephew: F > = | V
niche: IH1 CH > IY1 SH
often: F AH0 > = | F T AH0
oregano: ER0 EH1 G AH0 > AO2 R IH0 G AA1
pajama|pyjama|banana|khaki|morale$|sahara|soprano|nevada: (AE|EH)1 > AA1
patent|patriot|patroni: (AE|EY)1 > AE1 | EY1
premier: (IH|IY|EH)0 M IH1 R > EH1 M IY0 ER0
process|progress: ^P R AA1 > P R OW1
produce$: OW1 > AA1
restaurant: T (ER0|R) AA2 N T > T R AA2 N T | T R AA2 N
rout(e|ing): AW1 > UW1
saint$|st$: EY1 > = | AH0
schedul|reschedul|unschedul: S K EH > SH EH | =
shone$: OW1 > AA1
squirrel|syrup|stirrup: ER1 > IH1 R
tomato: EY1 > AA1
tuna$: T UW1 > T Y UW1
vase: EY1 [SZ] > AA1 Z
version|excursion|diversion|conversion: ZH > SH | =
weren't: ER1 AH0 > ER1
with$|within$|without$|booth: TH > DH
wrath: AE1 > AA1
yacht: AA1 > AO1 | =
yogh?urt: OW1 > AA1
z$|z's$: IY1 > EH1 D
zebra|zenith: IY1 > EH1 | =
"""
_ONE_OFF_ROWS = [line.split(": ") for line in _ONE_OFFS.strip().splitlines()]
_ANY_ONE_OFF = re.compile("|".join(spelling for spelling, _ in _ONE_OFF_ROWS))

_ENDINGS = [
    Rule(r"([aeo]ry|[aeo]ries|berry|berries)$", r"(EH|AO)2 R(?= IY\d( Z)?$)", ["AH0 R", "R"]),  # secretary
    Rule(r"([ae]ry|[ae]ries|ory|ories)$", r"(?<=[TDVBK] )ER0(?= IY\d( Z)?$)", [SAME, "R"]),  # history
    Rule(r"mon(y|ies)$", r"OW2(?= N IY)", ["AH0"]),  # ceremony
    Rule(r"ative(s|ly)?$", r"EY2(?= T IH0 V)", ["AH0", SAME]),  # qualitative
    Rule(r"[^b]iles?$", r"(AH|IH)0(?= L( Z)?$)", ["AY2"]),  # fertile
    Rule(r"i[sz]ation", r"(AH|IH)0(?= Z EY1)", ["AY0", SAME]),
]
_BEFORE_R_AND_VOWEL = [
    Rule(r"arr[aeiouy]", rf"EH([12])(?= R {VOWEL})", [r"AE\1"]),  # marry
    Rule(r"(?<!e)ar(a|o|i(?!ng|ous|e|ly|an|a|um)|ent(?<=pparent))", rf"EH(1)(?= R {VOWEL})", [r"AE\1", SAME]),
    Rule(r"^(par[ao]|char|guar|bar[io]|mar[ai])", rf"EH(2)(?= R {VOWEL})", [r"AE\1"]),  # paradox
    Rule(
        r"^(?!furr[yi]|blur).*urr(?!ing|ed)|worr|(c|n|fl)our[ai]|orough", rf"ER([12])(?= {VOWEL})", [r"AH\1 R"]
    ),  # hurry
    Rule(r"", r"IY([12])(?= R\b)", [r"IH\1"]),  # mirror, hero, and NEAR
]
# The older words have the long vowel, and the newer do not: class and classic, pass and passive.
_BATH = (
    r"aft|(?<!di)staff|giraffe|laugh|draught|graph(s|ed|ing)?$|half|halve|calf|calve|rather|lather"
    r"|(b|p)ath(?!e|o|y)|(br|cl|gl|gr|p)ass(?!ic|if|iv|ion|eng|at|ag)|ask(?<!alask)|asp(?<!^asp)|raspberr"
    r"|(bl|c|f|l|m|p|v|gh|contr)ast(?!ic|if|el|a$|ron|rat|od|id)|nast[yi]|disast|plaster"
    r"|(d|ch|gl|l|fr|pr|tr|st|adv|enh)anc(e|ing)|answer|(br|bl|r)anch|avalanche"
    r"|(ch|gr|pl|sl)ant|advantage|aunt|can't|shan't|(comm|dem|rem|reprim)and|slander|sample|example|alexand"
)
_YOD = [
    Rule(r"t(u|ew|eu)", r"\bT (?:Y )?(U[WH]\d)", [r"T Y \1", r"CH \1"]),  # tune
    Rule(r"d(u|ew|eu)", r"\bD (?:Y )?(U[WH]\d)", [r"D Y \1", r"JH \1"]),  # duty
    Rule(r"^(dur|endur)", r"\bD ER1", ["D Y UH1 R"]),
    Rule(r"n(u|ew|eu)|thus", r"\b(N|TH) (U[WH]\d)", [r"\1 Y \2"]),  # new
    Rule(r"sum(e|ing)|pursu", r"\b([SZ]) (UW\d)", [r"\1 Y \2"]),  # assume
]
_NO_VOWEL_NEXT = rf"\b(?! {VOWEL})"
_NON_RHOTIC = [
    Rule(r"", rf"\b((?:IH|EH)[12]) R{_NO_VOWEL_NEXT}", [r"\1 AH0", r"\1"]),  # NEAR, SQUARE
    Rule(r"", rf"\bU[HW](\d) R{_NO_VOWEL_NEXT}", [r"UH\1 AH0", r"AO\1"]),  # CURE
    Rule(r"", rf"\b(A[YW]\d) R{_NO_VOWEL_NEXT}", [r"\1 AH0"]),  # fire, hour
    Rule(r"", rf"(?<=\d) R{_NO_VOWEL_NEXT}", [""]),  # START, NORTH
    Rule(r"", rf"ER0(?= {VOWEL})", ["AH0 R"]),  # around
    Rule(r"expert|verts?$|search|work|burg|bird|burn|turn|shirt|skirt|birth|word", r"ER0(?= [^Z])", ["ER2", "AH0"]),
    Rule(r"", r"ER0", ["AH0"]),  # lettER
]
_VOWEL_LETTERS = re.compile(r"(?P<rounded>(?:(?<=w)|(?<=wh)|(?<=qu))a|au(?!nt)|a(?=w|ll|lk))|(?!(?<=q)u)[aeiouy]+")


def british(word: str, american: str, short_bath: bool) -> dict[str, int]:
    """The word's British forms, with their ranks.

    With `short_bath`, "dance" may also keep the vowel of "trap", as in northern England and Australia.
    A vowel may follow the word, so a final R may be sounded.
    """
    bath = Rule(_BATH, r"AE([12])(?= (F|V|TH|DH|S|N|M P)\b)", [r"AA\1", SAME] if short_bath else [r"AA\1"])
    forms = apply_rules([*_one_offs(word), *_ENDINGS, *_BEFORE_R_AND_VOWEL, *_YOD], word, {american: 0})
    forms = {new: rank + extra for form, rank in forms.items() for new, extra in _lot(word, form).items()}
    forms = apply_rules([bath, *_NON_RHOTIC], word, forms)
    if american.endswith((" R", "ER0")):
        usual = [form for form, rank in forms.items() if rank == 0]
        forms |= {re.sub(r"(?<=[IEU]H[12]) AH0$", "", form) + " R": 1 for form in usual}
    return forms


def _one_offs(word: str) -> list[Rule]:
    rules = []
    for spelling, change in _ONE_OFF_ROWS if _ANY_ONE_OFF.match(word) else ():
        if re.match(spelling, word):
            sound, outcomes = change.split(" > ")
            rules.append(Rule("", sound, outcomes.replace("=", SAME).split(" | ")))
    return rules


def _lot(word: str, form: str) -> dict[str, int]:
    """LOT and CLOTH have a short rounded vowel, between ARPAbet's AO and AA. Only spelling tells them from PALM."""
    spelt = [
        found for found in enumerate(_VOWEL_LETTERS.finditer(word)) if re.search("o|a(?![iy])(?<!ea)", found[1][0])
    ]
    phones = form.split()
    vowels = [place for place, phone in enumerate(phones) if phone[-1].isdigit()]
    rounded, unrounded = phones.copy(), phones.copy()
    for syllable, place in enumerate(vowels):
        before_coda_r = phones[place + 1 : place + 2] == ["R"] and place + 2 not in vowels
        if not spelt or phones[place][:2] not in ("AA", "AO") or before_coda_r:
            continue
        letters = min(spelt, key=lambda found: abs(found[0] - syllable))[1]
        if phones[place][:2] == "AA":
            is_lot = "o" in letters[0] or bool(letters["rounded"])
        else:
            is_lot = letters[0] == "o" and phones[place + 1 : place + 2] != ["R"]
        if is_lot:
            rounded[place], unrounded[place] = "AO" + phones[place][2], "AA" + phones[place][2]
    return {" ".join(unrounded): 1, " ".join(rounded): 0}
