import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { agree, expect, fromMenu, hydrated, test } from "../support/story.ts";

const bonsai = (body: string): string => `---\nname: bonsai\ndescription: Prune a bonsai tree\n---\n${body}\n`;

async function follow(page: Page, name: string): Promise<void> {
  await hydrated(page);
  await page.getByRole("link", { name, exact: true }).click();
}

async function save(page: Page, button: string | RegExp, skill: string): Promise<void> {
  await page.getByRole("button", { name: button, exact: true }).click();
  await page.waitForURL(`**/skills/${skill}`);
  await hydrated(page);
}

test("a skill is edited, meets a conflict, is restored, granted, proposed to, and its key revoked", async ({
  page,
  skilltree,
  site,
}) => {
  skilltree.write("bonsai/SKILL.md", bonsai("Prune in spring."));
  const first = skilltree.run<{ revision: string }>("publish", "bonsai", "--expect", "new").revision;
  await page.goto(`${site.url}/skills/bonsai`);
  await follow(page, "Edit");
  const text = page.getByRole("textbox", { name: "Text of the file" });
  await text.fill(bonsai("Prune in autumn."));
  await page.getByRole("textbox", { name: "Message" }).fill("Prune later");

  skilltree.write("bonsai/SKILL.md", bonsai("Prune in winter."));
  skilltree.write("bonsai/tools.md", "Shears");
  // The header counts again once the page has learned of the change.
  const heard = page.waitForRequest("**/api/count_proposals");
  skilltree.run("publish", "bonsai", "--expect", first, "-m", "Prune when dormant");
  await heard;
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(page.getByRole("alert")).toContainText("Prune when dormant");
  const overlap = page.getByRole("region", { name: "Overlapping lines" });
  await expect(overlap.locator("del")).toHaveText("-Prune in winter.");
  await expect(overlap.locator("ins")).toHaveText("+Prune in autumn.");
  await expect(text).toHaveValue(bonsai("Prune in autumn."));
  await save(page, /^Save mine over/, "bonsai");
  await expect(page.getByRole("article")).toContainText("Prune in autumn.");
  await expect(page.getByRole("link", { name: "tools.md" })).toBeVisible();

  await page.getByRole("link", { name: "History" }).click();
  const revisions = page.getByRole("complementary", { name: "Revisions" }).getByRole("listitem");
  await page.getByLabel("From").selectOption(first);
  await page.getByRole("button", { name: "Compare" }).click();
  await expect(page.locator("ins")).toHaveText(["+Prune in autumn.", "+Shears"]);
  await revisions.getByText("Created").click();
  await page.getByRole("link", { name: "Browse its files" }).click();
  await expect(page.getByRole("article")).toContainText("Prune in spring.");
  await page.getByRole("link", { name: "History" }).click();
  await page.getByRole("button", { name: `Restore ${first.slice(0, 7)}` }).click();
  await expect(revisions).toHaveText([/^Restored.*current/, /^Prune later/, /^Prune when dormant/, /^Created/]);

  await fromMenu(page, "Access");
  await page.getByRole("link", { name: "New profile" }).click();
  await page.getByLabel("Name").fill("gardener");
  await page.getByRole("searchbox").fill("bonsai");
  await page.getByRole("button", { name: "+ bonsai" }).click();
  await page.getByLabel("propose changes").check();
  await page.getByRole("button", { name: "Save profile" }).click();
  await page.getByRole("combobox", { name: "Profile" }).selectOption("gardener");
  await page.getByLabel("Label").fill("Greenhouse");
  await page.getByLabel("Expires").selectOption("In 30 days");
  await page.getByRole("button", { name: "Create key" }).click();
  const key = await page.getByRole("status").locator("code").textContent();
  await hydrated(page);

  const agent = await skilltree.agentOverHttp("modern", site.mcp, { Authorization: `Bearer ${key}` });
  const bridged = await skilltree.agentOverBridge("legacy", site.url, key ?? "");
  for (const client of [agent, bridged]) {
    const tools = (await client.client.listTools()).tools.map((tool) => tool.name);
    expect([tools.includes("propose_skill_update"), tools.includes("publish_skill")]).toEqual([true, false]);
    expect(await client.call("list_skills", {})).toMatchObject({ total: 1, skills: [{ revision: first }] });
    await expect(client.call("get_skill", { id: "plan-trip" })).rejects.toThrow("there is no skill");
  }
  for (const message of ["Wire the branches", "Water daily"]) {
    const files = [{ path: "SKILL.md", content: bonsai(`${message}.`) }];
    await agent.call("propose_skill_update", { id: "bonsai", expectedRevision: first, files, message });
  }

  await page.getByRole("link", { name: "2 proposals" }).click();
  await page.getByRole("link", { name: "Wire the branches" }).click();
  await expect(page.locator("ins")).toHaveText("+Wire the branches.");
  expect((await agent.call("get_skill", { id: "bonsai" })).revision).toBe(first);
  await page.getByRole("button", { name: "Accept" }).click();
  // The other one changes the same line, so it goes back to its author, and no longer waits for the owner.
  await expect(page.getByRole("banner").getByRole("link", { name: /^\d+ proposal/ })).toBeHidden();
  await fromMenu(page, "Proposals");
  expect((await agent.call("get_skill", { id: "bonsai" })).instructions).toBe(bonsai("Wire the branches."));
  await page.getByRole("link", { name: "Water daily" }).click();
  await expect(page.getByRole("main")).toContainText("This proposal is stale");
  await expect(page.getByRole("button", { name: "Accept" })).toBeHidden();
  await page.getByRole("button", { name: "Reject" }).click();
  await agree(page, "Reject");
  await expect(page.getByText("It was rejected by")).toBeVisible();
  await page.getByText("Did this revision leak a secret?").click();
  await page.getByRole("button", { name: /^Purge/ }).click();
  await expect(page.getByRole("listitem")).toHaveText([/^Wire the branches/]);

  await fromMenu(page, "Access");
  await expect(page.getByRole("listitem").filter({ hasText: "Greenhouse" })).toContainText(/last used.*valid until/);
  await page.getByRole("button", { name: /^Revoke key/ }).click();
  await agree(page, "Revoke");
  await expect(page.getByRole("main").getByText("Greenhouse")).toBeHidden();
  await expect(agent.call("list_skills", {})).rejects.toThrow();
  await expect(bridged.call("list_skills", {})).rejects.toThrow("revoked");
});

