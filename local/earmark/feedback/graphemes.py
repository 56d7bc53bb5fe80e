"""How English spells its sounds."""

import re
from collections import defaultdict
from typing import NamedTuple

from earmark.corpus.lexicon import Pronunciation

# The sounds, their usual spellings, and after the bar their rare ones. A vowel takes an R that the British leave out.
# A spelling with $ ends a word or its stem, and one with + comes before a vowel letter.
_SPELLINGS = """
AA: a o ar ah aa | al au ear er ow ou oh e aw ea oa augh ough
AE: a | al au ai
AH: a e i o u ou er or ar ur our ure re r | y ai ia io iou ie ei eo eou oo oe oi ah au ea ough ir yr oar ui ua oul
AO: o a au aw or ore oar our oor augh ough | al ar oa ou oo awe aur ure aul ur ow u
AW: ou ow | ough au ao hou
AY: i y igh ie | ei ey eye ye ai ay uy eigh ui ae ais is
EH: e ea a ai | ei ie eo ay ae ue air are ere ear eir aa u ar ey aye
ER: er ir ur or ar ear ure our re r | err urr arr orr irr yr ere eur ior iar eure yrrh olo aur oar ro ru
EY: a ai ay ey eigh | e ei ea et ee aigh ae au ao er
IH: i y e a | ea ee ie ei ey ui u o ai ia ear eer ere ier
IY: e ee ea y i ie ey | ei eo ae oe ay is
OW: o oa ow oe | ough ou oh eau au ew oo ol ot eaux aoh
OY: oi oy | uoy eu aw
UH: oo u oul | o ou eu ure our oor
UW: oo u o ew ue ou ui | oe ough eu wo ieu ooh oeu ua
B: b bb | pb bh
CH: ch tch t ti+ | c cc cz tsch te+
D: d dd | ed$ t tt dh
DH: th |
F: f ff ph | gh pph v
G: g gg gu+ | gue gh c
HH: h | wh j
JH: j g dge dg ge+ gi+ | d dj gg di+ ch
K: c k ck q ch cc | qu que cq kh kk cch x g cqu
L: l ll |
M: m mm | mb mn gm mme n
N: n nn kn | gn pn mn nne
NG: ng n | ngue
P: p pp | ph
R: r rr wr | rh rrh
S: s ss c | sc ps st z sw x cc tz zz
SH: sh ti+ ci+ ssi+ si+ sci+ ce+ | ch s ss c t sch sc x
T: t tt | ed$ bt th pt d ct tte cht z
TH: th | h tth
V: v | f vv ph w
W: w wh u | o ou
Y: y | i j e u ll
Z: z zz s | ss x cz
ZH: s si+ | g ge+ j z ti+ zh
K S: x | xc
G Z: x | xh
K SH: | x xi+
G ZH: | x
HH W: wh |
T S: | z zz c
Y UW: u ew ue | eu eau iew ieu ewe ut ugh
Y UH: u | eu
Y AH: u | ure
Y ER: ure ur |
W AH: | o
W AA: | oi ois
AH L: le | l ll
AH R: | r re
AH M: | m
AH N: | n
N Y: | gn n
AY ER: | ir
IH Z: | s
"""
_LETTER_NAMES = """
b: B IY; c: S IY; d: D IY; f: EH F; g: JH IY; h: EY CH; j: JH EY; k: K EY; l: EH L; m: EH M; n: EH N; p: P IY;
q: K Y UW; r: AA R; r: AA; s: EH S; t: T IY; v: V IY; x: EH K S; y: W AY; z: Z IY; z: Z EH D;
w: D AH B AH L Y UW; w: D AH B AH Y UW
"""
USUAL, RARE = 1.0, 1.4
_CONTEXTS = {"": re.compile(""), "$": re.compile("(s|ly|ness)?(?![a-z])"), "+": re.compile("[aeiou]")}


class Reading(NamedTuple):
    phones: Pronunciation
    cost: float  # higher the rarer it is
    before: re.Pattern[str] = _CONTEXTS[""]  # what must follow the spelling


def _graphemes() -> dict[str, list[Reading]]:
    table = defaultdict(list)
    for line in _SPELLINGS.strip().splitlines():
        sounds, spellings = line.split(":")
        phones = tuple(sounds.split())
        for group, cost in zip(spellings.split("|"), (USUAL, RARE), strict=True):
            for spelling in group.split():
                letters = spelling.rstrip("$+")
                before = _CONTEXTS[spelling.removeprefix(letters)]
                table[letters].append(Reading(phones, cost + USUAL * (len(phones) - 1), before))
    for entry in _LETTER_NAMES.split(";"):
        letter, *name = entry.replace(":", "").split()
        table[letter].append(Reading(tuple(name), RARE + USUAL * (len(name) - 1)))
    return dict(table)


GRAPHEMES = _graphemes()
LONGEST = max(map(len, GRAPHEMES))
