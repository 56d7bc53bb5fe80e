"""An audit's answer in words: for the manager who must act on it, and for the assessor whom it judges."""

from collections.abc import Iterator, Sequence
from statistics import median

from earmark.audit.bias import FALSE_DISCOVERY_RATE
from earmark.audit.columns import listed
from earmark.audit.factors import TIME_COLUMNS
from earmark.audit.findings import decimals, subject_of
from earmark.audit.results import Assessor, Audit, Finding

MOST_NAMED = 10  # findings, groups and candidates, in the opening words
NOISY_FIT = 1.3
NARROW_SPREAD = 0.75  # of the others' standard deviation
MIN_RATINGS = 30  # for a word on spread or consistency


def answer(audit: Audit) -> list[str]:
    """For the manager. Each line is a paragraph."""
    lines = [*_severity(audit), *_biases(audit)]
    for test, habit in (
        (has_halo, "Halo, or marks that follow each other from one criterion to the next more than colleagues' do"),
        (is_noisy, "Less consistent than the rest"),
        (is_narrow, "Keeping to a narrower part of the scale than colleagues do"),
    ):
        if names := [assessor.assessor for assessor in audit.assessors if test(assessor)]:
            lines.append(f"{habit}: {listed(names, MOST_NAMED)}.")
    return lines + list(_grade_changes(audit))


def advice(assessor: Assessor, findings: Sequence[Finding]) -> Iterator[tuple[str, str]]:
    """For the assessor: what the ratings show, and what to do about it."""
    if (own := assessor.points) is None:
        yield "These ratings cannot show how severe you are.", "Ask to mark some items that colleagues also mark."
    elif own.low <= 0 <= own.high:
        seen = f"You are between {size(own.low)} points milder and {size(own.high)} harsher than the panel's average."
        yield "You are not clearly harsher or milder than the panel.", seen
    else:
        side, way = ("harsher", "higher") if own.value > 0 else ("milder", "lower")
        yield f"You are {side} than the panel, by {size(own.value)} points.", f"Between two marks, give the {way}."
    for finding in distinct(findings, [assessor])[:MOST_NAMED]:
        if finding.factor in TIME_COLUMNS:
            yield f"You {claim(finding)}.", "Listen again to some of your early items, and compare your marks."
        else:
            yield f"You are {claim(finding)}.", "Aim for one standard: go over some of each with a colleague."
    if has_halo(assessor):
        yield "Your marks on the criteria follow each other closely.", "Judge each criterion by itself."
    if is_noisy(assessor):
        yield "Your marks are less consistent than the panel's.", "Check the descriptors before each mark."
    if is_narrow(assessor):
        yield "You keep to a narrower part of the scale than colleagues.", "Use its ends where the work deserves them."


def assurance(assessors: Sequence[Assessor], found: Sequence[Finding]) -> str:
    """What it means that no bias, or no more, was found in these assessors' marks."""
    coverage = [own for assessor in assessors for own in assessor.coverage]
    if not coverage:
        return "Bias was not tested: that takes a column such as gender, first language or date."
    sizes: dict[str, list[float]] = {}
    for own in coverage:
        if own.detectable is not None:
            sizes.setdefault(own.factor, []).append(own.detectable)
    if not any(assessor.points for assessor in assessors):
        return "Bias could not be tested either."
    if not sizes:
        return "Too few ratings to tell whether there is a bias."
    missed = ", ".join(f"{size(median(own))} points by {factor}" for factor, own in sizes.items())
    untested = list(dict.fromkeys(own.factor for own in coverage if own.factor not in sizes))
    text = f"No {'other ' * bool(found)}bias was found. One could have been missed if under about {missed}."
    return text + (f" Too few ratings to tell by {listed(untested)}." if untested else "")


def distinct(findings: Sequence[Finding], assessors: Sequence[Assessor]) -> list[Finding]:
    """A factor with two levels shows one bias twice. This keeps its harsher side."""
    twofold = {
        (a.assessor, own.factor) for a in assessors for own in a.coverage if own.tested == 2 and not own.untested
    }
    mirrored = twofold & {(finding.assessor, finding.factor) for finding in findings if finding.effect > 0}
    return [finding for finding in findings if finding.effect > 0 or (finding.assessor, finding.factor) not in mirrored]


def claim(finding: Finding) -> str:
    side, points = "harsher" if finding.effect > 0 else "milder", size(finding.points.value if finding.points else 0)
    if finding.factor in TIME_COLUMNS:
        return f"became {side} over time, by {points} points"
    return f"{side} on {subject_of(finding)} than elsewhere, by {points} points"


