"""Checks the parts that captions state against people's descriptions of birds, and against CUB's keypoints."""

import argparse
import json
import random
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path
from statistics import fmean

from . import records
from .records import Record, References

VOCABULARY = json.loads(Path(__file__).with_name("birds.json").read_text(encoding="utf-8"))
COLORS, PARTS, SYNONYMS = set(VOCABULARY["colors"]), set(VOCABULARY["parts"]), VOCABULARY["synonyms"]

SHUFFLES = 20
MOST_KEYPOINTS = 0.6  # the share of a bird's keypoints past which a box shows the bird, not a part


def given_colors(references: list[str]) -> dict[str, set[str]]:
    """Returns the colours that anyone gives each part: "a long black bill", "wings that are black and white"."""
    given: dict[str, set[str]] = defaultdict(set)
    for reference in references:
        words = [SYNONYMS.get(word, word) for word in re.findall(r"[a-z]+|[,.]", reference.lower())]
        for i, word in enumerate(words):
            if word in PARTS:
                before = takewhile(lambda w: w not in PARTS and w not in VOCABULARY["openers"], words[:i][:-5:-1])
                given[word] |= COLORS & {*before, *complement(words[i + 1 : i + 7])}
    return given


def complement(after: list[str]) -> Iterable[str]:
    if after[:1] == ["that"]:
        after = after[1:]
    if after[:1] not in (["is"], ["are"]):
        return []
    return takewhile(lambda word: word in COLORS or word in VOCABULARY["joiners"], after[1:])


def color_verdicts(row: Record, references: list[str]) -> list[bool]:
    """Judges each stated colour of a part that someone colours."""
    given = given_colors(references)
    return [
        color in wanted
        for part in row["parts"]
        if (wanted := given[SYNONYMS.get(part["label"], part["label"])])
        for color in COLORS.intersection(part["attributes"])
    ]


def holds_keypoint(part: Record, points: dict[str, list[float]]) -> bool:
    left, top, right, bottom = part["box"]
    held = [name for name, (x, y) in points.items() if left <= x <= right and top <= y <= bottom]
    return any(name.split()[-1] == part["label"] for name in held) and len(held) <= MOST_KEYPOINTS * len(points)


def shuffled_cider(rows: list[Record], references: Path) -> float:
    """Returns the mean CIDEr-D of the captions when they are dealt to the photos at random."""
    shuffler, captions = random.Random(0), [row["caption"] for row in rows]
    with tempfile.TemporaryDirectory() as folder:
        files = []
        for turn in range(SHUFFLES):
            shuffler.shuffle(captions)
            dealt = [{**row, "caption": caption} for row, caption in zip(rows, captions, strict=True)]
            files.append(records.write(Path(folder, f"{turn}.jsonl"), dealt))
        return fmean(record["CIDEr"] for record in records.regioncap("eval", *files, "--references", references))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("captions", type=Path, nargs="+", help="the records of caption or enrich")
    parser.add_argument("--references", type=Path, required=True, help="COCO annotations")
    parser.add_argument("--points", type=Path, required=True, help="rows of image_id and points, by name")
    arguments = parser.parse_args()
    references = References(arguments.references)
    points = {references.id_of(row): row["points"] for row in records.read(arguments.points)}
    for path in arguments.captions:
        rows = [row for row in records.read(path) if "caption" in row]
        images = [(row, references.id_of(row)) for row in rows]
        colors = [verdict for row, image in images for verdict in color_verdicts(row, references.captions[image])]
        boxes = [holds_keypoint(part, points[image]) for row, image in images for part in row["parts"]]
        cider = records.regioncap("eval", path, "--references", arguments.references)[0]["CIDEr"]
        print(
            f"{path}  CIDEr-D {100 * cider:.1f}, shuffled {100 * shuffled_cider(rows, arguments.references):.1f}, "
            f"{len(boxes) / len(rows):.2f} parts a bird, colours {sum(colors)} of {len(colors)}, "
            f"keypoints {sum(boxes)} of {len(boxes)}"
        )


if __name__ == "__main__":
    main()
