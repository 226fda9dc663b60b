import type { Locator } from "@playwright/test";
import { expect, hydrated, node, test } from "../support/story.ts";

async function box(locator: Locator): Promise<{ x: number; y: number; width: number; height: number }> {
  return (await locator.boundingBox()) ?? Promise.reject(new Error("it is not drawn"));
}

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
  await page.getByRole("treeitem", { name: "Next" }).click();
  await expect(page.getByText("9–16 of 20")).toBeVisible();
  await page.getByRole("treeitem", { name: "Next" }).click();
  await expect(node(page, "knot-29")).toBeVisible();
});

test("typing narrows the map and the list, and Back undoes the whole search", async ({ page, site: _ }) => {
  await page.keyboard.press("/");
  await page.keyboard.type("flak", { delay: 40 });
  await expect(node(page, "fix-flaky-test")).toBeVisible();
  await expect(node(page, "Life")).toBeHidden();
  await expect(page).toHaveURL(/q=flak$/);
  await expect(page.getByRole("searchbox")).toBeFocused();

  await page.getByRole("link", { name: "List", exact: true }).click();
  const skills = page.getByRole("list", { name: "Skills" }).getByRole("link");
  await expect(skills.first()).toHaveText("fix-flaky-test");
  await page.getByRole("searchbox").fill("zzzzzz");
  await page.getByRole("link", { name: "Clear the search" }).click();
  await expect(skills).toHaveCount(24);
  await expect(page.getByRole("searchbox")).toHaveValue("");
});

test("the map is panned, zoomed and fitted", async ({ page, site: _ }) => {
  const root = node(page, "Library");
  const before = await box(root);
  await page.mouse.move(60, 720);
  await page.mouse.down();
  await page.mouse.move(160, 680, { steps: 3 });
  await page.mouse.up();
  expect(await box(root)).toMatchObject({ x: before.x + 100, y: before.y - 40 });

  for (const _ of [1, 2, 3]) {
    await page.getByRole("button", { name: "Zoom in" }).click();
  }
  expect((await box(root)).width).toBeGreaterThan(before.width * 1.9);
  await expect(root).not.toBeInViewport();
  await page.getByRole("button", { name: "Fit" }).click();
  for (const item of await page.getByRole("treeitem").all()) {
    await expect(item).toBeInViewport({ ratio: 0.99 });
  }
  await page.getByRole("link", { name: "Collapse all" }).click();
  await expect(page.getByRole("treeitem")).toHaveCount(7);
});

test("the tree is walked, and a skill is moved, by keyboard alone", async ({ page, skilltree, site: _ }) => {
  const press = async (key: string, focused: string): Promise<void> => {
    await page.keyboard.press(key);
    await expect(node(page, focused)).toBeFocused();
  };
  await page.getByRole("link", { name: "List", exact: true }).focus();
  await press("Tab", "Library");
  await press("End", "Review");
  await press("l", "Library");
  await press("l", "Life");
  await press("ArrowRight", "Life");
  await expect(node(page, "Life")).toHaveAttribute("aria-expanded", "true");
  await press("t", "Travel");
  await press("ArrowRight", "Travel");
  await expect(node(page, "plan-trip")).toBeVisible();
  await press("ArrowDown", "plan-trip");
  await press("ArrowLeft", "Travel");
  await press("ArrowRight", "plan-trip");
  await expect(page.locator("[role=treeitem][tabindex='0']")).toHaveCount(1);

  await page.keyboard.press("F2");
  await expect(page.getByLabel("Its new place")).toBeFocused();
  await page.keyboard.type("Shopp");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Moved plan-trip to Life / Shopping.")).toBeVisible();
  expect(skilltree.run("show", "plan-trip")).toMatchObject({ branch: "shopping" });
});

test("a category and a branch are added and renamed, and a skill is dragged there", async ({
  page,
  skilltree,
  site: _,
}) => {
  await page.getByRole("link", { name: "Organize" }).click();
  await page.getByLabel("New category").fill("Home lab");
  await page.keyboard.press("Enter");
  await expect(node(page, "Home lab")).toHaveAttribute("aria-expanded", "true");
  await page.getByLabel("New branch").fill("Backups");
  await page.keyboard.press("Enter");
  await page.getByLabel("Name of this branch").fill("Disks");
  await page.keyboard.press("Enter");
  await expect(node(page, "Disks")).toBeVisible();

  await node(page, "Build").click();
  await node(page, "Debugging").click();
  await node(page, "bisect-regression").hover();
  await page.mouse.down();
  // A closed category opens under a skill that hovers over it.
  for (const place of ["Home lab", "Home lab", "Disks", "Disks"]) {
    await node(page, place).hover();
  }
  await page.mouse.up();
  await expect(page.getByText("Moved bisect-regression to Home lab / Disks.")).toBeVisible();
  expect(skilltree.run("show", "bisect-regression")).toMatchObject({ category: "home-lab", branch: "backups" });
});
