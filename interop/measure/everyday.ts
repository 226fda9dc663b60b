// Times five everyday jobs beside the `skills` installer, each in a fresh home, and prints a Markdown table.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY, Home } from "../support/home.ts";
import { Repository } from "../support/repository.ts";

const ROUNDS = 9;
const NAMES = Array.from({ length: Number(process.argv[2] ?? 20) }, (_, number) => `skill-${number}`);
const COPY = ".claude/skills/skill-1/SKILL.md";
const JOBS = ["Install two skills", "List", "Update", "Edit", "Remove"] as const;

type Job = (typeof JOBS)[number];
/** The commands that do each job, if the tool has it. */
type Commands = (address: string) => Partial<Record<Job, string[][]>>;

const CHOICE = ["--skill", "skill-0", "--skill", "skill-1", "--agent", "claude-code", "--yes"];
const TOOLS: [string, Commands][] = [
  [
    BINARY,
    (address) => ({
      "Install two skills": [["install", address, ...CHOICE]],
      List: [["list"]],
      Update: [["update"], ["sync", "--update"]],
      Edit: [["edit", "skill-1"]],
      Remove: [["remove", "skill-1", "--yes"]],
    }),
  ],
  [
    "skills",
    (address) => ({
      "Install two skills": [["add", address, ...CHOICE, "--global"]],
      List: [["list", "--global"]],
      Update: [["update", "--global", "--yes"]],
      Remove: [["remove", "skill-1", "--global", "--yes"]],
    }),
  ],
];

/** What the installed copy must say after each job. */
const OUTCOMES: Partial<Record<Job, RegExp>> = { "Install two skills": /First/, Update: /Second/, Edit: /Third/ };

async function round(program: string, commands: Commands): Promise<Map<Job, number>> {
  const [home, times] = [new Home(), new Map<Job, number>()];
  const repository = new Repository(home);
  await repository.commit(NAMES, "First edition.");
  const env: Record<string, string> = { DISABLE_TELEMETRY: "1", EDITOR: "sed -i s/Second/Third/" };
  const cache = process.env.SKILL_TREE_CACHE_DIR;
  if (cache) {
    delete home.env.SKILL_TREE_MODEL;
    env.SKILL_TREE_CACHE_DIR = cache;
  }
  // The library exists before the first job, as it does on every day but the first.
  await home.succeed(program, ["list"], env);
  for (const job of JOBS) {
    const lines = commands(repository.address)[job];
    if (!lines) continue;
    if (job === "Update") await repository.commit(NAMES, "Second edition.");
    const started = performance.now();
    for (const args of lines) await home.succeed(program, args, env);
    times.set(job, performance.now() - started);
    const outcome = OUTCOMES[job];
    if (outcome) assert.match(readFileSync(join(home.folder, COPY), "utf8"), outcome, `${program}: ${job}`);
  }
  assert.ok(!existsSync(join(home.folder, COPY)));
  await home.remove();
  return times;
}

const rounds: Map<Job, number>[][] = TOOLS.map(() => []);
for (let count = 0; count < ROUNDS; count++) {
  for (const [place, [program, commands]] of TOOLS.entries()) rounds[place]?.push(await round(program, commands));
}
console.log("| Job, in ms | Skilltree | `skills` | Times as fast |\n| --- | --- | --- | --- |");
for (const job of JOBS) {
  const [ours, theirs] = rounds.map((all) => all.flatMap((it) => it.get(job) ?? []).sort((a, b) => a - b)[ROUNDS >> 1]);
  const ratio = ours && theirs ? (theirs / ours).toFixed(1) : "";
  console.log(`| ${job} | ${ours?.toFixed(0)} | ${theirs?.toFixed(0) ?? ""} | ${ratio} |`);
}
