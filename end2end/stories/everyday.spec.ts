// Merging, adopting and removing, as a person does them on the website.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Installation } from "../support/installation.ts";
import { agree, expect, notice, test, visit } from "../support/story.ts";

const TEXT = "---\nname: bonsai\ndescription: Prune a bonsai tree\n---\nFirst.\n\nSecond.\n\nThird.\n";
const COPY = ".claude/skills/bonsai/SKILL.md";

interface Shown {
  revision: string;
  instructions: string;
}

function installBonsai(skilltree: Installation): void {
  skilltree.write("skills/bonsai/SKILL.md", TEXT);
  skilltree.run("install", "skills", "--agent", "claude-code");
}

function shown(skilltree: Installation): Shown {
  return skilltree.run<Shown>("show", "bonsai");
}

/** Publishes or proposes a change from the command line. */
function send(skilltree: Installation, command: string, old: string, replacement: string): { id: string } {
  const { revision, instructions } = shown(skilltree);
  skilltree.write("draft/bonsai/SKILL.md", instructions.replace(old, replacement));
  return skilltree.run(command, "draft/bonsai", "--expect", revision, "-m", `Says ${replacement}`);
}

test("the editor merges with a newer revision, and shows only the lines that overlap", async ({
  page,
  skilltree,
  site,
}) => {
  installBonsai(skilltree);
  const text = page.locator("textarea").first();
  await visit(page, `${site.url}/skills/bonsai/edit`);
  await text.fill(TEXT.replace("Third", "Three"));
  send(skilltree, "publish", "First", "One");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(page.getByRole("main")).toContainText("It was merged with revision");
  const merged = TEXT.replace("Third", "Three").replace("First", "One");
  expect([shown(skilltree).instructions, readFileSync(join(skilltree.home, COPY), "utf8")]).toEqual([merged, merged]);

  await visit(page, `${site.url}/skills/bonsai/edit`);
  await text.fill(merged.replace("One", "Mine").replace("Three", "Last"));
  send(skilltree, "publish", "One", "Theirs");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(page.getByRole("region", { name: "Overlapping lines" }).locator("ins, del")).toHaveText([
    "-Theirs.",
    "+Mine.",
  ]);
});

test("accepting one proposal leaves another acceptable, unless they overlap", async ({ page, skilltree, site }) => {
  installBonsai(skilltree);
  const first = send(skilltree, "propose", "First", "One");
  const apart = send(skilltree, "propose", "Third", "Three");
  const overlapping = send(skilltree, "propose", "First", "Other");
  for (const { id } of [first, apart]) {
    await visit(page, `${site.url}/proposals?id=${id}`);
    await page.getByRole("button", { name: "Accept" }).click();
    await expect(notice(page)).toContainText("Accepted");
  }
  expect(shown(skilltree).instructions).toContain("One.\n\nSecond.\n\nThree.");

  await visit(page, `${site.url}/proposals?id=${overlapping.id}`);
  await expect(page.getByRole("region", { name: "Overlapping lines" })).toContainText("+Other.");
  await expect(page.getByRole("button", { name: "Accept" })).toBeHidden();
});

test("an update's preview shows its lines, and the update keeps an edit", async ({ page, skilltree, site }) => {
  installBonsai(skilltree);
  send(skilltree, "publish", "First", "One");
  skilltree.write("skills/bonsai/SKILL.md", TEXT.replace("Third", "Three"));
  await visit(page, `${site.url}/add`);
  await page.getByRole("button", { name: "Update all" }).click();
  await expect(page.locator("ins, del")).toHaveText(["-Third.", "+Three."]);
  await expect(page.getByText("To merge with your edits")).toBeVisible();
  await page.getByRole("button", { name: /^Import/ }).click();
  await expect(page.getByText("Merged with your edits")).toBeVisible();
  expect(shown(skilltree).instructions).toContain("One.\n\nSecond.\n\nThree.");
});

test("an edit in an installed copy is taken in from the Agents page", async ({ page, skilltree, site }) => {
  installBonsai(skilltree);
  skilltree.write(COPY, TEXT.replace("Second", "Two"));
  await visit(page, `${site.url}/connect`);
  await page.getByRole("button", { name: "Take the edit of bonsai in" }).click();
  await expect(page.getByRole("main")).toContainText("1 skill synced globally: all as locked.");
  expect(shown(skilltree).instructions).toContain("Two.");
});

test("a folder that is named on the Agents page gets skills from the table", async ({ page, skilltree, site }) => {
  await visit(page, `${site.url}/connect`);
  await page.getByText("Name another folder").click();
  await page.getByLabel("Name", { exact: true }).fill("mine");
  await page.getByLabel("Its folder of skills").fill("~/own/skills");
  await page.getByRole("button", { name: "Add", exact: true }).click();
  await expect(page.getByRole("list", { name: "Other agents" })).toContainText(join(skilltree.home, "own/skills"));

  await visit(page, `${site.url}/skills?q=plan-trip`);
  await page.getByRole("checkbox", { name: "Select plan-trip" }).check();
  await page.getByLabel("Action").selectOption("install");
  await page.getByRole("button", { name: "Apply" }).click();
  await expect(page.locator('td[data-label="mine"]')).toHaveText("installed");
  expect(existsSync(join(skilltree.home, "own/skills/plan-trip/SKILL.md"))).toBe(true);
});

test("a skill is removed after a look at what that affects", async ({ page, skilltree, site }) => {
  installBonsai(skilltree);
  skilltree.run("bundle", "create", "garden", "bonsai");
  await visit(page, `${site.url}/skills`);
  await page.getByRole("checkbox", { name: "Select bonsai" }).check();
  await page.getByLabel("Action").selectOption("remove");
  await page.getByRole("button", { name: "Apply" }).click();
  await expect(page.getByRole("main")).toContainText("It is taken out of these bundles: garden.");
  await expect(page.getByRole("main")).toContainText(".claude/skills/bonsai is deleted.");

  await page.getByRole("button", { name: "Remove for good" }).click();
  await agree(page, "Remove for good");
  await expect(page.getByRole("main")).toContainText("The library has no skills yet.");
  expect(existsSync(join(skilltree.home, COPY))).toBe(false);
});
