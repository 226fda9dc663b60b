// Which scenarios of the conformance suite apply, and why the others do not.

export const APPLICABLE = [
  "caching",
  "completion-complete",
  "dns-rebinding-protection",
  "http-header-validation",
  "ping",
  "prompts-list",
  "resources-list",
  "sep-2164-resource-not-found",
  "sep-2640-skills-directory",
  "sep-2640-skills-enumeration",
  "sep-2640-skills-manifest",
  "server-initialize",
  "server-sse-multiple-streams",
  "server-stateless",
  "tools-list",
];

/** Single checks within those scenarios. One that starts to pass fails the run, so this list stays true. */
export const EXPECTED_FAILURES: Record<string, string> = {
  "server-stateless:sep-2575-server-rejects-undeclared-capability": "calls the suite's tool test_missing_capability",
  "server-stateless:sep-2575-missing-capability-http-400": "calls the suite's tool test_missing_capability",
  "server-stateless:sep-2575-http-server-no-independent-requests-on-stream":
    "calls the suite's tool test_streaming_elicitation",
  "server-stateless:sep-2575-server-no-log-without-loglevel": "calls the suite's tool test_logging_tool",
  "server-stateless:sep-2575-server-sends-prompts-list-changed-on-subscription":
    "calls the suite's tool test_trigger_prompt_change (a warning)",
  "server-stateless:sep-2575-server-sends-tools-list-changed-on-subscription":
    "calls the suite's tool test_trigger_tool_change (a warning)",
};

/** Scenarios whose legacy form needs an HTTP session. */
export const MODERN_ONLY = ["server-sse-multiple-streams"];

export const INAPPLICABLE: [RegExp, string][] = [
  [/^(tools-call-.*|json-schema-2020-12)$/, "they call tools of the suite's own example server"],
  [/^(resources-read-.*|resources-templates-read|prompts-get-.*)$/, "they read that server's resources and prompts"],
  [/^(elicitation|input-required-result)-/, "Skilltree asks clients no questions"],
  [/^tasks-/, "Skilltree does not declare the tasks extension"],
  [/^logging-set-level$/, "Skilltree does not declare logging, which is deprecated"],
  [/^http-custom-header-/, "no tool has an argument that travels in a header"],
  [
    /^(server-session-lifecycle|server-sse-polling|resources-(un)?subscribe)$/,
    "they need legacy HTTP sessions, and /mcp is stateless",
  ],
];
