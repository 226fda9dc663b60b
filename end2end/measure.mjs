// Measures the website in Chromium, beside its targets: node measure.mjs BINARY LIBRARY…
// A library is a folder of skills, or a number of skills to make from the examples. Each is imported into a temporary
// home, by words alone. CHROMIUM names the browser, if Playwright has none.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { chromium } from "@playwright/test";

const LOADS = 7;
const EVENTS = 11;
const SEARCHES = ["t", "te", "test", "de", "deploy", "r", "review", "pdf", "data", "security"];
const OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
const EXAMPLES = fileURLToPath(new URL("../examples/skills", import.meta.url));

/** Each figure's name and target. Times are given as median / worst. */
const FIGURES = {
  skills: ["skills", ""],
  page: ["the tree page with an empty cache, kB", ""],
  wasm: ["of that the wasm, kB", 1500],
  encoding: ["the wasm's encoding", "br"],
  interactive: ["until it is interactive, ms", 500],
  opening: ["opening a node, ms", 50],
  filtering: ["a scope filter, ms", 50],
  typing: ["a keystroke in Search, ms", 50],
  table: ["a keystroke in the table, ms", 50],
  sameProcess: ["an event of the same process, ms", 100],
  otherProcess: ["an event of another process, ms", 500],
};

const [program, ...libraries] = process.argv.slice(2);
if (libraries.length === 0) {
  console.error("usage: node measure.mjs BINARY (SKILLS_FOLDER | NUMBER_OF_SKILLS)…");
  process.exit(2);
}
const binary = resolve(program);

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const spread = (times) => `${Math.round(median(times))} / ${Math.round(Math.max(...times))}`;
const kilobytes = (bytes) => Math.round(bytes / 1000);

function repeatExamples(count, folder) {
  const names = readdirSync(EXAMPLES);
  for (let number = 0; number < count; number++) {
    const example = names[number % names.length];
    const name = `${example}-${number}`;
    const text = readFileSync(join(EXAMPLES, example, "SKILL.md"), "utf8");
    mkdirSync(join(folder, name), { recursive: true });
    writeFileSync(join(folder, name, "SKILL.md"), text.replace(/^name: .*/m, `name: ${name}`));
  }
  return folder;
}

/** One load with an empty cache: the bytes that came over the wire, and when the page had hydrated. */
async function load(browser, storageState, url) {
  const page = await browser.newPage({ storageState });
  await page.addInitScript(() => {
    const note = () => performance.mark("interactive");
    new MutationObserver(note).observe(document, { subtree: true, attributeFilter: ["data-hydrated"] });
  });
  const wasm = page.waitForResponse("**/*.wasm");
  await page.goto(url);
  await page.waitForSelector("html[data-hydrated]");
  const result = await page.evaluate(() => {
    const [html] = performance.getEntriesByType("navigation");
    const assets = performance.getEntriesByType("resource").filter(({ name }) => name.includes("/assets/"));
    return {
      all: assets.reduce((sum, asset) => sum + asset.encodedBodySize, html.encodedBodySize),
      wasm: assets.find(({ name }) => name.endsWith(".wasm")).encodedBodySize,
      interactive: performance.getEntriesByName("interactive")[0].startTime,
    };
  });
  const encoding = (await wasm).headers()["content-encoding"];
  await page.close();
  return { ...result, encoding };
}

/** Milliseconds from the click or keystroke that `act` makes to the first frame with the answer. */
async function answerTime(page, act) {
  // Long enough for the last answer's animation.
  await sleep(300);
  await page.evaluate(() => {
    const [main, start] = [document.querySelector("main"), {}];
    for (const type of ["click", "input"]) {
      addEventListener(type, ({ timeStamp }) => Object.assign(start, { timeStamp }), { capture: true, once: true });
    }
    window.answered = new Promise((done) => {
      const observer = new MutationObserver(() => {
        if (start.timeStamp && !main.hasAttribute("data-loading")) {
          observer.disconnect();
          requestAnimationFrame(() => done(performance.now() - start.timeStamp));
        }
      });
      observer.observe(main, { attributeFilter: ["data-loading"] });
    });
  });
  await act();
  return page.evaluate(() => window.answered);
}

async function keystrokes(page) {
  const times = [];
  for (const words of SEARCHES) {
    times.push(await answerTime(page, () => page.getByRole("searchbox").fill(words)));
  }
  return spread(times);
}

