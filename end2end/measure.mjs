// Measures the website in Chromium: node measure.mjs BINARY SKILLS_FOLDER…
// Each folder is imported into a temporary library, by words alone. CHROMIUM names the browser, if Playwright has none.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "@playwright/test";

const LOADS = 7;
const SEARCHES = ["t", "te", "test", "de", "deploy", "r", "review", "pdf", "data", "security"];
const OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];

const [binary, ...folders] = process.argv.slice(2).map((path) => resolve(path));
if (folders.length === 0) {
  console.error("usage: node measure.mjs BINARY SKILLS_FOLDER…");
  process.exit(2);
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const spread = (times) => `${Math.round(median(times))} / ${Math.round(Math.max(...times))}`;
const kilobytes = (bytes) => Math.round(bytes / 100) / 10;

/** One load with an empty cache: the bytes that came over the wire, and when the page had hydrated. */
async function load(browser, storageState, url) {
  const page = await browser.newPage({ storageState });
  await page.addInitScript(() => {
    const note = () => performance.mark("interactive");
    new MutationObserver(note).observe(document, { subtree: true, attributeFilter: ["data-hydrated"] });
  });
  await page.goto(url);
  await page.waitForSelector("html[data-hydrated]");
  const result = await page.evaluate(() => {
    const [html] = performance.getEntriesByType("navigation");
    const assets = performance.getEntriesByType("resource").filter(({ name }) => name.includes("/assets/"));
    return {
      html: html.encodedBodySize,
      all: assets.reduce((sum, asset) => sum + asset.encodedBodySize, html.encodedBodySize),
      wasm: assets.find(({ name }) => name.endsWith(".wasm")).toJSON(),
      interactive: performance.getEntriesByName("interactive")[0].startTime,
    };
  });
  await page.close();
  return result;
}

/** Milliseconds from the click or keystroke that `act` makes to the first frame with the answer. */
async function answerTime(page, act) {
  await page.evaluate(() => {
    const [frame, start] = [document.getElementById("served"), {}];
    for (const type of ["click", "input"]) {
      addEventListener(type, ({ timeStamp }) => Object.assign(start, { timeStamp }), { capture: true, once: true });
    }
    window.answered = new Promise((done) => {
      const observer = new MutationObserver(() => {
        if (!frame.hasAttribute("aria-busy")) {
          observer.disconnect();
          requestAnimationFrame(() => done(performance.now() - start.timeStamp));
        }
      });
      observer.observe(frame, { attributeFilter: ["aria-busy"] });
    });
  });
  await act();
  return page.evaluate(() => window.answered);
}

async function interactions(page, run) {
  const [expanding, searching, scoping, arriving] = [[], [], [], []];
  await page.getByRole("link", { name: "Collapse all" }).click();
  await page.locator(".node.branch").first().waitFor({ state: "detached" });
  for (const category of (await page.locator(".node.category").all()).slice(0, 6)) {
    expanding.push(await answerTime(page, () => category.click()));
    expanding.push(await answerTime(page, () => page.locator(".node.branch").first().click()));
  }
  for (const name of ["Work", "Personal", "All"]) {
    scoping.push(await answerTime(page, () => page.getByRole("link", { name, exact: true }).click()));
  }
  for (const words of SEARCHES) {
    searching.push(await answerTime(page, () => page.getByRole("searchbox").fill(words)));
  }
  await page.getByRole("navigation", { name: "Pages" }).getByRole("link", { name: "Activity" }).click();
  for (const words of SEARCHES) {
    run("route", `measured task ${words}.`);
    const start = performance.now();
    await page.waitForFunction((text) => document.body.textContent.includes(text), `measured task ${words}.`);
    arriving.push(performance.now() - start);
  }
  return {
    "expand, ms (median / worst)": spread(expanding),
    "scope filter, ms (median / worst)": spread(scoping),
    "search keystroke, ms (median / worst)": spread(searching),
    "another process's event, ms (median / worst)": spread(arriving),
  };
}

async function measure(browser, folder) {
  const home = mkdtempSync(join(tmpdir(), "skilltree-measure-"));
  const env = { HOME: home, SKILL_TREE_MODEL: "off", SKILL_TREE_DATA_DIR: join(home, "data") };
  const run = (...args) => JSON.parse(execFileSync(binary, [...args, "--json"], { env, maxBuffer: 2 ** 30 }));
  let server;
  try {
    const skills = run("import", folder).added.length;
    const serve = ["serve", "--port", "0", "--no-open", "--json"];
    server = spawn(binary, serve, { env, stdio: ["ignore", "pipe", "inherit"] });
    const { url, signIn } = JSON.parse((await once(createInterface(server.stdout), "line"))[0]);
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.goto(signIn);
    await page.waitForSelector("html[data-hydrated]");
    const answers = await interactions(page, run);
    const session = await page.context().storageState();
    await page.close();

    const loads = [];
    while (loads.length < LOADS) {
      loads.push(await load(browser, session, url));
    }
    const { html, all, wasm } = loads[0];
    const gzip = await fetch(wasm.name, { headers: { "accept-encoding": "gzip" } });
    return {
      skills,
      "HTML, kB": kilobytes(html),
      "whole page, kB": kilobytes(all),
      "wasm as Chromium gets it, kB": kilobytes(wasm.encodedBodySize),
      "wasm in gzip, kB": kilobytes(Number(gzip.headers.get("content-length"))),
      "wasm plain, kB": kilobytes((await gzip.arrayBuffer()).byteLength),
      "interactive, ms (median / worst)": spread(loads.map(({ interactive }) => interactive)),
      ...answers,
    };
  } finally {
    if (server?.kill()) {
      await once(server, "exit");
    }
    rmSync(home, { recursive: true, force: true });
  }
}

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: OFFLINE });
const table = {};
try {
  for (const folder of folders) {
    for (const [figure, value] of Object.entries(await measure(browser, folder))) {
      table[figure] = { ...table[figure], [basename(folder)]: value };
    }
  }
  console.log(`Chromium ${browser.version()}`);
  console.table(table);
} finally {
  await browser.close();
}
