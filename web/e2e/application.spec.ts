import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { expect, kubectl, shoot, test, world } from "./fixtures";
import { configMap, deployment, logs } from "./manifests";

const script = "<img src=x onerror=alert(1)><script>alert(2)</script>";

const status = (page: Page) => page.getByRole("status", { name: "Status" });
const why = (page: Page) => page.getByRole("region", { name: "Why" });
const node = (page: Page, id: string) => page.locator(`[data-node^="${id}"]`);
const tab = (page: Page, name: string) => page.getByRole("tab", { name, selected: true });
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).last();

test("the reason for a crashing pod leads to its log", async ({ page }) => {
  await page.goto("/applications/argocd/checkout");
  await expect(status(page)).toContainText("Degraded");
  await expect(why(page)).toContainText("CrashLoopBackOff");
  await expect(node(page, "/Pod/").filter({ hasText: "CrashLoopBackOff" })).toBeVisible();
  await shoot(page, "app-degraded");

  await why(page).getByRole("link", { name: "Read its log" }).click();
  await expect(page.getByRole("log")).toContainText("TAX_SERVICE_URL is not set");
  await shoot(page, "app-object-logs");
  await page.getByRole("tab", { name: "Manifest" }).click();
  await expect(page.getByRole("group", { name: "the live manifest" })).toContainText("kind: Pod");
  await expect(page.getByRole("group", { name: "the live manifest" })).not.toContainText("managedFields");

  await page.keyboard.press("Escape");
  await page.getByLabel("Only problems").check();
  await expect(node(page, "/Pod/")).toHaveCount(1);
});

test("drift appears with no reload, and actions pass the gate", async ({ page, story }) => {
  await story.deploy({ "web.yaml": deployment("web", { replicas: 2 }), "settings.yaml": configMap("settings") });
  await page.goto(story.page);
  await expect(node(page, "/Pod/")).toHaveCount(2);
  await expect(status(page)).toHaveText("HealthySynced");

  await story.kubectl("scale", "deployment/web", "--replicas=7");
  await expect(status(page)).toContainText("OutOfSync");
  await expect(why(page)).toContainText("spec.replicas is 7, and Git says 2");
  await expect(page.getByRole("tab", { name: "Diff 1" })).toBeVisible();
  await page.getByRole("button", { name: "7 pods" }).click();
  await expect(node(page, "/Pod/")).toHaveCount(7);
  // Until the new pods are ready, the first reason is the Deployment's health, which leads to another tab.
  await expect(status(page)).toHaveText("HealthyOutOfSync");
  await expect(why(page)).not.toContainText(/pods? (are|is)/);
  await why(page)
    .getByRole("link", { name: `Deployment ${story.name}/web` })
    .first()
    .click();
  await expect(page.getByRole("dialog")).toContainText("spec.replicas");

  await story.api.post(`/api/v1/applications/${story.name}/pause`, { reason: "Hands off" });
  await button(page, "Actions").click();
  await button(page, "Scale").click();
  await page.getByLabel("replicas", { exact: true }).fill("2");
  await button(page, "Scale").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("Hands off");
  await shoot(page, "app-object-action");
  await story.api.post(`/api/v1/applications/${story.name}/resume`);
  await button(page, "Scale").click();
  await expect(status(page)).toHaveText("HealthySynced");

  await button(page, "Close").click();
  await node(page, "/ConfigMap/").click();
  await button(page, "Actions").click();
  await button(page, "Delete").click();
  await expect(page.getByText("Git still has it, so the next sync creates it again.")).toBeVisible();
  await expect(button(page, "Delete ConfigMap")).toBeDisabled();
  await page.getByLabel("Type settings to confirm").fill("settings");
  await shoot(page, "app-object-delete");
  await button(page, "Delete ConfigMap").click();
  await expect(node(page, "/ConfigMap/")).toContainText("Missing");

  await page.getByRole("tab", { name: "Events" }).click();
  await expect(page.getByRole("table", { name: "Events" })).toContainText("ran the action scale");
  await shoot(page, "app-events");
});

