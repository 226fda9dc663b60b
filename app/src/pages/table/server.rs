//! Carries out the table's actions, and says what each did.

use std::collections::BTreeSet;
use std::sync::Arc;

use skilltree_library::{AgentSkills, Machine, Place};
use skilltree_model::{
    Agent, Availability, BulkChange, Error, InstallReport, InstallRequest, Name, Result, SkillId, SkillRef, count_of,
};

use crate::Visit;
use crate::error::PageResult;
use crate::undo::{Done, Undo};

/// A notice names this many skills, and counts more.
const MOST_NAMED: usize = 3;
/// An undo sends back what each skill had before, and has to fit in one request.
const MOST_UNDONE: usize = 5_000;
/// What proxies commonly take.
const LONGEST_ADDRESS: usize = 3_500;

/// None in the demo, or for a service that has no home folder.
pub async fn agent_skills(visit: &Visit) -> Result<Arc<[AgentSkills]>> {
    match (visit.host(), Machine::from_environment()) {
        (Ok(host), Ok(machine)) => host.installs.agent_skills(&machine).await,
        _ => Ok(Arc::default()),
    }
}

pub struct Ticked {
    visit: Visit,
    ids: Vec<SkillId>,
}

impl Ticked {
    pub fn new<'a>(ids: impl Iterator<Item = &'a str>) -> PageResult<Self> {
        let ids = ids.map(str::parse).collect::<Result<BTreeSet<SkillId>>>()?;
        if ids.is_empty() {
            return Err(Error::invalid("no skill is selected", "tick some in the table").into());
        }
        Ok(Self { visit: Visit::current()?, ids: ids.into_iter().collect() })
    }

    /// `describe` is given the names, or the number, of the skills that changed.
    pub async fn change(&self, change: BulkChange, describe: impl FnOnce(String) -> String) -> PageResult<Done> {
        let replaced = self.visit.owner()?.organizer.change_skills(&self.ids, &change).await?;
        if replaced.is_empty() {
            return Ok(Done::saying("Nothing had to change."));
        }
        let done = Done::saying(describe(named(replaced.iter().map(|(id, _)| id))));
        Ok(if replaced.len() <= MOST_UNDONE { done.undone_by(Undo::PutBack(replaced)) } else { done })
    }

    pub async fn move_to(&self, place: &str) -> PageResult<Done> {
        let subjects = self.visit.owner()?.organizer.subjects().await?;
        let gone = || Error::not_found("such place any more", "choose another");
        let name = &subjects.iter().find(|subject| subject.id == place).ok_or_else(gone)?.name;
        let (category, branch) =
            place.split_once('/').map_or((place, None), |(category, branch)| (category, Some(branch)));
        let change = BulkChange::Move { category: category.to_owned(), branch: branch.map(str::to_owned) };
        self.change(change, |skills| format!("Moved {skills} to {name}.")).await
    }

    pub async fn archive(&self) -> PageResult<Done> {
        let broken = self.visit.owner()?.designer.workflows_using_any(&self.ids).await?;
        let broken = (!broken.is_empty()).then(|| format!(" These workflows can no longer run: {}.", joined(&broken)));
        self.change(BulkChange::Archive, |skills| format!("Archived {skills}.{}", broken.unwrap_or_default())).await
    }

    pub fn ask_to_remove(&self) -> PageResult<Done> {
        let address = crate::links::remove(&self.ids);
        if address.len() > LONGEST_ADDRESS {
            let cause = format!("{} are too many to remove at once", count_of(self.ids.len(), "skill"));
            return Err(Error::invalid(cause, "select a page or two at a time, or use `skilltree remove`").into());
        }
        leptos_axum::redirect(&address, false);
        Ok(Done::default())
    }

    pub async fn add_to_bundle(&self, name: &Name) -> PageResult<Done> {
        let profiles = self.visit.owner()?.access.add_to_bundle(name, &self.ids).await?;
        let granted = (!profiles.is_empty()).then(|| format!(" These profiles grant it: {}.", joined(&profiles)));
        Ok(Done::saying(format!("Added {} to the bundle {name}.{}", named(&self.ids), granted.unwrap_or_default())))
    }

    /// An empty `agent` stands for those that `skilltree install` would choose.
    pub async fn make(&self, wanted: Availability, agent: &str) -> PageResult<Done> {
        let agents = if agent.is_empty() { Vec::new() } else { vec![agent.parse()?] };
        let skills = self.ids.iter().cloned().map(SkillRef::from).collect();
        let (installs, place) = (self.visit.host()?.installs, Place::global(&Machine::from_environment()?));
        let report = installs.move_skills(&place, &InstallRequest { skills, agents, dry_run: false }, wanted).await?;
        Ok(Done::saying(describe_install(&report, wanted)))
    }
}

fn describe_install(report: &InstallReport, wanted: Availability) -> String {
    let (mut skills, mut agents, mut left) = (BTreeSet::new(), BTreeSet::<Agent>::new(), Vec::new());
    let originals = report.originals.iter().map(|it| (&it.id, std::slice::from_ref(&it.agent), &it.advice));
    for (id, readers, advice) in originals.chain(report.copies.iter().map(|it| (&it.id, &*it.agents, &it.advice))) {
        match advice {
            Some(advice) => left.push((id, advice)),
            None => {
                skills.insert(id);
                agents.extend(readers);
            }
        }
    }
    let names = joined(&agents.into_iter().map(Agent::label).collect::<Vec<_>>());
    let for_whom = if names.is_empty() { names } else { format!(" for {names}") };
    let done = match (wanted, skills.is_empty()) {
        (_, true) => "Nothing was changed.".to_owned(),
        (Availability::Installed, _) => format!("Installed {}{for_whom}.", named(skills)),
        (Availability::OnDemand, _) => format!("Put {} on demand{for_whom}.", named(skills)),
    };
    let Some((id, advice)) = left.first() else { return done };
    let others = named(left.iter().map(|(id, _)| *id).collect::<BTreeSet<_>>());
    format!("{done} Left unchanged: {others}. As for {id}, {}.", advice.trim_end_matches('.'))
}

fn named<'a>(ids: impl IntoIterator<Item = &'a SkillId>) -> String {
    let ids: Vec<_> = ids.into_iter().collect();
    if ids.len() <= MOST_NAMED { joined(&ids) } else { count_of(ids.len(), "skill") }
}

fn joined(names: &[impl ToString]) -> String {
    names.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
