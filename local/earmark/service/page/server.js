// Requests to the server that sent this page, and their failures in a learner's words.

import { settings } from "./settings.js";
import { recall, remember } from "./storage.js";

const PATIENCE_MS = 300_000; // a full queue of long recordings takes about this
const NO_FREE_SPEECH = "The server cannot score free speech just now. Try again later, or read a sentence.";
const SHRINK_IT = "Make a shorter one, or upload it as MP3.";
export const OVER_THE_LIMIT = `The recording is over the limit of ${settings.megabytes} MB. ${SHRINK_IT}`;
export const isTooLarge = recording => recording.size > settings.megabytes * 1e6;

export class ServerError extends Error {}
export class KeyNeeded extends ServerError {}

export const useKey = key => remember("key", key);

/** With no text, the server works out what was said. */
export async function score(recording, text, force) {
  const fields = { audio: recording, text: text || null, force };
  return (await post("v1/score?view=practice", fields, "json")).json();
}

export const speak = async (text, phones) => (await post("practice/voice", { text, phones }, "audio")).blob();

export const convert = async recording => (await post("practice/replay", { audio: recording }, "audio")).blob();

async function post(path, fields, expectedType) {
  const body = new FormData(), key = recall("key");
  for (const [name, value] of Object.entries(fields)) if (value !== null) body.append(name, value);
  const headers = key ? { "X-API-Key": key } : {}; // a proxy may need Authorization for its own accounts
  const answer = await fetch(path, { method: "POST", body, headers, signal: AbortSignal.timeout(PATIENCE_MS) })
    .catch(async () => { throw await unanswered(fields); });
  if (answer.ok && answer.headers.get("Content-Type")?.includes(expectedType)) return answer;
  throw await refusal(answer);
}

/** A proxy may hang up on a large upload before the browser has read its 413, so see whether the server is there. */
async function unanswered({ audio }) {
  const isUp = await fetch("healthz", { signal: AbortSignal.timeout(5000) }).then(answer => answer.ok, () => false);
  if (!isUp) return new ServerError("The server did not answer. Check your connection, and try again.");
  if (audio?.size > 1e6) return new ServerError(`The recording may be larger than this site accepts. ${SHRINK_IT}`);
  return new ServerError("The connection was cut off. Try again.");
}

/** earmark's own refusals are JSON. Any other answer is a proxy's, and only its status means anything. */
async function refusal(answer) {
  const { status } = answer, own = await answer.json().then(body => body?.message, () => null);
  if (status === 401 && own) return new KeyNeeded("This server needs a key. Ask your teacher for it.");
  if (status === 429) return new ServerError("The server is busy. Try again in a moment.");
  if (status === 503 && own && answer.url.includes("v1/score")) return new ServerError(NO_FREE_SPEECH);
  if (own) return new ServerError(own);
  if (status === 413) return new ServerError(`The recording is larger than this site accepts. ${SHRINK_IT}`);
  if (status >= 500) return new ServerError(`The server cannot answer just now (error ${status}). Try again soon.`);
  return new ServerError("The site did not let this through. You may need to reload the page and sign in.");
}
