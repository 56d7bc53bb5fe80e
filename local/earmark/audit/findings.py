"""The biases that survive correction, each said in a plain sentence."""

import numpy as np
import pandas as pd

from earmark.audit.bias import FALSE_DISCOVERY_RATE
from earmark.audit.design import EARLIER, TIME_COLUMNS, Design
from earmark.audit.results import Finding

MAX_SCORES_FOR_RATES = 3  # on longer scales, mean scores say more than the share marked down


def describe_findings(design: Design, cells: pd.DataFrame) -> list[Finding]:
    """Strongest evidence first. A sentence's "others" and "elsewhere" are the yardstick that its test used."""
    scale = np.unique(design.score)
    own = (design.score < scale[-1]).astype(float) if len(scale) <= MAX_SCORES_FOR_RATES else design.score
    findings = []
    for factor, found in cells[cells["p_adjusted"] <= FALSE_DISCOVERY_RATE].groupby("factor"):
        levels, tested = design.factors[factor], cells.loc[factor]
        set_aside = tested.index[tested["set_aside"]]
        cell_of_rating = pd.MultiIndex.from_arrays([design.assessor, levels.codes])
        others = design.others_mean(own, counted=design.comparable & ~cell_of_rating.isin(set_aside))
        marks = pd.DataFrame({"own": own, "others": others, "ratings": 1}, cell_of_rating)[levels.codes >= 0].dropna()
        sums = marks.groupby(level=[0, 1]).sum()
        for (_, assessor, code), cell in found.iterrows():
            level = levels.categories[code]
            if factor in TIME_COLUMNS and level == EARLIER:
                continue  # the later half tells the same story
            inside, rest = sums.loc[(assessor, code)], sums.loc[assessor].drop(code)
            usual = rest.drop([k for j, k in set_aside if j == assessor], errors="ignore")
            outside = (usual if len(usual) else rest).sum()
            effect, low, high, p_adjusted = map(float, cell[["effect", "low", "high", "p_adjusted"]])
            finding = Finding(design.names[assessor], factor, level, effect, low, high, p_adjusted, int(inside.ratings))
            absent = sum(j != assessor and k == code for j, k in set_aside)
            rates = inside / inside.ratings, outside / outside.ratings
            finding.sentence = _sentence(finding, scale, *rates, absent, has_other_biases=0 < len(usual) < len(rest))
            findings.append(finding)
    return sorted(findings, key=lambda finding: (finding.p_adjusted, -finding.effect))


def _sentence(
    finding: Finding, scale: np.ndarray, inside: pd.Series, outside: pd.Series, set_aside: int, has_other_biases: bool
) -> str:
    name, factor = finding.assessor, finding.factor
    if factor in TIME_COLUMNS:
        subject, elsewhere = f"the later half by {factor}", "In the earlier half"
    else:
        subject = finding.level if factor == "phone" else f"items with {factor} {finding.level}"
        elsewhere = "Elsewhere, other biases aside," if has_other_biases else "Elsewhere"
    others = f"the others{f' (less {set_aside} also biased there)' if set_aside else ''}, on the same recordings,"
    if len(scale) <= MAX_SCORES_FOR_RATES:
        style, verdict = ".1%", "wrong" if len(scale) == 2 else f"below {scale[-1]:g}"
        claim = f"marks {subject} {verdict} on {inside.own:{style}} of occasions; {others} on"
    else:
        style = ".2f"
        claim = f"gives {subject} a mean of {inside.own:{style}}; {others}"
    return (
        f"{name} {claim} {inside.others:{style}}. {elsewhere} it is {outside.own:{style}} against "
        f"{outside.others:{style}}, so here {name} is {'harsher' if finding.effect > 0 else 'milder'} than usual."
    )
