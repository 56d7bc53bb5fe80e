// Audio to play: part or all of a try, and the model voice.

import { convert, speak } from "./server.js";
import { recordingOf } from "./tries.js";

const RATE = 32_000;
const MARGIN_SECONDS = 0.04; // a word's edges are known to about this
const FADE_SECONDS = 0.01; // or the cut would click
const MOST_SPOKEN = 50;

let decoded = {};
const spoken = new Map();

/** Cut from the samples, since a fresh recording has no index to seek by. */
export async function excerpt(attempt, start = 0, end = Infinity) {
  if (decoded.attempt !== attempt) decoded = { attempt, samples: await samplesOf(await recordingOf(attempt)) };
  const part = decoded.samples.slice(Math.max(0, start - MARGIN_SECONDS) * RATE, (end + MARGIN_SECONDS) * RATE);
  const gain = index => Math.min(1, Math.min(index, part.length - index) / (FADE_SECONDS * RATE));
  return wav(part.map((sample, index) => sample * gain(index)));
}

/** `phones` settles which way a word such as “live” is said. */
export async function modelVoice(text, phones = null) {
  const key = JSON.stringify([text, phones]);
  if (!spoken.has(key)) spoken.set(key, await speak(text, phones));
  if (spoken.size > MOST_SPOKEN) spoken.delete(spoken.keys().next().value);
  return spoken.get(key);
}

/** The server reads more formats than any browser does, such as lossless m4a. */
async function samplesOf(recording) {
  const decode = async file => new OfflineAudioContext(1, 1, RATE).decodeAudioData(await file.arrayBuffer());
  const buffer = await decode(recording).catch(async () => decode(await convert(recording)));
  const channels = Array.from({ length: buffer.numberOfChannels }, (_, index) => buffer.getChannelData(index));
  const energy = channel => channel.reduce((sum, sample) => sum + sample * sample, 0);
  return channels.reduce((loudest, channel) => energy(channel) > energy(loudest) ? channel : loudest);
}

function wav(samples) {
  const pcm = Int16Array.from(samples, sample => 32767 * Math.max(-1, Math.min(1, sample)));
  const longs = (...values) => new Uint32Array(values), shorts = (...values) => new Uint16Array(values);
  const format = [longs(16), shorts(1, 1), longs(RATE, 2 * RATE), shorts(2, 16)]; // PCM, mono, 16 bits
  const parts = ["RIFF", longs(36 + pcm.byteLength), "WAVEfmt ", ...format, "data", longs(pcm.byteLength), pcm];
  return new Blob(parts, { type: "audio/wav" });
}
