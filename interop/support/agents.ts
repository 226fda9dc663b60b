// The real Claude Code, Codex and Gemini CLI, each run once without a terminal, with a made-up key.

import assert from "node:assert/strict";
import { Home } from "./home.ts";
import { type Call, type Move, withModel } from "./model.ts";

export interface Agent {
  /** As Skilltree names it. */
  name: string;
  skills: string;
  /** The files that `setup` may change. */
  settings: string[];
  command(address: string, task: string, flags: string[]): [string, string[]];
  /** One of Skilltree's tools. */
  tool(name: string): string;
  read(path: string): Call;
  shell(line: string): Call;
  /** What a user without a terminal passes for the shell, as they would for a native skill's script. */
  shellFlags: string[];
  /** Stands for the user's answer where the agent asks them to review a hook. */
  hookFlags: string[];
}

export const CLAUDE_CODE: Agent = {
  name: "claude-code",
  skills: ".claude/skills",
  settings: [".claude/settings.json"],
  command: (_, task, flags) => ["claude", ["-p", task, ...flags]],
  tool: (name) => `mcp__skilltree__${name}`,
  read: (path) => ({ tool: "Read", input: { file_path: path } }),
  shell: (line) => ({ tool: "Bash", input: { command: line } }),
  shellFlags: ["--allowedTools", "Bash"],
  hookFlags: [],
};

export const CODEX: Agent = {
  name: "codex",
  skills: ".agents/skills",
  settings: [".codex/config.toml", ".codex/hooks.json"],
  command: (address, task, flags) => {
    const provider = `{name='stand-in',base_url='${address}/v1',env_key='MADE_UP_KEY',wire_api='responses'}`;
    const off = ["analytics.enabled", "feedback.enabled", "features.plugins", "features.apps"];
    const settings = ["model_provider='local'", `model_providers.local=${provider}`, ...off.map((it) => `${it}=false`)];
    return ["codex", ["exec", ...settings.map((setting) => `-c${setting}`), ...flags, task]];
  },
  tool: (name) => `mcp__skilltree__${name}`,
  read: (path) => ({ tool: "exec_command", input: { cmd: `cat '${path}'` } }),
  shell: (line) => ({ tool: "exec_command", input: { cmd: line } }),
  shellFlags: [],
  hookFlags: ["--dangerously-bypass-hook-trust"],
};

export const GEMINI: Agent = {
  name: "gemini",
  skills: ".gemini/skills",
  settings: [".gemini/settings.json", ".gemini/policies/skilltree.toml"],
  command: (_, task, flags) => ["gemini", ["-m", "gemini-2.5-pro", "-p", task, ...flags]],
  tool: (name) => `mcp_skilltree_${name}`,
  read: (path) => ({ tool: "read_file", input: { file_path: path } }),
  shell: (line) => ({ tool: "run_shell_command", input: { command: line } }),
  shellFlags: ["--allowed-tools", "run_shell_command"],
  hookFlags: [],
};

export const AGENTS = [CLAUDE_CODE, CODEX, GEMINI];

const GEMINI_SETTINGS = `{
  // Written by hand
  "security": { "auth": { "selectedType": "gemini-api-key" } },
  "privacy": { "usageStatisticsEnabled": false },
  "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false }
}
`;

/** A home in which one agent has been used, with settings of the user's own and a repository to work in. */
export async function homeWith(agent: Agent): Promise<Home> {
  const home = new Home();
  const settings: Record<string, string> = {
    "claude-code": '{\n    "permissions": {\n        "allow": []\n    }\n}\n',
    codex: "# Written by hand\ncheck_for_update_on_startup = false\n",
    gemini: GEMINI_SETTINGS,
  };
  home.write(agent.settings[0] as string, settings[agent.name] as string);
  Object.assign(home.env, {
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_ERROR_REPORTING: "1",
    DISABLE_TELEMETRY: "1",
    ENABLE_CLAUDEAI_MCP_SERVERS: "false",
    GEMINI_CLI_TRUST_WORKSPACE: "true",
  });
  await home.succeed("git", ["init", "--quiet", "project"]);
  return home;
}

/** The requests that the agent sends for one prompt. The last holds the results of all the moves. */
export async function ask(home: Home, agent: Agent, task: string, moves: Move[] = [], flags: string[] = []) {
  let said = "";
  const requests = await withModel(moves, async (address) => {
    const keys = { ANTHROPIC_API_KEY: "made-up", GEMINI_API_KEY: "made-up", MADE_UP_KEY: "made-up" };
    const env = { ...keys, ANTHROPIC_BASE_URL: address, GOOGLE_GEMINI_BASE_URL: address };
    said = (await home.run(...agent.command(address, task, flags), env, "project")).output;
  });
  assert.equal(requests.length, moves.length + 1, said);
  return { first: requests[0] as string, last: requests.at(-1) as string, said };
}

/** The last value of a field in the JSON of a tool's result, however often that was quoted on its way. */
export function field(request: string, name: string): string {
  const values = [...request.matchAll(new RegExp(`\\\\"${name}\\\\+":\\\\+"([^\\\\"]+)`, "g"))];
  return values.at(-1)?.[1] ?? assert.fail(`no result has \`${name}\`: ${request.slice(-1500)}`);
}
