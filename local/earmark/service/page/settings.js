// What the server wrote into the page: its limits, what it can do, and all wording about sounds and scores.

import { byId } from "./dom.js";

export const settings = JSON.parse(byId("settings").textContent);
