import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "@playwright/test";
import type { Installation } from "../support/installation.ts";
import { expect, hydrated, notice, test, toTab, visit } from "../support/story.ts";

const SETTINGS = '{\n  "theme": "dark"\n}\n';

function card(page: Page, name: string): Locator {
  const agents = page.getByRole("list", { name: "Agents" }).getByRole("listitem");
  return agents.filter({ has: page.getByRole("heading", { name }) });
}

/** Claude Code, as someone has used it before Skilltree. */
function useClaudeCode(skilltree: Installation): void {
  skilltree.write(".claude/settings.json", SETTINGS);
  for (let number = 0; number < 40; number++) {
    skilltree.writeSkill(`.claude/skills/chore-${number}`, `Does chore ${number} around the house. `.repeat(10));
  }
}

function read(skilltree: Installation, path: string): string {
  return readFileSync(join(skilltree.home, path), "utf8");
}

test("the Agents page shows each agent's set-up, its synced skills and when it was seen", async ({
  page,
  skilltree,
  site,
}) => {
  const agents = page.getByRole("list", { name: "Agents" }).getByRole("listitem");
  const codex = agents.filter({ has: page.getByRole("heading", { name: "Codex" }) });
  await page.goto(`${site.url}/connect`);
  await expect(agents).toHaveCount(6);
  await expect(codex).toContainText("not found here");

  skilltree.run("connect", "codex");
  skilltree.run("sync", "--skill", "plan-trip", "--skill", "trace-failing-build");
  skilltree.write(".agents/skills/plan-trip/notes.md", "Pack light.");
  await (await skilltree.agentOnStdio("legacy")).call("get_skill", { id: "plan-trip" });
  await page.reload();
  await hydrated(page);
  await expect(codex.getByText("connected", { exact: true })).toBeVisible();
  await expect(codex).toContainText("2 skills synced globally: 1 out of sync.");
  await expect(codex).toContainText("adopt plan-trip");
  await expect(page.getByRole("list", { name: "Clients" })).toContainText(/story-agent\s*stdio · last seen just now/);
});

test("Health and Agents say what an agent really carries, before and after setup", async ({
  page,
  skilltree,
  site,
}) => {
  useClaudeCode(skilltree);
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

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with scripts" : "without scripts", () => {
    test.use({ javaScriptEnabled });

    test("a first start leads to an agent that gets its skills, and the undo gives its files back", async ({
      page,
      skilltree,
      site: _,
    }) => {
      useClaudeCode(skilltree);
      await page.getByRole("link", { name: "Set up an agent" }).click();
      await page.getByRole("link", { name: "Set it up" }).click();
      await expect(page.getByRole("region", { name: "Import" })).toContainText("40 new skills will be imported");
      await expect(page.getByRole("region", { name: "Claude Code" })).toContainText("0 installed, 40 on demand");
      expect(read(skilltree, ".claude/settings.json")).toBe(SETTINGS);

      await page.getByRole("button", { name: "Set up" }).click();
      await expect(card(page, "Claude Code")).toContainText("connected, with the hook");
      await expect(card(page, "Claude Code")).toContainText(/Without Skilltree.*Now/);
      const { command, args } = JSON.parse(read(skilltree, ".claude.json")).mcpServers.skilltree;
      const agent = await skilltree.agentOnStdio("legacy", command, args);
      expect((await agent.call("get_skill", { id: "chore-7" })).instructions).toContain("Does chore 7");

      await page.getByRole("link", { name: "Undo the set-up of Claude Code" }).click();
      await page.getByRole("button", { name: "Undo the set-up" }).click();
      await expect(card(page, "Claude Code")).toContainText("not connected");
      expect(read(skilltree, ".claude/settings.json")).toBe(SETTINGS);
    });
  });
}

test("a set-up does what its plan showed, with the profile that was chosen", async ({
  page,
  skilltree,
  site,
  complaints,
}) => {
  useClaudeCode(skilltree);
  skilltree.run("profile", "create", "home", "--scope", "all");
  await visit(page, `${site.url}/connect?setup=claude-code`);
  await page.getByLabel("Profile").selectOption("home");
  await expect(page.locator('input[name="wish[profile]"]')).toHaveValue("home");

  skilltree.writeSkill(".claude/skills/latecomer", "Arrives after the plan was shown");
  await page.getByRole("button", { name: "Set up" }).click();
  await expect(notice(page)).toContainText("The plan has changed");
  expect(complaints.splice(0).filter((complaint) => !complaint.includes("400"))).toEqual([]);
  expect(existsSync(join(skilltree.home, ".claude.json"))).toBe(false);

  await expect(page.getByRole("region", { name: "Import" })).toContainText("41 new skills");
  await page.getByRole("button", { name: "Set up" }).click();
  await expect(card(page, "Claude Code")).toContainText("Profile: home.");
  await toTab(page, "Tree");
  await expect(page.getByRole("link", { name: "Set up an agent" })).toBeHidden();
});

test("an agent that was given the entry for HTTP shows as connected on coming back", async ({
  page,
  skilltree,
  site,
}) => {
  await visit(page, `${site.url}/connect`);
  const entry = (url: string) => JSON.stringify({ mcpServers: { skilltree: { url } } });
  for (const [url, state] of [
    [site.mcp, "connected over HTTP"],
    ["http://127.0.0.1:9/mcp", "connected to something else"],
  ] as const) {
    skilltree.write(".cursor/mcp.json", entry(url));
    await page.evaluate(() => window.dispatchEvent(new Event("focus")));
    await expect(card(page, "Cursor")).toContainText(state);
  }
});

test("the key that the demo offers runs its workflows", async ({ page, skilltree }) => {
  const demo = await skilltree.start("demo");
  await visit(page, `${demo.url}/connect`);
  await page.getByRole("button", { name: "Create a key" }).click();
  const key = await page.getByRole("status").locator("code").textContent();
  const agent = await skilltree.agentOverHttp("modern", demo.mcp, { Authorization: `Bearer ${key}` });
  expect(await agent.call("start_run", { workflow: "ship-notes", tool: "claude" })).toHaveProperty("run");
});
