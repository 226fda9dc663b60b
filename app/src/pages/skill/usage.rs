//! A skill's use on each recent day, as bars.

use leptos::prelude::*;
use skilltree_model::{DayOfUse, count_of};

const HEIGHT: usize = 44;
const DAY_WIDTH: usize = 10;

pub fn chart(days: &[DayOfUse]) -> AnyView {
    let in_words = |routes, handoffs| format!("{} and {}", count_of(routes, "route"), count_of(handoffs, "handoff"));
    let total = in_words(days.iter().map(|day| day.routes).sum(), days.iter().map(|day| day.handoffs).sum());
    let (heading, most) = (format!("Use in {}", count_of(days.len(), "day")), days.iter().map(uses).max().unwrap_or(0));
    if most == 0 {
        return view! { <section><h3>{heading}</h3> <p class="quiet">"No task was routed here, and no agent loaded it."</p></section> }
            .into_any();
    }
    let bar = |(place, day): (usize, &DayOfUse)| {
        let scaled = |count: usize| (count * (HEIGHT - 2)).div_ceil(most);
        let part = |class: &'static str, height: usize| {
            view! { <rect class=class x=place * DAY_WIDTH y=HEIGHT - height width=DAY_WIDTH - 2 height=height /> }
        };
        view! {
            <g>
                <title>{format!("{} (UTC): {}", day.start.strftime("%-d %b"), in_words(day.routes, day.handoffs))}</title>
                {[part("routes", scaled(uses(day)) + 1), part("handoffs", scaled(day.handoffs))]}
            </g>
        }
    };
    view! {
        <section>
            <h3>{heading}</h3>
            <svg class="usage" role="img" aria-label=format!("Use on each day, at most {most}") viewBox=format!("0 0 {} {HEIGHT}", days.len() * DAY_WIDTH - 2) preserveAspectRatio="none">
                {days.iter().enumerate().map(bar).collect_view()}
            </svg>
            <p class="usage-axis quiet"><span>{days.first().map(|day| day.start.strftime("%-d %b").to_string())}</span> <span>{total}</span> <span>"Today"</span></p>
        </section>
    }
    .into_any()
}

fn uses(day: &DayOfUse) -> usize {
    day.routes + day.handoffs
}
