import { defineConfig } from "@playwright/test";

const MAIN_STORIES = ["activity", "input", "live", "place", "route", "skill", "tree"];

export default defineConfig({
  testDir: "stories",
  forbidOnly: true,
  fullyParallel: true,
  workers: 2,
  timeout: 60_000,
  expect: { timeout: 15_000 },
  reporter: "list",
  use: {
    viewport: { width: 1440, height: 900 },
    screenshot: "only-on-failure",
  },
  projects: [
    {
      name: "chromium",
      use: {
        launchOptions: {
          executablePath: process.env.CHROMIUM,
          args: [
            "--enable-features=WebMCP",
            // The stories need nothing from the network.
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-quic",
            "--no-first-run",
          ],
        },
      },
    },
    {
      // An ordinary Firefox, driven over WebDriver BiDi. Playwright 1.65 and 1.66 need a command that Firefox 157 lacks.
      name: "firefox",
      testMatch: MAIN_STORIES.map((name) => `${name}.spec.ts`),
      grepInvert: /@chromium/,
      timeout: 120_000,
      use: { browserName: "firefox", channel: "moz-firefox", launchOptions: { executablePath: process.env.FIREFOX } },
    },
  ],
});
