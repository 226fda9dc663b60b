// What was typed or chosen stays with its own record, whatever changes around it.

import { importTwins, startForkedRun } from "../support/records.ts";
import { agree, expect, node, notice, route, test, visit } from "../support/story.ts";

test("Access: a new profile does not take the place of the chosen one", async ({
  page,
  skilltree,
  site,
  complaints,
}) => {
  for (const name of ["narrow", "passing"]) {
    skilltree.run("profile", "create", name, "--skill", "plan-trip");
  }
  await visit(page, `${site.url}/access`);
  const profile = page.getByRole("combobox", { name: "Profile" });

  await profile.selectOption("passing");
  skilltree.run("profile", "delete", "passing");
  await expect(profile.locator(":checked")).toHaveText("passing (no longer here)");
  await page.getByRole("button", { name: "Create key" }).click();
  await expect(notice(page)).toContainText("There is no profile");
  expect(complaints.splice(0)).toEqual([expect.stringContaining("404")]);

  await profile.selectOption("narrow");
  await page.getByLabel("Label").fill("Laptop");
  skilltree.run("profile", "create", "broad", "--scope", "all");
  await expect(page.getByRole("link", { name: "broad" })).toBeVisible();
  await page.getByRole("button", { name: "Create key" }).click();

  await expect(page.locator(".new-key")).toContainText("for the profile narrow");
  expect(skilltree.run("key", "list")).toMatchObject([{ profile: "narrow", label: "Laptop" }]);
});

test("Agents: a new key outlasts the revoking of an old one", async ({ page, skilltree, site }) => {
  const old = skilltree.run<{ id: string }>("key", "create", "reader");
  await visit(page, `${site.url}/connect`);
  await page.getByRole("button", { name: "Create a read-only key" }).click();
  const key = await page.locator(".new-key code").innerText();

  await page.getByRole("button", { name: `Revoke key ${old.id}` }).click();
  await agree(page, "Revoke");

  await expect(page.getByRole("button", { name: /^Revoke key/ })).toHaveCount(1);
  await expect(page.locator(".new-key code")).toHaveText(key);
});

test("Organize: the chosen skill goes to the chosen place", async ({ page, skilltree, site }) => {
  await visit(page, `${site.url}/?open=build/debugging&organize=root`);
  await page.getByLabel("Skill to move").selectOption("read-stack-trace");
  await page.getByLabel("Its new place").selectOption("life/travel");

  skilltree.run("category", "add", "Build/Analysis");
  skilltree.run("move", "copy-edit", "build/debugging");
  await expect(node(page, "copy-edit")).toBeVisible();
  await page.getByRole("button", { name: "Move", exact: true }).click();

  await expect(notice(page)).toContainText("Moved read-stack-trace to Life / Travel.");
});

test("Overlap: notes stay with their skill when the pair above is settled", async ({ page, skilltree, site }) => {
  importTwins(skilltree, 3);
  await visit(page, `${site.url}/health/overlap`);
  const pairs = page.getByRole("article");
  await expect(pairs.nth(2)).toBeVisible();
  const before = await pairs.count();
  const second = pairs.filter({ hasText: "compost-one" }).filter({ hasText: "compost-two" });
  await expect(pairs.first()).not.toContainText("compost");
  const side = second.getByRole("group", { name: "compost-one", exact: true });
  await side.getByText("Tell it apart").click();
  await side.getByLabel("Routing notes").fill("For the second pair");

  await pairs.first().getByRole("button", { name: "Keep both" }).click();
  await expect(pairs).toHaveCount(before - 1);
  await side.getByRole("button", { name: "Save notes" }).click();

  await expect(side.locator("p.notes")).toHaveText("For the second pair");
  expect(skilltree.run("teach", "list")).toMatchObject({ notes: [{ skillId: "compost-one" }] });
});

test("a run: a note stays with its step when another gate closes", async ({ page, skilltree, site }) => {
  const { run, agent } = await startForkedRun(skilltree, "claude");
  await visit(page, `${site.url}/runs/${run}`);
  const note = (step: string) => page.getByRole("region", { name: `Step ${step}` }).getByLabel("Note");
  await note("left").fill("For the left");
  await note("right").fill("For the right");

  skilltree.run("workflow", "decline", run, "left");
  await expect(note("left")).toBeHidden();
  await page.getByRole("button", { name: "Confirm" }).click();

  await expect(notice(page)).toContainText("Confirmed the step right");
  expect(await agent.call("get_run_step", { run, tool: "claude" })).toMatchObject({ step: { note: "For the right" } });
});

test("Add: ticks stay with their skills when more are found", async ({ page, skilltree, site }) => {
  for (const name of ["maple", "pine"]) {
    skilltree.writeSkill(`.claude/skills/${name}`, `Prune a ${name}`);
  }
  await visit(page, `${site.url}/add`);
  await page.getByRole("checkbox", { name: "maple" }).uncheck();

  skilltree.writeSkill(".claude/skills/birch", "Prune a birch");
  skilltree.run("category", "add", "Garden");

  await expect(page.getByRole("checkbox", { name: "birch" })).toBeChecked();
  await expect(page.getByRole("checkbox", { name: "maple" })).not.toBeChecked();
});

test("the tree: a drafted task outlasts a search and any news", async ({ page, skilltree, site: _ }) => {
  await expect(await route(page, "plan a trip to Lisbon")).toContainText("plan-trip");
  const task = page.getByRole("textbox", { name: "Task" });
  await task.fill("a draft");

  await page.getByRole("searchbox").fill("flaky");
  await expect(node(page, "fix-flaky-test")).toBeVisible();
  skilltree.run("route", "write a postmortem");
  await expect(page.locator(".timeline")).toContainText("postmortem");

  await expect(task).toHaveValue("a draft");
});
