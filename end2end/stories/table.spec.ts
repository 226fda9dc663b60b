import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "@playwright/test";
import type { Installation } from "../support/installation.ts";
import { agree, expect, notice, test, visit } from "../support/story.ts";

interface Listed {
  id: string;
  scope: string;
  category: string;
}

function importChores(skilltree: Installation, count: number): void {
  for (let number = 0; number < count; number++) {
    const name = `chore-${String(number).padStart(2, "0")}`;
    skilltree.writeSkill(
      `skills/${name}`,
      number % 2 ? "Sweeps the floor" : "Waters the plants",
      "x".repeat(number * 10),
    );
  }
  skilltree.run("import", "skills");
}

function names(page: Page): Locator {
  return page.getByRole("rowheader").getByRole("link");
}

async function tick(page: Page, ...ids: string[]): Promise<void> {
  for (const id of ids) {
    await page.getByRole("checkbox", { name: `Select ${id}` }).check();
  }
}

/** `field` is the label and the value of what the action needs. */
async function apply(page: Page, action: string, field?: [string, string]): Promise<void> {
  const bar = page.getByRole("group", { name: "Selected skills" });
  await bar.getByLabel("Action").selectOption({ label: action });
  if (field?.[0] === "Bundle") {
    await bar.getByPlaceholder("Its name").fill(field[1]);
  } else if (field) {
    await bar.getByRole("combobox", { name: field[0] }).selectOption(field[1]);
  }
  await bar.getByRole("button", { name: "Apply" }).click();
}

test("the table sorts, filters and pages, and keeps that in its address", async ({ page, skilltree, site }) => {
  importChores(skilltree, 60);
  await (await skilltree.agentOnStdio("modern")).call("get_skill", { id: "chore-33" });
  await visit(page, `${site.url}/skills`);
  await expect(names(page)).toHaveCount(50);
  await page.getByRole("link", { name: "Next" }).click();
  await expect(page.getByRole("main").getByRole("status")).toContainText("51–60 of 60 skills");

  await page.getByRole("link", { name: "Use", exact: true }).click();
  await expect(names(page).first()).toHaveText("chore-33");
  await page.getByRole("link", { name: "Size", exact: true }).click();
  await expect(names(page).first()).toHaveText("chore-59");
  await page.getByRole("searchbox").pressSequentially("sweep");
  await page.getByLabel("Show").selectOption("unused");
  await expect(names(page)).toHaveCount(29);

  await page.reload();
  await expect(names(page)).toHaveCount(29);
  await expect(names(page).first()).toHaveText("chore-59");
  await expect(page.getByRole("row").nth(1)).toContainText("good");
});

test("a tick stays with its skill while the table changes", async ({ page, skilltree, site }) => {
  importChores(skilltree, 6);
  await visit(page, `${site.url}/skills`);
  await tick(page, "chore-01");
  await page.getByRole("checkbox", { name: "Select chore-03" }).click({ modifiers: ["Shift"] });
  skilltree.writeSkill("skills/air-the-rooms", "Opens the windows");
  skilltree.run("import", "skills");
  await expect(names(page).first()).toHaveText("air-the-rooms");
  await page.getByRole("searchbox").fill("sweeps");
  await expect(page.getByText("3 selected, 1 not on this page")).toBeVisible();

  await apply(page, "Archive");
  await agree(page, "Apply");
  await expect(notice(page)).toContainText("Archived chore-01, chore-02, chore-03.");
  await expect(names(page)).toHaveText(["chore-05"]);
  await notice(page).getByRole("button", { name: "Undo" }).click();
  await expect(names(page)).toHaveText(["chore-01", "chore-03", "chore-05"]);
});

test("all that match are moved, scoped and bundled, on every page", async ({ page, skilltree, site }) => {
  importChores(skilltree, 60);
  skilltree.run("category", "add", "Chores");
  await visit(page, `${site.url}/skills`);
  const actions: [string, [string, string], string][] = [
    ["Move", ["Place", "chores"], "Moved 60 skills to Chores."],
    ["Set the scope", ["New scope", "personal"], "Set the scope of 60 skills to personal."],
    ["Add to a bundle", ["Bundle", "house"], "Added 60 skills to the bundle house."],
  ];
  for (const [action, field, message] of actions) {
    await page.getByRole("checkbox", { name: "Select this page" }).check();
    await page.getByRole("button", { name: "Select all 60" }).click();
    await expect(page.getByText("60 selected")).toBeVisible();
    await apply(page, action, field);
    await agree(page, "Apply");
    await expect(notice(page)).toContainText(message);
  }
  const moved = skilltree.run<Listed[]>("list").filter((it) => it.category === "chores" && it.scope === "personal");
  expect(moved).toHaveLength(60);
  expect(skilltree.run<{ skills: string[] }>("bundle", "show", "house").skills).toHaveLength(60);
});

test("skills are installed for an agent, and put on demand again", async ({ page, skilltree, site }) => {
  importChores(skilltree, 3);
  skilltree.run("connect", "codex");
  const copy = join(skilltree.home, ".agents/skills/chore-01/SKILL.md");
  await visit(page, `${site.url}/skills`);
  const states = page.locator('td[data-label="Codex"]');
  await expect(states).toHaveText(["on demand", "on demand", "on demand"]);

  await tick(page, "chore-01", "chore-02");
  await apply(page, "Install", ["Agent", "codex"]);
  await expect(notice(page)).toContainText("Installed chore-01, chore-02 for Codex.");
  await expect(states).toHaveText(["on demand", "installed", "installed"]);
  expect(existsSync(copy)).toBe(true);

  await page.getByLabel("Installed in").selectOption("codex");
  await expect(names(page)).toHaveText(["chore-01", "chore-02"]);
  await tick(page, "chore-01");
  await apply(page, "Put on demand");
  await expect(names(page)).toHaveText(["chore-02"]);
  expect(existsSync(copy)).toBe(false);
});

test.describe("without scripts", () => {
  test.use({ javaScriptEnabled: false });

  test("the table filters, and changes the ticked skills", async ({ page, skilltree, site }) => {
    importChores(skilltree, 4);
    await page.goto(`${site.url}/skills`);
    await page.getByRole("searchbox").fill("waters");
    await page.getByRole("button", { name: "Filter" }).click();
    await tick(page, "chore-02");
    await apply(page, "Archive");
    await expect(names(page)).toHaveText(["chore-00"]);
  });
});