async function tree(page) {
  const [opening, filtering] = [[], []];
  await answerTime(page, () => page.getByRole("link", { name: "Collapse all" }).click());
  for (const category of (await page.locator(".node.category").all()).slice(0, 6)) {
    opening.push(await answerTime(page, () => category.click()));
    opening.push(
      await answerTime(page, () => page.locator(".fan:not(.folding) .node.branch:not(.folding *)").first().click()),
    );
  }
  for (const name of ["Work", "Personal", "All", "Work", "Personal", "All"]) {
    filtering.push(await answerTime(page, () => page.getByRole("link", { name, exact: true }).click()));
  }
  return { opening: spread(opening), filtering: spread(filtering), typing: await keystrokes(page) };
}

/** From an agent's request for a route to the first frame that shows it, so the routing itself is included. */
async function events(page, transport) {
  const [agent, times] = [new Client({ name: "measure", version: "1.0.0" }), []];
  await agent.connect(transport);
  await agent.callTool({ name: "route_query", arguments: { query: "warm up" } });
  while (times.length < EVENTS) {
    const query = `measured task ${crypto.randomUUID().slice(0, 8)}`;
    await page.evaluate((text) => {
      window.shown = new Promise((done) => {
        const observer = new MutationObserver(() => {
          if (document.querySelector("main").textContent.includes(text)) {
            observer.disconnect();
            requestAnimationFrame(() => done(Date.now()));
          }
        });
        observer.observe(document.body, { subtree: true, childList: true });
      });
    }, query);
    // An uneven pause keeps out of step with the server's looks at the database.
    await sleep(300 + 37 * times.length);
    const start = Date.now();
    await agent.callTool({ name: "route_query", arguments: { query } });
    times.push((await page.evaluate(() => window.shown)) - start);
  }
  await agent.close();
  return spread(times);
}

async function measure(browser, library) {
  const home = mkdtempSync(join(tmpdir(), "skilltree-measure-"));
  const env = { HOME: home, SKILL_TREE_MODEL: "off", SKILL_TREE_DATA_DIR: join(home, "data") };
  const options = { env, maxBuffer: 2 ** 30, stdio: ["ignore", "pipe", "ignore"] };
  const run = (...args) => JSON.parse(execFileSync(binary, [...args, "--json"], options));
  let server;
  try {
    const folder = /^\d+$/.test(library) ? repeatExamples(Number(library), join(home, "skills")) : resolve(library);
    const skills = run("import", folder).added.length;
    const headers = { Authorization: `Bearer ${run("key", "create", "reader").key}` };
    const serve = ["serve", "--port", "0", "--no-open", "--json"];
    server = spawn(binary, serve, { env, stdio: ["ignore", "pipe", "inherit"] });
    const { url, mcp, signIn } = JSON.parse((await once(createInterface(server.stdout), "line"))[0]);
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    const toTab = (name) => page.getByRole("navigation", { name: "Pages" }).getByRole("link", { name }).click();
    await page.goto(signIn);
    await page.waitForSelector("html[data-hydrated]");

    // A new library is checked once in the background, and that would be measured too.
    await answerTime(page, () => toTab("Health"));
    await page.locator(".surveying").waitFor({ state: "detached", timeout: 600_000 });

    await answerTime(page, () => toTab("Tree"));
    const onTree = await tree(page);
    await answerTime(page, () => toTab("Skills"));
    const table = await keystrokes(page);
    await answerTime(page, () => toTab("Activity"));
    const sameProcess = await events(
      page,
      new StreamableHTTPClientTransport(new URL(mcp), { requestInit: { headers } }),
    );
    const otherProcess = await events(
      page,
      new StdioClientTransport({ command: binary, args: ["--stdio"], env, cwd: home }),
    );
    const session = await page.context().storageState();
    await page.close();

    const loads = [];
    while (loads.length < LOADS) {
      loads.push(await load(browser, session, url));
    }
    const { all, wasm, encoding } = loads[0];
    const interactive = spread(loads.map((it) => it.interactive));
    return {
      skills,
      page: kilobytes(all),
      wasm: kilobytes(wasm),
      encoding,
      interactive,
      ...onTree,
      table,
      sameProcess,
      otherProcess,
    };
  } finally {
    if (server?.kill()) {
      await once(server, "exit");
    }
    rmSync(home, { recursive: true, force: true });
  }
}

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: OFFLINE });
const rows = Object.fromEntries(Object.values(FIGURES).map(([name, target]) => [name, { target }]));
try {
  for (const library of libraries) {
    for (const [figure, value] of Object.entries(await measure(browser, library))) {
      rows[FIGURES[figure][0]][`with ${basename(library)}`] = value;
    }
  }
  console.log(`Chromium ${browser.version()}; times are median / worst`);
  console.table(rows);
} finally {
  await browser.close();
}
