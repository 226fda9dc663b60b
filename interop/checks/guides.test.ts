// The guides in docs/guides, followed command by command in an empty home.
//
// In a `console` block, a line that starts with `$ ` is a command, along with its here-document, and the other lines are
// its output. There, `…` stands for any text within a line, and a line that is only `…` for any number of lines.
// A command must succeed, unless the guide goes on to show its status with `echo $?`.

import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { test } from "node:test";
import { BINARY, Home } from "../support/home.ts";

const GUIDES = join(import.meta.dirname, "../../docs/guides");
const SHOW_STATUS = "echo $?";
/** Ends a command's output with its status, and leaves that status for the next command. */
const END = "status=$?; printf '\\0%s\\0' $status; (exit $status)";

interface Step {
  command: string;
  shown: string;
}

function stepsOf(guide: string): Step[] {
  const blocks = [...guide.matchAll(/^```console\n(.*?)^```$/gms)].map(([, block = ""]) => block);
  return blocks.flatMap((block) => {
    assert.match(block, /^\$ /, "a console block must start with a command");
    const steps = block.matchAll(/^\$ (.*<<'EOF'\n(?:.*\n)*?EOF|.*)\n((?:(?!\$ ).*\n)*)/gm);
    return [...steps].map(([, command = "", shown = ""]) => ({ command, shown }));
  });
}

/** Blank lines and the width of a gap do not count, since columns are as wide as their longest value. */
function linesOf(text: string): string[] {
  const lines = text.split("\n").map((line) => line.trim().replace(/\s+/g, " "));
  return lines.filter(Boolean);
}

function isShown(output: string, shown: string): boolean {
  const pattern = (line: string) => line.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll("…", ".*");
  const lines = linesOf(shown).map((line) => (line === "…" ? "(?:.*\\n)*" : `${pattern(line)}\\n`));
  return new RegExp(`^${lines.join("")}$`).test([...linesOf(output), ""].join("\n"));
}

test("output must be what a guide shows, apart from what it leaves out", () => {
  assert(isShown("one  3f9a (1)\n\ntwo\nthree\n", "one … (1)\n…\n"));
  assert(!isShown("one\ntwo\n", "one\n"));
  assert(!isShown("one\ntwo\n", "o…o\n"));
  assert(!isShown("one", "o.e"));
  assert(!isShown("one", ""));
});

for (const name of readdirSync(GUIDES)) {
  const steps = stepsOf(readFileSync(join(GUIDES, name), "utf8"));
  if (steps.length === 0) continue;

  test(`${name} prints what it shows`, async (context) => {
    const home = new Home();
    context.after(() => home.remove());
    const programs = join(home.folder, ".local/bin");
    mkdirSync(programs, { recursive: true });
    symlinkSync(resolve(BINARY), join(programs, "skilltree"));

    // One shell runs them all, so that `cd` and variables last. The data folder is the default one, as a reader's is.
    const script = ["exec 2>&1", ...steps.flatMap(({ command }) => [command, END])].join("\n");
    const env = { PATH: [programs, "/usr/bin", "/bin"].join(delimiter), SKILL_TREE_DATA_DIR: "" };
    const results = (await home.run("sh", ["-c", script], env)).stdout.replaceAll(home.folder, "~").split("\0");

    for (const [index, { command, shown }] of steps.entries()) {
      const [output = "", status] = results.slice(2 * index);
      const story = `$ ${command}\nexited with ${status}, and printed:\n${output}\nThe guide shows:\n${shown}`;
      assert(status === "0" || steps[index + 1]?.command === SHOW_STATUS, story);
      assert(isShown(output, shown), story);
    }
  });
}
