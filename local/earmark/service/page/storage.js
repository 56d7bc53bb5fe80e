// What the browser keeps: tries and their audio in IndexedDB, and a few small values in localStorage.

const DATABASE = "earmark-practice", FORMAT = 1;
const PREFIX = `${DATABASE}.${FORMAT}.`;
const thisVisit = new Map(); // a browser may be set to store nothing, and the page must still work

export function remember(name, value) {
  thisVisit.set(name, value);
  try {
    localStorage.setItem(PREFIX + name, JSON.stringify(value));
  } catch { /* kept for this visit */ }
}

export function recall(name) {
  try {
    return thisVisit.has(name) ? thisVisit.get(name) : JSON.parse(localStorage.getItem(PREFIX + name));
  } catch {
    return null;
  }
}

export const readTries = () => transact("readonly", tries => tries.getAll());
export const writeTry = attempt => transact("readwrite", tries => tries.put(attempt));

/** As bytes, since Safari's private windows cannot store a file. */
export async function writeRecording(id, file) {
  const stored = { name: file.name, type: file.type, bytes: await file.arrayBuffer() };
  await transact("readwrite", (_, recordings) => recordings.put(stored, id));
}

export async function readRecording(id) {
  const { name, type, bytes } = await transact("readonly", (_, recordings) => recordings.get(id));
  return new File([bytes], name, { type });
}

export const erase = id => transact("readwrite", (tries, recordings) => (tries.delete(id), recordings.delete(id)));
export const eraseAll = () => transact("readwrite", (tries, recordings) => (tries.clear(), recordings.clear()));

let database;

const open = () => new Promise((resolve, reject) => {
  const request = indexedDB.open(DATABASE, FORMAT);
  request.onupgradeneeded = () => {
    request.result.createObjectStore("tries", { keyPath: "id" });
    request.result.createObjectStore("recordings"); // apart, so that listing the tries reads no audio
  };
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

async function transact(mode, makeRequest) {
  const transaction = (await (database ??= open())).transaction(["tries", "recordings"], mode);
  const request = makeRequest(transaction.objectStore("tries"), transaction.objectStore("recordings"));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}
