//! Every operation against every kind of caller.

/// Turns each `Rule: service.name(arguments);` into an [`Operation`] that calls `library.service.name(caller, arguments)`.
///
/// An answer is searched in its `Debug` form, or in the form that a `=> closure` after the row gives it.
macro_rules! rows {
    ($library:expr, $caller:expr; $($rule:ident $(($needed:expr))?: $service:ident.$name:ident($($argument:expr),*) $(=> $shown:expr)?;)*) => {
        vec![$(Operation {
            name: stringify!($name),
            rule: $rule $(($needed))?,
            answer: Box::pin(async move { $library.$service.$name($caller, $($argument),*).await.map(rows!(@shown $($shown)?)) }),
        }),*]
    };
    (@shown) => { |answer| format!("{answer:?}") };
    (@shown $shown:expr) => { $shown };
}

mod list;

use std::collections::BTreeSet;
use std::ops::Deref;
use std::path::Path;

use futures_util::future::LocalBoxFuture;
use serde_json::json;
use skilltree_library::{Caller, ImportOptions, Scripts};
use skilltree_model::health::WhyRequest;
use skilltree_model::workflow::{RunId, Save, Whereabouts, Workflow};
use skilltree_model::{Error, Permission, Profile, Proposal, Result, RevisionId, ScopeFilter, Skill, SkillId};

use self::list::{WITHOUT_CALLER, WITHOUT_REFUSAL, operations};
use crate::support::{AsOwner, Fixture, id};
use crate::writing::{draft, profile};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Rule {
    Anyone,
    Needs(Permission),
    /// The first, unless the caller has the second.
    NeedsOr([Permission; 2]),
}

pub struct Operation<'a> {
    name: &'static str,
    rule: Rule,
    answer: LocalBoxFuture<'a, Result<String>>,
}

/// A library with `notes` and `flow`, which every agent has, and two skills that some or all agents lack.
pub struct Scene {
    fixture: Fixture,
    /// An earlier revision of `notes`, so that a write from it is stale and changes nothing.
    revision: RevisionId,
    notes: Skill,
    run: RunId,
    /// One for each hidden skill.
    proposals: Vec<Proposal>,
}

impl Deref for Scene {
    type Target = Fixture;

    fn deref(&self) -> &Fixture {
        &self.fixture
    }
}

/// Each hidden skill's id and its workflow's. Its description and category hold its id too.
const PERSONAL: [&str; 2] = ["divorce", "divorce-steps"];
const OF_A_PROJECT: [&str; 2] = ["merger", "merger-steps"];

impl Scene {
    async fn new() -> Self {
        let owner = &Caller::owner();
        let it =
            Fixture::with(|config| (config.token, config.scripts) = (Some("token".into()), Scripts::SandboxedOnly))
                .await;
        it.skill("skills/divorce", "Reconcile the divorce accounts", "scope: personal\ncategory: divorce/papers");
        it.import("skills").await;
        it.skill("deal/merger", "Reconcile the merger accounts", "category: merger/papers");
        it.import_with("deal", ImportOptions { project: Some(it.path("deal")), ..Default::default() }).await;
        let revision = it.publish(draft("notes", None, "Reconcile the notes")).await.revision;
        it.publish(draft("notes", Some(&revision), "Reconcile them again")).await;
        it.library.as_owner().organizer.move_skill(&id("notes"), "content", None).await.unwrap();

        for [skill, name] in [["notes", "flow"], PERSONAL, OF_A_PROJECT] {
            let nodes = json!([{ "id": "a", "skill": skill, "tool": "claude" }]);
            let file = json!({ "version": 1, "name": name, "description": "Reconcile", "nodes": nodes, "edges": [] });
            let mut save = Save { workflow: Workflow::parse(&file.to_string()).unwrap(), ..Save::default() };
            if skill == OF_A_PROJECT[0] {
                save.whereabouts = Whereabouts::Project(it.path("deal").display().to_string());
            }
            it.library.as_owner().designer.save_workflow(save).await.unwrap();
            it.library.skills.hand_off(owner, &id(skill).into()).await.unwrap();
            it.library.workflows.start_run(owner, &id(name), skill, None).await.unwrap();
        }
        let run = it.library.workflows.start_run(owner, &id("flow"), "", None).await.unwrap().run;
        let mut proposals = Vec::new();
        for [skill, _] in [PERSONAL, OF_A_PROJECT] {
            let base = it.show(skill).await.summary.revision;
            proposals
                .push(it.library.revisions.propose(owner, draft(skill, Some(&base), "More")).await.unwrap().proposal);
        }
        Self { notes: it.show("notes").await, fixture: it, revision, run, proposals }
    }

