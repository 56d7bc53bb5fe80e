"""Seeded property tests: whatever a parser is given, it reads it rightly or refuses it with an `InputError`.

Each also says which inputs must be read, or a parser that refused them all would pass.
"""

import csv
import io
import re
import runpy
import subprocess
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import example, given, settings
from hypothesis import strategies as st

from earmark.asim.variants import runs
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import PhoneSet
from earmark.corpus.tables import read_own_table, read_table, to_dates, to_numbers, write_table
from earmark.errors import InputError
from earmark.io.audio import read_audio
from earmark.io.kaldi import key_of, read_pairs
from earmark.scoring.prompt import words_to_read
from earmark.stages.settings import read_settings

seeded = settings(derandomize=True, max_examples=100, deadline=None)
WORD = st.text("abcé'", min_size=1, max_size=4)
CELL = st.text("ab1 ,;|\"'=é-", max_size=6).map(str.strip)


def pieces(*parts, most=12):
    return st.lists(st.sampled_from(parts), max_size=most).map("".join)


def unless_refused(parse, *arguments):
    try:
        return parse(*arguments)
    except InputError:
        return None


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def save(text, name="file.csv"):
        (folder / name).write_text(text)
        return folder / name

    folder = tmp_path_factory.mktemp("parsers")
    return save


@seeded
@given(st.lists(st.tuples(WORD, CELL), max_size=4), st.sampled_from(",;\t|"), st.sampled_from(["", "My title\n\n"]))
def test_a_table_is_read_as_it_was_written(saved, rows, separator, title):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("Audio", "TEXT"), *rows])
    assert read_table(saved(title + text.getvalue()), ["audio", "text"]).to_numpy().tolist() == list(map(list, rows))


@seeded
@given(st.sampled_from(["", "audio,text\n"]), pieces("audio", "text", ",", ";", "\t", '"', "\n", "\r", " ", "x", "\0"))
def test_any_table_has_its_columns_or_is_refused(saved, header, body):
    table = unless_refused(read_table, saved(header + body), ["audio", "text"])
    assert table is None or {"audio", "text"} <= set(table.columns)
    if header and not re.search('["\0]|,.*,', body):
        assert "".join(table.to_numpy().flat).count("x") == body.replace("audio,text", "").count("x")


@seeded
@given(st.lists(CELL.filter(lambda cell: cell and cell[0] != "'"), min_size=1, max_size=4))
def test_earmark_reads_back_its_own_tables(saved, cells):
    write_table(path := saved("", "own.tsv"), pd.DataFrame({"name": cells, "value": 1}))
    assert read_own_table(path, text=["name"]).name.tolist() == cells


@seeded
@given(st.lists(st.integers(-9999, 9999), min_size=1, max_size=4), st.sampled_from(".,"))
def test_numbers_with_either_decimal_mark(hundredths, mark):
    cells = pd.Series([f"{number / 100:.2f}".replace(".", mark) for number in hundredths])
    assert to_numbers(cells, "x").tolist() == [number / 100 for number in hundredths]


