import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from lhotse import CutSet, Recording, RecordingSet, SupervisionSegment, SupervisionSet

from earmark.corpus.rejections import read_rejections
from earmark.corpus.supervisions import read_utterances
from earmark.corpus.utterance import Rating, Rejection
from earmark.errors import InputError
from earmark.intake.folder import read_corpus
from earmark.io.audio import read_audio
from earmark.stages import manifests, record
from earmark.stages.job import Job
from earmark.stages.settings import Settings

WIDE = """audio,speaker,text,phones,assessor,phone_scores,word_scores,fluency,age
a/1.wav,ann,"So, so true",S OW | S OW | T R UW,ben,1 1 | 0 1 | 1 - 1,5 2 -,80,9
a/1.wav,ann,so  so true.,,cleo,,1 3 5,,9
"""
LONG = {
    "recordings.tsv": "My class\n\nID\tFile\tSpeaker\tTranscript\tPhones\n"
    "a/1\ta/1.wav\tann\tSo, so true\tS OW | S OW | T R UW",
    "speakers.csv": "speaker;age\nann;9",
    "ratings.csv": "id,rater,word,phone,score,fluency\na/1,ben,,,,80\na/1,ben,so,,5\na/1,ben,so,,2\n"
    + "".join(f"a/1,ben,{mark}\n" for mark in ("so,S,1", "so,OW,1", "so,s,0", "so,OW,1", "true,T,1", "true,UW,1"))
    + "a/1,cleo,True,,5\na/1,cleo,so,,1\na/1,cleo,so,,3\n",
}


def read(folder, files, **scales):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).write_text(text)
    return list(read_corpus(folder, scales))


@pytest.mark.parametrize("files", [{"all.csv": WIDE}, LONG])
def test_wide_and_long_tables_give_the_same_marks_on_earmarks_scales(files, tmp_path):
    (utterance,) = read(tmp_path, files)
    assert (utterance.id, utterance.audio, utterance.speaker) == ("a/1", str(tmp_path / "a/1.wav"), "ann")
    assert (utterance.words, utterance.metadata) == (["So", "so", "true"], {"age": "9"})
    assert utterance.ratings == {
        "ben": Rating(phones=[[2, 2], [0, 2], [2, None, 2]], words={"total": [10, 2.5, None]}, sentence={"fluency": 8}),
        "cleo": Rating(words={"total": [0, 5, 10]}),
    }


def test_rows_meet_whatever_their_letter_case_or_name_for_the_recording(tmp_path):
    texts = "audio,speaker,text,phones\nwav\\1.wav,Ann,go,g ow1\nwav\\2.wav,ann,so,s ow1"
    marks = "item,assessor,score\n1,Ben,1\nwav/2.wav,ben,5"
    first, second = read(tmp_path, {"a.csv": texts, "b.csv": marks})
    assert (first.id, first.ratings) == ("wav/1", {"Ben": Rating(sentence={"total": 0})})
    assert (second.speaker, second.phones, list(second.ratings)) == ("Ann", [["S", "OW1"]], ["Ben"])


def test_a_workbook_with_word_positions_and_a_reversed_scale(tmp_path):
    rows = {"audio": "1.wav", "speaker": 7, "text": "I have 2", "word": [3, 2], "score": [1, 6]}
    pd.DataFrame(rows).to_excel(tmp_path / "marks.xlsx", index=False)
    (utterance,) = read(tmp_path, {"~$marks.xlsx": "a lock file"}, word_scale=[6, 1])
    assert utterance.ratings == {"assessor": Rating(words={"total": [None, 0, 10]})}


def totals(utterances):
    return [{name: own.words.get("total") or own.sentence for name, own in u.ratings.items()} for u in utterances]


@pytest.mark.parametrize(
    ("marks", "settings", "standard"),
    [
        ("0 1 1", {}, [0, 10, 10]),
        ("2 5 3,5", {}, [2.5, 10, 6.25]),
        ("4 10 9", {}, [4, 10, 9]),
        ("-2 2 0", {}, [0, 10, 5]),
        ("A1 c2 B1+", {}, [0, 10, 5]),
        ("pass FAIL pass", {}, [10, 0, 10]),
        ("3 4 2", {"word_scale": [1, 5]}, [5, 7.5, 2.5]),
        ("ok good ok", {"word_scale": ["bad", "ok", "good"]}, [5, 10, 5]),
    ],
)
def test_marks_are_brought_to_earmarks_scale(marks, settings, standard, tmp_path):
    table = f"audio;speaker;text;examiner;word scores\n1.wav;ann;I think so;ben;{marks}"
    assert totals(read(tmp_path, {"r.csv": table}, **settings)) == [{"ben": standard}]


