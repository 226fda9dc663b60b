// Every screen, in both themes: axe finds nothing, the console is silent, no text is meant for a terminal,
// and a phone need not scroll sideways.

import { resolve } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import type { Installation } from "../support/installation.ts";
import { expect, test, visit } from "../support/story.ts";

/** `MATCH`, `FORK` and `RUN` stand for ids. After a space comes what to click first. */
const SCREENS = {
  tree: ["/", "/?route=MATCH", "/?route=FORK", "/?view=list", "/?q=zzzzzz", "/?organize=root", "/ .jump"],
  skills: ["/skills/profile-csv", "/skills/profile-csv?file=scripts/profile_csv.py", "/skills/plan-trip/history"],
  editing: ["/skills/plan-trip/edit", "/new", "/add", "/archived", "/proposals"],
  activity: ["/activity .timeline summary", "/settings .menu summary", "/connect"],
  agents: [
    "/connect?setup=codex",
    "/connect?undo=codex",
    "/skills",
    "/skills?sort=size tbody input",
    "/skills?q=zzzzzz",
    "/remove?skills=plan-trip",
  ],
  access: ["/access", "/access/profile", "/access/bundle", "/access/profile?name=writer .granted summary"],
  usage: ["/health/real-use"],
  workflows: ["/workflows", "/workflows/ship-notes", "/workflows/ship-notes/generate", "/new-workflow", "/runs/RUN"],
  health: ["", "/review", "/problems", "/overlap", "/triggers", "/use", "/why?task=prune"].map((it) => `/health${it}`),
};

/** Gives each screen something to show, and returns the ids of what it made. */
async function furnish(skilltree: Installation): Promise<Record<string, string>> {
  for (const name of ["prune-one", "prune-two"]) {
    skilltree.write(`skills/${name}/SKILL.md`, `---\nname: ${name}\ndescription: Prune a bonsai tree\n---\n[a](b.md)`);
  }
  skilltree.run("import", "skills");
  skilltree.run("examples", "on");
  skilltree.run("profile", "create", "writer", "--skill", "copy-edit");
  skilltree.run("key", "create", "writer");
  skilltree.run("workflow", "import", resolve("../examples/workflows/ship-notes.json"));
  const agent = await skilltree.agentOnStdio("modern");
  const routed = async (query: string) => (await agent.call<{ id: string }>("route_query", { query, load: true })).id;
  return {
    MATCH: await routed("plan a trip to Lisbon"),
    FORK: await routed("prune a bonsai tree"),
    RUN: (await agent.call<{ run: string }>("start_run", { workflow: "ship-notes", tool: "claude" })).run,
  };
}

/** Backticks and whole hashes, outside what is shown as it was written. */
function rawText(): string[] {
  const body = document.body.cloneNode(true) as HTMLElement;
  for (const written of body.querySelectorAll("script, pre, code, textarea")) {
    written.remove();
  }
  return body.textContent?.match(/.{0,30}(`|[0-9a-f]{64}).{0,30}/g) ?? [];
}

async function faults(page: Page): Promise<string[]> {
  const found = [];
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    // Only colours differ between the themes.
    const axe =
      colorScheme === "dark" ? new AxeBuilder({ page }).withRules("color-contrast") : new AxeBuilder({ page });
    const { violations } = await axe.setLegacyMode().analyze();
    found.push(
      ...violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${colorScheme}: ${id} at ${target}`)),
    );
  }
  found.push(...(await page.evaluate(rawText)));
  await page.setViewportSize({ width: 390, height: 800 });
  if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth)) {
    found.push("wider than a phone");
  }
  await page.setViewportSize({ width: 1440, height: 900 });
  return found;
}

for (const [part, screens] of Object.entries(SCREENS)) {
  test(`every screen of ${part} is accessible in both themes`, async ({ page, skilltree, site }) => {
    test.slow();
    const ids = await furnish(skilltree);
    for (const screen of screens) {
      const [address, ...click] = screen.replace(/MATCH|FORK|RUN/, (name) => ids[name] ?? name).split(" ");
      await visit(page, site.url + address);
      if (click.length > 0) {
        await page.locator(click.join(" ")).first().click();
      }
      expect.soft(await faults(page), screen).toEqual([]);
    }
  });
}
