//! Real use: transcripts and the consent to them, missed prompts, advice, reports by revision, and skills' own tests.

use std::fs::{self, File};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use skilltree_jev_mock::{MockJev, Provider};
use skilltree_library::{Caller, Machine, NativeUse, Place, PromptSearch};
use skilltree_model::{
    Agent, AgentReport, Availability, ConnectRequest, InstallRequest, MissedPrompts, Outcome, ProfileChoice,
    TableFilter, TableQuery, Usage,
};

use crate::support::{AsOwner, Fixture, id, names};
use crate::writing::draft;

const PRUNING: &str = "prune my bonsai tree, zebrafinch";
const ROTTING: &str = "turn kitchen scraps into compost";

fn days_ago(days: i64) -> Timestamp {
    Timestamp::now() - SignedDuration::from_hours(24 * days)
}

fn says(text: &str) -> Value {
    json!({ "type": "user", "message": { "content": text } })
}

fn loads(skill: &str) -> Value {
    let call = json!({ "type": "tool_use", "id": "call", "name": "Skill", "input": { "skill": skill } });
    json!({ "type": "assistant", "message": { "content": [call] } })
}

impl Fixture {
    async fn with_garden(self) -> Self {
        self.skill("home/.claude/skills/bonsai", "Prune a bonsai tree", "");
        self.skill("home/.claude/skills/compost", "Turn kitchen scraps into compost", "");
        self.import("home/.claude/skills").await;
        self
    }

    fn machine(&self) -> Machine {
        Machine::at(&self.path("home"))
    }

    /// One session of Claude Code.
    fn session(&self, name: &str, at: Timestamp, lines: &[Value]) {
        let stamped = lines.iter().cloned().enumerate().map(|(number, mut line)| {
            (line["uuid"], line["timestamp"]) = (json!(format!("{name}-{number}")), json!(at));
            format!("{line}\n")
        });
        let path = format!("home/.claude/projects/garden/{name}.jsonl");
        self.write(&path, stamped.collect::<String>());
        self.backdate(&path, at);
    }

    fn backdate(&self, path: &str, at: Timestamp) {
        File::options().write(true).open(self.path(path)).unwrap().set_modified(at.try_into().unwrap()).unwrap();
    }

    async fn allow(&self) {
        self.library.as_host().transcripts.allow_transcripts().await.unwrap();
    }

    async fn native(&self) -> NativeUse {
        self.library.as_host().transcripts.native_use(&self.machine(), &|_| {}).await.unwrap()
    }

    async fn usage(&self, missed: Option<MissedPrompts>) -> Usage {
        let agents = self.library.as_host().installs.agent_skills(&self.machine()).await.unwrap();
        self.library.as_owner().usage.of_library(&self.native().await, &agents, missed).await.unwrap()
    }

    async fn uses(&self, skill: &str) -> usize {
        self.usage(None).await.skills.iter().find(|it| it.id == id(skill)).unwrap().uses
    }

    async fn missed(&self) -> MissedPrompts {
        self.library.as_host().transcripts.missed_prompts(&self.machine(), &|_| {}).await.unwrap()
    }
}

#[tokio::test]
async fn transcripts_count_only_between_consent_and_its_revocation() {
    let it = Fixture::new().await.with_garden().await;
    it.session("one", days_ago(1), &[says(PRUNING), loads("bonsai"), loads("kept-elsewhere")]);
    let transcripts = it.library.as_host().transcripts;
    assert_eq!((it.uses("bonsai").await, it.usage(None).await.transcripts), (0, None));
    assert!(transcripts.missed_prompts(&it.machine(), &|_| {}).await.unwrap_err().to_string().contains("may not read"));

    it.allow().await;
    assert_eq!((it.uses("bonsai").await, &*it.usage(None).await.not_in_library[0].name), (1, "kept-elsewhere"));
    it.skill("more/kept-elsewhere", "Imported after its use", "");
    it.import("more").await;
    assert_eq!(it.uses("kept-elsewhere").await, 1);

    let other_process = it.open().await.as_host().transcripts;
    assert!(!other_process.allow_transcripts().await.unwrap() && other_process.forget_transcripts().await.unwrap());
    assert_eq!(it.uses("bonsai").await, 0);
    assert!(!it.data_folder_contains("projects/garden"));
}

