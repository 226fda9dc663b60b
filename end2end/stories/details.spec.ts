// Small things that a newcomer meets: searches, commands to paste, sign-in links and the demo.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, route, test, visit } from "../support/story.ts";

test("a search tells C, C# and C++ apart", async ({ page, skilltree, site }) => {
  const languages = { sharp: "C#", plus: "C++", plain: "C" };
  for (const [name, language] of Object.entries(languages)) {
    skilltree.writeSkill(`skills/write-${name}`, `Write ${language} with care`);
  }
  skilltree.run("import", "skills");
  await visit(page, `${site.url}/?view=list`);

  for (const name of ["sharp", "plus"] as const) {
    await page.getByRole("searchbox").fill(languages[name].toLowerCase());
    await expect(page.getByRole("list", { name: "Skills" }).getByRole("link")).toHaveText([`write-${name}`]);
  }
});

test("a route says nothing of Jev to someone who never set it up", async ({ page, site: _ }) => {
  const panel = await route(page, "plan a trip to Lisbon");
  await expect(panel).toContainText("Matched by the local router");
  await expect(panel).not.toContainText("Jev");
});

test("commands name the library's folder, quoted for a shell", async ({ page, request, skilltree }) => {
  const folder = join(skilltree.home, "my data");
  skilltree.env.SKILL_TREE_DATA_DIR = folder;
  skilltree.run("profile", "create", "writer", "--skill", "copy-edit");
  const { url, signIn = "" } = await skilltree.start();

  expect(await (await request.get(url)).text()).toContain(`skilltree open --data-dir '${folder}'`);
  await visit(page, signIn);
  await visit(page, `${url}/access/profile?name=writer`);
  await expect(page.locator(".snippet")).toContainText(`--data-dir '${folder}' --profile writer`);
});

test("a link preview does not use up a sign-in link", async ({ page, request, skilltree }) => {
  const { signIn = "" } = await skilltree.start();
  await request.head(signIn);
  await page.goto(signIn);
  await expect(page).toHaveTitle("Tree · Skilltree");
});

test("the demo offers no import, and leaves nothing when its terminal closes", async ({ page, skilltree }) => {
  skilltree.env.TMPDIR = skilltree.home;
  const folders = (): string[] => readdirSync(skilltree.home).filter((name) => name.startsWith("skilltree-demo-"));
  await visit(page, (await skilltree.start("demo")).url);
  await expect(page.locator("a[href='/add']")).toHaveCount(0);
  await page.goto("about:blank");
  expect(folders()).toHaveLength(1);

  await skilltree.stop("SIGHUP");

  expect(folders()).toEqual([]);
});
