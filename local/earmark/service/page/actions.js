// What the learner can do.

import { excerpt, modelVoice } from "./clips.js";
import { byId } from "./dom.js";
import { MicrophoneError, startRecording } from "./microphone.js";
import { play, silence } from "./player.js";
import * as server from "./server.js";
import { settings } from "./settings.js";
import { onShow, state, textToRead, update } from "./state.js";
import { adviceOn } from "./summary.js";
import * as tries from "./tries.js";
import { announce, revealPrompt, revealResult, showProgress } from "./view.js";

let stopRecording;

export function practise(text, changes = {}) {
  silence();
  update({ text, isFree: false, parent: null, chosen: null, ...changes });
  revealPrompt();
  byId("record").focus({ preventScroll: true });
}

export const practiseWord = ({ word }) =>
  practise(word, { parent: state.parent ?? { text: state.text, isFree: state.isFree } });

export function edit(text) {
  const { attempt } = onShow(); // one with no marks stays, since a slip in the text may be the cause
  update({ text, chosen: attempt?.result?.scores ? null : attempt });
}

export const chooseTry = chosen => update({ chosen });

export async function toggleRecording() {
  if (state.microphone === "on") return stopRecording();
  if (state.microphone === "opening" || lacksText()) return;
  silence();
  update({ microphone: "opening" });
  revealPrompt();
  let take;
  try {
    take = await startRecording(settings.seconds, showProgress);
  } catch (error) {
    return update({ microphone: "off", ...failed(error) });
  }
  const text = textToRead();
  stopRecording = take.stop;
  update({ microphone: "on" });
  const attempt = await tries.addTry(text, await take.recording);
  state.microphone = "off";
  await scoreAndShow(attempt, false);
}

export async function upload(file) {
  if (lacksText()) return;
  if (server.isTooLarge(file)) return update({ notice: server.OVER_THE_LIMIT }); // before it fills the browser's store
  await scoreAndShow(await tries.addTry(textToRead(), file), false);
}

export function lacksText() {
  if (state.isFree || textToRead()) return false;
  update({ notice: "Type a sentence first, or choose one." });
  byId("text").focus();
  return true;
}

/** Against the sentence as it now stands. */
export async function scoreAgain(attempt, force) {
  if (lacksText() || state.beingScored.has(attempt)) return;
  byId("record").focus({ preventScroll: true }); // the button that was pressed is about to go
  if (attempt.text !== textToRead()) await tries.updateTry(attempt, { text: textToRead(), result: null });
  await scoreAndShow(attempt, force);
}

async function scoreAndShow(attempt, force) {
  state.beingScored.add(attempt);
  update({ chosen: attempt });
  let outcome;
  try {
    const result = await server.score(await tries.recordingOf(attempt), attempt.text, force);
    outcome = { result, forced: force, failure: null };
  } catch (error) {
    const { notice, needsKey } = failed(error);
    outcome = { failure: notice };
    state.needsKey = needsKey;
  }
  await tries.updateTry(attempt, outcome);
  state.beingScored.delete(attempt);
  update();
  if (attempt === state.chosen && state.microphone === "off") revealResult();
}

export async function giveKey(key) {
  const { attempt } = onShow();
  server.useKey(key);
  update({ needsKey: false });
  if (attempt?.failure) await scoreAgain(attempt, false);
}

export function wordSelected(attempt, word, control) {
  announce(adviceOn(word));
  return word.start === null ? silence() : hearTry(control, attempt, word);
}

export const hearTry = (control, attempt, word) => hear(() => excerpt(attempt, word?.start, word?.end), control);
export const hearModel = (control, text, phones) => hear(() => modelVoice(text, phones), control);

async function hear(load, control) {
  if (state.notice) update();
  await play(load, control).catch(error => {
    update(failed(error));
    byId("status").scrollIntoView({ block: "nearest" });
  });
}

export const deleteTry = attempt => remove("Delete this try and its recording?", () => tries.deleteTry(attempt));
export const deleteAll = () => remove("Delete all your tries and their recordings?", tries.deleteAllTries);

async function remove(question, deletion) {
  if (!confirm(question)) return;
  silence();
  await deletion().then(() => update({ chosen: null, notice: "Deleted." }), error => update(failed(error)));
  byId("record").focus();
}

/** The browser's own errors are not in a learner's words. */
function failed(error) {
  const isWorded = error instanceof server.ServerError || error instanceof MicrophoneError;
  if (!isWorded) console.error(error);
  const notice = isWorded ? error.message : "The browser could not do that. Reload the page, and try again.";
  return { notice, needsKey: error instanceof server.KeyNeeded };
}
