import { expect, hydrated, test } from "../support/story.ts";

test("the Connect page shows each agent's set-up, its synced skills and when it was seen", async ({
  page,
  skilltree,
  site,
}) => {
  const agents = page.getByRole("list", { name: "Agents" }).getByRole("listitem");
  const codex = agents.filter({ has: page.getByRole("heading", { name: "Codex" }) });
  await page.goto(`${site.url}/connect`);
  await expect(agents).toHaveCount(6);
  await expect(codex).toContainText("not connected");
  await expect(codex).toContainText("skilltree connect codex");

  skilltree.run("connect", "codex");
  skilltree.run("sync", "--skill", "plan-trip", "--skill", "trace-failing-build");
  skilltree.write(".agents/skills/plan-trip/notes.md", "Pack light.");
  await (await skilltree.agentOnStdio("legacy")).call("get_skill", { id: "plan-trip" });
  await page.reload();
  await hydrated(page);
  await expect(codex.getByText("connected", { exact: true })).toBeVisible();
  await expect(codex).toContainText("2 skills synced globally: 1 out of sync.");
  await expect(codex).toContainText(/skilltree publish \S+plan-trip --id plan-trip --expect/);
  await expect(page.getByRole("list", { name: "Clients" })).toContainText(/story-agent\s*stdio · last seen just now/);
});

test("Health and Connect say what an agent really carries, before and after setup", async ({
  page,
  skilltree,
  site,
}) => {
  for (let number = 0; number < 40; number++) {
    const frontmatter = `name: chore-${number}\ndescription: ${`Does chore ${number} around the house. `.repeat(10)}`;
    skilltree.write(`.claude/skills/chore-${number}/SKILL.md`, `---\n${frontmatter}\n---\nSteps.\n`);
  }
  skilltree.run("scan", "--import");
  skilltree.run("connect", "claude-code");
  const main = page.getByRole("main");
  await page.goto(`${site.url}/health/use`);
  await expect(main).toContainText("40 installed, 0 on demand");
  await expect(main).toContainText("40 skills are listed twice");

  skilltree.run("profile", "create", "home", "--scope", "all");
  skilltree.run("setup", "--yes", "--profile", "home");
  await page.reload();
  await expect(main).toContainText("0 installed, 40 on demand");
  await expect(main).not.toContainText("listed twice");

  skilltree.run("profile", "delete", "home");
  await page.goto(`${site.url}/connect`);
  await expect(main).toContainText("Its profile home is gone");
  await expect(main).toContainText("cannot serve 40 skills that it took out of Claude Code's list");
});

test("the demo says nothing about its host's agents", async ({ page, skilltree }) => {
  skilltree.run("connect", "codex");
  await page.goto(`${(await skilltree.start("demo")).url}/connect`);
  await hydrated(page);
  await expect(page.getByRole("heading", { name: "Over HTTP" })).toBeVisible();
  await expect(page.getByRole("list", { name: "Agents" })).toHaveCount(0);
  expect(await page.content()).not.toContain(skilltree.home);
});
