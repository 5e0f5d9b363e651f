"""Opens each output format with the library that its users read it with."""

import csv
import json
import shutil
import subprocess
from pathlib import Path

import datasets
import pyarrow.parquet
import pytest
import webdataset
from pycocotools.coco import COCO

ROOT = Path(__file__).parents[2]
PHOTO = ROOT / "testdata/photos/square.png"
NAMES = ["000000000007.png", "sub/鳥 1.png"]


def caption(*args):
    command = [ROOT / "bin/regioncap", "caption", "--json", "--parts=0", "--captioner", ROOT / "testdata/tiny-smolvlm"]
    done = subprocess.run([*command, *args], capture_output=True, text=True, check=False)
    assert done.returncode == 1, done.stderr  # Every input here has one bad photo.
    return [record["caption"] for line in done.stdout.splitlines() if "caption" in (record := json.loads(line))]


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "photos/sub").mkdir(parents=True)
    for name in NAMES:
        shutil.copy(PHOTO, tmp_path / "photos" / name)
    (tmp_path / "photos/z.png").touch()
    return tmp_path / "photos"


def test_hugging_face_image_folder(photos, tmp_path):
    captions = caption(photos, "--output", photos / "metadata.jsonl")
    rows = datasets.load_dataset("imagefolder", data_dir=photos, cache_dir=tmp_path / "cache", split="train")
    assert [row["caption"] for row in rows if row["image"].width] == captions


def test_coco_results(photos, tmp_path):
    captions = caption(photos / NAMES[0], photos / "z.png", "--output", tmp_path / "out.json")
    references = COCO()
    references.dataset = {"info": {}, "images": [{"id": 7}], "annotations": []}
    references.createIndex()
    assert [result["caption"] for result in references.loadRes(str(tmp_path / "out.json")).imgToAnns[7]] == captions


def test_csv(photos, tmp_path):
    captions = caption(photos, "--output", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8") as file:
        rows = [(row["file_name"], row["caption"].removeprefix("'")) for row in csv.DictReader(file)]
    assert rows == [*zip(NAMES, captions, strict=True), ("z.png", "")]


def test_webdataset_to_parquet(tmp_path):
    with webdataset.TarWriter(str(tmp_path / "0.tar")) as shard:
        shard.write({"__key__": "001", "png": PHOTO.read_bytes(), "txt": "the source's text", "json": {}})
        shard.write({"__key__": "002", "jpg": b"damaged"})
    captions = caption(tmp_path / "0.tar", "--output", tmp_path / "out.parquet")
    table = pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pydict()
    assert (table["key"], table["caption"]) == (["001", "002"], [*captions, None])
    assert table["error"][0] is None
    assert table["error"][1]
