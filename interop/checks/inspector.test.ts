// MCP Inspector, which checks digests, frontmatter and the portability of schemas.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { TOKEN } from "../support/home.ts";
import { FIT_SKILLS, homeWithManySkills } from "../support/library.ts";

const home = await homeWithManySkills();
const url = await home.serve();
after(() => home.remove());
await home.skilltree("profile", "create", "writer", "--scope", "all", "--allow", "create,update,archive,propose");
const writer = JSON.parse(await home.skilltree("key", "create", "writer", "--json")) as { key: string };

for (const era of ["legacy", "modern"]) {
  const inspect = (key: string, ...args: string[]) => {
    const connection = ["--cli", url, "--header", `Authorization: Bearer ${key}`, "--stored-auth-only"];
    return home.succeed("mcp-inspector", [...connection, "--protocol-era", era, ...args]);
  };

  test(`--verify accepts every skill (${era})`, async () => {
    const reports = await inspect(TOKEN, "--method", "skills/list", "--verify");
    assert.equal(reports.trim().split("\n").length, FIT_SKILLS);
  });

  test(`--strict accepts the tools of readers and writers (${era})`, async () => {
    assert.match(await inspect(writer.key, "--method", "tools/list", "--strict"), /route_query.*publish_skill/s);
  });
}
