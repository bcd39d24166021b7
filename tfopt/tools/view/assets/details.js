// The side panel: what a pass did, what a node is, or what a search found.
"use strict";

const PAGE = 100; // entries of a list that are shown at first

function list(items, draw) {
  const element = html("ul", {});
  const extend = (start) => {
    fill(
      element,
      {},
      items.slice(start, start + PAGE).map((item) => html("li", {}, draw(item))),
    );
    const rest = items.length - start - PAGE;
    const click = (event) => (event.target.remove(), extend(start + PAGE));
    if (rest > 0) element.append(html("button", { class: "link", click }, `${rest} more…`));
  };
  extend(0);
  return element;
}

function section(title, items, ...content) {
  return items.length > 0 && html("section", {}, html("h3", {}, title), content);
}

// Folds, the fullest first.
function folds(items, keyOf, draw) {
  const groups = [...groupBy(items, keyOf)].sort((a, b) => b[1].length - a[1].length);
  return groups.map(([key, group]) => {
    const summary = html("summary", {}, key, html("span", { class: "tally" }, `${group.length}`));
    return html("details", { open: items.length <= 6 && "open" }, summary, list(group, draw));
  });
}

// A line may break after each slash.
const breakable = (name) => name.split(/(?<=\/)/).map((part) => [part, html("wbr", {})]);

function nodeLink(node, reveal, note = node.type) {
  const click = () => reveal(node);
  const link = html("button", { class: "link", click }, breakable(node.name || node.type));
  return [link, note && html("span", { class: "note" }, note)];
}

function stepDetails(step, reveal) {
  const nodes = (title, found, where) =>
    section(
      `${title} ${count(found.length, "node")}`,
      found,
      folds(
        found,
        (node) => node.type,
        (node) => nodeLink(node, (n) => reveal(n, where), ""),
      ),
    );
  const remarks = (title, verdict) => {
    const said = step.remarks.filter((remark) => remark.verdict === verdict);
    const draw = ({ place, detail }) => [breakable(place), html("span", { class: "note" }, detail)];
    return section(
      title,
      said,
      folds(said, (remark) => remark.rewrite, draw),
    );
  };
  const members = step.ops?.filter((node) => node.kernel !== null && node.role === "op") ?? [];
  const fusions = [...groupBy(members, (node) => node.kernel)];
  const fusion = ([number, ops]) => [
    html("button", { class: "link", click: () => reveal(ops.at(-1)) }, `fusion ${number}`),
    html("span", { class: "note" }, step.kernels[number].join(", ")),
  ];
  const size = step.nodes ? count(step.size, "op") : count(step.size, "line");
  return [
    html("h2", {}, step.name),
    html("p", {}, step.about),
    html("p", {}, step.isIdle ? "It changed nothing." : `${step.stage}: ${size}.`),
    !step.before &&
      step.nodes &&
      section(
        "Ops",
        step.ops,
        folds(
          step.ops,
          (node) => node.type,
          (n) => nodeLink(n, reveal, ""),
        ),
      ),
    nodes("Removed", step.removed, step.before),
    nodes("Added", step.added, step),
    nodes("Changed", step.changed, step),
    remarks("Rewrites that fired", "fired"),
    remarks("Rewrites that declined", "declined"),
    remarks("Notes", "noted"),
    section(count(fusions.length, "fusion"), fusions, list(fusions, fusion)),
  ];
}

function nodeDetails(node, step, kernel, reveal, back) {
  const users = step.nodes.flatMap((user) =>
    user.inputs.filter(([source]) => source === node.id).map(([, shape]) => [user.id, shape]),
  );
  const edge = ([id, shape]) => {
    const other = step.byId.get(id);
    return nodeLink(other, reveal, [other.type, shape ?? "control"].filter(Boolean).join(", "));
  };
  const facts = [["device", node.device], ["compiled in", kernel], ...node.attributes];
  const known = facts.filter(([, value]) => value);
  const fact = ([key, value]) => [key, html("code", { class: "note" }, value)];
  return [
    html("button", { class: "link", click: back }, `← ${step.name}`),
    html("h2", {}, node.type),
    html("p", {}, breakable(node.name)),
    section(
      "Results",
      node.outputs,
      list(node.outputs, (type) => html("code", {}, type)),
    ),
    section("Inputs", node.inputs, list(node.inputs, edge)),
    section("Used by", users, list(users, edge)),
    section("Attributes", known, list(known, fact)),
  ];
}

function searchDetails(found, noun, draw) {
  return [html("h2", {}, `Found ${count(found.length, noun)}`), list(found, draw)];
}
