// Whatever comes from the user or the models enters the page as textContent, never as markup.

const byId = (id) => document.getElementById(id);
const photo = byId("photo");
const stage = byId("stage");
let file;

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

/** Returns an outline of a box in the photo's pixels, placed in percentages so that it follows the photo's size. */
function outline({ box: [x1, y1, x2, y2], label = "", minor = false }) {
  const across = (x) => `${(100 * x) / photo.naturalWidth}%`;
  const down = (y) => `${(100 * y) / photo.naturalHeight}%`;
  const frame = element("div", "");
  frame.className = minor ? "box minor" : "box";
  Object.assign(frame.style, { left: across(x1), top: down(y1), width: across(x2 - x1), height: down(y2 - y1) });
  frame.append(element("span", label));
  return frame;
}

/** A section that shows one operation's latest answer. `present` turns a record into what `show` takes. */
class Panel {
  constructor(operation, present) {
    Object.assign(this, { operation, present, section: byId(operation), boxes: byId(`${operation}-boxes`) });
  }

  /** Also drops a request that is under way, which cancels its work on the server. */
  show({ text = "", items = [], marks = [], busy = false, failed = false }) {
    this.request?.abort();
    this.section.ariaBusy = busy;
    this.section.classList.toggle("failed", failed);
    this.section.querySelector(".answer").textContent = text;
    this.section.querySelector("ul").replaceChildren(...items.map((item) => element("li", item)));
    this.boxes.replaceChildren(...marks.map(outline));
  }

  async ask(options = {}, marks = []) {
    this.show({ text: "Looking…", marks, busy: true });
    const { signal } = (this.request = new AbortController());
    const key = byId("key").value;
    try {
      const response = await fetch(`v1/${this.operation}?${new URLSearchParams(options)}`, {
        method: "POST",
        body: file,
        headers: key ? { Authorization: `Bearer ${key}` } : {},
        signal,
      });
      byId("unlock").hidden = response.status !== 401;
      const record = await response.json();
      this.show(response.ok ? this.present(record) : { text: record.error, failed: true });
    } catch (error) {
      if (!signal.aborted) this.show({ text: `The server did not answer: ${error.message}`, failed: true });
    }
  }
}

const caption = new Panel("caption", (record) => {
  const marks = record.parts.map((part) => ({ box: part.box, label: [...part.attributes, part.label].join(" ") }));
  return { text: record.caption, items: marks.map((mark) => mark.label), marks };
});

const refer = new Panel("refer", (record) => {
  if (!record.box) return { text: "Nothing in the photo fits that." };
  const others = new Map();
  for (const t of record.triplets) {
    // The subject comes last, because an attribute such as (cat, is, brown) has the subject's box twice.
    if (!others.has(`${t.object_box}`)) others.set(`${t.object_box}`, t.object);
    others.set(`${t.subject_box}`, t.subject);
  }
  others.delete(`${record.box}`);
  return {
    text: record.caption,
    items: record.triplets.map((t) => `${t.subject} → ${t.predicate} → ${t.object}`),
    marks: [
      ...Array.from(others, ([corners, label]) => ({ box: corners.split(",").map(Number), label, minor: true })),
      { box: record.box, label: record.label },
    ],
  };
});

async function open(chosen) {
  if (!chosen) return;
  file = chosen;
  URL.revokeObjectURL(photo.src);
  photo.src = URL.createObjectURL(file);
  caption.show({});
  refer.show({});
  // The server reads formats that a browser cannot show, and says best what is wrong with a file that neither can.
  stage.hidden = await photo.decode().then(() => false, () => true);
  byId("invitation").hidden = true;
  byId("results").hidden = false;
  caption.ask();
}

function onSubmit(id, act) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    act();
  });
}

byId("file").addEventListener("change", (event) => open(event.target.files[0]));
addEventListener("paste", (event) => open(event.clipboardData.files[0]));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  open(event.dataTransfer.files[0]);
});
onSubmit("ask", () => refer.ask({ text: byId("phrase").value }));
onSubmit("unlock", () => caption.ask());

/** Returns where a pointer is, in the photo's pixels. */
function pixelAt(event) {
  const shown = photo.getBoundingClientRect();
  const scale = (offset, length, pixels) => Math.round(Math.min(Math.max(offset / length, 0), 1) * pixels);
  return [
    scale(event.clientX - shown.left, shown.width, photo.naturalWidth),
    scale(event.clientY - shown.top, shown.height, photo.naturalHeight),
  ];
}

stage.addEventListener("pointerdown", (down) => {
  if (down.button !== 0) return;
  const [x, y] = pixelAt(down);
  const boxTo = (event) => {
    const [toX, toY] = pixelAt(event);
    return [Math.min(x, toX), Math.min(y, toY), Math.max(x, toX), Math.max(y, toY)];
  };
  const drag = new AbortController();
  const on = (type, listener) => stage.addEventListener(type, listener, { signal: drag.signal });
  stage.setPointerCapture(down.pointerId);
  on("lostpointercapture", () => drag.abort());
  on("pointermove", (move) => refer.show({ marks: [{ box: boxTo(move) }] }));
  on("pointerup", (up) => {
    const clicked = Math.min(Math.abs(up.clientX - down.clientX), Math.abs(up.clientY - down.clientY)) < 4;
    byId("phrase").value = "";
    if (clicked) refer.ask({ point: [x, y] });
    else refer.ask({ box: boxTo(up) }, [{ box: boxTo(up) }]);
  });
});
