import type { Page } from "@playwright/test";
import { button, expect, kubectl, shoot, test, world } from "./fixtures";
import { configMap } from "./manifests";
import { transferred } from "./transfer";

const table = (page: Page) => page.getByRole("table", { name: "Applications" });
const names = (page: Page) => table(page).getByRole("rowheader").getByRole("link");
const row = (page: Page, name: string) =>
  table(page)
    .getByRole("row")
    .filter({ has: page.getByRole("link", { name, exact: true }) });
const query = (page: Page) => Object.fromEntries(new URL(page.url()).searchParams);

/** Has the page hear these batches in the place of the server's. */
async function feed(page: Page, ...batches: object[]) {
  const body = batches.map((result) => JSON.stringify({ result }) + "\n").join("");
  await page.route("**/stream/application-summaries", (route) => route.fulfill({ body }));
}

test("what needs attention comes first with its reason, and filters are kept in the address", async ({ page }) => {
  await page.goto("/applications?proj=shop");
  await expect(names(page).first()).toHaveText("checkout");
  await expect(row(page, "checkout")).toContainText("Deployment checkout is Degraded");
  await expect(row(page, "payments")).toContainText("Plan waits for approval");
  await expect(row(page, "reports")).toContainText("2 deletions wait for approval");
  await expect(row(page, "mailer")).toContainText("Paused by adminMoving to another mail provider");
  await expect(row(page, "search")).toContainText(/objects? differs? from Git/);
  await expect(row(page, "plain")).toBeHidden();
  await shoot(page, "applications");

  await button(page, "Degraded 1").click();
  await expect(names(page)).toHaveText(["checkout"]);
  await page.keyboard.press("/");
  await page.keyboard.type("catalog");
  await expect(page.getByText("No application matches")).toBeVisible();
  await button(page, "Degraded 0").click();
  await table(page).getByRole("button", { name: "Name" }).click();
  await table(page).getByRole("button", { name: "Name" }).click();
  expect(query(page)).toEqual({ proj: "shop", search: "catalog", sort: "-name" });
  await page.reload();
  await expect(names(page)).toHaveText(["catalog-uk", "catalog-fr", "catalog-de"]);

  await button(page, "Clear filters").click();
  await button(page, "Cluster").click();
  await page.getByRole("checkbox", { name: world.agent.name }).check();
  await expect(names(page)).toContainText(["edge"]);
  await expect(row(page, "plain")).toBeHidden();
  await shoot(page, "applications-filter");
  await page.keyboard.press("Escape");
  await row(page, "edge").getByText("Healthy").click();
  await expect(page).toHaveURL(/\/applications\/argocd\/edge$/);
});

test("a change shows with no reload, moves no row under the pointer, and stays text", async ({ page, story }) => {
  const [first, second, script] = [story.name, `${story.name}-b`, "<img src=x onerror=alert(1)>"];
  await story.deploy({ "a.yaml": configMap("a"), "b/b.yaml": configMap("b") });
  await story.createApp({ source: { path: "b" }, syncPolicy: { automated: {} } }, { name: second });
  await story.becomes({ sync: "Synced", phase: "Succeeded" }, second);
  await page.goto(`/applications?search=${story.name}`);
  await expect(names(page)).toHaveText([first, second]);

  await row(page, first).hover();
  await story.api.post(`/api/v1/applications/${second}/pause`, { reason: script });
  await expect(row(page, second)).toContainText(script);
  await expect(names(page)).toHaveText([first, second]);
  await expect(button(page, /The list has changed/)).toBeVisible();
  await page.getByRole("heading", { level: 1 }).hover();
  await expect(names(page)).toHaveText([second, first]);

  await names(page).first().focus();
  await page.keyboard.press("ArrowDown");
  await kubectl(world, ["delete", "application", second]);
  await expect(row(page, second)).toContainText("Deleted");
  await expect(names(page).last()).toBeFocused();
  await page.keyboard.press("/");
  await expect(names(page)).toHaveText([first]);
});

