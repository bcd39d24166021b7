// The drawing of a graph: layout by dagre, then SVG, in a pane that scrolls and zooms.
"use strict";

const MOST_EDGES = { control: 4, data: 40 }; // at one box; past that they would hide the rest
const FONTS = { title: "600 13px", subtitle: "11px", shape: "10px" };
const LONGEST_NAME = 44;
const ruler = document.createElement("canvas").getContext("2d");

function widthOf(text, kind) {
  ruler.font = `${FONTS[kind]} ${getComputedStyle(document.body).fontFamily}`;
  return ruler.measureText(text).width;
}

function shortened(text) {
  const half = LONGEST_NAME / 2;
  return text.length <= LONGEST_NAME ? text : `${text.slice(0, half)}…${text.slice(-half)}`;
}

// `view` says which scopes are open, and how each item is captioned, marked and coloured.
function layOut(tree, view) {
  const graph = new dagre.graphlib.Graph({ compound: true, multigraph: true });
  graph.setGraph({ ranksep: 38, nodesep: 22, edgesep: 22, marginx: 24, marginy: 20 });
  const boxOf = new Map();
  (function add(scope, parent) {
    for (const item of scope.children) {
      const key = `box ${graph.nodeCount()}`;
      const box = { key, item, isOpen: item.children && view.isOpen(item), unseen: new Map() };
      graph.setNode(key, box);
      if (parent) graph.setParent(key, parent.key);
      // A frame is only as wide as its contents, which must leave room for its name.
      box.width = Math.max(88, parent ? parent.tab.width - 30 : 0, (parent?.width ?? 0) - 30);
      if (box.isOpen) {
        const text = `− ${shortened(view.heading(item))}`;
        box.tab = { text, width: widthOf(text, "subtitle") + 12 };
        add(item, box);
      } else {
        for (const node of item.nodes) boxOf.set(node.id, box);
      }
    }
  })(tree);

  for (const edge of withoutCrowds(edgesBetween(tree.nodes, boxOf))) {
    const shapes = [...edge.shapes.values()];
    const text = shapes.length > 1 ? count(shapes.length, "tensor") : (shapes[0] ?? "");
    const size = { width: widthOf(text, "shape"), height: 10, labelpos: "c" };
    graph.setEdge(edge.from.key, edge.to.key, { ...edge, text, ...size }, edge.kind);
  }
  for (const box of new Set(boxOf.values())) {
    const [title, ...rest] = view.caption(box.item);
    const unseen = [...box.unseen].map(([what, n]) => `${count(n, what)} not drawn`);
    box.lines = [title, ...rest.filter(Boolean), ...unseen].map(shortened);
    const widths = box.lines.map((line, n) => widthOf(line, n ? "subtitle" : "title"));
    box.width = Math.max(box.width, Math.max(...widths) + (box.item.children ? 52 : 28));
    box.height = 14 + 14 * box.lines.length;
  }
  dagre.layout(graph);
  return graph;
}

// One edge of each kind stands for all those between two boxes.
function edgesBetween(nodes, boxOf) {
  const edges = new Map();
  for (const node of nodes) {
    for (const [source, shape] of node.inputs) {
      const [from, to] = [boxOf.get(source), boxOf.get(node.id)];
      if (!from || from === to) continue;
      const kind = shape === null ? "control" : "data";
      const key = `${from.key} ${to.key} ${kind}`;
      if (!edges.has(key)) edges.set(key, { from, to, kind, shapes: new Map() });
      if (shape) edges.get(key).shapes.set(`${source} ${shape}`, shape);
    }
  }
  return [...edges.values()];
}

function withoutCrowds(edges) {
  for (const [end, noun] of [
    ["to", "input"],
    ["from", "output"],
  ]) {
    const groups = [...groupBy(edges, (edge) => `${edge[end].key} ${edge.kind}`).values()];
    edges = groups.flatMap((group) => {
      if (group.length <= MOST_EDGES[group[0].kind]) return group;
      group[0][end].unseen.set(`${group[0].kind} ${noun}`, group.length);
      return [];
    });
  }
  return edges;
}

function drawFrame({ x, y, width, height }) {
  return svg("rect", { class: "frame", x: x - width / 2, y: y - height / 2, width, height, rx: 9 });
}

// The name of an open scope, on its top side and over the edges.
function drawTab({ item, tab, x, y, width, height }, view) {
  return svg(
    "g",
    {
      class: "tab",
      transform: `translate(${x - width / 2} ${y - height / 2})`,
      ...button(item, view),
    },
    svg("title", {}, `${view.heading(item)}\nClick to close`),
    svg("rect", { y: -8, width: tab.width, height: 16, rx: 5 }),
    svg("text", { x: 6, y: 4 }, tab.text),
  );
}

function button(item, view) {
  const click = () => view.choose(item);
  return { tabindex: "0", role: "button", click, keydown: ({ key }) => key === "Enter" && click() };
}

function drawEdge({ from, to, points, kind, text, x, y }, view) {
  const at = (point) => `${point.x} ${point.y}`;
  const between = (a, b) => `${(a.x + b.x) / 2} ${(a.y + b.y) / 2}`;
  const bends = points.slice(1, -1).map((p, n) => `Q${at(p)} ${between(p, points[n + 2])}`);
  const d = `M${at(points[0])} L${between(points[0], points[1])} ${bends.join(" ")}`;
  return svg(
    "g",
    { class: classes("edge", kind, [from, to].some((end) => view.isSelected(end.item)) && "lit") },
    svg("path", { d: `${d} L${at(points.at(-1))}`, "marker-end": "url(#arrow)" }),
    text && svg("text", { x, y: y + 3 }, text),
  );
}

