#!/usr/bin/env node
// Starts the program from the package for this platform, which npm installs along with this one.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { isatty } from "node:tty";

/** @returns {string} */
function findProgram() {
  const name = `skilltree-${process.platform}-${process.arch}`;
  try {
    return createRequire(import.meta.url).resolve(`${name}/skilltree${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    console.error(`error: the package ${name}, which has the program for this platform, is not installed`);
    console.error("hint: install it beside this package, or build Skilltree from its source");
    process.exit(1);
  }
}

const child = spawn(findProgram(), process.argv.slice(2), { stdio: "inherit" });
process.on("SIGTERM", () => child.kill("SIGTERM"));
process.on("SIGHUP", () => child.kill("SIGHUP"));
// A terminal sends Ctrl-C to the program too.
process.on("SIGINT", () => isatty(0) || child.kill("SIGINT"));
child.on("error", (error) => {
  console.error(`error: Skilltree cannot be started: ${error.message}`);
  process.exit(1);
});
child.on("exit", (status, signal) => process.exit(signal ? 128 + constants.signals[signal] : status));
