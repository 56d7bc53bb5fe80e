// Brings the page into line with the state.

import { byId, element, fill } from "./dom.js";
import { silence } from "./player.js";
import { settings } from "./settings.js";
import { placeOf, showShelf } from "./shelf.js";
import { onShow, state, textToRead } from "./state.js";
import { summaryOf } from "./summary.js";
import { tryChooser, tryView } from "./try_view.js";
import { isStored, keyOf } from "./tries.js";

export function show(actions) {
  const { attempt, series } = onShow();
  showPrompt();
  showStatus(attempt, series);
  showTries(attempt, series, actions);
  showShelf({ list: state.list, text: textToRead(), sound: state.sound }, actions);
}

function showPrompt() {
  const { text, isFree, parent, microphone } = state, isBusy = microphone !== "off";
  const place = !isFree && !parent && placeOf(text, state.list);
  document.body.dataset.microphone = microphone;
  if (byId("text").value !== text) byId("text").value = text;
  byId("text").parentElement.dataset.text = text;
  byId("text").readOnly = isBusy;
  byId("read").checked = byId("free-prompt").hidden = !isFree;
  byId("free").checked = byId("read-prompt").hidden = isFree;
  byId("record").textContent = microphone === "on" ? "Stop" : "Record";
  byId("hear").hidden = isFree || !settings.hasVoice;
  byId("back").hidden = !parent;
  byId("place").textContent = place?.label ?? "";
  byId("next").hidden = !place?.next;
  byId("key-form").hidden = !state.needsKey;
  for (const part of document.querySelectorAll("[data-waits]")) part.inert = isBusy;
}

function showStatus(attempt, series) {
  const status = byId("status"), wanted = element("p", {}, statusOf(attempt, series));
  if (wanted.textContent === status.textContent) return; // or a screen reader would say it again
  fill(status, wanted);
  announce(null);
}

function statusOf(attempt, series) {
  if (state.microphone === "opening") return "Waiting for the microphone…";
  if (state.microphone === "on") return `Recording. ${state.isFree ? "Speak" : "Read"}, then press Stop.`;
  if (state.notice) return state.notice;
  if (state.beingScored.has(attempt)) return "Scoring…";
  return attempt && summaryOf(attempt, series);
}

let drawn = []; // what the try's view was made from; to make it again would close the word that is open

function showTries(attempt, series, actions) {
  const isBeingScored = state.beingScored.has(attempt);
  const sources = [attempt, attempt?.result, isBeingScored, attempt && isStored(attempt)];
  byId("tries").hidden = !attempt;
  byId("rescore").hidden = !attempt || !textToRead() || keyOf(attempt.text) === keyOf(textToRead());
  fill(byId("try-chooser"), tryChooser(series, attempt, actions));
  if (sources.every((source, index) => source === drawn[index])) return;
  drawn = sources;
  if (byId("try").querySelector("[data-sound]")) silence();
  fill(byId("try"), attempt && tryView(attempt, isBeingScored, actions));
  const chooser = byId("try-chooser"), pressed = chooser.querySelector("[aria-pressed=true]");
  chooser.scrollLeft = (pressed?.offsetLeft ?? 0) - chooser.clientWidth / 2;
}

/** On a phone, or after a long text, the marks would be below the edge of the screen. */
export function revealResult() {
  const marks = byId("try").querySelector(".word-card") ?? byId("try").querySelector(".reading, .row");
  if (marks?.getBoundingClientRect().bottom > innerHeight) byId("controls").scrollIntoView();
}

/** From its first line, however long it is. */
export function revealPrompt() {
  const { top, bottom } = byId("prompt").getBoundingClientRect();
  if (top < 0 || bottom > innerHeight) byId("prompt").scrollIntoView();
}

export function showProgress(seconds, level) {
  byId("clock").textContent = `${Math.floor(seconds / 60)}:${`${Math.floor(seconds % 60)}`.padStart(2, "0")}`;
  byId("level").style.setProperty("--share", `${100 * level}%`);
}

/** Says it to a screen reader, and leaves what is seen as it is. */
export const announce = text => fill(byId("announcement"), text);