test("a pod's terminal opens in a tab of its own, for those who may", async ({ page, pageAs, story }) => {
  await story.deploy({ "web.yaml": deployment("web") });
  await story.becomes({ health: "Healthy" });
  await page.goto(story.page);
  await node(page, "/Pod/").click();
  const drawer = page.url();
  await page.goto((await page.getByRole("link", { name: "Terminal" }).getAttribute("href")) ?? "", { referer: drawer });
  const screen = page.locator(".xterm-rows");
  await expect(screen).toContainText("a simulated shell");
  await page.keyboard.insertText(`echo ⚓${script}`);
  await page.keyboard.press("Enter");
  await expect(screen.locator("> div").filter({ hasText: /^⚓<img/ })).toHaveCount(1);
  await shoot(page, "terminal");
  await page.getByRole("textbox", { name: "Terminal input" }).pressSequentially("exit\n");
  await expect(page.getByText("The shell has ended")).toBeVisible();
  await button(page, "Open again").click();
  await expect(page.getByText("The shell has ended")).toBeHidden();
  await expect(screen).toContainText("a simulated shell");

  const viewer = await pageAs("viewer");
  await viewer.goto(drawer);
  await expect(viewer.getByRole("tab", { name: "Logs" }).last()).toBeVisible();
  await expect(viewer.getByRole("link", { name: "Terminal" })).toBeHidden();
  await viewer.goto(page.url());
  await button(viewer, "Open").click();
  await expect(viewer.getByRole("alert")).toContainText("denied: exec, create");
});

test("logs stream, and a broken stream resumes with each line once", async ({ page, story }) => {
  await story.deploy({ "web.yaml": deployment("web", { podAnnotations: logs(`\x1b[31mERROR\x1b[0m ${script}`) }) });
  await story.becomes({ health: "Healthy" });
  // Until it is mended, the connection ends after the lines that there are so far.
  await page.route("**/logs?*", async (route) => {
    const response = await route.fetch({ url: route.request().url().replace("follow=true", "follow=false") });
    await route.fulfill({ response, body: (await response.text()).replace(/.*"last":true.*\n/, "") });
  });
  await page.goto(story.page + "?view=logs");
  const lines = page.getByRole("log").getByRole("paragraph");
  await expect(lines.getByText(`ERROR ${script}`, { exact: true })).toBeVisible();
  await expect(page.getByText("The log has broken off")).toBeVisible();
  await page.unrouteAll({ behavior: "wait" });
  await expect(page.getByText("Live", { exact: true })).toBeVisible();
  await expect(lines.nth((await lines.count()) + 1)).toBeVisible();
  const texts = await lines.allTextContents();
  expect(texts).toEqual([...new Set(texts)]);
  const requests = texts.flatMap((text) => /request (\d+)/.exec(text)?.[1] ?? []).map(Number);
  expect(requests.map((number, index) => number - index)).toEqual(requests.map(() => requests[0]));
  await page.getByLabel("Timestamps").check();
  await shoot(page, "app-logs");

  await page.getByLabel("Filter lines").fill("!info");
  await expect(lines.first()).toContainText("ERROR");
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
  expect(await readFile(await download.path(), "utf8")).toContain("INFO starting web");
});

