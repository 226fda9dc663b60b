//! What skills cost an agent in each conversation, as two bars to compare.

use leptos::prelude::*;
use skilltree_model::count_of;

pub fn context_bars(bars: [(&'static str, usize); 2]) -> AnyView {
    let most = bars[0].1.max(bars[1].1).max(1);
    let bar = |(label, bytes): (&'static str, usize)| {
        view! {
            <dt>{label}</dt>
            <dd><meter aria-hidden="true" max=most value=bytes></meter> <span>{count_of(bytes, "byte")}</span></dd>
        }
    };
    view! {
        <figure class="context-bars">
            <figcaption class="quiet">"Estimated context in each conversation"</figcaption>
            <dl>{bars.map(bar)}</dl>
        </figure>
    }
    .into_any()
}
