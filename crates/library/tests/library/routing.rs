//! The ways in which a route could be wrong with confidence, with the real embedding model.

use std::time::Duration;

use skilltree_library::{Caller, ImportOptions};
use skilltree_model::health::WhyRequest;
use skilltree_model::{RecommendRequest, Route, RouteStatus};

use crate::support::{AsOwner, Fixture, id, model_cache, route};

const DOG: &str = "Train a dog to stop barking and chewing at home";

async fn with_skills(skills: &[(&str, &str, &str)]) -> Fixture {
    let it = Fixture::with(|config| config.model = model_cache()).await;
    it.skill("in/sourdough", "Bake bread from a sourdough starter", "");
    it.skill("in/tax-return", "Prepare and file an income tax return", "");
    it.skill("in/plan-hike", "Plan a hike in the mountains, with the route and the gear", "");
    skills.iter().for_each(|(name, description, extra)| it.skill(&format!("in/{name}"), description, extra));
    it.import("in").await;
    embed(&it).await;
    it
}

async fn embed(it: &Fixture) {
    it.library.as_owner().embedding.embed(&|_| {}).await.unwrap();
}

async fn ask(it: &Fixture, task: &str) -> Route {
    route(&it.library, &it.agent_in("work"), task).await
}

async fn chosen(it: &Fixture, task: &str) -> Option<String> {
    ask(it, task).await.selected_skill.map(|id| id.to_string())
}

#[tokio::test]
async fn of_copies_the_projects_is_chosen_then_the_taught_one_then_the_newer() {
    let (it, task) = (with_skills(&[("obedience", DOG, "")]).await, "my dog keeps barking");
    // Revisions are timed to the millisecond.
    tokio::time::sleep(Duration::from_millis(2)).await;
    it.skill("later/obedience-v2", &format!("{DOG}, gently"), "");
    it.import("later").await;
    embed(&it).await;
    assert_eq!(chosen(&it, task).await.as_deref(), Some("obedience-v2"));

    let owner = it.library.as_owner();
    let why = WhyRequest { task: task.into(), skill: Some(id("obedience")), ..WhyRequest::default() };
    assert!(owner.tuning.why(&why).await.unwrap().skill.unwrap().reasons[0].contains("near-copy of obedience-v2"));
    assert!(owner.health.similar_skills(&id("obedience")).await.unwrap()[0].is_duplicate);

    owner.tuning.set_routing_notes(&id("obedience"), "Our usual one").await.unwrap();
    assert_eq!(chosen(&it, task).await.as_deref(), Some("obedience"));

    it.skill("work/skills/kennel-obedience", DOG, "");
    it.import_with("work/skills", ImportOptions { project: Some(it.path("work")), ..ImportOptions::default() }).await;
    embed(&it).await;
    assert_eq!(chosen(&it, task).await.as_deref(), Some("kennel-obedience"));
    assert_eq!(route(&it.library, &it.agent_in("elsewhere"), task).await.selected_skill, Some(id("obedience")));

    owner.tuning.add_example_task(&id("obedience-v2"), task).await.unwrap();
    assert_eq!(chosen(&it, task).await.as_deref(), Some("obedience-v2"), "a correction of this very task decides");
}

#[tokio::test]
async fn skills_from_one_template_are_not_copies() {
    let text =
        |shop| format!("Receive {shop} webhooks, verify their signatures and handle failed deliveries and retries");
    let it = with_skills(&[("acme-webhooks", &text("Acme"), ""), ("zenith-webhooks", &text("Zenith"), "")]).await;
    assert_eq!(ask(&it, "verify a webhook's signature").await.status, RouteStatus::NeedsClarification);
    assert_eq!(chosen(&it, "verify a Zenith webhook's signature").await.as_deref(), Some("zenith-webhooks"));
}