#[tokio::test]
async fn a_skill_that_was_just_used_natively_is_nowhere_called_unused() {
    let it = Fixture::new().await.with_garden().await;
    it.allow().await;
    it.native().await;
    it.session("one", Timestamp::now(), &[loads("garden:bonsai")]);
    it.library.skills.hand_off(&it.agent_in("work").named("claude-code"), &id("bonsai").into()).await.unwrap();
    it.session("two", Timestamp::now(), &[loads("compost")]);
    let (owner, native) = (it.library.as_owner(), it.native().await);

    let health = owner.health.library_use(0, &native).await.unwrap();
    assert_eq!((names(&health.never_used), health.most_used[0].uses), (vec![], 2));
    let unused = TableQuery { only: Some(TableFilter::Unused), ..TableQuery::default() };
    assert_eq!(owner.inventory.table(&unused, &[], &native).await.unwrap().total, 0);
    let bonsai = owner.usage.of_skill(&id("bonsai"), &native).await.unwrap();
    let [agent] = &bonsai.usage.agents[..] else { panic!("one agent used it: {bonsai:?}") };
    assert_eq!((&*agent.agent, agent.native, agent.handoffs), ("claude-code", 1, 1));
    assert_eq!(bonsai.days.iter().map(|day| day.native).sum::<usize>(), 1);
}

#[tokio::test]
async fn claude_codes_counters_need_no_consent_and_count_no_use_twice() {
    let it = Fixture::new().await.with_garden().await;
    let at = days_ago(1);
    it.session("one", at, &[loads("bonsai")]);
    let counters =
        json!({ "bonsai": { "usageCount": 3, "lastUsedAt": at.as_millisecond() }, "init": { "usageCount": 1 } });
    it.write("home/.claude.json", json!({ "skillUsage": counters }).to_string());
    assert_eq!(it.uses("bonsai").await, 3);
    it.allow().await;
    assert_eq!((it.uses("bonsai").await, it.usage(None).await.not_in_library), (3, vec![]));
}

#[tokio::test]
async fn a_folder_tells_namesakes_apart() {
    let it = Fixture::new().await.with_garden().await;
    it.skill("other/bonsai", "Wire a bonsai's branches", "");
    it.import("other").await;
    let mut folder = says(&format!("Base directory for this skill: {}", it.path("other/bonsai").display()));
    (folder["isMeta"], folder["sourceToolUseID"]) = (json!(true), json!("call"));
    it.session("one", days_ago(1), &[loads("bonsai"), folder]);
    it.allow().await;
    let used = it.usage(None).await.skills.remove(0);
    assert_eq!((used.uses, &*it.show(used.id.as_str()).await.summary.description), (1, "Wire a bonsai's branches"));
}

