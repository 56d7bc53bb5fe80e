"""An assessor's part of an audit, with no colleague's name in it: not in a factor's values, an id or a file name."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from earmark.audit.findings import sentence
from earmark.audit.results import Assessor, Audit, Finding
from earmark.corpus.headers import names_a_person

COLLEAGUE = "(a colleague)"


class Discreet:
    def __init__(self, audit: Audit, name: str) -> None:
        self._name = name
        self._is_paired = any(name in group and len(group) == 2 for group in audit.panel.groups)
        # A bare number or letter is a name only in a column of people; elsewhere it is an age, or a class.
        names = [a.assessor for a in audit.assessors if len(a.assessor.encode()) > 1 and not a.assessor.isdecimal()]
        either = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
        self._names = re.compile(rf"(?<![a-z])(?:{either})(?![a-z]|(?<=\d)\d)", re.IGNORECASE)

    def text(self, text: str) -> str:
        return self._names.sub(lambda found: found[0] if self._is_own(found[0]) else COLLEAGUE, text)

    def findings(self, findings: Sequence[Finding]) -> list[Finding]:
        own = [finding for finding in findings if finding.assessor == self._name]
        own = [replace(x, factor=self.text(x.factor), level=self._level(x.factor, x.level)) for x in own]
        return [replace(finding, sentence=sentence(finding, self._is_paired)) for finding in own]

    def assessor(self, assessor: Assessor) -> Assessor:
        coverage = [
            replace(x, factor=self.text(x.factor), untested=[self._level(x.factor, level) for level in x.untested])
            for x in assessor.coverage
        ]
        surprises = [replace(x, item=self.text(x.item), speaker=self.text(x.speaker)) for x in assessor.surprises]
        return replace(assessor, coverage=coverage, surprises=surprises)

    def _level(self, factor: str, level: str) -> str:
        if factor == "phone" or self._is_own(level):  # someone's initials may spell a phone
            return level
        return COLLEAGUE if names_a_person(factor) else self.text(level)

    def _is_own(self, name: str) -> bool:
        return name.casefold() == self._name.casefold()
