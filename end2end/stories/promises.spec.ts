// What a preview promises is what happens, and a run or a draft is said to be what it is.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { importWorkflow, startForkedRun } from "../support/records.ts";
import { agree, expect, notice, test, visit } from "../support/story.ts";

const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name });

test.describe("Generate", () => {
  const folders = (page: Page) => page.getByRole("list", { name: "Folders" }).getByRole("listitem");
  const address = "/workflows/proof/generate?project=~/one";

  test.beforeEach(({ skilltree }) => {
    importWorkflow(skilltree, "proof", [{ id: "read", tool: "codex" }]);
    for (const project of ["one", "two"]) {
      skilltree.write(`${project}/README.md`, "");
    }
  });

  test("writes only to the folder that it shows", async ({ page, skilltree, site }) => {
    await visit(page, site.url + address);
    await expect(folders(page).last()).toContainText(/one\/skilltree\.lock.*to be written/);

    await page.getByLabel("Project folder").fill("~/two");
    await expect(button(page, /^Write/)).toBeHidden();
    await button(page, "Preview").click();
    await button(page, "Write to this project").click();

    await expect(notice(page)).toHaveText(/Generated proof in ~\/two/);
    const written = ["one", "two", "."].filter((folder) => existsSync(join(skilltree.home, folder, ".agents")));
    expect(written).toEqual(["two"]);
  });

  test("offers nothing while a folder is in the way", async ({ page, skilltree, site }) => {
    skilltree.write("one/.agents/skills/copy-edit/SKILL.md", "Mine");
    await visit(page, site.url + address);

    await expect(folders(page).first()).toContainText(/Skilltree did not write what is there.*blocked/);
    await expect(button(page, /^Write/)).toBeHidden();
  });

  test("removes the copies of a tool that has no step left", async ({ page, skilltree, site }) => {
    skilltree.run("workflow", "generate", "proof", "--project", "one");
    importWorkflow(skilltree, "proof", [{ id: "read", tool: "claude" }]);
    await visit(page, site.url + address);
    await expect(folders(page).filter({ hasText: ".agents" })).toHaveText([/to be removed/, /to be removed/]);

    await button(page, "Write to this project").click();

    await expect(page.getByText("Every folder is up to date")).toBeVisible();
    expect(readdirSync(join(skilltree.home, "one/.agents/skills"))).toEqual([]);
  });

  test("gives a command that keeps an edit", async ({ page, skilltree, site }) => {
    await visit(page, `${site.url}/workflows/proof`);
    await page.getByLabel("Description").fill("From the designer");
    await button(page, "Save").click();
    await expect(button(page, "Saved")).toBeVisible();
    skilltree.run("workflow", "generate", "proof", "--project", "one");
    const edited = { ...skilltree.run<object>("workflow", "export", "proof"), description: "From the folder" };
    skilltree.write("one/.agents/skills/proof/workflow.json", JSON.stringify(edited));
    await visit(page, site.url + address);

    skilltree.paste(await folders(page).locator("pre").innerText());
    rmSync(join(skilltree.home, "one/.agents/skills/proof"), { recursive: true });
    await page.reload();

    await expect(button(page, "Write to this project")).toBeVisible();
    expect(skilltree.run("workflow", "show", "proof")).toMatchObject({ description: "From the folder" });
  });
});

