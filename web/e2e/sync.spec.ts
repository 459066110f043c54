import type { Page } from "@playwright/test";
import { expect, shoot, test, world } from "./fixtures";
import { configMap, deployment, job } from "./manifests";

const script = "<img src=x onerror=alert(1)>";

function syncDialog(page: Page) {
  const dialog = page.getByRole("dialog");
  return { dialog, button: (name: string) => dialog.getByRole("button", { name, exact: true }) };
}

test("a user reads a plan, with its deletions set apart, and syncs exactly that", async ({ page, story }) => {
  await story.deploy({ "web.yaml": deployment("web"), "old.yaml": configMap("old"), "older.yaml": configMap("older") });
  await story.commit({
    "web.yaml": deployment("web", { replicas: 2, image: "nginx:1.30", annotations: { note: script } }),
    "new.yaml": configMap("new", { key: script }, { "argocd.argoproj.io/sync-wave": "-1" }),
    "migrate.yaml": job("migrate", { annotations: { "argocd.argoproj.io/hook": "PreSync" } }),
    "old.yaml": null,
    "older.yaml": null,
  });
  await page.goto(`${story.page}?sync=true`);
  const { dialog, button } = syncDialog(page);
  await expect(dialog.getByText("This plan creates 1 object, updates 1 and runs 1 hook.")).toBeVisible();
  await expect(dialog.getByRole("region", { name: "2 deletions are skipped" }).getByRole("listitem")).toHaveText([/old /, /older /]);
  await expect(dialog.getByRole("list", { name: "Sync, wave 0", exact: true })).toContainText(/spec\.replicas.*Now1.*After2/);
  await expect(dialog.getByText(script)).toBeVisible();
  await expect(button("Sync")).toBeEnabled();

  // When a poll finds the commit, the dialog makes the plan that does not prune again.
  const planned = page.waitForResponse(
    (response) => response.url().endsWith("/plan") && (response.request().postDataJSON() as { prune?: boolean }).prune === true,
  );
  await dialog.getByLabel("Prune").check();
  const { apps } = (await (await planned).json()) as { apps: [{ digest: string }] };
  await expect(dialog.getByRole("region", { name: "2 objects will be deleted" }).getByRole("listitem")).toHaveText([/old /, /older /]);
  await shoot(page, "sync-plan");

  await dialog.getByRole("tab", { name: "Graph" }).click();
  await dialog.getByRole("button", { name: "Update Deployment web" }).click();
  await expect(dialog.getByText("nginx:1.30")).toBeVisible();
  await shoot(page, "sync-graph");
  await dialog.getByRole("tab", { name: "Requests" }).click();
  await dialog.getByText(`/api/v1/namespaces/${story.name}/configmaps/older`).click();
  await expect(dialog.getByRole("group", { name: "the body" })).toContainText("preconditions");
  await shoot(page, "sync-requests");

  const sent = page.waitForRequest((request) => request.url().endsWith("/sync") && request.method() === "POST");
  await button("Sync and delete 2 objects").click();
  expect((await sent).postDataJSON()).toMatchObject({ prune: true, planDigest: apps[0].digest });
  await expect(page).toHaveURL(`${story.page}?view=operation`);
  await story.becomes({ sync: "Synced", phase: "Succeeded" });
  expect(await story.kubectl("get", "configmaps", "--output=name")).not.toContain("old");
});

