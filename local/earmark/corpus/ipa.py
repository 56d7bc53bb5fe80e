"""English in the International Phonetic Alphabet: written from ARPAbet, and read back as people type it."""

import re
import unicodedata
from collections.abc import Sequence

from earmark.corpus.phones import ARPABET, CONSONANTS, VOWELS, base_phone, split_stress, without_stress
from earmark.corpus.syllables import syllabify
from earmark.errors import InputError


def _pairs(text: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in text.split())


# Length is marked only where it tells a pair apart for learners: "sheep" from "ship", and "pool" from "pull".
_WRITTEN = _pairs(
    """
    AA=ɑ AE=æ AH=ʌ AO=ɔ AW=aʊ AY=aɪ EH=ɛ ER=ɝ EY=eɪ IH=ɪ IY=iː OW=oʊ OY=ɔɪ UH=ʊ UW=uː AH0=ə ER0=ɚ IY0=i UW0=u
    B=b CH=tʃ D=d DH=ð F=f G=ɡ HH=h JH=dʒ K=k L=l M=m N=n NG=ŋ P=p R=ɹ S=s SH=ʃ T=t TH=θ V=v W=w Y=j Z=z ZH=ʒ
    """
)
_EXTENDED = _pairs("AX=ə AXR=ɚ IX=ɨ UX=ʉ DX=ɾ EL=l̩ EM=m̩ EN=n̩ NX=ɾ̃ Q=ʔ WH=ʍ")
_STRESS_MARKS = {1: "ˈ", 2: "ˌ"}

# Other dictionaries' symbols. A digit is the stress that a vowel has where no mark gives it one.
_READ = {ipa: phone for phone, ipa in _WRITTEN.items()} | _pairs(
    """
    i=IY u=UW ɑː=AA aː=AA a=AE ɐ=AH ɔː=AO oː=AO e=EH ɜ=ER ɜː=ER ɝː=ER əː=ER ɨ=IH0 ᵻ=IH0 ᵿ=UH0 ʉ=UW o=OW
    əʊ=OW ou=OW ow=OW əʉ=OW ɑɪ=AY ʌɪ=AY ai=AY aj=AY ɑʊ=AW au=AW aw=AW ɛɪ=EY ei=EY ej=EY oɪ=OY ɔi=OY oi=OY ɔj=OY
    g=G r=R ɻ=R ɫ=L ɾ=T ʔ=T ʍ=W ɦ=HH ɱ=M y=Y ʧ=CH ʤ=JH
    """
)
_LOOKALIKES = str.maketrans("'’`´′ʹ,:εǝәαIıɩɷƟʋз", "ˈˈˈˈˈˈˌːɛəəɑɪɪɪʊθʊɜ")
_SPELT_OUT = [
    (r"(.)[\u0329\u030d]|ᵊ", r"ə\1"),  # a syllabic consonant
    (r"˞", "r"),
    (r"ʳ", "(r)"),
    (r"[\u0300-\u036fʰʲʷˠˑ‿\u200b-\u200d]", ""),  # tie bars, and detail finer than a phone
]
_R_COLOURED = [(r"[ɜɝ]ː? ?[rɹ]|əː ?[rɹ]", "ɝ"), (r"[əɚ] ?[rɹ]", "ɚ")]
_SOUND = re.compile("|".join(sorted(_READ, key=len, reverse=True)) + r"|[^\s.·\-ː]")
_ENCLOSED = re.compile(r"/([^/]+)/|\[([^][]+)\]")
_BETWEEN_TRANSCRIPTIONS = re.compile(r"\b(UK|US|GB|BrE|N?AmE|or)\b|[\s,;:~()]")
_ARPABET_SIGN = re.compile(r"[A-Z\d]")


def phone_ipa(symbol: str) -> str | None:
    """TH is θ. The stress digit may choose the vowel: AH0 is ə, and AH or AH1 is ʌ."""
    return _WRITTEN.get(symbol) or _WRITTEN.get(base_phone(symbol)) or _EXTENDED.get(symbol.rstrip("012"))