def size(points: float) -> str:
    return f"{abs(points):.{decimals(points)}f}"


def nearest_grade(grades: dict[str, float], points: float) -> str:
    return min(grades, key=lambda name: abs(grades[name] - points))


def has_halo(assessor: Assessor) -> bool:
    return assessor.halo is not None and assessor.halo.p_adjusted <= FALSE_DISCOVERY_RATE


def is_noisy(assessor: Assessor) -> bool:
    return assessor.ratings >= MIN_RATINGS and min(assessor.infit or 0, assessor.outfit or 0) > NOISY_FIT


def is_narrow(assessor: Assessor) -> bool:
    """Marks that are bunched at one end of the scale are narrow too, but that is severity."""
    if not (own := assessor.shared) or own.ratings < MIN_RATINGS:
        return False
    ends = assessor.scale_use[0], assessor.scale_use[-1]
    return own.spread < NARROW_SPREAD * own.others_spread and all(x.share <= (x.others_share or 0) for x in ends)


def identity(audit: Audit) -> str:
    if (p := audit.panel.identity_p) is None:
        return "There are too few disagreements to test whether the assessors' labels carry an identity."
    if p <= 0.05:
        return f"The assessors' labels carry an identity from speaker to speaker (permutation test, p = {p:.3f})."
    return f"The assessors' labels cannot be told from shuffled ones (permutation test, p = {p:.3f})."


def _severity(audit: Audit) -> Iterator[str]:
    groups = audit.panel.groups
    if not groups:
        yield "These ratings cannot show who is harsh: that takes two assessors on the same items."
    for number, names in enumerate(groups[:MOST_NAMED], 1):
        points = {a.assessor: a.points for a in audit.assessors if a.group == number and a.points}
        mildest, *_, harshest = sorted(points, key=lambda name: points[name].value)
        among = f"Among {listed(names)}: " * (len(groups) > 1)
        if points[harshest].value - points[mildest].value < 1e-6:
            yield f"{among}No one is harsher than anyone else."
            continue
        text = (
            f"{among}{harshest} is the harshest, {size(points[harshest].value)} points below the average, and "
            f"{mildest} the mildest, {size(points[mildest].value)} above it."
        )
        unsure = [name for name in (harshest, mildest) if points[name].low <= 0 <= points[name].high]
        text += f" For {' and '.join(unsure)}, that could be chance." if unsure else ""
        clear = [f"{name} ({size(own.value)})" for name, own in points.items() if own.low > 0]
        yield text + (f" Clearly harsh: {listed(clear)}." if clear and harshest in unsure else "")
    if len(groups) > MOST_NAMED:
        yield f"There are {len(groups) - MOST_NAMED:,} more groups of assessors, with no item in common."


def _biases(audit: Audit) -> Iterator[str]:
    paired = {name for group in audit.panel.groups if len(group) == 2 for name in group}
    found = [("", finding) for finding in distinct(audit.findings, audit.assessors)]
    overall = {(finding.assessor, finding.factor) for finding in audit.findings}
    for own in audit.criteria:
        new = [x for x in distinct(own.findings, own.assessors) if (x.assessor, x.factor) not in overall]
        found += [(f"In {own.criterion}, ", finding) for finding in new]
    for where, finding in found[:MOST_NAMED]:
        doubt = ", against their only partner" * (finding.assessor in paired)
        yield f"{where}{finding.assessor} {'is ' * (finding.factor not in TIME_COLUMNS)}{claim(finding)}{doubt}."
    if len(found) > MOST_NAMED:
        yield f"There are {len(found) - MOST_NAMED:,} more biases."
    yield assurance(audit.assessors, [finding for _, finding in found])
    untested = [a.assessor for a in audit.assessors if a.points and not any(own.tested for own in a.coverage)]
    if untested and any(audit.panel.tests.values()):
        yield f"Too few ratings to tell whether there is a bias: {listed(untested, MOST_NAMED)}."
    if audit.panel.groups and (apart := [a.assessor for a in audit.assessors if not a.points]):
        yield f"Not tested, for giving only one mark or sharing no item: {listed(apart, MOST_NAMED)}."


def _grade_changes(audit: Audit) -> Iterator[str]:
    if audit.pass_mark is None or not audit.panel.groups:
        return
    if not audit.grade_changes:
        yield "Under fair scores, no candidate's result would change."
    for passes, change in ((True, "pass, not fail"), (False, "fail, not pass")):
        if names := [own.candidate for own in audit.grade_changes if own.passes == passes]:
            yield f"Under fair scores, {len(names):,} would {change}: {listed(names, MOST_NAMED)}."
