// Each package of `cargo xtask dist`, installed from its file in an empty home. No package index is asked.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { type TestContext, test } from "node:test";
import { Home } from "../support/home.ts";
import { doMainJob, loadOverStdio, useAsAgent } from "./job.ts";
import { prepareWine } from "./wine.ts";

const { SKILL_TREE_DIST: DIST = "", PYTHON_INSTALLERS = "", ZIG_PYTHON = "" } = process.env;
const IS_WINDOWS = process.platform === "win32";
const EXE = IS_WINDOWS ? ".exe" : "";
const OS = { win32: "windows", darwin: "macos" }[process.platform as string] ?? "linux";
const ARCH = process.arch === "x64" ? "x86_64" : "aarch64";
const WHEEL_TAG = { windows: "win_amd64", macos: `macosx.*${ARCH.replace("aarch", "arm")}` }[OS] ?? `linux.*${ARCH}`;
/** What downloading the model and starting a program on Windows need. */
const INHERITED = /^(SKILL_TREE_CACHE_DIR|HF_ENDPOINT|\w+_PROXY|SSL_CERT_\w+|SYSTEMROOT|COMSPEC|PATHEXT)$/i;

function packageFile(pattern: string): string {
  const name = readdirSync(DIST).find((name) => new RegExp(`^${pattern}$`).test(name));
  assert.ok(name, `${DIST} has no ${pattern}`);
  return join(DIST, name);
}

const npmPackages = () =>
  ["\\d.*", `${process.platform}-${process.arch}-.*`].map((name) => packageFile(`skilltree-${name}\\.tgz`));
const wheel = () => packageFile(`.*${WHEEL_TAG}\\.whl`);
const python = (program: string) => join(PYTHON_INSTALLERS, program + EXE);

/** On Windows, npm's commands are batch files, which need a shell. */
const batch = (...command: string[]) => (IS_WINDOWS ? ["cmd", "/c", ...command] : command);

function emptyHome(context: TestContext): Home {
  const home = new Home();
  context.after(() => home.remove());
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  Object.assign(home.env, Object.fromEntries(inherited), { SKILL_TREE_MODEL: "", SKILL_TREE_DATA_DIR: "" });
  Object.assign(home.env, { npm_config_offline: "true", npm_config_cache: join(home.folder, "npm-cache") });
  Object.assign(home.env, {
    UV_OFFLINE: "1",
    UV_PYTHON: python("python"),
    UV_CACHE_DIR: join(home.folder, "uv-cache"),
  });
  if (IS_WINDOWS) {
    Object.assign(home.env, { APPDATA: join(home.folder, "roaming"), LOCALAPPDATA: join(home.folder, "local") });
    home.env.PATH = [dirname(process.execPath), join(process.env.SystemRoot ?? "", "System32")].join(delimiter);
  }
  return home;
}

async function succeed(home: Home, [program = "", ...args]: string[]): Promise<void> {
  await home.succeed(program, args);
}

/** Gives the folder that the archive holds. */
async function unpack(home: Home, arch: string, os: string): Promise<string> {
  const file = packageFile(`skilltree-.*-${arch}-${os}\\.(tar\\.gz|zip)`);
  await succeed(home, [python("python"), "-m", os === "windows" ? "zipfile" : "tarfile", "--extract", file, "."]);
  const folder = join(home.folder, readdirSync(home.folder).find((name) => name.startsWith("skilltree-")) ?? "");
  assert.ok(existsSync(join(folder, "THIRD-PARTY-NOTICES.txt")));
  return folder;
}

test("the archive, and its agent once the folder is deleted", async (context) => {
  const home = emptyHome(context);
  const folder = await unpack(home, ARCH, OS);
  const installation = { home, command: [join(folder, `skilltree${EXE}`)] };
  await doMainJob(installation);
  rmSync(folder, { recursive: true });
  await useAsAgent(installation);
});

test("npx, and its agent once the cache is emptied", async (context) => {
  const home = emptyHome(context);
  const installation = { home, command: batch("npx", "--yes", `file:${npmPackages()[1]}`) };
  await doMainJob(installation);
  rmSync(join(home.folder, "npm-cache"), { recursive: true });
  await useAsAgent(installation);
});

test("npm install, and its agent once that Node is removed", async (context) => {
  const home = emptyHome(context);
  const prefix = join(home.folder, "node");
  await succeed(home, batch("npm", "install", "--global", "--omit=optional", "--prefix", prefix, ...npmPackages()));
  const installation = { home, command: batch(join(prefix, IS_WINDOWS ? "skilltree.cmd" : "bin/skilltree")) };
  await doMainJob(installation);
  const [launcher = "", ...start] = installation.command;
  assert.equal((await home.run(launcher, [...start, "--no-such-flag"])).status, 2);
  rmSync(prefix, { recursive: true });
  await useAsAgent(installation);
});

test("uvx, and its agent once the cache is emptied", async (context) => {
  const home = emptyHome(context);
  const installation = { home, command: [python("uvx"), "--from", wheel(), "skilltree"] };
  await doMainJob(installation);
  await succeed(home, [python("uv"), "cache", "clean"]);
  await useAsAgent(installation);
});

test("pipx, and its agent once the package is installed again", async (context) => {
  const home = emptyHome(context);
  const programs = join(home.folder, "bin");
  Object.assign(home.env, { PIPX_HOME: join(home.folder, "pipx"), PIPX_BIN_DIR: programs, PIP_NO_INDEX: "1" });
  const install = [python("pipx"), "install", "--force", wheel()];
  await succeed(home, install);
  const installation = { home, command: [join(programs, `skilltree${EXE}`)] };
  await doMainJob(installation);
  await succeed(home, install);
  await useAsAgent(installation);
});

test("the MCP bundle, started as its manifest says", async (context) => {
  const home = emptyHome(context);
  const [mcpb, folder] = [join(import.meta.dirname, "../node_modules/.bin/mcpb"), join(home.folder, "extension")];
  await succeed(home, batch(mcpb, "unpack", packageFile(`.*-${ARCH}-${OS}\\.mcpb`), folder));
  const { command, args } = JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8")).server.mcp_config;
  const program = command.replace(/\$\{__dirname\}/, folder);
  assert.match(await loadOverStdio(home, [program, ...args], "plan-trip"), /itinerary/);
});

if (ZIG_PYTHON) {
  test("the ARM64 archive, under QEMU", async (context) => {
    const home = emptyHome(context);
    const command = [join(await unpack(home, "aarch64", "linux"), "skilltree")];
    await doMainJob({ home, command, emulator: ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"] });
  });

  test("the Windows archive, under Wine", async (context) => {
    const home = emptyHome(context);
    const [folder, userHome] = [await unpack(home, "x86_64", "windows"), await prepareWine(home, ZIG_PYTHON)];
    const installation = { home, command: [join(folder, "skilltree.exe")], emulator: ["wine"], userHome };
    try {
      await doMainJob(installation);
      rmSync(folder, { recursive: true });
      await useAsAgent(installation);
    } finally {
      await home.run("wineserver", ["--kill"]);
    }
  });
}
