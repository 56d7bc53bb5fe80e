// The marked sentence. A selected word's card opens under the line that holds it.

import { button, element } from "./dom.js";
import { wordsToWorkOn } from "./progress.js";
import { nameOf } from "./summary.js";
import { wordCard } from "./word_card.js";

const EXTRA = "…"; // speech that is not in the text

export function reading(attempt, actions) {
  const { words, text, pauses } = attempt.result;
  const faults = wordsToWorkOn(attempt.result).map(word => words.indexOf(word));
  const hesitations = new Set(pauses.filter(pause => !pause.expected).map(pause => pause.before_word));
  const buttons = words.map((word, index) => button(word.word || EXTRA, () => select(index), {
    class: `word ${word.shown.mark}`,
    "aria-label": `${nameOf(word)}: ${word.shown.meaning}`,
    "aria-expanded": "false",
  }));
  let card;

  function open(index) {
    const next = faults.find(fault => fault > index) ?? faults.find(fault => fault !== index);
    card?.remove();
    card = wordCard(attempt, index, actions, next !== undefined && (() => select(next)));
    buttons.forEach((one, other) => one.setAttribute("aria-expanded", other === index));
    buttons[index].parentElement.after(card);
    pointAt(buttons[index], card);
  }

  function select(index) {
    open(index);
    buttons[index].focus({ preventScroll: true });
    card.scrollIntoView({ block: "nearest" });
    actions.wordSelected(attempt, words[index], card.querySelector(".yours") ?? buttons[index]);
  }

  const sentence = element("div", { class: "reading" }, punctuation(text, words).map(([before, after], index) => [
    hesitations.has(index) && [element("span", { class: "pause", role: "img", "aria-label": "a pause" }, "‖"), " "],
    element("span", { class: "token" }, before, buttons[index], after),
    " ",
  ]));
  if (faults.length) open(faults[0]);
  return [sentence, legend(words, hesitations.size > 0)];
}

/** The marks before and after each word, which a result's words leave out. Those before a space end a word. */
function punctuation(text, words) {
  let position = 0;
  return words.map(({ word }) => {
    const start = word ? text.indexOf(word, position) : -1;
    if (start < 0) return ["", ""];
    const [before] = text.slice(position, start).match(/\p{P}*$/u), end = start + word.length;
    const [after] = text.slice(end).match(/^[\p{P}\s]*(?=\s|$)/u) ?? [""];
    position = end + after.length;
    return [before, after];
  });
}

function pointAt(word, card) {
  new ResizeObserver(() => {
    const { left, width } = word.getBoundingClientRect();
    card.style.setProperty("--pointer", `${left + width / 2 - card.getBoundingClientRect().left}px`);
  }).observe(card);
}

function legend(words, hasPauses) {
  const meanings = new Map(words.map(({ shown }) => [shown.mark, shown.meaning]));
  meanings.delete("correct");
  const sample = mark => element("mark", { class: mark }, mark === "inserted" ? EXTRA : "abc");
  return element("p", { class: "legend muted" },
    element("span", {}, "Select a word to hear it."),
    [...meanings].map(([mark, meaning]) => element("span", {}, sample(mark), ` ${meaning}`)),
    hasPauses && element("span", {}, element("span", { class: "pause" }, "‖"), " a pause"));
}
