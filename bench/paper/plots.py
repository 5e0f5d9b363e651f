"""The paper's Figures 3 and 5."""

from itertools import islice
from pathlib import Path

from matplotlib import rcParams
from matplotlib.figure import Figure

from .records import Record

rcParams["text.parse_math"] = False  # labels come from users' files


def precision_recall(scores: dict[int, Record], path: Path) -> None:
    """Plots the scores of each number of parts, of which 0 is the base caption."""
    figure = Figure(figsize=(6, 4.5), layout="constrained")
    axes = figure.subplots()
    points = {parts: (100 * score["recall"], 100 * score["precision"]) for parts, score in scores.items()}
    axes.plot(*zip(*points.values(), strict=True), marker="o", label="by the number of parts")
    axes.axhline(points[0][1], color="gray", linestyle="--", label="the base captions' precision")
    labelled = set()
    for parts, point in points.items():
        if (place := (round(point[0], 1), round(point[1], 1))) not in labelled:  # the curve stops once parts run out
            axes.annotate(str(parts), point, xytext=(4, 4), textcoords="offset points")
            labelled.add(place)
    axes.set(xlabel="Recall of content words (%)", ylabel="Precision of content words (%)")
    axes.legend()
    figure.savefig(path, dpi=150)


def word_frequency(counted: dict[str, dict[str, float]], indicators: list[str], path: Path) -> None:
    """Plots a column for each source: its five commonest words above, and the indicators below."""
    figure = Figure(figsize=(3 * len(counted), 6), layout="constrained")
    commonest, indicated = figure.subplots(2, len(counted), sharey="row", squeeze=False)
    for above, below, (source, uses) in zip(commonest, indicated, counted.items(), strict=True):
        top = dict(islice(uses.items(), 5))
        above.bar(list(top), list(top.values()))
        above.tick_params(axis="x", labelrotation=30)
        above.set_title(source, fontsize="medium")
        below.bar(indicators, [uses.get(word, 0) for word in indicators], color="tab:orange")
    commonest[0].set_ylabel("The commonest words: uses per caption")
    indicated[0].set_ylabel("Indicators: uses per caption")
    figure.savefig(path, dpi=150)
