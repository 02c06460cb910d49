// The report's page. Names reach the document as text nodes only.
"use strict";

/**
 * Text, and the indices of the symbols that it mentions.
 * @typedef {(string | number)[]} Phrase
 *
 * Facts and selectors have no fate. The size of what was removed is an estimate.
 * @typedef {[name: string, module: string, type: string, location: string, fate: string, size: number,
 *   retained: number, isLive: boolean, reasons: Phrase[], premises: number[], sameAs: number | null]} SymbolRow
 *
 * @typedef {object} Data
 * @property {string} program
 * @property {number} fileSize
 * @property {number} loadedSize
 * @property {number} [compressedSize]
 * @property {string} unloadedModule
 * @property {number[]} largest
 * @property {[why: string, advice: string, bytes: number, example: number, atMost: boolean,
 *   from: string[]][]} costs
 * @property {[caller: number, callee: number | null, text: string][]} remarks
 * @property {SymbolRow[]} symbols
 *
 * A module, a type, a symbol, or those of a group that are too small to draw.
 * @typedef {object} Box
 * @property {string} name
 * @property {number} size
 * @property {number} hue
 * @property {Box} [parent]
 * @property {Box[]} [children] The largest first.
 * @property {number} [symbol]
 */

const MAX_RESULTS = 50;
const MAX_NOTES = 20;
/** In square pixels. It bounds the number of tiles, however many symbols there are. */
const MIN_TILE_AREA = 250;
const TITLE_HEIGHT = 18;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const input = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @type {Data} */
const data = JSON.parse(byId("data").textContent || "");
const symbols = data.symbols.map(
  ([name, module, type, location, fate, size, retained, isLive, reasons, premises, sameAs], id) =>
    ({ id, name, module, type, location, fate, size, retained, isLive, reasons, premises, sameAs }));

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(string | Node)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {number} bytes */
function formatBytes(bytes) {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 * 1024 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 1024 / 1024).toFixed(2)} MiB`;
}

/**
 * @param {string} text
 * @param {() => void} action
 */
function link(text, action) {
  const made = element("a", "", text);
  made.setAttribute("href", "#");
  made.title = text;
  made.onclick = (event) => {
    event.preventDefault();
    action();
  };
  return made;
}

/** @param {number} id */
const symbolLink = (id) => link(symbols[id].name, () => select(id));

/**
 * @param {string} figure
 * @param {Node} content
 */
const row = (figure, content) => element("div", "row", element("span", "", figure), content);

// The treemap

/** @type {Box} */
let zoomed;
let selected = -1;

/**
 * Nests symbols by module and type.
 * @param {string} title
 * @param {typeof symbols} chosen
 */
function group(title, chosen) {
  /** @type {Box} */
  const root = { name: title, size: 0, hue: 0, children: [] };
  /** @type {Map<Box, Map<string, Box>>} */
  const groups = new Map();
  /** @type {(parent: Box, name: string) => Box} */
  const within = (parent, name) => {
    const named = groups.get(parent) || new Map();
    groups.set(parent, named);
    if (!named.has(name)) named.set(name, adopt(parent, { name, size: 0, hue: 0, children: [] }));
    return named.get(name);
  };
  for (const { id, name, module, type, size } of chosen) {
    const inModule = within(root, module || "(other)");
    const leaf = adopt(type ? within(inModule, type) : inModule, { name, size, hue: 0, symbol: id });
    for (let box = leaf.parent; box; box = box.parent) box.size += size;
  }
  /** @param {Box} box */
  const arrange = (box) => (box.children || []).sort((a, b) => b.size - a.size).forEach((child, index) => {
    // Steps of the golden angle keep neighbours apart.
    child.hue = box === root ? 210 + index * 137.5 : box.hue;
    arrange(child);
  });
  arrange(root);
  return root;
}

/**
 * @param {Box} parent
 * @param {Box} child
 */
function adopt(parent, child) {
  child.parent = parent;
  if (parent.children) parent.children.push(child);
  return child;
}

/**
 * The children that are large enough to see, and one box for the rest.
 * @param {Box} box
 * @param {number} minSize
 */
function visibleChildren(box, minSize) {
  const MIN_SHOWN = 100;
  if (!box.children || (box !== zoomed && box.size < 12 * minSize)) return undefined;
  // Zooming must always show something new, even among very many equals.
  const count = box.children.findIndex((child, index) => child.size < minSize && (box !== zoomed || index >= MIN_SHOWN));
  if (count < 0 || count === box.children.length - 1) return box.children;
  const rest = box.children.slice(count);
  const size = rest.reduce((sum, child) => sum + child.size, 0);
  return [...box.children.slice(0, count), { name: `${rest.length} more`, size, hue: box.hue, parent: box, children: rest }];
}

/**
 * The end of a member's name. The tiles around it show its module and type.
 * @param {Box} box
 */
function shortName({ name, symbol }) {
  if (symbol === undefined) return name;
  const scope = symbols[symbol].type || symbols[symbol].module;
  const at = scope ? name.indexOf(scope) : -1;
  const rest = /^(?:\.|::)(.{3,})/.exec(name.slice(at + scope.length));
  return at >= 0 && rest && !name.slice(0, at).includes("<") ? rest[1] : name;
}

/** @param {d3.Tree<Box>} node */
function tile(node) {
  const box = node.data;
  const size = ` \u00b7 ${formatBytes(box.size)}`;
  const [width, height] = [node.x1 - node.x0, node.y1 - node.y0];
  const label = width > 30 && height > 14 ? shortName(box) + size : "";
  const made = element("div", box.children ? "tile group" : "tile", label);
  made.classList.toggle("selected", box.symbol === selected);
  made.title = box.name + size;
  const lightness = node.children ? 62 + 9 * node.depth : 88;
  made.style.cssText = `left:${node.x0}px;top:${node.y0}px;width:${width}px;height:${height}px;` +
    `background:hsl(${box.hue},55%,${lightness}%)`;
  made.onclick = () => (box.symbol === undefined ? zoom(box) : select(box.symbol));
  return made;
}

function draw() {
  const map = byId("map");
  const minSize = zoomed.size * MIN_TILE_AREA / Math.max(1, map.clientWidth * map.clientHeight);
  /** @type {Set<Box>} */
  const opened = new Set();
  /** @type {Set<Box>} */
  const leftovers = new Set();
  const tree = d3.hierarchy(zoomed, (box) => {
    const children = leftovers.has(box) ? undefined : visibleChildren(box, minSize);
    if (!children) return undefined;
    opened.add(box);
    if (children !== box.children) leftovers.add(children[children.length - 1]);
    return children;
  }).sum((box) => (opened.has(box) ? 0 : box.size));
  d3.treemap().size([map.clientWidth, map.clientHeight]).round(true).paddingInner(1)
    .paddingOuter((node) => (node.depth ? 2 : 0))
    .paddingTop((node) => (node.depth ? TITLE_HEIGHT : 0))(tree);

  const tiles = document.createDocumentFragment();
  tree.eachBefore((node) => {
    if (node.depth) tiles.append(tile(node));
  });
  map.replaceChildren(tiles);
}

/** @param {Box} box */
function zoom(box) {
  zoomed = box;
  const steps = [element("span", "", `${box.name} \u00b7 ${formatBytes(box.size)}`)];
  for (let outer = box.parent; outer; outer = outer.parent) {
    const target = outer;
    steps.unshift(link(outer.name, () => zoom(target)));
  }
  byId("path").replaceChildren(...steps);
  draw();
}

function showView() {
  const isRemoved = input("show-removed").checked;
  const hasUnloaded = input("show-unloaded").checked;
  const chosen = symbols.filter(({ fate, size, module }) =>
    size && fate === (isRemoved ? "removed" : "kept") && (hasUnloaded || module !== data.unloadedModule));
  zoom(group(isRemoved ? "Removed (estimated from bitcode)" : "Kept", chosen));
}

// The side panel

/** @param {Phrase} words */
function step(words) {
  return element("li", "", ...words.flatMap((word) => {
    if (typeof word === "string") return [word];
    const { location } = symbols[word];
    return [symbolLink(word), location ? element("span", "faint", ` ${location}`) : ""];
  }));
}

/**
 * The chain back to a root, then one for each other premise on the way.
 * @param {number} id
 */
function chains(id) {
  const parts = document.createDocumentFragment();
  const shown = new Set();
  const starts = [id];
  for (const start of starts) {
    if (shown.has(start)) continue;
    if (start !== id) parts.append(element("p", "", "and ", symbolLink(start)));
    const list = parts.appendChild(element("ol", ""));
    for (let at = start; at !== undefined && !shown.has(at); at = symbols[at].premises[0]) {
      shown.add(at);
      const { reasons, premises } = symbols[at];
      list.appendChild(step(reasons[0])).append(shown.has(premises[0]) ? " (see above)" : "");
      starts.push(...premises.slice(1));
    }
  }
  return parts;
}

/** @param {number} id */
function verdict(id) {
  const { fate, size, retained, isLive, sameAs } = symbols[id];
  const retains = retained ? ` Retains ${formatBytes(retained)}.` : "";
  if (sameAs !== null) return ["Shares the bytes of ", symbolLink(sameAs), `.${retains}`];
  if (fate === "kept") return [`Takes ${formatBytes(size)}.${isLive ? retains : " Unreachable, but no pass removed it."}`];
  if (fate === "inlined") return [`Inlined or optimized away.${retains}`];
  if (fate === "imported") return [`Defined outside the program.${retains}`];
  if (isLive) return [`Lives.${retains}`];
  return [fate ? "Removed." : "Never reached."];
}

/** @param {number} id */
function select(id) {
  selected = id;
  const { name, location, isLive, reasons } = symbols[id];
  const notes = data.remarks.filter(([caller, callee]) => caller === id || callee === id);
  const details = byId("details");
  details.replaceChildren(
    element("h2", "", name),
    element("p", "faint", location),
    element("p", "", ...verdict(id)),
    isLive ? chains(id) : element("ol", "", ...reasons.map(step)),
    ...notes.slice(0, MAX_NOTES).map(([, , text]) => element("p", "faint", `Note: ${text}`)));
  details.hidden = false;
  details.scrollIntoView({ block: "nearest" });
  draw();
}

/** @type {string[] | undefined} */
let lowerNames;

function search() {
  const words = input("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const results = byId("results");
  results.hidden = !words.length;
  if (results.hidden) return;
  const names = lowerNames = lowerNames || symbols.map(({ name }) => name.toLowerCase());
  const found = symbols.filter(({ id, fate }) => fate && words.every((word) => names[id].includes(word)))
    .sort((a, b) => b.retained - a.retained || a.name.length - b.name.length);
  results.replaceChildren(
    element("h2", "", `${found.length} found${found.length > MAX_RESULTS ? `; the ${MAX_RESULTS} that retain most` : ""}`),
    ...found.slice(0, MAX_RESULTS).map(({ id, fate, retained }) =>
      row(retained || fate === "kept" ? formatBytes(retained) : fate.replace("unknown", ""), symbolLink(id))));
}

function showOverview() {
  /** @param {string} wanted */
  const count = (wanted) => symbols.filter(({ fate, module }) => fate === wanted && module !== data.unloadedModule)
    .length.toLocaleString("en");
  document.title = `${data.program} \u00b7 xlto report`;
  byId("program").textContent = data.program;
  const compressed = data.compressedSize ? ` (${formatBytes(data.compressedSize)} with gzip)` : "";
  byId("totals").textContent = `${formatBytes(data.loadedSize)} of code and data, in a file of ` +
    `${formatBytes(data.fileSize)}${compressed}. Symbols: ${count("kept")} kept, ` +
    `${count("inlined")} inlined or optimized away, ${count("removed")} removed.`;
  byId("largest").append(
    element("h2", "", "Largest retained sizes ", element("span", "faint", "(what would go if this went)")),
    ...data.largest.map((id) => row(formatBytes(symbols[id].retained), symbolLink(id))));
  byId("costs").hidden = !data.costs.length;
  byId("costs").append(
    element("h2", "", "Escapes and options ", element("span", "faint", "(what each change would save)")),
    ...data.costs.slice(0, MAX_RESULTS).map(([why, advice, bytes, example, atMost, from]) =>
      row((atMost ? "≤ " : "") + formatBytes(bytes), element("div", "", link(why, () => select(example)),
        ...[...from.map((place) => "From " + place), advice].map((text) => element("p", "faint", text))))));
}

for (const id of ["show-kept", "show-removed", "show-unloaded"]) input(id).onchange = showView;
input("search").oninput = search;
window.onresize = draw;
showOverview();
showView();
