import { test as base, type BrowserContext, expect, type Page } from "@playwright/test";
import { Api } from "./api";
import { Guard } from "./guard";
import { Story } from "./story";
import { type Site, type User, world } from "./world";

export { expect };
export { expectAccessible, shoot } from "./looks";
export { kubectl, restoreAgain, world } from "./world";

export const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true });

/** The variable, if set, has the address of a development server to open in the place of the site's own. */
const sites = {
  main: { site: world, variable: "MOOR_UI" },
  restored: { site: world.restored, variable: "MOOR_UI_RESTORED" },
  prefixed: { site: world.prefixed, variable: "MOOR_UI_PREFIXED" },
};

interface Fixtures {
  /** Who the page is signed in as, or null for nobody. Set it with test.use. */
  user: User | null;
  /** Which Moor the page and api are for. Set it with test.use. */
  site: keyof typeof sites;
  /** Calls the site's API as admin. */
  api: Api;
  story: Story;
  /** Opens a page in another browser profile, signed in as someone else. */
  pageAs: (user: User | null) => Promise<Page>;
  guard: Guard;
}

export const test = base.extend<Fixtures>({
  user: ["admin", { option: true }],
  site: ["main", { option: true }],

  baseURL: async ({ site }, use) => {
    await use((process.env[sites[site].variable] || sites[site].site.url).replace(/\/?$/, "/"));
  },

  guard: async ({ baseURL }, use) => {
    const guard = new Guard();
    if (baseURL) guard.allow(baseURL);
    await use(guard);
    expect(guard.breaches, "what no page may do").toEqual([]);
  },

  context: async ({ context, guard, site, user }, use) => {
    await prepare(context, guard, sites[site].site, user);
    await use(context);
  },

  pageAs: async ({ browser, baseURL, guard, site }, use) => {
    const contexts: BrowserContext[] = [];
    await use(async (user) => {
      const context = await browser.newContext({ baseURL });
      contexts.push(context);
      await prepare(context, guard, sites[site].site, user);
      return context.newPage();
    });
    await Promise.all(contexts.map((context) => context.close()));
  },

  api: async ({ site }, use) => {
    await use(await Api.signIn(sites[site].site, "admin"));
  },

  story: async ({ api, site }, use) => {
    expect(site, "the site of a story").toBe("main");
    const story = await Story.begin(api);
    await use(story);
    if (!process.env.KEEP) await story.end();
  },
});

/** Each context has a session of its own, so a test may sign out. */
async function prepare(context: BrowserContext, guard: Guard, site: Site, username: User | null): Promise<void> {
  await guard.watch(context);
  if (!username) return;
  // Cookies do not tell ports apart, so a development server gets this one too.
  await expect(
    await context.request.post(`${site.url}/api/v1/session`, { data: { username, password: site.passwords[username] } }),
  ).toBeOK();
}