#[tokio::test]
async fn a_missed_prompt_is_neither_sent_nor_kept_until_it_is_picked() {
    let jev = MockJev::start(Provider::TypeSafe).unwrap();
    let variables = jev.variables().into_iter().map(|(name, value)| (name.to_owned(), value.into())).collect();
    let it = Fixture::with(|config| config.jev = Some(variables)).await.with_garden().await;
    let key = ["ghp", "Zx81Qw7Lm3Vb9Tr5Yk2Hd6Nc4Pf0Gs8Ja1Ue"].join("_");
    it.session("missed", days_ago(3), &[says(PRUNING), says("file my tax return"), says(ROTTING)]);
    it.session("loaded", days_ago(2), &[says("prune the other bonsai tree"), loads("bonsai")]);
    it.session("secret", days_ago(1), &[says(&format!("prune a bonsai tree with {key}"))]);
    it.session("handed", Timestamp::now() - SignedDuration::from_mins(1), &[says("prune a third bonsai tree")]);
    it.library.skills.hand_off(&it.agent_in("work"), &id("bonsai").into()).await.unwrap();
    it.allow().await;

    let missed = it.missed().await;
    let found: Vec<_> = missed.prompts.iter().map(|it| (&*it.prompt, it.skill_id.as_str())).collect();
    assert_eq!((missed.searched, found), (5, vec![(PRUNING, "bonsai"), (ROTTING, "compost")]));
    assert!(jev.requests().is_empty() && !it.data_folder_contains("zebrafinch"));
    assert!(!it.database_files_contain("zebrafinch").await);

    let (transcripts, machine) = (it.library.as_host().transcripts, it.machine());
    let example = transcripts.teach_prompt(&machine, &missed.prompts[0].id, None).await.unwrap();
    let test = transcripts.test_prompt(&machine, &missed.prompts[1].id, Some(id("bonsai")), false).await.unwrap().test;
    assert_eq!(
        [(&*example.task, example.skill_id), (&*test.task, test.skill_id)],
        [(PRUNING, id("bonsai")), (ROTTING, id("bonsai"))]
    );
    assert_eq!(it.missed().await.prompts, []);
    assert!(transcripts.teach_prompt(&machine, "00000000", None).await.is_err());
}

#[tokio::test(flavor = "multi_thread")]
async fn the_prompts_that_a_page_found_go_with_the_consent() {
    let it = Fixture::new().await.with_garden().await;
    it.session("one", days_ago(1), &[says(PRUNING)]);
    it.allow().await;
    let transcripts = it.library.as_host().transcripts;
    transcripts.start_prompt_search(&it.machine()).unwrap();
    let missed = loop {
        match transcripts.prompt_search().await {
            PromptSearch::Done(found) => break found.unwrap(),
            _ => tokio::task::yield_now().await,
        }
    };
    assert_eq!(missed.prompts[0].prompt, PRUNING);

    it.open().await.as_host().transcripts.forget_transcripts().await.unwrap();
    assert!(transcripts.teach_prompt(&it.machine(), &missed.prompts[0].id, None).await.is_err());
    assert!(matches!(transcripts.prompt_search().await, PromptSearch::NotStarted));
}

#[tokio::test]
async fn advice_follows_use_and_leaves_new_and_always_active_skills_alone() {
    let it = Fixture::new().await.with_garden().await;
    it.skill("home/.claude/skills/idle", "Sharpen shears", "");
    it.skill("home/.claude/skills/manners", "Always active: be polite", "");
    it.import("home/.claude/skills").await;
    for name in ["bonsai", "idle", "manners"] {
        it.backdate(&format!("home/.claude/skills/{name}/SKILL.md"), days_ago(60));
    }
    it.skill("store/seeds", "Sow seeds in trays", "");
    it.skill("store/weeds", "Pull weeds from a lawn", "");
    it.import("store").await;
    let (installs, agent) = (it.library.as_host().installs, Agent::ClaudeCode);
    let request = ConnectRequest { agent, profile: ProfileChoice::Keep, hook: false, undo: false, dry_run: false };
    installs.connect(&it.machine(), &request).await.unwrap();
    it.session("old", days_ago(20), &[loads("bonsai"), says("pull the weeds from my lawn")]);
    it.session("new", days_ago(0), &[says("pull weeds from the back lawn")]);
    for _ in 0..3 {
        it.library.skills.hand_off(&it.agent_in("work").named("claude-code"), &id("seeds").into()).await.unwrap();
    }
    it.allow().await;
    let advice = async || {
        let advice = it.usage(Some(it.missed().await)).await.advice;
        advice.iter().map(|it| format!("{} {}: {}", it.id, it.make, it.reason)).collect::<Vec<_>>()
    };
    let on_demand = Availability::OnDemand;
    let expected = [
        "seeds installed: used 3 times in 30 days".to_owned(),
        "weeds installed: not loaded for 2 prompts that it fits".to_owned(),
        format!("idle {on_demand}: not used in 20 days"),
    ];
    assert_eq!(advice().await, expected);

    for (skill, to) in [("seeds", Availability::Installed), ("weeds", Availability::Installed), ("idle", on_demand)] {
        let request = InstallRequest { skills: vec![id(skill).into()], agents: vec![agent], dry_run: false };
        installs.move_skills(&Place::global(&it.machine()), &request, to).await.unwrap();
    }
    assert_eq!(advice().await, [""; 0]);
}