test("a skill is created from the template, with problems shown while typing", async ({ page, site: _ }) => {
  await page.getByLabel("More").click();
  await follow(page, "New skill");
  const [text, problems] = [page.getByLabel("Text of the file"), page.getByRole("region", { name: "Problems" })];
  await expect(problems).toContainText("meets the specification");
  await text.fill("---\nname: My Bonsai\n---\n# Pruning\n</textarea><img src=x>");
  await expect(problems.getByRole("listitem")).toHaveText([/No description/, /name is not valid/]);
  await page.getByRole("button", { name: "Preview" }).click();
  await expect(page.getByRole("heading", { name: "Pruning" })).toBeVisible();
  await expect(page.locator("img")).toHaveCount(0);
  await page.getByRole("button", { name: "Write" }).click();
  await text.fill(bonsai("Prune."));

  const asked = page.waitForEvent("dialog").then((dialog) => dialog.dismiss().then(() => dialog.type()));
  await page.getByRole("link", { name: "Activity" }).click({ noWaitAfter: true });
  expect(await asked).toBe("confirm");
  const askedAgain = page.waitForEvent("dialog").then((dialog) => dialog.dismiss());
  await page.evaluate("history.back()");
  await askedAgain;
  await expect(text).toHaveValue(bonsai("Prune."));
  await save(page, "Create skill", "bonsai");

  await page.getByRole("button", { name: "Archive", exact: true }).click();
  await expect(page.getByText("agents do not get it")).toBeVisible();
  await fromMenu(page, "Archived skills");
  await page.getByRole("button", { name: "Unarchive" }).click();
  await expect(page.getByText("None of your skills is archived.")).toBeVisible();
});

