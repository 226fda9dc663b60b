//! The table of tools: who is offered each, and how it is called.

mod browsing;
mod handler;
mod loading;
mod runs;
mod team;
mod writing;

use std::pin::Pin;
use std::sync::LazyLock;

use rmcp::model::{JsonObject, Tool, ToolAnnotations, object};
use serde_json::json;
use skilltree_model::operations::*;
use skilltree_model::{ActivityQuery, Agent, AgentReport, Error, Permission, RecommendRequest, Result};

pub use self::handler::Handler;
pub use self::loading::route_reply;
use crate::paging::to_json;
use crate::replies::ToolReply;
use crate::session::Session;

static TOOLS: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    use self::Effect::*;
    use self::OfferedTo::*;
    vec![
        entry::<RouteQuery>(Reads, Everyone).always_loaded(),
        entry::<RecommendRequest>(Reads, Everyone),
        entry::<GetSkill>(Reads, Everyone).always_loaded(),
        entry::<GetSkillFile>(Reads, Everyone),
        entry::<ListSkills>(Reads, Everyone),
        entry::<GetSkillTree>(Reads, Everyone),
        entry::<ActivityQuery>(Reads, Everyone),
        entry::<AgentReport>(Adds, Everyone),
        entry::<GetSkillHistory>(Reads, Everyone),
        entry::<DiffSkill>(Reads, Everyone),
        entry::<PublishSkill>(Adds, Permitted(&[Permission::Create, Permission::Update])),
        entry::<RestoreSkill>(Adds, Permitted(&[Permission::Update])),
        entry::<ArchiveSkill>(Removes, Permitted(&[Permission::Archive])),
        entry::<ProposeSkillUpdate>(Adds, Permitted(&[Permission::Propose])),
        entry::<ListSkillProposals>(Reads, Permitted(&[Permission::Propose, Permission::Review])),
        entry::<WithdrawProposal>(Removes, Permitted(&[Permission::Propose])),
        entry::<RunSkillScript>(Unknown, ScriptRunners),
        entry::<ListWorkflows>(Reads, WorkflowRunners),
        entry::<StartRun>(Adds, WorkflowRunners),
        entry::<GetRunStep>(Adds, WorkflowRunners),
        entry::<ReportRunStep>(Adds, WorkflowRunners),
        entry::<UpdateRun>(Removes, WorkflowRunners),
        entry::<FindUnserved>(Reads, NoModel),
        entry::<GetMembership>(Reads, NoModel),
        entry::<SuggestSkills>(Reads, NoModel),
        entry::<GetLayout>(Reads, NoModel),
        entry::<GetTeamSkills>(Reads, NoModel),
        entry::<CheckSkills>(Reads, NoModel),
        entry::<CatchUpEdit>(Reads, NoModel),
        entry::<ReviewProposal>(Reads, NoModel),
        entry::<ReopenProposal>(Reads, NoModel),
        entry::<SaveEdit>(Adds, NoModel),
        // A review is a person's. A skill's text could talk a model into accepting anything.
        entry::<AcceptProposal>(Adds, NoModel),
        entry::<RejectProposal>(Removes, NoModel),
    ]
});

pub enum Effect {
    /// It changes nothing but the record of activity.
    Reads,
    /// It adds to the library, and erases nothing.
    Adds,
    Removes,
    /// The owner may have accepted scripts with no sandbox, so nothing is promised.
    Unknown,
}

