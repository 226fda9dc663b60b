// A save from an old page never overwrites a newer one unasked.
import { resolve } from "node:path";
import type { Page } from "@playwright/test";
import type { Installation } from "../support/installation.ts";
import { expect, notice, test, visit } from "../support/story.ts";

interface Form {
  prepare: (skilltree: Installation) => void;
  address: string;
  /** What to click before the field shows. */
  opener?: string;
  field: string;
  save: string;
}

const FORMS: Record<string, Form> = {
  "a profile": {
    prepare: (skilltree) => skilltree.run("profile", "create", "writer", "--skill", "plan-trip"),
    address: "/access/profile?name=writer",
    field: "Skills",
    save: "Save profile",
  },
  "a bundle": {
    prepare: (skilltree) => skilltree.run("bundle", "create", "writing", "plan-trip"),
    address: "/access/bundle?name=writing",
    field: "Skills",
    save: "Save bundle",
  },
  "a skill's routing notes": {
    prepare: () => {},
    address: "/skills/plan-trip",
    opener: "Routing notes",
    field: "Routing notes",
    save: "Save notes",
  },
};

for (const [name, { prepare, address, opener, field, save }] of Object.entries(FORMS)) {
  test(`${name} is saved from two tabs`, async ({ page, context, skilltree, site, complaints }) => {
    prepare(skilltree);
    const other = await context.newPage();
    const text = (tab: Page) => tab.getByRole("textbox", { name: field });
    const open = async (tab: Page): Promise<void> => {
      await visit(tab, site.url + address);
      if (opener) {
        await tab.locator("summary", { hasText: opener }).click();
      }
    };
    const submit = async (tab: Page): Promise<void> => {
      const answered = tab.waitForResponse("**/api/save_*");
      await tab.getByRole("button", { name: save }).click();
      await answered;
    };
    const saveElsewhere = async (value: string): Promise<void> => {
      await open(other);
      await text(other).fill(value);
      await submit(other);
    };

    // A form that nobody has touched follows its record.
    await open(page);
    await saveElsewhere("copy-edit");
    await expect(text(page)).toHaveValue("copy-edit");

    await text(page).fill("outline-talk");
    await saveElsewhere("release-notes");
    await expect(page.getByRole("alert")).toContainText("release-notes");
    await submit(page);
    await expect(notice(page)).toContainText("Nothing was saved");
    expect(complaints.splice(0)).toEqual([expect.stringContaining("400")]);

    await expect(text(page)).toHaveValue("outline-talk");
    await page.getByRole("button", { name: "Keep my version" }).click();
    await submit(page);
    await open(other);
    await expect(text(other)).toHaveValue("outline-talk");
    await other.close();
  });
}

test.describe("the designer", () => {
  const open = (tab: Page, url: string) => visit(tab, `${url}/workflows/ship-notes`);
  const description = (tab: Page) => tab.getByRole("textbox", { name: "Description" });
  const isSaved = (tab: Page) => expect(tab.getByRole("button", { name: "Saved" })).toBeVisible();

  test.beforeEach(({ skilltree }) => {
    skilltree.run("workflow", "import", resolve("../examples/workflows/ship-notes.json"));
  });

  test("does not undo a step that another tab moved", async ({ page, context, site, complaints }) => {
    const other = await context.newPage();
    await open(page, site.url);
    await open(other, site.url);
    await other.getByRole("group", { name: "Step review:" }).press("Shift+ArrowRight");
    await other.keyboard.press("ControlOrMeta+s");
    await isSaved(other);

    await description(page).fill("Another description");
    await page.keyboard.press("ControlOrMeta+s");

    await expect(page.getByRole("alert")).toContainText("layout or project changed while you were editing");
    expect(complaints.splice(0)).toEqual([expect.stringContaining("409")]);
    await other.close();
  });

  test("repeats a save whose answer was lost", async ({ page, skilltree, site, complaints }) => {
    await open(page, site.url);
    await page.route("**/save_workflow", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await description(page).fill("Another description");
    await page.keyboard.press("ControlOrMeta+s");
    await expect(page.getByRole("alert")).toContainText("may not be saved");

    await description(page).fill("A third description");
    await page.keyboard.press("ControlOrMeta+s");

    await isSaved(page);
    expect(skilltree.run("workflow", "show", "ship-notes")).toMatchObject({ description: "A third description" });
    expect(complaints.splice(0)).toEqual([expect.stringContaining("net::ERR_FAILED")]);
  });

  test("saves again when asked to during a save", async ({ page, skilltree, site }) => {
    await open(page, site.url);
    const meanwhile = async (): Promise<void> => {
      await description(page).fill("The second");
      await page.keyboard.press("ControlOrMeta+s");
    };
    await page.route("**/save_workflow", (route) => meanwhile().then(() => route.continue()), { times: 1 });

    await description(page).fill("The first");
    await page.keyboard.press("ControlOrMeta+s");

    await isSaved(page);
    expect(skilltree.run("workflow", "show", "ship-notes")).toMatchObject({ description: "The second" });
  });
});

test.describe("the editor", () => {
  const files = (skilltree: Installation) => skilltree.run<{ files: { path: string }[] }>("show", "bonsai").files;

  test.beforeEach(async ({ page, skilltree, site }) => {
    skilltree.writeSkill("bonsai", "Prune a bonsai");
    skilltree.write("bonsai/run.sh", "#!/bin/sh\n", 0o755);
    skilltree.run("import", "bonsai");
    await visit(page, `${site.url}/skills/bonsai/edit`);
    await page.getByRole("button", { name: "run.sh" }).click();
    await page.getByLabel("Path of the open file").fill("prune.sh");
    await page.getByRole("button", { name: "Rename" }).click();
  });

  test("keeps a renamed file that another tab deleted", async ({ page, context, skilltree, site }) => {
    const other = await context.newPage();
    await visit(other, `${site.url}/skills/bonsai/edit`);
    await other.getByRole("button", { name: "run.sh" }).click();
    await other.getByRole("button", { name: "Delete" }).click();
    await other.getByRole("button", { name: "Save" }).click();
    await other.waitForURL("**/skills/bonsai");
    await other.close();

    await page.getByRole("button", { name: "Save" }).click();

    await expect(page.getByRole("status").filter({ hasText: "Saved as revision" })).toContainText(/merged/i);
    expect(files(skilltree)).toMatchObject([{ path: "SKILL.md" }, { path: "prune.sh", bytes: 10, executable: true }]);
  });

  test("repeats a save whose answer was lost", async ({ page, skilltree, complaints }) => {
    await page.route("**/editor/save", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await page.getByRole("button", { name: "Save" }).click();
    await expect(page.getByRole("main").getByRole("alert")).toBeVisible();

    await page.getByRole("button", { name: "Save" }).click();

    await page.waitForURL("**/skills/bonsai");
    expect(skilltree.run("history", "bonsai")).toHaveLength(2);
    expect(complaints.splice(0)).toEqual([expect.stringContaining("net::ERR_FAILED")]);
  });
});
