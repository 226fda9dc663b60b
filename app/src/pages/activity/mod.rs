//! The timeline of everything that agents and the owner did.

mod thread;

use jiff::Timestamp;
use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;
use leptos_router::params::ParamsMap;
use skilltree_model::{ActivityQuery, ActivitySearch, Error, Event, EventType, Threads};

use crate::Visit;
use crate::components::{Segment, Segments, SubjectNames, sentence, with_code};
use crate::links::{self, parameter};
use crate::served::awaited;

const EVENTS_PER_PAGE: usize = 40;
const FILTERS: [&str; 5] = ["type", "agent", "skill", "since", "until"];
const TYPES: [(Option<EventType>, &str); 8] = [
    (None, "All"),
    (Some(EventType::Route), "Routes"),
    (Some(EventType::Recommendation), "Recommendations"),
    (Some(EventType::Handoff), "Handoffs"),
    (Some(EventType::AgentReport), "Reports"),
    (Some(EventType::Script), "Scripts"),
    (Some(EventType::Import), "Imports"),
    (Some(EventType::Change), "Changes"),
];

#[component]
pub fn ActivityPage() -> impl IntoView {
    let address = Address(use_query_map().get_untracked());
    awaited(async move {
        let visit = Visit::current()?;
        let actors = visit.library.actors(&visit.caller).await?;
        let names = SubjectNames::of(&visit.outline(Default::default()).await?);
        let found = async { visit.library.threads(&visit.caller, &address.search()?).await }.await;
        let body = match found {
            Ok(page) => results(&page, &address, &names),
            // The filters stay on the page, to be put right.
            Err(error @ (Error::Invalid { .. } | Error::NotFound { .. } | Error::TooLarge { .. })) => {
                view! { <p class="empty" role="alert">{with_code(&sentence(&error.to_string()))} " " <a href="/activity">"Show everything"</a></p> }.into_any()
            }
            Err(error) => return Err(error.into()),
        };
        let heading = address.get("skill").map_or("Activity".to_owned(), |skill| format!("Activity of {skill}"));
        Ok(view! {
            <Title text="Activity" />
            <div class="page activity" data-live="activity">
                <h1>{heading}</h1>
                <p class="quiet">
                    "What was routed and handed to agents, and what they said became of it. "
                    <a href="/settings#activity">"Expiry and clearing"</a>
                </p>
                {filters(&address, actors)}
                {body}
            </div>
        }
        .into_any())
    })
}

struct Address(ParamsMap);

impl Address {
    fn get(&self, name: &str) -> Option<String> {
        parameter(&self.0, name)
    }

    fn parsed<T: std::str::FromStr<Err = Error>>(&self, name: &str) -> Result<Option<T>, Error> {
        self.get(name).map(|text| text.trim().parse()).transpose()
    }

    fn search(&self) -> Result<ActivitySearch, Error> {
        let (kind, skill) = (self.parsed("type")?, self.parsed("skill")?);
        Ok(ActivitySearch {
            query: ActivityQuery { kind, skill, before: self.get("before"), limit: Some(EVENTS_PER_PAGE) },
            agent: self.get("agent"),
            since: self.parsed("since")?,
            until: self.parsed("until")?,
        })
    }

    fn is_filtered(&self) -> bool {
        FILTERS.iter().any(|name| self.get(name).is_some())
    }

    /// The same filters, with one parameter changed.
    fn with(&self, changed: &str, value: Option<&str>) -> String {
        let kept = FILTERS.into_iter().filter(|name| *name != changed).map(|name| (name, self.0.get_str(name)));
        links::address("/activity", &kept.chain([(changed, value)]).collect::<Vec<_>>())
    }
}

fn filters(address: &Address, mut actors: Vec<String>) -> AnyView {
    let segment = |(kind, label): (Option<EventType>, _)| {
        let kind = kind.map(EventType::as_str);
        Segment { label, href: address.with("type", kind), is_current: address.get("type").as_deref() == kind }
    };
    let segments: Vec<Segment> = TYPES.map(segment).into();
    let agent = address.get("agent");
    actors.extend(agent.clone().filter(|agent| !actors.contains(agent)));
    let option = |name: String| {
        let label = if name == "owner" { "You".to_owned() } else { name.clone() };
        view! { <option selected=Some(&name) == agent.as_ref() value=name.clone()>{label}</option> }
    };
    let reset = address.is_filtered().then(|| view! { <a href="/activity">"Reset"</a> });
    view! {
        <Segments label="Type of event" segments />
        <form class="inline-form filters" action="/activity" role="search">
            <input type="hidden" name="type" value=address.get("type") />
            <label>"Agent" <select name="agent" data-instant=""><option value="">"Anyone"</option> {actors.into_iter().map(option).collect_view()}</select></label>
            <label>"Skill" <input type="search" name="skill" list="skill-ids" autocomplete="off" placeholder="Its id" value=address.get("skill") /></label>
            <label>"From (UTC)" <input type="date" name="since" value=address.get("since") /></label>
            <label>"To (UTC)" <input type="date" name="until" value=address.get("until") /></label>
            <button class="button">"Filter"</button>
            {reset}
        </form>
    }
    .into_any()
}

fn results(page: &Threads, address: &Address, names: &SubjectNames) -> AnyView {
    let (now, is_older) = (Timestamp::now(), address.get("before").is_some());
    if page.threads.is_empty() {
        return match address.is_filtered() || is_older {
            true => view! { <p class="empty">"No event passes these filters. " <a href="/activity">"Show everything"</a></p> }.into_any(),
            false => view! {
                <p class="empty">
                    "Nothing has happened yet. " <a href="/">"Route a task"</a> " or " <a href="/connect">"connect an agent"</a>
                    ", and it appears here at once."
                </p>
            }
            .into_any(),
        };
    }
    let date = |at: Timestamp| at.strftime("%A, %-d %B %Y").to_string();
    let date_of = |thread: &Vec<Event>| thread.last().map(|event| date(event.at));
    let day = |threads: &[Vec<Event>]| {
        let date = date_of(&threads[0]);
        view! {
            <section data-key=date.clone()>
                <h2>{date.clone()}</h2>
                <ol class="threads">{threads.iter().map(|events| thread::thread(events, names, now)).collect_view()}</ol>
            </section>
        }
    };
    let link =
        |before: Option<&str>, label| view! { <a class="button" href=address.with("before", before)>{label}</a> };
    view! {
        {page.threads.chunk_by(|a, b| date_of(a) == date_of(b)).map(day).collect_view()}
        <p class="actions">
            {is_older.then(|| link(None, "Newest"))}
            {page.next_cursor.as_ref().map(|cursor| link(Some(cursor), "Older"))}
        </p>
    }
    .into_any()
}
