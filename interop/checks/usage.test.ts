// `skilltree usage`, on the transcripts that the real agents write.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { AGENTS, type Agent, ask, CLAUDE_CODE, CODEX, GEMINI, homeWith } from "../support/agents.ts";
import type { Home } from "../support/home.ts";
import type { Move } from "../support/model.ts";

const PATIENCE = { timeout: 600_000 };
const SKILLS: Record<string, string> = {
  "tree-rings": "Count a trunk's rings to tell its age.",
  "brew-tea": "Brew a pot of green tea.",
  "mend-socks": "Darn the holes in wool socks.",
};
const MISSED = "darn the holes in my wool socks, zebrafinch";

interface Usage {
  skills: { id: string; uses: number; lastUsed: string | null; agents: { agent: string; native: number }[] }[];
  notInLibrary: unknown[];
  missed?: { searched: number; prompts: { id: string; prompt: string; skillId: string; agent: string }[] };
}

async function usage(home: Home, ...flags: string[]): Promise<Usage> {
  return JSON.parse(await home.skilltree("usage", ...flags, "--json"));
}

function counts({ skills }: Usage): Record<string, number> {
  return Object.fromEntries(skills.map(({ id, uses }) => [id, uses]));
}

/** How the agent's model loads an installed skill. */
function loadNatively(home: Home, agent: Agent, name: string): Move {
  if (agent === CLAUDE_CODE) return () => ({ tool: "Skill", input: { skill: name } });
  if (agent === GEMINI) return () => ({ tool: "activate_skill", input: { name } });
  return () => agent.read(join(home.folder, agent.skills, name, "SKILL.md"));
}

function dataFolderHas(home: Home, text: string): boolean {
  const entries = readdirSync(join(home.folder, "data"), { recursive: true, withFileTypes: true });
  return entries.some((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text));
}

for (const agent of AGENTS) {
  test(`${agent.name}: its transcripts tell which skills it used, and which it missed`, PATIENCE, async (context) => {
    const home = await homeWith(agent);
    context.after(() => home.remove());
    for (const [name, description] of Object.entries(SKILLS)) {
      home.write(`${agent.skills}/${name}/SKILL.md`, `---\nname: ${name}\ndescription: ${description}\n---\nSteps.\n`);
    }
    await home.skilltree("import", agent.skills);
    const flags = agent === GEMINI ? ["--allowed-tools", "activate_skill"] : [];
    const [rings, started] = [loadNatively(home, agent, "tree-rings"), Date.now()];
    await ask(home, agent, "count the rings of this trunk", [rings, loadNatively(home, agent, "no-such-skill")], flags);
    await ask(home, agent, MISSED);
    // Without a terminal, Gemini CLI loads nothing for a typed name.
    await ask(home, agent, `${agent === CODEX ? "$" : "/"}brew-tea for two people`);
    const typed = agent === GEMINI ? 0 : 1;

    const counted = agent === CLAUDE_CODE ? 1 : 0;
    assert.deepEqual(counts(await usage(home)), { "tree-rings": counted, "brew-tea": counted, "mend-socks": 0 });
    const read = await usage(home, "--transcripts");
    assert.deepEqual(counts(read), { "tree-rings": 1, "brew-tea": typed, "mend-socks": 0 });
    assert.deepEqual(read.notInLibrary, []);
    const used = read.skills.find(({ id }) => id === "tree-rings");
    assert.equal(used?.agents[0]?.agent, agent.name);
    assert.ok(Date.parse(used?.lastUsed ?? "") >= started);

    // Claude Code's counters must not stand in for its transcripts.
    await ask(home, agent, "and the rings of that trunk", [rings], flags);
    home.write(".claude.json", "{}");
    assert.deepEqual(counts(await usage(home)), { "tree-rings": 2, "brew-tea": typed, "mend-socks": 0 });

    const prompts = (await usage(home, "--missed")).missed?.prompts ?? [];
    assert.deepEqual(
      prompts.map((it) => [it.prompt, it.skillId, it.agent]),
      [[MISSED, "mend-socks", agent.name]],
    );
    assert.ok(!dataFolderHas(home, "zebrafinch"));
    assert.match(await home.skilltree("usage", "--test", prompts[0]?.id ?? ""), /zebrafinch" should go to mend-socks/);
  });

  test(
    `${agent.name}: a skill that Skilltree handed over counts once, and was not missed`,
    PATIENCE,
    async (context) => {
      const home = await homeWith(agent);
      context.after(() => home.remove());
      home.write(
        "skills/mend-socks/SKILL.md",
        `---\nname: mend-socks\ndescription: ${SKILLS["mend-socks"]}\n---\nDarn.\n`,
      );
      await home.skilltree("import", "skills");
      await home.skilltree("connect", agent.name);
      await ask(home, agent, MISSED, [() => ({ tool: agent.tool("get_skill"), input: { id: "mend-socks" } })]);

      const read = await usage(home, "--transcripts", "--missed");
      assert.deepEqual(counts(read), { "mend-socks": 1 });
      assert.deepEqual([read.skills[0]?.agents[0]?.agent, read.missed], [agent.name, { searched: 1, prompts: [] }]);
    },
  );
}
