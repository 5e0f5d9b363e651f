"""Reads captions and references, and runs regioncap."""

import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

Record = dict[str, Any]

BINARY = Path(__file__).resolve().parents[2] / "bin" / "regioncap"


def read(path: Path) -> list[Record]:
    """Returns the rows of JSON Lines or of a JSON array."""
    text = path.read_text(encoding="utf-8-sig").strip()
    rows: list[Record] = json.loads(text) if text.startswith("[") else parse_lines(text)
    return rows


def parse_lines(text: str) -> list[Record]:
    return [json.loads(line) for line in text.split("\n") if line.strip()]


def write(path: Path, rows: list[Record]) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def regioncap(*arguments: object) -> list[Record]:
    """Returns a command's records, or exits with its message."""
    run = subprocess.run([str(BINARY), *map(str, arguments), "--json"], capture_output=True, encoding="utf-8")
    if run.returncode != 0:
        raise SystemExit(run.stderr.strip())
    return parse_lines(run.stdout)


def words(caption: str) -> list[str]:
    return re.findall(r"[^\W_]+", caption.lower())


class References:
    """People's captions, from COCO annotations."""

    def __init__(self, path: Path) -> None:
        annotations = json.loads(path.read_text(encoding="utf-8-sig"))
        self.ids = {image.get("file_name"): str(image["id"]) for image in annotations["images"]}
        self.captions: dict[str, list[str]] = defaultdict(list)
        for annotation in annotations["annotations"]:
            self.captions[str(annotation["image_id"])].append(annotation["caption"])

    def id_of(self, row: Record) -> str:
        """Returns the id of a row's image, or exits if it has no references."""
        image = str(row["image_id"]) if "image_id" in row else self.ids.get(row["file_name"], "")
        if image not in self.captions:
            raise SystemExit(f"image {row.get('image_id', row.get('file_name'))} has no references")
        return image
