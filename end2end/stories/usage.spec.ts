import { utimesSync } from "node:fs";
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import type { Installation } from "../support/installation.ts";
import { agree, expect, notice, test, visit } from "../support/story.ts";

const DAY_MS = 86_400_000;
const PRUNING = "prune my <b>bonsai</b> tree before spring";
const WEEDING = ["pull the weeds from my lawn", "pull weeds from the back lawn"];

function backdate(skilltree: Installation, path: string, days: number): void {
  const then = new Date(Date.now() - days * DAY_MS);
  utimesSync(join(skilltree.home, path), then, then);
}

/** A session of Claude Code, with one prompt and the skills that it loaded. */
function session(skilltree: Installation, days: number, prompt: string, ...skills: string[]): void {
  const timestamp = new Date(Date.now() - days * DAY_MS).toISOString();
  const calls = skills.map((skill) => ({ type: "tool_use", id: skill, name: "Skill", input: { skill } }));
  const lines = [
    { type: "user", timestamp, message: { content: prompt } },
    { type: "assistant", timestamp, message: { content: calls } },
  ];
  const path = `.claude/projects/garden/${days}.jsonl`;
  skilltree.write(path, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  backdate(skilltree, path, days);
}

function useGarden(skilltree: Installation): void {
  skilltree.writeSkill(".claude/skills/bonsai", "Prune a bonsai tree");
  skilltree.writeSkill(".claude/skills/compost", "Turn kitchen scraps into compost");
  skilltree.writeSkill(".claude/skills/shears", "Sharpen garden shears");
  backdate(skilltree, ".claude/skills/shears/SKILL.md", 60);
  skilltree.writeSkill("store/weeds", "Pull weeds from a lawn");
  skilltree.run("import", ".claude/skills", "store");
  skilltree.run("connect", "claude-code");
  session(skilltree, 25, "turn these scraps into compost", "compost", "water-roses");
  session(skilltree, 9, "more kitchen scraps for the compost", "compost");
  session(skilltree, 3, PRUNING);
  for (const [day, prompt] of WEEDING.entries()) {
    session(skilltree, day + 1, prompt);
  }
}

test("with consent, every page counts native use, and forgetting takes it back", async ({ page, site, skilltree }) => {
  useGarden(skilltree);
  await visit(page, `${site.url}/health/real-use`);
  await expect(page.getByText("No use of any skill is known yet.")).toBeVisible();
  await page.getByRole("button", { name: "Read transcripts" }).click();
  const used = page.getByRole("list", { name: "Skills used" });
  await expect(used).toContainText("Claude Code 2 · last used 9 days ago");
  await expect(page.getByText("Used, but not in the library: water-roses (1).")).toBeVisible();

  session(skilltree, 0, "shape this bonsai tree", "bonsai");
  await expect(async () => {
    await visit(page, `${site.url}/health/use`);
    await expect(page.getByRole("list", { name: "Never used", exact: true })).toHaveText("shearsweeds", {
      timeout: 500,
    });
  }).toPass();
  await visit(page, `${site.url}/skills`);
  await expect(page.getByRole("row", { name: /compost/ }).locator("[data-label=Use]")).toHaveText("2");
  await visit(page, `${site.url}/skills/compost`);
  await expect(page.getByRole("table", { name: "Use by agent" })).toContainText("Claude Code");
  await expect(page.locator(".usage-axis")).toContainText("0 routes and 2 uses");

  await visit(page, `${site.url}/health/real-use`);
  await page.getByRole("button", { name: "Stop reading and forget" }).click();
  await agree(page, "Stop reading and forget");
  await expect(page.getByRole("button", { name: "Read transcripts" })).toBeVisible();
  await expect(used).toHaveCount(0);
});

test("a missed prompt becomes an example task or a test, and advice is followed", async ({ page, site, skilltree }) => {
  test.slow();
  useGarden(skilltree);
  skilltree.run("usage", "--transcripts");
  await visit(page, `${site.url}/health/real-use`);
  await page.getByRole("button", { name: "Search my prompts" }).click();
  const prompts = page.getByRole("list", { name: "Missed prompts" }).getByRole("listitem");
  await expect(prompts).toHaveCount(3);
  await expect(page.getByRole("list", { name: "Advice" })).toContainText("not loaded for 2 prompts that it fits");
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  }

  await page.getByRole("button", { name: "Install: weeds for Claude Code" }).click();
  await expect(notice(page)).toContainText("Installed weeds for Claude Code.");
  await page.getByRole("button", { name: "Put on demand: shears for Claude Code" }).click();
  await expect(page.getByRole("list", { name: "Advice" })).toHaveCount(0);

  await prompts.filter({ hasText: PRUNING }).getByRole("button", { name: "Example task" }).click();
  await expect(prompts).toHaveCount(2);
  expect(skilltree.run("teach", "list")).toMatchObject({ exampleTasks: [{ skillId: "bonsai", task: PRUNING }] });
  await notice(page).getByRole("button", { name: "Undo" }).click();
  await expect(prompts).toHaveCount(3);
  await prompts.first().getByRole("button", { name: "Trigger test" }).click();
  await expect(prompts).toHaveCount(2);
  expect(skilltree.run("trigger", "run")).toMatchObject([{ skillId: "weeds", task: WEEDING[0], should: true }]);
});

test("a skill's page compares its revisions, and takes in its own tests", async ({ page, site, skilltree }) => {
  const agent = await skilltree.agentOnStdio("modern");
  skilltree.write("skills/bonsai/evals/evals.json", JSON.stringify({ evals: [{ prompt: "prune my bonsai tree" }] }));
  for (const outcome of ["failed", "completed"]) {
    skilltree.writeSkill("skills/bonsai", "Prune a bonsai tree", `This edition has ${outcome}.`);
    skilltree.run("import", "skills");
    await agent.call("get_skill", { id: "bonsai" });
    await agent.call("report_skill_activity", { skillId: "bonsai", outcome, summary: "Pruned", agent: "story" });
  }
  await visit(page, `${site.url}/skills/bonsai`);
  const rows = page.getByRole("table", { name: "Reports by revision" }).locator("tbody tr");
  await expect(rows).toHaveText([/#2, current\s*1 \(100%\)\s*0/, /#1\s*0 \(0%\)\s*1/]);

  await page.getByRole("button", { name: "Add 1 test from its own files" }).click();
  await expect(page.getByRole("list", { name: "Trigger tests" })).toContainText("prune my bonsai tree");
  await expect(page.getByRole("button", { name: /from its own files/ })).toHaveCount(0);
});
