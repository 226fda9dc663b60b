// What every screen shares: the palette, the first steps, and trouble.

import { expect, node, route, test } from "../support/story.ts";

test("the palette jumps to a skill, a branch or a page, and offers to route", async ({ page, site: _ }) => {
  const jump = async (keys: string): Promise<void> => {
    await page.keyboard.press("Control+k");
    await page.keyboard.type(keys);
  };
  await jump("plan-tri\n");
  await expect(page).toHaveTitle("plan-trip · Skilltree");
  await jump("settings\n");
  await expect(page).toHaveTitle("Settings · Skilltree");
  await jump("Travel\n");
  await expect(node(page, "plan-trip")).toBeVisible();

  await jump("the nightly build went red after yesterday's merge");
  await expect(page.getByRole("option").last()).toContainText("merge");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await expect(node(page, "trace-failing-build")).toHaveClass(/lit/);

  await page.getByRole("link", { name: "Jump to a skill" }).click();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
});

test("three steps lead from the examples to a connected agent", async ({ page, skilltree, site: _ }) => {
  const done = page.getByRole("list", { name: "First steps" }).locator(".done");
  await page.getByRole("button", { name: /^plan our dinners/ }).click();
  await expect(node(page, "plan-weekly-meals")).toHaveClass(/lit/);
  await page.goBack();
  await expect(done).toContainText(["Try a task"]);

  skilltree.write("bonsai/SKILL.md", "---\nname: bonsai\ndescription: Prune a bonsai tree\n---\n");
  skilltree.run("import", "bonsai");
  await expect(done).toHaveCount(2);
  await (await skilltree.agentOnStdio("legacy")).call("get_skill", { id: "bonsai" });
  await expect(page.getByRole("list", { name: "First steps" })).toBeHidden();
});

test("when the server is gone the page says so, and then carries on", async ({ page, skilltree, site, complaints }) => {
  await skilltree.stop();
  await expect(page.getByRole("alert")).toContainText("Skilltree is not answering");
  await node(page, "Life").click();
  await expect(node(page, "Debugging")).toBeVisible();

  await skilltree.start("serve", Number(new URL(site.url).port));
  await expect(page.getByRole("alert")).toBeHidden();
  await expect(node(page, "Travel")).toBeVisible();
  expect(complaints.splice(0).filter((complaint) => !complaint.includes("net::ERR_"))).toEqual([]);
});

test("the tree moves only for those who do not ask for less motion", async ({ page, site: _ }) => {
  await page.evaluate(() => addEventListener("animationstart", ({ animationName }) => performance.mark(animationName)));
  const played = (): Promise<string[]> =>
    page.evaluate(() => performance.getEntriesByType("mark").map(({ name }) => name));
  const play = async (): Promise<void> => {
    await page.evaluate(() => performance.clearMarks());
    await node(page, "Life").click();
    await expect(node(page, "Travel")).toBeVisible();
    await expect(page.locator(".folding")).toHaveCount(0);
    await route(page, "the nightly build went red after yesterday's merge");
    await expect(node(page, "trace-failing-build")).toHaveClass(/lit/);
  };

  await play();
  await expect.poll(played).toEqual(expect.arrayContaining(["fold", "unfold", "travel", "light"]));

  await page.emulateMedia({ reducedMotion: "reduce" });
  await play();
  expect(await played()).toEqual([]);
});

test("a closed column stays until it has folded, however slowly that goes", async ({ page, context, site: _ }) => {
  await page.evaluate(() => addEventListener("animationend", ({ animationName }) => performance.mark(animationName)));
  await (await context.newCDPSession(page)).send("Animation.setPlaybackRate", { playbackRate: 0.1 });

  await node(page, "Life").click();

  await expect.poll(() => page.evaluate(() => performance.getEntriesByName("fold").length)).toBe(1);
  await expect(page.locator(".folding")).toHaveCount(0);
});

test("a closed column goes at once on a phone, where nothing folds", async ({ page, site: _ }) => {
  await page.setViewportSize({ width: 390, height: 844 });

  await node(page, "Life").click();

  await expect(node(page, "Travel")).toBeVisible();
  await expect(page.locator(".folding")).toHaveCount(0);
});