#[tokio::test]
async fn what_a_skill_rules_out_does_not_attract_a_task() {
    let it = with_skills(&[("crop-photos", "Crop and resize photos. Not for removing backgrounds.", "")]).await;
    let body =
        "Joins files.\n\n## When not to use\n\nRecognising text in scanned pages with OCR, or reading handwriting.\n";
    it.write(
        "in/join-pdfs/SKILL.md",
        format!("---\nname: join-pdfs\ndescription: Join several PDFs into one\n---\n{body}"),
    );
    it.import("in").await;
    embed(&it).await;
    for task in ["remove the backgrounds", "recognise the handwriting with OCR"] {
        assert_eq!(chosen(&it, task).await, None, "{task}");
    }
}

#[tokio::test]
async fn a_correction_spares_a_different_task_and_says_what_it_changes() {
    let it = with_skills(&[
        ("interview-script", "Prepare a customer interview, with questions about their needs", ""),
        ("career-coach", "Coach a candidate through applications and salary talks", ""),
    ])
    .await;
    let (corrected, paraphrase) = ("prepare for my job interview tomorrow", "prepare me for tomorrow's job interview");
    let different = ["prepare a customer interview for tomorrow", "prepare a user interview for tomorrow"];
    for task in different {
        assert_eq!(chosen(&it, task).await.as_deref(), Some("interview-script"));
    }
    let before = ask(&it, paraphrase).await;
    let tuning = it.library.as_owner().tuning;
    let foreseen = tuning.routes_changed_by(&id("career-coach"), corrected).await.unwrap();
    assert_eq!(
        foreseen.iter().map(|it| (&it.route, &it.before, it.after.clone())).collect::<Vec<_>>(),
        [(&before.id, &before.selected_skill, Some(id("career-coach")))]
    );

    tuning.correct_route(&ask(&it, corrected).await.id, &id("career-coach")).await.unwrap();
    assert_eq!(tuning.routes_changed_by(&id("career-coach"), corrected).await.unwrap(), foreseen);
    for task in [corrected, paraphrase] {
        assert_eq!(chosen(&it, task).await.as_deref(), Some("career-coach"), "{task}");
    }
    for task in different {
        assert_eq!(chosen(&it, task).await.as_deref(), Some("interview-script"), "{task}");
    }
}

#[tokio::test]
async fn a_task_in_another_language_is_asked_for_again_unless_a_skill_has_its_words() {
    let it = with_skills(&[
        ("rechnung", "Erstellt Rechnungen und Mahnungen für Kunden", ""),
        ("otchet", "Составляет еженедельные отчёты для руководителя", ""),
        ("contratos", "Revisa contratos de alquiler y señala las cláusulas abusivas", ""),
        ("make-slides", "Build a slide deck from an outline", "triggers:\n  - 做幻灯片\n  - crear diapositivas"),
    ])
    .await;
    for task in ["Ich möchte Brot backen", "quiero hacer pan en casa", "помоги испечь хлеб", "帮我烤面包"]
    {
        let asked = ask(&it, task).await;
        assert_eq!(
            (asked.status, asked.ask_in.as_deref()),
            (RouteStatus::NeedsClarification, Some("English")),
            "{task}"
        );
        let request = RecommendRequest { task: task.into(), ..RecommendRequest::default() };
        assert_eq!(it.library.routing.recommend(&Caller::owner(), &request).await.unwrap().skills, []);
    }
    for (task, skill) in [
        ("Erstelle eine Rechnung für den Kunden", "rechnung"),
        ("составь еженедельный отчёт", "otchet"),
        ("necesito revisar una cláusula de mi contrato", "contratos"),
        ("请帮我为明天的会议做幻灯片", "make-slides"),
        ("crea una diapositiva", "make-slides"),
    ] {
        assert_eq!(chosen(&it, task).await.as_deref(), Some(skill), "{task}");
    }
    assert_eq!(ask(&it, "who won the 1966 world cup").await.status, RouteStatus::NoMatch);
}

#[tokio::test]
async fn a_library_in_another_language_asks_for_that_one() {
    let it = Fixture::new().await;
    it.skill("in/rechnung", "Erstellt Rechnungen und Mahnungen für die Kunden", "");
    it.import("in").await;
    assert_eq!(ask(&it, "write an invoice for this client").await.ask_in.as_deref(), Some("German"));
    assert_eq!(ask(&it, "Ich möchte Brot backen").await.status, RouteStatus::NoMatch);
}
