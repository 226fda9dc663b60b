//! Moving a run on. The model has the rules; this adds grants, pinned skills and storage.
//!
//! A call reads the run, makes its move and saves it unless another call was first, in which case it starts again.

use skilltree_model::workflow::{
    Action, Actor, Assignment, Branch, Brief, Decision, Entry, EntryKind, Handoff, Report, Run, RunId, Tool, Workflow,
};
use skilltree_model::{Error, EventDetail, Permission, Result, Skill, SkillId, SkillRef};

use super::checking::pin_workflow;
use super::documents::workflow_document;
use super::{Workflows, find_workflow};
use crate::core::store::workflows::StoredRun;
use crate::core::store::{SkillKey, SkillRecord, change, now};
use crate::core::{Caller, Visibility};
use crate::secrets::random_hex;

/// One try at a move.
struct RunMove {
    record: SkillRecord,
    run: StoredRun,
    entries: Vec<Entry>,
    /// The caller's, where it is known.
    tool: Option<Tool>,
    /// The step that the caller took, and its skill.
    taken: Option<(usize, Skill)>,
}

impl Workflows {
    /// Starts a run, pinning every revision. An agent that names its `tool` gets the first step, if that is its own.
    pub async fn start_run(&self, caller: &Caller, name: &SkillId, input: &str, tool: Option<Tool>) -> Result<Brief> {
        caller.require(Permission::Run)?;
        let record = find_workflow(&self.store, &caller.visibility, name).await?;
        let (workflow, pins) = pin_workflow(&self.store, &caller.visibility, &record).await?;
        let (state, started) = Run::start(&workflow, pins, input)?;
        let run = StoredRun {
            id: random_hex::<6>()?.try_into()?,
            workflow: record.key,
            revision: record.summary.revision.clone(),
            folder: caller.visibility.folder().map(|folder| folder.display().to_string()),
            state,
            last_event: 0,
            updated_at: now(),
        };
        let mut turn = RunMove { record, run, entries: vec![started], tool, taken: None };
        self.take_step(caller, &mut turn, false).await?;
        self.save_move(caller, &turn).await?;
        self.brief(turn, &workflow).await
    }

    /// Hands an agent its next step, or says why there is none.
    pub async fn next_step(&self, caller: &Caller, id: &RunId, tool: Tool, is_resuming: bool) -> Result<Brief> {
        loop {
            let mut turn = RunMove { tool: Some(tool), ..self.turn(caller, id).await? };
            let workflow = self.workflow_of(&turn).await?;
            self.take_step(caller, &mut turn, is_resuming).await?;
            if self.save_move(caller, &turn).await? {
                return self.brief(turn, &workflow).await;
            }
        }
    }

    /// Ends a step, and hands an agent the next one if nothing stands before it.
    pub async fn report_step(&self, caller: &Caller, id: &RunId, report: &Report) -> Result<Brief> {
        loop {
            let mut turn = self.turn(caller, id).await?;
            let (workflow, place) = (self.workflow_of(&turn).await?, turn.run.state.place_of(&report.step)?);
            self.granted_skill(caller, &turn.run.state, place).await?;
            turn.entries = turn.run.state.report(&workflow, actor(caller), report)?;
            turn.tool = Some(turn.run.state.steps[place].tool).filter(|_| !caller.is_owner());
            let is_repeat = turn.entries.is_empty();
            // The report stands even if the next step is refused.
            let refusal = if is_repeat { None } else { self.take_step(caller, &mut turn, false).await.err() };
            if !self.save_move(caller, &turn).await? {
                continue;
            }
            let mut brief = self.brief(turn, &workflow).await?;
            if let Some(refusal) = refusal {
                brief.next = format!("Your report is recorded, but {}.", refusal.with_hint());
            } else if is_repeat {
                brief.next = format!("That attempt was over already, so nothing changed. {}", brief.next);
            }
            return Ok(brief);
        }
    }

    /// Confirms, releases, declines, retries or reassigns a step, or cancels the run.
    pub async fn decide_run(&self, caller: &Caller, id: &RunId, decision: &Decision) -> Result<Brief> {
        loop {
            let mut turn = self.turn(caller, id).await?;
            turn.entries = if decision.action == Action::Cancel {
                turn.run.state.cancel(decision)?
            } else {
                let workflow = self.workflow_of(&turn).await?;
                self.granted_skill(caller, &turn.run.state, turn.run.state.subject_of(decision)?).await?;
                turn.run.state.decide(&workflow, actor(caller), decision)?
            };
            if self.save_move(caller, &turn).await? {
                return Ok(Brief::new(turn.run.id, turn.record.summary.id, &turn.run.state, None, None));
            }
        }
    }

    async fn turn(&self, caller: &Caller, id: &RunId) -> Result<RunMove> {
        let (record, run) = self.find_run(caller, id).await?;
        Ok(RunMove { record, run, entries: Vec::new(), tool: None, taken: None })
    }

    async fn workflow_of(&self, RunMove { record, run, .. }: &RunMove) -> Result<Workflow> {
        self.store
            .resolve_revision(&Visibility::All, record, Some(run.revision.as_str()))
            .await
            .map_err(explain_purge)?;
        workflow_document(&self.store, &run.revision).await
    }

