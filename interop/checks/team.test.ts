// A teammate's real agents with a lead's server, and a colleague's with an exported marketplace.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { AGENTS, type Agent, ask, CLAUDE_CODE, CODEX, field, homeWith } from "../support/agents.ts";
import { BINARY, Home } from "../support/home.ts";
import type { Move } from "../support/model.ts";

const PATIENCE = { timeout: 300_000 };
const TASK = "count the rings of this tree trunk to tell its age";

function writeRings(lead: Home, body: string): void {
  const header = "---\nname: tree-rings\ndescription: Count a trunk's rings to tell its age.\n---\n";
  lead.write("skills/tree-rings/SKILL.md", `${header}${body}\n`);
  lead.write("skills/tree-rings/references/rings.md", "One pale and one dark band make a year.\n");
}

async function leadAndTeammate(context: TestContext, agent: Agent) {
  const [lead, home] = [new Home(), await homeWith(agent)];
  context.after(() => Promise.all([lead.remove(), home.remove()]));
  writeRings(lead, "First edition.");
  await lead.skilltree("import", "skills");
  await lead.skilltree("profile", "create", "team", "--scope", "all", "--allow", "propose");
  const key = (await lead.skilltree("key", "create", "team", "--label", "Teammate")).trim();
  return { lead, home, key };
}

async function joined(context: TestContext, agent: Agent) {
  const { lead, home, key } = await leadAndTeammate(context, agent);
  const url = (await lead.serve()).replace(/\/mcp$/, "");
  await home.succeed(BINARY, ["login", url], { SKILL_TREE_TOKEN: key });
  await home.skilltree("--server", url, "setup", "--yes");
  return { lead, home };
}

const routing = (agent: Agent): Move => {
  return () => ({ tool: agent.tool("route_query"), input: { query: TASK, load: true } });
};

for (const agent of AGENTS) {
  test(
    `${agent.name}: after two commands it hears of a team's skill, and reads its files`,
    PATIENCE,
    async (context) => {
      const { lead, home } = await joined(context, agent);
      const read: Move = (sent) => agent.read(`${field(sent, "folder")}/references/rings.md`);

      const { first, last } = await ask(home, agent, TASK, [routing(agent), read], agent.hookFlags);

      assert.match(first, /Skilltree suggests `tree-rings` \(the team's: /);
      assert.equal(field(last, "library"), "team");
      assert.match(last, /One pale and one dark band/);
      assert.match(await lead.skilltree("activity"), /Teammate via /);
    },
  );
}

test("claude-code: an installed skill is current at the next start, and works offline", PATIENCE, async (context) => {
  const { lead, home } = await joined(context, CLAUDE_CODE);
  await home.skilltree("install", "tree-rings");
  writeRings(lead, "Second edition.");
  await lead.skilltree("update");
  const use: Move = () => ({ tool: "Skill", input: { skill: "tree-rings" } });

  assert.match((await ask(home, CLAUDE_CODE, "hello", [use])).last, /Second edition/);

  await lead.killServers();
  const { first, last } = await ask(home, CLAUDE_CODE, TASK, [use, routing(CLAUDE_CODE)]);
  assert.doesNotMatch(first, /Skilltree suggests/);
  assert.match(last, /Second edition/);
  assert.match(last, /teamError/);
});

test("claude-code: over HTTP it proposes under its key's label", PATIENCE, async (context) => {
  const { lead, home, key } = await leadAndTeammate(context, CLAUDE_CODE);
  const add = ["mcp", "add", "--scope", "user", "--transport", "http", "skilltree", await lead.serve()];
  await home.succeed("claude", [...add, "--header", `Authorization: Bearer ${key}`]);
  const files = [{ path: "references/rings.md", content: "Count the dark bands.\n" }];
  const propose: Move = (sent) => ({
    tool: CLAUDE_CODE.tool("propose_skill_update"),
    input: { id: "tree-rings", expectedRevision: field(sent, "revision"), files, message: "Shorter" },
  });

  await ask(home, CLAUDE_CODE, TASK, [routing(CLAUDE_CODE), propose], ["--allowedTools", "mcp__skilltree"]);

  assert.match(await lead.skilltree("proposal", "list"), /open .* Teammate.* Shorter/);
});

async function withMarketplace(context: TestContext, agent: Agent) {
  const { lead, home } = await leadAndTeammate(context, agent);
  await lead.skilltree("bundle", "create", "forest", "tree-rings");
  const market = join(lead.folder, "market");
  await lead.skilltree("export", market, "--marketplace");
  return { lead, home, market };
}

test("claude-code installs from an exported marketplace, and gets its update", PATIENCE, async (context) => {
  const { lead, home, market } = await withMarketplace(context, CLAUDE_CODE);
  await home.succeed("claude", ["plugin", "validate", market]);
  await home.succeed("claude", ["plugin", "marketplace", "add", market]);
  await home.succeed("claude", ["plugin", "install", "forest@skilltree"]);
  const use: Move = () => ({ tool: "Skill", input: { skill: "forest:tree-rings" } });
  assert.match((await ask(home, CLAUDE_CODE, TASK, [use])).last, /First edition/);

  writeRings(lead, "Second edition.");
  await lead.skilltree("update");
  await lead.skilltree("export", market, "--marketplace");
  await home.succeed("claude", ["plugin", "update", "forest@skilltree"]);
  assert.match((await ask(home, CLAUDE_CODE, TASK, [use])).last, /Second edition/);
});

test("codex installs from an exported marketplace", PATIENCE, async (context) => {
  const { home, market } = await withMarketplace(context, CODEX);
  await home.succeed("codex", ["plugin", "marketplace", "add", market]);
  await home.succeed("codex", ["plugin", "add", "forest@skilltree"]);
  assert.match((await ask(home, CODEX, TASK, [], ["-cfeatures.plugins=true"])).first, /forest:tree-rings/);
});

test("`skills` installs from an exported marketplace", PATIENCE, async (context) => {
  const { home, market } = await withMarketplace(context, CLAUDE_CODE);
  const add = ["add", market, "--skill", "tree-rings", "--agent", "claude-code", "--global", "--yes"];
  await home.succeed("skills", add, { DISABLE_TELEMETRY: "1" });
  assert.ok(existsSync(join(home.folder, ".claude/skills/tree-rings/references/rings.md")));
});
