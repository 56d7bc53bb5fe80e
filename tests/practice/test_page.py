"""The practice page in real browsers. A visit walks several flows, since each recording takes real time."""

import io
import re

import av
import httpx
import numpy as np
import pytest
from playwright.sync_api import expect

from earmark.io.audio import SAMPLE_RATE, encode
from earmark.scoring.scorer import Scorer
from earmark.service.access import Access

WRONG, RIGHT = "I S-IH1-NG-K so", "I think so"
BETTER = re.compile("(Now right|Closer): [^.]*“think”")
AWKWARD = "Tom & <img src=x onerror=alert(1)> say “50% + 1 = #2”."
LONG = "The children walked along the river until they came to an old wooden bridge. " * 9

each_browser = pytest.mark.parametrize("kind", ["chromium", "firefox"])
each_size = pytest.mark.parametrize("size", ["desktop", "phone"])


@each_size
@each_browser
def test_a_lesson(visit, site, kind, size):
    learner = visit(site, kind, size)
    learner.look("1-start")
    opens_a_teachers_link(learner, site)
    gets_advice_on_a_word(learner)
    practises_the_word_alone(learner)
    improves_and_reloads(learner)
    is_refused_a_sentence_for_the_missed_sound(learner)
    speaks_freely(learner)

    learner.press("Delete all my tries")
    learner.is_told("Deleted.")
    learner.reload()
    expect(learner.page.locator("#earlier")).to_be_hidden()


def opens_a_teachers_link(learner, site):
    page, sentences = learner.page, ["I think so.", AWKWARD]
    page.get_by_text("For teachers").click()
    page.get_by_label("Title").fill("Week <b>3</b>")
    page.get_by_label("one on each line").fill("\n\n".join(sentences))
    link = page.get_by_label("Link for your class").input_value()
    assert re.fullmatch(re.escape(site) + r"#[\w%+=&-]+", link)
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator("#list h2, #list li")).to_have_text(["Week <b>3</b>", *sentences])
    learner.press("Next sentence")
    expect(learner.sentence).to_have_value(AWKWARD)
    page.locator("#list").get_by_text("I think so.").click()


def gets_advice_on_a_word(learner):
    learner.record(WRONG)
    learner.is_told("To work on: “think”")
    advice = learner.card.locator(".advice").inner_text()
    assert "/θ/" in advice
    learner.is_told(advice)
    word = learner.button(re.compile("^think: "))
    expect(word).to_have_css("text-decoration-style", "wavy")
    expect(learner.card.locator("mark.mispronounced")).to_have_text("th")
    assert 0 < learner.card.bounding_box()["y"] - word.bounding_box()["y"] < 2 * word.bounding_box()["height"]
    learner.look("2-advice")

    whole = learner.hear("Your recording")
    assert 0.2 < learner.hear(re.compile("^think: ")) < whole / 2
    assert 0.4 < learner.hear("Model voice") < learner.hear("Listen to a model voice")


def practises_the_word_alone(learner):
    learner.press("Practise this word")
    expect(learner.sentence).to_have_value("think")
    learner.record("think")
    learner.is_told("Scored")
    expect(learner.page.locator(".reading .word:not(.inserted)")).to_have_text(["think"])
    learner.press("Back to the sentence")
    learner.is_told("To work on: “think”")


def improves_and_reloads(learner):
    learner.record(RIGHT)
    learner.is_told(re.compile(r"Up from \d\.\d in try 1\."))
    learner.reload()
    learner.is_told(BETTER)
    learner.look("3-better")
    learner.press(re.compile("^Try 1 "))
    learner.is_told("To work on: “think”")
    assert learner.hear("Your recording") > 1


def is_refused_a_sentence_for_the_missed_sound(learner):
    drill = learner.page.locator("#sounds-missed .drill").filter(has_text="/θ/")
    expect(drill).to_contain_text(re.compile(r"You missed it [12] of the last 3 times"))
    drill.get_by_text("Nothing is worth").click()
    expect(learner.sentence).to_have_value("Nothing is worth a thousand thanks.")
    learner.record("blue car")
    learner.is_told("Not scored.")
    expect(learner.page.get_by_text("check that it says the sentence above")).to_be_visible()
    learner.look("4-refused")
    learner.press("Score it anyway")
    learner.is_told("Scored")
    expect(learner.page.get_by_text("these marks may be wrong")).to_be_visible()
    expect(drill).to_contain_text("of the last 3 times")  # such a try is no evidence
    learner.look("5-forced")


def speaks_freely(learner):
    learner.page.get_by_text("Speak freely").click()
    learner.record("good morning")
    learner.is_told("Scored")
    learner.look("6-free")
    learner.press("Practise this sentence")
    expect(learner.sentence).to_have_value(re.compile("good morning", re.IGNORECASE))


