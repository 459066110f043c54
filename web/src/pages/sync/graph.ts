import { Graph, layout } from "@dagrejs/dagre";
import { count } from "../../text/format";
import { destroys, type Step, verbOf, type Wave } from "./plan";

/** A box of the graph: the start of a wave, which has no steps, or some of its steps. */
export interface Box {
  id: string;
  title: string;
  detail: string;
  steps: Step[];
}

export interface Link {
  from: string;
  to: string;
  /** "needs" leads from a Namespace or a CRD to what needs it. "failure" is taken only if the sync fails. */
  kind: "order" | "needs" | "failure";
}

/** A wave with more boxes than this would not fit across a dialog. */
const widest = 5;

/** Gives each step a box if there is room, else each kind, else each action. So a deletion never shares one with anything else. */
function boxesOf(steps: Step[]): Box[] {
  const action = (step: Step) => `${verbOf(step)} ${String(destroys(step))}`;
  const groupings = [(step: Step) => String(step.id), (step: Step) => `${action(step)} ${step.kind ?? ""}`, action];
  const grouped = groupings.map((key) => {
    const groups = new Map(steps.map((step): [string, Step[]] => [key(step), []]));
    for (const step of steps) groups.get(key(step))?.push(step);
    return [...groups.values()];
  });
  return (grouped.find((groups) => groups.length <= widest) ?? grouped.at(-1) ?? []).map((group) => {
    const [first = {}] = group;
    const kinds = new Set(group.map(({ kind }) => kind)).size;
    return {
      id: `step ${String(first.id)}`,
      title: `${verbOf(first)} ${kinds === 1 ? (first.kind ?? "") : count(kinds, "kind")}`,
      detail: group.length === 1 ? (first.name ?? "") : count(group.length, "object"),
      steps: group,
    };
  });
}

/** Says what waits for what: a wave for all of the one before, and within it a step for those that it needs. */
export function graphOf(waves: Wave[]): { boxes: Box[]; links: Link[] } {
  const boxes: Box[] = [];
  const links: Link[] = [];
  let ends: Box[] = [];
  for (const [index, wave] of waves.entries()) {
    const start = { id: `wave ${String(index)}`, title: wave.title, detail: wave.onFailure ? "only if the sync fails" : "", steps: [] };
    const kind = wave.onFailure && !waves[index - 1]?.onFailure ? "failure" : "order";
    links.push(...ends.map(({ id }): Link => ({ from: id, to: start.id, kind })));
    const own = boxesOf(wave.steps);
    const boxOf = new Map(own.flatMap((box) => box.steps.map(({ id }) => [id, box.id])));
    const needed = new Set<string>();
    for (const { id, steps } of own) {
      const needs = new Set(steps.flatMap((step) => step.needs?.flatMap((need) => boxOf.get(need) ?? []) ?? []));
      needs.delete(id);
      if (!needs.size) links.push({ from: start.id, to: id, kind: "order" });
      for (const from of needs) {
        links.push({ from, to: id, kind: "needs" });
        needed.add(from);
      }
    }
    boxes.push(start, ...own);
    ends = own.filter(({ id }) => !needed.has(id));
  }
  return { boxes, links };
}

/** Places the graph of some waves from top to bottom. */
export function drawingOf(waves: Wave[]) {
  const { boxes, links } = graphOf(waves);
  const graph = new Graph().setGraph({ nodesep: 12, ranksep: 26, marginx: 12, marginy: 12 });
  const places = new Map(boxes.map((box) => [box.id, { x: 0, y: 0, width: 178, height: box.detail ? 46 : 26 }]));
  // The layout writes into these.
  for (const [id, place] of places) graph.setNode(id, place);
  for (const { from, to } of links) graph.setEdge(from, to, {});
  layout(graph, { disableOptimalOrderHeuristic: true });
  const frame = (id: string) => {
    const { x = 0, y = 0, width = 0, height = 0 } = places.get(id) ?? {};
    return { left: x - width / 2, top: y - height / 2, width, height };
  };
  const placed = boxes.map((box) => ({ ...box, frame: frame(box.id) }));
  return {
    width: Math.max(0, ...placed.map(({ frame }) => frame.left + frame.width)) + 12,
    height: Math.max(0, ...placed.map(({ frame }) => frame.top + frame.height)) + 12,
    boxes: placed,
    lines: links.map(({ from, to, kind }) => {
      const [a, b] = [frame(from), frame(to)];
      const [x1, y1, x2, y2] = [a.left + a.width / 2, a.top + a.height, b.left + b.width / 2, b.top];
      return { kind, path: ["M", x1, y1, "C", x1, (y1 + y2) / 2, x2, (y1 + y2) / 2, x2, y2].join(" ") };
    }),
  };
}
