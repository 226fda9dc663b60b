// What else reaches a model through the real agents: permissions, prompts, installed copies and workflows.

import assert from "node:assert/strict";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { AGENTS, type Agent, ask, CLAUDE_CODE, CODEX, field, GEMINI, homeWith } from "../support/agents.ts";
import { type Home, TOKEN } from "../support/home.ts";
import type { Move } from "../support/model.ts";

const PATIENCE = { timeout: 300_000 };

async function scratch(context: TestContext, agent: Agent): Promise<Home> {
  const home = await homeWith(agent);
  context.after(() => home.remove());
  return home;
}

const calling = (agent: Agent, tool: string, input: Record<string, unknown>): Move => {
  return () => ({ tool: agent.tool(tool), input });
};

test("`claude mcp list` connects after `skilltree connect claude-code`", PATIENCE, async (context) => {
  const home = await scratch(context, CLAUDE_CODE);
  await home.skilltree("connect", "claude-code");
  assert.match(await home.succeed("claude", ["mcp", "list"]), /^skilltree: .* Connected$/m);
});

for (const agent of [CLAUDE_CODE, GEMINI]) {
  test(`${agent.name}: \`connect\` permits reading, and nothing wider`, PATIENCE, async (context) => {
    const home = await scratch(context, agent);
    await home.skilltree("profile", "create", "writer", "--scope", "all", "--allow", "archive");
    await home.skilltree("connect", agent.name, "--profile", "writer");
    home.write("data/private.txt", "Not for agents");
    const moves: Move[] = [
      calling(agent, "route_query", { query: "write the release notes for version 2", load: true }),
      (sent) =>
        calling(agent, "archive_skill", { id: "release-notes", expectedRevision: field(sent, "revision") })(sent),
      () => agent.read(join(home.folder, "data/private.txt")),
    ];
    const { last } = await ask(home, agent, "hello", moves);
    assert.match(last, /name: release-notes/);
    assert.doesNotMatch(last, /Not for agents/);
    assert.equal(JSON.parse(await home.skilltree("show", "release-notes", "--json")).state, "active");
  });

  test(`${agent.name}: the pasted line for HTTP leaves the key in its variable`, PATIENCE, async (context) => {
    const home = await scratch(context, agent);
    const [program] = agent.command("", "", []);
    // biome-ignore lint/suspicious/noTemplateCurlyInString: the agent reads this variable.
    const header = "Authorization: Bearer ${SKILL_TREE_TOKEN}";
    const add = ["mcp", "add", "--scope", "user", "--transport", "http", "skilltree", await home.serve()];
    await home.succeed(program, [...add, "--header", header]);
    assert.match(
      (await home.run(program, ["mcp", "list"], { SKILL_TREE_TOKEN: TOKEN })).output,
      /skilltree.* Connected/,
    );
  });
}

for (const [agent, typed] of [
  [CLAUDE_CODE, "/mcp__skilltree__use_skill greet my two aunts"],
  [GEMINI, "/use_skill greet my two aunts"],
  [GEMINI, "/greet my two aunts"],
] as const) {
  test(`${agent.name}: \`${typed}\` brings the skill and every word`, PATIENCE, async (context) => {
    const home = await scratch(context, agent);
    home.skill("skills/greet", "greet", "", "Wave at $ARGUMENTS.");
    await home.skilltree("import", "skills");
    await home.skilltree("connect", agent.name);
    const { first } = await ask(home, agent, typed);
    assert.match(first, /my two aunts/);
    assert.match(first, /Wave at (my two aunts|\[what the user typed in <command-args> above\])\./);
  });
}

for (const agent of AGENTS) {
  test(`${agent.name}: an installed copy loads, whatever its frontmatter lacked`, PATIENCE, async (context) => {
    const home = await scratch(context, agent);
    home.write("skills/bare-text/SKILL.md", "Sweep the porch.\n");
    home.write("skills/no-name/SKILL.md", "---\ndescription: Rake the leaves.\n---\nRake.\n");
    home.write("skills/lower-case/skill.md", "\ufeff---\nname: lower-case\ndescription: Mow the lawn.\n---\nMow.\n");
    await home.skilltree("install", "skills", "--agent", agent.name);
    const { first } = await ask(home, agent, "hello");
    for (const name of ["bare-text", "no-name", "lower-case"]) assert.ok(first.includes(name), `${name} is not listed`);
  });
}

test("gemini: beside Codex, it finds no skill twice", PATIENCE, async (context) => {
  const home = await scratch(context, GEMINI);
  for (const name of ["gemini", "codex"]) await home.skilltree("connect", name);
  await home.skilltree("install", "plan-trip", "--agent", "gemini,codex");
  const { first, said } = await ask(home, GEMINI, "hello");
  assert.match(first, /<name>plan-trip<\/name>/);
  assert.doesNotMatch(said, /conflict|overrid/i);
});

test("codex: long instructions arrive uncut, and it passes our settings on", PATIENCE, async (context) => {
  const home = await scratch(context, CODEX);
  const lines = Array.from({ length: 400 }, (_, number) => `Step ${number}: say "next" and go on.`);
  home.skill("skills/long", "long", "", lines.join("\n"));
  await home.skilltree("import", "skills");
  await home.skilltree("connect", "codex");
  const moves: Move[] = [
    calling(CODEX, "get_skill", { id: "long" }),
    (sent) => calling(CODEX, "get_skill", { id: "long", cursor: field(sent, "nextCursor") })(sent),
    calling(CODEX, "route_query", { query: "say next", detail: "full" }),
  ];
  const { last } = await ask(home, CODEX, "hello", moves);
  for (const number of lines.keys()) assert.ok(last.includes(`Step ${number}: say`), `step ${number} is missing`);
  assert.match(field(last, "wordsAlone"), /off/);
});

test("codex: it takes a workflow's step, and reports it", PATIENCE, async (context) => {
  const home = await scratch(context, CODEX);
  const nodes = [{ id: "edit", skill: "copy-edit", tool: "codex" }];
  home.write("flow.json", JSON.stringify({ version: 1, name: "polish", description: "Polish", nodes, edges: [] }));
  await home.skilltree("workflow", "import", "flow.json");
  await home.skilltree("setup", "--yes");
  const report = { step: "edit", outcome: "completed", summary: "Two commas were added." };
  const { last } = await ask(home, CODEX, "run the polish workflow", [
    calling(CODEX, "start_run", { workflow: "polish", tool: "codex" }),
    (sent) => CODEX.read(`${field(sent, "folder")}/SKILL.md`),
    (sent) => calling(CODEX, "report_run_step", { run: field(sent, "run"), ...report })(sent),
  ]);
  assert.match(last, /\\"output\\":\\"---\\+nname: copy-edit/);
  const run = JSON.parse(await home.skilltree("workflow", "run", field(last, "run"), "--json"));
  assert.deepEqual(
    run.events.map((event: { type: string }) => event.type),
    ["started", "taken", "completed"],
  );
});
