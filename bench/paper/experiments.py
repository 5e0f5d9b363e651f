"""Runs the TROPE paper's experiments on one data set, and writes a report with plots."""

import argparse
from collections import Counter
from pathlib import Path

from . import java_metrics, plots, records
from .records import Record, References

METRICS = ["CIDEr", "Bleu_4", "ROUGE_L", "precision", "recall"]
PARTS = range(1, 11)

# Each table's title, and its rows' options for enrich.
TABLES: dict[str, list[dict[str, object]]] = {
    "Table 1: the number of parts": [{"parts": parts} for parts in (0, 1, 5, 10)],
    "Table 2: the rank": [{"parts": parts, "rank": rank} for parts in (1, 5) for rank in ("score", "overlap", "both")],
    "Table 3: the words of a phrase": [
        {"parts": parts, "wording": wording} for parts in (1, 5) for wording in ("descriptor", "part", "both")
    ],
    "Table 4: the threshold T": [{"parts": 1, "threshold": threshold} for threshold in (0.25, 0.5, 0.75)],
}

# The paper's indicators of parts, then those of relations between objects.
INDICATORS = ["with", "has", "have", "on", "in"]


class Experiment:
    """Enriches one file of captions in many ways, and keeps each result in a folder."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.references = References(arguments.references)
        self.java = java_metrics.Scorer(self.references, arguments.java) if arguments.java else None
        self.inputs = [arguments.captions, "--annotations", arguments.references]
        if arguments.regions:
            self.regions = ["--regions", arguments.regions, "--box-format", arguments.box_format]
        else:
            self.regions = ["--regions", records.write(arguments.out / "regions.jsonl", self.detect())]

    def detect(self) -> list[Record]:
        """Runs the detector once, and returns every part that it can describe, with its object, as regions."""
        rows = records.regioncap(
            "enrich", *self.inputs, "--images", self.arguments.images, "--objects=all", "--parts=20"
        )
        return [{"image_id": self.references.id_of(row), "regions": as_regions(row["parts"])} for row in rows]

    def enrich(self, options: dict[str, object]) -> Path:
        flags = [f"--{name}={value}" for name, value in options.items()]
        rows = records.regioncap("enrich", *self.inputs, *self.regions, "--rules", self.arguments.rules, *flags)
        name = "_".join(f"{name}-{value}" for name, value in options.items())
        return records.write(self.arguments.out / "captions" / f"{name}.jsonl", rows)

    def score(self, captions: Path) -> Record:
        return records.regioncap("eval", captions, "--references", self.arguments.references)[0]

    def table(self, rows: list[dict[str, object]]) -> list[str]:
        metrics = METRICS + self.arguments.java
        lines = [table_row([*rows[0], *metrics]), table_row(["---"] * (len(rows[0]) + len(metrics)))]
        for options in rows:
            captions = self.enrich(options)
            scores = self.score(captions) | (self.java.score(records.read(captions)) if self.java else {})
            lines.append(table_row([*map(str, options.values()), *(f"{100 * scores[name]:.2f}" for name in metrics)]))
        return lines

    def texts(self) -> dict[str, list[str]]:
        """Returns the captions whose words are counted, by their source."""
        texts = {}
        for path in [self.arguments.references, *self.arguments.compare]:
            people = References(path).captions.values()
            texts[f"people: {path.resolve().parent.name}/{path.name}"] = [text for image in people for text in image]
        for name, parts in {"base captions": 0, "with 1 part": 1}.items():
            texts[name] = [row["caption"] for row in records.read(self.enrich({"parts": parts}))]
        return texts


def as_regions(parts: list[Record]) -> list[Record]:
    objects = {part["object"]: {"label": part["object"], "box": part["object_box"]} for part in parts}
    described = [{**part, "attribute": " ".join(part["attributes"])} for part in parts]
    return [*objects.values(), *described]


def table_row(cells: list[str]) -> str:
    return "| " + " | ".join(cells) + " |"


def frequencies(captions: list[str]) -> dict[str, float]:
    """Returns each word's uses per caption, from the commonest."""
    counts = Counter(word for caption in captions for word in records.words(caption))
    return {word: count / len(captions) for word, count in counts.most_common()}


def report(experiment: Experiment, out: Path) -> str:
    lines = ["# TROPE's experiments", "", f"Rules: {experiment.arguments.rules}. Scores are times 100."]
    for title, rows in TABLES.items():
        lines += ["", f"## {title}", "", *experiment.table(rows)]
    curve = {parts: experiment.score(experiment.enrich({"parts": parts})) for parts in [0, *PARTS]}
    plots.precision_recall(curve, out / "precision-recall.png")
    counted = {source: frequencies(captions) for source, captions in experiment.texts().items()}
    plots.word_frequency(counted, INDICATORS, out / "word-frequency.png")
    lines += ["", "## Figure 3: precision and recall", "", "![By the number of parts](precision-recall.png)"]
    lines += ["", "## Figure 5: word frequency", "", "![The commonest words, and indicators](word-frequency.png)"]
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("captions", type=Path, help="base captions: COCO results or JSON Lines")
    parser.add_argument("--references", type=Path, required=True, help="COCO annotations")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--regions", type=Path, help="a file of regions, as enrich takes")
    source.add_argument("--images", type=Path, help="a folder of photos in which to find the parts")
    parser.add_argument("--box-format", choices=["xyxy", "xywh"], default="xyxy")
    parser.add_argument("--rules", choices=["paper", "default"], default="paper")
    parser.add_argument("--java", nargs="+", choices=java_metrics.METRICS, default=[], help="more metrics to add")
    parser.add_argument("--compare", type=Path, nargs="+", default=[], help="other references to count words in")
    parser.add_argument("--out", type=Path, required=True, help="a new folder for the report")
    arguments = parser.parse_args()
    if arguments.out.exists():
        parser.error(f"{arguments.out} exists: choose a new folder")
    (arguments.out / "captions").mkdir(parents=True)
    text = report(Experiment(arguments), arguments.out)
    (arguments.out / "report.md").write_text(text, encoding="utf-8")
    print(text, end="")


if __name__ == "__main__":
    main()
