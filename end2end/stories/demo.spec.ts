import { expect, hydrated, node, route, test } from "../support/story.ts";

// With README_PICTURE=../docs/tree.png, this story refreshes the README's picture.
test("the demo routes a task with the model", async ({ page, skilltree }, story) => {
  test.slow();
  skilltree.useModel();
  const { url, mcp, token } = await skilltree.start("demo");
  await expect(async () => {
    expect(await (await page.request.get(`${url}/settings`)).text()).toContain("24 of 24 skills");
  }).toPass({ timeout: 150_000 });
  const agent = await skilltree.agentOverHttp("modern", mcp, { Authorization: `Bearer ${token}` });
  await agent.call("get_skill", { id: "release-notes" });

  await page.goto(url);
  await hydrated(page);
  const panel = await route(page, "the nightly build went red after yesterday's merge");
  await expect(node(page, "trace-failing-build")).toHaveClass(/lit/);
  await expect(panel).not.toContainText("words alone");
  await page.screenshot({ path: process.env.README_PICTURE ?? story.outputPath("tree.png") });
});
