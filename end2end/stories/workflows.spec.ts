import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import type { Locator, Page } from "@playwright/test";
import { importWorkflow } from "../support/records.ts";
import { agree, expect, hydrated, test } from "../support/story.ts";

const example = (name: string) => resolve(`../examples/workflows/${name}.json`);
const step = (page: Page, id: string) => page.getByRole("group", { name: `Step ${id}:` });
const problems = (page: Page) => page.getByRole("region", { name: "Problems" });
const near = (...point: number[]) => point.map((at) => expect.closeTo(at, -1));

async function open(page: Page, address: string): Promise<void> {
  await page.goto(address);
  await hydrated(page);
}

async function middle(locator: Locator): Promise<[number, number]> {
  const box = await locator.boundingBox();
  return box ? [box.x + box.width / 2, box.y + box.height / 2] : Promise.reject(new Error("it is not drawn"));
}

async function drag(page: Page, from: [number, number], to: [number, number]): Promise<void> {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 4 });
  await page.mouse.up();
}

async function accessible(page: Page): Promise<void> {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await new AxeBuilder({ page }).analyze();
    expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);
  }
}

test("a workflow is drawn, validated and generated", async ({ page, site, skilltree }) => {
  test.slow();
  await open(page, `${site.url}/workflows`);
  await page.getByRole("link", { name: "New workflow" }).click();
  await expect(page).toHaveURL(/new-workflow/);
  await hydrated(page);
  await page.getByRole("textbox", { name: "Name" }).fill("ship-notes");
  await page.getByRole("textbox", { name: "Description" }).fill("Draft release notes, then review them.");
  const [library, canvas] = [page.getByRole("complementary", { name: "Library" }), page.getByRole("application")];
  for (const [skill, id, y] of [
    ["release-notes", "draft", 120],
    ["copy-edit", "review", 320],
  ] as const) {
    await library.getByRole("searchbox").fill(skill);
    await expect(library.getByRole("button").first()).toContainText(skill);
    await library.getByRole("button", { name: skill }).dragTo(canvas, { targetPosition: { x: 260, y } });
    await expect(step(page, skill)).toBeFocused();
    await page.getByRole("textbox", { name: "Id", exact: true }).fill(id);
  }
  await expect(problems(page)).toContainText("node review: it is unreachable");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page).toHaveURL(/workflows\/ship-notes$/);
  await expect(page.getByRole("link", { name: "Generate" })).toBeDisabled();
  await accessible(page);

  await drag(page, await middle(step(page, "draft").locator(".port")), await middle(step(page, "review")));
  await expect(problems(page)).toHaveText("Valid");
  await page.getByRole("radio", { name: "ask" }).check();
  await step(page, "review").click();
  await page.getByRole("combobox", { name: "Tool" }).selectOption("codex");
  await page.getByRole("group", { name: "Edge from draft to review: manual" }).click();
  await expect(page.getByRole("radio", { name: "auto" })).toBeDisabled();
  await expect(page.getByText("Locked to manual: this edge crosses tools (Claude Code → Codex)")).toBeVisible();
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(page.getByRole("radio", { name: "ask" })).toBeChecked();
  await page.getByRole("button", { name: "Redo" }).click();
  await step(page, "draft").click();
  await page.getByRole("textbox", { name: "Constraints" }).fill("Under 300 words");

  const [x, y] = await middle(step(page, "review"));
  await drag(page, [x, y], [x + 100, y + 50]);
  await expect.poll(() => middle(step(page, "review"))).toEqual(near(x + 100, y + 50));
  await drag(page, [x - 200, y], [x - 230, y]);
  await expect.poll(() => middle(step(page, "review"))).toEqual(near(x + 70, y + 50));
  const moved = await step(page, "review").getAttribute("transform");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(page.getByRole("button", { name: "Saved" })).toBeVisible();
  await open(page, page.url());
  await expect(step(page, "review")).toHaveAttribute("transform", moved ?? "");

  await page.getByRole("link", { name: "Generate" }).click();
  await expect(page).toHaveURL(/generate/);
  await hydrated(page);
  skilltree.write("project/README.md", "");
  await page.getByRole("textbox", { name: "Project folder" }).fill("~/project");
  await page.getByRole("button", { name: "Preview" }).click();
  await expect(page.getByRole("list", { name: "Folders" })).toContainText("project/.agents/skills/copy-edit");
  expect(existsSync(join(skilltree.home, "project/.claude"))).toBe(false);
  await accessible(page);
  await page.getByRole("button", { name: "Write to this project" }).click();
  await expect(page.getByText("Generated. Every folder is up to date.")).toBeVisible();
  const read = (path: string) => JSON.parse(readFileSync(path, "utf8"));
  expect(read(join(skilltree.home, "project/.claude/skills/ship-notes/workflow.json"))).toEqual({
    ...read(example("ship-notes")),
    description: "Draft release notes, then review them.",
  });
});

