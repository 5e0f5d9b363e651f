"""Uses the server's page in Chromium. Arguments: the server's URL, its API key, Chromium's path, and a photo's."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import Locator, Page, expect, sync_playwright

url, key, chromium, photo = sys.argv[1:]
MARKUP = "<img src=x onerror=alert(1)>"


def answer_to(page: Page, operation: str, act: Callable[[], object]) -> tuple[dict[str, list[str]], Any]:
    """Returns the options that an action sends, and the record that comes back."""
    with page.expect_response(f"**/v1/{operation}?*") as caught:
        act()
    expect(page.locator(f"#{operation}")).to_have_attribute("aria-busy", "false")
    return parse_qs(urlsplit(caught.value.url).query), caught.value.json()


def drop(page: Page, content: bytes) -> None:
    files = page.evaluate_handle(
        "(bytes) => { const d = new DataTransfer(); d.items.add(new File([new Uint8Array(bytes)], 'a')); return d }",
        list(content),
    )
    page.dispatch_event("main", "drop", {"dataTransfer": files})


def corners(element: Locator) -> list[float]:
    """Returns where an element is drawn, in the photo's pixels."""
    shown, box = element.page.locator("#photo").bounding_box(), element.bounding_box()
    scale = element.page.locator("#photo").evaluate("(photo) => photo.naturalWidth") / shown["width"]
    x, y = box["x"] - shown["x"], box["y"] - shown["y"]
    return [round(scale * value) for value in (x, y, x + box["width"], y + box["height"])]


def drag(page: Page, x1: int, y1: int, x2: int, y2: int) -> None:
    shown = page.locator("#photo").bounding_box()
    scale = shown["width"] / page.locator("#photo").evaluate("(photo) => photo.naturalWidth")
    page.mouse.move(shown["x"] + x1 * scale, shown["y"] + y1 * scale)
    page.mouse.down()
    page.mouse.move(shown["x"] + x2 * scale, shown["y"] + y2 * scale, steps=3)
    page.mouse.up()


def use_the_server(page: Page) -> None:
    answer_to(page, "caption", lambda: drop(page, Path(photo).read_bytes()))
    expect(page.locator("#caption")).to_contain_text("API key is missing")
    page.fill("#key", key)
    _, record = answer_to(page, "caption", lambda: page.press("#key", "Enter"))
    assert page.text_content("#caption .answer") == record["caption"], record

    options, record = answer_to(page, "refer", lambda: drag(page, 50, 40, 10, 8))
    assert options == {"box": ["10,8,50,40"]}, options
    assert page.text_content("#refer .answer") == record["caption"], record
    assert corners(page.locator("#refer-boxes .box:not(.minor)")) == record["box"] == [10, 8, 50, 40], record
    expect(page.locator("#refer li")).to_have_count(len(record["triplets"]))

    options, _ = answer_to(page, "refer", lambda: drag(page, 20, 30, 20, 30))
    assert options == {"point": ["20,30"]}, options

    page.fill("#phrase", "a cup & a bird")
    options, record = answer_to(page, "refer", lambda: page.press("#phrase", "Enter"))
    assert options == {"text": [record["text"]]} == {"text": ["a cup & a bird"]}, record

    answer_to(page, "caption", lambda: drop(page, b"words"))
    expect(page.locator("#caption")).to_contain_text("not a JPEG")
    expect(page.locator(".box")).to_have_count(0)


def show_given_records(page: Page) -> None:
    """The tiny networks may find no parts or relations, and write no markup, so these records are made up."""
    small, large = [10, 10, 30, 20], [5, 5, 60, 45]
    part = {"label": MARKUP, "attributes": ["red"], "box": small}
    triplet = {"subject": "cup", "subject_box": small, "predicate": "on", "object": MARKUP, "object_box": large}
    page.route("**/v1/caption?*", lambda route: route.fulfill(json={"caption": MARKUP, "parts": [part]}))
    page.route("**/v1/refer?*", lambda route: route.fulfill(json={"box": small, "triplets": [triplet]}))

    page.set_input_files("#file", photo)
    expect(page.locator("#caption .answer")).to_have_text(MARKUP)
    page.press("#phrase", "Enter")
    expect(page.locator("li")).to_have_text([f"red {MARKUP}", f"cup → on → {MARKUP}"])
    assert [corners(box) for box in page.locator(".box").all()] == [small, large, small]
    expect(page.locator("img")).to_have_count(1)


with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=chromium).new_page()
    expect.set_options(timeout=30_000)
    faults: list[str] = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: faults.append(line.text) if "Content Security Policy" in line.text else None)
    page.goto(url)
    page.locator("#photo").evaluate("(photo) => photo.style.width = '400px'")  # so that it is not at its own size
    use_the_server(page)
    show_given_records(page)
    assert not faults, faults
