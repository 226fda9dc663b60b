// The guided demo. `npm run tour` runs it to refresh the README's pictures; with `-- --headed` it can be watched.

import { join } from "node:path";
import { expect, node, route, test, visit } from "../support/story.ts";

/** How long a watcher gets to read a caption. */
const READING_MS = 2_500;

test("a tour of the demo", async ({ page, skilltree, headless }, story) => {
  test.slow();
  const pictures: string = story.config.metadata.pictures ?? story.outputDir;
  const scene = (caption: string, play: () => Promise<void>, picture?: string): Promise<void> =>
    test.step(caption, async () => {
      await play();
      if (picture) {
        await page.mouse.move(0, 0);
        await page.screenshot({ path: join(pictures, picture), animations: "disabled", fullPage: true });
      }
      if (!headless) {
        await page.evaluate((textContent) => {
          document.body.append(Object.assign(document.createElement("p"), { className: "toast", textContent }));
        }, caption);
        await page.waitForTimeout(READING_MS);
        await page.locator("body > p.toast").evaluate((toast) => toast.remove());
      }
    });

  skilltree.useModel();
  const { url, mcp, token } = await skilltree.start("demo");
  await expect(async () => {
    expect(await (await page.request.get(`${url}/settings`)).text()).toMatch(/read (\d+) of \1 skills/);
  }).toPass({ timeout: 150_000 });
  const agent = await skilltree.agentOverHttp("modern", mcp, { Authorization: `Bearer ${token}` });
  const tab = (name: string) => page.getByRole("navigation", { name: "Pages" }).getByRole("link", { name }).click();

  await scene("The library is a tree: category, branch, skill", async () => {
    await visit(page, url);
    await node(page, "Life").click();
    await expect(node(page, "Travel")).toBeVisible();
  });
  await scene("An agent routes its task, loads the skill and reports back, all live", async () => {
    await tab("Activity");
    await agent.call("route_query", { query: "write up what changed in this release for our users", load: true });
    const report = { skillId: "release-notes", outcome: "completed", summary: "Drafted the release notes" };
    await agent.call("report_skill_activity", { ...report, agent: "story-agent" });
    await expect(page.getByText(report.summary)).toBeVisible();
  });
  await scene(
    "Each decision opens to its probabilities",
    async () => {
      await page.locator(".timeline summary").first().click();
      await expect(page.getByText("Decided in")).toBeVisible();
    },
    "activity.png",
  );
  await scene(
    "A task lights its path, level by level",
    async () => {
      await tab("Tree");
      const panel = await route(page, "the nightly build went red after yesterday's merge");
      await expect(node(page, "trace-failing-build")).toHaveClass(/lit/);
      await expect(panel).not.toContainText("words alone");
    },
    "tree.png",
  );
  await scene("Ctrl K jumps to any skill, with its files, its use and its history", async () => {
    await page.keyboard.press("Control+k");
    await page.keyboard.type("profile-csv\n");
    await page.getByRole("complementary").getByRole("link", { name: "scripts/profile_csv.py" }).click();
    await expect(page.getByRole("article")).toContainText("python3");
  });
  for (const [name, caption] of [
    ["Workflows", "Workflows chain skills, with approvals between them"],
    ["Health", "Health says what is wrong with the library"],
    ["Agents", "Connect has the settings for your own agent"],
  ] as const) {
    await scene(caption, async () => {
      await tab(name);
      await expect(page.getByRole("heading", { level: 1, name })).toBeVisible();
    });
  }
});
