//! `--skill`, and the list to tick that stands in for it in a terminal.

use std::path::Path;

use clap::Args;
use dialoguer::MultiSelect;
use dialoguer::console::{Term, truncate_str};
use skilltree_library::{Choosing, ImportOptions};
use skilltree_model::{Error, OfferedSkill, Result};

use crate::Output;
use crate::question::can_ask;

#[derive(Debug, Args)]
pub struct SkillChoice {
    /// Take only this skill from the source, also in later updates; '*' takes all [default: ask in a terminal, else all]
    #[arg(long = "skill", value_name = "NAME", value_delimiter = ',')]
    names: Vec<String>,
}

impl SkillChoice {
    pub fn is_given(&self) -> bool {
        !self.names.is_empty()
    }

    pub fn apply(&self, options: ImportOptions, may_ask: bool, output: Output) -> ImportOptions {
        let choosing = if may_ask && can_ask(output) { Choosing::ByAsking(ask) } else { Choosing::No };
        ImportOptions { skills: self.names.clone(), choosing, ..options }
    }
}

fn ask(offers: &mut [OfferedSkill]) -> Result<()> {
    // A line that wraps spoils the redrawing.
    let width = usize::from(Term::stderr().size().1).saturating_sub(8);
    let line = |offer: &OfferedSkill| {
        let line = format!("{}  {}", offer.name, offer.description).replace(char::is_control, " ");
        (truncate_str(&line, width, "…").into_owned(), true)
    };
    let list = MultiSelect::new().with_prompt("Which skills? Space ticks one, `a` ticks all or none, Enter goes on");
    let ticked = list.items_checked(offers.iter().map(line)).report(false).interact_opt();
    let ticked = ticked.map_err(|cause| Error::file(Path::new("the terminal"), cause))?.unwrap_or_default();
    if ticked.is_empty() {
        return Err(Error::invalid("no skill was chosen, so nothing was imported", "tick at least one"));
    }
    offers.iter_mut().enumerate().for_each(|(place, offer)| offer.is_chosen = ticked.contains(&place));
    Ok(())
}