    /// The id of the skill's proposal. For any other skill, an id that no proposal has.
    fn proposal_for(&self, skill: &SkillId) -> String {
        self.proposals.iter().find(|it| it.skill_id == *skill).map_or("absent".to_owned(), |it| it.id.clone())
    }

    /// Every kind of agent, each with the skills that it lacks.
    async fn agents(&self) -> Vec<(Caller, Vec<[&'static str; 2]>)> {
        let (library, owner, stdio) = (&self.library, &Caller::owner(), self.agent_in("work"));
        let reader = library.reader_key().await.key;
        let token = library.authentication.authenticate("token").await.unwrap().unwrap();
        let without_profile = [
            library.authentication.authenticate(&reader).await.unwrap().unwrap(),
            token.clone().in_demo(),
            token,
            owner.agent_in_browser(),
            stdio.clone(),
        ];
        let mut agents = Vec::from(without_profile.map(|agent| (agent, vec![OF_A_PROJECT])));

        let mut profiles = vec![
            profile("none", &["notes", "flow"], &[]),
            Profile { scope: Some(ScopeFilter::Work), ..profile("by-scope", &[], Permission::ALL) },
            Profile { categories: vec!["content".into()], ..profile("by-category", &[], Permission::ALL) },
        ];
        profiles.extend(Permission::ALL.iter().map(|&one| profile(one.as_str(), &["notes", "flow"], &[one])));
        for profile in profiles {
            let name = profile.name.clone();
            let with_key = self.agent_of(profile).await;
            let on_stdio = library.authentication.restrict(&stdio, &name).await.unwrap();
            agents.extend([with_key, on_stdio].map(|agent| (agent, vec![PERSONAL, OF_A_PROJECT])));
        }
        agents
    }
}

/// The names of the `pub fn`s of these services, in the files below a folder.
fn public_operations(folder: &Path, services: &[&str], names: &mut BTreeSet<String>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            public_operations(&path, services, names);
            continue;
        }
        let mut is_inside = false;
        for line in std::fs::read_to_string(path).unwrap().lines() {
            if line.trim_start().starts_with("impl") {
                is_inside = services.iter().any(|service| line == format!("impl {service} {{"));
            } else if line == "}" {
                is_inside = false;
            } else if is_inside
                && line.trim_start().starts_with("pub ")
                && let Some((_, signature)) = line.split_once(" fn ")
            {
                names.extend(signature.split(['(', '<']).next().map(str::to_owned));
            }
        }
    }
}

#[tokio::test]
async fn the_list_has_every_public_operation() {
    let (it, owner, skill, mut public) = (Scene::new().await, Caller::owner(), id("notes"), BTreeSet::new());
    let source = Path::new(&std::env::var("CARGO_MANIFEST_DIR").unwrap()).join("src");
    let handles = std::fs::read_to_string(source.join("handles/mod.rs")).unwrap();
    let fields = handles.lines().skip_while(|line| *line != "pub struct Services {").take_while(|line| *line != "}");
    let services: Vec<&str> =
        fields.filter_map(|line| line.strip_prefix("    pub ")?.split([' ', ',']).nth(1)).collect();
    public_operations(&source, &services, &mut public);
    let rows = operations(&it, &owner, &skill, &skill).into_iter().map(|operation| operation.name);
    let others = [WITHOUT_CALLER, WITHOUT_REFUSAL].into_iter().flat_map(str::split_whitespace);
    let listed: BTreeSet<String> = rows.chain(others).map(str::to_owned).collect();
    let differing: Vec<_> = public.symmetric_difference(&listed).collect();
    assert!(differing.is_empty(), "add these to operations/list.rs, or remove them from it: {differing:?}");
}

