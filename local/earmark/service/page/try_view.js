// The tries of one sentence, and the one that is chosen.

import { button, element } from "./dom.js";
import { overall } from "./progress.js";
import { reading } from "./reading.js";
import { settings } from "./settings.js";
import { isStored } from "./tries.js";

const WHAT_TO_TRY = {
  "no-speech": [
    "Play the recording. If it is silent, check that the right microphone is on.",
    "Wait for the word “Recording”, then speak close to the microphone.",
  ],
  mismatch: [
    "Play the recording, and check that it says the sentence above.",
    "Read slowly, in a quiet place.",
    "If the sentence is hard, start with a few of its words.",
  ],
};

export function tryChooser(series, chosen, actions) {
  return series.map((attempt, index) => button(
    [`Try ${index + 1} `, element("b", {}, overall(attempt)?.toFixed(1) ?? "–")],
    () => actions.chooseTry(attempt),
    { "aria-pressed": `${attempt === chosen}`, "data-key": attempt.id },
  ));
}

export function tryView(attempt, isBeingScored, actions) {
  const hear = button("Your recording", event => actions.hearTry(event.currentTarget, attempt), { class: "play" });
  const body = attempt.result?.scores ? scored : unscored;
  const time = new Date(attempt.time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  return [
    !isStored(attempt) && note("This browser would not store this try, so it will be gone when you leave the page."),
    isBeingScored ? element("div", { class: "row" }, hear) : body(attempt, hear, actions),
    element("p", { class: "footnote muted" }, time,
      button("Delete this try", () => actions.deleteTry(attempt), { class: "quiet" })),
  ];
}

function scored(attempt, hear, actions) {
  const { result } = attempt;
  return [
    attempt.forced && note("The recording may not be of this sentence, so these marks may be wrong."),
    result.transcribed && element("p", { class: "muted" }, "These are the words that were heard."),
    reading(attempt, actions),
    element("div", { class: "row" }, hear,
      result.transcribed && button("Practise this sentence", () => actions.practise(result.text))),
    result.shown.remarks.length > 0 && element("ul", { class: "muted" }, result.shown.remarks.map(item)),
    element("dl", { class: "scores" }, result.shown.scores.map(score)),
    element("p", { class: "muted" }, settings.scale),
  ];
}

function unscored(attempt, hear, actions) {
  const status = attempt.result?.status, mayForce = status && attempt.text;
  return [
    status && element("ul", {}, WHAT_TO_TRY[status].map(item)),
    element("div", { class: "row" }, hear,
      mayForce && button("Score it anyway", () => actions.scoreAgain(attempt, true)),
      !mayForce && button("Send it again", () => actions.scoreAgain(attempt, false))),
  ];
}

const note = text => element("p", { class: "note" }, text);
const item = text => element("li", {}, text);

const score = ({ label, text, share, explanation }) => element("div", { style: `--share: ${100 * share}%` },
  element("dt", {}, label),
  element("dd", { class: "value" }, text),
  element("dd", { class: "meaning muted" }, explanation));
