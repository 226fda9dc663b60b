//! The rules of a run, on random graphs under random calls.

use std::collections::{HashMap, HashSet};

use proptest::prelude::*;
use proptest::sample::select;

use super::*;

const AGENTS: [&str; 2] = ["one", "two"];

#[derive(Clone, Debug)]
enum Call {
    Take { tool: Tool, is_resuming: bool },
    Report { attempt: Option<u32>, outcome: StepOutcome, branch: Option<usize> },
    Decide(Action),
}

/// Valid by construction: each node has edges from earlier ones only, and at least one.
fn workflows() -> impl Strategy<Value = Workflow> {
    let tools = prop_oneof![5 => Just(Tool::Claude), 1 => select(Tool::ALL)];
    let edges = prop::collection::vec((0..8_usize, select(Mode::ALL), any::<bool>()), 1..4);
    prop::collection::vec((tools, edges), 2..7).prop_map(|drawn| {
        let mut workflow = sketch("", "");
        for (to, (tool, edges)) in drawn.into_iter().enumerate() {
            workflow.nodes.push(node(&to.to_string(), tool));
            let mut sources = HashSet::new();
            for (from, mode, is_conditional) in edges.into_iter().filter(|it| to > 0 && sources.insert(it.0 % to)) {
                let mode = if workflow.nodes[from % to].tool == tool { mode } else { Mode::Manual };
                let when = if is_conditional { format!("case {to}") } else { String::new() };
                workflow.edges.push(Edge { from: (from % to).to_string(), to: to.to_string(), mode, when });
            }
        }
        let sources: Vec<String> = workflow.edges.iter().map(|edge| edge.from.clone()).collect();
        for edge in &mut workflow.edges {
            if edge.mode == Mode::Auto && sources.iter().filter(|from| **from == edge.from).count() > 1 {
                edge.when = format!("case {}", edge.to);
            }
        }
        workflow
    })
}

/// Each with who makes it, where 2 is a person, and the step that it names.
fn calls() -> impl Strategy<Value = Vec<(usize, usize, Call)>> {
    let outcomes = prop_oneof![4 => Just(StepOutcome::Completed), 1 => Just(StepOutcome::Failed)];
    let call = prop_oneof![
        60 => (select(Tool::ALL), any::<bool>()).prop_map(|(tool, is_resuming)| Call::Take { tool, is_resuming }),
        200 => (prop::option::of(1..4_u32), outcomes, prop::option::of(0..6_usize))
            .prop_map(|(attempt, outcome, branch)| Call::Report { attempt, outcome, branch }),
        100 => select(&[Action::Confirm, Action::Release, Action::Retry][..]).prop_map(Call::Decide),
        10 => select(&[Action::Decline, Action::Reassign][..]).prop_map(Call::Decide),
        1 => Just(Call::Decide(Action::Cancel)),
    ];
    prop::collection::vec((0..3_usize, 0..6_usize, call), 0..600)
}

/// Follows a run from its entries alone, and knows nothing of how the run keeps its state.
#[derive(Default)]
struct Referee {
    /// By step, with the branch that was reported.
    completed: HashMap<String, Option<String>>,
    declined: HashSet<String>,
    /// The strictest gate that each step's opener could open.
    opened: HashMap<String, Mode>,
    /// Steps whose present attempt has been handed out, and to whom.
    holders: HashMap<String, usize>,
    is_cancelled: bool,
}

impl Referee {
    fn went_along(&self, edge: &Edge) -> bool {
        self.completed.get(&edge.from).is_some_and(|branch| edge.when.is_empty() || branch.as_ref() == Some(&edge.to))
    }

    fn is_over(&self, workflow: &Workflow, step: &str) -> bool {
        let mut incoming = workflow.edges.iter().filter(|edge| edge.to == step);
        self.completed.contains_key(step)
            || self.declined.contains(step)
            || (step != "0" && incoming.all(|edge| self.is_over(workflow, &edge.from) && !self.went_along(edge)))
    }

    /// The gate of a step whose turn has come.
    fn gate(&self, workflow: &Workflow, step: &str) -> Mode {
        assert!(!self.is_over(workflow, step), "{step} is over");
        let incoming = workflow.edges.iter().filter(|edge| edge.to == step);
        assert!(incoming.clone().all(|edge| self.is_over(workflow, &edge.from)), "{step} came early");
        incoming.filter(|edge| self.went_along(edge)).map(|edge| edge.mode).max().unwrap_or_default()
    }

    fn see(&mut self, workflow: &Workflow, who: usize, entry: &Entry, branch: Option<String>) {
        assert!(!self.is_cancelled, "{entry:?} after the run was cancelled");
        let Some(step) = entry.step.clone() else { return self.is_cancelled = true };
        let (gate, is_person) = (self.gate(workflow, &step), who == AGENTS.len());
        let power = if is_person { Mode::Manual } else { Mode::Ask };
        match entry.kind {
            EntryKind::Confirmed | EntryKind::Released => assert!(self.opened.insert(step.clone(), power).is_none()),
            EntryKind::Declined => return assert!(gate <= power && self.declined.insert(step)),
            EntryKind::Taken => assert!(self.holders.insert(step.clone(), who).is_none(), "{step} was taken twice"),
            EntryKind::Reassigned => assert!(is_person && self.holders.remove(&step).is_some()),
            EntryKind::Retried => drop(self.holders.remove(&step)),
            _ if is_person => assert_eq!(workflow.nodes[step.parse::<usize>().unwrap()].tool, Tool::Manual),
            _ => assert_eq!(self.holders.get(&step), Some(&who)),
        }
        assert!(gate <= self.opened.get(&step).copied().unwrap_or_default(), "{step} passed its gate");
        if entry.kind == EntryKind::Completed {
            self.completed.insert(step, branch);
        }
    }
}

