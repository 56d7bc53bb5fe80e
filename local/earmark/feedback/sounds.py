"""The sounds of English as a learner meets them: in everyday words, with a tip on how to make each."""

from typing import NamedTuple

from earmark.corpus.ipa import phone_ipa
from earmark.corpus.phones import base_phone

# The examples have the sound in British and American English alike. A tip follows "for /x/ as in ...,".
_TABLE = """
AA  father calm car    | open your mouth wide, and keep your tongue low and back
AE  cat hand apple     | drop your jaw, spread your lips and keep your tongue low and forward
AH  cup sun bus        | half open your mouth, relax your lips and keep it short
AH0 about sofa support | relax your whole mouth, and keep it short and weak
AO  saw law talk       | drop your jaw, round your lips a little and pull your tongue back
AW  now house out      | start with your mouth wide open, then round your lips
AY  my time five       | start with your mouth wide open, then close it towards a smile
EH  bed ten red        | half open your mouth, keep your tongue forward and do not let it move
ER  bird turn her      | hold your tongue in the middle of your mouth, touching nothing, and keep it long
ER0 teacher water over | keep it short and weak, with your tongue in the middle of your mouth
EY  day make rain      | start with your mouth half open, then close it towards a smile
IH  sit big fish       | relax your lips and tongue, and keep it short
IY  see eat green      | spread your lips as in a smile, with your tongue high and forward
OW  go home boat       | start with your mouth half open, then round your lips more and more
OY  boy coin toy       | start with round lips, then spread them towards a smile
UH  book good put      | round your lips only a little, and keep it short
UW  food blue moon     | push your lips forward into a small circle, and hold it
B   bag baby job       | close your lips, then open them with your voice on and no puff of air
CH  chair cheese watch | stop the air with your tongue just behind the ridge above your teeth, then let it out as "sh"
D   day dog red        | tap the tip of your tongue on the ridge behind your top teeth, with your voice on
DH  this mother they   | put the tip of your tongue between your teeth, and let it buzz with your voice
F   fish five leaf     | rest your top teeth on your lower lip and blow, with no voice
G   go game big        | press the back of your tongue against the roof of your mouth, then let go with your voice on
HH  hat home hello     | breathe out gently through an open mouth, as if to mist a mirror
JH  jump juice age     | put your tongue where it is for "ch", and let go with your voice on
K   key cat back       | press the back of your tongue against the roof of your mouth, then let go with a puff of air
L   leg light ball     | press the tip of your tongue behind your top teeth, and let your voice pass around its sides
M   man milk home      | close your lips and hum through your nose
N   no nine sun        | press the tip of your tongue behind your top teeth, and hum through your nose
NG  sing long morning  | press the back of your tongue up, keep its tip down, and hum through your nose
P   pen paper cup      | close your lips, then open them with a puff of air and no voice
R   red rain sorry     | pull your tongue back so that its tip touches nothing, and round your lips a little
S   see sun bus        | keep your tongue behind your teeth, and hiss with no voice
SH  she shop fish      | push your lips forward, draw your tongue back a little and blow, as if asking for quiet
T   ten tea cat        | tap the tip of your tongue on the ridge behind your top teeth, with a puff of air and no voice
TH  thin three mouth   | put the tip of your tongue between your teeth and blow gently, with no voice
V   van very five      | rest your top teeth on your lower lip, and let it buzz with your voice
W   we water window    | round your lips tightly, away from your teeth, then open them quickly
Y   yes you yellow     | raise your tongue as for "ee", then slide quickly into the next sound
Z   zoo zero nose      | keep your tongue behind your teeth as for "s", and let it buzz with your voice
ZH  measure usual television | shape your mouth as for "sh", and let it buzz with your voice
"""


class Sound(NamedTuple):
    phone: str  # ARPAbet, without stress
    ipa: str
    examples: tuple[str, ...]
    tip: str  # an instruction, with no capital and no full stop

    def as_in(self, count: int = 2, besides: str = "") -> str:
        """/θ/ as in “thin” and “three”. The word that was got wrong is no use as an example."""
        examples = [f"“{word}”" for word in self.examples if word != besides.lower()]
        return f"/{self.ipa}/ as in {' and '.join(examples[:count])}"


def _row(line: str) -> tuple[str, Sound]:
    words, tip = line.split(" | ")
    symbol, *examples = words.split()
    return symbol, Sound(base_phone(symbol), phone_ipa(symbol) or "", tuple(examples), tip)


SOUNDS = dict(map(_row, _TABLE.strip().splitlines()))
# Spelt with a lone o, these two are another vowel in Britain, so only words of the same kind are safe examples.
SPELT_O = {"AA": ("hot", "stop", "box"), "AO": ("dog", "long", "off")}
_BY_IPA = {(entry.phone, entry.ipa): entry for entry in SOUNDS.values()}


def sound(phone: str, ipa: str | None = None) -> Sound | None:
    """None for a phone that is not English. A result's `ipa` tells the weak ə from ʌ, which are both AH."""
    return _BY_IPA.get((phone, ipa or "")) or SOUNDS.get(phone) or SOUNDS.get(base_phone(phone))
