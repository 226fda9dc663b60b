import type { ChildProcess } from "node:child_process";
import type { Installation, Started } from "../support/installation.ts";
import { freePort, startProxy } from "../support/proxy.ts";
import { expect, hydrated, route, test } from "../support/story.ts";

const OWNER = "owner@example.com";
let proxy: ChildProcess | undefined;

test.use({ ignoreHTTPSErrors: true });
test.afterEach(async ({ page }) => {
  await page.goto("about:blank");
  proxy?.kill();
});

async function behindProxy(skilltree: Installation, headers: Record<string, string>): Promise<[string, Started]> {
  const port = await freePort();
  skilltree.env.SKILL_TREE_PUBLIC_ORIGIN = `https://127.0.0.1:${port}`;
  const started = await skilltree.start();
  proxy = await startProxy(skilltree, port, started.url, headers);
  return [skilltree.env.SKILL_TREE_PUBLIC_ORIGIN, started];
}

/** The headers that Tailscale Serve sets for a login, or removes for a tagged device. */
function tailscale(login: string): Record<string, string> {
  return { Host: "$http_host", "Tailscale-User-Login": login };
}

test("the one-time link signs in behind an ordinary HTTPS proxy", async ({ page, context, skilltree }) => {
  const [origin, started] = await behindProxy(skilltree, {});
  expect((await page.request.get(origin, { headers: { "Tailscale-User-Login": OWNER } })).status()).toBe(401);
  await page.goto(started.publicSignIn ?? "");
  await hydrated(page);
  await expect(await route(page, "plan a trip to Lisbon")).toContainText("plan-trip");
  expect(page.url()).toContain(origin);
  expect(await context.cookies()).toMatchObject([{ secure: true, httpOnly: true }]);
});

test("the allowed Tailscale login is the owner, though MCP still needs its bearer", async ({ page, skilltree }) => {
  skilltree.env.TAILSCALE_ALLOWED_LOGIN = OWNER;
  const [origin, started] = await behindProxy(skilltree, tailscale(OWNER));
  await page.goto(origin);
  await hydrated(page);
  await expect(await route(page, "plan a trip to Lisbon")).toContainText("plan-trip");
  expect((await page.request.post(`${origin}/mcp`)).status()).toBe(401);
  expect((await page.request.get(started.url, { headers: { "Tailscale-User-Login": OWNER } })).status()).toBe(401);
});

const OUTSIDERS: [string, Record<string, string>, number][] = [
  ["another login", tailscale("guest@example.com"), 401],
  ["a tagged device", tailscale(""), 401],
  ["Funnel", { ...tailscale(OWNER), "Tailscale-Funnel-Request": "?1" }, 403],
];
for (const [outsider, headers, status] of OUTSIDERS) {
  test(`${outsider} is refused`, async ({ page, skilltree }) => {
    skilltree.env.TAILSCALE_ALLOWED_LOGIN = OWNER;
    const [origin] = await behindProxy(skilltree, headers);
    expect((await page.request.get(origin, { headers: { "Tailscale-User-Login": OWNER } })).status()).toBe(status);
  });
}
