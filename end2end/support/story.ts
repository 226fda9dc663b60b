// Every story gets an installation of its own, and fails if the page complains or calls another origin.

import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { Installation, type Started } from "./installation.ts";

interface Fixtures {
  skilltree: Installation;
  /** The server, with the page signed in and showing the tree. */
  site: Started;
  /** What the console has said. A story that expects a complaint takes it out. */
  complaints: string[];
}

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  skilltree: async ({}, use) => {
    const installation = new Installation();
    await use(installation);
    await installation.remove();
  },
  site: async ({ skilltree, page, javaScriptEnabled }, use) => {
    const started = await skilltree.start();
    await page.goto(started.signIn ?? started.url);
    if (javaScriptEnabled) {
      await hydrated(page);
    }
    await use(started);
  },
  complaints: [
    // Asking for the installation makes it outlive the check, so that its shutdown is no complaint.
    async ({ page, browserName, skilltree: _ }, use) => {
      const complaints: string[] = [];
      page.on("pageerror", (error) => complaints.push(error.message));
      page.on(
        "console",
        (message) =>
          ["error", "warning"].includes(message.type()) &&
          complaints.push(`${message.text()} (${message.location().url})`),
      );
      page.on(
        "request",
        (request) => !/^https?:\/\/127\.0\.0\.1:/.test(request.url()) && complaints.push(request.url()),
      );
      // Only Chromium mentions a refused request by itself.
      if (browserName !== "chromium") {
        page.on(
          "response",
          (response) => response.status() >= 400 && complaints.push(`${response.status()} (${response.url()})`),
        );
      }
      await use(complaints);
      expect(complaints).toEqual([]);
    },
    { auto: true },
  ],
});

export { expect };

export async function hydrated(page: Page): Promise<void> {
  await expect(page.locator("html")).toHaveAttribute("data-hydrated");
}

export async function visit(page: Page, address: string): Promise<void> {
  await page.goto(address);
  await hydrated(page);
}

/** A node of the map, by the start of its name. */
export function node(page: Page, name: string): Locator {
  return page.getByRole("treeitem", { name: new RegExp(`^${name}`) });
}

/** Follows a link of the header's menu. */
export async function fromMenu(page: Page, name: string): Promise<void> {
  await page.getByRole("banner").getByLabel("More").click();
  await page.getByRole("banner").getByRole("link", { name, exact: true }).click();
}

export async function route(page: Page, task: string): Promise<Locator> {
  await page.getByRole("textbox", { name: "Task" }).fill(task);
  await page.getByRole("button", { name: "Find the skill" }).click();
  return page.getByRole("complementary", { name: "Route" });
}

/** Answers the question that comes before what cannot be undone. */
export async function agree(page: Page, button: string | RegExp): Promise<void> {
  await page.getByRole("alertdialog").getByRole("button", { name: button }).click();
}

/** What became of the last action. */
export function notice(page: Page): Locator {
  return page.locator(".toast");
}

/** Follows a link of the header. */
export async function toTab(page: Page, name: string): Promise<void> {
  await page.getByRole("navigation", { name: "Pages" }).getByRole("link", { name }).click();
}
