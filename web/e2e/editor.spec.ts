import type { Page } from "@playwright/test";
import { button, expect, shoot, test, world } from "./fixtures";
import { configMap, deployment } from "./manifests";

const field = (page: Page, name: string) => page.getByLabel(name, { exact: true });

test("an app is created by form, after its preview", async ({ page, story }) => {
  const markup = "<img src=x onerror=alert(1)>";
  await story.commit({
    "web/Chart.yaml": { apiVersion: "v2", name: "web", version: "1.0.0" },
    "web/values.yaml": { greeting: "hello" },
    "web/templates/web.yaml": deployment("web"),
    "web/templates/settings.yaml": configMap("settings", { greeting: "{{ .Values.greeting }}" }),
    "broken/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: [",
  });
  await page.goto(
    `/create?new=${encodeURIComponent(JSON.stringify({ spec: { destination: { name: "", server: "https://kubernetes.default.svc" }, revisionHistoryLimit: 3 } }))}`,
  );
  await field(page, "Name").fill(story.name);
  await field(page, "Repository").fill(`  ${story.repoURL} `);
  await field(page, "Path").fill("broken");
  await expect(page.locator('datalist option[value="web"]')).toHaveCount(1);
  await field(page, "Namespace").fill(story.name);
  await button(page, "Preview").click();
  await expect(page.getByRole("alert")).toContainText("a.yaml");

  await field(page, "Path").fill("web");
  await page.getByText("Options for Helm").click();
  await button(page, "Add parameter").click();
  await field(page, "parameter 1 name").fill("greeting");
  await field(page, "parameter 1 value").fill(markup);
  await button(page, "Add label").click();
  await field(page, "label 1 key").fill("team");
  await field(page, "label 1 value").fill("no");
  await field(page, "Sync automatically").check();
  await button(page, "YAML").click();
  await expect(field(page, "YAML")).toHaveValue(/team: "no"/);
  await button(page, "Form").click();
  await expect(field(page, "parameter 1 value")).toHaveValue(markup);
  await shoot(page, "editor-form");

  await button(page, "Preview").click();
  const preview = page.getByRole("dialog");
  await expect(preview).toContainText("This app syncs by itself");
  await expect(preview).toContainText("settings");
  await expect(story.app()).rejects.toThrow();
  await shoot(page, "editor-preview");
  await button(page, "Create and sync").click();
  await expect(page).toHaveURL(new RegExp(`${story.page}$`));
  await story.becomes({ sync: "Synced" });
  expect(await story.kubectl("get", "configmap/settings", "--output=jsonpath={.data.greeting}")).toBe(markup);
  expect(await story.app()).toMatchObject({ metadata: { labels: { team: "no" } }, spec: { revisionHistoryLimit: 3 } });
});

test("an edit by YAML is mended, and overwrites nobody's", async ({ page, story }) => {
  const repoURL = story.repoURL.replace("://", "://ann:swordfish@");
  await story.deploy({ "a/a.yaml": configMap("a"), "b/b.yaml": configMap("b") }, { source: { repoURL, path: "a" } });
  const others = (spec: object) =>
    story.api.patch(`/api/v1/applications/${story.name}`, { patchType: "merge", patch: JSON.stringify({ spec }) });
  await page.goto(`/edit/${world.namespace}/${story.name}`);
  await button(page, "YAML").click();
  const yaml = field(page, "YAML");
  const text = await yaml.inputValue();
  expect(text).not.toContain("swordfish");
  const line = `Line ${String(text.split("\n").findIndex((line) => line.includes("path: a")) + 1)}`;

  await yaml.fill(text.replace("    path: a", "\tpath: b"));
  await expect(page.getByRole("alert")).toContainText(line);
  await expect(button(page, "Preview")).toBeDisabled();
  await yaml.fill(text.replace("path: a", "pth: b"));
  await button(page, "Preview").click();
  await expect(page.getByRole("alert")).toContainText(`${line}unknown field "spec.source.pth"`);
  await shoot(page, "editor-yaml");
  await yaml.fill(text.replace("path: a", "path: b"));
  await page.getByRole("link", { name: "Cancel" }).click();
  await button(page, "Keep editing").click();

  await button(page, "Preview").click();
  await expect(page.getByRole("group", { name: "Changes to the app" }).getByRole("insertion")).toHaveText(/path: b/);
  await others({ revisionHistoryLimit: 4 });
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toContainText("nothing was saved");
  await page.keyboard.press("Escape");
  await expect(field(page, "Their change")).toContainText("revisionHistoryLimit: 4");
  await shoot(page, "editor-overtaken");
  await button(page, "Combine with my edit").click();
  await button(page, "Preview").click();
  await expect(page.getByRole("dialog")).toContainText("Saving changes nothing in the cluster");
  await shoot(page, "editor-changes");
  // A new status is nobody's edit.
  await story.commit({ "a/a.yaml": configMap("a", { key: "other" }) });
  await story.refresh();
  await button(page, "Save").click();
  await expect(page).toHaveURL(new RegExp(`${story.page}$`));
  const spec: unknown = JSON.parse(
    await story.kubectl("get", `application/${story.name}`, `--namespace=${world.namespace}`, "--output=jsonpath={.spec}"),
  );
  expect(spec).toMatchObject({ source: { repoURL, path: "b" }, revisionHistoryLimit: 4 });
});

test("a generated app warns of its set, and the back button asks first", async ({ page }) => {
  await page.goto(`/edit/${world.namespace}/catalog-de`);
  await expect(page.getByText("An ApplicationSet will put this back")).toBeVisible();
  await page.getByRole("link", { name: "catalog", exact: true }).click();
  await page.getByRole("link", { name: "Edit" }).click();
  await field(page, "YAML").fill("kind: Other");
  await page.evaluate(() => {
    history.back();
  });
  await button(page, "Keep editing").click();
  await expect(field(page, "YAML")).toHaveValue("kind: Other");
  await page.evaluate(() => {
    history.back();
  });
  await button(page, "Discard and leave").click();
  await expect(page.getByRole("tab", { name: "Events" })).toBeVisible();
});

test.describe(() => {
  test.use({ user: "viewer" });

  test("a read-only user gets no editor", async ({ page }) => {
    for (const path of ["/create", `/edit/${world.namespace}/plain`]) {
      await page.goto(path);
      await expect(page.getByText("You may not")).toBeVisible();
      await expect(button(page, "Preview")).toHaveCount(0);
    }
  });
});
