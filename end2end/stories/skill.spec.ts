import { readFileSync } from "node:fs";
import { expect, hydrated, node, test, visit } from "../support/story.ts";

test("a skill's page shows its instructions and its source files", async ({ page, site }) => {
  await page.goto(`${site.url}/skills/profile-csv`);
  await hydrated(page);
  const file = page.getByRole("article");
  await expect(file.getByRole("heading", { level: 1 })).toBeVisible();
  await file.getByRole("link", { name: "Source" }).click();
  await expect(file).toContainText("name: profile-csv");

  await page.getByRole("complementary").getByRole("link", { name: "scripts/profile_csv.py" }).click();
  await expect(file).toContainText("#!/usr/bin/env python3");
  await expect(file.locator(".keyword").first()).toBeVisible();
  const [download] = await Promise.all([page.waitForEvent("download"), file.getByText("Save file").click()]);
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

test("links lead to headings and files, and a picture is shown but never run", async ({ page, skilltree, site }) => {
  const body = `[Tools](guide.md#the-tools) ![Shape](shape.svg) [End](#the-end)\n${"\nText\n".repeat(80)}\n## The end`;
  skilltree.write("bonsai/SKILL.md", `---\nname: bonsai\ndescription: Prune a bonsai tree\n---\n${body}`);
  skilltree.write("bonsai/guide.md", `${"Text\n\n".repeat(80)}# The tools`);
  const script = "<script>document.title='ran'</script>";
  skilltree.write("bonsai/shape.svg", `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">${script}</svg>`);
  skilltree.write("bonsai/page.html", script);
  skilltree.run("import", "bonsai");

  await visit(page, `${site.url}/skills/bonsai`);
  await expect(page.getByRole("img", { name: "Shape" })).toHaveJSProperty("naturalWidth", 9);
  await page.getByRole("link", { name: "End", exact: true }).click();
  await expect(page.getByRole("heading", { name: "The end" })).toBeInViewport();
  await page.getByRole("link", { name: "Tools" }).click();
  await expect(page.getByRole("heading", { name: "The tools" })).toBeInViewport();

  await page.getByRole("link", { name: "page.html" }).click();
  await expect(page.getByRole("article")).toContainText(script);
  for (const name of ["shape.svg", "page.html"]) {
    const download = page.waitForEvent("download");
    await page.evaluate(`location.href = "/raw/bonsai/${name}"`);
    expect((await download).suggestedFilename()).toContain(name.split(".")[0]);
  }
  await expect(page).toHaveTitle("bonsai · Skilltree");
});

test("a skill's use is charted as it happens", async ({ page, skilltree, site }) => {
  await visit(page, `${site.url}/skills/plan-trip`);
  await expect(page.getByText("No task was routed here")).toBeVisible();
  await (await skilltree.agentOnStdio("modern")).call("route_query", { query: "plan a trip to Lisbon", load: true });
  await expect(page.locator(".usage-axis")).toContainText("1 route and 1 use");
});