    /// Takes the first step on offer that the caller may have. If it may have none of them, it is told why.
    async fn take_step(&self, caller: &Caller, turn: &mut RunMove, is_resuming: bool) -> Result<()> {
        let (Some(tool), Actor::Agent(agent)) = (turn.tool, actor(caller)) else { return Ok(()) };
        let mut refusal = Ok(());
        for place in turn.run.state.offers(agent, tool, is_resuming) {
            match self.pinned_skill(caller, &turn.run.state, place).await {
                Ok(skill) => {
                    turn.entries.push(turn.run.state.take(place, agent));
                    turn.taken = Some((place, skill));
                    return Ok(());
                }
                Err(error) => refusal = refusal.and(Err(error)),
            }
        }
        refusal
    }

    async fn pinned_skill(&self, caller: &Caller, run: &Run, place: usize) -> Result<Skill> {
        let wanted = self.granted_skill(caller, run, place).await?;
        let wanted = wanted.ok_or_else(|| Error::database("an agent's step has no skill"))?;
        self.skills.show(caller, &wanted).await.map_err(explain_purge)
    }

    /// A step's skill under the id that it has now. Grants are those of this moment, not of the run's start.
    async fn granted_skill(&self, caller: &Caller, run: &Run, place: usize) -> Result<Option<SkillRef>> {
        let step = &run.steps[place];
        let Some(pin) = &step.skill else { return Ok(None) };
        let skill = self.store.skill_by_key(SkillKey(pin.key)).await?;
        if !caller.visibility.allows(&skill) {
            return Err(Error::invalid(
                format!("step `{}` needs `{}`, which this connection may not use", step.id, pin.id),
                "ask the library's owner to grant it or bring it back, or leave the step to an agent that has it",
            ));
        }
        Ok(Some(SkillRef { id: skill.summary.id, revision: Some(pin.revision.to_string()) }))
    }

    /// False if another call changed the run first.
    async fn save_move(&self, caller: &Caller, RunMove { run, entries, taken, .. }: &RunMove) -> Result<bool> {
        if entries.is_empty() {
            return Ok(true);
        }
        // These also tell open pages to look again.
        let mut activity = Vec::new();
        for entry in entries.iter().filter(|entry| !matches!(entry.kind, EntryKind::Taken | EntryKind::Resumed)) {
            let step = entry.step.as_ref().map(|step| format!("step {step} of ")).unwrap_or_default();
            activity.push((run.workflow, change(&entry.kind.verb(), format!("{step}run {}", run.id))));
        }
        if let Some(pin) = taken.as_ref().and_then(|(place, _)| run.state.steps[*place].skill.as_ref()) {
            activity.push((SkillKey(pin.key), EventDetail::Handoff { revision: pin.revision.clone() }));
        }
        Ok(self.store.save_run(run, &caller.permit(Permission::Run)?, entries, activity).await?)
    }

    async fn brief(&self, turn: RunMove, workflow: &Workflow) -> Result<Brief> {
        let RunMove { record, run, entries, tool, taken } = turn;
        let resumed = entries.iter().any(|entry| entry.kind == EntryKind::Resumed);
        let step = match &taken {
            Some((place, _)) => Some(Assignment { resumed, ..self.assignment(&run, workflow, *place).await? }),
            None => None,
        };
        let skill = taken.map(|(_, skill)| skill);
        Ok(Brief { skill, ..Brief::new(run.id, record.summary.id, &run.state, tool, step) })
    }

    async fn assignment(&self, run: &StoredRun, workflow: &Workflow, place: usize) -> Result<Assignment> {
        let (node, step) = (&workflow.nodes[place], &run.state.steps[place]);
        let sources = run.state.sources(workflow, place);
        let mut reports = Vec::new();
        for source in sources.iter().take(Handoff::SOURCES) {
            reports.extend(self.store.step_report(&run.id, source).await?);
        }
        let failure = if step.attempt > 1 { self.store.step_report(&run.id, &step.id).await? } else { None };
        Ok(Assignment {
            id: step.id.clone(),
            attempt: step.attempt,
            resumed: false,
            input: run.state.input.clone(),
            arguments: node.arguments.clone(),
            constraints: node.constraints.clone(),
            note: step.note.clone(),
            last_failure: failure.map(|report| skilltree_model::shorten(&report.text, 1_000)).unwrap_or_default(),
            branches: Branch::all_from(workflow, &step.id),
            handoff: Handoff::new(&run.state, &reports, sources.len()),
        })
    }
}

/// Only the website and the command line act as the owner; no MCP caller does.
fn actor(caller: &Caller) -> Actor<'_> {
    if caller.is_owner() { Actor::Person } else { Actor::Agent(&caller.audience) }
}

/// A run cannot move to another revision, as the usual hint suggests.
fn explain_purge(error: Error) -> Error {
    match error {
        Error::NotFound { what, .. } => {
            Error::not_found(what, "the run is pinned to that revision, so cancel it and start a new one")
        }
        other => other,
    }
}
