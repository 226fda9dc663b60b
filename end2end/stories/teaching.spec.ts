import { agree, expect, hydrated, route, test } from "../support/story.ts";

const TASK = "get ready for Monday's stand-up";

test("“Wrong?” teaches the router, and the owner can take it back", async ({ page, site: _ }) => {
  const panel = await route(page, TASK);
  await panel.locator("summary", { hasText: /Wrong\?|Name the right skill/ }).click();
  await panel.getByLabel("Another skill").fill("outl");
  await expect(page.locator("#skill-ids option").first()).toHaveAttribute("value", "outline-talk");
  await panel.getByLabel("Another skill").fill("outline-talk");
  await panel.getByRole("button", { name: "Use it" }).click();
  await expect(panel.getByRole("heading", { level: 2 })).toHaveText("outline-talk");
  await expect(panel).toContainText("One of your example tasks");

  await page.getByRole("link", { name: "Settings" }).click();
  const examples = page.getByRole("list", { name: "Example tasks" }).getByRole("listitem");
  await expect(examples).toHaveText([new RegExp(`${TASK} → outline-talk`)]);
  await examples.getByRole("button").click();
  await expect(examples).toHaveCount(0);
});

test("notes and example tasks are written on a skill's page", async ({ page, site, skilltree }) => {
  await page.goto(`${site.url}/skills/plan-trip`);
  await hydrated(page);
  await page.locator("summary", { hasText: "Routing notes" }).click();
  await page.getByLabel("Routing notes").fill("For sabbaticals </textarea> too");
  await page.getByRole("button", { name: "Save notes" }).click();
  await expect(page.locator("p.notes")).toHaveText("For sabbaticals </textarea> too");
  await page.getByText("Add an example task").click();
  await page.getByRole("textbox", { name: "Example task" }).fill(TASK);
  await page.getByRole("button", { name: "Add task" }).click();
  await expect(page.getByRole("list", { name: "Example tasks" })).toContainText(TASK);

  await page.reload();
  await hydrated(page);
  await expect(page.getByLabel("Routing notes")).toHaveValue("For sabbaticals </textarea> too");
  expect(skilltree.run("route", TASK)).toMatchObject({ selectedSkill: "plan-trip" });
});

test("a key saved in Settings is never shown again", async ({ page, site }) => {
  await page.goto(`${site.url}/settings`);
  await hydrated(page);
  await page.getByLabel("Provider").selectOption("openrouter");
  await page.getByLabel("Key").fill("a-made-up-key");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("heading", { name: "Jev On" })).toBeVisible();
  await expect(page.getByLabel("Key")).toHaveValue("");
  await page.reload();
  await hydrated(page);
  expect(await page.content()).not.toContain("a-made-up-key");
  await page.getByRole("button", { name: /Remove the saved/ }).click();
  await agree(page, /^Remove/);
  await expect(page.getByRole("heading", { name: "Jev Off" })).toBeVisible();
});

test("with the model, a running server embeds and files an import, and routes by meaning", async ({
  page,
  skilltree,
}) => {
  test.slow();
  skilltree.useModel();
  await page.goto((await skilltree.start()).signIn ?? "");
  skilltree.write("skills/dough/SKILL.md", "---\nname: dough\ndescription: Bake a loaf from a starter\n---\n");
  skilltree.write("skills/pets/SKILL.md", "---\nname: pets\ndescription: Train a dog to behave at home\n---\n");
  skilltree.run("import", "skills", "--no-embed");
  await expect
    .poll(() => skilltree.run("show", "dough"), { timeout: 150_000 })
    .toMatchObject({ category: "life", branch: "food", filing: "automatic" });

  const panel = await route(page, "my puppy keeps chewing the sofa");
  await expect(panel.locator(".shares a[href]").first()).toHaveText("pets");
  await expect(panel).not.toContainText("words alone");
});
