import { execFileSync } from "node:child_process";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import type { Installation } from "../support/installation.ts";
import { agree, expect, hydrated, test } from "../support/story.ts";

function skill(description: string): string {
  return `---\ndescription: ${description}\n---\nSteps.\n`;
}

/** Commits the folder `garden`, and packs it as `garden.zip`. */
function publishGarden(skilltree: Installation): void {
  skilltree.write("garden/bonsai/SKILL.md", skill("Prune a bonsai"));
  const env = { ...process.env, ...skilltree.env };
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  for (const step of ["init -q", "add .", "commit -qm Plant", "archive -o ../garden.zip HEAD"]) {
    execFileSync("git", [...author, ...step.split(" ")], { cwd: join(skilltree.home, "garden"), env });
  }
}

async function open(page: Page, url: string, javaScriptEnabled = true): Promise<void> {
  await page.goto(url);
  if (javaScriptEnabled) {
    await hydrated(page);
  }
}

async function preview(page: Page, source: string): Promise<void> {
  await page.getByLabel("Path or address").fill(source);
  await page.getByRole("button", { name: "Preview", exact: true }).click();
}

async function confirm(page: Page, added: string): Promise<void> {
  await page.getByRole("button", { name: "Import 1 skill" }).click();
  await expect(page.getByRole("heading", { name: "Imported" })).toBeVisible();
  await expect(page.getByRole("link", { name: added, exact: true })).toBeVisible();
}

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with scripts" : "without scripts", () => {
    test.use({ javaScriptEnabled });

    test("a folder is previewed, imported and later updated", async ({ page, skilltree, site }) => {
      skilltree.write("skills/bonsai/SKILL.md", skill("Prune a bonsai"));
      skilltree.write("skills/bonsai/.env", "KEY=1");
      await open(page, `${site.url}/add`, javaScriptEnabled);
      await page.getByText("Options").first().click();
      await page.getByLabel("Scope").first().selectOption("personal");
      await preview(page, "~/skills");
      await expect(page.getByRole("main")).toContainText("a .env file holds private settings");
      expect(skilltree.run("sources")).toEqual([]);
      await confirm(page, "bonsai");
      expect(skilltree.run("show", "bonsai")).toMatchObject({ scope: "personal" });

      skilltree.write("skills/bonsai/SKILL.md", skill("Repot a bonsai"));
      await page.getByRole("link", { name: "Add more" }).click();
      await page.getByRole("button", { name: "Update", exact: true }).click();
      await expect(page.getByRole("main")).toContainText("changed SKILL.md");
      await confirm(page, "bonsai");
      await page.getByRole("link", { name: "Add more" }).click();
      if (!javaScriptEnabled) {
        await page.getByLabel("I am sure").check();
      }
      await page.getByRole("button", { name: "Forget" }).click();
      if (javaScriptEnabled) {
        await agree(page, "Forget");
      }
      await expect(page.getByRole("region", { name: "Remembered sources" })).toHaveCount(0);
    });

    test("only the ticked skills are imported, and an update offers a new one", async ({ page, skilltree, site }) => {
      skilltree.write("skills/bonsai/SKILL.md", skill("Prune a bonsai"));
      skilltree.write("skills/weeds/SKILL.md", skill("Pull weeds"));
      const importTicked = async (): Promise<void> => {
        await page.getByRole("button", { name: "Import ticked skills" }).click();
        await expect(page.getByRole("heading", { name: "Imported" })).toBeVisible();
      };
      await open(page, `${site.url}/add`, javaScriptEnabled);
      await preview(page, "~/skills");
      await page.getByRole("checkbox", { name: "weeds" }).uncheck();
      await importTicked();

      skilltree.write("skills/roses/SKILL.md", skill("Cut roses"));
      await page.getByRole("link", { name: "Add more" }).click();
      await page.getByRole("button", { name: "Update", exact: true }).click();
      await expect(page.getByRole("main")).toContainText("1 new skill that you have not chosen: roses.");
      await page.getByRole("button", { name: "Choose skills" }).click();
      await expect(page.getByRole("checkbox", { name: "weeds" })).not.toBeChecked();
      await page.getByRole("checkbox", { name: "roses" }).check();
      await importTicked();
      expect(skilltree.run("sources")).toMatchObject([{ chosen: ["bonsai", "roses"], skills: 2 }]);
    });

    test("the owner ticks what other agents have", async ({ page, skilltree, site }) => {
      skilltree.write(".claude/skills/bonsai/SKILL.md", skill("Prune a bonsai"));
      skilltree.write(".claude/commands/ship.md", skill("Ship it"));
      await open(page, `${site.url}/add`, javaScriptEnabled);
      await page.getByRole("checkbox", { name: "bonsai" }).uncheck();
      await page.getByRole("button", { name: "Preview ticked" }).click();
      await confirm(page, "ship");
    });

    test("an archive is dropped", async ({ page, skilltree, site }) => {
      publishGarden(skilltree);
      await open(page, `${site.url}/add`, javaScriptEnabled);
      await page.getByLabel("Drop a .zip").setInputFiles(join(skilltree.home, "garden.zip"));
      if (!javaScriptEnabled) {
        await page.getByRole("button", { name: "Preview the archive" }).click();
      }
      await confirm(page, "bonsai");
    });
  });
}

