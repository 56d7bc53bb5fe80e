// One word of a try: its letters and sounds, marked; its advice; and ways to hear and practise it.

import { button, element } from "./dom.js";
import { settings } from "./settings.js";
import { nameOf } from "./summary.js";
import { keyOf } from "./tries.js";

export function wordCard(attempt, index, actions, onNext) {
  const { text, words } = attempt.result, word = words[index], isInText = word.verdict !== "inserted";
  const { shown } = word;
  return element("div", { class: "word-card", role: "group", "aria-label": `About “${nameOf(word)}”` },
    element("p", { class: "headword" },
      element("b", {}, word.word ? shown.letters.map(letters) : nameOf(word)),
      word.ipa && element("span", { class: "ipa" }, `/${word.ipa}/`),
      element("span", { class: "muted" }, [shown.meaning, ...shown.notes].join(" · "))),
    word.advice && element("p", { class: "advice" }, unbroken(word.advice)),
    isInText && element("p", { class: "phones" }, shown.sounds.map(sound)),
    element("div", { class: "row" },
      word.start !== null && button("You", ({ currentTarget }) => actions.hearTry(currentTarget, attempt, word), {
        class: "play yours", "aria-label": "Hear how you said it",
      }),
      isInText && settings.hasVoice && button("Model voice", ({ currentTarget }) =>
        actions.hearModel(currentTarget, word.word, word.ipa), { class: "play" }),
      isInText && keyOf(word.word) !== keyOf(text) && button("Practise this word", () => actions.practiseWord(word)),
      onNext && button("Next word", onNext, { class: "quiet", "aria-label": "Next word to work on" })));
}

/** A line may otherwise break after the first slash of /s/. */
const unbroken = text =>
  text.split(/(\/[^\s/]+\/)/).map((part, index) => index % 2 ? element("span", { class: "symbol" }, part) : part);

const letters = ([run, verdict]) => verdict === "correct" ? run : element("mark", { class: verdict }, run);

const sound = ({ phone, ipa, verdict }) => element("span", { class: `phone ${verdict}` },
  element("span", { class: "ipa" }, ipa ?? phone),
  ipa && element("small", {}, phone),
  verdict !== "correct" && element("span", { class: "spoken" }, verdict));
