// Everything that the page shows follows from this state and from the tries, so no late answer can contradict it.

import { settings } from "./settings.js";
import { recall, remember } from "./storage.js";
import { triesOf } from "./tries.js";

export const state = {
  text: "I think so.",
  isFree: false, // the learner speaks with no text
  parent: null, // { text, isFree } to go back to, while a word is practised alone
  list: null, // the teacher's
  ...recall("page"),
  sound: "", // chosen from the menu of all sounds
  chosen: null, // the try that is shown, if it is not the sentence's latest
  microphone: "off", // or "opening", or "on"
  beingScored: new Set(),
  notice: null, // takes the place of the try's summary until the next change
  needsKey: false,
};
state.isFree &&= settings.hasFreeSpeech;

let onChange;
export const watch = listener => (onChange = listener)();

export function update(changes = {}) {
  const { text, isFree, parent, list } = Object.assign(state, { notice: null }, changes);
  remember("page", { text, isFree, parent, list });
  onChange();
}

export const textToRead = () => state.isFree ? "" : state.text.trim();

/** The try on show, and all the tries of its sentence. */
export function onShow() {
  const series = state.chosen ? triesOf(state.chosen.text) : state.isFree || textToRead() ? triesOf(textToRead()) : [];
  return { attempt: state.chosen ?? series.at(-1), series };
}
