// What a learner's tries show: the words to work on, what has changed, and the sounds that they miss.

const RECENT = 10; // of each sound, so that one that has been learnt drops out
const LEAST_SHARE_MISSED = 0.2; // a right sound is flagged now and then
const MOST_SOUNDS = 3;

const isFlagged = ({ verdict }) => verdict === "mispronounced" || verdict === "omitted";

/** 2 for a word that was wrong, 1 for one that could be clearer, and otherwise 0. */
const severity = word => isFlagged(word) || word.shown.mark === "misplaced" ? 2 : word.advice ? 1 : 0;

/** Those that were wrong or, if none was, those that could be clearer. */
export function wordsToWorkOn({ words }) {
  const worst = Math.max(1, ...words.map(severity));
  return words.filter(word => severity(word) === worst);
}

/** A reading that was refused and scored anyway may be of something else, so nothing is concluded from it. */
export const counts = attempt => Boolean(attempt.result?.scores) && !attempt.forced;

export const overall = attempt => attempt.result?.shown.overall ?? null;

export function bestOf(tries) {
  const scores = tries.filter(counts).map(overall).filter(score => score !== null);
  return scores.length ? Math.max(...scores) : null;
}

/** The words that were better in the later result: those now right, and those only closer. */
export function wordsImproved(earlier, later) {
  const before = byOccurrence(earlier);
  const better = [...byOccurrence(later)]
    .filter(([key, word]) => before.has(key) && severity(word) < severity(before.get(key)))
    .map(([, word]) => word);
  return { right: better.filter(word => !severity(word)), closer: better.filter(severity) };
}

function byOccurrence(result) {
  const words = new Map(), seen = new Map();
  for (const word of result.words.filter(({ verdict }) => verdict !== "inserted")) {
    const name = word.word.toLowerCase();
    seen.set(name, (seen.get(name) ?? 0) + 1);
    words.set(`${name} ${seen.get(name)}`, word);
  }
  return words;
}

/** As { phone, missed, said }, the most often missed first. A skipped word says nothing of its sounds. */
export function soundsMissed(tries) {
  const phones = tries.filter(counts)
    .flatMap(attempt => attempt.result.words)
    .filter(({ verdict }) => verdict !== "omitted" && verdict !== "inserted")
    .flatMap(word => word.phones)
    .filter(({ verdict }) => verdict !== "inserted");
  return [...Map.groupBy(phones, ({ phone }) => phone.replace(/[012]$/, ""))]
    .map(([phone, all]) => [phone, all.slice(-RECENT)])
    .map(([phone, recent]) => ({ phone, missed: recent.filter(isFlagged).length, said: recent.length }))
    .filter(({ missed, said }) => missed >= LEAST_SHARE_MISSED * said)
    .sort((a, b) => b.missed - a.missed || a.said - b.said)
    .slice(0, MOST_SOUNDS);
}
