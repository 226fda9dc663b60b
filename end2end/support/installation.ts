// One Skilltree in a temporary home: its commands, its server, and agents that connect to it.

import { type ChildProcess, execFileSync, execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const BINARY: string = process.env.SKILL_TREE_BINARY ?? resolve("../target/debug/skilltree");

/** What a server prints when it is ready. */
export interface Started {
  url: string;
  mcp: string;
  signIn?: string;
  publicSignIn?: string;
  token?: string;
}

/** `modern` is revision 2026-07-28; `legacy` starts with `initialize`. */
export type Era = "modern" | "legacy";

export class Installation {
  readonly home: string = realpathSync(mkdtempSync(join(tmpdir(), "skilltree-story-")));
  readonly env: Record<string, string> = {
    HOME: this.home,
    SKILL_TREE_MODEL: "off",
    SKILL_TREE_DATA_DIR: join(this.home, "data"),
  };
  private server?: ChildProcess;
  private readonly clients: Client[] = [];

  /** Uses the real embedding model, from the cache that the Rust tests fill. */
  useModel(): void {
    this.env.SKILL_TREE_MODEL = "";
    this.env.SKILL_TREE_CACHE_DIR = process.env.SKILL_TREE_CACHE_DIR ?? resolve(BINARY, "../../tmp");
  }

  write(path: string, content: string | Uint8Array, mode = 0o644): void {
    mkdirSync(dirname(join(this.home, path)), { recursive: true });
    writeFileSync(join(this.home, path), content, { mode });
  }

  /** `more` is further lines of frontmatter. */
  writeSkill(folder: string, description: string, body = "Steps.", more = ""): void {
    const name = folder.split("/").at(-1);
    this.write(`${folder}/SKILL.md`, `---\nname: ${name}\ndescription: ${description}\n${more}---\n${body}\n`);
  }

  /** Imports a folder as a git repository, so that its skills count as a stranger's. */
  importAsRepository(folder: string): void {
    Object.assign(this.env, { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" });
    const author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
    for (const args of [["init"], ["add", "--all"], [...author, "commit", "--message=Add"]]) {
      execFileSync("git", args, { cwd: join(this.home, folder), env: this.env, stdio: "ignore" });
    }
    this.run("import", `${folder}/.git`);
  }

  /** Stops the server in its tracks, or lets it go on. */
  freeze(isFrozen: boolean): void {
    this.server?.kill(isFrozen ? "SIGSTOP" : "SIGCONT");
  }

  run<Result = unknown>(...args: string[]): Result {
    return JSON.parse(execFileSync(BINARY, [...args, "--json"], { env: this.env, cwd: this.home, encoding: "utf8" }));
  }

  /** Runs a command that a page shows, as a person would in a shell. */
  paste(command: string): void {
    execSync(command, { env: { ...this.env, PATH: dirname(BINARY) }, cwd: this.home, stdio: "pipe" });
  }

  async start(command: "serve" | "demo" = "serve", port = 0): Promise<Started> {
    const args = [command, "--port", String(port), "--no-open", "--json"];
    const server = spawn(BINARY, args, { env: this.env, cwd: this.home, stdio: ["ignore", "pipe", "inherit"] });
    this.server = server;
    for await (const line of createInterface(server.stdout)) {
      return JSON.parse(line);
    }
    throw new Error(`skilltree ${command} stopped before it was ready`);
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    this.freeze(false);
    if (this.server?.kill(signal)) {
      await once(this.server, "exit");
    }
    this.server = undefined;
  }

  agentOnStdio(era: Era, command = BINARY, args = ["--stdio"], env = this.env): Promise<Agent> {
    return this.connect(era, new StdioClientTransport({ command, args, env, cwd: this.home }));
  }

  agentOverBridge(era: Era, url: string, key: string): Promise<Agent> {
    return this.agentOnStdio(era, BINARY, ["--stdio", "--server", url], { ...this.env, SKILL_TREE_TOKEN: key });
  }

  agentOverHttp(era: Era, url: string, headers: Record<string, string>): Promise<Agent> {
    return this.connect(era, new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  }

  async remove(): Promise<void> {
    await Promise.all(this.clients.map((client) => client.close()));
    await this.stop();
    // A daily backup is finished even after the server that started it has stopped.
    await rm(this.home, { recursive: true, force: true, maxRetries: 10 });
  }

  private async connect(era: Era, transport: Parameters<Client["connect"]>[0]): Promise<Agent> {
    const options = era === "modern" ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
    const client = new Client({ name: "story-agent", version: "1.0.0" }, options);
    this.clients.push(client);
    await client.connect(transport);
    return new Agent(client);
  }
}

/** The official TypeScript client. */
export class Agent {
  constructor(readonly client: Client) {}

  async call<Result = Record<string, unknown>>(name: string, args: Record<string, unknown>): Promise<Result> {
    // The stories read results as a program does.
    const detail = ["route_query", "get_skill"].includes(name) ? { detail: "full" } : {};
    const result = await this.client.callTool({ name, arguments: { ...detail, ...args } });
    const [block] = result.content;
    if (result.isError || block?.type !== "text") {
      throw new Error(`${name} failed: ${JSON.stringify(result)}`);
    }
    return JSON.parse(block.text);
  }
}
