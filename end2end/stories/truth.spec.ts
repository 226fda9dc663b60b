// A page says what happened, and nothing else.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { agree, expect, node, notice, route, test, toTab, visit } from "../support/story.ts";

const TRIP = "plan a trip to Lisbon";

test("clearing a task's text reaches what a filter hides, and what “Wrong?” copied", async ({
  page,
  skilltree,
  site,
}) => {
  const agent = await skilltree.agentOnStdio("modern");
  const { id } = await agent.call<{ id: string }>("route_query", { query: TRIP, load: true });
  await agent.call("report_skill_activity", {
    skillId: "plan-trip",
    outcome: "completed",
    summary: "Lisbon",
    agent: "A",
  });
  skilltree.run("teach", "route", id, "outline-talk");
  await visit(page, `${site.url}/activity?type=route`);

  await page.getByLabel("Actions").click();
  await page.getByRole("button", { name: "Clear the task text" }).click();
  await agree(page, "Clear");

  await expect(notice(page)).toContainText("Cleared the task text of 2 events. Removed 1 example task");
  expect(JSON.stringify([skilltree.run("activity"), skilltree.run("teach", "list")])).not.toMatch(/Lisbon/i);
});

test("“Wrong?” refuses a skill that the route could never reach", async ({ page, site, complaints }) => {
  await visit(page, `${site.url}/?scope=work`);
  const panel = await route(page, TRIP);
  await panel.locator("summary").click();

  await panel.getByLabel("Another skill").fill("plan-trip");
  await panel.getByRole("button", { name: "Use it" }).click();

  await expect(notice(page)).toContainText("This route asked for work skills, and plan-trip is not one");
  expect(complaints.splice(0).filter((complaint) => !complaint.includes("400"))).toEqual([]);
});

test("History opens the entry that was chosen, though its revision appears twice", async ({
  page,
  skilltree,
  site,
}) => {
  for (const body of ["Prune in spring.", "Prune in winter."]) {
    skilltree.writeSkill("bonsai", "Prune a bonsai tree", body);
    skilltree.run("import", "bonsai");
  }
  const first = skilltree.run<{ revision: string }[]>("history", "bonsai").at(-1)?.revision ?? "";
  skilltree.run("restore", "bonsai", first);
  await visit(page, `${site.url}/skills/bonsai/history`);
  const entry = (number: number) => page.getByRole("link", { name: `#${number} ·` });

  await entry(1).click();
  await expect(entry(1)).toHaveAttribute("aria-current");
  await expect(page.locator("del")).toHaveCount(0);
  await entry(3).click();
  await expect(entry(3)).toHaveAttribute("aria-current");
  await expect(page.locator("del")).toHaveText("-Prune in winter.");
});

test("Settings says that Jev refuses its key, and where that key comes from", async ({
  page,
  skilltree,
  complaints,
}) => {
  const provider = createServer((_, response) => response.writeHead(401).end()).listen(0, "127.0.0.1");
  await once(provider, "listening");
  skilltree.env.TYPESAFE_API_KEY = "a-made-up-key";
  skilltree.env.TYPESAFE_BASE_URL = `http://127.0.0.1:${(provider.address() as AddressInfo).port}`;
  await visit(page, (await skilltree.start()).signIn ?? "");
  await toTab(page, "Settings");
  await expect(page.getByRole("heading", { name: "Jev On" })).toBeVisible();
  await expect(page.getByRole("main")).toContainText("environment sets TYPESAFE_API_KEY, and that outranks");

  await page.getByRole("button", { name: "Test Jev" }).click();

  await expect(notice(page)).toContainText("the key was refused");
  await expect(page.getByRole("heading", { name: "Jev Failing" })).toBeVisible();
  await expect(page.getByRole("main")).toContainText("answered 401");
  expect(complaints.splice(0).filter((complaint) => !complaint.includes("400"))).toEqual([]);
  provider.close();
});

test("Organize gives the names that were typed, and stays with the open branch", async ({ page, skilltree, site }) => {
  for (const command of [
    ["add", "Clients"],
    ["rename", "clients", "Old stuff"],
    ["remove", "clients"],
  ]) {
    skilltree.run("category", ...command);
  }
  await visit(page, site.url);
  await page.getByRole("link", { name: "Organize" }).click();
  await page.getByLabel("Name of this branch").fill("Zebra");
  await page.keyboard.press("Enter");
  await expect(node(page, "Zebra")).toHaveAttribute("aria-expanded", "true");

  for (const name of ["Clients", "C++", "C#"]) {
    await page.getByLabel("New category").fill(name);
    await page.keyboard.press("Enter");
    await expect(page.getByLabel("Name of this category")).toHaveValue(name);
  }
});

test("the tree shows no stale path, false emptiness or page past the end", async ({ page, skilltree, site }) => {
  await expect(await route(page, TRIP)).toContainText("plan-trip");
  skilltree.run("move", "plan-trip", "Home lab/Trips");
  await expect(page.getByText("plan-trip has moved in the tree since.")).toBeVisible();
  await expect(page.locator(".lit")).toHaveCount(0);

  skilltree.run("category", "add", "Home lab/Spare");
  await visit(page, `${site.url}/?scope=work&open=home-lab`);
  await expect(node(page, "Spare")).toBeVisible();
  await expect(node(page, "Trips")).toBeHidden();

  for (let number = 1; number <= 9; number++) {
    skilltree.writeSkill(`knots/knot-${number}`, `Tie knot ${number}`, "Steps.", "category: Sailing\nbranch: Knots\n");
  }
  skilltree.run("import", "knots");
  await visit(page, `${site.url}/?open=sailing/knots&from=8`);
  await expect(page.getByText("9–9 of 9")).toBeVisible();
  skilltree.run("archive", "knot-9");
  await expect(node(page, "knot-1")).toBeVisible();
  await expect(page.locator(".pager")).toHaveCount(0);
});

test("Activity's Skill filter finds recommendations", async ({ page, skilltree, site }) => {
  skilltree.run("recommend", TRIP);
  skilltree.run("route", TRIP);
  skilltree.run("recommend", "write a postmortem");

  await visit(page, `${site.url}/activity?skill=plan-trip`);

  await expect(page.locator(".threads > li")).toHaveText([/^Routed to plan-trip/, /^Recommended plan-trip/]);
});

// At any hour, one of these is on another day than UTC.
for (const timezoneId of ["Pacific/Kiritimati", "Pacific/Pago_Pago"]) {
  test.describe(`in ${timezoneId}`, () => {
    test.use({ timezoneId });

    test("Activity's days are the reader's", async ({ page, skilltree, site }) => {
      skilltree.run("route", TRIP);
      const [event] = skilltree.run<{ events: { at: string }[] }>("activity").events;
      const day = new Date(event?.at ?? "").toLocaleDateString("en-CA", { timeZone: timezoneId });

      await visit(page, `${site.url}/activity?since=${day}&until=${day}`);

      await expect(page.getByRole("heading", { level: 2 })).toContainText(`, ${Number(day.slice(-2))} `);
      await expect(page.getByText(TRIP)).toBeVisible();
    });
  });
}
