//! Small controls.

use leptos::prelude::*;

pub struct Segment {
    pub label: &'static str,
    pub href: String,
    pub is_current: bool,
}

/// A row of links of which one is in force.
#[component]
pub fn Segments(label: &'static str, segments: Vec<Segment>) -> impl IntoView {
    let link = |segment: Segment| {
        view! { <a href=segment.href data-noscroll="" aria-current=segment.is_current.then_some("true")>{segment.label}</a> }
    };
    view! { <nav class="segments" aria-label=label>{segments.into_iter().map(link).collect_view()}</nav> }
}

/// Copies text. The style sheet hides it until the page is interactive.
#[component]
pub fn CopyButton(text: String, #[prop(default = "Copy")] label: &'static str) -> impl IntoView {
    view! { <button type="button" class="button needs-script" data-copy=text>{label}</button> }
}

/// A form of a served page, for the server function whose path is `to`.
#[component]
pub fn Post(to: &'static str, #[prop(optional)] class: Option<&'static str>, children: Children) -> impl IntoView {
    view! { <form method="post" action=to class=class>{children()}</form> }.into_any()
}

/// A command or configuration to paste.
#[component]
pub fn Snippet(#[prop(into)] text: String) -> impl IntoView {
    view! {
        <div class="snippet">
            <pre tabindex="0"><code>{text.clone()}</code></pre>
            <CopyButton text />
        </div>
    }
}
