"""What a column in a table of ratings is for, by its name. `Candidate No.`, `rater_id` and `idstud` are all known."""

import re
from collections.abc import Iterable

# In each list, a table's column is the one whose name comes first.
ROLES = {
    "assessor": "assessor rater examiner marker judge annotator reviewer scorer grader coder evaluator listener "
    "adjudicator referee observer expert worker labeler labeller teacher",
    "item": "item recording audio file filename path utterance utt clip sample stimulus response performance essay "
    "script paper submission entry case unit",
    "speaker": "speaker spk candidate cand student stud examinee learner pupil testtaker person pid participant "
    "applicant talker child respondent ratee subject name surname",
    "score": "score rating mark grade band points result value label judgement judgment overall total level",
    "criterion": "criterion criteria aspect trait dimension skill domain category subscale rubric variable measure",
    "task": "task topic prompt question part type genre test exam occasion text sentence word phone",
    "date": "date ratingdate markingdate datemarked daterated timestamp",
    "order": "order sequence seq ratingorder markingorder",
}
_WORDS = {role: words.split() for role, words in ROLES.items()}
_ID_WORDS = {"id", "no", "nr", "num", "number", "code", "ref", "name", "initials"}
_CRITERIA = (
    "accuracy fluency prosody prosodic pronunciation grammar vocabulary vocab lexis lexical coherence cohesion "
    "interaction range content organisation organization intelligibility comprehensibility accentedness intonation "
    "stress rhythm completeness delivery discourse mechanics style structure spelling crit criterion trait"
)
_BACKGROUND = (
    "age gender sex l1 language nationality country region accent year years class group cohort school centre center "
    "length proficiency grade level interviewer interlocutor form version split birth dob"
)
_OCCASIONS = (
    "date order batch session round day week month time duration seconds minutes room site weight weights experience "
    "comment comments notes confidence"
)
_SUMMARIES = (
    "mean average avg median total sum final overall agreed consensus sd minimum maximum diff difference rank pass "
    "outcome"
)
_ORDINALS = {"first": "1", "1st": "1", "second": "2", "2nd": "2", "third": "3", "3rd": "3"}


def words_of(header: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).casefold()
    return re.findall(r"\bl1\b|[123](?:st|nd|rd)\b|\d+|[^\W\d_]+", spaced)


def columns_for(role: str, headers: Iterable[str]) -> list[str]:
    """Those that could have the role, likeliest first. A bare `id` or `No.` is an item's, as a last resort."""
    known = [*_WORDS[role], *[""] * (role == "item")]
    ranks = {}
    for header in headers:
        words = words_of(re.sub(r"\(.*\)|/ ?\d+$", "", header))  # as in "Mark (0-9)" and "Mark /20"
        bare = "".join(word for word in words if word not in _ID_WORDS) or "name" * ("name" in words)
        spellings = [bare, bare.removeprefix("id"), bare.removesuffix("id"), bare.removesuffix("s")] if words else []
        if role == "score" and len(words) == 2 and words[0] in ("overall", "total", "final", "raw", "holistic", "cefr"):
            spellings.append(words[1])
        if found := [known.index(word) for word in spellings if word in known and (word or not bare)]:
            ranks[header] = min(found), "name" in words, len(words)
    return sorted(ranks, key=ranks.__getitem__)


def names_an_assessor(header: str) -> bool:
    """As `Rater 2`, `judge_B`, `second marker` and `R07` do."""
    words = words_of(header)
    is_numbered = len(words) == 2 and words[0] in ("r", "j") and words[1].isdecimal()
    return is_numbered or (len(words) > 1 and not set(words).isdisjoint(_WORDS["assessor"]))


def names_an_item(header: str) -> bool:
    """As `Item 3` and `candidate_12` do."""
    return len(words_of(header)) > 1 and _has_any(header, f"{ROLES['item']} {ROLES['speaker']} {ROLES['task']} q")


def names_a_criterion(header: str) -> bool:
    return _has_any(header, _CRITERIA)


def names_marks(header: str) -> bool:
    return _has_any(header, f"{_CRITERIA} {ROLES['score']} scores")


def names_background(header: str) -> bool:
    """Something about the speaker or the occasion, which may be a number but is no mark."""
    is_task = any(columns_for(role, [header]) for role in ("task", "criterion"))
    return is_task or _has_any(header, _BACKGROUND) or names_an_occasion(header)


def names_an_occasion(header: str) -> bool:
    return _has_any(header, _OCCASIONS) or any(columns_for(role, [header]) for role in ("date", "order"))


def names_a_summary(header: str) -> bool:
    return _has_any(header, _SUMMARIES)


def names_a_person(header: str) -> bool:
    return _has_any(header, f"{ROLES['assessor']} interviewer interlocutor partner peer moderator supervisor trainer")


def slot_of(header: str) -> tuple[str, str]:
    """Both `Examiner 2` and `second examiner` give ("2", ""), and `Examiner 2 mark` gives ("2", "mark")."""
    words = [_ORDINALS.get(word, word) for word in words_of(header)]
    slot = next((word for word in words if word.isdecimal() or word in ("a", "b", "c")), "")
    return slot, " ".join(word for word in words if word not in (slot, *_WORDS["assessor"], *_ID_WORDS))


def _has_any(header: str, words: str) -> bool:
    return not set(words_of(header)).isdisjoint(words.split())
