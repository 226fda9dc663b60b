import { expect, node, test } from "../support/story.ts";

// Playwright learns of the tools a moment after the page has registered them.
test.beforeEach(async ({ page, site: _ }) => {
  const names = async (): Promise<string[]> => (await page.webmcp.tools()).map((tool) => tool.name);
  await expect.poll(names).toEqual(expect.arrayContaining(["browse_skill_tree", "open_skill", "route_query"]));
});

test("an agent in the browser browses the tree, and the page follows", async ({ page, site: _ }) => {
  expect(await page.webmcp.callTool("browse_skill_tree", {})).toMatchObject({ id: "root", count: 24 });

  const branch = await page.webmcp.callTool("browse_skill_tree", { scope: "personal", node: "life/travel" });
  expect(branch).toMatchObject({ children: [{ id: "plan-trip", type: "skill" }] });
  await expect(node(page, "plan-trip")).toBeVisible();
  await expect(page.getByRole("link", { name: "Personal", exact: true })).toHaveAttribute("aria-current");
});

test("an agent in the browser opens a skill, and the handoff is recorded", async ({ page, site: _ }) => {
  const skill = await page.webmcp.callTool("open_skill", { id: "copy-edit" });
  expect(skill).toMatchObject({ id: "copy-edit", instructions: expect.stringContaining("name: copy-edit") });
  await expect(page).toHaveURL(/skills\/copy-edit$/);
  await expect(page.getByRole("complementary")).toContainText("browser agent · webmcp");
});

test("an agent in the browser routes a task, and its path lights up", async ({ page, site: _ }) => {
  const query = "plan our dinners for the week and make a shopping list";
  const route = await page.webmcp.callTool("route_query", { query, scope: "personal" });
  expect(route).toMatchObject({ selectedSkill: "plan-weekly-meals", message: expect.stringContaining("open_skill") });
  await expect(node(page, "plan-weekly-meals")).toHaveClass(/lit/);
  await expect(page.getByRole("textbox", { name: "Task" })).toHaveValue(query);
});

test("bad input gets a readable error, and the page stays", async ({ page, site }) => {
  expect(await page.webmcp.callTool("open_skill", {})).toMatchObject({ error: "`id` is missing or empty" });
  expect(await page.webmcp.callTool("browse_skill_tree", { scope: 7 })).toMatchObject({
    hint: "use one of: all, work, personal",
  });
  for (const [input, error] of [
    [{ query: " " }, "`query` is missing or empty"],
    [{ query: ["a"] }, '`query` cannot be `["a"]`'],
    [{ query: "a".repeat(32_001) }, "the task is over the limit of 32,000 characters"],
  ] as const) {
    expect(await page.webmcp.callTool("route_query", input)).toMatchObject({ error });
  }
  await expect(page).toHaveURL(`${site.url}/`);
});
