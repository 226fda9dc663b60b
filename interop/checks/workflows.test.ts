// Two official TypeScript clients, as two tools, finish one run. The server is killed twice on the way.

import assert from "node:assert/strict";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { BINARY, Home } from "../support/home.ts";

const SHIP_NOTES = join(import.meta.dirname, "../../examples/workflows/ship-notes.json");
const PATIENCE = { timeout: 120_000 };

interface Brief {
  run: string;
  status: string;
  next: string;
  runs: { id: string }[];
  skill?: { id: string; instructions: string };
  step?: { id: string; resumed: boolean; constraints?: string; handoff: unknown[]; artifacts: unknown[] };
}

/** A new client each time, which remembers nothing. Claude speaks the older protocol, and Codex the newer. */
async function connect(context: TestContext, tool: string, url: string, key: string) {
  const options = tool === "codex" ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
  const client = new Client({ name: tool, version: "1.0.0" }, options);
  context.after(() => client.close());
  const headers = { Authorization: `Bearer ${key}` };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  return async (name: string, args: Record<string, unknown>): Promise<Brief> => {
    const { content, isError } = await client.callTool({ name, arguments: args });
    assert(content[0]?.type === "text" && !isError, JSON.stringify(content));
    return JSON.parse(content[0].text);
  };
}

test("a run crosses tools and outlives its server", PATIENCE, async (context) => {
  const home = new Home();
  context.after(() => home.remove());
  await home.skilltree("workflow", "import", SHIP_NOTES);
  const keyFor = async (skill: string): Promise<string> => {
    await home.skilltree("profile", "create", skill, "--skill", "ship-notes", "--skill", skill, "--allow", "run");
    return JSON.parse(await home.skilltree("key", "create", skill, "--json")).key;
  };
  const [claudeKey, codexKey] = [await keyFor("release-notes"), await keyFor("copy-edit")];

  let claude = await connect(context, "claude", await home.serve(), claudeKey);
  const { run, step } = await claude("start_run", { workflow: "ship-notes", tool: "claude", input: "For 2.0" });
  assert.equal(step?.constraints, "Under 300 words");

  await home.killServers();
  claude = await connect(context, "claude", await home.serve(), claudeKey);
  assert.equal((await claude("get_run_step", { run, tool: "claude" })).step, undefined);
  const resumed = await claude("get_run_step", { run, tool: "claude", resume: true });
  assert.deepEqual([resumed.step?.id, resumed.step?.resumed, resumed.skill?.id], ["draft", true, "release-notes"]);
  const artifacts = [{ path: "NOTES.md", summary: "The draft" }];
  const report = { run, step: "draft", attempt: 1, outcome: "completed", summary: "Drafted.", artifacts };
  assert.equal((await claude("report_run_step", report)).status, "waiting");

  await home.killServers();
  const url = await home.serve();
  claude = await connect(context, "claude", url, claudeKey);
  assert.match((await claude("report_run_step", report)).next, /nothing changed/);
  const codex = await connect(context, "codex", url, codexKey);
  assert.equal((await codex("list_workflows", {})).runs[0]?.id, run);
  assert.equal((await codex("get_run_step", { run, tool: "codex" })).step, undefined);
  await assert.rejects(codex("update_run", { run, action: "confirm", note: "Yes" }), /only the library's owner/);

  await home.skilltree("workflow", "release", run);
  assert.match((await claude("get_run_step", { run, tool: "claude" })).next, /is for Codex/);
  const review = await codex("get_run_step", { run, tool: "codex" });
  assert.deepEqual(review.step?.handoff, [{ step: "draft", summary: "Drafted." }]);
  assert.deepEqual(review.step?.artifacts, artifacts);
  const last = await codex("report_run_step", { run, step: "review", outcome: "completed", summary: "Edited." });
  assert.equal(last.status, "completed");

  const { events } = JSON.parse(await home.skilltree("workflow", "run", run, "--json"));
  const types = events.map((event: { type: string }) => event.type);
  assert.deepEqual(types, ["started", "taken", "resumed", "completed", "released", "taken", "completed"]);
});

test("a connected client hears when the run tools appear", PATIENCE, async (context) => {
  const home = new Home();
  const client = new Client({ name: "claude", version: "1.0.0" });
  context.after(() => client.close().then(() => home.remove()));
  const heard = new Promise((resolve) => client.setNotificationHandler("notifications/tools/list_changed", resolve));
  await client.connect(
    new StdioClientTransport({ command: BINARY, args: ["--stdio"], env: home.env, cwd: home.folder }),
  );
  const canRun = async () => (await client.listTools()).tools.some((tool) => tool.name === "start_run");
  assert(!(await canRun()));
  await home.skilltree("workflow", "import", SHIP_NOTES);
  await heard;
  assert(await canRun());
});
