// `skilltree setup`, judged by what the real agents then send to their model.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { AGENTS, type Agent, ask, field, GEMINI, homeWith } from "../support/agents.ts";
import type { Home } from "../support/home.ts";
import type { Move } from "../support/model.ts";

const PATIENCE = { timeout: 600_000 };
const TASK = "count the rings of this tree trunk to tell its age";
const MOST_BYTES = 10_000;

const VERBS = ["audit", "plan", "debug", "draft", "migrate", "profile", "review", "summarize", "tune", "deploy"];
const THINGS = ["invoice", "cluster", "survey", "schema", "campaign", "sensor", "contract", "pipeline", "lesson"];

/** Names of about 18 characters and descriptions of about 330, as published skills have on average. */
function addSkills(home: Home, agent: Agent, count: number): void {
  for (let number = 1; number < count; number++) {
    const [verb, thing] = [VERBS[number % VERBS.length], THINGS[number % THINGS.length]];
    const description = `Helps to ${verb} a ${thing} of kind ${number}. ${`Use when someone asks to ${verb} their ${thing}, or mentions its settings. `.repeat(4)}`;
    const name = `${verb}-${thing}-${number}`;
    home.write(`${agent.skills}/${name}/SKILL.md`, `---\nname: ${name}\ndescription: ${description}\n---\nSteps.\n`);
  }
  // biome-ignore lint/suspicious/noTemplateCurlyInString: Skilltree fills this variable in.
  const body = "Read `references/rings.md`, then run `sh ${CLAUDE_SKILL_DIR}/scripts/age.sh`.";
  const rings = `${agent.skills}/tree-rings`;
  home.write(
    `${rings}/SKILL.md`,
    `---\nname: tree-rings\ndescription: Count a trunk's rings to tell its age.\n---\n${body}\n`,
  );
  home.write(`${rings}/references/rings.md`, "One pale and one dark band make a year.\n");
  home.write(`${rings}/scripts/age.sh`, 'echo "The trunk is $((6 * 7)) years old"\n');
}

function settingsOf(home: Home, agent: Agent): (string | null)[] {
  const paths = agent.settings.map((path) => join(home.folder, path));
  return paths.map((path) => (existsSync(path) ? readFileSync(path, "utf8") : null));
}

for (const agent of AGENTS) {
  const firstRequest = async (home: Home) => (await ask(home, agent, TASK, [], agent.hookFlags)).first;
  const bytes = async (home: Home) => Buffer.byteLength(await firstRequest(home));

  test(`${agent.name}: 200 skills go on demand, still work, and come back`, PATIENCE, async (context) => {
    const home = await homeWith(agent);
    context.after(() => home.remove());
    const empty = await bytes(home);
    addSkills(home, agent, 200);
    const [before, settings] = [(await bytes(home)) - empty, settingsOf(home, agent)];

    const [report] = JSON.parse(await home.skilltree("setup", "--yes", "--json")).agents;
    const request = await firstRequest(home);
    const after = Buffer.byteLength(request) - empty;
    context.diagnostic(`${before} bytes before, ${after} after; estimated as ${JSON.stringify(report.context)}`);
    assert.ok(after <= 0.3 * before && after <= MOST_BYTES, `${before} bytes before, and ${after} after`);
    for (const [estimate, real] of [
      [report.context.beforeBytes, before],
      [report.context.afterBytes, after],
    ]) {
      assert.ok(Math.abs(estimate - real) <= Math.max(0.1 * real, 300), `estimated ${estimate}, but it is ${real}`);
    }
    assert.match(request, /Skilltree suggests `tree-rings` \(Count a trunk's rings/);

    const load: Move = () => ({ tool: agent.tool("get_skill"), input: { id: "tree-rings" } });
    const read: Move = (sent) => agent.read(`${field(sent, "folder")}/references/rings.md`);
    const { last } = await ask(home, agent, TASK, [load, read]);
    assert.ok(last.includes(`sh ${field(last, "folder")}/scripts/age.sh`), last.slice(-2000));
    assert.match(last, /One pale and one dark band/);
    // Gemini CLI asks before it runs a script that a tool's result names, so there the hook names the file itself.
    const suggested = (sent: string) => sent.match(/ at (\S+)\/SKILL\.md/)?.[1];
    const open: Move = (sent) => (agent === GEMINI ? agent.read(`${suggested(sent)}/SKILL.md`) : load(sent));
    const run: Move = (sent) => agent.shell(`sh ${suggested(sent) ?? field(sent, "folder")}/scripts/age.sh`);
    const ran = (await ask(home, agent, TASK, [open, run], agent.shellFlags)).last;
    assert.ok(ran.includes("The trunk is 42 years old"), ran.slice(0, 4000));
    if (agent === GEMINI) assert.doesNotMatch(ran, /<untrusted_context>[^<]*rings\.md/);
    assert.ok(Math.abs((await bytes(home)) - empty - after) < 100, "a loaded skill adds to later conversations");

    await home.skilltree("install", "tree-rings");
    assert.match((await ask(home, agent, "hello")).first, /tree-rings: \(file|Count a trunk's rings to tell its age/);

    await home.skilltree("setup", "--undo", "--yes");
    assert.deepEqual(settingsOf(home, agent), settings);
    assert.ok(Math.abs((await bytes(home)) - empty - before) < 300, "the skills did not all come back");
  });

  test(`${agent.name}: 1,763 skills cost no more than 10 kB`, PATIENCE, async (context) => {
    const home = await homeWith(agent);
    context.after(() => home.remove());
    const empty = await bytes(home);
    addSkills(home, agent, 1_763);
    await home.skilltree("setup", "--yes");
    const after = (await bytes(home)) - empty;
    context.diagnostic(`${after} bytes`);
    assert.ok(after <= MOST_BYTES, `${after} bytes`);
  });
}
