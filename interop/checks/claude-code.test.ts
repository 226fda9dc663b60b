// Claude Code, which reports a server's health without an account.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Home } from "../support/home.ts";

const OFFLINE = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
  DISABLE_AUTOUPDATER: "1",
  DISABLE_ERROR_REPORTING: "1",
  DISABLE_TELEMETRY: "1",
  ENABLE_CLAUDEAI_MCP_SERVERS: "false",
};

test("`claude mcp list` connects after `skilltree connect claude-code`", async (context) => {
  const home = new Home();
  context.after(() => home.remove());
  Object.assign(home.env, OFFLINE);
  await home.skilltree("connect", "claude-code");
  assert.match(await home.succeed("claude", ["mcp", "list"]), /^skilltree: .* Connected$/m);
});
