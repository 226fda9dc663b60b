// Teammates sign in with their keys, and get what their profiles allow.
import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import type { Installation } from "../support/installation.ts";
import { agree, expect, hydrated, node, notice, route, test, visit } from "../support/story.ts";

function createKey(skilltree: Installation, profile: string, allowed: string): string {
  skilltree.run("profile", "create", profile, "--skill", "bonsai", "--allow", allowed);
  return skilltree.run<{ key: string }>("key", "create", profile, "--label", `The ${profile}`).key;
}

async function signIn(page: Page, url: string, key: string, complaints: string[]): Promise<void> {
  await page.goto("about:blank");
  await page.context().clearCookies();
  await page.goto(url);
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  await page.getByLabel("sign in with your key").fill(key);
  await page.getByRole("button", { name: "Sign in" }).click();
  await hydrated(page);
  expect(complaints.splice(0).filter((complaint) => !complaint.includes("401"))).toEqual([]);
}

async function proposeText(page: Page, text: string): Promise<void> {
  await page.getByRole("textbox", { name: "Text of the file" }).fill(text);
  await page.getByRole("button", { name: "Send for review" }).click();
  await expect(page.getByRole("button", { name: "Withdraw" })).toBeVisible();
}

test("a teammate proposes and withdraws, and a reviewer accepts", async ({ page, skilltree, complaints }) => {
  skilltree.writeSkill("skills/bonsai", "Prune and wire a bonsai tree");
  skilltree.writeSkill("skills/salaries", "Work out the salaries");
  skilltree.run("import", "skills");
  const [writer, reviewer] = [createKey(skilltree, "writer", "propose"), createKey(skilltree, "reviewer", "review")];
  const { url } = await skilltree.start();

  await signIn(page, url, writer, complaints);
  await expect(page.getByRole("navigation", { name: "Pages" }).getByRole("link")).toHaveText(["Tree", "Activity"]);
  await expect(node(page, "bonsai")).toBeVisible();
  await expect(page.getByText(/salaries|Organize|Add skills/)).toHaveCount(0);
  const panel = await route(page, "prune and wire my bonsai tree");
  await expect(panel.getByRole("link", { name: "Open skill" })).toBeVisible();
  await expect(panel.getByText("Wrong?")).toHaveCount(0);

  await visit(page, `${url}/new`);
  await proposeText(page, "---\nname: compost\ndescription: Turn the heap\n---\nSteps.\n");
  await expect(page.getByText("For the new skill compost")).toBeVisible();
  await page.getByRole("button", { name: "Withdraw" }).click();
  await agree(page, "Withdraw");
  await expect(notice(page)).toContainText("Withdrew your proposal");

  await visit(page, `${url}/skills/bonsai`);
  await expect(page.getByText(/^(Archive|Remove…|Move)$/)).toHaveCount(0);
  await page.getByRole("link", { name: "Propose a change" }).click();
  await proposeText(page, "---\nname: bonsai\ndescription: Prune and wire a bonsai tree\n---\nIn spring.\n");
  await expect(page.getByRole("button", { name: "Accept" })).toHaveCount(0);
  const proposal = page.url();

  await signIn(page, url, reviewer, complaints);
  await expect(page.getByRole("banner").getByRole("link", { name: "1 proposal" })).toBeVisible();
  await visit(page, proposal);
  await page.getByRole("button", { name: "Accept" }).click();
  await expect(page.getByText("It was accepted by The reviewer")).toBeVisible();
  await visit(page, `${url}/skills/bonsai/history`);
  await expect(page.getByRole("complementary", { name: "Revisions" })).toContainText("The writer");
});

test("the Access page gives the two commands", async ({ page, site }) => {
  await visit(page, `${site.url}/access`);
  await expect(page.getByText(`skilltree login ${site.url}`)).toContainText(`skilltree --server ${site.url} setup`);
  await page.getByRole("button", { name: "Create key" }).click();
  await expect(page.locator(".joining")).toContainText(`skilltree login ${site.url}`);
});
