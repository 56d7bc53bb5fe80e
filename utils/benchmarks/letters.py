#!/usr/bin/env python3
"""Which letters spell each sound, against the model-labelled words of letters.txt. A word is right if every span is."""

from collections import defaultdict
from pathlib import Path

import click
from common import print_table

from earmark.feedback.letters import Span, letter_spans


def labelled(line: str) -> tuple[str, tuple[str, ...], tuple[Span, ...]]:
    word, phones, spans = "", [], []
    for letters, _, sounds in (part.partition("=") for part in line.split()):
        for phone in filter(None, sounds.split("+")):
            phones.append(phone)
            spans.append((len(word), len(word) + len(letters)))
        word += letters
    return word, tuple(phones), tuple(spans)


@click.command(help=__doc__)
def main() -> None:
    outcomes, misses, kind = defaultdict(list), [], ""
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            kind = line.strip("[]")
        elif not line.startswith("#"):
            word, phones, spans = labelled(line)
            found = letter_spans(word, phones)
            outcomes[kind].append(found == spans)
            if found != spans:
                misses.append([f"`{line}`", " ".join(word[start:end] for start, end in found)])
    outcomes["All"] = [right for group in outcomes.values() for right in group]
    print_table(["Words", "Right"], [[kind, f"{sum(right)} of {len(right)}"] for kind, right in outcomes.items()])
    print_table(["Labelled", "Found"], misses)


if __name__ == "__main__":
    main()
