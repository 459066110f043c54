import { expect, test } from "@playwright/test";
import { layOut } from "./layout";
import type { Branch } from "./outline";

const branch = (id: string, ...children: Branch[]): Branch => ({ id, children });

test("each leaf has a row, and an owner comes before what it owns and is level with its middle", () => {
  const { nodes, width, height } = layOut(branch("app", branch("web", branch("set", branch("a"), branch("b"))), branch("map")));
  expect(nodes.map((node) => [node.branch.id, node.parent?.branch.id, node.x, node.y, node.width])).toEqual([
    ["app", undefined, 24, 80, 168],
    ["web", "app", 236, 52, 276],
    ["set", "web", 556, 52, 276],
    ["a", "set", 876, 24, 276],
    ["b", "set", 876, 80, 276],
    ["map", "app", 236, 136, 276],
  ]);
  expect([width, height]).toEqual([1176, 206]);
});

test("an owner of many is level with the fourth", () => {
  const pods = Array.from({ length: 20 }, (_, index) => branch(String(index)));
  const { byId } = layOut(branch("app", branch("map"), branch("set", ...pods)));
  expect([byId.get("set")?.y, byId.get("3")?.y]).toEqual([248, 248]);
});

test("an app with no objects has one row", () => {
  expect(layOut(branch("app"))).toMatchObject({ nodes: [{ x: 24, y: 24 }], edges: [], width: 216, height: 94 });
});
