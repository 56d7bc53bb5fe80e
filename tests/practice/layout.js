// Lists what is wrong with the page's layout: text that leaves its card, and words that are broken over two lines.
() => {
  const faults = document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : [];
  const texts = document.createTreeWalker(document.querySelector("#page"), NodeFilter.SHOW_TEXT), range = new Range();
  for (let text; text = texts.nextNode();) {
    const parent = text.parentElement, card = parent.closest(".word-card, .card")?.getBoundingClientRect();
    if (!card || parent.closest(".spoken, #try-chooser, select") || !parent.checkVisibility()) continue;
    for (const { 0: word, index } of text.data.matchAll(/\p{L}+/gu)) {
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      const pieces = [...range.getClientRects()].filter(piece => piece.width);
      if (new Set(pieces.map(piece => piece.top)).size > 1) faults.push(`"${word}" is broken`);
      if (pieces.some(piece => piece.left < card.left || piece.right > card.right)) faults.push(`"${word}" sticks out`);
    }
  }
  return faults;
}
