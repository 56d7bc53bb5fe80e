// All sound comes from one audio element, so no two sounds can play at once.

import { byId } from "./dom.js";

const speaker = byId("speaker");
let current = null; // the latest request to play, which any later one cancels

speaker.onended = silence;

export function silence() {
  delete current?.control.dataset.sound;
  current = null;
  speaker.pause();
}

/** `load` gives the audio as a blob. `control` is the button that asked, and pressing it again stops the sound. */
export async function play(load, control) {
  const wasPlaying = current?.control === control;
  silence();
  if (wasPlaying) return;
  const request = current = { control };
  control.dataset.sound = "loading";
  URL.revokeObjectURL(speaker.src);
  speaker.removeAttribute("src");
  speaker.load(); // Safari lets an element play later only if it was touched during the press
  try {
    const audio = await load();
    if (request !== current) return;
    speaker.src = URL.createObjectURL(audio);
    control.dataset.sound = "playing";
    await speaker.play();
  } catch (error) {
    if (request !== current) return;
    silence();
    throw error;
  }
}
