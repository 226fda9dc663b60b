//! Routing and filing with the real embedding model.

use std::sync::Mutex;

use skilltree_library::{Caller, ModelSource};
use skilltree_model::{Filing, RecommendRequest, RouteStatus};

use crate::support::{AsOwner, Fixture, Home, id, route};

/// Shares no word with the skill's description.
const BY_MEANING: &str = "my puppy keeps chewing the sofa";

async fn with_skills() -> Fixture {
    let it = Fixture::with(|config| config.model = crate::support::model_cache()).await;
    it.skill("in/obedience", "Train a dog to stop destructive behaviour at home", "");
    it.skill("in/sourdough", "Bake bread from a sourdough starter", "");
    it.skill("in/tax-return", "Prepare and file an income tax return", "");
    it.import("in").await;
    it
}

/// The stages that had work to do, in order.
async fn embed(it: &Fixture) -> Vec<&'static str> {
    let stages = Mutex::new(Vec::new());
    it.open()
        .await
        .as_owner()
        .embedding
        .embed(&|progress| stages.lock().unwrap().push(progress.stage.as_str()))
        .await
        .unwrap();
    let mut stages = stages.into_inner().unwrap();
    stages.retain(|stage| !stage.starts_with("Model"));
    stages.dedup();
    stages
}

#[tokio::test]
async fn words_alone_serve_and_say_so_until_another_process_has_embedded() {
    let it = with_skills().await;
    let before = route(&it.library, &Caller::owner(), BY_MEANING).await;
    assert!(before.words_alone.is_some() && before.selected_skill.is_none(), "{before:?}");

    assert_eq!(embed(&it).await, ["Summaries", "Filing", "Sections"]);
    let after = route(&it.library, &Caller::owner(), BY_MEANING).await;
    assert_eq!((after.words_alone, &after.candidates[0].id), (None, &id("obedience")));
    assert_eq!(route(&it.library, &Caller::owner(), "who won the 1966 world cup").await.status, RouteStatus::NoMatch);
}

#[tokio::test]
async fn a_content_is_embedded_once() {
    let it = with_skills().await;
    embed(&it).await;
    it.write("in/sourdough/notes.txt", "Not part of what is embedded");
    it.import("in").await;
    assert_eq!(embed(&it).await, [""; 0]);

    it.skill("in/sourdough", "Bake rye bread from a sourdough starter", "");
    it.import("in").await;
    assert_eq!(embed(&it).await, ["Summaries", "Sections"]);
}

#[tokio::test]
async fn embedding_goes_on_from_a_torn_file() {
    let it = with_skills().await;
    embed(&it).await;
    let sections = std::fs::File::options().write(true).open(it.config.data_dir.join("sections.vectors")).unwrap();
    sections.set_len(sections.metadata().unwrap().len() - 10).unwrap();
    assert_eq!(it.open().await.as_owner().embedding.meaning_setup().await.unwrap().embedded, 2);

    assert_eq!(embed(&it).await, ["Sections"]);
    assert_eq!(it.open().await.as_owner().embedding.meaning_setup().await.unwrap().embedded, 3);
}

#[tokio::test]
async fn stale_vectors_go_before_a_run_that_may_never_reach_its_end() {
    let it = with_skills().await;
    embed(&it).await;
    let file = it.config.data_dir.join("summaries.vectors");
    let sound = std::fs::read(&file).unwrap();
    let records = &sound[b"skilltree vectors 3".len() + 9..];
    std::fs::write(&file, [sound.clone(), records.repeat(100)].concat()).unwrap();
    it.skill("in/pruning", "Prune roses", "");
    it.import("in").await;

    let lengths = Mutex::new(Vec::new());
    let note_length = |_| lengths.lock().unwrap().push(file.metadata().unwrap().len());
    it.open().await.as_owner().embedding.embed(&note_length).await.unwrap();

    assert_eq!(lengths.into_inner().unwrap()[0], sound.len() as u64);
}

#[tokio::test]
async fn a_running_server_finishes_what_an_import_left() {
    let it = with_skills().await;
    let server = it.open().await;
    let is_done = async {
        while it.library.as_owner().embedding.meaning_setup().await.unwrap().embedded < 3 {
            tokio::time::sleep(std::time::Duration::from_millis(50)).await;
        }
    };
    let race = async {
        tokio::select! { () = server.background().keep_embedding() => panic!("it stopped"), () = is_done => {} }
    };
    tokio::time::timeout(std::time::Duration::from_secs(300), race).await.expect("it never finished");
    assert_eq!(it.show("sourdough").await.summary.filing, Filing::Automatic);
}

#[tokio::test]
async fn a_model_that_is_off_or_missing_is_named_as_the_reason() {
    let mut home = Home::new().await;
    let sources = [
        (ModelSource::Off, "switched off"),
        (ModelSource::Cache(home.path("empty")), "not downloaded"),
        (ModelSource::Folder { folder: home.path("empty"), cache: home.path("empty") }, "missing"),
    ];
    for (source, reason) in sources {
        home.config.model = source;
        let route = route(&home.open().await, &Caller::owner(), "write the release notes").await;
        assert!(route.words_alone.unwrap().contains(reason) && route.selected_skill == Some(id("release-notes")));
    }
    assert!(
        home.open().await.as_owner().embedding.embed(&|_| {}).await.unwrap_err().to_string().contains("tokenizer.json")
    );
}

