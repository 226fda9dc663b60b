use skilltree_model::{Candidate, RouteStatus};
use skilltree_router::{Decision, decide};

/// Decides among skills given as `category/branch/id`. What their probabilities leave goes to none.
fn decide_among(skills: &[(&str, f64)]) -> Decision {
    let candidate = |&(path, probability): &(&str, f64)| {
        let parts: Vec<&str> = path.split('/').collect();
        let id = parts[2].parse().expect("a valid id");
        Candidate { id, description: String::new(), probability, category: parts[0].into(), branch: parts[1].into() }
    };
    let candidates: Vec<Candidate> = skills.iter().map(candidate).collect();
    decide(&candidates, 1.0 - skills.iter().map(|(_, probability)| probability).sum::<f64>())
}

fn trace(decision: &Decision) -> Vec<(&str, f64)> {
    decision.trace.iter().map(|step| (step.id.as_str(), step.confidence)).collect()
}

#[test]
fn a_match_sums_shares_on_the_way_down() {
    let decision = decide_among(&[
        ("build/debugging/mend", 0.700_04),
        ("build/debugging/bisect", 0.1),
        ("build/testing/cover", 0.1),
        ("life/food/cook", 0.05),
    ]);
    assert_eq!(trace(&decision), [("build", 0.9), ("build/debugging", 0.8), ("mend", 0.7)]);
    assert_eq!(decision.trace[1].options(), [("build/debugging", 0.8), ("build/testing", 0.1)]);
    assert_eq!((decision.status, decision.confidence), (RouteStatus::Matched, 0.7));
    assert_eq!(decision.selected_skill.unwrap().as_str(), "mend");
    assert_eq!(decision.message, "mend fits this task. Load it with get_skill and follow it.");
}

#[test]
fn doubt_stops_the_trace_and_asks_about_the_rivals() {
    for (skills, levels, question) in [
        (&[("a/x/one", 0.5), ("b/y/two", 0.4)][..], 1, "Which fits best: one (a) or two (b)?"),
        (&[("a/x/one", 0.5), ("a/y/two", 0.4)], 2, "Which fits best: one (a/x) or two (a/y)?"),
        (&[("a/x/one", 0.5), ("a/x/two", 0.3), ("a/x/three", 0.1)], 3, "Which fits best: one, two or three?"),
        (&[("a/x/one", 0.6), ("b/y/two", 0.01)], 1, "Is one what you need?"),
        (&[("a/x/one", 0.6), ("a/x/two", 0.05), ("b/y/three", 0.3)], 3, "Which fits best: one or three?"),
    ] {
        let decision = decide_among(skills);
        assert_eq!((decision.status, decision.trace.len()), (RouteStatus::NeedsClarification, levels));
        assert_eq!(decision.selected_skill, None);
        assert!(decision.message.starts_with(question), "{}", decision.message);
    }
}

#[test]
fn a_step_lists_five_options_at_most() {
    let skills = ["a/x/a", "b/x/b", "c/x/c", "d/x/d", "e/x/e", "f/x/f"].map(|path| (path, 0.15));
    assert_eq!(decide_among(&skills).trace[0].probabilities.len(), 5);
}

#[test]
fn nothing_matches_when_none_is_as_likely_as_not() {
    for (skills, expected) in [(&[("a/x/one", 0.5)][..], &[("a", 0.5)][..]), (&[], &[])] {
        let decision = decide_among(skills);
        assert_eq!((decision.status, trace(&decision).as_slice()), (RouteStatus::NoMatch, expected));
        assert_eq!(decision.selected_skill, None);
    }
}
