// The arena: a rectangle for each buffer, as wide as its life and as high as its size.
"use strict";

function bytes(size) {
  const power = Math.min(3, Math.floor(Math.log2(size || 1) / 10));
  return `${+(size / 1024 ** power).toPrecision(3)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

// The multiples of a round step, about so many of them, up to `most`.
function ticks(most, wanted, base) {
  const step = Math.max(1, base ** Math.ceil(Math.log(most / wanted) / Math.log(base)));
  return Array.from({ length: Math.floor(most / step) + 1 }, (_, n) => n * step);
}

function drawArena(pane, { size, order, buffers }, describe, choose) {
  if (!buffers.length) return replace(pane, html("p", {}, "This model needs no arena."));
  const live = order.map(() => 0);
  for (const buffer of buffers)
    for (let t = buffer.first; t <= buffer.last; t++) live[t] += buffer.size;
  const peak = live.reduce((a, b) => Math.max(a, b));
  const total = buffers.reduce((sum, buffer) => sum + buffer.size, 0);

  const [left, top, bottom] = [76, 12, 44];
  const width = Math.max(pane.clientWidth - left - 30, 3 * order.length);
  const height = Math.max(pane.clientHeight - top - bottom - 80, 200);
  const x = (time) => left + (time / order.length) * width;
  const y = (offset) => top + height * (1 - offset / size);

  const rectangle = (buffer) => {
    const [x0, x1] = [x(buffer.first), x(buffer.last + 1)];
    const [y0, y1] = [y(buffer.offset + buffer.size), y(buffer.offset)];
    const facts = [describe(buffer.kernel), `${bytes(buffer.size)} at offset ${buffer.offset}`];
    const lines = [`fusion ${buffer.kernel}`, bytes(buffer.size)];
    const hasRoom = x1 - x0 > 60 && y1 - y0 > 34;
    const shape = { x: x0, y: y0, width: x1 - x0, height: Math.max(y1 - y0, 1.5) };
    return svg(
      "g",
      { class: "buffer", click: () => choose(buffer.kernel) },
      svg("title", {}, [...facts, buffer.type].join("\n")),
      svg("rect", { ...shape, fill: colourOf(buffer.kernel) }),
      hasRoom && lines.map((line, n) => svg("text", { x: x0 + 6, y: y0 + 15 + 13 * n }, line)),
    );
  };
  const chart = svg(
    "svg",
    { width: left + width + 20, height: top + height + bottom },
    ticks(size, 10, 2).map((offset) => [
      svg("line", { x1: left, x2: left + width, y1: y(offset), y2: y(offset) }),
      svg("text", { x: left - 8, y: y(offset) + 4, "text-anchor": "end" }, bytes(offset)),
    ]),
    ticks(order.length - 1, width / 24, 10).map((time) =>
      svg("text", { x: x(time + 0.5), y: y(0) + 16, "text-anchor": "middle" }, `${time}`),
    ),
    svg("text", { x: left + width / 2, y: y(0) + 36, "text-anchor": "middle" }, "Time, in kernels"),
    buffers.map(rectangle),
  );
  const summary =
    `${count(buffers.length, "buffer")}, of ${bytes(total)} in all, share an arena of ` +
    `${bytes(size)}. At most ${bytes(peak)} are live at once. Click one to see what writes it.`;
  replace(pane, html("p", {}, summary), chart);
}