test.describe("an import's preview", () => {
  async function preview(page: Page, url: string, option?: string): Promise<void> {
    await visit(page, `${url}/add`);
    const form = page.getByRole("form", { name: "From a path or an address" });
    await form.getByLabel("Path or address").fill("~/skills");
    if (option) {
      await form.getByText("Options").click();
      await form.getByLabel(option).check();
    }
    await button(page, /^Preview$/).click();
  }

  test.beforeEach(({ skilltree }) => {
    skilltree.writeSkill("skills/bonsai", "Prune a bonsai");
  });

  test("promises nothing if it is strict and there is a problem", async ({ page, skilltree, site }) => {
    skilltree.write("skills/bonsai/.env", "KEY=1");
    await preview(page, site.url, "Import nothing if there is any problem");

    await expect(page.getByRole("heading", { name: "Nothing can be imported" })).toBeVisible();
    await expect(page.getByRole("main")).toContainText(".env file holds private settings");
    await expect(page.getByRole("main")).not.toContainText(/To add|Import 1 skill/);
  });

  test("imports nothing that it did not show", async ({ page, skilltree, site }) => {
    await preview(page, site.url);
    await expect(button(page, "Import 1 skill")).toBeVisible();
    skilltree.writeSkill("skills/compost", "Turn the heap");

    await button(page, "Import 1 skill").click();

    await expect(page.getByRole("alert")).toHaveText(
      "compost is new or has changed since the preview; preview it again.",
    );
    expect(skilltree.run("sources")).toEqual([]);
  });

  test("says so if its server has been restarted", async ({ page, skilltree, site }) => {
    await preview(page, site.url);
    await expect(button(page, "Import 1 skill")).toBeVisible();
    const { search } = new URL(page.url());
    await page.goto("about:blank");
    await skilltree.stop();
    const restarted = await skilltree.start();
    await visit(page, restarted.signIn ?? restarted.url);
    await visit(page, `${restarted.url}/add${search}`);

    await button(page, "Import 1 skill").click();

    await expect(page.getByRole("alert")).toContainText("The server that made this preview has stopped");
  });

  test("speaks the page's language about a namesake and a broken archive", async ({ page, skilltree, site }) => {
    skilltree.writeSkill("other/bonsai", "Repot a bonsai");
    skilltree.run("import", "other");
    skilltree.write("skills/cut.zip", "PK, and then nothing");
    await preview(page, site.url);

    await expect(page.getByRole("main")).toContainText("the option to replace would have updated that one");
    await expect(page.getByRole("main")).toContainText("cut.zip is not a whole zip archive; download or pack it again");
    await expect(page.getByRole("main")).not.toContainText(/`|--replace|EOCD/);
  });
});

test.describe("a run", () => {
  const card = (page: Page, name: string) => page.getByRole("img", { name });

  test("is not ready while its skill is archived", async ({ page, skilltree, site }) => {
    importWorkflow(skilltree, "proof", [{ id: "read" }]);
    const { run } = skilltree.run<{ run: string }>("workflow", "start", "proof");
    await visit(page, `${site.url}/runs/${run}`);
    const [status, step] = [page.locator(".run-main > header"), page.getByRole("region", { name: "Step read" })];
    await expect(status).toContainText("Ready for an agent");

    skilltree.run("archive", "copy-edit");

    await expect(status).toContainText("Waiting for you");
    await expect(card(page, "read: Claude Code · blocked")).toBeVisible();
    await expect(step).toContainText("Agents are refused this step while copy-edit is archived");
    await expect(step).not.toContainText("It is ready");
    await page.getByRole("link", { name: "proof" }).click();
    await expect(page.getByRole("list", { name: "Runs" })).toContainText(
      /read: copy-edit is archived.*Waiting for you/,
    );
  });

  test("counts no skipped step as done, stops when cancelled, and is deleted", async ({ page, skilltree, site }) => {
    const { run } = await startForkedRun(skilltree, "manual");
    await visit(page, `${site.url}/runs/${run}`);
    await page.getByRole("region", { name: "Step left" }).getByRole("button", { name: "Skip this step" }).click();
    await agree(page, "Skip this step");
    await expect(card(page, "left: A person · skipped")).toBeVisible();
    await expect(card(page, "right: A person · your turn")).toBeVisible();
    await expect(page.getByText("1 of 3 steps done, 1 skipped")).toBeVisible();

    await page.getByText("Cancel", { exact: true }).click();
    await button(page, "Cancel this run").click();
    await expect(card(page, "right: A person · stopped")).toBeVisible();
    await page.getByRole("link", { name: "fork" }).click();
    const runs = page.getByRole("list", { name: "Runs" });
    await expect(runs).toHaveText(/1 of 3 steps done, 1 skipped · [^·]*Cancelled$/);

    await runs.getByRole("link").click();
    await page.getByText("Delete", { exact: true }).click();
    await button(page, "Delete this run").click();
    await expect(page).toHaveURL(/workflows$/);
    expect(skilltree.run("workflow", "runs")).toEqual([]);
  });
});

test("the designer calls no name valid that Save refuses, and keeps no refused id", async ({
  page,
  skilltree,
  site,
}) => {
  await visit(page, `${site.url}/new-workflow`);
  const [name, problems] = [page.getByLabel("Name"), page.getByRole("region", { name: "Problems" })];
  await page.getByLabel("Description").fill("Looks at it");
  await button(page, "A person's step").click();
  for (const [typed, verdict] of [
    ["Not A Name", /1 problem/],
    ["copy-edit", /a skill is called copy-edit already/],
    ["look", /^Valid$/],
  ] as const) {
    await name.fill(typed);
    await expect(problems).toHaveText(verdict);
  }

  const id = page.getByRole("textbox", { name: "Id", exact: true });
  await id.selectText();
  await id.pressSequentially("first look");
  await expect(page.getByText("A step cannot have that id")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+s");

  await expect(button(page, "Saved")).toBeVisible();
  expect(skilltree.run("workflow", "show", "look")).toMatchObject({ nodes: [{ id: "person" }] });
});
