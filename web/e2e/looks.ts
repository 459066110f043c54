import path from "node:path";
import { expect, type Page } from "@playwright/test";
import axe from "axe-core";

const phone = { width: 390, height: 844 };
const tallestShot = 2400;
/** The themes differ only in their colours. */
const colourRules = ["color-contrast", "link-in-text-block"];

/** Fails on each serious or critical finding of axe, on the page as it is now. */
export async function expectAccessible(page: Page, when = "now", rules?: string[]): Promise<void> {
  await settle(page);
  // The content security policy forbids a script tag, but not this.
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const findings = await page.evaluate(async (runOnly) => {
    const options = { preload: false, resultTypes: ["violations" as const], ...(runOnly && { runOnly }) };
    const { violations } = await (Reflect.get(window, "axe") as typeof axe).run(options);
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.slice(0, 5).map((node) => `${id}: ${node.html}\n${node.failureSummary ?? ""}`));
  }, rules);
  expect(findings, `what axe finds ${when}`).toEqual([]);
}

/**
 * Checks the page with axe in both themes, and that it does not scroll sideways on a phone.
 * If SHOTS names a folder, NAME-light.png, NAME-dark.png and NAME-phone.png are saved there first.
 */
export async function shoot(page: Page, name: string): Promise<void> {
  const size = page.viewportSize() ?? phone;
  if (process.env.SHOTS) {
    const file = path.join(process.env.SHOTS, name);
    await save(page, `${file}-light.png`, "light", size);
    await save(page, `${file}-dark.png`, "dark", size);
    await save(page, `${file}-phone.png`, "light", phone);
    await page.setViewportSize(size);
  }
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await expectAccessible(page, `in ${name}, with the ${colorScheme} theme`, colorScheme === "dark" ? colourRules : undefined);
  }
  await page.setViewportSize(phone);
  await settle(page);
  await expect.poll(() => overflow(page, "Width"), { message: `how far ${name} scrolls sideways on a phone`, timeout: 15_000 }).toBe(0);
  await page.setViewportSize(size);
  await settle(page);
}

async function save(page: Page, file: string, colorScheme: "light" | "dark", size: typeof phone): Promise<void> {
  await page.emulateMedia({ colorScheme });
  await page.setViewportSize(size);
  await settle(page);
  // What scrolls is not the document, so only a taller window shows it all.
  await page.setViewportSize({ ...size, height: Math.min(size.height + (await overflow(page, "Height")), tallestShot) });
  await settle(page);
  await page.screenshot({ path: file, animations: "disabled" });
}

/** By how many pixels the document, its main part or an open dialog is larger than its room. */
function overflow(page: Page, side: "Width" | "Height"): Promise<number> {
  return page.evaluate(
    (side) =>
      Math.max(...Array.from(document.querySelectorAll("html, main, dialog[open]"), (e) => e[`scroll${side}`] - e[`client${side}`])),
    side,
  );
}

/** Waits for the next frames and for transitions, during which colours have less contrast. */
async function settle(page: Page): Promise<void> {
  await page.evaluate(async () => {
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    const ending = document.getAnimations().filter((animation) => animation.effect?.getComputedTiming().endTime !== Infinity);
    await Promise.allSettled(ending.map((animation) => animation.finished));
  });
}