test("a bulk sync shows the plans, deletes only what is ticked, and syncs no plan that has changed", async ({ page, story }) => {
  const [pruned, fresh, stale, broken] = [story.name, `${story.name}-fresh`, `${story.name}-stale`, `${story.name}-broken`];
  await story.deploy({ "a.yaml": configMap("a"), "old.yaml": configMap("old") });
  await story.commit({ "old.yaml": null, "fresh/b.yaml": configMap("b"), "stale/c.yaml": configMap("c"), "broken/d.yaml": configMap("d") });
  for (const path of ["fresh", "stale", "broken"]) await story.createApp({ source: { path } }, { name: `${story.name}-${path}` });
  await story.commit({ "broken/d.yaml": null });
  await page.goto(`/applications?search=${story.name}`);
  await expect(names(page)).toHaveCount(4);
  await page.getByRole("checkbox", { name: "Select all" }).check();
  await button(page, "Refresh").click();
  await expect(page.getByText("Refreshed 4 applications.")).toBeVisible();
  await expect(row(page, broken)).toContainText("Cannot be compared with Git");
  await shoot(page, "applications-selected");

  await button(page, "Sync…").click();
  const group = (name: string) => page.getByRole("dialog").getByRole("region", { name });
  await expect(group("Ready to sync (2)")).toContainText(`${fresh}1 to create`);
  await expect(group("Cannot be synced now (1)")).toContainText(broken);
  await expect(group("Nothing to do (1)")).toContainText("1 differing object left in place");
  await page.getByRole("checkbox", { name: "Prune" }).check();
  await expect(group("Would delete objects (1)")).toContainText(`Deletes ConfigMap ${story.name}/old`);
  await expect(button(page, "Sync 2 applications")).toBeEnabled();
  await button(page, `Plan of ${pruned}`).click();
  await expect(page.getByRole("dialog", { name: `Plan of ${pruned}` })).toContainText("old");
  await button(page, "Back").click();
  await page.getByRole("checkbox", { name: `Sync ${pruned}`, exact: true }).check();
  await shoot(page, "applications-bulk-plans");

  await story.commit({ "stale/c.yaml": configMap("c", { key: "unseen" }) });
  await button(page, "Sync 3 applications and delete 1 object").click();
  const outcomes = page.getByRole("dialog", { name: "Sync of 3 applications" });
  await expect(outcomes.getByRole("listitem").filter({ hasText: "Succeeded" })).toHaveCount(2);
  await expect(outcomes.getByRole("listitem").filter({ hasText: stale })).toContainText(/the plan is no longer the one.*Failed/);
  expect(await story.kubectl("get", "configmaps", "a", "b", "c", "old", "--ignore-not-found", "--output=name")).toBe(
    "configmap/a\nconfigmap/b",
  );
  await shoot(page, "applications-bulk-outcomes");
});

test("a bulk sync leaves out what the user may not sync", async ({ story, pageAs }) => {
  const policies = [`p, proj:${story.name}:ci, applications, get, ${story.name}/*, allow`];
  policies.push(`p, proj:${story.name}:ci, applications, sync, ${story.name}/*-own, allow`);
  const spec = { sourceRepos: ["*"], destinations: [{ server: "*", namespace: story.name }], roles: [{ name: "ci", policies }] };
  await story.api.post("/api/v1/projects", { project: { metadata: { name: story.name }, spec } });
  await story.commit({ "a.yaml": configMap("a") });
  for (const name of [story.name, `${story.name}-own`]) await story.createApp({ project: story.name }, { name });
  const { token } = await story.api.post<{ token: string }>(`/api/v1/projects/${story.name}/roles/ci/token`);
  const page = await pageAs(null);
  await page.context().addCookies([{ name: "argocd.token", value: token, url: world.url }]);
  await page.goto("/applications");
  await expect(names(page)).toHaveCount(2);
  await page.getByRole("checkbox", { name: "Select all" }).check();
  await button(page, "Sync…").click();
  await expect(page.getByRole("dialog")).toContainText(`Left out: you may not sync 1 application${story.name}`);
  await expect(button(page, "Sync 1 application")).toBeEnabled();
});

test.describe("a read-only user", () => {
  test.use({ user: "viewer" });

  test("is offered nothing that writes", async ({ page }) => {
    const rights = page.waitForResponse("**/api/v1/rights");
    await page.goto("/applications?labels=team%253Dorders");
    await rights;
    await page.getByRole("checkbox", { name: "Select all" }).check();
    await button(page, "Refresh").click();
    await expect(page.getByText(/^Refreshed/)).toBeVisible();
    await expect(button(page, "Sync…")).toBeHidden();
    await expect(page.getByRole("link", { name: "New application" })).toBeHidden();
  });
});

test("with no apps the page offers to make one, and of 10,000 it draws a few", async ({ page }) => {
  await feed(page, { total: 0, complete: true });
  await page.goto("/applications");
  await expect(page.getByText("No applications yet")).toBeVisible();
  await expect(page.getByRole("link", { name: "New application" })).toHaveAttribute("href", "/create");
  await shoot(page, "applications-empty");

  const app = (n: number) => ({ name: `app-${String(n).padStart(4, "0")}`, appNamespace: "argocd", health: "Healthy", sync: "Synced" });
  await feed(page, { items: Array.from({ length: 10_000 }, (_, n) => app(n)), total: 10_000, complete: true });
  await expect(table(page)).toHaveAttribute("aria-rowcount", "10001");
  await names(page).first().press("End");
  await expect(page.getByRole("link", { name: "app-9999" })).toBeFocused();
  await expect(row(page, "app-9998")).toBeInViewport();
  expect(await names(page).count()).toBeLessThan(40);
});

test("the first load is under 400 KB", async ({ page, guard }) => {
  guard.allow(world.url); // A development server neither bundles nor compresses.
  await page.goto(`${world.url}/applications`);
  await expect(names(page).first()).toBeVisible();
  const bytes = await transferred(page);
  expect(bytes, "more than React alone, so the files have been counted").toBeGreaterThan(50_000);
  expect(bytes).toBeLessThan(400_000);
});
