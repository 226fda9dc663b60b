// A scratch home with a library in it. Every program runs there, with nothing of the caller's environment.

import assert from "node:assert/strict";
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";

export const BINARY = process.env.SKILL_TREE_BINARY ?? join(import.meta.dirname, "../../target/debug/skilltree");
export const TOKEN = "interop-token";
export const BEARER = { Authorization: `Bearer ${TOKEN}` };
const PACKAGES = join(import.meta.dirname, "../node_modules/.bin");
const PATIENCE_MS = 120_000;

export interface Outcome {
  status: number | string;
  stdout: string;
  /** Both streams, to show when a check fails. */
  output: string;
}

export class Home {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "skilltree-interop-")));
  readonly env: Record<string, string> = {
    HOME: this.folder,
    USERPROFILE: this.folder,
    PATH: [PACKAGES, dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter),
    NO_COLOR: "1",
    SKILL_TREE_DATA_DIR: join(this.folder, "data"),
    SKILL_TREE_MODEL: "off",
  };
  private readonly servers: ChildProcess[] = [];

  write(path: string, content: string | Uint8Array): void {
    mkdirSync(dirname(join(this.folder, path)), { recursive: true });
    writeFileSync(join(this.folder, path), content);
  }

  skill(folder: string, name: string, more = "", body = "Follow the steps."): void {
    this.write(`${folder}/SKILL.md`, `---\nname: ${name}\ndescription: Use for ${name} work.\n${more}---\n${body}\n`);
  }

  run(program: string, args: string[], env: Record<string, string> = {}, folder = ""): Promise<Outcome> {
    const cwd = join(this.folder, folder);
    const options = { cwd, env: { ...this.env, ...env }, timeout: PATIENCE_MS, maxBuffer: 1 << 26 };
    return new Promise((resolve) => {
      const child = execFile(program, args, options, (error, stdout, stderr) =>
        resolve({ status: error ? (error.code ?? error.message) : 0, stdout, output: stdout + stderr }),
      );
      child.stdin?.end();
    });
  }

  /** The standard output of a program that must succeed. */
  async succeed(program: string, args: string[], env: Record<string, string> = {}): Promise<string> {
    const { status, stdout, output } = await this.run(program, args, env);
    assert.equal(status, 0, `${program} ${args.join(" ")}\n${output}`);
    return stdout;
  }

  skilltree(...args: string[]): Promise<string> {
    return this.succeed(BINARY, args);
  }

  /** Starts a server on a free port, and gives the address of its MCP endpoint. */
  async serve(args = ["serve", "--no-open"]): Promise<string> {
    const server = spawn(BINARY, [...args, "--port", "0", "--json"], {
      cwd: this.folder,
      env: { ...this.env, SKILL_TREE_TOKEN: TOKEN },
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.servers.push(server);
    for await (const line of createInterface(server.stdout)) {
      return (JSON.parse(line) as { mcp: string }).mcp;
    }
    throw new Error(`skilltree ${args.join(" ")} ended before it was ready`);
  }

  /** Gives them no chance to tidy up. */
  async killServers(): Promise<void> {
    const running = this.servers.splice(0).filter((server) => server.kill("SIGKILL"));
    await Promise.all(running.map((server) => once(server, "exit")));
  }

  async remove(): Promise<void> {
    await this.killServers();
    // A daily backup is finished even after the server that started it has stopped.
    await rm(this.folder, { recursive: true, force: true, maxRetries: 10 });
  }
}
