// A step's IR, as a diff against the step before.
"use strict";

const CONTEXT = 3; // unchanged lines on each side of a change

// Lines, each with its kind: "gone", "come" or "same".
function diffOf(step, lines) {
  const [old, gone, come] = [step.before?.text ?? [], new Set(step.gone), new Set(step.come)];
  if (!step.isComparable) return step.text.map((line) => ({ kind: "same", text: lines[line] }));
  const diff = [];
  for (let a = 0, b = 0; a < old.length || b < step.text.length;) {
    if (gone.has(a)) diff.push({ kind: "gone", text: lines[old[a++]] });
    else if (come.has(b)) diff.push({ kind: "come", text: lines[step.text[b++]] });
    else diff.push({ kind: "same", text: lines[(a++, step.text[b++])] });
  }
  return diff;
}

function drawListing(pane, step, lines) {
  const signs = { gone: "- ", come: "+ ", same: "  " };
  const block = (kind, items) =>
    html("pre", { class: kind }, items.map(({ text }) => signs[kind] + text).join("\n"));
  const runs = runsOf(diffOf(step, lines), (line) => line.kind);
  const blocks = runs.map(({ key, items }) => {
    if (key !== "same" || runs.length === 1 || items.length < 4 * CONTEXT) return block(key, items);
    const middle = items.slice(CONTEXT, -CONTEXT);
    const summary = html("summary", {}, count(middle.length, "unchanged line"));
    const fold = html("details", {}, summary, block(key, middle));
    return [block(key, items.slice(0, CONTEXT)), fold, block(key, items.slice(-CONTEXT))];
  });
  replace(pane, html("div", {}, blocks));
  pane.scrollTo(0, 0);
}