def to_ipa(symbols: Sequence[str]) -> str | None:
    """A word or a syllable, without slashes. Stress is marked where there are several syllables."""
    if not all(map(phone_ipa, symbols)):
        return None
    written, syllables = "", syllabify(symbols)
    for syllable in syllables:
        stress = next(filter(None, (split_stress(symbol)[1] for symbol in syllable)), 0)
        written += _STRESS_MARKS.get(stress, "") if len(syllables) > 1 else ""
        written += "".join(phone_ipa(symbol) or "" for symbol in syllable)
    return written


def is_ipa(typed: str) -> bool:
    """Whether a pronunciation is meant as IPA, and not as ARPAbet in either case, with or without a slip in it."""
    symbols = typed.strip("/[] ").upper().split()
    if not all(map(str.isascii, typed.split())):
        return True
    is_arpabet = set(without_stress(symbols)) <= ARPABET or any(len(s) > 1 and s in ARPABET for s in symbols)
    return not is_arpabet and not _ARPABET_SIGN.search(typed)


def from_ipa(typed: str) -> list[tuple[str, ...]]:
    """The ARPAbet of a word's transcription, or of several that each have their own slashes.

    One may give several variants: a sound in parentheses is optional, and the British ɒ lies between AA and AO.
    """
    transcriptions = ["".join(groups) for groups in _ENCLOSED.findall(typed)]
    if transcriptions and (stray := _BETWEEN_TRANSCRIPTIONS.sub("", _ENCLOSED.sub(" ", typed))):
        raise InputError(f"{stray!r} is outside the slashes in {typed!r}. Give one word, and then only its sounds.")
    if any(_READ.get(transcription) in CONSONANTS for transcription in transcriptions):
        transcriptions = [" ".join(transcriptions)]  # as phonics writes a word: /θ/ /ɪ/ /n/
    variants = []
    for transcription in transcriptions or [typed]:
        plain = unicodedata.normalize("NFD", transcription.strip("/[] ").translate(_LOOKALIKES))
        plain = _rewritten(plain, _SPELT_OUT)
        for optional in (r"\1", ""):
            whole = _rewritten(re.sub(r"\(([^()]*)\)", optional, plain), _R_COLOURED)
            variants += [_in_arpabet(whole.replace("ɒ", vowel), typed) for vowel in "ɑɔ"]
    if not any(variants):
        raise InputError(f"{typed!r} has no sounds. Write them in IPA, as /θɪŋk/, or in ARPAbet, as TH IH1 NG K.")
    return list(dict.fromkeys(filter(None, variants)))


def _rewritten(text: str, rules: Sequence[tuple[str, str]]) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text


def _in_arpabet(plain: str, typed: str) -> tuple[str, ...]:
    sounds = _SOUND.findall(plain)
    if unknown := [sound for sound in sounds if sound not in _READ and sound not in "ˈˌ"]:
        raise InputError(
            f"{unknown[0]!r} in {typed!r} is not a sound of English. "
            "Write the word in IPA, as /θɪŋk/, or in ARPAbet, as TH IH1 NG K."
        )
    full_vowels = sum(_READ.get(sound) in VOWELS for sound in sounds)
    unmarked = "0" if "ˈ" in sounds else "1" if full_vowels == 1 else ""
    phones, stress = [], None
    for sound in sounds:
        if sound in "ˈˌ":
            stress = "1" if sound == "ˈ" else "2"
        elif base_phone(phone := _READ[sound]) not in VOWELS:
            phones.append(phone)
        else:
            own = phone[2:] or ("2" if (sound, unmarked) == ("ʌ", "0") else unmarked)  # AH0 would be ə
            phones.append(phone[:2] + (stress or own))
            stress = None
    return tuple(phones)
