"""A reading's pace, pauses and melody, in plain sentences."""

from earmark.scoring.results import Assessment

_FEWEST_WORDS = 3  # a pace or a melody means little over fewer
_PAUSES_NAMED = 3
_ENDINGS = {"rising": "rose at the end", "falling": "fell at the end", "level": "stayed level at the end"}


def delivery(result: Assessment) -> list[str]:
    """Only what was measured. Whether a pace or an ending suits the text is left to the reader."""
    remarks = []
    is_long_enough = sum(word.start is not None for word in result.expected_words) >= _FEWEST_WORDS
    if (rate := result.rate) and is_long_enough:
        pace, correct = round(rate.words_per_minute), round(rate.words_correct_per_minute)
        fewer = f", or {correct} counting only the correct ones" if correct < pace else ""
        remarks.append(f"The pace was {pace} words a minute{fewer}.")
    after = (result.words[pause.before_word].word for pause in result.pauses if not pause.expected)
    if named := [f"“{word}”" if word else "some extra speech" for word in after]:
        more = f" and {len(named) - _PAUSES_NAMED} more" if len(named) > _PAUSES_NAMED else ""
        remarks.append(
            f"There was a pause where the text has no break: before {', '.join(named[:_PAUSES_NAMED])}{more}."
        )
    if (pitch := result.pitch) and is_long_enough:
        ending = f", and {_ENDINGS[pitch.ending]}" if pitch.ending else ""
        remarks.append(f"The voice ranged over {pitch.range_semitones:.0f} semitones (12 make an octave){ending}.")
    return remarks
