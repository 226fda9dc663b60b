// How pages stay current: one stream of news, and no other request that the reader did not cause.
import type { Page } from "@playwright/test";
import { expect, fromMenu, node, route, test, toTab, visit } from "../support/story.ts";

/** The server repeats its news every five seconds. */
const LONGER_THAN_A_HEARTBEAT_MS = 6_000;

function requestsOf(page: Page): string[] {
  const requests: string[] = [];
  page.on("request", (request) => requests.push(`${request.resourceType()} ${new URL(request.url()).pathname}`));
  return requests;
}

test("after the first page, only data is fetched", async ({ page, skilltree, site: _ }) => {
  skilltree.run("workflow", "import", `${process.cwd()}/../examples/workflows/ship-notes.json`);
  const types = new Set<string | undefined>();
  page.on(
    "response",
    (response) => response.url().includes("/assets/") || types.add(response.headers()["content-type"]),
  );
  const heading = (name: string | RegExp) =>
    expect(page.getByRole("heading", { level: 1, name }).first()).toBeVisible();
  const follow = (name: string) => page.getByRole("main").getByRole("link", { name, exact: true }).first().click();

  await (await route(page, "plan a trip to Lisbon")).getByRole("link", { name: "Open skill" }).click();
  await follow("Edit");
  await heading("Edit plan-trip");
  await follow("Cancel");
  await follow("History");
  await heading("History");
  for (const name of ["Activity", "Health", "Agents", "Skills", "Settings", "Workflows"]) {
    await toTab(page, name);
    await heading(name);
  }
  await follow("ship-notes");
  await expect(page.getByRole("application")).toBeVisible();
  await follow("Generate");
  await heading("Generate");
  for (const name of ["Proposals", "Access", "Archived skills", "New skill"]) {
    await fromMenu(page, name);
    await heading(name);
  }
  await page.getByRole("link", { name: "Add skills" }).click();
  await page
    .getByLabel("Drop a .zip")
    .setInputFiles({ name: "a.zip", mimeType: "application/zip", buffer: Buffer.from("a") });
  await heading(/^Nothing/);
  await page.goBack();
  await expect(page.getByText("Drop a .zip")).toBeVisible();

  types.delete("text/event-stream");
  expect([...types]).toEqual(["application/json"]);
});

test("first pages that are rendered side by side all come whole", async ({ page, skilltree, site }) => {
  test.slow();
  skilltree.run("workflow", "import", `${process.cwd()}/../examples/workflows/ship-notes.json`);
  const titles = {
    "/": "Tree",
    "/skills/plan-trip": "plan-trip",
    "/workflows/ship-notes": "ship-notes",
    "/health": "Health",
  };
  const load = async ([address, title]: [string, string]): Promise<void> => {
    for (let count = 0; count < 25; count++) {
      const html = await (await page.request.get(site.url + address)).text();
      expect(html).toContain(`<title>${title} · Skilltree</title>`);
      expect(html).toContain("<h1");
    }
  };
  await Promise.all([...Object.entries(titles), ...Object.entries(titles)].map(load));
});

test("an idle page asks for nothing", async ({ page, skilltree, site: _ }) => {
  skilltree.run("route", "plan a trip to Lisbon");
  await expect(page.locator(".timeline")).toContainText("Routed to plan-trip");
  await expect(page.getByRole("main")).not.toHaveAttribute("data-loading");

  const requests = requestsOf(page);
  await page.waitForTimeout(LONGER_THAN_A_HEARTBEAT_MS);

  expect(requests).toEqual([]);
});

test("eight tabs share one stream, which another takes over", async ({ page, context, skilltree, site }) => {
  test.slow();
  const [tabs, requests] = [[] as Page[], [] as string[][]];
  for (let count = 0; count < 7; count++) {
    const tab = await context.newPage();
    tabs.push(tab);
    requests.push(requestsOf(tab));
    await visit(tab, `${site.url}/activity`);
  }
  const streams = () => requests.flat().filter((request) => request.endsWith("/api/news"));
  const allShow = (text: string) => Promise.all(tabs.map((tab) => expect(tab.getByText(text)).toBeVisible()));

  skilltree.run("route", "plan a trip to Lisbon");
  await allShow("plan a trip to Lisbon");
  expect(streams()).toHaveLength(0);

  await page.goto("about:blank");
  skilltree.run("route", "write a postmortem");
  await allShow("write a postmortem");
  expect(streams()).toHaveLength(1);
  await Promise.all(tabs.map((tab) => tab.close()));
});

test("the header counts proposals as they arrive", async ({ page, skilltree, site: _ }) => {
  const { revision } = skilltree.run<{ revision: string }>("show", "plan-trip");
  for (const count of ["1 proposal", "2 proposals"]) {
    skilltree.writeSkill("plan-trip", "Plan a trip", count);
    skilltree.run("propose", "plan-trip", "--expect", revision, "-m", count);
    await expect(page.getByRole("banner").getByRole("link", { name: count })).toBeVisible();
  }
});

test("a frozen server is noticed, and so is its recovery", async ({ page, skilltree, site: _ }) => {
  skilltree.freeze(true);
  await expect(page.getByRole("alert")).toContainText("Skilltree is not answering", { timeout: 30_000 });
  await page.keyboard.press("Control+k");
  await expect(page.getByRole("dialog")).toContainText("the connection failed");

  skilltree.freeze(false);
  await expect(page.getByRole("option", { name: /^Activity/ })).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("alert")).toBeHidden();
});

test("ending all sessions ends the news too", async ({ page, site, complaints }) => {
  await page.request.post(`${site.url}/sign-out-everywhere`, { maxRedirects: 0 });

  await expect(page.getByRole("alert")).toContainText("You are not signed in");
  await page.goto("about:blank");
  expect(complaints.splice(0).filter((complaint) => !complaint.includes("401"))).toEqual([]);
});

test("an agent's route lights up as it happens, but never replaces the reader's own", async ({
  page,
  skilltree,
  site: _,
}) => {
  const agent = await skilltree.agentOnStdio("modern");
  await agent.call("route_query", { query: "plan a trip to Lisbon" });
  await expect(node(page, "plan-trip")).toHaveClass(/lit/);
  await agent.call("route_query", { query: "the nightly build went red after yesterday's merge" });
  await expect(node(page, "trace-failing-build")).toHaveClass(/lit/);

  await expect(page.getByRole("complementary", { name: "Route" })).toContainText("story-agent asked just now");

  await route(page, "plan our dinners for the week and make a shopping list");
  await expect(node(page, "plan-weekly-meals")).toHaveClass(/lit/);
  await agent.call("route_query", { query: "plan a trip to Lisbon" });
  await expect(page.locator(".timeline > li").first()).toContainText("plan-trip");
  await expect(node(page, "plan-weekly-meals")).toHaveClass(/lit/);
});

test("an agent's route unfolds its path, once the reader has left the map alone", async ({ page, skilltree, site }) => {
  await visit(page, `${site.url}/?open=review/security`);
  const agent = await skilltree.agentOnStdio("modern");
  await agent.call("route_query", { query: "plan a trip to Lisbon" });
  await expect(node(page, "Life")).toHaveClass(/lit/);
  await expect(node(page, "Security")).toHaveAttribute("aria-expanded", "true");

  await page.evaluate(() => {
    const now = Date.now;
    Date.now = () => now() + 60_000;
  });
  await agent.call("route_query", { query: "the nightly build went red after yesterday's merge" });
  await expect(node(page, "trace-failing-build")).toHaveClass(/lit/);
});
