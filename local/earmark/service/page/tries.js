// The learner's tries, oldest first. A try is { id, time, text, result, forced, failure }, and has a recording.
// Its text is empty for free speech. Its result is null until the server has answered; service/wording.py makes it.

import * as storage from "./storage.js";

export const tries = await storage.readTries().then(all => all.sort((a, b) => a.time - b.time), () => []);
const unstored = new Map(); // recordings that the browser had no room for, by their try's id

/** Capitals, spacing and punctuation do not make another sentence. */
export const keyOf = text =>
  text.toLowerCase().replace(/(?<!\d)[.,:]|[.,:](?!\d)|[;!?"“”\s]/g, " ").trim().replace(/ +/g, " ");

export function triesOf(text) {
  const key = keyOf(text);
  return tries.filter(attempt => keyOf(attempt.text) === key);
}

export const isStored = attempt => !unstored.has(attempt.id);
export const recordingOf = async attempt => unstored.get(attempt.id) ?? storage.readRecording(attempt.id);

/** It is stored before it is sent, so that neither a failure nor a reload can lose it. */
export async function addTry(text, recording) {
  const id = crypto.getRandomValues(new Uint32Array(3)).join("-");
  const attempt = { id, time: Date.now(), text, result: null, forced: false, failure: null };
  try {
    await storage.writeRecording(id, recording);
    await storage.writeTry(attempt);
  } catch {
    unstored.set(id, recording);
  }
  tries.push(attempt);
  return attempt;
}

export async function updateTry(attempt, changes) {
  Object.assign(attempt, changes);
  if (!tries.includes(attempt) || !isStored(attempt)) return;
  await storage.writeTry(attempt).catch(async () => unstored.set(attempt.id, await recordingOf(attempt)));
}

export async function deleteTry(attempt) {
  await storage.erase(attempt.id).catch(error => { if (isStored(attempt)) throw error; });
  tries.splice(tries.indexOf(attempt), 1);
  unstored.delete(attempt.id);
}

export async function deleteAllTries() {
  await storage.eraseAll().catch(error => { if (tries.some(isStored)) throw error; });
  tries.length = 0;
  unstored.clear();
}
