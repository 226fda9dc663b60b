//! Refiles a skill that is dragged onto a branch or category, by mouse or by finger.

use std::time::Duration;

use leptos::ev::{self, Event, PointerEvent};
use leptos::html::Div;
use leptos::prelude::*;
use skilltree_model::SkillId;
use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;

use super::organize::RefileSkill;
use crate::components::{Actions, request};
use crate::dom::{closest, on_window};
use crate::visitor::Visitor;

/// How far a pointer may move, in pixels, while it still only presses.
const SLACK: i32 = 8;
/// How long a finger must rest on a skill to pick it up. One that moves sooner scrolls.
const LONG_PRESS: Duration = Duration::from_millis(350);
/// How long a skill must hover over a closed category to open it.
const HOVER: Duration = Duration::from_millis(550);
/// Within so many pixels of the screen's top or bottom, the page scrolls, by a step at each tick.
const SCROLL_ZONE: i32 = 48;
const SCROLL_STEP: f64 = 10.0;
const SCROLL_TICK: Duration = Duration::from_millis(20);

#[derive(Clone)]
struct Press {
    skill: SkillId,
    pointer: i32,
    is_touch: bool,
    at: (i32, i32),
}

#[derive(Clone, Copy)]
pub struct Drag {
    actions: Actions,
    visitor: Visitor,
    frame: NodeRef<Div>,
    label: NodeRef<Div>,
    press: StoredValue<Option<Press>>,
    carried: RwSignal<Option<SkillId>>,
    /// The category or branch under the pointer, or an empty text for a link to more of them.
    over: RwSignal<Option<String>>,
    /// For the long press, and then for hovering.
    timer: StoredValue<Option<TimeoutHandle>>,
}

impl Drag {
    pub fn new(frame: NodeRef<Div>) -> Self {
        let (label, press, carried, over, timer) = Default::default();
        let drag = Self { actions: Actions::get(), visitor: Visitor::get(), frame, label, press, carried, over, timer };
        on_window(ev::keydown, move |event| {
            if event.key() == "Escape" {
                drag.cancel();
            }
        });
        Effect::new(move || {
            if carried.read().is_some() {
                let ticks = set_interval(move || drag.scroll_at_edge(), SCROLL_TICK).ok();
                on_cleanup(move || _ = ticks.inspect(IntervalHandle::clear));
            }
        });
        drag
    }

    pub fn is_carrying(self, skill: &str) -> bool {
        self.carried.read().as_ref().is_some_and(|carried| carried.as_str() == skill)
    }

    pub fn is_over(self, place: &str) -> bool {
        self.over.read().as_deref() == Some(place)
    }

    /// The skill's name, which follows the pointer.
    pub fn label(self) -> AnyView {
        let name = move || self.carried.read().as_ref().map(SkillId::to_string);
        view! { <div class="carrying" aria-hidden="true" hidden=move || self.carried.read().is_none() node_ref=self.label>{name}</div> }
            .into_any()
    }

    pub fn press(self, event: &PointerEvent) {
        self.cancel();
        let may_carry = self.visitor.is_owner() && event.button() == 0 && event.is_primary();
        let Some(node) = closest(event, "[data-skill]").filter(|_| may_carry) else {
            return;
        };
        let Some(skill) = node.get_attribute("data-skill").and_then(|id| id.parse().ok()) else { return };
        let (is_touch, at) = (event.pointer_type() == "touch", (event.client_x(), event.client_y()));
        self.press.set_value(Some(Press { skill, pointer: event.pointer_id(), is_touch, at }));
        if is_touch {
            // A touch's events go to the node where it began, even after that node's branch has closed.
            let hold_still = Closure::<dyn Fn(Event)>::new(move |event: Event| self.suppress(&event));
            let _ = node.add_event_listener_with_callback("touchmove", hold_still.into_js_value().unchecked_ref());
            self.after(LONG_PRESS, move || self.pick_up());
        }
    }

    /// Keeps the browser from scrolling, or opening its menu, under a finger that carries a skill.
    pub fn suppress(self, event: &Event) {
        if self.carried.try_get_untracked().flatten().is_some() && event.cancelable() {
            event.prevent_default();
        }
    }

    pub fn slide(self, event: &PointerEvent) {
        let Some(press) = self.press.get_value().filter(|press| press.pointer == event.pointer_id()) else { return };
        let at = (event.client_x(), event.client_y());
        if self.carried.read_untracked().is_none() {
            match (at.0 - press.at.0).abs().max((at.1 - press.at.1).abs()) {
                ..=SLACK => return,
                _ if press.is_touch || event.buttons() == 0 => return self.cancel(),
                _ => self.pick_up(),
            }
        }
        self.press.set_value(Some(Press { at, ..press }));
        self.follow(at);
    }

    pub fn release(self) {
        let (carried, over) = (self.carried.get_untracked(), self.over.get_untracked());
        self.cancel();
        if let (Some(id), Some(place)) = (carried, over.filter(|place| !place.is_empty())) {
            self.actions.run(&request(RefileSkill { id, place }), drop);
        }
    }

    pub fn cancel(self) {
        self.timer.get_value().inspect(TimeoutHandle::clear);
        if self.press.write_value().take().is_some() {
            self.carried.set(None);
            self.over.set(None);
        }
    }

    fn pick_up(self) {
        let Some(press) = self.press.try_get_value().flatten() else { return };
        // The frame gets the rest of the gesture, so that letting go clicks no link.
        let _ = self.frame.get_untracked().map(|frame| frame.set_pointer_capture(press.pointer));
        self.carried.set(Some(press.skill));
        self.follow(press.at);
    }

    fn follow(self, (x, y): (i32, i32)) {
        if let Some(label) = self.label.get_untracked() {
            let _ = HtmlElement::style(&label).set_property("translate", &format!("{x}px {y}px"));
        }
        let below = document().element_from_point(x as f32, y as f32);
        let target = below.and_then(|element| element.closest("[data-place], .node.more").ok()?);
        let over = target.as_ref().map(|target| target.get_attribute("data-place").unwrap_or_default());
        if over == self.over.get_untracked() {
            return;
        }
        self.over.set(over);
        self.after(HOVER, move || {
            if let Some(target) = target.filter(|it| it.matches(".more, .category[aria-expanded=false]") == Ok(true)) {
                target.unchecked_ref::<HtmlElement>().click();
            }
        });
    }

    fn scroll_at_edge(self) {
        let Some(Press { at, .. }) = self.press.get_value() else { return };
        let height = document().document_element().map_or(0, |root| root.client_height());
        let direction = i32::from(at.1 > height - SCROLL_ZONE) - i32::from(at.1 < SCROLL_ZONE);
        if direction != 0 {
            window().scroll_by_with_x_and_y(0.0, f64::from(direction) * SCROLL_STEP);
            self.follow(at);
        }
    }

    fn after(self, delay: Duration, then: impl FnOnce() + 'static) {
        self.timer.get_value().inspect(TimeoutHandle::clear);
        self.timer.set_value(set_timeout(then, delay).ok());
    }
}
