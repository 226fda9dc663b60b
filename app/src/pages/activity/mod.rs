//! The timeline of everything that agents and the owner did.

mod thread;

use jiff::SignedDuration;
use jiff::civil::Date;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;
use leptos_router::params::ParamsMap;
use serde::{Deserialize, Serialize};
use skilltree_model::{Error, Event, EventType, Threads};

use crate::clock::Clock;
use crate::components::{
    Choice, Loaded, Search, Segment, Segments, Select, SkillField, SubjectNames, keyed, load, message,
};
use crate::error::PageResult;
use crate::links::{self, parameter};
use crate::live::Follow;
use crate::visitor::Visitor;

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

/// As they were typed, so that a mistake gets an answer and is not passed over.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Filters {
    kind: Option<String>,
    agent: Option<String>,
    skill: Option<String>,
    since: Option<String>,
    until: Option<String>,
    before: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ActivityData {
    actors: Vec<String>,
    names: SubjectNames,
    /// An error here is about the filters, which stay on the page to be put right.
    found: Result<Threads, Error>,
}

#[server(endpoint = "activity_page", input = Json)]
async fn activity_page(filters: Filters) -> PageResult<ActivityData> {
    let visit = crate::Visit::current()?;
    let found = match async { visit.library.activity.threads(&visit.caller, &filters.search()?).await }.await {
        found @ (Ok(_) | Err(Error::Invalid { .. } | Error::NotFound { .. } | Error::TooLarge { .. })) => found,
        Err(error) => return Err(error.into()),
    };
    let names = SubjectNames::of(&visit.outline(Default::default()).await?);
    let actors = if let Ok(owner) = visit.owner() { owner.activity_log.actors().await? } else { Vec::new() };
    Ok(ActivityData { actors, names, found })
}

impl Filters {
    /// A day in the address is one of the reader's.
    fn read(query: &ParamsMap, clock: Clock) -> Self {
        let [kind, agent, skill, since, until] = FILTERS.map(|name| parameter::<String>(query, name));
        let day = |text: &str| text.parse::<Date>().ok().filter(|day| day.to_string() == text);
        let first_moment = |text: &str| clock.start_of(day(text)?);
        let last_moment =
            |text: &str| clock.start_of(day(text)?.tomorrow().ok()?)?.checked_sub(SignedDuration::from_millis(1)).ok();
        let since = since.map(|text| first_moment(&text).map_or(text, |moment| moment.to_string()));
        let until = until.map(|text| last_moment(&text).map_or(text, |moment| moment.to_string()));
        Self { kind, agent, skill, since, until, before: parameter(query, "before") }
    }

    #[cfg(feature = "ssr")]
    fn search(self) -> Result<skilltree_model::ActivitySearch, Error> {
        const EVENTS_PER_PAGE: usize = 40;

        fn parsed<T: std::str::FromStr<Err = Error>>(text: Option<String>) -> Result<Option<T>, Error> {
            text.map(|text| text.trim().parse()).transpose()
        }

        let (kind, skill) = (parsed(self.kind)?, parsed(self.skill)?);
        Ok(skilltree_model::ActivitySearch {
            query: skilltree_model::ActivityQuery { kind, skill, before: self.before, limit: Some(EVENTS_PER_PAGE) },
            agent: self.agent,
            since: parsed(self.since)?,
            until: parsed(self.until)?,
        })
    }
}

#[derive(Clone, Copy)]
struct Address(Memo<ParamsMap>);

impl Address {
    fn get(self, name: &str) -> Option<String> {
        parameter(&self.0.read(), name)
    }

    fn is_filtered(self) -> bool {
        FILTERS.iter().any(|name| self.get(name).is_some())
    }

    /// The same filters, with one parameter changed.
    fn with(self, changed: &str, value: Option<&str>) -> String {
        let query = self.0.read();
        let kept = FILTERS.into_iter().filter(|name| *name != changed).map(|name| (name, query.get_str(name)));
        links::address("/activity", &kept.chain([(changed, value)]).collect::<Vec<_>>())
    }
}

#[component]
pub fn ActivityPage() -> impl IntoView {
    let (address, clock) = (Address(use_query_map()), Clock::get());
    let data = load(Follow::Activity, move || Filters::read(&address.0.read(), clock), activity_page);
    let page = move |data: Memo<ActivityData>| {
        let heading =
            move || address.get("skill").map_or("Activity".to_owned(), |skill| format!("Activity of {skill}"));
        view! {
            <Title text="Activity" />
            <div class="page activity">
                <h1>{heading}</h1>
                <p class="quiet">
                    "What was routed and handed to agents, and what they said became of it. "
                    {match Visitor::get().is_owner() {
                        true => view! { <a href="/settings#activity">"Expiry and clearing"</a> }.into_any(),
                        false => "You see only what was done with your key.".into_any(),
                    }}
                </p>
                {filters(address, data)}
                {move || nothing(address, &data.read().found)}
                {days(data)}
                {pages(address, data)}
            </div>
        }
        .into_any()
    };
    view! { <Loaded data view=page /> }
}

