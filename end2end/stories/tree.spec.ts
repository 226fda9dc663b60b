import { expect, hydrated, node, test } from "../support/story.ts";

test("the owner walks from a category to a skill without a reload", async ({ page, site: _ }) => {
  await expect(page.getByRole("status")).toHaveText("24 skills in 6 categories");
  await page.evaluate(() => document.body.setAttribute("data-same-page", ""));

  await node(page, "Life").click();
  await expect(node(page, "Debugging")).toBeHidden();
  await node(page, "Travel").click();
  await node(page, "plan-trip").click();
  await expect(page.getByRole("heading", { level: 1 }).first()).toHaveText("plan-trip");

  await page.goBack();
  await expect(node(page, "Travel")).toHaveAttribute("aria-expanded", "true");
  await node(page, "Life").click();
  await expect(node(page, "Travel")).toBeHidden();
  await expect(page.locator("body")).toHaveAttribute("data-same-page");
});

test("the scope filter narrows the tree and survives a reload", async ({ page, site: _ }) => {
  const scope = page.getByRole("navigation", { name: "Scope" });
  await scope.getByRole("link", { name: "Work" }).click();
  await expect(page.getByRole("status")).toHaveText("20 skills in 5 categories");
  await expect(node(page, "Life")).toBeHidden();

  await scope.getByRole("link", { name: "Personal" }).click();
  await expect(node(page, "Operate")).toBeHidden();
  await page.reload();
  await hydrated(page);
  await expect(page.getByRole("status")).toHaveText("12 skills in 4 categories");
  await expect(node(page, "read-stack-trace")).toBeVisible();
  await expect(node(page, "trace-failing-build")).toBeHidden();
});

test("an import appears by itself, and a long branch comes in pages", async ({ page, skilltree, site: _ }) => {
  for (let number = 10; number < 30; number++) {
    const frontmatter = `name: knot-${number}\ndescription: Tie knot ${number}\ncategory: Sailing\nbranch: Knots`;
    skilltree.write(`skills/knot-${number}/SKILL.md`, `---\n${frontmatter}\n---\n`);
  }
  skilltree.run("import", "skills");
  await expect(page.getByRole("status")).toHaveText("20 skills in 1 category");
  await expect(node(page, "Sailing")).toBeVisible();

  await expect(node(page, "knot-29")).toBeHidden();
  await page.getByRole("link", { name: "Next" }).click();
  await expect(page.getByText("9–16 of 20")).toBeVisible();
  await page.getByRole("link", { name: "Next" }).click();
  await expect(node(page, "knot-29")).toBeVisible();
});

test("the list is searched by keywords", async ({ page, site: _ }) => {
  await page.getByRole("link", { name: "List", exact: true }).click();
  const skills = page.getByRole("list", { name: "Skills" }).getByRole("link");
  await expect(skills).toHaveCount(24);
  await page.getByRole("searchbox").fill("flaky");
  await page.keyboard.press("Enter");
  await expect(skills.first()).toHaveText("fix-flaky-test");
});
