"""METEOR and SPICE, through pycocoevalcap and its PTB tokenizer. Both need Java, and SPICE version 8 to 14."""

import argparse
import contextlib
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from . import records
from .records import Record, References

METRICS = ["METEOR", "SPICE"]


@contextlib.contextmanager
def chatter_to_stderr() -> Iterator[None]:
    """Keeps SPICE's progress, from Python and from Java, out of our results."""
    sys.stdout.flush()
    results = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(results, 1)
        os.close(results)


class Scorer:
    """Keeps its Java processes between files."""

    def __init__(self, references: References, metrics: list[str]) -> None:
        from pycocoevalcap.meteor.meteor import Meteor
        from pycocoevalcap.spice.spice import Spice

        self.references = references
        self.tokenized = tokenize(references.captions)
        with chatter_to_stderr():
            self.scorers = {name: {"METEOR": Meteor, "SPICE": Spice}[name]() for name in metrics}

    def score(self, rows: list[Record]) -> dict[str, float]:
        captions = tokenize({self.references.id_of(row): [row["caption"]] for row in rows if "caption" in row})
        wanted = {image: self.tokenized[image] for image in captions}
        with chatter_to_stderr():
            return {name: float(scorer.compute_score(wanted, captions)[0]) for name, scorer in self.scorers.items()}


def tokenize(captions: dict[str, list[str]]) -> dict[str, list[str]]:
    from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

    # The tokenizer pairs its lines with the captions by position, so any line break in one would shift the rest.
    lines = {image: [{"caption": " ".join(text.split())} for text in texts] for image, texts in captions.items()}
    tokenized: dict[str, list[str]] = PTBTokenizer().tokenize(lines)
    return tokenized


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("captions", type=Path, nargs="+", help="COCO results or JSON Lines")
    parser.add_argument("--references", type=Path, required=True, help="COCO annotations")
    parser.add_argument("--metrics", nargs="+", choices=METRICS, default=METRICS)
    arguments = parser.parse_args()
    scorer = Scorer(References(arguments.references), arguments.metrics)
    for path in arguments.captions:
        print(json.dumps({"file_name": str(path), **scorer.score(records.read(path))}), flush=True)


if __name__ == "__main__":
    main()
