// The reader keeps their place: scrolling and focus.
import type { Installation } from "../support/installation.ts";
import { expect, node, test, visit } from "../support/story.ts";

/** Twelve categories, of which the first has twelve branches, whose first has twenty skills. */
function importMany(skilltree: Installation): void {
  const letters = [..."abcdefghijkl"];
  const places = [...letters.map((it) => [it, "a"]), ...letters.map((it) => ["a", it]), ...Array(18).fill(["a", "a"])];
  for (const [number, [category, branch]] of places.entries()) {
    const place = `category: Area ${category}\nbranch: Part ${branch}\n`;
    skilltree.writeSkill(`skills/chore-${number + 10}`, `Does chore ${number}`, "See [more](gone.md).", place);
  }
  skilltree.run("import", "skills");
}

for (const address of ["/?view=list", "/health/problems", "/health/use"]) {
  test(`Back returns to the same link of ${address}`, async ({ page, skilltree, site }) => {
    importMany(skilltree);
    await page.setViewportSize({ width: 1280, height: 600 });
    await visit(page, site.url + address);
    const link = page.getByRole("main").getByRole("link", { name: "chore-28", exact: true });
    await link.scrollIntoViewIfNeeded();
    const before = await link.boundingBox();

    await link.click();
    await expect(page).toHaveTitle("chore-28 · Skilltree");
    await page.goBack();

    await expect(link).toBeFocused();
    expect(await link.boundingBox()).toEqual(before);
  });
}

test("the focus stays near a control that is gone", async ({ page, skilltree, site }) => {
  importMany(skilltree);
  await visit(page, `${site.url}/?open=area-a/part-a&from=8`);

  await page.getByRole("treeitem", { name: "Next" }).press("Enter");

  await expect(page.getByText("17–20 of 20")).toBeVisible();
  await expect(page.locator(".pager")).toBeFocused();
});

test("the focus stays with the form that added a branch", async ({ page, site }) => {
  await visit(page, `${site.url}/?open=build&organize=root`);

  await page.getByLabel("New branch").fill("Backups");
  await page.keyboard.press("Enter");

  await expect(node(page, "Backups")).toHaveAttribute("aria-expanded", "true");
  await expect(page.getByLabel("New branch")).toBeFocused();
});

test("a thread that moves up keeps the focus", async ({ page, skilltree, site }) => {
  const agent = await skilltree.agentOnStdio("modern");
  await agent.call("route_query", { query: "plan a trip to Lisbon" });
  for (const task of ["write a postmortem", "fix a flaky test"]) {
    skilltree.run("route", task);
  }
  await visit(page, `${site.url}/activity`);
  const decision = page.locator("summary", { hasText: "plan-trip" });
  await decision.focus();

  await agent.call("get_skill", { id: "plan-trip" });

  await expect(page.locator(".threads > li").first()).toContainText("Handed off");
  await expect(decision).toBeFocused();
});

for (const height of [800, 720]) {
  test(`the fullest map fits a screen of 1280×${height}, clear of its tools`, async ({ page, skilltree, site }) => {
    importMany(skilltree);
    await page.setViewportSize({ width: 1280, height });
    await visit(page, `${site.url}/?open=area-a/part-a`);

    await expect(page.getByRole("treeitem")).toHaveCount(1 + 12 + 12 + 8 + 1);
    for (const item of await page.getByRole("treeitem").all()) {
      await expect(item).toBeInViewport({ ratio: 0.99 });
    }
  });
}

test.describe("on a phone", { tag: "@chromium" }, () => {
  test.use({ viewport: { width: 390, height: 700 }, hasTouch: true, isMobile: true });

  test("a tapped category stays under the finger", async ({ page, skilltree, site }) => {
    importMany(skilltree);
    await visit(page, `${site.url}/?open=area-a/part-a`);
    const category = node(page, "Area c");
    await category.evaluate((element) => element.scrollIntoView({ block: "center" }));
    const before = await category.boundingBox();

    await category.tap();

    await expect(category).toHaveAttribute("aria-expanded", "true");
    await expect.poll(async () => (await category.boundingBox())?.y).toBeCloseTo(before?.y ?? 0, -1);
  });

  test("a long skill's files are one tap away", async ({ page, site }) => {
    await visit(page, `${site.url}/skills/profile-csv`);

    await page.getByRole("link", { name: "Files and details" }).tap();

    await expect(
      page.getByRole("complementary").getByRole("link", { name: "scripts/profile_csv.py" }),
    ).toBeInViewport();
  });

  test("a finger that rests on a skill drags it", async ({ page, context, skilltree, site }) => {
    await visit(page, `${site.url}/?open=build/debugging`);
    const screen = await context.newCDPSession(page);
    const touch = async (type: "touchStart" | "touchMove", name: string): Promise<void> => {
      const { x, y } = (await node(page, name).boundingBox()) ?? { x: 0, y: 0 };
      await screen.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x: x + 40, y: y + 20 }] });
    };

    await touch("touchStart", "bisect-regression");
    await expect(page.locator(".carrying")).toHaveText("bisect-regression");
    await touch("touchMove", "APIs");
    await expect(node(page, "APIs")).toHaveClass(/over/);
    await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });

    await expect(page.getByText("Moved bisect-regression to Build / APIs.")).toBeVisible();
    expect(skilltree.run("show", "bisect-regression")).toMatchObject({ branch: "apis" });
  });
});