@pytest.mark.parametrize("marks", ["3 4 2", "1 4 2", "4 9 6", "40 55 60"])
def test_a_scale_that_the_marks_do_not_settle_is_asked_for(marks, tmp_path):
    with pytest.raises(InputError, match=r"r\.csv.*does not settle.*word_scale"):
        read(tmp_path, {"r.csv": f"audio,speaker,text,word_scores\n1.wav,ann,I think so,{marks}"})


RECORDINGS = "audio,candidate,text{}\n1.wav,ann,go on{}\n2.wav,ann,go in{}\n3.wav,bo,go up{}\n"


@pytest.mark.parametrize(
    "files",
    [
        {"r.csv": RECORDINGS.format(",Ben,Cleo,Age", ",1,3,4", ",5,,4", ",,,5")},
        {"r.csv": RECORDINGS.format(",Ben,Cleo,score", ",1,3,2", ",5,,5", ",,,")},
        {"r.csv": RECORDINGS.format(",Marker 1,Mark 1,Marker 2,Mark 2", ",Ben,1,Cleo,3", ",,,Ben,5", ",,,,")},
        {"r.csv": RECORDINGS.format(*[""] * 4), "s.csv": "Rater,1,2\nBen,1,5\nCleo,3,"},
        {
            "r.csv": RECORDINGS.format(*[""] * 4),
            "s.csv": "id,judge,criterion,mark\n1,Ben,Overall,1\n1,Cleo,total,3\n2,Ben,,5",
        },
    ],
)
def test_the_audits_layouts_are_read_too(files, tmp_path):
    assert totals(read(tmp_path, files)) == [{"Ben": {"total": 0}, "Cleo": {"total": 5}}, {"Ben": {"total": 10}}, {}]


def test_a_teacher_and_a_grade_may_only_describe_the_pupil(tmp_path):
    first, *_ = read(tmp_path, {"r.csv": RECORDINGS.format(",teacher,grade", *[",Roy,4"] * 3)})
    assert (first.ratings, first.metadata) == ({}, {"teacher": "Roy", "grade": "4"})


def test_an_assessors_column_may_hold_a_mark_for_each_word(tmp_path):
    table = RECORDINGS.format(",Ben,Cleo", ",1 5,3 3", ",5 5,", ",,")
    assert totals(read(tmp_path, {"r.csv": table})) == [{"Ben": [0, 10], "Cleo": [5, 5]}, {"Ben": [10, 10]}, {}]


@pytest.mark.parametrize(
    "cells", [(",siblings,pets", ",1,2", ",1,2", ",3,1"), (",fluency,takes,pauses", ",1,4,5", ",5,1,2", ",4,2,2")]
)
def test_other_numbers_are_not_taken_for_assessors(cells, tmp_path):
    assert {name for u in read(tmp_path, {"r.csv": RECORDINGS.format(*cells)}) for name in u.ratings} <= {"assessor"}


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ("1.wav,ann,go on,ben,,3\n1.wav,ann,go in,cleo,,3", "line 3: its text is 'go in', but 'go on'"),
        ("1.wav,ann,go on,ben,,3\n1.wav,ann,go on,ben,,4", "line 3: this is a second mark"),
        ("1.wav,ann,go on,ben,go,3\n1.wav,ann,go on,ben,go,4", "line 3: this assessor has marked that already"),
        ("1.wav,ann,go on,ben,off,3", "'go on' has no word 'off'"),
        ("1.wav,ann,go on,,,3", "line 2 has marks but no assessor"),
        ("1.wav,ann,go on,ben,,7", "7 is off the scale of 1 (worst) to 5"),
    ],
)
def test_a_doubtful_recording_is_rejected_with_its_line(rows, reason, tmp_path):
    (rejection,) = read(tmp_path, {"r.csv": f"audio,speaker,text,assessor,word,score\n{rows}"}, sentence_scale=[1, 5])
    assert reason in rejection.reason


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "has no spreadsheet"),
        ({"r.csv": "audio,text,assessor,verdict\n1.wav,go,ben,4"}, "has no column of marks"),
        ({"r.csv": "audio,text,word_scores\n1.wav,go on,4 good"}, "line 2: word_scores 'good' is not a number"),
    ],
)
def test_a_doubtful_folder_is_refused(files, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(tmp_path, files)


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(*[st.sampled_from(["", "-", "0", "1", "2 | 1", "|", "9", "go", "G", "²"])] * 6), max_size=3))
def test_every_recording_is_kept_or_rejected_whatever_its_cells(tmp_path, rows):
    header = "audio,speaker,text,phones,word,phone,score,word_scores,phone_scores\n"
    table = header + "".join(f"{k}.wav,ann,go on,{','.join(row)}\n" for k, row in enumerate(rows))
    try:
        entries = read(tmp_path, {"r.csv": table})
    except InputError as error:
        assert "r.csv, line" in str(error) or "does not settle" in str(error)
    else:
        assert sorted(entry.id for entry in entries) == list(map(str, range(len(rows))))


