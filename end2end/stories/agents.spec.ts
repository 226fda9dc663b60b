import { createHash } from "node:crypto";
import type { Agent } from "../support/installation.ts";
import { agree, expect, hydrated, test } from "../support/story.ts";

const INSTRUCTIONS =
  "\ufeff---\r\nname: bonsai\r\ndescription: Prune and wire a bonsai tree\r\n---\r\nCaf\u00e9 \u{1f333}\r\n";
const PICTURE = Uint8Array.from({ length: 256 }, (_, byte) => byte);

for (const era of ["modern", "legacy"] as const) {
  test(`a ${era} client gets the same bytes over stdio and HTTP`, async ({ skilltree, site }) => {
    skilltree.write("skills/bonsai/SKILL.md", INSTRUCTIONS);
    skilltree.write("skills/bonsai/assets/shape.bin", PICTURE);
    skilltree.run("import", "skills");
    const { key } = skilltree.run<{ key: string }>("key", "create", "reader");
    const agents: Agent[] = [
      await skilltree.agentOnStdio(era),
      await skilltree.agentOverHttp(era, site.mcp, { Authorization: `Bearer ${key}` }),
    ];

    for (const agent of agents) {
      expect(agent.client.getInstructions()?.slice(0, 250)).toContain("route_query");
      expect((await agent.client.listTools()).tools.map((tool) => tool.name)).toContain("route_query");
      const { selectedSkill: id } = await agent.call("route_query", { query: "prune my bonsai tree" });
      expect((await agent.call("get_skill", { id })).instructions).toBe(INSTRUCTIONS);
      expect(await agent.call("get_skill_file", { id, path: "assets/shape.bin" })).toMatchObject({
        encoding: "base64",
        content: Buffer.from(PICTURE).toString("base64"),
        sha256: createHash("sha256").update(PICTURE).digest("hex"),
      });
      const { contents } = await agent.client.readResource({ uri: `skill-tree://skills/${id}` });
      expect(contents).toMatchObject([{ text: INSTRUCTIONS }]);
    }
  });
}

test("an agent's work shows in the activity, and survives a restart", async ({ page, skilltree, site }) => {
  await page.getByRole("navigation", { name: "Pages" }).getByRole("link", { name: "Activity" }).click();
  const agent = await skilltree.agentOnStdio("legacy");
  await agent.call("route_query", { query: "the nightly build went red after yesterday's merge", load: true });
  const report = { skillId: "trace-failing-build", outcome: "completed", summary: "A stale lock file", agent: "codex" };
  await agent.call("report_skill_activity", report);

  const events = page.locator(".timeline > li");
  const expected = [
    /Routed to trace-failing-build.*Build \d+% → Debugging \d+% → trace-failing-build \d+%/,
    /Handed off trace-failing-build.*story-agent · stdio/,
    /Reported completed trace-failing-build.*codex's own report, not verified.*A stale lock file/,
  ];
  await expect(events).toHaveText(expected);
  await events.first().locator("summary").click();
  await expect(events.first().getByText("None fits")).toBeVisible();

  await page.goto("about:blank");
  await skilltree.stop();
  await skilltree.start("serve", Number(new URL(site.url).port));
  await page.goto(`${site.url}/activity`);
  await hydrated(page);
  await expect(events).toHaveText(expected);
  await page.getByRole("link", { name: "Handoffs" }).click();
  await expect(events).toHaveCount(1);
});

test("the Agents page's configuration works as shown, and its key is shown once", async ({ page, skilltree, site }) => {
  await page.goto(`${site.url}/connect`);
  await page.getByRole("button", { name: "Create a read-only key" }).click();
  await expect(page.getByRole("status")).toContainText("skt_");
  await hydrated(page);
  const snippets = await page.locator("details", { hasText: ".cursor/mcp.json" }).locator("code").allTextContents();
  const [stdio, http] = snippets.map((text) => JSON.parse(text).mcpServers.skilltree);

  const overHttp = await skilltree.agentOverHttp("modern", http.url, http.headers);
  for (const agent of [
    await skilltree.agentOnStdio("legacy", stdio.command, stdio.args, { SKILL_TREE_MODEL: "off" }),
    overHttp,
  ]) {
    await agent.call("get_skill", { id: "plan-trip" });
  }
  expect(skilltree.run<{ events: unknown[] }>("activity", "--type", "handoff").events).toHaveLength(2);

  await page.reload();
  await hydrated(page);
  expect(await page.content()).not.toContain("skt_");
  await page.getByRole("button", { name: /^Revoke key/ }).click();
  await agree(page, "Revoke");
  await expect(page.getByRole("heading", { name: "Keys" })).toBeHidden();
  await expect(overHttp.call("list_skills", {})).rejects.toThrow();
});

test("a signed-out visitor is told to run skilltree open", async ({ page, skilltree, site: _, complaints }) => {
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page.getByRole("main")).toContainText("skilltree open");
  await page.goto(skilltree.run<{ signIn: string }>("open", "--no-open").signIn);
  await expect(page.getByRole("status")).toHaveText("24 skills in 6 categories");
  expect(complaints.splice(0).filter((complaint) => !complaint.includes("401"))).toEqual([]);
});