function drawBox({ item, lines, x, y, width, height }, view) {
  const role = item.children ? (item.kernel === null ? "scope" : "kernel") : item.nodes[0].role;
  const [colours, shape] = [view.colours(item), { width, height, rx: role === "end" ? 16 : 6 }];
  const stripe = (width - 12) / colours.length;
  return svg(
    "g",
    {
      class: classes("box", role, ...view.marks(item), view.isSelected(item) && "selected"),
      transform: `translate(${x - width / 2} ${y - height / 2})`,
      ...button(item, view),
    },
    svg("title", {}, item.children ? `${view.heading(item)}\nClick to open` : item.nodes[0].name),
    item.children && svg("rect", { ...shape, x: 3, y: 3, class: "behind" }),
    svg("rect", { ...shape, class: "face", style: colours.length === 1 && `fill:${colours[0]}` }),
    colours.length > 1 &&
      colours.map((fill, n) =>
        svg("rect", { x: 6 + n * stripe, y: height - 6, width: stripe, height: 4, fill }),
      ),
    item.children && svg("text", { x: 13, y: 18, class: "subtitle" }, "+"),
    lines.map((line, n) =>
      svg("text", { x: width / 2, y: 18 + 14 * n, class: n ? "subtitle" : "title" }, line),
    ),
    svg("text", { x: width + 8, y: 12, class: "badge" }, view.badge(item)),
  );
}

class GraphPane {
  constructor(pane) {
    Object.assign(this, { pane, scale: 1, fitted: 1, boxes: new Map() });
    pane.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(this.scale * Math.exp(-event.deltaY / 400), event);
    });
    // Dragging pans, and then does not count as a click.
    let dragged = 0;
    pane.addEventListener("pointerdown", () => (dragged = 0));
    pane.addEventListener("pointermove", (event) => {
      if (event.buttons !== 1 || event.pointerType !== "mouse" || event.target === pane) return;
      dragged += Math.hypot(event.movementX, event.movementY);
      pane.scrollBy(-event.movementX, -event.movementY);
    });
    pane.addEventListener("click", (event) => dragged > 4 && event.stopPropagation(), true);
  }

  // The item with the id `anchor` stays where it is on the screen.
  draw(tree, view, anchor) {
    const [before, { scrollLeft, scrollTop }] = [this.screenPlace(anchor), this.pane];
    const graph = layOut(tree, view);
    const boxes = graph.nodes().map((key) => graph.node(key));
    this.boxes = new Map(boxes.map((box) => [box.item.id, box]));
    ({ width: this.width, height: this.height } = graph.graph());
    this.repaint = () => {
      const tip = { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, orient: "auto" };
      this.picture = svg(
        "svg",
        { viewBox: `0 0 ${this.width} ${this.height}` },
        svg(
          "marker",
          { ...tip, markerWidth: 6, markerHeight: 6 },
          svg("path", { d: "M0 0L8 4L0 8z" }),
        ),
        boxes.filter((box) => box.isOpen).map(drawFrame),
        graph.edges().map((key) => drawEdge(graph.edge(key), view)),
        boxes.filter((box) => box.isOpen).map((box) => drawTab(box, view)),
        boxes.filter((box) => !box.isOpen).map((box) => drawBox(box, view)),
      );
      this.resize();
      this.pane.replaceChildren(this.picture);
    };
    this.repaint();
    this.pane.scrollTo(scrollLeft, scrollTop);
    const after = this.screenPlace(anchor);
    if (before && after) this.pane.scrollBy(after.x - before.x, after.y - before.y);
  }

  resize() {
    fill(this.picture, { width: this.width * this.scale, height: this.height * this.scale }, []);
  }

  // Of the middle of an item's top side.
  screenPlace(id) {
    const box = this.boxes.get(id);
    if (!box) return null;
    return new DOMPoint(box.x, box.y - box.height / 2).matrixTransform(this.picture.getScreenCTM());
  }

  get middle() {
    const { x, y, width, height } = this.pane.getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2 };
  }

  centre(id) {
    const place = this.screenPlace(id);
    if (place) this.pane.scrollBy(place.x - this.middle.x, place.y - this.middle.y);
  }

  zoom(scale, { x, y } = this.middle) {
    const point = new DOMPoint(x, y).matrixTransform(this.picture.getScreenCTM().inverse());
    this.scale = Math.min(3, Math.max(0.02, scale));
    this.resize();
    const moved = point.matrixTransform(this.picture.getScreenCTM());
    this.pane.scrollBy(moved.x - x, moved.y - y);
  }

  // It zooms out no further than `least` to make the width fit, or the height.
  fit(least = { across: 0, down: 0 }) {
    const { clientWidth, clientHeight, scrollTop } = this.pane;
    const across = Math.max(least.across, clientWidth / this.width);
    this.zoom(Math.min(1, across, Math.max(least.down, clientHeight / this.height)));
    this.pane.scrollTo((this.pane.scrollWidth - clientWidth) / 2, scrollTop);
    this.fitted = this.scale;
  }

  get isZoomedByUser() {
    return this.scale !== this.fitted;
  }
}
