import { expect, test } from "@playwright/test";
import type { Stack } from "../stacks/stack";
import { waitsOf, waitsOfApp, waitsOfStack } from "./waits";

const app = { name: "web", appNamespace: "argocd", project: "shop" };
const commit = "0123456789".repeat(4);
const message = "waiting for approval: too many would go. To confirm the deletion, set the annotation";
const stack: Stack = {
  metadata: { name: "db", namespace: "infra" },
  status: {
    phase: "NeedsApproval",
    revision: commit,
    plan: { digest: "s", summary: "1 to create" },
    lastPreview: { finishedAt: "2025-01-02T00:00:00Z" },
  },
};

test("a plan waits until its own digest is approved, and gives each reason once", () => {
  const plan = { digest: "1", reasons: ["Deployment shop/web (web.yaml): policy prod asks", "policy prod asks"] };
  const state = { ...app, plan, waiting: { kind: "sync", revisions: [commit], by: "ann" } };
  expect(waitsOfApp(state)).toMatchObject([
    {
      id: "plan argocd/web",
      digest: "1",
      what: "A sync to 0123456 waits for approval",
      why: ["Policy prod asks"],
      asked: "Asked for by ann",
    },
  ]);
  expect(waitsOfApp({ ...state, approval: { digest: "0" } })).toHaveLength(1);
  expect(waitsOfApp({ ...state, approval: { digest: "1" } })).toEqual([]);
  expect(waitsOfApp(app)).toEqual([]);
});

test("held deletions give their reason without the recipe, and a self-heal names no revision", () => {
  const waiting = { kind: "heal", revisions: [commit], automatic: true, message };
  expect(waitsOfApp({ ...app, waiting, deletions: { digest: "2", items: [{ name: "a" }, { name: "b" }] } })).toMatchObject([
    {
      id: "deletions argocd/web",
      what: "A self-heal waits to delete 2 objects",
      why: ["Too many would go"],
      asked: "Started by auto-sync",
    },
  ]);
});

test("a stack waits only while its plan needs approval", () => {
  expect(waitsOfStack(stack)).toMatchObject([
    { owner: { kind: "stacks", project: "default" }, what: "An update of the stack to 0123456 waits for approval", steps: ["1 to create"] },
  ]);
  const [destruction] = waitsOfStack({ ...stack, status: { ...stack.status, plan: { digest: "s", purpose: "delete" } } });
  expect(destruction?.what).toBe("The destruction of the stack waits for approval");
  expect(waitsOfStack({ ...stack, status: { ...stack.status, approval: { digest: "s" } } })).toEqual([]);
});

test("apps, sets and stacks are listed together, the oldest first", () => {
  const waits = waitsOf({
    items: [{ ...app, plan: { digest: "1", listedAt: "2025-01-03T00:00:00Z" } }],
    sets: [
      { name: "envs", appsetNamespace: "argocd", deletions: { digest: "3", listedAt: "2025-01-01T00:00:00Z", items: [{ name: "qa" }] } },
    ],
    stacks: [stack],
  });
  expect(waits.map(({ id }) => id)).toEqual(["set argocd/envs", "stack infra/db", "plan argocd/web"]);
  expect(waits[0]?.what).toBe("The ApplicationSet waits to delete 1 app");
});
