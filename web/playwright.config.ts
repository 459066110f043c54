import { existsSync } from "node:fs";
import path from "node:path";
import { defineConfig, type Project } from "@playwright/test";

/** Playwright's own download of a browser is not used. test/ui looks in the same places. */
function findChromium(): string | undefined {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
  const files = names.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  return process.env.CHROMIUM || files.find((file) => existsSync(file));
}

const browser: Project["use"] = {
  viewport: { width: 1440, height: 900 },
  locale: "en-US",
  timezoneId: "UTC",
  actionTimeout: 60_000,
  navigationTimeout: 90_000,
  screenshot: "only-on-failure",
  launchOptions: {
    executablePath: findChromium(),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  },
};

export default defineConfig({
  outputDir: "../bin/playwright",
  reporter: "list",
  forbidOnly: Boolean(process.env.CI),
  fullyParallel: true,
  workers: 2,
  retries: 0,
  // No test waits for these to pass. They are long because the machine may be busy.
  timeout: 240_000,
  expect: { timeout: 60_000 },
  projects: [
    { name: "unit", testDir: "src", testMatch: "**/*.test.ts" },
    {
      name: "browser",
      testDir: "e2e",
      testMatch: "**/*.spec.ts",
      use: browser,
    },
    // "make bench BENCH=UI" sets this.
    ...(process.env.MOOR_BENCH ? [{ name: "bench", testDir: "e2e", testMatch: "*.bench.ts", use: browser }] : []),
  ],
});
