//! Text that is cleared or has expired is gone from everything that held it.

use skilltree_library::{Caller, Cleared, Clearing, kept_backups, make_daily_backup, restore_backup};
use skilltree_model::{AgentReport, Outcome, RecommendRequest};

use crate::support::{AsOwner, Fixture, Home, id, route};
use crate::writing::draft;

const TASK: &str = "plan a trip to \"Zanzibar\", 100% off_season!";

async fn report(it: &Fixture, agent: &Caller, outcome: Outcome, summary: &str) {
    let report = AgentReport { skill: id("plan-trip"), outcome, summary: summary.into(), agent: String::new() };
    it.library.activity.report(agent, report).await.unwrap();
}

async fn pass_hours(it: &Fixture, hours: i64) {
    it.execute(&format!("UPDATE events SET at = at - {}", hours * 3_600_000)).await;
}

#[tokio::test]
async fn clearing_one_event_clears_its_thread_and_every_copy_of_its_task() {
    for clearing in [|id| Clearing::Events(vec![id]), |_| Clearing::Everything] {
        let (it, owner) = (Fixture::new().await, &Caller::owner());
        let (agent, other) = (it.agent_in("work"), it.agent_in("elsewhere"));
        let first = route(&it.library, &agent, TASK).await.id;
        it.library.skills.hand_off(&agent, &id("plan-trip").into()).await.unwrap();
        // The thread goes on for days, among other agents' events.
        for _ in 0..4 {
            pass_hours(&it, 11).await;
            report(&it, &agent, Outcome::Started, "Still looking at Zanzibar").await;
            route(&it.library, &other, "plan a trip to Timbuktu").await;
        }
        report(&it, &agent, Outcome::Completed, &"Booked Zanzibar. ".repeat(200)).await;
        it.library.as_owner().tuning.correct_route(&first, &id("copy-edit")).await.unwrap();
        it.library
            .routing
            .recommend(owner, &RecommendRequest { task: TASK.into(), ..Default::default() })
            .await
            .unwrap();
        it.library.as_owner().triggers.add_trigger_test(&id("plan-trip"), TASK, true).await.unwrap();
        it.library.as_owner().tuning.add_example_task(&id("plan-trip"), "find me a holiday").await.unwrap();
        it.library.as_owner().designer.add_example_workflows().await.unwrap();
        let run = it.library.workflows.start_run(&agent, &id("ship-notes"), TASK, None).await.unwrap().run;
        assert!(it.database_files_contain("Zanzibar").await);

        let clearing = clearing(first);
        let is_everything = matches!(clearing, Clearing::Everything);
        let expected =
            Cleared { events: if is_everything { 11 } else { 7 }, runs: 1, example_tasks: 1, trigger_tests: 1 };
        // A reader from before the clearing, for whose sake both databases keep the old rows.
        let mut reader = it.connect().await;
        let isolation = if it.config.database_url.is_some() { "ISOLATION LEVEL REPEATABLE READ" } else { "" };
        let reading = format!("BEGIN {isolation}; SELECT id FROM library");
        sqlx::raw_sql(sqlx::AssertSqlSafe(reading)).execute(&mut reader).await.unwrap();
        let finish_reading = async {
            tokio::time::sleep(std::time::Duration::from_secs(1)).await;
            sqlx::raw_sql("ROLLBACK").execute(&mut reader).await.unwrap();
        };
        let log = it.library.as_owner().activity_log;
        assert_eq!(tokio::join!(log.clear_task_text(clearing), finish_reading).0.unwrap(), expected);
        assert!(!it.database_files_contain("Zanzibar").await);
        assert_eq!(it.database_files_contain("Timbuktu").await, !is_everything);
        assert_eq!(
            it.library.as_owner().tuning.teaching(None).await.unwrap().example_tasks[0].task,
            "find me a holiday"
        );
        let step = it
            .library
            .workflows
            .next_step(&agent, &run, skilltree_model::workflow::Tool::Claude, false)
            .await
            .unwrap()
            .step;
        assert_eq!(step.unwrap().input, "");
    }
}

#[tokio::test]
async fn clearing_replaces_the_automatic_backup_that_holds_the_text() {
    let (home, owner) = (Home::on_sqlite(), &Caller::owner());
    let it = Fixture { library: home.open().await, home };
    it.publish(draft("deploy", None, "Steps")).await;
    let routed = route(&it.library, owner, TASK).await;
    make_daily_backup(&it.config).await.unwrap();
    it.library.as_owner().activity_log.clear_task_text(Clearing::Events(vec![routed.id])).await.unwrap();

    let ([backup], copy) = (<[_; 1]>::try_from(kept_backups(&it.config.data_dir)).unwrap(), Home::on_sqlite());
    restore_backup(&copy.config, backup.file.as_ref(), false).await.unwrap();
    assert!(copy.data_folder_contains("About deploy") && !copy.data_folder_contains("Zanzibar"));
}

#[tokio::test]
async fn expired_text_leaves_the_databases_files() {
    let (it, owner) = (Fixture::new().await, &Caller::owner());
    for number in 0..30 {
        route(&it.library, owner, &format!("{TASK} {number}")).await;
    }
    pass_hours(&it, 72).await;
    route(&it.library, owner, "plan a trip to Timbuktu").await;
    assert_eq!(it.library.as_owner().activity_log.set_retention("2".parse().unwrap()).await.unwrap(), 30);
    assert!(it.database_files_contain("Timbuktu").await && !it.database_files_contain("Zanzibar").await);
}
