mod design;
mod runs;

use proptest::test_runner::{Config, RngSeed};

use super::*;

const EXAMPLE: &str = r#"{"version":1,"name":"ship-notes","description":"Draft release notes, then review them.",
 "nodes":[{"id":"draft","skill":"release-notes","tool":"claude","constraints":"Under 300 words"},
          {"id":"review","skill":"copy-edit","tool":"codex"}],
 "edges":[{"from":"draft","to":"review","mode":"manual"}]}"#;

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn node(id: &str, tool: Tool) -> Node {
    let (command, arguments, revision, constraints) = Default::default();
    Node { id: id.into(), skill: "copy-edit".into(), command, arguments, revision, tool, constraints }
}

/// Nodes as `a b:codex`, and edges as `a>b b>c:ask b>d:auto:it-rains`.
fn sketch(nodes: &str, edges: &str) -> Workflow {
    let node = |text: &str| {
        let (id, tool) = text.split_once(':').unwrap_or((text, "claude"));
        node(id, tool.parse().unwrap())
    };
    let edge = |text: &str| {
        let mut parts = text.split(['>', ':']).map(str::to_owned);
        let (from, to) = (parts.next().unwrap(), parts.next().unwrap());
        let mode = parts.next().map_or(Mode::Auto, |mode| mode.parse().unwrap());
        Edge { from, to, mode, when: parts.next().unwrap_or_default() }
    };
    let (nodes, edges) = (nodes.split_whitespace().map(node).collect(), edges.split_whitespace().map(edge).collect());
    Workflow { name: "flow".into(), description: "Does it.".into(), nodes, edges, ..Workflow::default() }
}

fn problems(workflow: &Workflow) -> Vec<String> {
    validate(workflow, None, &References::new()).iter().map(|it| format!("{} at {}", it.kind, it.place())).collect()
}
