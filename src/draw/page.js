"use strict";
const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const stage = $("main"), picture = $(".network"), panel = $("aside"), search = $("#search");
const nodes = all(".node"), arcs = all(".arc"), details = all("template");
const names = details.map((template) => template.content.querySelector("h2").textContent);

// The view: the picture's point at the stage's top left corner, and pixels per unit.
const [firstX, firstY, width, height] = picture.getAttribute("viewBox").split(" ").map(Number);
const view = { x: 0, y: 0, scale: 1 };
const MOST_SCALE = 6, STEP = 1.3, CLICK_SLACK = 4;

function show() {
  const size = [stage.clientWidth / view.scale, stage.clientHeight / view.scale];
  picture.setAttribute("viewBox", [view.x, view.y, ...size].join(" "));
}

function lookAt(x, y, scale) {
  view.scale = scale;
  view.x = x - stage.clientWidth / scale / 2;
  view.y = y - stage.clientHeight / scale / 2;
  show();
}

const fittingScale = () => Math.min(1.5, 0.96 * stage.clientWidth / width, 0.96 * stage.clientHeight / height);
let fittedView;

function fit() {
  lookAt(firstX + width / 2, firstY + height / 2, fittingScale());
  fittedView = JSON.stringify(view);
}

function pan(right, down) {
  view.x -= right / view.scale;
  view.y -= down / view.scale;
  show();
}

// What is under the point, by default the stage's middle, stays there.
function zoom(factor, point) {
  const bounds = stage.getBoundingClientRect();
  const x = point ? point.clientX - bounds.left : bounds.width / 2;
  const y = point ? point.clientY - bounds.top : bounds.height / 2;
  pan(-x, -y);
  view.scale = Math.min(MOST_SCALE, Math.max(fittingScale() / 2, view.scale * factor));
  pan(x, y);
}

function centreOn(index, scale = Math.max(view.scale, 1)) {
  const { e, f } = nodes[index].transform.baseVal.getItem(0).matrix, box = nodes[index].getBBox();
  lookAt(e + box.width / 2, f + box.height / 2, scale);
}

function links(title, indices) {
  if (indices.length === 0) return [];
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const list = make("p");
  list.append(...indices.map((index) => make("button", { textContent: names[index], onclick: () => visit(index) })));
  return [make("h3", { textContent: title }), list];
}

// Opens a node's panel, or closes it for -1.
function select(index) {
  const ends = (near, far) => arcs.filter((arc) => +arc.dataset[near] === index).map((arc) => +arc.dataset[far]);
  nodes.forEach((node, at) => node.classList.toggle("selected", at === index));
  arcs.forEach((arc) => arc.classList.toggle("touched", +arc.dataset.from === index || +arc.dataset.to === index));
  picture.classList.toggle("selecting", index >= 0);
  panel.hidden = index < 0;
  if (index >= 0) {
    const relatives = [...links("Parents", ends("to", "from")), ...links("Children", ends("from", "to"))];
    $("#details").replaceChildren(details[index].content.cloneNode(true), ...relatives);
    panel.scrollTo(0, 0);
  }
  show();
  const node = nodes[index]?.getBoundingClientRect(), room = stage.getBoundingClientRect();
  if (node && (node.right > room.right || node.bottom > room.bottom)) centreOn(index, view.scale);
}

function visit(index) {
  select(index);
  centreOn(index);
}

let matches = [], current = -1;
const folded = (text) => text.normalize("NFC").toLowerCase();
const descriptions = details.map((template) => template.content.querySelector(".description")?.textContent ?? "");

function find() {
  const wanted = folded(search.value.trim());
  const closeness = (index) => {
    const name = folded(names[index]), description = folded(descriptions[index]);
    return [name === wanted, name.startsWith(wanted), name.includes(wanted), description.includes(wanted)].indexOf(true);
  };
  matches = wanted ? [...names.keys()].filter((index) => closeness(index) >= 0) : [];
  matches.sort((a, b) => closeness(a) - closeness(b));
  current = -1;
  const matched = new Set(matches);
  nodes.forEach((node, index) => node.classList.toggle("match", matched.has(index)));
  picture.classList.toggle("searching", wanted !== "");
  $("#found").value = wanted && `${matches.length || "none"} found`;
  if (matches.length) centreOn(matches[0]);
}

search.addEventListener("input", find);
search.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || matches.length === 0) return;
  current = (event.shiftKey ? Math.max(current, 0) + matches.length - 1 : current + 1) % matches.length;
  $("#found").value = `${current + 1} of ${matches.length}`;
  visit(matches[current]);
});

// One pointer drags and two pinch. One that has hardly moved when it is lifted has clicked.
const pointers = new Map();
let travelled = 0, pressed = -1;
const distance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

stage.addEventListener("pointerdown", (event) => {
  if (event.button !== 0) return;
  stage.setPointerCapture(event.pointerId);
  travelled = pointers.set(event.pointerId, event).size > 1 ? Infinity : 0;
  pressed = nodes.indexOf(event.target.closest(".node"));
});
stage.addEventListener("pointermove", (event) => {
  const before = pointers.get(event.pointerId);
  if (!before) return;
  pointers.set(event.pointerId, event);
  travelled += distance(before, event);
  const other = [...pointers.values()].find((pointer) => pointer !== event);
  if (other) zoom(distance(event, other) / Math.max(1, distance(before, other)), other);
  else pan(event.clientX - before.clientX, event.clientY - before.clientY);
});
stage.addEventListener("pointerup", (event) => {
  if (pointers.delete(event.pointerId) && travelled <= CLICK_SLACK) select(pressed);
});
stage.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
stage.addEventListener("wheel", (event) => {
  event.preventDefault();
  const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : 40 * event.deltaY;
  zoom(STEP ** (-pixels / 120), event);
}, { passive: false });

nodes.forEach((node, index) => {
  node.tabIndex = 0;
  node.addEventListener("keydown", (event) => event.key === "Enter" && visit(index));
});

const keys = {
  "/": () => search.select(),
  "+": () => zoom(STEP),
  "=": () => zoom(STEP),
  "-": () => zoom(1 / STEP),
  "0": fit,
  ArrowLeft: () => pan(60, 0),
  ArrowRight: () => pan(-60, 0),
  ArrowUp: () => pan(0, 60),
  ArrowDown: () => pan(0, -60),
};
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    search.value = "";
    search.blur();
    find();
    select(-1);
  } else if (keys[event.key] && event.target !== search && !(event.ctrlKey || event.metaKey || event.altKey)) {
    event.preventDefault();
    keys[event.key]();
  }
});

$("#zoom-in").onclick = keys["+"];
$("#zoom-out").onclick = keys["-"];
$("#fit").onclick = fit;
$("#close").onclick = () => select(-1);
addEventListener("resize", () => fittedView === JSON.stringify(view) && fit());
new ResizeObserver(show).observe(stage);
fit();
