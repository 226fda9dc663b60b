// The official conformance suite.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { homeWithFewSkills } from "../support/library.ts";
import { proxyWithKey } from "../support/proxy.ts";
import { APPLICABLE, EXPECTED_FAILURES, INAPPLICABLE, MODERN_ONLY } from "../support/scenarios.ts";

const home = await homeWithFewSkills();
const proxy = await proxyWithKey(await home.serve());
after(async () => {
  proxy.close();
  await home.remove();
});
home.write("baseline.yml", JSON.stringify({ server: Object.keys(EXPECTED_FAILURES) }));

const listing = await home.succeed("conformance", ["list", "--server"]);
const scenarios = [...listing.matchAll(/^ +- (\S+) \[(.*)\]/gm)].map(([, name = "", versions = ""]) => ({
  name,
  versions: versions.split(","),
}));

test("every scenario is run, or has a reason not to be", (context) => {
  const names = scenarios.map(({ name }) => name);
  const unexcused = names.filter((name) => !INAPPLICABLE.some(([pattern]) => pattern.test(name)));
  assert.deepEqual(unexcused.sort(), APPLICABLE);
  for (const [pattern, reason] of INAPPLICABLE) {
    context.diagnostic(`not run, since ${reason}: ${names.filter((name) => pattern.test(name)).join(", ")}`);
  }
});

for (const { name, versions } of scenarios.filter(({ name }) => APPLICABLE.includes(name))) {
  // The newest two, which are one of each generation where a scenario has both.
  for (const version of versions.slice(MODERN_ONLY.includes(name) ? -1 : -2)) {
    test(`${name} (${version})`, async (context) => {
      const pin = version === "extension" ? [] : ["--spec-version", version];
      const args = ["server", "--url", proxy.url, "--scenario", name, "--expected-failures", "baseline.yml", ...pin];
      const report = await home.succeed("conformance", args);
      context.diagnostic(report.match(/^Passed: .*/m)?.[0] ?? assert.fail(report));
      for (const [check, reason] of Object.entries(EXPECTED_FAILURES)) {
        if (check.startsWith(`${name}:`)) context.diagnostic(`expected failure: ${check} ${reason}`);
      }
    });
  }
}
