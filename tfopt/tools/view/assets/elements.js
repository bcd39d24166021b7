// Making elements. A string always becomes text, so nothing in a model is ever read as markup.
"use strict";

const byId = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function replace(element, ...children) {
  element.replaceChildren();
  fill(element, {}, children);
}

const classes = (...names) => names.filter(Boolean).join(" ");
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

// Neighbouring numbers get hues that are far apart.
const colourOf = (number) => `hsl(${(205 + number * 137.5) % 360} 70% 87%)`;

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// The longest stretches of neighbours that have the same key.
function runsOf(items, keyOf) {
  const runs = [];
  for (const item of items) {
    const key = keyOf(item);
    if (!runs.length || runs.at(-1).key !== key) runs.push({ key, items: [] });
    runs.at(-1).items.push(item);
  }
  return runs;
}