test("the designer loses no key when keys come faster than its timers", async ({ page, site, skilltree }) => {
  skilltree.run("workflow", "import", example("ship-notes"));
  await open(page, `${site.url}/workflows/ship-notes`);
  // A busy browser hands over waiting keys before it runs timers.
  await page.evaluate(() => Object.assign(window, { setTimeout: () => 0 }));
  const edges = page.getByRole("group", { name: /^Edge from/ });
  await edges.first().focus();

  await page.keyboard.press("Delete");
  await expect(edges).toHaveCount(0);
  await page.keyboard.type("afact");

  await expect(page.getByRole("searchbox", { name: "Search the library" })).toHaveValue("fact");
});

test("the designer works by keyboard, and loses no edit made elsewhere", async ({
  page,
  site,
  skilltree,
  complaints,
}) => {
  skilltree.run("workflow", "import", example("ship-notes"));
  await open(page, `${site.url}/workflows/ship-notes`);
  await page.getByRole("application").focus();
  await page.keyboard.press("a");
  await expect(page.getByRole("searchbox", { name: "Search the library" })).toBeFocused();
  await page.keyboard.type("fact check claim");
  await page.keyboard.press("Enter");
  await expect(step(page, "fact-check-claim")).toBeFocused();
  await page.keyboard.press("Shift+ArrowRight");
  await expect(step(page, "fact-check-claim")).toHaveAttribute("transform", "translate(50 260)");
  for (const key of ["Shift+Tab", "c", "Tab", "Enter"]) {
    await page.keyboard.press(key);
  }
  const edge = page.getByRole("group", { name: "Edge from review to fact-check-claim" });
  await expect(edge).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("radio", { name: "auto" })).toBeFocused();
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Escape");
  await expect(edge).toBeFocused();
  await page.keyboard.press("Delete");
  await expect(problems(page)).toContainText("unreachable");
  await page.keyboard.press("ControlOrMeta+z");
  await expect(edge).toHaveAccessibleName(/ask$/);
  await page.keyboard.press("t");
  await expect(step(page, "fact-check-claim")).toHaveAttribute("transform", "translate(0 260)");

  skilltree.run("archive", "copy-edit");
  await expect(problems(page)).toContainText("node review: copy-edit is archived");
  skilltree.write("theirs.json", readFileSync(example("ship-notes"), "utf8").replace("300", "200"));
  skilltree.run("workflow", "import", "theirs.json");
  await page.keyboard.press("ControlOrMeta+s");
  await page.getByRole("button", { name: "Save mine over" }).click();
  await expect(page.getByRole("button", { name: "Saved" })).toBeVisible();
  expect(complaints.splice(0)).toEqual([expect.stringContaining("409")]);
  expect(skilltree.run<{ nodes: unknown[] }>("workflow", "show", "ship-notes").nodes).toHaveLength(3);
});

test("the designer's keys start each search afresh, and lock no edge on the way to a tool", async ({
  page,
  site,
  skilltree,
}) => {
  importWorkflow(skilltree, "proof", [{ id: "one" }, { id: "two" }], [{ from: "one", to: "two", mode: "ask" }]);
  await open(page, `${site.url}/workflows/proof`);
  await step(page, "two").click();
  await page.getByRole("combobox", { name: "Tool" }).press("ArrowDown");
  await expect(page.getByRole("group", { name: "Edge from one to two: manual" })).toBeAttached();
  await page.keyboard.press("ArrowUp");
  await expect(page.getByRole("group", { name: "Edge from one to two: ask" })).toBeAttached();

  await page.getByRole("application").focus();
  for (const skill of ["plan-trip", "release-notes"]) {
    await page.keyboard.press("a");
    await expect(page.getByRole("searchbox", { name: "Search the library" })).toBeFocused();
    await page.keyboard.type(skill.replace("-", " "));
    await page.keyboard.press("Enter");
    await expect(step(page, skill)).toBeFocused();
  }
});

test("an untouched designer follows the library", async ({ page, site, skilltree }) => {
  importWorkflow(skilltree, "proof", [{ id: "read" }]);
  await open(page, `${site.url}/workflows/proof`);
  const offer = page.getByRole("complementary", { name: "Library" }).getByRole("button", { name: "copy-edit" });
  await expect(offer).toBeVisible();

  skilltree.run("archive", "copy-edit");

  await expect(problems(page)).toContainText("copy-edit is archived");
  await expect(offer).toBeHidden();
});

