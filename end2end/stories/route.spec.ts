import { expect, node, route, test } from "../support/story.ts";

test("a task lights its path and names who decided", async ({ page, site: _ }) => {
  const panel = await route(page, "plan our dinners for the week and make a shopping list");
  await expect(panel.getByRole("heading", { level: 2 })).toHaveText("plan-weekly-meals");
  await expect(panel).toContainText("Matched by the local router");
  for (const name of ["Life", "Food", "plan-weekly-meals"]) {
    await expect(node(page, name)).toHaveClass(/lit/);
    await expect(node(page, name)).toContainText("%");
  }
  await panel.getByRole("link", { name: "Open skill" }).click();
  await expect(page).toHaveURL(/skills\/plan-weekly-meals$/);
});

test("an unsure route stops at its fork and asks", async ({ page, skilltree, site: _ }) => {
  for (const [name, body] of Object.entries({ "prune-one": "Cut in spring.", "prune-two": "Wait for winter." })) {
    const frontmatter = `name: ${name}\ndescription: Prune a bonsai tree\ncategory: life\nbranch: garden`;
    skilltree.write(`skills/${name}/SKILL.md`, `---\n${frontmatter}\n---\n${body}\n`);
  }
  skilltree.run("import", "skills");
  const panel = await route(page, "prune a bonsai tree");
  await expect(panel).toContainText(/prune-(one|two) or prune-(one|two)\?/);
  await expect(node(page, "Garden")).toHaveClass(/lit/);
  await expect(node(page, "prune-one")).toHaveClass(/rival/);
  await expect(node(page, "prune-two")).toHaveClass(/rival/);
  await expect(page.locator(".fork")).toHaveCount(1);
});

test("a task that nothing fits says so, and a blank one is refused", async ({ page, site: _, complaints }) => {
  await expect(await route(page, "what is the capital of Peru")).toContainText("No skill fits");
  await route(page, "   ");
  await expect(page.getByRole("alert")).toContainText("The task is empty");
  expect(complaints.splice(0)).toEqual([expect.stringContaining("400")]);
});

test("the demo needs no sign-in, and routes without Jev even if a key is set", async ({ page, skilltree }) => {
  skilltree.env.TYPESAFE_API_KEY = "never-used";
  await page.goto((await skilltree.start("demo")).url);
  const panel = await route(page, "the nightly build went red after yesterday's merge");
  await expect(panel).toContainText("Matched by the local router");
  await expect(panel).not.toContainText("Jev");
});

test.describe("without scripts", () => {
  test.use({ javaScriptEnabled: false });

  test("links and forms still do the main job", async ({ page, site: _ }) => {
    await node(page, "Review").click();
    await expect(node(page, "Security")).toBeVisible();
    await page.getByRole("searchbox").fill("flaky");
    await page.keyboard.press("Enter");
    await expect(node(page, "fix-flaky-test")).toBeVisible();
    await page.getByRole("link", { name: "Organize" }).click();
    await page.getByLabel("New category").fill("Build");
    await page.getByRole("button", { name: "Add category" }).click();
    await expect(page.getByRole("alert")).toContainText("has “Build” already");
    const panel = await route(page, "the nightly build went red after yesterday's merge");
    await panel.getByRole("link", { name: "Open skill" }).click();
    await expect(page.getByRole("article")).toContainText("SKILL.md");
    await page.getByRole("link", { name: "Agents", exact: true }).click();
    await page.getByRole("button", { name: "Create a read-only key" }).click();
    await expect(page.getByRole("status")).toContainText("skt_");
  });
});
