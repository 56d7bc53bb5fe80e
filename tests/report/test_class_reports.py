import pytest

from earmark.feedback.gradebook import Gradebook
from earmark.report.assessment import write_page
from earmark.report.workbook import write_workbook
from earmark.scoring.results import Assessment, Rate, SentenceScores, WordResult


def result(total=8.0, **fields):
    scores = SentenceScores(accuracy=total, fluency=None, prosody=None, completeness=1, total=total)
    rate = Rate(words_per_minute=90, words_correct_per_minute=90, syllables_per_second=2)
    words = [WordResult(word="hi", start=0, end=1, verdict="correct")]
    return Assessment(
        **{"id": "a", "text": "hi", "status": "ok", "scores": scores, "rate": rate, "words": words} | fields
    )


@pytest.mark.parametrize(
    ("results", "said"),
    [
        ([result(speaker="Ann", date="2024-01-31")], "<h2>Ann, a, 2024-01-31</h2>"),
        ([result(), result()], "The list names no pupils"),
        ([result(status="no-speech", scores=None, date=date) for date in "12"], "2 were not scored"),
        ([result(total=None, date=f"week {week}") for week in (10, 9)], "week 9 to week 10"),  # never rated as wholes
        ([result(), *(result(transcribed=True, date=date) for date in ("pre", "post"))], "order of the dates"),
    ],
)
def test_a_list_that_lacks_something_is_still_summed_up(results, said, tmp_path):
    book = Gradebook.of(results)
    write_workbook(tmp_path / "a.xlsx", book)
    write_page(tmp_path / "a.html", book, [None] * len(results))
    assert said in (tmp_path / "a.html").read_text()
