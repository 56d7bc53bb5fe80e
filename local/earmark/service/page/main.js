// Joins the page's controls to the actions, and starts it.

import * as actions from "./actions.js";
import { byId } from "./dom.js";
import { silence } from "./player.js";
import { placeOf } from "./shelf.js";
import { onShow, state, textToRead, update, watch } from "./state.js";
import { listInLink, setUpLinkForm } from "./teacher.js";
import { show } from "./view.js";

byId("text").oninput = ({ target }) => actions.edit(target.value);
byId("read").onchange = byId("free").onchange = () => {
  silence();
  update({ isFree: byId("free").checked, chosen: null });
};
byId("record").onclick = actions.toggleRecording;
byId("hear").onclick = ({ currentTarget }) => actions.lacksText() || actions.hearModel(currentTarget, textToRead());
byId("upload").onclick = () => actions.lacksText() || byId("file").click();
byId("file").onchange = ({ target }) => {
  const [file] = target.files;
  target.value = ""; // so that the same file can be chosen again
  if (file) actions.upload(file);
};
byId("rescore").onclick = () => actions.scoreAgain(onShow().attempt, false);
byId("back").onclick = () => actions.practise(state.parent.text, { isFree: state.parent.isFree });
byId("next").onclick = () => actions.practise(placeOf(state.text, state.list).next);
byId("sound").onchange = ({ target }) => update({ sound: target.value });
byId("delete-all").onclick = actions.deleteAll;
byId("key-form").onsubmit = event => {
  event.preventDefault();
  actions.giveKey(byId("key").value.trim());
};
byId("list-close").onclick = () => {
  history.replaceState(null, "", location.pathname);
  actions.practise(state.text, { list: null });
};
onbeforeunload = event => {
  if (state.microphone === "on") event.preventDefault(); // a recording is stored only when it stops
};
onhashchange = openLink;

/** A reload keeps the learner's place in a list that is already open. */
function openLink() {
  try {
    const list = listInLink();
    if (list && JSON.stringify(list) !== JSON.stringify(state.list)) actions.practise(list.sentences[0], { list });
  } catch (error) {
    update({ notice: error.message });
  }
}

setUpLinkForm();
watch(() => show(actions));
openLink();
byId("page").inert = false;
