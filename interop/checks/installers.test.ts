// What the real `skills` installer leaves behind, and what Skilltree makes of it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Home } from "../support/home.ts";
import { Repository } from "../support/repository.ts";

const PLACES = [
  { name: "globally", flags: ["--global"], folder: "", lock: ".agents/.skill-lock.json" },
  { name: "in a project", flags: [], folder: "shop", lock: "shop/skills-lock.json" },
];

for (const { name, flags, folder, lock } of PLACES) {
  test(`a skill that \`skills\` installed ${name} is updated from its repository`, async (context) => {
    const home = new Home();
    context.after(() => home.remove());
    home.write("shop/README.md", "");
    const repository = new Repository(home);
    await repository.commit(["roses", "tulips"], "First edition.");
    const add = ["add", repository.address, "--skill", "roses", "--agent", "claude-code", "codex", "--yes", ...flags];
    const added = await home.run("skills", add, { DISABLE_TELEMETRY: "1" }, folder);
    assert.equal(added.status, 0, added.output);
    const written = readFileSync(join(home.folder, lock));
    await home.skilltree("scan", "--import", "--project", "shop");
    await repository.commit(["roses", "tulips"], "Second edition.");

    const report = JSON.parse(await home.skilltree("update", "--json"));

    assert.deepEqual([report.added, report.updated], [[], ["roses"]]);
    assert.match(await home.skilltree("show", "roses"), /Second edition/);
    assert.deepEqual(readFileSync(join(home.folder, lock)), written);
  });
}
