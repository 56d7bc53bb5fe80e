// A teacher's list, { title, sentences }, and the form that makes its link.
// The list is in the link's fragment, which a browser sends to no server: #title=Week+3&sentence=One&sentence=Two

import { byId } from "./dom.js";
import { settings } from "./settings.js";

const MOST_SENTENCES = 200, MOST_TITLE_CHARACTERS = 100;

export function listInLink() {
  const fields = new URLSearchParams(location.hash.slice(1));
  return checked(fields.get("title") ?? "", fields.getAll("sentence"));
}

export function setUpLinkForm() {
  const [title, lines, link, note] = ["list-title", "list-lines", "list-link", "list-note"].map(byId);
  title.oninput = lines.oninput = () => {
    link.value = note.textContent = "";
    try {
      const list = checked(title.value, lines.value.split("\n"));
      if (list) link.value = byId("list-open").href = linkTo(list);
    } catch (error) {
      note.textContent = error.message;
    }
    byId("list-made").hidden = !link.value;
  };
  byId("list-copy").onclick = async () => {
    link.select();
    try {
      await navigator.clipboard.writeText(link.value);
      note.textContent = "Copied. Send it to your class.";
    } catch {
      note.textContent = "The link is selected. Copy it, and send it to your class.";
    }
  };
}

function linkTo({ title, sentences }) {
  const fields = new URLSearchParams(title ? { title } : {});
  for (const sentence of sentences) fields.append("sentence", sentence);
  // Mail and chat programs leave a final full stop out of a link, and take stars and underscores for emphasis.
  const fragment = `${fields}`.replace(/[.*_]/g, mark => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  return `${location.origin}${location.pathname}#${fragment}`;
}

function checked(title, lines) {
  const sentences = [...new Set(lines.map(line => line.trim()).filter(Boolean))];
  const tooLong = sentences.findIndex(sentence => sentence.length > settings.characters);
  if (sentences.length > MOST_SENTENCES) {
    throw new RangeError(`The list has ${sentences.length} sentences, and the limit is ${MOST_SENTENCES}. Split it.`);
  }
  if (tooLong >= 0) {
    throw new RangeError(`Sentence ${tooLong + 1} of the list is over ${settings.characters} characters. Split it.`);
  }
  if (title.length > MOST_TITLE_CHARACTERS) {
    throw new RangeError(`The list's title is over ${MOST_TITLE_CHARACTERS} characters. Shorten it.`);
  }
  return sentences.length ? { title: title.trim(), sentences } : null;
}
