// The tree of scopes. An item has an id, a label and all the nodes under it; a scope has children.
"use strict";

const CROWD = 16; // more children than this are grouped by the starts of their names
const THRONG = 150; // and more than this by their order, since layout is worse than linear

function buildTree(nodes) {
  return scope("", "", childrenOf("", nodes, 0));
}

function scope(id, label, children, kernel = null) {
  return { id, label, children, kernel, nodes: children.flatMap((child) => child.nodes) };
}

// In the order in which they finish, which follows the flow of data.
function childrenOf(id, nodes, depth) {
  const keyOf = (node) => node.scopes[depth] ?? node;
  const groups = groupBy(nodes, keyOf);
  const order = [...new Set(nodes.map(keyOf).reverse())].reverse();
  const children = order.map((key) => {
    if (typeof key !== "string") return { id: `node ${key.id}`, label: key.label, nodes: [key] };
    const [members, path] = [groups.get(key), `${id}/${key}`];
    const kernel = members[0].scopes.length === depth + 1 ? members[0].kernel : null;
    const inner = childrenOf(path, members, depth + 1);
    if (kernel !== null) return scope(path, "", inner, kernel);
    if (inner.length > 1) return scope(path, key, inner);
    // A scope around one thing is only a longer name for it.
    return { ...inner[0], label: [key, inner[0].label].filter(Boolean).join("/") };
  });
  return inParts(id, inSeries(id, children, 0));
}

// Neighbours such as conv2_a, conv2_b and conv2_c go in a scope "conv2_*".
function inSeries(id, items, start) {
  if (items.length <= CROWD) return items;
  const stemOf = ({ label }) => label.slice(0, label.split("/")[0].indexOf("_", start) + 1);
  const seen = new Map();
  return runsOf(items, stemOf).flatMap(({ key: stem, items: run }) => {
    if (!stem || run.length < 3) return run;
    const path = `${id}/${stem}*${seen.set(stem, (seen.get(stem) ?? 0) + 1).get(stem)}`;
    const inner = inSeries(path, run, stem.length);
    return run.length === items.length ? inner : [scope(path, `${stem}*`, inParts(path, inner))];
  });
}

function inParts(id, items) {
  if (items.length <= THRONG) return items;
  const size = Math.max(THRONG / 3, Math.ceil(items.length / THRONG));
  return Array.from({ length: Math.ceil(items.length / size) }, (_, n) => {
    const [part, path] = [items.slice(n * size, (n + 1) * size), `${id}/part ${n}`];
    return scope(path, `Nodes ${n * size + 1} to ${n * size + part.length}`, inParts(path, part));
  });
}

// The scopes from the root down to a node, without the root.
function scopesAround(tree, node) {
  const inner = tree.children.find((child) => child.children && child.nodes.includes(node));
  return inner ? [inner, ...scopesAround(inner, node)] : [];
}

function everyScope(tree) {
  return tree.children.filter((item) => item.children).flatMap((s) => [s, ...everyScope(s)]);
}
