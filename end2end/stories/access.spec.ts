import { expect, fromMenu, hydrated, test } from "../support/story.ts";

test("a profile's form offers the skills that match a search", async ({ page, site: _ }) => {
  await hydrated(page);
  await fromMenu(page, "Access");
  await page.getByRole("link", { name: "New profile" }).click();
  await page.getByLabel("Search for a skill to add").fill("trip");
  const best = page.locator(".offers button").first();
  await expect(best).toHaveText("+ plan-trip");
  await best.click();
  await expect(page.locator("textarea[name=skills]")).toHaveValue("plan-trip");
});