/// Who finds a tool in their list. The library checks each call again.
#[derive(PartialEq)]
enum OfferedTo {
    Everyone,
    /// A caller with any of these.
    Permitted(&'static [Permission]),
    ScriptRunners,
    /// A caller that may run workflows, and has one.
    WorkflowRunners,
    NoModel,
}

type Pending<T> = Pin<Box<dyn Future<Output = T> + Send>>;

struct Entry {
    tool: Tool,
    offered_to: OfferedTo,
    for_model: Box<dyn Fn(Session, JsonObject) -> Pending<Result<ToolReply>> + Send + Sync>,
    for_command: fn(Session, JsonObject) -> Pending<String>,
}

fn entry<Request: Handler>(effect: Effect, offered_to: OfferedTo) -> Entry {
    let schema = InputSchema::<Request>::derive();
    Entry {
        tool: describe(Request::NAME, &schema, effect),
        offered_to,
        for_model: Box::new(move |session, arguments| {
            let request = schema.read(arguments);
            Box::pin(async move { request?.reply(&session).await })
        }),
        for_command: |session, arguments| Box::pin(async move { to_json(&run::<Request>(session, arguments).await) }),
    }
}

impl Entry {
    /// Claude Code would otherwise hide it behind a search, and an agent does not search for what it never heard of.
    fn always_loaded(mut self) -> Self {
        self.tool.meta = Some(object(json!({ "anthropic/alwaysLoad": true })).into());
        self
    }
}

async fn run<Request: Handler>(session: Session, arguments: JsonObject) -> Result<Request::Reply> {
    let request: Request = serde_json::from_value(arguments.into()).map_err(|cause| {
        Error::invalid(format!("the server cannot read the request: {cause}"), "run the same version on both machines")
    })?;
    request.run(&session.library, &session.caller).await
}

pub fn describe<Request>(name: &'static str, schema: &InputSchema<Request>, effect: Effect) -> Tool {
    let hints = ToolAnnotations::new().open_world(false);
    Tool::new(name, schema.description.clone(), schema.flat()).annotate(match effect {
        Effect::Reads => hints.read_only(true),
        Effect::Adds => hints.read_only(false).destructive(false),
        Effect::Removes => hints.destructive(true),
        Effect::Unknown => hints.read_only(false).destructive(true).open_world(true),
    })
}

fn offered(is_offered: impl Fn(&OfferedTo) -> bool) -> Vec<Tool> {
    TOOLS.iter().filter(|entry| is_offered(&entry.offered_to)).map(|entry| entry.tool.clone()).collect()
}

pub fn for_everyone() -> Vec<Tool> {
    offered(|to| *to == OfferedTo::Everyone)
}

pub fn for_scripts(Session { library, caller, .. }: &Session) -> Vec<Tool> {
    offered(|to| *to == OfferedTo::ScriptRunners && library.scripts.may_run_scripts(caller))
}

/// The tools that this caller can use.
pub async fn list(Session { library, caller, agent, .. }: &Session) -> Result<Vec<Tool>> {
    // No step is ever for Gemini CLI, which would carry the run tools in every request.
    let may_run = caller.may(Permission::Run) && *agent != Some(Agent::Gemini);
    let has_workflow = may_run && !library.workflows.workflows(caller).await?.is_empty();
    Ok(offered(|to| match to {
        OfferedTo::Everyone => true,
        OfferedTo::Permitted(permissions) => permissions.iter().any(|permission| caller.may(*permission)),
        OfferedTo::ScriptRunners => library.scripts.may_run_scripts(caller),
        OfferedTo::WorkflowRunners => has_workflow,
        OfferedTo::NoModel => false,
    }))
}

/// A model's call, whose arguments may be sloppy. None if there is no such tool.
pub async fn call(session: Session, name: &str, arguments: JsonObject) -> Option<Result<ToolReply>> {
    let entry = TOOLS.iter().find(|entry| entry.tool.name == name && entry.offered_to != OfferedTo::NoModel)?;
    Some((entry.for_model)(session, arguments).await)
}

/// A call from `--server`. It gets the JSON of the very `Result` that the same command would get on this machine.
pub async fn call_for_command(session: Session, name: &str, arguments: JsonObject) -> Option<String> {
    Some((TOOLS.iter().find(|entry| entry.tool.name == name)?.for_command)(session, arguments).await)
}