@seeded
@given(
    st.dates(pd.Timestamp(1990, 1, 1).date(), pd.Timestamp(2060, 1, 1).date()),
    st.sampled_from(["%F", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"]),
)
def test_a_date_is_never_misread(date, form):
    dates = unless_refused(to_dates, pd.Series([date.strftime(form)]), "x")
    is_ambiguous = "/" in form and date.month != date.day <= 12
    assert dates is None if is_ambiguous else dates[0].date() == date


@seeded
@given(
    st.dictionaries(
        WORD, st.lists(st.lists(WORD, min_size=1, max_size=3).map(tuple), min_size=1, max_size=2), min_size=1
    )
)
def test_a_lexicon_is_read_as_it_was_written(saved, entries):
    assert Lexicon.read(saved(Lexicon(entries).as_text())).entries == Lexicon(entries).entries


@seeded
@given(
    st.sampled_from(["", "be B IY1\n"]), pieces("see", "S", "IY1", " ", "\t", "\n", "#", ";;;", "(2)", '"', "0.5", ",")
)
@example("be B IY1\n", "see S IY1\n")
def test_any_lexicon_gives_every_word_phones_or_is_refused(saved, first, rest):
    lexicon = unless_refused(Lexicon.read, saved(first + rest))
    assert lexicon is None or all(variants and all(variants) for variants in lexicon.entries.values())
    if first and all(re.fullmatch(r"\s*(#.*|;;;.*|see(\s+(S|IY1))+\s*)?", line) for line in rest.splitlines()):
        assert lexicon.variants("be") == [("B", "IY1")]


@seeded
@given(st.lists(st.tuples(st.text(min_size=1, max_size=5), CELL), max_size=4))
def test_any_id_survives_a_kaldi_table(saved, rows):
    pairs = read_pairs(saved("".join(f"{key_of(name)}\t{rest}\n" for name, rest in rows)))
    assert [(unquote(key), rest) for key, rest in pairs] == rows


@seeded
@given(st.lists(st.lists(st.sampled_from(["AY1", "s", "IY", "Q"]), max_size=2), min_size=1, max_size=3).filter(any))
@example([["AY1"], ["s", "IY"]])
def test_any_canonical_phones_fit_the_words_or_are_refused(given):
    canonical = " | ".join(map(" ".join, given))
    words = unless_refused(words_to_read, "I see", canonical, Lexicon.english(), PhoneSet(["AY", "S", "IY"]))
    if len(given) == 2 and all(given) and "Q" not in canonical:
        assert [word.variants for word in words] == [(tuple(map(str.upper, phones)),) for phones in given]
    else:
        assert words is None


@seeded
@given(
    st.sampled_from(["asim", "variants.x", "variants.asim3n", "train", "posteriors.fbank", "start"]),
    st.sampled_from(["base", "beta", "seeds", "factors", "models", "hidden", "model", "bias", "nothing"]),
    st.sampled_from(
        [
            "1",
            "-1",
            "nan",
            "inf",
            '"x"',
            '""',
            "[]",
            "[[]]",
            '[""]',
            "[1, 2]",
            '["x", 1]',
            "{}",
            "true",
            "2024-01-01",
            "[",
        ]
    ),
)
@example("asim", "seeds", "1")
@example("variants.x", "seeds", "[1, 2]")
def test_any_config_gives_runs_or_is_refused(saved, section, name, value):
    found = unless_refused(lambda: runs(read_settings(saved(f"[{section}]\n{name} = {value}", "x.conf"))))
    assert all(re.fullmatch(r"[a-z0-9.-]+", run.folder) for run in found or [])
    if name == "nothing" or value == "[":
        assert found is None
    elif name == "seeds" and section.startswith(("asim", "variants")):
        assert bool(found) == (value == "1" or (value == "[1, 2]" and section != "asim"))


@seeded
@given(st.sampled_from(["WAV", "FLAC", "OGG", "MP3"]), st.integers(0, 400), st.binary(max_size=8), st.integers(0, 4000))
def test_damaged_audio_is_finite_or_refused(kind, place, damage, length):
    soundfile.write(file := io.BytesIO(), np.sin(np.arange(2000) / 5) / 2, 16_000, format=kind)
    whole = file.getvalue()
    assert len(read_audio(whole)) == pytest.approx(2000, abs=400)
    samples = unless_refused(read_audio, (whole[:place] + damage + whole[place + len(damage) :])[:length])
    assert samples is None or np.isfinite(samples).all()


@settings(seeded, max_examples=30)
@given(pieces("a", " ", "'", '"', "$(touch ran)", "`", "\\", "*", "=", "--", "%s", "\n", most=5), st.booleans())
def test_an_options_value_is_never_evaluated(root, saved, value, joined):
    script = saved(f'corpus= # any\n. "{root}/utils/options.sh"\nparse_options "$0" "$@"\nprintf %s "$corpus"', "x.sh")
    arguments = [f"--corpus={value}"] if joined else ["--corpus", value]
    assert (
        subprocess.run(["bash", script, *arguments], capture_output=True, text=True, cwd=script.parent).stdout == value
    )
    assert not script.with_name("ran").exists()


@pytest.fixture(scope="module")
def readers(root):
    return {name: runpy.run_path(root / f"egs/{name}/prepare.py") for name in ("speechocean762", "l2_arctic")}


@seeded
@given(st.lists(pieces("AH0", "t", "sil", "err", ",", "*", " ", "s", ")", most=5), max_size=4))
@example(["AH0", "t,s,s", "sil", "sil,t,a"])
def test_any_l2_arctic_labels_give_a_mark_for_each_phone_or_are_refused(readers, labels):
    interval, read = readers["l2_arctic"]["Interval"], readers["l2_arctic"]["_annotation"]
    annotation = unless_refused(read, [interval(0, 9, "a")], [interval(0, 1, label) for label in labels])
    expected = [re.sub("[ )]", "", label).partition(",")[0].upper() for label in labels]
    if set(expected) <= {"AH0", "T", "S", "SIL", ""}:
        (phones,), rating = annotation
        assert phones == [phone for phone in expected if phone not in ("SIL", "")]
        assert len(phones) == len(rating.phones[0]) == len(rating.heard[0])
    else:
        assert annotation is None


@seeded
@given(
    st.lists(
        st.tuples(st.sampled_from([("", 2, ""), ("{", 1, "}"), ("(", 0, ")"), ("[", None, "]")]), st.integers(1, 2))
    )
)
def test_speechocean762s_marks_are_read_as_they_were_written(readers, spans):
    marked = " ".join(f"{opening}{' '.join(['EH0'] * count)}{closing}" for (opening, _, closing), count in spans)
    scores, insertions = readers["speechocean762"]["parse_marks"](marked)
    assert scores == [score for (_, score, _), count in spans for _ in range(count) if score is not None]
    assert len(insertions) == sum(score is None for (_, score, _), _ in spans)