test("Back from an archive's preview leads to a form that is ready for another", async ({ page, skilltree, site }) => {
  publishGarden(skilltree);
  await open(page, `${site.url}/add`);
  await page.getByLabel("Drop a .zip").setInputFiles(join(skilltree.home, "garden.zip"));
  await expect(page.getByRole("button", { name: "Import 1 skill" })).toBeVisible();

  await page.goBack();

  await expect(page.getByText("Drop a .zip")).toBeVisible();
  await expect(page.getByText("Uploading…")).toBeHidden();
});

test("the examples that made way are kept apart from the owner's archived skills", async ({
  page,
  skilltree,
  site,
}) => {
  skilltree.writeSkill("bonsai", "Prune a bonsai");
  skilltree.run("import", "bonsai");
  skilltree.run("archive", "bonsai");
  await open(page, `${site.url}/archived`);

  await expect(page.getByRole("main").getByRole("link")).toHaveText(["bonsai"]);
  await page.getByText("24 built-in examples").click();
  await expect(page.getByRole("list", { name: "Examples" }).getByRole("link")).toHaveCount(24);
});

test("a repository's commit is shown on its skill's page", async ({ page, skilltree, site }) => {
  publishGarden(skilltree);
  await open(page, `${site.url}/add`);
  await preview(page, `file://${skilltree.home}/garden`);
  await confirm(page, "bonsai");
  await page.getByRole("link", { name: "bonsai", exact: true }).click();
  await expect(page.getByRole("complementary")).toContainText(/Commit\s*[0-9a-f]{40}/);
});

test("the owner settles a conflict on the skill's page", async ({ page, skilltree }) => {
  for (const description of ["My edit", "As imported"]) {
    skilltree.write("skills/bonsai/SKILL.md", skill(description));
    skilltree.run("import", "skills");
  }
  const entries = skilltree.run<{ revision: string }[]>("history", "bonsai");
  skilltree.run("restore", "bonsai", entries.at(-1)?.revision ?? "");
  skilltree.write("skills/bonsai/SKILL.md", skill("Changed upstream"));
  expect(skilltree.run("update")).toMatchObject({ conflicts: ["bonsai"] });

  const site = await skilltree.start();
  await page.goto(site.signIn ?? site.url);
  await hydrated(page);
  await page.getByRole("link", { name: "Add skills" }).click();
  await page.getByRole("status").getByRole("link", { name: "bonsai" }).click();
  await expect(page.getByRole("main")).toContainText("My edit");
  await expect(page.getByRole("region", { name: "Overlapping lines" }).locator("ins")).toHaveText(
    "+description: Changed upstream",
  );
  await page.getByRole("button", { name: "Take the source's" }).click();
  await expect(page.getByRole("main")).toContainText("Changed upstream");
  await expect(page.getByRole("region", { name: "Conflict" })).toHaveCount(0);
  await page.getByRole("link", { name: "Add skills" }).click();
  await expect(page.getByRole("region", { name: "Remembered sources" })).toContainText("1 skill");
});

test("a path that does not exist is explained", async ({ page, site }) => {
  await open(page, `${site.url}/add`);
  await preview(page, "~/absent");
  await expect(page.getByRole("heading", { name: "Nothing to import" })).toBeVisible();
  await expect(page.getByRole("main")).toContainText("check that the path exists");
});