#[tokio::test]
async fn chinese_japanese_and_accented_skills_are_found() {
    let it = with_skills().await;
    let cases = [
        ("weekly-zh", "根据本周的工作记录撰写周报", "帮我写一份周报"),
        ("minutes-ja", "会議の議事録を作成して要約する", "議事録を作成してください"),
        ("resume-fr", "Rédiger un résumé de réunion détaillé", "rediger un resume de reunion"),
    ];
    for (name, description, _) in cases {
        it.skill(&format!("in/{name}"), description, "");
    }
    it.import("in").await;
    embed(&it).await;
    for (name, _, task) in cases {
        assert_eq!(route(&it.library, &Caller::owner(), task).await.candidates[0].id, id(name), "{task}");
    }
}

#[tokio::test]
async fn a_task_with_two_parts_is_recommended_a_skill_for_each() {
    let it = with_skills().await;
    embed(&it).await;
    let recommend = async |task: &str| {
        let request = RecommendRequest { task: task.to_owned(), ..Default::default() };
        it.library.routing.recommend(&Caller::owner(), &request).await.unwrap()
    };
    let both = recommend("bake sourdough bread and then file my tax return").await;
    let mut ids: Vec<_> = both.skills.iter().map(|skill| (skill.id.as_str(), skill.relevance)).collect();
    ids.sort_by_key(|(id, _)| *id);
    assert_eq!(ids, [("sourdough", None), ("tax-return", None)]);
    assert!(both.fallback_reason.is_some());
    assert_eq!(recommend("who won the 1966 world cup").await.skills, []);
}

#[tokio::test]
async fn the_tree_files_itself_once_and_never_against_the_owner() {
    let it = with_skills().await;
    let place = async |id| {
        let skill = it.show(id).await.summary;
        (skill.placement().branch_id(), skill.filing)
    };
    it.skill("in/pytest-fixtures", "Write unit tests with pytest fixtures and mocks", "");
    it.skill("in/pull-requests", "Comment on the diff of a pull request", "category: review");
    it.import("in").await;
    it.library.as_owner().organizer.move_skill(&id("tax-return"), "Chores", Some("Yearly")).await.unwrap();
    assert_eq!(place("pytest-fixtures").await, ("build/testing".into(), Filing::Provisional));
    assert_eq!(place("pull-requests").await, ("review/general".into(), Filing::Provisional));

    embed(&it).await;
    assert_eq!(place("sourdough").await, ("life/food".into(), Filing::Automatic));
    assert_eq!(place("pull-requests").await, ("review/code-review".into(), Filing::Automatic));
    assert_eq!(place("tax-return").await, ("chores/yearly".into(), Filing::Owner));

    it.skill("in/sourdough", "Write unit tests for a bakery's software", "");
    it.skill("in/pytest-fixtures", "Write unit tests with pytest", "category: review\nbranch: checks");
    it.import("in").await;
    embed(&it).await;
    assert_eq!(place("sourdough").await, ("life/food".into(), Filing::Automatic));
    assert_eq!(place("pytest-fixtures").await, ("review/checks".into(), Filing::Declared));
}

#[tokio::test]
async fn a_correction_carries_over_to_a_paraphrase() {
    let it = with_skills().await;
    let owner = Caller::owner();
    // Recorded before this process has the model, so that its vector has to be filled in.
    let mut without_model = it.config.clone();
    without_model.model = ModelSource::Off;
    let early = skilltree_library::Library::open(&without_model).await.unwrap();
    early.as_owner().tuning.add_example_task(&id("tax-return"), "sort out the shoebox of receipts").await.unwrap();
    embed(&it).await;

    assert_eq!(
        route(&it.library, &owner, "organise my shoe box full of receipts").await.selected_skill,
        Some(id("tax-return"))
    );
    assert!(!route(&it.library, &owner, "bake some bread").await.followed_example);
}

#[tokio::test]
async fn vectors_of_an_earlier_encoder_are_never_used_and_are_made_again_without_moving_a_skill() {
    let it = with_skills().await;
    embed(&it).await;
    let (owner, paraphrase) = (it.library.as_owner(), "organise my shoe box full of bills");
    owner.tuning.add_example_task(&id("tax-return"), "sort out the shoebox of receipts").await.unwrap();
    owner.triggers.add_trigger_test(&id("obedience"), BY_MEANING, true).await.unwrap();
    let stored = async || -> Vec<Vec<u8>> {
        let query = sqlx::query_scalar("SELECT vector FROM example_tasks UNION ALL SELECT vector FROM trigger_tests");
        query.fetch_all(&mut it.connect().await).await.unwrap()
    };
    let current = stored().await;

    // As 0.2.0 left them, with a placement that today's encoder would not make.
    for table in ["example_tasks", "trigger_tests"] {
        it.execute(&format!("UPDATE {table} SET vector = SUBSTR(vector, 2)")).await;
    }
    it.execute("UPDATE skills SET category = 'build', branch = 'apis' WHERE id = 'sourdough'").await;
    for file in ["summaries.vectors", "sections.vectors"].map(|name| it.config.data_dir.join(name)) {
        let records = std::fs::read(&file).unwrap().split_off(b"skilltree vectors 3".len() + 1);
        std::fs::write(file, [&b"skilltree vectors 2"[..], &records].concat()).unwrap();
    }
    let before = route(&it.open().await, &Caller::owner(), paraphrase).await;
    assert!(before.words_alone.is_some() && !before.followed_example);

    assert_eq!(embed(&it).await, ["Summaries", "Sections"]);
    let library = it.open().await;
    assert!(route(&library, &Caller::owner(), paraphrase).await.followed_example);
    library.as_owner().triggers.trigger_results(None).await.unwrap();
    assert_eq!(stored().await, current);
    assert_eq!(library.skills.show(&Caller::owner(), &id("sourdough").into()).await.unwrap().summary.branch, "apis");
}
