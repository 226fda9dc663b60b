//! Views that belong to a record rather than to a position.
//!
//! A closure in a view updates its elements in place, so a field in it would keep what was typed when another record
//! took its position. Whatever holds a field, a button or an open section must therefore go through [`keyed`].

use std::collections::HashMap;
use std::sync::Arc;

use leptos::prelude::*;

/// What a signal can hold and compare.
pub trait Record: Clone + PartialEq + Send + Sync + 'static {}

impl<T: Clone + PartialEq + Send + Sync + 'static> Record for T {}

/// A `<For>` whose rows follow their records. A row is built once for its key, and is given the record as it is now.
///
/// The records may be a list or an `Option`. Of several with one key, only the first is shown.
pub fn keyed<T: Record, Records: IntoIterator<Item = T>>(
    records: impl Fn() -> Records + Send + Sync + 'static,
    key: impl Fn(&T) -> String + Send + Sync + 'static,
    row: impl Fn(Memo<T>) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let pairs = move || records().into_iter().map(|record| (key(&record), record)).collect();
    rows(Box::new(pairs), Box::new(row))
}

/// Shows a view while a condition holds, and builds it anew only when the condition has changed.
pub fn when(
    condition: impl Fn() -> bool + Send + Sync + 'static,
    view: impl Fn() -> AnyView + Send + Sync + 'static,
) -> AnyView {
    optional(move || condition().then_some(()), move |_| view())
}

/// Shows a view while there is a value, which it follows.
pub fn optional<T: Record>(
    value: impl Fn() -> Option<T> + Send + Sync + 'static,
    view: impl Fn(Memo<T>) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    keyed(value, |_| String::new(), view)
}

type Pairs<T> = Box<dyn Fn() -> Vec<(String, T)> + Send + Sync>;

fn rows<T: Record>(pairs: Pairs<T>, row: Box<dyn Fn(Memo<T>) -> AnyView + Send + Sync>) -> AnyView {
    let current = Memo::new(move |_| {
        let (mut keys, mut records) = (Vec::new(), HashMap::new());
        for (key, record) in pairs() {
            records.entry(key).or_insert_with_key(|key| {
                keys.push(key.clone());
                record
            });
        }
        (keys, records)
    });
    let row = move |key: String| {
        let first = current.read_untracked().1[&key].clone();
        // A row outlives its record for a moment, and until then shows it as it last was.
        let record = Memo::new(move |last| current.read().1.get(&key).or(last).unwrap_or(&first).clone());
        untrack(|| row(record))
    };
    by_key(Memo::new(move |_| current.read().0.clone()), Arc::new(row))
}

/// Not generic, so that the client holds one copy of the code that compares lists.
fn by_key(keys: Memo<Vec<String>>, row: Arc<dyn Fn(String) -> AnyView + Send + Sync>) -> AnyView {
    view! { <For each=move || keys.get() key=String::clone children=move |key| row(key) /> }.into_any()
}
