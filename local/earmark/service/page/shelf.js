// What to practise next: the teacher's list, sentences for the sounds missed, and earlier sentences.

import { button, byId, element, fill } from "./dom.js";
import { bestOf, soundsMissed } from "./progress.js";
import { settings } from "./settings.js";
import { keyOf, tries } from "./tries.js";

export function showShelf({ list, text, sound }, actions) {
  const series = Map.groupBy(tries.toReversed(), attempt => keyOf(attempt.text)), current = keyOf(text);
  const sentences = texts => element("ul", { class: "sentences" }, texts.map(one => {
    const best = bestOf(series.get(keyOf(one)) ?? []);
    const label = [
      element("span", {}, one),
      best !== null && element("b", {}, element("span", { class: "spoken" }, " best score "), best.toFixed(1)),
    ];
    const attributes = { "aria-current": keyOf(one) === current, "data-key": one };
    return element("li", {}, button(label, () => actions.practise(one), attributes));
  }));

  byId("list").hidden = !list;
  byId("list-heading").textContent = list?.title || "Your teacher's list";
  fill(byId("list-sentences"), list && sentences(list.sentences));

  const missed = soundsMissed(tries).filter(({ phone }) => phone in settings.sounds);
  byId("sounds").hidden = !Object.keys(settings.sounds).length;
  byId("no-sounds-missed").hidden = missed.length > 0;
  fill(byId("sounds-missed"), missed.map(({ phone, missed, said }) =>
    drill(settings.sounds[phone], howOften(missed, said), sentences)));
  fill(byId("sound-chosen"), sound ? drill(settings.sounds[sound], null, sentences) : null);

  const earlier = [...series.values()].map(([latest]) => latest.text).filter(Boolean);
  byId("earlier").hidden = !tries.length;
  fill(byId("earlier-sentences"), sentences(earlier));
}

const howOften = (missed, said) => `You missed it ${said > 1 ? `${missed} of the last ${said} times` : "last time"}.`;

const drill = (sound, record, sentences) => element("div", { class: "drill" },
  element("h3", {}, sound.name),
  element("p", { class: "muted" }, record && `${record} `, sound.tip),
  sentences(sound.sentences));

/** Where the text stands in the teacher's list or a sound's, if it is in either, and what follows it. */
export function placeOf(text, list) {
  const key = keyOf(text);
  for (const { title, sentences } of [...(list ? [list] : []), ...Object.values(settings.sounds)]) {
    const place = sentences.findIndex(one => keyOf(one) === key);
    const label = `${title ? `${title}: ` : ""}${place + 1} of ${sentences.length}`;
    if (place >= 0) return { label, next: sentences[place + 1] };
  }
  return null;
}
