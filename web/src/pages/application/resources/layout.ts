import type { Branch } from "./outline";

const card = { width: 276, height: 46 };
const appWidth = 168;
const gap = { x: 44, y: 10 };
const margin = 24;
const row = card.height + gap.y;
/** An owner is level with the middle of what it owns, but no more rows than this below its top, where a reader starts. */
const lowest = 3;

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Placed extends Box {
  branch: Branch;
  depth: number;
  parent?: Placed;
}

export interface Edge {
  from: Placed;
  to: Placed;
  /** From an owner other than the one that the object is drawn under. */
  further: boolean;
}

export interface Layout {
  /** From top to bottom, each before what it owns. */
  nodes: Placed[];
  byId: ReadonlyMap<string, Placed>;
  edges: Edge[];
  width: number;
  height: number;
}

/** Lays a tree out from left to right. Each branch has a band of rows to itself, so a change in one moves nothing above it. */
export function layOut(tree: Branch): Layout {
  const byId = new Map<string, Placed>();
  let rows = 0;
  let deepest = 0;
  const place = (branch: Branch, depth: number, parent?: Placed) => {
    const x = margin + (depth ? appWidth + gap.x + (depth - 1) * (card.width + gap.x) : 0);
    const node: Placed = { branch, depth, x, y: margin + rows * row, width: depth ? card.width : appWidth, height: card.height, parent };
    byId.set(branch.id, node);
    deepest = Math.max(deepest, depth);
    const top = rows;
    for (const child of branch.children) place(child, depth + 1, node);
    if (!branch.children.length) rows++;
    node.y += Math.min((rows - top - 1) / 2, lowest) * row;
  };
  place(tree, 0);
  const nodes = [...byId.values()];
  const width = 2 * margin + appWidth + deepest * (card.width + gap.x);
  return { nodes, byId, edges: nodes.flatMap((node) => edgesTo(node, byId)), width, height: 2 * margin + rows * row - gap.y };
}

function edgesTo(to: Placed, byId: Layout["byId"]): Edge[] {
  const { parent, branch } = to;
  if (!parent) return [];
  const owner = parent.branch.group ? parent.parent : parent;
  const others = (branch.object?.parents ?? []).flatMap((id) => byId.get(id) ?? []).filter((from) => from !== owner);
  const loose = branch.object?.mark === "orphan" && parent.depth === 0;
  return [...(loose ? [] : [{ from: parent, to, further: false }]), ...others.map((from) => ({ from, to, further: true }))];
}

export function overlap(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/** Returns one SVG path for the edges that cross a part of the graph. */
export function pathOf(edges: Edge[], view: Box): string {
  const parts: (string | number)[] = [];
  const trunks = new Set<string>();
  for (const { from, to, further } of edges) {
    const [x1, y1, x2, y2] = [from.x + from.width, from.y + from.height / 2, to.x, to.y + to.height / 2];
    if (Math.max(y1, y2) < view.y || Math.min(y1, y2) > view.y + view.height) continue;
    if (further) {
      parts.push("M", x1, y1, "C", x1 + gap.x, y1, x2 - gap.x, y2, x2, y2);
      continue;
    }
    // All that run out of view on one side share their way, which is drawn once.
    const side = y2 < view.y ? "above " : y2 > view.y + view.height ? "below " : "";
    if (side && trunks.has(side + from.branch.id)) continue;
    trunks.add(side + from.branch.id);
    const [bend, turn] = [x1 + gap.x / 2, Math.sign(y2 - y1) * 8];
    parts.push("M", x1, y1, "H", bend, "V", y2 - turn, "Q", bend, y2, bend + 8, y2, "H", x2);
  }
  return parts.join(" ");
}

/** Returns the node that a key leads to. Up and down keep to the column. */
export function neighbour({ nodes }: Layout, from: Placed, key: string): Placed | undefined {
  const column = nodes.filter(({ depth }) => depth === from.depth);
  const at = column.indexOf(from);
  return new Map([
    ["ArrowUp", column[at - 1]],
    ["ArrowDown", column[at + 1]],
    ["Home", column[0]],
    ["End", column.at(-1)],
    ["ArrowLeft", from.depth > 1 ? from.parent : undefined],
    ["ArrowRight", nodes.find(({ parent }) => parent === from)],
  ]).get(key);
}

/** Returns how far the topmost node in view has moved between two layouts. To scroll by as much keeps it still. */
export function shift(before: Layout, after: Layout, top: number): number {
  const anchor = before.nodes.find(({ y, branch }) => y >= top && after.byId.has(branch.id));
  return anchor ? (after.byId.get(anchor.branch.id)?.y ?? anchor.y) - anchor.y : 0;
}
