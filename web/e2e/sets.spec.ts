import { stringify } from "yaml";
import { button, expect, shoot, test, world } from "./fixtures";
import { configMap } from "./manifests";
import type { Story } from "./story";

const markup = "<img src=x onerror=alert(1)>";

function setOf(story: Story, envs: string[], path = ".", more: object = {}) {
  return {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "ApplicationSet",
    metadata: { name: story.name },
    spec: {
      generators: [{ list: { elements: envs.map((env) => ({ env })) } }],
      template: {
        metadata: { name: `${story.name}-{{env}}`, labels: { env: "{{env}}" } },
        spec: { project: "default", source: { repoURL: story.repoURL, path }, destination: { name: "in-cluster", namespace: story.name } },
      },
      ...more,
    },
  };
}

test("a set is created, edited and deleted, each after saying what goes", async ({ page, story }) => {
  await story.commit({ "a.yaml": configMap("a"), "next/a.yaml": configMap("a") });
  const [dialog, yaml] = [page.getByRole("dialog"), page.getByLabel("YAML", { exact: true })];
  const apps = page.getByRole("table", { name: "Applications" }).getByRole("link");
  await page.goto("/applicationsets");
  await page.getByRole("link", { name: "New ApplicationSet" }).click();
  await yaml.fill(stringify(setOf(story, ["dev", "prod"])));
  await button(page, "Preview").click();
  await expect(dialog).toContainText("2 apps would be created");
  await button(page, "Create").click();
  await expect(apps).toHaveText([`${story.name}-dev`, `${story.name}-prod`]);

  await page.getByRole("link", { name: "Edit" }).click();
  await yaml.fill(stringify(setOf(story, ["prod", "qa"], "next")));
  await button(page, "Preview").click();
  await expect(dialog.getByRole("region", { name: "Deletions" }).getByRole("listitem")).toHaveText([
    `${story.name}-dev, with all its objects.`,
  ]);
  await shoot(page, "set-preview");
  await button(page, "Save and delete 1 app").click();
  await expect(apps).toHaveText([`${story.name}-prod`, `${story.name}-qa`]);
  await page.getByRole("tab", { name: "Events" }).click();
  await expect(page.getByRole("table", { name: "Events" })).toContainText("admin updated the ApplicationSet");

  await button(page, "More actions").click();
  await button(page, "Delete set…").click();
  await expect(dialog).toContainText(`${story.name}-qa, with all its objects`);
  await expect(button(page, "Delete set and 2 apps")).toBeDisabled();
  await shoot(page, "set-delete");
  await dialog.getByRole("textbox").fill(story.name);
  await button(page, "Delete set and 2 apps").click();
  await expect(page.getByRole("link", { name: "catalog" })).toBeVisible();
  await expect(page.getByRole("link", { name: story.name })).toHaveCount(0);
});

test("held deletions are approved, and a faulty set comes first", async ({ page, story }) => {
  await story.commit({ "a.yaml": configMap("a") });
  const envs = Array.from({ length: 12 }, (_, index) => `e${String(index)}`);
  const steps = [{ matchExpressions: [{ key: "env", operator: "In", values: ["e0"] }] }, { maxUpdate: "25%" }];
  const more = { syncPolicy: { preserveResourcesOnDeletion: true }, strategy: { type: "RollingSync", rollingSync: { steps } } };
  await story.applyControl(setOf(story, envs, ".", more));
  await page.goto(`/applicationsets/${world.namespace}/${story.name}`);
  const apps = page.getByRole("table", { name: "Applications" }).getByRole("link");
  await expect(apps).toHaveCount(12);
  await expect(page.getByRole("list", { name: "Steps of the rollout" })).toContainText("env in (e0)");
  await story.applyControl(setOf(story, ["e0"], ".", more));
  await expect(button(page, "Review the deletions")).toBeVisible();
  await shoot(page, "set-held");
  await button(page, "Review the deletions").click();
  await button(page, "Approve and delete 11 apps").click();
  await expect(apps).toHaveCount(1);

  await story.applyControl(setOf(story, ["e0", markup]));
  await expect(page.getByText(`2 items: e0, ${markup}`)).toBeVisible();
  await page.getByRole("tab", { name: "Preview" }).click();
  await expect(page.getByRole("tabpanel")).toContainText(`${markup} has a name that is not valid`);
  await page.goto("/applicationsets");
  await expect(page.getByRole("row", { name: story.name })).toContainText("Some generated apps are not valid");
  await expect(page.getByRole("table").getByRole("link", { name: new RegExp(`^(catalog|${story.name})$`) })).toHaveText([
    story.name,
    "catalog",
  ]);
  await shoot(page, "sets");
});

test.describe(() => {
  test.use({ user: "viewer" });

  test("a read-only user reads a set, and is offered nothing that writes", async ({ page }) => {
    await page.goto("/applicationsets");
    await page.getByRole("link", { name: "catalog" }).click();
    await expect(page.getByRole("row", { name: "catalog-de" })).toContainText("Healthy");
    await shoot(page, "set");
    await page.getByRole("tab", { name: "Preview" }).click();
    await expect(page.getByText("No app would be created, changed or deleted")).toBeVisible();
    await expect(page.getByRole("link", { name: "Edit" }).or(button(page, "More actions"))).toHaveCount(0);
    await page.goto("/applicationsets/-/new");
    await expect(page.getByText("You may not")).toBeVisible();
  });
});