#[tokio::test]
async fn a_report_is_about_the_revision_that_its_agent_was_handed() {
    let it = Fixture::new().await;
    let (early, late) = (it.agent_in("early"), it.agent_in("late"));
    let first = it.publish(draft("notes", None, "One")).await.revision;
    it.library.skills.hand_off(&early, &id("notes").into()).await.unwrap();
    let second = it.publish(draft("notes", Some(&first), "Two")).await.revision;
    let report = async |agent: &Caller, outcome| {
        let report = AgentReport { skill: id("notes"), outcome, summary: String::new(), agent: String::new() };
        it.library.activity.report(agent, report).await.unwrap();
    };
    report(&early, Outcome::Failed).await;
    report(&late, Outcome::Started).await;
    report(&late, Outcome::Completed).await;

    let revisions = it.library.as_owner().usage.of_skill(&id("notes"), &NativeUse::default()).await.unwrap().revisions;
    let revisions: Vec<_> =
        revisions.into_iter().map(|it| (it.revision, it.is_current, it.completed, it.failed)).collect();
    assert_eq!(revisions, [(second, true, 1, 0), (first, false, 0, 1)]);
}

#[tokio::test]
async fn a_skills_own_evals_and_trigger_sets_become_trigger_tests_once() {
    let it = Fixture::new().await;
    it.skill("skills/bonsai", "Prune a bonsai tree", "");
    it.skill("skills/compost", "Make compost", "");
    let set =
        json!([{ "query": "file my taxes", "should_trigger": false }, { "query": "mine", "should_trigger": true }]);
    it.write(
        "skills/bonsai/evals/evals.json",
        json!({ "evals": [{ "prompt": "prune my bonsai" }, { "prompt": " " }, 7] }).to_string(),
    );
    it.write("skills/bonsai/trigger-set.json", set.to_string());
    it.write("skills/compost/test-data.json", json!([{ "query": "SELECT 1" }]).to_string());
    it.write("skills/compost/evals/evals.json", "{ damaged");
    it.import("skills").await;
    let (triggers, bonsai) = (it.library.as_owner().triggers, id("bonsai"));
    triggers.add_trigger_test(&bonsai, "mine", false).await.unwrap();
    assert_eq!(triggers.count_own_tests_to_import(&bonsai).await.unwrap(), 2);

    let [imported] = &triggers.import_own_tests(&[], &|_| {}).await.unwrap()[..] else { panic!("one skill has tests") };
    assert_eq!((imported.added, imported.known, triggers.count_own_tests_to_import(&bonsai).await.unwrap()), (2, 1, 0));
    let mut tests: Vec<_> =
        triggers.trigger_results(None).await.unwrap().into_iter().map(|it| (it.test.task, it.test.should)).collect();
    tests.sort();
    assert_eq!(json!(tests), json!([["file my taxes", false], ["mine", false], ["prune my bonsai", true]]));

    let many: Value = (0..120).map(|number| json!({ "query": format!("task {number}") })).collect();
    let imported = triggers.import_test_file(&bonsai, many.to_string().as_bytes()).await.unwrap();
    assert_eq!((imported.added, imported.left_out), (97, 23));
}

#[tokio::test]
async fn a_damaged_log_keeps_the_consent_and_is_filled_again() {
    let it = Fixture::new().await.with_garden().await;
    it.session("one", days_ago(1), &[loads("bonsai")]);
    it.allow().await;
    fs::write(it.config.data_dir.join("transcripts.json"), "{ damaged").unwrap();
    assert_eq!(it.uses("bonsai").await, 1);
}
