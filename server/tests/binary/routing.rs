//! The commands that route, teach and evaluate.

use insta::assert_snapshot;
use serde_json::json;
use skilltree_jev_mock::{MockJev, Provider};

use crate::support::Home;

fn with_skills() -> Home {
    let home = Home::new();
    home.skill("bonsai", "Prune and wire a bonsai tree");
    home.skill("sourdough", "Bake bread from a sourdough starter");
    home
}

#[test]
fn eval_scores_a_file_as_people_save_it_and_records_nothing() {
    let home = with_skills();
    home.json(&["import", "skills"]);
    let lines = [
        r#"{"query": "prune my bonsai", "expected": ["bonsai"]}"#,
        r#"{"query": "bake sourdough bread", "expected": ["bonsai"]}"#,
        "",
        r#"{"query": "tune a piano", "expected": []}"#,
        r#"{"query": "knit a scarf", "expected": ["knitting"]}"#,
    ];
    home.write("tasks.jsonl", format!("\u{feff}{}", lines.join("\r\n")));
    let result = home.json(&["eval", "tasks.jsonl"]);
    let figures =
        ["answerable", "hitAt1", "precision", "coverage", "noFitRefused", "unscored"].map(|name| &result[name]);
    assert_eq!(json!(figures), json!([2, 0.5, 0.5, 1.0, 1.0, ["knit a scarf"]]));
    assert_eq!(result["misses"][0]["query"], "bake sourdough bread");
    assert_eq!(home.json(&["activity", "--type", "route"])["events"], json!([]));

    home.write("tasks.jsonl", format!("{}\n{{\"query\": \"no label\"}}\n", lines[0]));
    assert_snapshot!(home.run(&["eval", "tasks.jsonl"]), @r#"
    exit 1
    --- stderr
    error: tasks.jsonl: missing field `expected` at line 2 column 21
    hint: write one task on each line, as in {"query": "fix the build", "expected": ["trace-failing-build"]}
    "#);
}

#[test]
fn a_route_is_corrected_by_its_id() {
    let home = with_skills();
    home.json(&["import", "skills"]);
    let wrong = home.json(&["route", "feed the jar on the counter"]);
    let example = home.json(&["teach", "route", wrong["id"].as_str().unwrap(), "sourdough"]);
    assert_eq!(home.json(&["route", "feed the jar on the counter"])["selectedSkill"], "sourdough");
    assert_eq!(home.json(&["teach", "list"])["exampleTasks"], json!([example]));
}

#[test]
fn an_import_stands_when_the_model_cannot_be_downloaded() {
    let home = with_skills();
    let closed_port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut import = home.command(&["import", "skills"]);
    let output =
        import.env_remove("SKILL_TREE_MODEL").env("HF_ENDPOINT", format!("http://{closed_port}")).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.success() && stderr.contains("downloading the embedding model") && stderr.contains("words alone"),
        "{stderr}"
    );
    assert!(home.run(&["route", "prune my bonsai"]).contains("By words alone"));
}

#[test]
fn jev_is_asked_when_the_owner_sets_it_up_and_not_because_a_gateways_key_is_at_hand() {
    let (home, jev) = (with_skills(), MockJev::start(Provider::OpenRouter).unwrap());
    home.json(&["import", "skills"]);
    jev.set_fit(0.9);
    let route_with = |names: &[&str]| {
        let settings = jev.variables().into_iter().filter(|(name, _)| names.contains(name));
        home.write("data/.env", settings.map(|(name, value)| format!("{name}={value}\n")).collect::<String>());
        home.json(&["route", "prune and wire my bonsai tree"])
    };
    assert_eq!(route_with(&["OPENROUTER_API_KEY", "TYPESAFE_BASE_URL"])["jev"]["status"], "unavailable");
    assert!(jev.requests().is_empty());

    let route = route_with(&["OPENROUTER_API_KEY", "TYPESAFE_BASE_URL", "JEV_PROVIDER"]);
    assert_eq!((&route["provider"], &route["candidates"][0]["id"]), (&json!("jev"), &json!("bonsai")));
    assert!(home.run(&["route", "prune my bonsai"]).contains("Its confidence is a gate"));
}
