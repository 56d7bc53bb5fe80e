"""Seeded property tests: whatever a parser is given, it reads it rightly or refuses it with an `InputError`."""

import csv
import io
import re
import runpy
import subprocess
from contextlib import suppress
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.asim.variants import runs
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import PhoneSet
from earmark.corpus.tables import read_own_table, read_table, to_dates, to_numbers, write_table
from earmark.errors import InputError
from earmark.io.audio import decode
from earmark.io.kaldi import key_of, read_pairs
from earmark.scoring.prompt import words_to_read
from earmark.stages.settings import read_settings

seeded = settings(derandomize=True, max_examples=100, deadline=None)
WORD = st.text("abcé'", min_size=1, max_size=4)
CELL = st.text("ab1 ,;|\"'=é-", max_size=6).map(str.strip)


def pieces(*parts, most=12):
    return st.lists(st.sampled_from(parts), max_size=most).map("".join)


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
@given(pieces("audio", "text", ",", ";", "\t", '"', "\n", "\r", " ", "x", "\0"))
def test_any_table_has_its_columns_or_is_refused(saved, text):
    with suppress(InputError):
        assert {"audio", "text"} <= set(read_table(saved(text), ["audio", "text"]).columns)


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
    try:
        assert to_dates(pd.Series([date.strftime(form)]), "x")[0].date() == date
    except InputError:
        assert "/" in form
        assert date.day <= 12


@seeded
@given(
    st.dictionaries(
        WORD, st.lists(st.lists(WORD, min_size=1, max_size=3).map(tuple), min_size=1, max_size=2), min_size=1
    )
)
def test_a_lexicon_is_read_as_it_was_written(saved, entries):
    assert Lexicon.read(saved(Lexicon(entries).as_text())).entries == Lexicon(entries).entries


@seeded
@given(pieces("see", "S", "IY1", " ", "\t", "\n", "#", ";;;", "(2)", '"', "0.5", ","))
def test_any_lexicon_gives_every_word_phones_or_is_refused(saved, text):
    with suppress(InputError):
        assert all(variants and all(variants) for variants in Lexicon.read(saved(text)).entries.values())


@seeded
@given(st.lists(st.tuples(st.text(min_size=1, max_size=5), CELL), max_size=4))
def test_any_id_survives_a_kaldi_table(saved, rows):
    pairs = read_pairs(saved("".join(f"{key_of(name)}\t{rest}\n" for name, rest in rows)))
    assert [(unquote(key), rest) for key, rest in pairs] == rows


@seeded
@given(pieces("AY1", "s", "Q", " ", "|", most=8))
def test_any_canonical_phones_fit_the_words_or_are_refused(canonical):
    with suppress(InputError):
        words = words_to_read("I see", canonical, Lexicon.english(), PhoneSet(["AY", "S", "IY"]))
        assert [bool(word.variants[0]) for word in words] == [True, True]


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
def test_any_config_gives_runs_or_is_refused(saved, section, name, value):
    with suppress(InputError):
        for run in runs(read_settings(saved(f"[{section}]\n{name} = {value}", "x.conf"))):
            assert re.fullmatch(r"[a-z0-9.-]+", run.folder)


@seeded
@given(st.sampled_from(["WAV", "FLAC", "OGG", "MP3"]), st.integers(0, 400), st.binary(max_size=8), st.integers(0, 4000))
def test_damaged_audio_is_finite_or_refused(kind, place, damage, length):
    soundfile.write(file := io.BytesIO(), np.sin(np.arange(2000) / 5) / 2, 16_000, format=kind)
    damaged = io.BytesIO((file.getvalue()[:place] + damage + file.getvalue()[place + len(damage) :])[:length])
    damaged.name = "clip"
    with suppress(InputError):
        assert np.isfinite(decode(damaged).samples).all()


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
def test_any_l2_arctic_labels_give_a_mark_for_each_phone_or_are_refused(readers, labels):
    interval = readers["l2_arctic"]["Interval"]
    with suppress(InputError):
        (phones,), rating = readers["l2_arctic"]["_annotation"](
            [interval(0, 9, "a")], [interval(0, 1, x) for x in labels]
        )
        assert len(phones) == len(rating.phones[0]) == len(rating.heard[0])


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