test("a plan that has changed meanwhile writes nothing", async ({ page, story }) => {
  const value = (name: string) => story.kubectl("get", "configmap", name, "--output=jsonpath={.data.key}");
  await story.deploy({ "a.yaml": configMap("a"), "b.yaml": configMap("b") });
  await story.commit({ "a.yaml": configMap("a", { key: "seen" }), "b.yaml": configMap("b", { key: "seen" }) });
  await story.refresh();
  await page.goto(`${story.page}?sync=true`);
  const { dialog, button } = syncDialog(page);
  await expect(dialog.getByText("This plan updates 2 objects.")).toBeVisible();

  // The app's status shows nothing of this edit, so the dialog learns of it only when the button is pressed.
  await story.kubectl("patch", "configmap", "a", '--patch={"data": {"key": "hotfix"}}');
  const plan = async () => JSON.stringify(await story.api.post(`/api/v1/applications/${story.name}/plan`));
  await expect.poll(plan, { message: "Moor has seen the edit" }).toContain("hotfix");
  await button("Sync").click();
  await expect(dialog.getByRole("alert")).toContainText("The plan has changed");
  await expect(button("Sync")).toBeDisabled();
  await expect(dialog.getByText("hotfix")).toBeHidden();
  expect(await value("a")).toBe("hotfix");
  await button("Show the new plan").click();
  await expect(dialog.getByText("hotfix")).toBeVisible();

  await story.commit({ "b.yaml": configMap("b", { key: "unseen" }) });
  await story.refresh();
  await expect(dialog.getByRole("alert")).toContainText("The plan has changed");
  await expect(dialog.getByText("unseen")).toBeHidden();

  await dialog.getByLabel("Chosen objects").check();
  await dialog.getByRole("checkbox", { name: "ConfigMap a" }).uncheck();
  await expect(dialog.getByText("This plan updates 1 object.")).toBeVisible();
  await dialog.getByLabel("Another revision").check();
  await dialog.getByRole("textbox", { name: "Revision" }).fill(await story.git("rev-parse", "HEAD~"));
  await expect(button("Sync")).toBeDisabled();
  await button("Plan this revision").click();
  await expect(dialog.getByText("seen", { exact: true })).toBeVisible();
  await shoot(page, "sync-options");
  await button("Sync").click();
  await expect.poll(() => value("b")).toBe("seen");
  expect(await value("a")).toBe("hotfix");
});

test("a denied plan offers no sync", async ({ page, story }) => {
  await story.deploy({ "a.yaml": configMap("a"), "data.yaml": configMap("data", {}, { "moorcd.io/protect": "true" }) });
  await story.commit({ "data.yaml": null });
  await page.goto(`${story.page}?sync=true`);
  const { dialog } = syncDialog(page);
  await dialog.getByLabel("Prune").check();
  await expect(dialog.getByText("This plan is denied")).toBeVisible();
  await expect(dialog.getByText(/ConfigMap data: .*protect/)).toBeVisible();
  await expect(dialog.getByRole("button", { name: /^Sync/ })).toHaveCount(0);
  await shoot(page, "sync-denied");
});

test("the diff names who drifted a field, and tells that from a change in Git", async ({ page, story }) => {
  const lines = Array.from({ length: 30 }, (_, index) => `setting${String(index)} = on`);
  const settings = (text: string[]) => configMap("settings", { "app.conf": text.join("\n") });
  await story.deploy({ "web.yaml": deployment("web"), "settings.yaml": settings(lines), "old.yaml": configMap("old") });
  await page.goto(`${story.page}?view=diff`);
  await expect(page.getByText("Nothing differs")).toBeVisible();

  await story.kubectl("set", "image", "deployment/web", "web=nginx:hotfix", "--field-manager=on-call");
  const web = page.getByRole("region", { name: "Deployment web" });
  await expect(web).toContainText(/Drift Changed in the cluster by on-call (just now|\d+ \w+ ago)/);
  await expect(web.getByRole("deletion")).toHaveText("−Livenginx:hotfix");
  await expect(web.getByRole("insertion")).toHaveText("+Gitnginx:1.29");

  await story.commit({ "settings.yaml": settings(lines.with(20, script)), "old.yaml": null, "new.yaml": configMap("new") });
  await story.refresh();
  const changed = page.getByRole("region", { name: "ConfigMap settings" });
  await expect(changed).toContainText("Changed in Git");
  await expect(changed.getByRole("insertion")).toHaveText(`+${script}`);
  await expect(page.getByRole("region", { name: "ConfigMap old" })).toContainText("Only in the cluster");
  await shoot(page, "diff");
  await expect(changed).not.toContainText("setting0");
  await changed.getByRole("button", { name: "Show 17 unchanged lines" }).click();
  await expect(changed).toContainText("setting0");
});

test.describe(() => {
  test.use({ user: "viewer" });

  test("a read-only user reads the diff, and a link to the dialog offers no sync", async ({ page }) => {
    await page.goto(`/applications/${world.namespace}/search?view=diff&sync=true`);
    await expect(page.getByRole("tabpanel").getByText("Changed in the cluster by kubectl-edit").first()).toBeVisible();
    await expect(page.getByRole("button", { name: /^Sync/ })).toHaveCount(0);
  });
});
