// What a newcomer does first, with a program that was installed from a package.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { Home } from "../support/home.ts";

const TASK = "my ferns are drying out, how often should they get a drink?";
const SKILL = "water-plants";

export interface Installation {
  home: Home;
  /** What the user types, up to Skilltree's own arguments. */
  command: string[];
  /** What runs a program of another platform. */
  emulator?: string[];
  /** The user's home folder, if the emulator has one of its own. */
  userHome?: string;
}

export async function doMainJob(installation: Installation): Promise<void> {
  const { home, command, emulator = [], userHome = home.folder } = installation;
  const [program = "", ...start] = [...emulator, ...command];
  const skilltree = (...args: string[]) => home.succeed(program, [...start, ...args]);
  const text = `---\nname: ${SKILL}\ndescription: Make a watering schedule for house plants.\n---\nAsk about the light.\n`;
  home.write(`skills/${SKILL}/SKILL.md`, text);
  home.write(`skills/${SKILL}/references/é light.md`, "North windows are dim.\n");
  home.skill("skills/file-taxes", "file-taxes");

  await skilltree("route", TASK);
  // So many changes are saved in a new word index, which replaces the open one.
  for (let number = 0; number < 20; number++) home.skill(`skills/filler-${number}`, `filler-${number}`);
  const imported = await home.run(program, [...start, "import", "skills"]);
  assert.ok(imported.status === 0 && !/warn/i.test(imported.output), imported.output);
  const route = JSON.parse(await skilltree("route", TASK, "--json"));
  assert.equal(route.wordsAlone, undefined, "the model was not used");
  assert.equal(route.candidates[0].id, SKILL);

  mkdirSync(join(home.folder, "project"));
  await skilltree("sync", "--project", "project", "--skill", SKILL, "--agent", "codex");
  assert.equal(readFileSync(join(home.folder, `project/.agents/skills/${SKILL}/SKILL.md`), "utf8"), text);
  await skilltree("sync", "--project", "project", "--check");

  await skilltree("backup", "create", "library.backup");
  await skilltree("backup", "restore", "library.backup", "--replace");

  mkdirSync(join(userHome, ".claude"), { recursive: true });
  await skilltree("setup", "--yes");
  assert.match(await skilltree("status"), /Claude Code: connected, with the hook/);
  await useAsAgent(installation);
  await visitWebsite(home, program, start);
}

/** Starts the command that `setup` wrote, as the agent would. */
export async function useAsAgent({ home, emulator = [], userHome = home.folder }: Installation): Promise<void> {
  const entry = JSON.parse(readFileSync(join(userHome, ".claude.json"), "utf8")).mcpServers.skilltree;
  assert.match(await loadOverStdio(home, [...emulator, entry.command, ...entry.args], SKILL), /Ask about the light/);
}

export async function loadOverStdio(home: Home, [command = "", ...args]: string[], id: string): Promise<string> {
  const client = new Client({ name: "packages", version: "1.0.0" });
  await client.connect(new StdioClientTransport({ command, args, env: home.env, cwd: home.folder }));
  try {
    const result = await client.callTool({ name: "get_skill", arguments: { id } });
    assert.ok(!result.isError, JSON.stringify(result));
    return JSON.stringify(result);
  } finally {
    await client.close();
  }
}

async function visitWebsite(home: Home, program: string, start: string[]): Promise<void> {
  const isWindows = process.platform === "win32";
  const server = spawn(program, [...start, "serve", "--no-open", "--port", "0", "--json"], {
    cwd: home.folder,
    env: home.env,
    stdio: ["ignore", "pipe", "inherit"],
    // `npx` and `uvx` start the program as a child, and the whole group must end.
    detached: !isWindows,
  });
  const ended = once(server, "close");
  try {
    const line = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
    assert.ok(!line.done, "the server ended before it was ready");
    const { url, signIn } = JSON.parse(line.value);
    const [cookie = ""] = (await fetch(signIn, { redirect: "manual" })).headers.getSetCookie()[0]?.split(";") ?? [];
    const get = (path: string) => fetch(url + path, { headers: { cookie } });
    assert.match(await (await get(`/skills/${SKILL}`)).text(), /Ask about the light/);
    const [client = ""] = (await (await get("/")).text()).match(/\/assets\/\w+\/client_bg\.wasm/) ?? [];
    assert.ok(WebAssembly.validate(await (await get(client)).arrayBuffer()), "the page has no client");
  } finally {
    if (isWindows) await home.run("taskkill", ["/pid", `${server.pid}`, "/t", "/f"]);
    else if (server.pid && server.exitCode === null) process.kill(-server.pid);
    await ended;
  }
}
