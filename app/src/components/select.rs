//! A choice among records that come and go.

use leptos::ev;
use leptos::prelude::*;
use skilltree_model::NamedSubject;

use super::keyed;
use crate::dom::{after_render, on_window};

#[derive(Clone, Default, PartialEq)]
pub struct Choice {
    pub value: String,
    pub label: String,
    /// The heading that it stands under, if any.
    pub group: String,
}

impl Choice {
    pub fn new(value: impl ToString, label: impl ToString) -> Self {
        Self { value: value.to_string(), label: label.to_string(), group: String::new() }
    }
}

/// What the reader chose stays chosen. If its record goes, the server refuses the form: no other takes its place.
#[component]
pub fn Select(
    name: &'static str,
    #[prop(into)] choices: Signal<Vec<Choice>>,
    /// The value until the reader chooses.
    #[prop(optional, into)]
    initial: Signal<String>,
    #[prop(optional, into)] autofocus: Signal<bool>,
) -> impl IntoView {
    let (select, chosen) = (NodeRef::<leptos::html::Select>::new(), RwSignal::new(None::<Choice>));
    let listed = Memo::new(move |_| {
        let mut choices = choices.get();
        let gone = chosen.get().filter(|chosen| choices.iter().all(|choice| choice.value != chosen.value));
        choices.extend(gone.map(|gone| Choice::new(gone.value, format!("{} (no longer here)", gone.label))));
        choices
    });
    // A browser forgets the choice when an option is moved.
    let restore = move || {
        let wanted = chosen.try_get_untracked()?.map_or_else(|| initial.get_untracked(), |chosen| chosen.value);
        let is_listed = listed.read_untracked().iter().any(|choice| choice.value == wanted);
        select.get_untracked().filter(|_| is_listed).map(|select| select.set_value(&wanted))
    };
    let changes = move || (listed.track(), initial.track());
    Effect::watch(changes, move |_, _, _| after_render(move || _ = restore()), false);
    on_window(ev::reset, move |event| {
        if event.target() == select.get_untracked().and_then(|select| select.form()).map(Into::into) {
            chosen.set(None);
        }
    });
    let choose = move |event| {
        let value = event_target_value(&event);
        chosen.set(listed.get_untracked().into_iter().find(|choice| choice.value == value));
    };
    let option = move |choice: Memo<Choice>| {
        let value = choice.read_untracked().value.clone();
        let is_initial = move || *initial.read() == choice.read().value;
        view! { <option value=value selected=is_initial>{move || choice.get().label}</option> }.into_any()
    };
    let group = move |group: Memo<Vec<Choice>>| {
        let options = keyed(move || group.get(), |choice| choice.value.clone(), option);
        match group.read_untracked()[0].group.clone() {
            heading if heading.is_empty() => options,
            heading => view! { <optgroup label=heading>{options}</optgroup> }.into_any(),
        }
    };
    let groups = move || {
        let mut groups = Vec::<Vec<Choice>>::new();
        for choice in listed.get() {
            match groups.iter_mut().rfind(|group| group[0].group == choice.group) {
                Some(group) => group.push(choice),
                None => groups.push(vec![choice]),
            }
        }
        groups
    };
    let groups = keyed(groups, |group| group[0].group.clone(), group);
    view! { <select name=name autofocus=autofocus node_ref=select on:input=choose>{groups}</select> }.into_any()
}

/// Each category's branches by name, or the category itself if it has none.
pub fn place_choices(subjects: &[NamedSubject]) -> Vec<Choice> {
    let of_category = |category: &NamedSubject| {
        let prefix = format!("{}/", category.id);
        let mut places: Vec<_> = subjects.iter().filter(|place| place.id.starts_with(&prefix)).collect();
        places.sort_by_key(|branch| branch.name.to_lowercase());
        if places.is_empty() {
            places.push(category);
        }
        let choice = |it: &NamedSubject| Choice { group: category.name.clone(), ..Choice::new(&it.id, &it.name) };
        places.into_iter().map(choice).collect::<Vec<_>>()
    };
    subjects.iter().filter(|place| !place.id.contains('/')).flat_map(of_category).collect()
}