test("saving keeps the bytes that were not edited", async ({ page, skilltree, site }) => {
  const original = `\ufeff${bonsai("Prune.").replaceAll("\n", "\r\n")}`;
  const picture = Buffer.from(Uint8Array.from({ length: 2_000_000 }, (_, place) => place % 251));
  skilltree.write("bonsai/SKILL.md", original);
  skilltree.write("bonsai/run.sh", "#!/bin/sh\r\necho one\n", 0o755);
  skilltree.write("bonsai/old.md", "Old");
  skilltree.run("import", "bonsai");
  await page.goto(`${site.url}/skills/bonsai/edit`);
  await hydrated(page);
  const text = page.getByLabel("Text of the file");
  await text.fill(bonsai("Prune.\nWire."));
  await page.getByRole("button", { name: "old.md" }).click();
  await page.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("button", { name: "run.sh" }).click();
  await expect(text).toHaveValue("#!/bin/sh\necho one\n");
  await text.fill("#!/bin/sh\necho two\n");
  await page.getByLabel("Path of the open file").fill("scripts/run.sh");
  await page.getByRole("button", { name: "Rename" }).click();
  await page.getByLabel("Path of a new file").fill("../notes.md");
  await page.getByRole("button", { name: "Add", exact: true }).click();
  await expect(page.getByRole("alert")).toContainText(".. part");
  await page.getByLabel("Path of a new file").fill("assets/notes.md");
  await page.getByRole("button", { name: "Add", exact: true }).click();
  await text.fill("Notes");
  await page.getByLabel("Upload").setInputFiles({ name: "shape.bin", mimeType: "image/png", buffer: picture });
  await expect(page.getByRole("button", { name: "assets/shape.bin" })).toBeVisible();
  await save(page, "Save", "bonsai");

  skilltree.run("fetch", "bonsai", "--to", "copy");
  const path = (name: string): string => join(skilltree.home, "copy", name);
  expect(readFileSync(path("SKILL.md"), "utf8")).toBe(`${original}Wire.\r\n`);
  expect(readFileSync(path("scripts/run.sh"), "utf8")).toBe("#!/bin/sh\r\necho two\n");
  expect(statSync(path("scripts/run.sh")).mode & 0o100).toBe(0o100);
  expect(readFileSync(path("assets/shape.bin")).equals(picture)).toBe(true);
  expect(skilltree.run<{ files: unknown[] }>("show", "bonsai").files).toHaveLength(4);

  await page.getByRole("link", { name: "History" }).click();
  await page.getByRole("complementary", { name: "Revisions" }).getByText("Imported").click();
  await page.getByText("Did this revision leak a secret?").click();
  await page.getByRole("button", { name: /^Purge/ }).click();
  await expect(page.getByRole("status")).toContainText("erasing 3 files");
  await expect(page.getByRole("complementary")).toContainText("purged");
});

test.describe("without scripts", () => {
  test.use({ javaScriptEnabled: false });

  test("a bundle and a profile are made and changed", async ({ page, skilltree, site }) => {
    await page.goto(`${site.url}/access/bundle`);
    await page.getByLabel("Name").fill("writing");
    await page.getByRole("textbox", { name: "Skills" }).fill("copy-edit, release-notes");
    await page.getByRole("button", { name: "Save bundle" }).click();
    await page.getByRole("link", { name: "New profile" }).click();
    await page.getByLabel("Name").fill("editor");
    for (const choice of ["writing", "Life", "update skills"]) {
      await page.getByRole("checkbox", { name: choice }).check();
    }
    await page.getByRole("button", { name: "Save profile" }).click();
    await page.getByRole("link", { name: "editor" }).click();
    await page.getByRole("checkbox", { name: "update skills" }).uncheck();
    await page.getByRole("button", { name: "Save profile" }).click();
    await page.waitForURL("**/access");
    const profile = { bundles: ["writing"], categories: ["life"], permissions: [], scope: null };
    expect(skilltree.run("profile", "show", "editor")).toMatchObject(profile);
  });
});
