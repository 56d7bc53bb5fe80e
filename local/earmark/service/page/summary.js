// A try in a few sentences, for the live region: how it went, what improved, and what to do next.

import { element } from "./dom.js";
import { counts, overall, wordsImproved, wordsToWorkOn } from "./progress.js";
import { settings } from "./settings.js";

const MOST_WORDS = 4;
const LEAST_CHANGE = 0.25; // a smaller one is not worth cheering or worrying over

/** `series` is all the tries of its sentence. */
export function summaryOf(attempt, series) {
  const { result, failure } = attempt;
  if (failure || !result?.scores) {
    const cause = failure ?? result?.message ?? "The page was closed before the answer came.";
    return [element("b", {}, "Not scored. "), cause];
  }
  const score = overall(attempt), faults = wordsToWorkOn(result);
  const earlier = attempt.text && counts(attempt) && series.slice(0, series.indexOf(attempt)).findLast(counts);
  return [
    element("b", {}, score === null ? "Scored. " : `Scored ${score.toFixed(1)} ${settings.outOf}. `),
    earlier && change(earlier, attempt, series.indexOf(earlier) + 1),
    faults.length ? `To work on: ${listed(faults)}. ` : "No word needs work. ",
    element("span", { class: "spoken" }, faults.slice(0, MOST_WORDS).map(adviceOn)),
  ];
}

export const nameOf = word => word.word || "extra speech";
export const adviceOn = word => `${word.advice ?? `${nameOf(word)}: ${word.shown.meaning}.`} `;

function change(earlier, later, number) {
  const [before, after] = [earlier, later].map(overall);
  const { right, closer } = wordsImproved(earlier.result, later.result);
  const direction = Math.abs(after - before) < LEAST_CHANGE ? "Close to" : after > before ? "Up from" : "Down from";
  return [
    before !== null && after !== null && `${direction} ${before.toFixed(1)} in try ${number}. `,
    right.length > 0 && element("span", { class: "gain" }, `Now right: ${listed(right)}. `),
    closer.length > 0 && element("span", { class: "gain" }, `Closer: ${listed(closer)}. `),
  ];
}

function listed(words) {
  const names = words.slice(0, MOST_WORDS).map(({ word }) => `“${word}”`).join(", ");
  return words.length > MOST_WORDS ? `${names} and ${words.length - MOST_WORDS} more` : names;
}