fn start(workflow: &Workflow) -> Run {
    assert_eq!(problems(workflow), [""; 0]);
    Run::start(workflow, vec![None; workflow.nodes.len()], "").unwrap().0
}

fn completion(step: &str, branch: Option<&str>) -> Report {
    let (step, branch, outcome) = (step.to_owned(), branch.map(str::to_owned), StepOutcome::Completed);
    Report { step, attempt: None, outcome, summary: "Done.".into(), artifacts: Vec::new(), branch }
}

fn decision(action: Action, step: &str) -> Decision {
    Decision { action, step: Some(step.to_owned()), note: "yes".into() }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn no_order_of_calls_passes_a_gate_or_runs_a_step_twice(workflow in workflows(), calls in calls()) {
        let (mut run, mut referee) = (start(&workflow), Referee::default());
        for (who, place, call) in calls {
            let actor = AGENTS.get(who).map_or(Actor::Person, |agent| Actor::Agent(agent));
            let (step, before, mut chosen) = ((place % workflow.nodes.len()).to_string(), run.clone(), None);
            let result = match call {
                Call::Take { tool, is_resuming } => {
                    let Actor::Agent(agent) = actor else { continue };
                    let Some(&place) = run.offers(agent, tool, is_resuming).first() else { continue };
                    let entry = run.take(place, agent);
                    prop_assert!(workflow.nodes[place].tool == tool && (is_resuming || entry.kind == EntryKind::Taken));
                    Ok(vec![entry])
                }
                Call::Report { attempt, outcome, branch } => {
                    chosen = branch.map(|branch| branch.to_string());
                    let report = Report { attempt, outcome, ..completion(&step, chosen.as_deref()) };
                    let result = run.report(&workflow, actor, &report);
                    if result.is_ok() {
                        prop_assert_eq!(run.clone().report(&workflow, actor, &report), Ok(Vec::new()));
                    }
                    result
                }
                Call::Decide(action) => run.decide(&workflow, actor, &decision(action, &step)),
            };
            let entries = result.unwrap_or_default();
            prop_assert!(!entries.is_empty() || run == before);
            entries.iter().for_each(|entry| referee.see(&workflow, who, entry, chosen.clone()));

            // It is complete just when every step is over, and until then someone can always act.
            let is_done = workflow.nodes.iter().all(|node| referee.is_over(&workflow, &node.id));
            prop_assert_eq!(run.status() == RunStatus::Completed, is_done);
            prop_assert!(run.status().is_over() || run.open_steps().count() > 0);
        }
    }
}

#[test]
fn a_branch_that_was_not_taken_does_not_block_a_join() {
    let workflow = sketch("a b c d e", "a>b:auto:x a>c:auto:y c>d:manual b>e d>e:manual");
    let (mut run, agent) = (start(&workflow), Actor::Agent("one"));
    run.take(0, "one");
    let refusal = run.report(&workflow, agent, &completion("a", None)).unwrap_err();
    assert_eq!(refusal.hint(), "report it again with `branch`: `b` if x; `c` if y; `none` if no condition holds");
    run.report(&workflow, agent, &completion("a", Some("b"))).unwrap();
    run.take(1, "one");
    run.report(&workflow, agent, &completion("b", None)).unwrap();
    let statuses: Vec<_> = run.steps.iter().map(|step| step.status.as_str()).collect();
    assert_eq!(statuses, ["completed", "completed", "skipped", "skipped", "ready"]);
    assert_eq!(run.sources(&workflow, 4), ["b"]);
}

#[test]
fn a_late_copy_of_a_failure_does_not_end_the_retry() {
    let workflow = sketch("a", "");
    let (mut run, agent) = (start(&workflow), Actor::Agent("one"));
    let failure = Report { outcome: StepOutcome::Failed, ..completion("a", None) };
    run.take(0, "one");
    run.report(&workflow, agent, &failure).unwrap();
    run.decide(&workflow, agent, &decision(Action::Retry, "a")).unwrap();
    run.take(0, "one");
    assert_eq!(run.report(&workflow, agent, &failure), Ok(Vec::new()));
    run.report(&workflow, agent, &Report { attempt: Some(2), ..completion("a", None) }).unwrap();
    assert_eq!(run.status(), RunStatus::Completed);
}

#[test]
fn only_a_person_skips_their_own_step_and_it_does_not_count_as_done() {
    let workflow = sketch("a:manual b:manual c", "a>b b>c:manual");
    let (mut run, skip) = (start(&workflow), decision(Action::Decline, "b"));
    run.report(&workflow, Actor::Person, &completion("a", None)).unwrap();
    assert!(run.decide(&workflow, Actor::Agent("one"), &skip).is_err());
    run.decide(&workflow, Actor::Person, &skip).unwrap();
    let summary = RunSummary::new("0123456789ab".parse().unwrap(), "flow".parse().unwrap(), &run, Default::default());
    assert_eq!((summary.status, &*summary.progress()), (RunStatus::Completed, "1 of 3 steps done, 2 skipped"));
}
