const alphabet = new Intl.Collator(undefined, { numeric: true });

/** An empty cell stays last, whichever way its column is sorted. */
function sortBy(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const [body] = heading.closest("table").tBodies;
  const compare = (...rows) => {
    const [a, b] = rows.map(row => row.cells[heading.cellIndex]);
    if (!("value" in a.dataset)) return sign * alphabet.compare(a.textContent, b.textContent);
    return !a.dataset.value - !b.dataset.value || sign * (a.dataset.value - b.dataset.value);
  };
  body.append(...[...body.rows].sort(compare));
}

/** Unfolds what a link points to, and whatever holds it. */
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  target?.scrollIntoView();
}

document.addEventListener("click", ({ target }) => {
  if (target.closest(".sortable thead button")) sortBy(target.closest("th"));
  else if (target.matches("a[href^='#']")) reveal(target.hash);
});
document.addEventListener("toggle", ({ target }) => {  // hundreds of players would be slow to load at the start
  if (target.matches(".recording[open]")) target.querySelector("audio")?.setAttribute("preload", "auto");
}, true);
addEventListener("hashchange", () => reveal(location.hash));
reveal(location.hash);