@pytest.fixture
def tone(tmp_path):
    (tmp_path / "audio").mkdir()
    soundfile.write(path := tmp_path / "audio/long.wav", np.repeat([0.25, -0.5], 16_000), 16_000)
    return path


def through_stage_one(corpus, out):
    manifests.write(Job(Settings()), list(read_corpus(corpus, {})), corpus, out)
    return {u.id: u for u in read_utterances(out)}, {r.id: r.reason for r in read_rejections(out)}


def test_a_kaldi_directory_with_segments_and_a_table_of_ratings(tone, tmp_path):
    files = {
        "test/wav.scp": "long audio/long.wav\npiped touch ran |",
        "test/segments": "a long 0 1\nb long 1.0 -1\nc long 5 6\nd piped 0 1\ne long 0 1\nf long",
        "test/text": "a go\nb go on\nc go\nd go\nf go",
        "test/utt2spk": "a ann\nb bo\nc bo\nd bo\ne bo\nf bo",
        "test/spk2gender": "ann f",
        "ratings.csv": "id,assessor,word_scores\nb,ben,0 10\nnobody,ben,3",
    }
    read(tmp_path / "data", files)
    kept, rejected = through_stage_one(tmp_path / "data", tmp_path / "out")
    assert [(u.split, u.metadata, bool(u.ratings)) for u in kept.values()] == [
        ("test", {"gender": "f"}, False),
        ("test", {}, True),
    ]
    assert read_audio(tmp_path / kept["b"].audio).tolist() == [-0.5] * 16_000
    causes = {"c": "lies outside", "d": "was not run", "e": "no line in", "f": "malformed", "nobody": "no recording"}
    assert {name: causes[name] in reason for name, reason in rejected.items()} == dict.fromkeys(causes, True)


@pytest.mark.parametrize("as_cuts", [False, True])
def test_lhotse_manifests(tone, tmp_path, as_cuts):
    recordings = RecordingSet.from_recordings([Recording.from_file(tone)])
    supervisions = SupervisionSet.from_segments([SupervisionSegment("b", "long", 1, 1, text="go on", speaker="bo")])
    if as_cuts:
        cuts = CutSet.from_manifests(recordings, supervisions).trim_to_supervisions()
        cuts.to_file(tmp_path / "my_cuts_dev.jsonl.gz")
    else:
        recordings.to_file(tmp_path / "recordings.jsonl.gz")
        supervisions.to_file(tmp_path / "supervisions_dev.jsonl")
    (utterance,) = through_stage_one(tmp_path, tmp_path / "out")[0].values()
    assert (utterance.speaker, utterance.words, utterance.split) == ("bo", ["go", "on"], "dev")
    assert read_audio(tmp_path / utterance.audio).tolist() == [-0.5] * 16_000


def test_a_manifest_cannot_make_earmark_fetch_anything(tone, tmp_path):
    recording = Recording.from_file(tone).to_dict()
    recording["sources"][0] |= {"type": "url", "source": "http://127.0.0.1:9/a.wav"}
    supervision = SupervisionSegment("b", "long", 0, 2, text="go").to_dict()
    (entry,) = read(
        tmp_path, {"recordings.jsonl": json.dumps(recording), "supervisions.jsonl": json.dumps(supervision)}
    )
    assert isinstance(entry, Rejection)


def kaldi_folders(*names):
    tables = {"wav.scp": "a.wav", "text": "go", "utt2spk": "ann"}
    return {f"{name}/{table}": f"{name} {value}" for name in names for table, value in tables.items()}


def test_kaldi_folders_keep_the_splits_that_they_are_named_for(tmp_path):
    splits = {"eval": "test", "testing": "test", "train_dev": "dev", "train_nodev": "train", "valid": "dev"}
    assert {u.id: u.split for u in read(tmp_path, kaldi_folders(*splits))} == splits
    with pytest.raises(InputError, match="blind: its name does not say which split"):
        read(tmp_path, kaldi_folders("blind"))


def test_kaldi_folders_that_name_no_split_are_one_pool(tmp_path):
    assert [u.split for u in read(tmp_path, kaldi_folders("class_a", "class_b"))] == ["train", "train"]


def test_stage_one_watches_recordings_outside_the_corpus_and_those_that_a_pipe_names(tone, tmp_path):
    (other := tmp_path / "my other.wav").touch()
    files = {"wav.scp": f"a {tone}\nb cat '../my other.wav' |", "text": "a go\nb go", "utt2spk": "a ann\nb ann"}
    read(tmp_path / "data", files)
    record.begin(tmp_path / "out", {}, [])
    through_stage_one(tmp_path / "data", tmp_path / "out")
    assert {Path(path).resolve() for path in record.find(tmp_path / "out").recordings} == {tone, other}
