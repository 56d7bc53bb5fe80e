"""How each kind of figure is drawn."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from earmark.report.figures import BLUE, GREEN, GREY, RED, figure

Span = tuple[str, int, int]  # a phone, with its first frame and its end

_MARKS = ListedColormap(["#cfe8da", RED])
_COMPETITORS_SHOWN = 14


def heat_map(values: pd.DataFrame, unit: str, colours: str = "Blues") -> Figure:
    drawn = figure(0.9 + 0.22 * len(values))
    _heat(drawn.subplots(), values, unit, colours)
    return drawn


def training_curves(history: pd.DataFrame) -> Figure:
    """One line for each `network`, and a panel for the losses and for each other column."""
    measures = list(history.columns.drop(["network", "epoch", "train_loss", "dev_loss"]))
    drawn = figure(2.3)
    losses, *panels = drawn.subplots(1, max(1 + len(measures), 2), squeeze=False)[0]
    for _, own in history.groupby("network"):
        losses.plot(own.epoch, own.train_loss, ".-", own.epoch, own.dev_loss, ".-")
        for line, colour in zip(losses.lines[-2:], (GREY, BLUE), strict=True):
            line.set_color(colour)
        for panel, measure in zip(panels, measures, strict=False):
            panel.plot(own.epoch, own[measure], ".-", color=BLUE)
    losses.legend(["train", "dev"])
    for panel, title in zip([losses, *panels], ["loss", *measures], strict=False):
        panel.set(title=title, xlabel="epoch")
        panel.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    for unused in panels[len(measures) :]:
        unused.remove()
    return drawn


def logits_by_output(outputs: pd.DataFrame) -> Figure:
    """Figures 5.11 and 6.6's logits, over the map of mutual information. `outputs` is `evaluation.bias.by_output`."""
    information = outputs.filter(like="bits with ").rename(columns=lambda name: name.removeprefix("bits ")).T
    drawn = figure(4.2 + 0.22 * len(information))
    *bars, of_independent, of_tags = drawn.subplots(4, sharex=True, height_ratios=[6, 6, 1.2, len(information) - 1])
    for panel, name, colour in zip(bars, ("L_A", "L_b"), (BLUE, RED), strict=True):
        mean, spread, places = outputs[f"{name} mean"], outputs[f"{name} sd"], np.arange(len(outputs))
        panel.vlines(places, 0, mean, colour, linewidth=5)
        panel.vlines(places, mean - spread, mean + spread, "black", linewidth=0.6)
        panel.set_ylabel(f"{name}, mean ± sd")
    _heat(of_independent, information[:1], "bits", "Purples")
    _heat(of_tags, information[1:], "bits", "Oranges")
    return drawn


def class_counts(counts: Mapping[str, pd.Series]) -> Figure:
    """Figures 4.1 and 4.2."""
    drawn = figure(2.6)
    panels = drawn.subplots(1, len(counts), width_ratios=[3 + len(own) for own in counts.values()], squeeze=False)[0]
    for panel, (factor, own) in zip(panels, counts.items(), strict=True):
        panel.bar(own.index, own, color=BLUE)
        panel.set_title(f"{factor}: {len(own)} classes")
        panel.tick_params("x", rotation=90, labelsize=7)
        panel.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    panels[0].set_ylabel("training speakers")
    return drawn


def attention(curves: Mapping[str, np.ndarray], spans: Sequence[Span], errors: pd.DataFrame, title: str) -> Figure:
    """Figures 3.4 and 5.3. `errors` has a row for each assessor and a column for each span."""
    frames = max(end for _, _, end in spans)
    drawn = figure(2.3 + 0.2 * len(errors))
    top, strips = drawn.subplots(2, sharex=True, height_ratios=[9, len(errors)])
    for name, curve in curves.items():
        top.plot(np.arange(len(curve)) + 0.5, curve, label=name, linewidth=2 if name == next(iter(curves)) else 1)
        frames = max(frames, len(curve))
    marks = np.full((len(errors), frames), np.nan)
    for column, (_, start, end) in enumerate(spans):
        marks[:, start:end] = errors.iloc[:, [column]]
        for row in np.flatnonzero(errors.iloc[:, column] == 1):
            strips.text((start + end) / 2, row, "✗", color="white", ha="center", va="center")
    strips.imshow(marks, _MARKS, aspect="auto", vmin=0, vmax=1, extent=(0, frames, len(errors) - 0.5, -0.5))
    strips.set_yticks(range(len(errors)), errors.index)
    top.set(title=title, ylabel="attention")
    top.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
    _mark_phones([top, strips], spans)
    return drawn


def gop_alignment(log_posteriors: np.ndarray, phones: Sequence[str], spans: Sequence[Span], title: str) -> Figure:
    """Figures 3.2 and 3.3, from (frames, phones) log posteriors, for the expected phones and their competitors."""
    frames = np.concatenate([np.arange(start, end) for _, start, end in spans])
    means = np.stack([log_posteriors[start:end].mean(axis=0) for _, start, end in spans])
    gop, best = means - means.max(axis=1, keepdims=True), log_posteriors[frames].argmax(axis=1)
    wanted = [phones.index(name) for name, _, _ in spans] + best.tolist()
    shown = list(dict.fromkeys([*wanted, *np.argsort(-gop.max(axis=0))]))[: max(_COMPETITORS_SHOWN, len(set(wanted)))]

    drawn = figure(1.2 + 0.2 * len(shown))
    dots, heat = drawn.subplots(1, 2, sharex=True, sharey=True)
    dots.plot(frames + 0.5, list(map(shown.index, best)), ".", color="#b0308f", label="likeliest in the frame")
    middles, winners = [(start + end) / 2 for _, start, end in spans], map(shown.index, gop.argmax(axis=1))
    dots.plot(middles, list(winners), "o", color=GREEN, fillstyle="none", markersize=11, label="best GOP of the phone")
    by_frame = np.full((len(shown), len(log_posteriors)), np.nan)
    for own, (_, start, end) in zip(gop, spans, strict=True):
        by_frame[:, start:end] = own[shown, None]
    extent = (0, len(log_posteriors), len(shown) - 0.5, -0.5)
    drawn.colorbar(heat.imshow(by_frame, "magma_r", aspect="auto", extent=extent, interpolation="none"), label="GOP")
    dots.set_yticks(range(len(shown)), [phones[number] for number in shown])
    dots.set(title=title, xlim=(spans[0][1], spans[-1][2]), ylabel="heard")
    drawn.legend(loc="outside lower left", ncols=2)
    for panel in (dots, heat):
        _mark_phones([panel], spans)
    return drawn


def _mark_phones(panels: Sequence[Axes], spans: Sequence[Span]) -> None:
    for panel in panels:
        for edge in {edge for _, *edges in spans for edge in edges}:
            panel.axvline(edge, color=GREY, linestyle=":", linewidth=0.8)
    panels[-1].set_xticks([(start + end) / 2 for _, start, end in spans], [name for name, _, _ in spans])


def _heat(panel: Axes, values: pd.DataFrame, unit: str, colours: str) -> None:
    image = panel.imshow(values.to_numpy(float), colours, aspect="auto", vmin=0, interpolation="none")
    panel.set_xticks(range(values.shape[1]), values.columns, rotation=90, fontsize=7)
    panel.set_yticks(range(len(values)), values.index)
    panel.figure.colorbar(image, panel.inset_axes((1.01, 0, 0.012, 1)), label=unit)
