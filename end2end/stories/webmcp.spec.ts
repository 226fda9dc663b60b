import { expect, node, test } from "../support/story.ts";

// Playwright learns of the tools a moment after the page has registered them.
test.beforeEach(async ({ page, site: _ }) => {
  const names = async (): Promise<string[]> => (await page.webmcp.tools()).map((tool) => tool.name);
  await expect.poll(names).toEqual(expect.arrayContaining(["browse_skill_tree", "open_skill"]));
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

test("bad input gets a readable error, and the page stays", async ({ page, site }) => {
  expect(await page.webmcp.callTool("open_skill", {})).toMatchObject({ error: "`id` is missing or empty" });
  expect(await page.webmcp.callTool("browse_skill_tree", { scope: 7 })).toMatchObject({
    hint: "use one of: all, work, personal",
  });
  await expect(page).toHaveURL(`${site.url}/`);
});