@each_browser
def test_nothing_is_lost_behind_an_https_proxy_that_fails(visit, site, proxy, say, kind):
    proxy.site, proxy.refusal = site, 413
    learner = visit(proxy.address, kind, "phone")
    learner.record(WRONG)
    learner.is_told("larger than this site accepts")
    learner.look("7-failed")
    for proxy.refusal, words in [(502, "error 502"), ("hang up", "The server did not answer")]:
        learner.press("Send it again")
        learner.is_told(words)
    proxy.refusal = None
    learner.reload()
    assert learner.hear("Your recording") > 1

    proxy.gate.clear()  # so that the answer comes while the microphone is on again
    learner.press("Send it again")
    learner.is_told("Scoring")
    learner.start_recording(RIGHT)
    assert learner.page.evaluate("speaker.paused")
    proxy.gate.set()
    expect(learner.page.locator("#try-chooser")).to_have_text(re.compile(r"Try 1 \d"))
    expect(learner.status).to_have_text(re.compile("^Recording"))
    learner.finish_recording()
    learner.is_told(BETTER)

    learner.upload("notes.wav", b"not audio")
    learner.is_told("notes.wav: cannot be read as audio (it is damaged, or is not a recording)")
    learner.upload("huge.wav", bytes(3_000_001))
    learner.is_told("over the limit of 3 MB")
    samples = np.pad(say(RIGHT), 4000)
    learner.sentence.fill("I think<img>so")
    learner.upload("lossless.m4a", lossless_m4a(samples))
    learner.is_told("Scored")
    expect(learner.page.locator(".reading")).to_contain_text("think<img>so")
    assert learner.hear("Your recording") == pytest.approx(len(samples) / SAMPLE_RATE, abs=0.05)

    learner.sentence.fill(LONG)
    learner.page.evaluate("microphone.refusal = 'NotAllowedError'")
    learner.press("Record")
    learner.is_told("The microphone is blocked")
    learner.page.evaluate("microphone.refusal = null")
    learner.start_recording(RIGHT)
    assert learner.sentence.evaluate("box => box.scrollHeight - box.clientHeight") <= 0
    expect(learner.button("Stop")).to_be_in_viewport(ratio=1)
    assert 0 <= learner.sentence.bounding_box()["y"] < 150
    learner.look("8-long")


def test_a_server_with_a_key_and_no_recogniser_in_a_browser_that_stores_nothing(visit, serve, say, monkeypatch):
    monkeypatch.setattr(Scorer, "can_transcribe", False)
    learner = visit(serve(Access(key="sesame")), "chromium", "phone")
    learner.page.add_init_script("indexedDB.open = Storage.prototype.setItem = () => { throw new DOMException(); }")
    learner.reload()
    expect(learner.page.get_by_text("Speak freely")).to_be_hidden()
    learner.sentence.fill("Nobody bought a large green bag")
    learner.upload("mine.wav", encode(np.pad(say(RIGHT), 4000), "wav"))
    for key in ("guess", "sesame"):
        learner.is_told("This server needs a key")
        learner.page.get_by_label("Key").fill(key)
        with learner.page.expect_response(re.compile("v1/score")):
            learner.press("Use this key")
    learner.is_told("does not seem to be of this text")
    learner.sentence.fill(RIGHT)
    learner.press("Score it with the new sentence")
    learner.is_told("Scored")
    expect(learner.page.get_by_text("would not store this try")).to_be_visible()
    assert learner.hear("Your recording") > 1
    assert learner.hear("Listen to a model voice") > 1


def test_the_model_voice_says_the_given_phones_and_refuses_what_it_cannot_read(site):
    def ask(**fields):
        form = {name: (None, value) for name, value in fields.items()}
        return httpx.post(f"{site}practice/voice", files=form, trust_env=False, timeout=120)

    assert ask(text="live", phones="laɪv").content == ask(text="lyve", phones="L AY1 V").content
    assert ask(text="live", phones="laɪv").content != ask(text="live", phones="lɪv").content
    for status, cause, answer in [
        (422, "no words", ask(text="...")),
        (422, "named text", ask(phones="lɪv")),
        (413, "200 words", ask(text="word " * 300)),
        (413, "4,800 characters", ask(text="a" * 5000)),
    ]:
        assert (answer.status_code, cause in answer.json()["message"]) == (status, True), answer.text


def lossless_m4a(samples):
    with av.open(file := io.BytesIO(), "w", format="ipod") as container:
        stream = container.add_stream("alac", rate=SAMPLE_RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray((samples * 32767).astype(np.int16)[None], format="s16p", layout="mono")
        frame.sample_rate = SAMPLE_RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()
