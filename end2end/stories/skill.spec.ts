import { readFileSync } from "node:fs";
import { expect, hydrated, node, test } from "../support/story.ts";

test("a skill's page shows its instructions and its source files", async ({ page, site }) => {
  await page.goto(`${site.url}/skills/profile-csv`);
  await hydrated(page);
  const file = page.getByRole("article");
  await expect(file.getByRole("heading", { level: 1 })).toBeVisible();
  await file.getByRole("link", { name: "Source" }).click();
  await expect(file).toContainText("name: profile-csv");

  await page.getByRole("complementary").getByRole("link", { name: "scripts/profile_csv.py" }).click();
  await expect(file).toContainText("#!/usr/bin/env python3");
  const [download] = await Promise.all([page.waitForEvent("download"), file.getByText("Download").click()]);
  expect(readFileSync(await download.path())).toEqual(
    readFileSync("../examples/skills/profile-csv/scripts/profile_csv.py"),
  );
});

test("the owner moves a skill to a category of their own", async ({ page, site }) => {
  await page.goto(`${site.url}/skills/plan-trip`);
  await hydrated(page);
  await page.getByText("Move", { exact: true }).click();
  await page.getByLabel("Category").fill("Family");
  await page.getByLabel("Branch").fill("Summer holidays");
  await page.getByRole("button", { name: "Move skill" }).click();
  await page.getByRole("link", { name: "Family / Summer holidays" }).click();
  await expect(node(page, "plan-trip")).toBeVisible();
});

test("a stranger's text stays text, and loads nothing", async ({ page, skilltree, site }) => {
  const markup = `</script><img src=x onerror="document.title='owned'"><!--`;
  const body = `${markup}\n\n![pixel](https://images.invalid/pixel.png) [run](javascript:alert(1))`;
  skilltree.write("skills/sly/SKILL.md", `---\nname: sly\ndescription: ${JSON.stringify(markup)}\n---\n${body}`);
  skilltree.run("import", "skills");
  const { id } = skilltree.run<{ id: string }>("route", `sly ${markup}`);

  for (const path of ["/skills/sly", "/skills/sly?view=source", "/?view=list", `/?route=${id}`, "/activity"]) {
    await page.goto(site.url + path);
    await hydrated(page);
    await expect(page.getByRole("main")).toContainText("<img src=x");
    await expect(page.locator("img, a[href^='javascript']")).toHaveCount(0);
  }
});