#[tokio::test]
async fn each_caller_is_refused_exactly_what_it_may_not_do() {
    let (it, skill, flow) = (Scene::new().await, id("notes"), id("flow"));
    let mut callers: Vec<_> = it.agents().await.into_iter().map(|(agent, _)| (agent, false)).collect();
    callers.extend([(Caller::owner(), true), (Caller::owner_in_browser(), true)]);
    let (mut faults, mut connection) = (Vec::new(), it.connect().await);
    let mut last_change = async || {
        sqlx::query_scalar::<_, i64>("SELECT last_change FROM library").fetch_one(&mut connection).await.unwrap()
    };
    for (caller, is_owner) in &callers {
        assert_eq!(it.library.owner(caller).is_ok(), *is_owner, "{caller:?}");
        for Operation { name, rule, answer } in operations(&it, caller, &skill, &flow) {
            let expected = match rule {
                Rule::Needs(Permission::Scripts) => (!it.library.scripts.may_run_scripts(caller)).then_some(rule),
                Rule::Needs(permission) if !caller.may(permission) => Some(rule),
                Rule::NeedsOr([first, second]) if !caller.may(first) && !caller.may(second) => Some(Rule::Needs(first)),
                _ => None,
            };
            let before = last_change().await;
            let answer = answer.await;
            let refusal = match answer {
                Err(Error::NotPermitted { permission }) => Some(Rule::Needs(permission)),
                _ => None,
            };
            if refusal != expected || (refusal.is_some() && last_change().await != before) {
                faults.push(format!("{name} by {caller:?}: {answer:?}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[tokio::test]
async fn no_operation_tells_an_agent_anything_of_a_skill_that_it_lacks() {
    let (it, absent) = (Scene::new().await, [id("absent"), id("absent-steps")]);
    let mut faults = Vec::new();
    for (agent, lacking) in it.agents().await {
        for [name, steps] in lacking {
            let (skill, flow) = (id(name), id(steps));
            let of_absent = operations(&it, &agent, &absent[0], &absent[1]);
            for (hidden, absent) in operations(&it, &agent, &skill, &flow).into_iter().zip(of_absent) {
                let (answer, otherwise) = (hidden.answer.await, absent.answer.await);
                let is_discreet = match (&answer, otherwise) {
                    (Ok(answer), _) => !answer.to_lowercase().contains(name),
                    (Err(error), Err(other)) => {
                        error.with_hint().replace(name, "absent").replace(&it.proposal_for(&skill), "absent")
                            == other.with_hint()
                    }
                    (Err(_), Ok(_)) => false,
                };
                if !is_discreet {
                    faults.push(format!("{} by {agent:?}: {answer:?}", hidden.name));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[tokio::test]
async fn only_an_agent_that_the_owner_started_runs_scripts_without_the_permission() {
    let it = Scene::new().await;
    let mut sole_callers = 0;
    for (agent, _) in it.agents().await {
        sole_callers += usize::from(it.library.scripts.may_run_scripts(&agent) && !agent.may(Permission::Scripts));
    }
    assert_eq!(sole_callers, 1, "only the agent on stdio without a profile needs no permission");
}

#[tokio::test]
async fn only_the_owner_hears_of_the_trigger_tests_that_an_edit_breaks() {
    let (it, skill) = (Scene::new().await, id("notes"));
    it.library.as_owner().triggers.add_trigger_test(&skill, "bake a cake", true).await.unwrap();
    let editor = it.agent_of(profile("editor", &["notes"], &[Permission::Update])).await;
    let by_agent =
        it.library.revisions.publish(&editor, draft("notes", Some(&it.notes.summary.revision), "One")).await.unwrap();
    assert_eq!(by_agent.notes, [""; 0]);
    let by_owner = it.publish(draft("notes", Some(&by_agent.revision), "Two")).await;
    assert!(by_owner.notes.iter().any(|note| note.contains("bake a cake")), "{:?}", by_owner.notes);
}

#[tokio::test]
async fn the_owner_of_a_demo_learns_nothing_of_this_machine() {
    let it = Fixture::with(|config| config.is_demo = true).await;
    let owner = it.library.owner(&Caller::owner_in_browser()).unwrap();
    let refusal = owner.host().err().unwrap();

    let folder = it.path("").display().to_string();
    let why = WhyRequest { task: "plan a trip".into(), project: Some(folder.clone()), ..Default::default() };
    assert_eq!(owner.tuning.why(&why).await.unwrap_err(), refusal);
    let save = Save { whereabouts: Whereabouts::Project(folder), ..Save::default() };
    assert_eq!(owner.designer.save_workflow(save).await.unwrap_err(), refusal);
}
