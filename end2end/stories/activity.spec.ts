import { agree, expect, node, test, visit } from "../support/story.ts";

const TASK = "plan a trip to Lisbon";

test("an agent's route, handoff and report arrive as one thread", async ({ page, skilltree, site }) => {
  await visit(page, `${site.url}/activity`);
  await expect(page.getByText("Nothing has happened yet")).toBeVisible();
  const agent = await skilltree.agentOnStdio("modern");
  await agent.call("route_query", { query: TASK });
  const thread = page.locator(".threads > li");
  await thread.getByText(/^Life.*plan-trip/).click();

  await agent.call("get_skill", { id: "plan-trip" });
  await agent.call("report_skill_activity", {
    skillId: "plan-trip",
    outcome: "failed",
    summary: "Sold out",
    agent: "A",
  });
  await expect(thread).toHaveText([/^Routed to.*Handed off.*Reported failed.*Sold out/]);
  // What was opened stays open while events arrive.
  await expect(thread.getByText("Matched by the local router")).toBeVisible();
  await expect(thread.getByText(/Decided in [\d.]+ ms/)).toBeVisible();
  await thread.getByRole("link", { name: "Show on the tree" }).click();
  await expect(node(page, "plan-trip")).toHaveClass(/lit/);
});

test("filters combine, live in the address, and page", async ({ page, skilltree, site }) => {
  skilltree.run("route", TASK);
  const agent = await skilltree.agentOnStdio("modern");
  for (let count = 0; count < 42; count++) {
    await agent.call("get_skill", { id: "copy-edit" });
  }
  await visit(page, `${site.url}/activity`);
  const threads = page.locator(".threads > li");
  await page.getByLabel("Agent").selectOption("story-agent");
  await expect(page).toHaveURL(/agent=story-agent/);
  await page.getByRole("link", { name: "Reset" }).waitFor();
  await page.getByRole("link", { name: "Older" }).click();
  await expect(threads).toHaveCount(2);

  await page.getByRole("link", { name: "Routes" }).click();
  await expect(page.getByText("No event passes these filters")).toBeVisible();
  await page.getByLabel("Agent").selectOption("You");
  await expect(threads).toContainText([TASK]);
  await page.getByLabel("To", { exact: true }).fill("2020-01-01");
  await page.getByRole("button", { name: "Filter" }).click();
  await expect(threads).toHaveCount(0);
  await page.goBack();
  await expect(threads).toHaveCount(1);
  await expect(page.getByLabel("To", { exact: true })).toHaveValue("");

  await page.getByLabel("Skill", { exact: true }).fill("no-such");
  await page.getByLabel("Skill", { exact: true }).press("Enter");
  await expect(page.getByRole("alert")).toContainText("There is no skill");
});

test("task text is cleared for one thread or for all, and expiry is set", async ({ page, skilltree, site }) => {
  skilltree.run("route", "write a postmortem");
  skilltree.run("route", TASK);
  await visit(page, `${site.url}/activity`);
  await page.getByLabel("Actions").first().click();
  await page.getByRole("button", { name: "Clear the task text" }).click();
  await agree(page, "Clear");
  await expect(page.getByText("The text was cleared.")).toHaveCount(1);
  await expect(page.locator("blockquote")).toHaveText(["write a postmortem"]);

  await page.getByRole("link", { name: "Expiry and clearing" }).click();
  await page.getByLabel("Days to keep").fill("90");
  await page.keyboard.press("Enter");
  await agree(page, "Set expiry");
  await expect(page.getByRole("heading", { name: "Activity Kept for 90 days" })).toBeVisible();
  await page.getByText("Clear all task text").click();
  await page.getByRole("button", { name: "Clear it for good" }).click();
  await expect(page.getByRole("status")).toHaveText("Cleared the task text of 1 event.");
  expect(JSON.stringify(skilltree.run("activity"))).not.toMatch(/Lisbon|write a postmortem/i);
});
