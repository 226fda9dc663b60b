// The official TypeScript client, over every transport and in both generations of the protocol.

import assert from "node:assert/strict";
import { after, type TestContext, test } from "node:test";
import { Client, SSEClientTransport, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { SkillsClient } from "@modelcontextprotocol/client/ext/skills";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { BEARER, BINARY } from "../support/home.ts";
import { FIT_SKILLS, homeWithManySkills } from "../support/library.ts";

type Transport = Parameters<Client["connect"]>[0];
const PATIENCE = { timeout: 120_000 };
const LISTS = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true };

const home = await homeWithManySkills();
const url = await home.serve();
after(() => home.remove());

const stdio = (args: string[], env = {}) =>
  new StdioClientTransport({
    command: BINARY,
    args: ["--stdio", ...args],
    env: { ...home.env, ...env },
    cwd: home.folder,
  });

async function newKey(profile: string): Promise<string> {
  return (JSON.parse(await home.skilltree("key", "create", profile, "--json")) as { key: string }).key;
}

const transports: Record<string, (profile: string) => Promise<Transport>> = {
  stdio: async (profile) => stdio(["--profile", profile]),
  bridge: async (profile) => stdio(["--server", url], { SKILL_TREE_TOKEN: await newKey(profile) }),
  http: async (profile) => {
    const headers = { Authorization: `Bearer ${await newKey(profile)}` };
    return new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
  },
};

async function connect(context: TestContext, era: string, transport: Transport): Promise<Client> {
  const options = era === "modern" ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
  const client = new Client({ name: "interop", version: "1.0.0" }, options);
  context.after(() => client.close());
  await client.connect(transport);
  return client;
}

for (const [way, open] of Object.entries(transports)) {
  for (const era of ["legacy", "modern"]) {
    test(`tools, prompts and skills (${way}, ${era})`, PATIENCE, async (context) => {
      const client = await connect(context, era, await open("reader"));
      const { tools } = await client.listTools();
      const bytes = Buffer.byteLength(JSON.stringify(tools) + client.getInstructions());
      assert.ok(bytes <= 6_000, `${bytes} bytes of tools and instructions`);
      assert.match(
        JSON.stringify(await client.callTool({ name: "get_skill", arguments: { id: "bad-yaml" } })),
        /breaks/,
      );
      const prompt = await client.getPrompt({ name: "use_skill", arguments: { id: "atlas" } });
      assert.match(JSON.stringify(prompt.messages), /name: atlas/);

      const skills = new SkillsClient(client);
      const listing = await skills.list();
      assert.equal(listing.skills.length, FIT_SKILLS);
      for (const { uri } of listing.skills.filter(({ uri }) => !uri.includes("filler"))) {
        const { skill } = await skills.get(uri);
        assert.ok(skill.resources !== "dynamic");
        // The client refuses a file whose size or digest is not the listed one.
        for (const file of skill.resources) await skills.read(skill, file.uri);
      }
    });

    if (way === "http" && era === "legacy") continue;
    test(`notices of another process's changes (${way}, ${era})`, PATIENCE, async (context) => {
      const profile = `${way}-${era}`;
      await home.skilltree("profile", "create", profile, "--skill", "atlas");
      const client = await connect(context, era, await open(profile));
      const heard = (list: "tools" | "prompts" | "resources") =>
        new Promise((resolve) => client.setNotificationHandler(`notifications/${list}/list_changed`, resolve));
      const notices = [heard("tools"), heard("prompts"), heard("resources")];
      if (era === "modern") await client.listen(LISTS);
      assert.equal((await client.listPrompts()).prompts.length, 2);

      await home.skilltree("profile", "add", profile, "--skill", "crlf", "--allow", "propose");
      await Promise.all(notices);
      assert.equal((await client.listPrompts()).prompts.length, 3);
      assert.ok((await client.listTools()).tools.some(({ name }) => name === "propose_skill_update"));
    });
  }
}

for (const era of ["legacy", "modern"]) {
  test(`a subscribed file is announced when its skill changes (stdio, ${era})`, PATIENCE, async (context) => {
    const uri = "skill://filler-0/SKILL.md";
    const client = await connect(context, era, stdio([]));
    const updated = new Promise((resolve) =>
      client.setNotificationHandler("notifications/resources/updated", ({ params }) => resolve(params.uri)),
    );
    await (era === "modern" ? client.listen({ resourceSubscriptions: [uri] }) : client.subscribeResource({ uri }));
    await client.readResource({ uri });
    home.skill("skills/filler-0", "filler-0", "", `Changed for ${era} clients.`);
    await home.skilltree("import", "skills");
    assert.equal(await updated, uri);
  });
}

test("a folder's skills are tools (sse)", PATIENCE, async (context) => {
  home.skill("served/greet", "greet", "", "Wave first.");
  const stream = await home.serve(["folder", "served", "--transport", "sse"]);
  const transport = new SSEClientTransport(new URL(stream), { requestInit: { headers: BEARER } });
  const client = await connect(context, "legacy", transport);
  assert.ok((await client.listTools()).tools.some(({ name }) => name === "greet"));
  assert.match(
    JSON.stringify(await client.callTool({ name: "greet", arguments: { task: "Say hello" } })),
    /Wave first/,
  );
});
