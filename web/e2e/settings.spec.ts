import { generateKeyPairSync } from "node:crypto";
import type { Page } from "@playwright/test";
import type { Schema } from "../src/api/types";
import { Api } from "./api";
import { button, expect, kubectl, shoot, test, world } from "./fixtures";

const script = '<img src=x onerror="alert(1)">';

const field = (page: Page, label: string) => page.getByRole("dialog").getByLabel(label, { exact: true });
const tab = (page: Page, name: string) => page.getByRole("tab", { name }).click();

/** Presses a button of the dialog, and waits for that to close. */
async function finish(page: Page, verb: string): Promise<void> {
  await page.getByRole("dialog").getByRole("button", { name: verb, exact: true }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
}

/** Issues a token in the dialog that is open, and returns a client that has it. */
async function issue(page: Page, name: string): Promise<Api> {
  await field(page, "Name").fill(name);
  await button(page, "Issue token").click();
  return new Api(world, await page.getByRole("group", { name: "the token" }).innerText());
}

const works = (client: Api, path: string) =>
  client.get(path).then(
    () => true,
    (error: unknown) => String(error),
  );

/** Returns the data of the Secrets of a type that have a text in them. */
async function secretsWith(type: string, text: string): Promise<Record<string, string>[]> {
  const list = await kubectl(world, ["get", "secrets", `--selector=argocd.argoproj.io/secret-type=${type}`, "--output=json"]);
  return (JSON.parse(list) as { items: { data: Record<string, string> }[] }).items
    .map(({ data }) => Object.fromEntries(Object.entries(data).map(([key, value]) => [key, atob(value)])))
    .filter((data) => Object.values(data).some((value) => value.includes(text)));
}

test("a project is made, edited beside someone else, and deleted", async ({ page, story, api }) => {
  const path = `/api/v1/projects/${story.name}`;
  await page.goto("/settings");
  await expect(page.getByRole("link", { name: "shop", exact: true })).toBeVisible();
  await shoot(page, "projects");
  await button(page, "New project").click();
  await field(page, "Name").fill(story.name);
  await field(page, "Description").fill(script);
  await field(page, "Sources").fill(story.repoURL);
  await field(page, "Server").fill("*");
  await field(page, "Namespace").fill("!kube-system");
  await button(page, "Add a forbidden namespaced kind").click();
  await field(page, "Kind").fill("ResourceQuota");
  await shoot(page, "project-form");
  await finish(page, "Create project");
  await expect(page.getByText(script)).toBeVisible();
  await expect(page.getByText("Any namespace but kube-system on any cluster")).toBeVisible();
  await expect(page.getByText("Not ResourceQuota")).toBeVisible();
  await shoot(page, "project");

  await tab(page, "Roles");
  await button(page, "Add role").click();
  await field(page, "Name").fill("ci");
  await shoot(page, "project-role");
  await finish(page, "Add role");
  await expect(page.getByText("May see all its apps")).toBeVisible();
  await button(page, "New token").click();
  const pipeline = await issue(page, "pipeline");
  await finish(page, "Done");
  await expect(button(page, "Revoke pipeline")).toBeVisible();

  await button(page, "Edit").click();
  await button(page, "YAML").click();
  const yaml = await field(page, "Manifest").inputValue();
  await field(page, "Manifest").fill(`${yaml}  sourceNamespace: [team]\n`);
  await expect(page.getByText('spec has no field "sourceNamespace"')).toBeVisible();
  await field(page, "Manifest").fill(`${yaml}  sourceNamespaces: [team]\n`);
  await button(page, "Form").click();
  await field(page, "Description").fill("Mine");
  await kubectl(world, ["patch", "appproject", story.name, "--type=merge", '--patch={"spec": {"sourceRepos": ["https://theirs/*"]}}']);
  await button(page, "Save").click();
  await expect(page.getByText("Someone else has changed sourceRepos meanwhile")).toBeInViewport();
  await finish(page, "Save");
  const { spec } = await api.get<Schema<"argo.AppProject">>(path);
  expect(spec).toMatchObject({ description: "Mine", sourceRepos: ["https://theirs/*"], sourceNamespaces: ["team"] });

  // The token has outlasted the edit.
  await expect.poll(() => works(pipeline, path)).toBe(true);
  await button(page, "Revoke pipeline").click();
  await finish(page, "Revoke token");
  await expect.poll(() => works(pipeline, path)).toContain("401");

  await tab(page, "Sync windows");
  await button(page, "Add window").click();
  await field(page, "Begins").fill("0 0 * * *");
  await field(page, "Lasts").fill("25h");
  await shoot(page, "project-window");
  await finish(page, "Add window");
  await expect(page.getByRole("row", { name: /Deny Active now Every day at 00:00 UTC/ })).toBeVisible();
  await tab(page, "Events");
  await expect(page.getByText('deleted the token "pipeline"')).toBeVisible();

  await tab(page, "Limits");
  await button(page, "Delete project").click();
  await field(page, `Type ${story.name} to confirm`).fill(story.name);
  await finish(page, "Delete project");
  await expect(page).toHaveURL(/\/settings\/projects$/);
  expect(await works(api, path)).toContain("404");
});

test("a repository is tested, added, renamed with its login kept, and removed", async ({ page, story }) => {
  const password = `secret-of-${story.name}`;
  const addresses: string[] = [];
  page.on("request", (request) => addresses.push(request.url()));
  await page.goto("/settings/repos");
  await button(page, "Add repository").click();
  await field(page, "URL").fill(story.repoURL.replace(".git", "-missing.git"));
  await field(page, "Login").selectOption("password");
  await field(page, "User name").fill("deploy");
  await field(page, "Password or token").fill(password);
  await button(page, "Test connection").click();
  await expect(page.getByRole("alert")).toContainText(/The connection fails.*(404|not found)/);
  await shoot(page, "repository-add");
  await story.commit({ "README.md": "Nothing yet" });
  await field(page, "URL").fill(story.repoURL);
  await expect(page.getByRole("alert")).toBeHidden();
  await button(page, "Test connection").click();
  await expect(page.getByText("The connection works")).toBeVisible();
  expect(await secretsWith("repository", story.name)).toEqual([]);
  await finish(page, "Add");
  const row = page.getByRole("row", { name: story.repoURL });
  await expect(row).toContainText("Connected");

  const choose = async (item: string) => {
    await button(page, `More for ${story.repoURL}`).click();
    await button(page, item).click();
  };
  await choose("Edit");
  await field(page, "Name").fill(script);
  await finish(page, "Save");
  await expect(row).toContainText(script);
  expect(await secretsWith("repository", story.name)).toMatchObject([{ name: script, username: "deploy", password }]);
  await choose("Edit");
  await field(page, "Login").selectOption("bearer");
  await field(page, "Token").fill(`new-${password}`);
  await finish(page, "Save");
  expect(await secretsWith("repository", story.name)).toEqual([
    { url: story.repoURL, type: "git", name: script, bearerToken: `new-${password}` },
  ]);

  // The server stops serving it.
  await story.createApp();
  await story.git("config", "http.uploadpack", "false");
  await row.getByRole("button", { name: "Test again" }).click();
  await expect(row).toContainText(/Failed.*403/);
  await shoot(page, "repositories");
  await choose("Remove");
  await expect(page.getByRole("dialog")).toContainText(`It is a source of 1 app${story.name}`);
  await finish(page, "Remove repository");
  await expect(row).toBeHidden();
  expect((await story.app()).metadata?.deletionTimestamp).toBeUndefined();
  expect(addresses.filter((address) => address.includes(password))).toEqual([]);
});

test("a template and a host key are added and removed", async ({ page, story }) => {
  const host = `${story.name}.example.com`;
  const prefix = `${world.git.url}/${story.name}`;
  const { x = "" } = generateKeyPairSync("ed25519").publicKey.export({ format: "jwk" });
  const key = Buffer.concat([Buffer.from("\0\0\0\x0bssh-ed25519\0\0\0\x20"), Buffer.from(x, "base64url")]).toString("base64");
  await page.goto("/settings/certs");
  await button(page, "Add host keys").click();
  await field(page, "Lines of known_hosts").fill(`# ${host}:22\n${host},[${host}]:2222 ssh-ed25519 ${key}`);
  await finish(page, "Add");
  await expect(page.getByRole("row", { name: host })).toHaveCount(2);
  await shoot(page, "known-hosts");
  for (const [left, name] of [[1, host] as const, [0, `[${host}]:2222`] as const]) {
    await button(page, `Remove ssh-ed25519 of ${name}`).click();
    await expect(page.getByRole("list", { name: "What is removed" }).getByRole("listitem")).toHaveCount(1);
    await finish(page, "Remove");
    await expect(page.getByRole("row", { name: host })).toHaveCount(left);
  }

  await tab(page, "Templates");
  await button(page, "Add template").click();
  await field(page, "URL prefix").fill(prefix);
  await field(page, "Password or token").fill("shared");
  await finish(page, "Add");
  expect(await secretsWith("repo-creds", story.name)).toMatchObject([{ url: prefix, password: "shared" }]);
  await button(page, `More for ${prefix}`).click();
  await button(page, "Remove").click();
  await finish(page, "Remove template");
  expect(await secretsWith("repo-creds", story.name)).toEqual([]);
});

test("a cluster is added, edited with its login kept, found unreachable, and removed", async ({ page, story }) => {
  await story.kubectl("create", "serviceaccount", "moor");
  const token = await story.kubectl("create", "token", "moor");
  const config = await kubectl(world, ["config", "view", "--minify", "--flatten", "--output=jsonpath={.clusters[0].cluster}"]);
  const { server, "certificate-authority-data": authority } = JSON.parse(config) as {
    server: string;
    "certificate-authority-data": string;
  };
  await page.goto("/settings/clusters");
  await expect(page.getByRole("link", { name: world.agent.name, exact: true })).toHaveAttribute("href", `/fleet/${world.agent.name}`);
  await button(page, "Add cluster").click();
  await field(page, "Server").fill(server);
  await field(page, "Name").fill(story.name);
  await field(page, "Token").fill("wrong");
  await field(page, "Certificate authority").fill(authority);
  await button(page, "Test and add").click();
  await expect(page.getByRole("alert")).toContainText("Cannot reach");
  await shoot(page, "cluster-add");
  await field(page, "Token").fill(token);
  await finish(page, "Test and add");
  await expect(page.getByRole("row", { name: story.name })).toContainText("Connected");
  await shoot(page, "clusters");

  await page.getByRole("link", { name: story.name }).click();
  await button(page, "Edit").click();
  await field(page, "Namespaces").fill("shop, billing");
  await field(page, "Labels").fill(`region=eu\nstory=${story.name}`);
  await finish(page, "Save");
  await page.reload();
  await expect(page.getByText("region=eu")).toBeVisible();
  expect(await secretsWith("cluster", token)).toMatchObject([{ name: story.name, namespaces: "shop,billing" }]);

  // The API server remembers a good token for some seconds, so the login is broken in the Secret.
  const secret = await kubectl(world, ["get", "secrets", `--selector=story=${story.name}`, "--output=name"]);
  const broken = { stringData: { config: JSON.stringify({ bearerToken: "wrong", tlsClientConfig: { caData: authority } }) } };
  await kubectl(world, ["patch", secret, `--patch=${JSON.stringify(broken)}`]);
  await button(page, "Try again").click();
  await expect(page.getByText("Moor cannot reach it")).toBeVisible();
  await shoot(page, "cluster");
  await button(page, "Remove cluster").click();
  await finish(page, "Remove cluster");
  await expect(page).toHaveURL(/\/settings\/clusters$/);
  expect(await secretsWith("cluster", story.name)).toEqual([]);
});

test("an account's token works until it is revoked, or the password changes", async ({ page, story, api }) => {
  const path = `/api/v1/account/${story.name}`;
  const patch = (object: string, data: object) => kubectl(world, ["patch", object, "--type=merge", `--patch=${JSON.stringify({ data })}`]);
  await patch("configmap/argocd-cm", { [`accounts.${story.name}`]: "apiKey, login" });
  try {
    await expect.poll(() => works(api, path)).toBe(true);
    await page.goto("/settings/accounts");
    await page.getByRole("link", { name: story.name }).click();
    await button(page, "New token").click();
    await field(page, "Expires").selectOption("In 7 days");
    const first = await issue(page, script);
    await shoot(page, "token");
    await finish(page, "Done");
    await expect(page.getByRole("row", { name: script })).toContainText(/in [67] days/);
    await expect(page.getByText(first.token)).toBeHidden();
    await expect.poll(() => works(first, path)).toBe(true);
    await button(page, `Revoke ${script}`).click();
    await finish(page, "Revoke token");
    await expect.poll(() => works(first, path)).toContain("401");

    await button(page, "New token").click();
    const second = await issue(page, "nightly");
    await finish(page, "Done");
    await button(page, "Change password").click();
    await field(page, "Your own password (admin)").fill(world.passwords.admin);
    await field(page, "New password").fill("a new password");
    await field(page, "New password again").fill("a new password");
    await expect(page.getByRole("dialog")).toContainText("1 token will stop working");
    await finish(page, "Change password");
    await expect(page.getByRole("row", { name: "nightly" })).toContainText("Ended by a new password");
    expect(await works(second, path)).toContain("401");
    expect(await api.post("/api/v1/session", { username: story.name, password: "a new password" })).toHaveProperty("token");
    await shoot(page, "account");
  } finally {
    await patch("configmap/argocd-cm", { [`accounts.${story.name}`]: null });
    await patch(
      "secret/argocd-secret",
      Object.fromEntries(["tokens", "password", "passwordMtime"].map((key) => [`accounts.${story.name}.${key}`, null])),
    );
  }
});

test.describe("the read-only user", () => {
  test.use({ user: "viewer" });

  test("sees every page, and is offered nothing that writes", async ({ page }) => {
    const main = page.getByRole("main");
    const writes = main.getByRole("button", { name: /^(New|Add|Edit|Delete|Remove|Revoke|Replace|Change|Try again)/, includeHidden: true });
    const pages = [
      { path: "projects", shows: "shop" },
      { path: "projects/shop", shows: "Where they may deploy" },
      { path: "projects/shop?tab=roles", shows: "developer", shot: "project-roles" },
      { path: "projects/shop?tab=windows", shows: /Not active|Active now/, shot: "project-windows" },
      { path: "repos", shows: world.git.examples },
      { path: "repos?tab=templates", shows: "A template gives its login" },
      { path: "certs", shows: "TLS certificates" },
      { path: "clusters", shows: "in-cluster" },
      { path: `clusters/${encodeURIComponent("https://kubernetes.default.svc")}`, shows: "which Moor runs against" },
      { path: "accounts", shows: "Signs in with", shot: "accounts" },
      { path: "accounts/admin", shows: "API tokens" },
    ];
    // A button that waits for its right would be missed by a check that comes before the answer.
    const asked = new Set<unknown>();
    page.on("request", (request) => request.url().endsWith("/api/v1/rights") && asked.add(request));
    page.on("requestfinished", (request) => asked.delete(request));
    page.on("requestfailed", (request) => asked.delete(request));
    for (const { path, shows, shot } of pages) {
      await page.goto(`/settings/${path}`);
      await expect(main.getByText(shows).first()).toBeVisible();
      await page.evaluate(() => new Promise((drawn) => setTimeout(drawn)));
      await expect.poll(() => asked.size).toBe(0);
      await page.evaluate(() => new Promise(requestAnimationFrame));
      await expect(writes, path).toHaveCount(0);
      if (shot) await shoot(page, shot);
    }

    // Its own password is the one thing that it may change.
    await page.goto("/user-info");
    await expect(main.getByText("Moor, as a local account")).toBeVisible();
    await expect(main.getByText(/^Argo CD v3/)).toBeVisible();
    await expect(writes).toHaveText(["Change password"]);
    await shoot(page, "user-info");
  });
});