fn filters(address: Address, data: Memo<ActivityData>) -> AnyView {
    let segment = move |(kind, label): (Option<EventType>, _)| {
        let kind = kind.map(EventType::as_str);
        Segment { label, href: address.with("type", kind), is_current: address.get("type").as_deref() == kind }
    };
    let choices = Signal::derive(move || {
        let actors = data.read().actors.clone().into_iter().chain(address.get("agent"));
        let choice = |name: String| Choice::new(&name, if name == "owner" { "You" } else { &name });
        std::iter::once(Choice::new("", "Anyone")).chain(actors.map(choice)).collect::<Vec<_>>()
    });
    let (value, is_local) = (move |name| Signal::derive(move || address.get(name)), Clock::get().is_local);
    let zone = move || (!is_local.get()).then_some(" (UTC)");
    view! {
        <Segments label="Type of event" segments=Signal::derive(move || TYPES.map(segment).to_vec()) />
        <Search action="/activity" class="inline-form filters" role="search" instant="agent">
            <input type="hidden" name="type" value=value("type") />
            <label>"Agent" <Select name="agent" choices initial=Signal::derive(move || address.get("agent").unwrap_or_default()) /></label>
            <label>"Skill" <SkillField name="skill" label="Skill" placeholder="Its id" value=value("skill") /></label>
            <label><span>"From" {zone}</span> <input type="date" name="since" value=value("since") /></label>
            <label><span>"To" {zone}</span> <input type="date" name="until" value=value("until") /></label>
            <button class="button">"Filter"</button>
            {move || address.is_filtered().then(|| view! { <a href="/activity">"Reset"</a> })}
        </Search>
    }
    .into_any()
}

fn nothing(address: Address, found: &Result<Threads, Error>) -> AnyView {
    let everything = view! { " " <a href="/activity">"Show everything"</a> };
    match found {
        Err(error) => view! { <p class="empty" role="alert">{message(&error.to_string())} {everything}</p> }.into_any(),
        Ok(page) if !page.threads.is_empty() => ().into_any(),
        Ok(_) if address.is_filtered() || address.get("before").is_some() => {
            view! { <p class="empty">"No event passes these filters." {everything}</p> }.into_any()
        }
        Ok(_) => view! {
            <p class="empty">
                "Nothing has happened yet. " <a href="/">"Route a task"</a> " or ask an agent"
                ", and it appears here at once."
            </p>
        }
        .into_any(),
    }
}

fn days(data: Memo<ActivityData>) -> AnyView {
    let (clock, names) = (Clock::get(), Memo::new(move |_| data.read().names.clone()));
    let days = move || {
        let day_of = |thread: &Vec<Event>| thread.last().map(|event| clock.day_of(event.at));
        let data = data.read();
        let threads = data.found.as_ref().map(|page| page.threads.as_slice()).unwrap_or_default();
        let days = threads.chunk_by(|a, b| day_of(a) == day_of(b));
        days.filter_map(|threads| Some((day_of(&threads[0])?, threads.to_vec()))).collect::<Vec<_>>()
    };
    let day = move |day: Memo<(Date, Vec<Vec<Event>>)>| {
        let key = |events: &Vec<Event>| events.first().map(|event| event.id.clone()).unwrap_or_default();
        let threads = keyed(move || day.get().1, key, move |events| thread::thread(events, names));
        let date = day.read_untracked().0.strftime("%A, %-d %B %Y").to_string();
        view! { <section><h2>{date}</h2> <ol class="threads">{threads}</ol></section> }.into_any()
    };
    keyed(days, |(day, _)| day.to_string(), day)
}

fn pages(address: Address, data: Memo<ActivityData>) -> AnyView {
    let link =
        move |before: Option<&str>, label| view! { <a class="button" href=address.with("before", before)>{label}</a> };
    let older = move || Some(link(Some(data.read().found.as_ref().ok()?.next_cursor.as_ref()?), "Older"));
    view! { <p class="actions">{move || address.get("before").map(|_| link(None, "Newest"))} {older}</p> }.into_any()
}
