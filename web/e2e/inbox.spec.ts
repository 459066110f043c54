import { expect, kubectl, shoot, test, world } from "./fixtures";
import { configMap } from "./manifests";

const script = "<img src=x onerror=alert(1)>";

test("a reviewer approves the very plan that waits", async ({ page, story }) => {
  const anything = { sourceRepos: ["*"], destinations: [{ server: "*", namespace: "*" }] };
  const rules = `package moor\n\nrequire_approval contains "${script} needs a review" if {\n some step in input.steps\n step.action == "update"\n}`;
  const metadata = { name: story.name };
  await story.applyControl(
    { apiVersion: "argoproj.io/v1alpha1", kind: "AppProject", metadata, spec: anything },
    { apiVersion: "moorcd.io/v1alpha1", kind: "Policy", metadata, spec: { projects: [story.name], modules: { "review.rego": rules } } },
  );
  await story.commit({ "a.yaml": configMap("a") });
  // Moor learns of the policy and of the project by watches, and refuses an app of a project that it has not seen yet.
  await kubectl(world, ["wait", `policies.moorcd.io/${story.name}`, "--for=condition=Ready", "--timeout=60s"]);
  await expect(() => story.createApp({ project: story.name, syncPolicy: { automated: {} } })).toPass({ timeout: 60_000 });
  await story.becomes({ sync: "Synced", phase: "Succeeded" });
  await story.commit({ "a.yaml": configMap("a", { key: "first" }) });
  await story.refresh();

  await page.goto("/inbox");
  const item = page.getByRole("list", { name: "Waiting for approval" }).getByRole("listitem").filter({ hasText: story.name });
  await expect(item).toContainText(`${script} needs a review`);
  await expect(item).toContainText("Started by auto-sync");
  await expect(page.getByRole("link", { name: /^Inbox \d+ waiting/ })).toBeVisible();
  await shoot(page, "inbox");
  await item.getByRole("button", { name: "Review" }).click();
  const dialog = page.getByRole("dialog");
  const approve = dialog.getByRole("button", { name: "Approve", exact: true });
  await expect(dialog.getByRole("insertion")).toContainText("first");

  await story.commit({ "a.yaml": configMap("a", { key: "second" }) });
  await story.refresh();
  await expect(dialog.getByRole("alert")).toContainText("something else waits");
  await expect(approve).toBeDisabled();
  await expect(dialog.getByRole("insertion")).toContainText("first");
  await shoot(page, "inbox-plan");
  await dialog.getByRole("button", { name: "Show what waits now" }).click();
  await expect(dialog.getByRole("insertion")).toContainText("second");
  await approve.click();
  await expect(item).toBeHidden();
  await expect.poll(() => story.kubectl("get", "configmap", "a", "--output=jsonpath={.data.key}")).toBe("second");
});

test("held deletions show on the app's page, and are approved from the inbox", async ({ page, story }) => {
  const confirm = { "argocd.argoproj.io/sync-options": "Prune=confirm" };
  await story.deploy({ "a.yaml": configMap("a"), "archive.yaml": configMap("archive", {}, confirm) });
  await story.commit({ "archive.yaml": null });
  await story.api.post(`/api/v1/applications/${story.name}/sync`, { prune: true });
  await page.goto(story.page);
  await expect(page.getByRole("button", { name: "Review the deletions" })).toBeVisible();

  await page
    .getByRole("link", { name: /^Inbox/ })
    .first()
    .click();
  const item = page.getByRole("list", { name: "Waiting for approval" }).getByRole("listitem").filter({ hasText: story.name });
  await expect(item).toContainText(/waits to delete 1 object.*confirm.*Asked for by admin/);
  await item.getByRole("button", { name: "Review" }).click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("listitem")).toHaveText([/ConfigMap archive/]);
  await shoot(page, "inbox-deletions");
  expect(await story.kubectl("get", "configmaps", "--output=name")).toContain("archive");
  await dialog.getByRole("button", { name: "Approve and delete 1 object" }).click();
  await story.becomes({ sync: "Synced", phase: "Succeeded" });
  expect(await story.kubectl("get", "configmaps", "--output=name")).not.toContain("archive");
});

test("the apps that an ApplicationSet would delete are approved from the inbox", async ({ page, story }) => {
  await story.commit({ "a.yaml": configMap("a") });
  const generate = (length: number) =>
    story.applyControl({
      apiVersion: "argoproj.io/v1alpha1",
      kind: "ApplicationSet",
      metadata: { name: story.name },
      spec: {
        generators: [{ list: { elements: Array.from({ length }, (_, index) => ({ part: String(index) })) } }],
        syncPolicy: { preserveResourcesOnDeletion: true },
        template: {
          metadata: { name: `${story.name}-{{part}}`, annotations: { "argocd.argoproj.io/skip-reconcile": "true" } },
          spec: {
            project: "default",
            source: { repoURL: story.repoURL, path: "." },
            destination: { server: "https://kubernetes.default.svc", namespace: story.name },
          },
        },
      },
    });
  const apps = async () => (await story.api.get<{ total?: number }>(`/api/v1/applications?search=${story.name}&limit=1`)).total;
  await generate(12);
  await expect.poll(apps).toBe(12);
  await generate(1);

  await page.goto("/inbox");
  await page.getByRole("button", { name: `Review the deletions of ${story.name}` }).click();
  await expect(page.getByRole("dialog").getByRole("listitem")).toHaveCount(11);
  await page.getByRole("button", { name: "Approve and delete 11 apps" }).click();
  await expect.poll(apps).toBe(1);
});

test.describe(() => {
  test.use({ user: "viewer" });

  test("a read-only user may review, and is offered no approval", async ({ page }) => {
    await page.goto("/inbox");
    await expect(page.getByRole("link", { name: "payments" })).toHaveAttribute("href", `/applications/${world.namespace}/payments`);
    await page.getByRole("button", { name: "Review the plan of payments" }).click();
    const dialog = page.getByRole("dialog");
    await expect(dialog.getByText("Warnings, which do not stop it")).toBeVisible();
    await expect(dialog.getByText("You may read this, but not approve it.")).toBeVisible();
    await expect(dialog.getByRole("button", { name: /^Approve/ })).toHaveCount(0);
  });
});
