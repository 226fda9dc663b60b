//! Chooses which skills stay in an agent's own list, within a budget of bytes.

use std::cmp::Reverse;

use skilltree_model::{Agent, Availability, KeptBecause};

use super::{AgentList, Kind, ListedSkill, Need, Shown, own_bytes};

/// The list and Skilltree together should take 30% of what the list took, and 10 kB at most. These leave a margin.
const PERCENT: usize = 29;
const MOST_BYTES: usize = 9_600;
/// What the list may take in any case: in Claude Code the names of 200 skills, elsewhere a few whole entries.
const LEAST_CLAUDE_BYTES: usize = 4_500;
const LEAST_BYTES: usize = 1_500;
/// A skill counts as much used from this many times on. Those skills may take half of the room.
const FREQUENT_USES: usize = 2;

/// What the library knows of a listed skill.
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    pub service: Service,
    pub handoffs: usize,
    /// What the user asked for with `install` or `uninstall`.
    pub chosen: Option<Availability>,
}

/// Whether Skilltree would hand a skill to this agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    Served,
    NotServed,
    Archived,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    pub shown: Shown,
    pub reason: Option<KeptBecause>,
}

impl AgentList {
    /// One choice for each skill, given one set of facts for each.
    pub fn choose(&self, facts: &[Facts]) -> Vec<Choice> {
        let hides_nothing = self.is_cheaper_than_skilltree();
        let fixed: Vec<_> =
            self.skills.iter().zip(facts).map(|(skill, it)| fixed_choice(skill, it, hides_nothing)).collect();
        let open: Vec<usize> = (0..fixed.len()).filter(|&position| fixed[position].is_none()).collect();
        let choices: Vec<Choice> =
            fixed.into_iter().map(|it| it.unwrap_or(Choice { shown: Shown::Unlisted, reason: None })).collect();
        let mut plan = Plan { skills: &self.skills, room: self.room(&choices), choices };

        let uses = |position: usize| self.skills[position].uses + facts[position].handoffs;
        let mut ranked = open.clone();
        ranked.sort_by_key(|&position| (Reverse(uses(position)), self.skills[position].name.len()));
        let mut undecided = ranked.clone();
        undecided.retain(|&position| facts[position].chosen.is_none());
        let needing = |is_meant: fn(Need) -> bool| {
            let mut positions = undecided.clone();
            positions.retain(|&position| self.skills[position].need.is_some_and(is_meant));
            positions.sort_by_key(|&position| (self.skills[position].need, self.skills[position].bytes));
            positions
        };
        let native = needing(|need| (Need::Hooks..=Need::Tools).contains(&need));
        let used: Vec<usize> = undecided.iter().copied().filter(|&position| uses(position) >= FREQUENT_USES).collect();

        plan.give(&needing(|need| need == Need::Always), Shown::Whole, Some(KeptBecause::Always), plan.room);
        plan.give(&used, Shown::Whole, Some(KeptBecause::Used), plan.room / 2);
        if self.agent == Agent::ClaudeCode {
            // A name keeps the Skill tool and every native feature, so all names come before any more descriptions.
            plan.give(&native, Shown::Name, None, plan.room);
            plan.give(&ranked, Shown::Name, None, plan.room);
        }
        plan.give(&native, Shown::Whole, Some(KeptBecause::Native), plan.room);
        plan.give(&needing(|need| need == Need::Manual), Shown::Whole, Some(KeptBecause::Manual), plan.room);
        let tried: Vec<usize> = undecided.iter().copied().filter(|&position| uses(position) > 0).collect();
        plan.give(&tried, Shown::Whole, Some(KeptBecause::Used), plan.room);
        plan.choices
    }

    /// What is left for the skills whose place is not fixed.
    fn room(&self, fixed: &[Choice]) -> usize {
        let target = (self.bytes(&self.shown_without_us()) * PERCENT / 100).min(MOST_BYTES);
        let shown: Vec<Shown> = fixed.iter().map(|choice| choice.shown).collect();
        let room = target.saturating_sub(own_bytes(self.agent).unwrap_or_default());
        let least = if self.agent == Agent::ClaudeCode { LEAST_CLAUDE_BYTES } else { LEAST_BYTES };
        // Where what must stay is over the target by itself, starving the others would not reach it either.
        room.max(least).checked_sub(self.bytes(&shown)).unwrap_or(least)
    }
}

/// The choice for a skill whose place does not depend on the budget.
fn fixed_choice(skill: &ListedSkill, facts: &Facts, hides_nothing: bool) -> Option<Choice> {
    let stays = |reason| Some(Choice { shown: Shown::Whole, reason });
    match (&skill.kind, facts.service, facts.chosen) {
        (Kind::Original | Kind::BuiltInName, ..) if skill.switch == super::Switch::Users => {
            Some(Choice { shown: skill.shown, reason: (skill.shown == Shown::Whole).then_some(KeptBecause::Chosen) })
        }
        (Kind::Plugin, ..) => stays(Some(KeptBecause::Plugin)),
        (Kind::BuiltInName, ..) => stays(Some(KeptBecause::BuiltInName)),
        (Kind::Copy(_), ..) => stays(Some(KeptBecause::Chosen)),
        (_, Service::Archived, _) => Some(Choice { shown: Shown::Off, reason: None }),
        (_, _, Some(Availability::Installed)) => stays(Some(KeptBecause::Chosen)),
        (_, Service::NotServed, _) => stays(Some(KeptBecause::NotServed)),
        (_, _, Some(Availability::OnDemand)) => None,
        _ if hides_nothing => stays(None),
        _ if skill.bytes == 0 => {
            stays(Some(if skill.need == Some(Need::Manual) { KeptBecause::Manual } else { KeptBecause::Native }))
        }
        _ => None,
    }
}

struct Plan<'a> {
    skills: &'a [ListedSkill],
    choices: Vec<Choice>,
    room: usize,
}

impl Plan<'_> {
    /// Shows more of these skills, in their order, while that takes no more than `allowance` in all.
    fn give(&mut self, positions: &[usize], shown: Shown, reason: Option<KeptBecause>, mut allowance: usize) {
        for &position in positions {
            let (skill, now) = (&self.skills[position], self.choices[position].shown);
            let more = skill.bytes(shown).saturating_sub(skill.bytes(now));
            if now != Shown::Whole && more <= allowance {
                (allowance, self.room) = (allowance - more, self.room - more);
                self.choices[position] = Choice { shown, reason };
            }
        }
    }
}
