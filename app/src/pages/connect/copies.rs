//! An agent's installed copies: how many each place has, and each that needs attention.

use leptos::prelude::*;
use skilltree_model::{Agent, AgentOverview, CopyState, SkillId, SyncedCopy, SyncedPlace, count_of};

use crate::components::{Post, Postable, Snippet, badge, hidden, keyed, skill_link, with_code};
use crate::error::PageResult;
use crate::undo::Done;

/// How many copies that need attention are listed for one agent in one place.
const LISTED: usize = 10;

#[server(endpoint = "adopt_edit")]
async fn adopt_edit(id: SkillId) -> PageResult<Done> {
    use skilltree_model::{Error, MergeOutcome};

    let installs = crate::Visit::current()?.host()?.installs;
    for adopted in installs.adopt(&skilltree_library::Machine::from_environment()?, std::slice::from_ref(&id)).await? {
        if let MergeOutcome::Conflicts { files, .. } = adopted.outcome {
            let line = files[0].overlaps.first().map(|it| format!(", at line {}", it.line)).unwrap_or_default();
            let cause = format!("{} and the library both changed {}{line}", adopted.path, files[0].path);
            return Err(Error::invalid(cause, "make those lines the same on both sides, and try again").into());
        }
    }
    Ok(Done::saying(format!("Took the edit of {id} into the library.")))
}

pub fn synced(agent: Agent, overview: Memo<AgentOverview>) -> AnyView {
    let places = move || {
        let mut places = overview.get().places;
        for copies in places.iter_mut().filter_map(|place| place.copies.as_mut().ok()) {
            copies.retain(|copy| copy.agents.contains(&agent));
        }
        places.into_iter().filter(|place| place.copies.as_ref().is_ok_and(|copies| !copies.is_empty()))
    };
    keyed(places, |place| place.command.clone(), place)
}

fn place(place: Memo<SyncedPlace>) -> AnyView {
    let SyncedPlace { project, command, .. } = place.get_untracked();
    let copies = Memo::new(move |_| place.get().copies.unwrap_or_default());
    let location = project.map_or_else(|| "globally".to_owned(), |project| format!("in {project}"));
    let tally = move || {
        let verdict = match copies.read().iter().filter(|copy| copy.state.is_drift()).count() {
            0 => "all as locked".to_owned(),
            drifted => format!("{drifted} out of sync"),
        };
        format!("{} synced {location}: {verdict}.", count_of(copies.read().len(), "skill"))
    };
    let notable = Memo::new(move |_| {
        let mut notable: Vec<_> =
            copies.get().into_iter().filter(|it| it.state.is_drift() || it.newer.is_some()).collect();
        notable.sort_by_key(|copy| (copy.advice.is_none(), !copy.state.is_drift()));
        notable
    });
    let check = format!("{command} --check");
    let more = move || {
        (notable.read().len() > LISTED)
            .then(|| view! { <p class="quiet"><code>{check.clone()}</code> " lists the rest."</p> })
    };
    let row = move |copy: Memo<SyncedCopy>| attention(copy.get_untracked(), &command);
    view! {
        <p>{tally}</p>
        {keyed(move || notable.get().into_iter().take(LISTED), |copy| format!("{copy:?}"), row)}
        {more}
    }
    .into_any()
}

fn attention(copy: SyncedCopy, sync: &str) -> AnyView {
    let (state, command) = match (copy.state.is_drift(), &copy.advice) {
        (true, Some(_)) => (copy.state.as_str(), copy.command.clone()),
        (true, None) => (copy.state.as_str(), Some(sync.to_owned())),
        (false, _) => ("newer in the library", Some(format!("{sync} --update"))),
    };
    let adopt = (copy.state == CopyState::Edited && copy.command.is_some()).then(|| {
        let (id, label) = (hidden("id", &copy.id), format!("Take the edit of {} in", copy.id));
        view! { <Post to=AdoptEdit::target()>{id} <button class="button" aria-label=label>"Take the edit in"</button></Post> }
    });
    view! {
        <div class="drift">
            <p>{skill_link(&copy.id)} " " {badge("unsure", state)} " " <span class="quiet">{copy.advice.as_deref().map(with_code)}</span></p>
            {command.map(|text| view! { <Snippet text /> })}
            {adopt}
        </div>
    }
    .into_any()
}