test("conditions are shown whole and apart, and a wide id stays in its card", async ({ page, site, skilltree }) => {
  const ids = ["W".repeat(40), "second", "third"];
  const edges = ids.map((to) => ({
    from: "first",
    to,
    when: `the reviewer found that the draft needs more work of kind ${to[0]}`,
  }));
  importWorkflow(
    skilltree,
    "proof",
    ["first", ...ids].map((id) => ({ id })),
    edges,
  );
  const { run } = skilltree.run<{ run: string }>("workflow", "start", "proof");

  for (const address of ["/workflows/proof", `/runs/${run}`]) {
    await open(page, site.url + address);
    const labels = page.locator(".flow-edge span");
    await expect(labels).toHaveText(edges.map((edge) => edge.when));
    const boxes = await labels.evaluateAll((spans) =>
      spans.map((span) => ({ ...span.getBoundingClientRect().toJSON(), isCut: span.scrollHeight > span.clientHeight })),
    );
    expect(boxes.filter((box, place) => box.isCut || box.left < (boxes[place - 1]?.right ?? -Infinity))).toEqual([]);
    const widths = await page
      .locator(".flow-step")
      .evaluateAll((cards) => cards.map((card) => (card as SVGGElement).getBBox().width));
    expect(widths).toEqual([208, 208, 208, 208]);
  }
});

test("a run's page follows the run, and has a person's buttons", async ({ page, site, skilltree }) => {
  skilltree.run("workflow", "import", example("paper-to-talk"));
  const agent = await skilltree.agentOnStdio("modern");
  const { run } = await agent.call("start_run", { workflow: "paper-to-talk", tool: "claude", input: "<b>Sleep</b>" });
  const report = (step: string, outcome = "completed", attempt = 1) =>
    agent.call("report_run_step", { run, step, outcome, attempt, summary: `About ${step}.` });
  const shows = (name: string) => expect(page.getByRole("img", { name })).toBeVisible();
  await open(page, `${site.url}/workflows`);
  await accessible(page);
  await page.getByRole("list", { name: "Runs" }).getByRole("link").click();
  await shows("summarize: Claude Code · running");
  await expect(page.getByRole("list", { name: "Events" })).toContainText("<b>Sleep</b>");

  await report("summarize");
  await report("check", "failed");
  await page.getByRole("button", { name: "Retry" }).click();
  await shows("check: Claude Code · ready");
  await agent.call("get_run_step", { run, tool: "claude" });
  await report("check", "completed", 2);
  await shows("outline: Claude Code · needs confirmation");
  await accessible(page);
  await page.getByRole("region", { name: "Step outline" }).getByRole("textbox").fill("For students");
  await page.getByRole("button", { name: "Confirm" }).click();
  await shows("outline: Claude Code · ready");
  expect(await agent.call("get_run_step", { run, tool: "claude" })).toMatchObject({ step: { note: "For students" } });
  await report("outline");
  await page.getByRole("button", { name: "Finish" }).click();
  await agree(page, "Finish");
  await shows("sign-off: A person · completed");

  await page.getByRole("link", { name: "paper-to-talk" }).click();
  await page.getByRole("button", { name: "Start a run" }).click();
  await shows("summarize: Claude Code · ready");
  await page.getByText("Cancel", { exact: true }).click();
  await page.getByRole("button", { name: "Cancel this run" }).click();
  await expect(page.getByRole("list", { name: "Events" })).toContainText("Cancelled the run");
  await page.getByRole("link", { name: "paper-to-talk" }).click();
  await page.getByText("Archive", { exact: true }).click();
  await page.getByRole("button", { name: "Archive this workflow" }).click();
  await expect(page).toHaveURL(/archived/);
  expect(skilltree.run("workflow", "list")).toEqual([]);
});

test("the demo has three workflows, and a person releases a run there", async ({ page, skilltree }) => {
  const { url, mcp, token } = await skilltree.start("demo");
  await open(page, `${url}/workflows`);
  await expect(page.getByRole("list", { name: "Workflows" }).getByRole("link", { name: "Generate" })).toHaveCount(3);
  await open(page, `${url}/workflows/ship-notes/generate`);
  await expect(page.getByText("The demo writes nothing on this machine")).toBeVisible();

  const agent = await skilltree.agentOverHttp("modern", mcp, { Authorization: `Bearer ${token}` });
  const { run } = await agent.call("start_run", { workflow: "ship-notes", tool: "claude" });
  await agent.call("report_run_step", { run, step: "draft", outcome: "completed", summary: "Drafted." });
  await open(page, `${url}/runs/${run}`);
  await page.getByRole("button", { name: "Release" }).click();
  await expect(page.getByText(`Continue Skilltree run ${run}`)).toBeVisible();
  expect(await agent.call("get_run_step", { run, tool: "codex" })).toMatchObject({ step: { id: "review" } });
});

test("a step that is clicked gets the keys", async ({ page, site, skilltree }) => {
  skilltree.run("workflow", "import", example("ship-notes"));
  await open(page, `${site.url}/workflows/ship-notes`);
  const review = page.getByRole("group", { name: /^Step review/ });

  await review.click();
  await expect(review).toBeFocused();
  await page.keyboard.press("Delete");

  await expect(review).toBeHidden();
  await expect(page.getByRole("application")).toBeFocused();
});
