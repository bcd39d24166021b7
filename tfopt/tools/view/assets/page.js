// The page's state, and what each control does to it.
"use strict";

const SMALL_GRAPH = 24; // so many nodes are shown with their scopes open
const READABLE = { across: 0.6, down: 0.9 }; // the least zoom that is chosen unasked

async function unpack(text) {
  const packed = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

// Give each step its nodes, and how they differ from those of the step before.
function linkSteps(data) {
  let before = null;
  const facts = (node) => JSON.stringify([node.outputs, node.attributes, node.device]);
  for (const step of data.steps) {
    Object.assign(step, { before, isIdle: !step.text, added: [], removed: [], changed: [] });
    if (step.isIdle) {
      for (const key of ["stage", "text", "nodes", "ops", "byId", "kernels", "size"]) {
        step[key] = before[key];
      }
      continue;
    }
    step.isComparable = step.stage === before?.stage;
    step.nodes = step.nodes?.map((place) => data.nodes[place]);
    step.ops = step.nodes?.filter((node) => node.role !== "end");
    step.size = (step.ops ?? step.text).length;
    step.byId = new Map(step.nodes?.map((node) => [node.id, node]));
    if (step.nodes && before) {
      const old = (node) => before.byId.get(node.id);
      step.removed = before.ops.filter((node) => !step.byId.has(node.id));
      step.added = step.ops.filter((node) => !old(node));
      step.changed = step.nodes.filter((n) => old(n) && old(n) !== n && facts(old(n)) !== facts(n));
    }
    before = step;
  }
}

class Page {
  constructor(data) {
    linkSteps(data);
    this.data = data;
    this.graph = new GraphPane(byId("graph"));
    this.opened = new Map(); // by a scope's id, if the user has opened or closed it
    this.tab = "graph";
    this.selected = null; // a node's id
    this.devices = [...new Set(data.nodes.map((node) => node.device))].filter(Boolean);
    // Before fusion, a node has the colour of the kernel that it will end up in.
    this.fused = data.steps.findLast((step) => !step.isIdle && step.nodes);
    const members = this.fused?.nodes.filter((n) => n.kernel !== null && n.role === "op") ?? [];
    this.destinies = new Map(members.map((node) => [node.name, node.kernel]));
    this.destinies.delete("");

    document.title = byId("title").textContent = data.title;
    if (this.devices.length > 1 || !members.length) byId("colour").value = "device";
    this.listen();
    this.go(data.steps[0]);
  }

  listen() {
    const on = (id, event, action) => byId(id).addEventListener(event, action);
    on("previous", "click", () => this.move(-1));
    on("next", "click", () => this.move(1));
    on("idle", "change", () => this.drawSteps());
    on("tabs", "click", ({ target }) => target.value && ((this.tab = target.value), this.draw()));
    on("colour", "change", () => this.draw());
    on("constants", "change", () => this.draw());
    on("reset", "click", () => (this.opened.clear(), this.draw(), this.graph.fit(READABLE)));
    on("zoom-in", "click", () => this.graph.zoom(this.graph.scale * 1.25));
    on("zoom-out", "click", () => this.graph.zoom(this.graph.scale / 1.25));
    on("fit", "click", () => this.graph.fit());
    on("search", "input", () => this.select(null));
    on("search", "keydown", ({ key }) => {
      const at = this.found.findIndex((node) => node.id === this.selected);
      if (key === "Enter" && this.found.length)
        this.reveal(this.found[(at + 1) % this.found.length]);
    });
    addEventListener("keydown", (event) => {
      if (event.target.matches("#search, select") || event.altKey || event.metaKey) return;
      const action = {
        ArrowLeft: () => this.move(-1),
        ArrowRight: () => this.move(1),
        Escape: () => this.select(null),
        "/": () => byId("search").focus(),
      }[event.key];
      if (action) (event.preventDefault(), action());
    });
  }

  get listed() {
    const isDull = (step) => step.isIdle && !step.remarks.length && step !== this.step;
    return this.data.steps.filter((step) => byId("idle").checked || !isDull(step));
  }

  move(by) {
    const step = this.listed[this.listed.indexOf(this.step) + by];
    if (step) this.go(step);
  }

  go(step) {
    this.step = step;
    if (this.tab === "arena") this.tab = "graph";
    this.drawSteps();
    this.draw(`node ${this.selected}`);
    const isFree = !this.graph.isZoomedByUser && !step.byId.has(this.selected);
    if (isFree && !byId("graph").hidden) this.graph.fit(READABLE);
  }

  select(id) {
    this.selected = id;
    this.drawDetails();
    if (byId("graph").querySelector("svg") && !byId("graph").hidden) this.graph.repaint();
  }

  reveal(node, step = this.step) {
    [this.tab, this.selected, this.step] = ["graph", node.id, step];
    if (node.role === "constant") byId("constants").checked = true;
    for (const scope of scopesAround(this.treeOf(step), node)) this.opened.set(scope.id, true);
    this.go(step);
    this.graph.zoom(Math.max(this.graph.scale, READABLE.down));
    this.graph.centre(`node ${node.id}`);
  }

  treeOf(step) {
    return buildTree(step.nodes.filter((n) => n.role !== "constant" || byId("constants").checked));
  }

  kernelOf(node) {
    return node.kernel ?? (node.role === "op" ? this.destinies.get(node.name) : undefined);
  }

  describeKernel(number, step = this.fused) {
    return `fusion ${number}: ${step.kernels[number].join(", ")}`;
  }

  drawSteps() {
    const row = (step) => {
      const current = step === this.step && "step";
      const [gone, come] = step.nodes ? [step.removed, step.added] : [step.gone, step.come];
      return html(
        "button",
        {
          class: classes(step.isIdle && "idle"),
          "aria-current": current,
          click: () => this.go(step),
        },
        html("span", { class: "pass" }, step.name),
        step.isComparable && gone.length > 0 && html("span", { class: "minus" }, `−${gone.length}`),
        step.isComparable && come.length > 0 && html("span", { class: "plus" }, `+${come.length}`),
        html("span", { class: "tally" }, `${step.size}`),
      );
    };
    const stage = ({ key, items }) => [
      html("h3", {}, key, html("span", { class: "tally" }, items[0].nodes ? "ops" : "lines")),
      items.map(row),
    ];
    const ending = this.data.ending && html("p", { class: "ending" }, this.data.ending);
    replace(byId("steps"), runsOf(this.listed, (step) => step.stage).map(stage), ending);
    byId("steps").querySelector("[aria-current]").scrollIntoView({ block: "nearest" });
  }

  draw(anchor) {
    const { step, data } = this;
    const possible = { graph: step.nodes, listing: true, arena: data.arena };
    const tab = possible[this.tab] ? this.tab : "listing";
    for (const button of byId("tabs").children) {
      button.disabled = !possible[button.value];
      button.setAttribute("aria-pressed", button.value === tab);
      byId(button.value).hidden = button.value !== tab;
    }
    byId("tools").hidden = byId("legend").hidden = tab !== "graph";
    this.drawDetails();
    if (tab === "listing") drawListing(byId("listing"), step, data.lines);
    if (tab === "graph") this.drawGraph(anchor);
    if (tab === "arena") {
      const last = (k) => this.fused.nodes.findLast((node) => node.kernel === k);
      const describe = (k) => `${this.describeKernel(k)}\n${last(k)?.name ?? ""}`.trim();
      const choose = (k) => last(k) && this.reveal(last(k), this.fused);
      drawArena(byId("arena"), data.arena, describe, choose);
    }
  }

  drawDetails() {
    const { step } = this;
    const query = byId("search").value.trim().toLowerCase();
    const matches = (text) => query && text.toLowerCase().includes(query);
    const reveal = (node, where) => this.reveal(node, where);
    const node = step.byId.get(this.selected);
    this.found = step.nodes?.filter(({ name, type }) => matches(name) || matches(type)) ?? [];
    this.found.sort((a, b) => (a.role === "constant") - (b.role === "constant"));
    this.isFound = new Set(this.found);
    let content;
    if (node) {
      const number = this.kernelOf(node);
      const owner = node.kernel === null ? this.fused : step;
      const kernel = number !== undefined && this.describeKernel(number, owner);
      content = nodeDetails(node, step, kernel, reveal, () => this.select(null));
    } else if (query && step.nodes) {
      content = searchDetails(this.found, "node", (found) => nodeLink(found, reveal));
    } else if (query) {
      const lines = step.text.map((line) => this.data.lines[line]).filter(matches);
      content = searchDetails(lines, "line", (line) => html("code", {}, line));
    } else {
      content = stepDetails(step, reveal);
    }
    replace(byId("details"), content);
  }

  drawGraph(anchor) {
    const { step } = this;
    const tree = this.treeOf(step);
    const isByDevice = byId("colour").value === "device";
    const numberOf = (node) =>
      isByDevice ? this.devices.indexOf(node.device) : (this.kernelOf(node) ?? -1);
    const [added, changed] = [step.added, step.changed].map(
      (x) => new Set(step.isComparable ? x : []),
    );
    const removed = new Set(step.isComparable ? step.removed : []);
    const earlier = removed.size ? everyScope(this.treeOf(step.before)) : [];
    const tally = (nodes, set) => nodes.filter((node) => set.has(node)).length;
    const losses = new Map(earlier.map((scope) => [scope.id, tally(scope.nodes, removed)]));
    const isSmall = new Set(tree.nodes.map((node) => node.kernel ?? node)).size <= SMALL_GRAPH;
    const isOpenAtFirst = ({ kernel, nodes }) =>
      kernel === null && (isSmall || nodes.length > tree.nodes.length / 2);

    const view = {
      isOpen: (scope) => this.opened.get(scope.id) ?? isOpenAtFirst(scope),
      heading: ({ label, kernel }) =>
        [kernel !== null && `fusion ${kernel}`, label].filter(Boolean).join(" · "),
      caption: (item) => {
        if (!item.children) return [item.nodes[0].type, item.label];
        if (item.kernel !== null) return [step.kernels[item.kernel].join(", "), view.heading(item)];
        const kernels = new Set(item.nodes.map((node) => node.kernel).filter((k) => k !== null));
        const size = kernels.size
          ? count(kernels.size, "fusion")
          : count(item.nodes.length, "node");
        return [item.label, size];
      },
      colours: ({ nodes }) => [...new Set(nodes.map(numberOf))].filter((n) => n >= 0).map(colourOf),
      isSelected: ({ id }) => id === `node ${this.selected}`,
      marks: ({ nodes }) => [
        tally(nodes, changed) && "changed",
        tally(nodes, added) && "added",
        tally(nodes, this.isFound) && "found",
      ],
      badge: ({ id, nodes, children }) => {
        const [minus, plus] = children ? [losses.get(id), tally(nodes, added)] : [];
        return [
          minus && svg("tspan", { class: "minus" }, `−${minus} `),
          plus && svg("tspan", { class: "plus" }, `+${plus}`),
        ];
      },
      choose: (item) => {
        if (!item.children) return this.select(item.nodes[0].id);
        this.opened.set(item.id, !view.isOpen(item));
        this.drawGraph(item.id);
      },
    };
    try {
      this.graph.draw(tree, view, anchor);
    } catch (error) {
      const advice = `The layout failed (${error.message}). Reset closes scopes, which may help.`;
      replace(byId("graph"), html("p", { class: "ending" }, advice));
      throw error;
    }
    const key = (device, n) =>
      html("span", { class: "key", style: `--swatch:${colourOf(n)}` }, device);
    const fusion = this.destinies.size > 0 && "A colour is the kernel that an op ends up in";
    replace(byId("colours"), isByDevice ? this.devices.map(key) : fusion);
  }
}

unpack(byId("data").textContent).then((data) => new Page(data));