test("text from Git stays text, and an app's end is told", async ({ page, story }) => {
  const annotations = {
    note: script,
    "link.argocd.argoproj.io/bad": "Runbook|javascript:alert(3)",
    "link.argocd.argoproj.io/good": "https://shop.example.com/",
  };
  const info = [
    { name: script, value: "javascript:alert(4)" },
    { name: "Docs", value: "https://docs.example.com/shop" },
  ];
  await story.commit({ "settings.yaml": configMap("settings", {}, annotations) }, script);
  await story.createApp({ info }, { annotations, finalizers: ["example.com/hold"] });
  await story.sync();
  await page.goto(story.page + "?view=details");
  await expect(page.getByRole("definition").first()).toContainText(script);
  await expect(page.getByRole("region", { name: "Annotations" })).toContainText(script);
  await expect(page.getByRole("region", { name: "Info and links" })).toContainText("javascript:alert(4)");
  await expect(page.getByRole("region", { name: "Info and links" }).getByRole("link")).toHaveText([/docs.example.com/, "shop.example.com"]);
  await shoot(page, "app-details");
  await page.getByRole("tab", { name: "Resources" }).click();
  await node(page, "/ConfigMap/").click();
  await expect(page.getByRole("dialog")).toContainText(script);
  await expect(page.locator("a[href^='javascript' i], main img, main script")).toHaveCount(0);

  await page.keyboard.press("Escape");
  await kubectl(world, ["delete", "application", story.name, "--wait=false"]);
  await expect(page.getByText("This application is being deleted")).toBeVisible();
  await expect(button(page, "Sync")).toBeHidden();
  await kubectl(world, ["patch", "application", story.name, "--type=merge", '--patch={"metadata": {"finalizers": null}}']);
  await expect(page.getByText("This application is gone")).toBeVisible();
  await page.reload();
  await expect(page.getByText("No such application")).toBeVisible();
});

test("a large graph draws only what is in view, and the keyboard reaches the rest", async ({ page, story }) => {
  const items = Array.from({ length: 200 }, (_, index) => configMap(`map-${String(index)}`));
  await story.commit({ "maps.yaml": { apiVersion: "v1", kind: "List", items } });
  await story.createApp();
  await page.goto(story.page);
  await expect(page.getByText("200 objects", { exact: true })).toBeVisible();
  const drawn = page.getByTestId("graph").locator("[data-node]");
  expect(await drawn.count()).toBeLessThan(40);
  await drawn.first().getByRole("link").press("End");
  await page.keyboard.press("ArrowUp");
  await expect(drawn.getByRole("link", { name: "map-198" })).toBeInViewport();
  await expect(drawn.getByRole("link", { name: "map-190" })).toBeVisible();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog", { name: "ConfigMap map-198" })).toContainText("It is in Git and not in the cluster.");
});

test.describe("a read-only user", () => {
  test.use({ user: "viewer" });

  test("follows Argo CD's links, and is offered nothing that writes", async ({ page }) => {
    await page.goto("/applications/storefront?view=tree&resource=&deploy=all");
    await expect(node(page, "/ConfigMap/shop-storefront/winter-sale")).toContainText("To be pruned");
    await expect(node(page, "/Pod/").first()).toBeVisible();
    await expect(why(page)).toContainText("Automatic sync is off");
    await expect(page.getByRole("link", { name: "Review the plan" })).toBeHidden();
    await expect(page.getByRole("dialog")).toBeHidden();
    await expect(button(page, "Sync")).toBeHidden();
    await button(page, "More actions").click();
    await expect(page.getByRole("group", { name: "More actions" }).getByRole("button")).toHaveText(["Hard refresh"]);

    await page.goto("/applications/argocd/storefront?view=list&resource=kind:Deployment&node=apps/Deployment/shop-storefront/web/0");
    const drawer = page.getByRole("dialog", { name: "Deployment web" });
    await expect(drawer.getByRole("region", { name: "Annotations" })).toBeVisible();
    await shoot(page, "app-object");
    await expect(drawer.getByRole("button")).toHaveCount(1);
    await button(page, "Close").click();
    await expect(page.getByRole("table", { name: "Objects" })).toContainText("Deployment");
    await expect(page.getByRole("table", { name: "Objects" })).not.toContainText("ConfigMap");

    await page.goto("/applications/storefront?operation=true");
    await expect(tab(page, "Operation")).toBeVisible();
  });
});
