//! What the pointer and the keyboard do on the canvas.

use leptos::ev::{DragEvent, FocusEvent, KeyboardEvent, PointerEvent, WheelEvent};
use leptos::prelude::*;
use skilltree_model::workflow::{Graph, Point, Spot};
use web_sys::Element;

use super::desk::{Desk, focus, spot_of};
use super::palette::dropped_step;
use super::scene::{Dragged, scene};
use crate::pages::workflows::drawing::{HALF_HEIGHT, curve};

/// Cards come to rest on a grid of this many pixels.
const GRID: i32 = 10;
const ZOOM_STEP: f64 = 1.25;

#[derive(Clone, Copy)]
enum Gesture {
    /// With the pointer's last place on the canvas.
    Pan((f64, f64)),
    /// With the card's offset from the pointer.
    Move(usize, Point),
    Connect(usize),
}

#[derive(Clone, Copy)]
struct Canvas {
    desk: Desk,
    gesture: StoredValue<Option<Gesture>>,
    dragged: Dragged,
    /// The path of the edge that is being drawn.
    thread: RwSignal<Option<String>>,
    /// The step that the keyboard is connecting from.
    source: StoredValue<Option<usize>>,
}

pub fn canvas(desk: Desk) -> AnyView {
    let (gesture, dragged, thread, source) = Default::default();
    let (canvas, viewport) = (Canvas { desk, gesture, dragged, thread, source }, desk.viewport);
    viewport.canvas.on_load(move |_| viewport.open(&desk.draft.read_untracked()));
    // Steps are known by their place in the list, which an edit may shift.
    Effect::watch(move || desk.draft.track(), move |(), _, _| source.set_value(None), false);

    let wheel = move |event: WheelEvent| {
        event.prevent_default();
        // Some browsers count in lines.
        let distance = event.delta_y() * if event.delta_mode() == 0 { 1.0 } else { 30.0 };
        viewport.zoom(1.0 - distance.clamp(-100.0, 100.0) / 600.0, Some(viewport.locate(&event)));
    };
    let drop = move |event: DragEvent| {
        event.prevent_default();
        if let Some((resource, is_command)) = dropped_step(&event) {
            desk.add(&resource, is_command, Some(snapped(viewport.point(&event))));
        }
    };
    let tool = |label: &'static str, name: &'static str, act: fn(Desk)| {
        view! { <button type="button" class="button" aria-label=name on:click=move |_| act(desk)>{label}</button> }
    };
    view! {
        <div class="flow-stage">
            <p class="actions flow-tools needs-script">
                {tool("−", "Zoom out", |desk| desk.viewport.zoom(1.0 / ZOOM_STEP, None))}
                {tool("+", "Zoom in", |desk| desk.viewport.zoom(ZOOM_STEP, None))}
                {tool("Fit", "Fit", Desk::fit)}
                {tool("Tidy", "Tidy", Desk::tidy)}
            </p>
            <div class="flow-canvas" node_ref=viewport.canvas tabindex="0" role="application" aria-label="Canvas"
                on:pointerdown=move |event| canvas.press(&event) on:pointermove=move |event| canvas.drag(&event)
                on:pointerup=move |event| canvas.lift(&event) on:pointercancel=move |_| canvas.abandon()
                on:focusin=move |event| canvas.focus(&event) on:keydown=move |event| canvas.key(&event)
                on:wheel=wheel on:dragover=|event| event.prevent_default() on:drop=drop>
                <svg>
                    <g class="flow-scene" transform=move || viewport.transform()>
                        {scene(desk, dragged)}
                        <g class="flow-edge selected thread"><path d=thread /></g>
                    </g>
                </svg>
            </div>
            <p class="flow-hint quiet" hidden=move || !desk.draft.read().points.is_empty()>
                "Drag a skill here. Then drag from the dot under one step to the next."
            </p>
            <p class="flow-notice" class:shown=move || !desk.notice.read().is_empty() role="status">{desk.notice}</p>
        </div>
    }
    .into_any()
}

impl Canvas {
    fn point_of(self, place: usize) -> Point {
        self.desk.draft.read_untracked().points.get(place).copied().unwrap_or_default()
    }

    fn press(self, event: &PointerEvent) {
        let (target, viewport) = (event_target::<Element>(event), self.desk.viewport);
        if event.button() > 1 || !event.is_primary() {
            return;
        }
        let spot = spot_of(&target);
        self.gesture.set_value(Some(match spot {
            Spot::Node(place) if target.class_list().contains("port") => Gesture::Connect(place),
            Spot::Node(place) => {
                let (card, pointer) = (self.point_of(place), viewport.point(event));
                Gesture::Move(place, (card.0 - pointer.0, card.1 - pointer.1))
            }
            _ => Gesture::Pan(viewport.locate(event)),
        }));
        self.desk.go_to(spot);
        if let Some(canvas) = viewport.canvas.get_untracked() {
            let _ = canvas.set_pointer_capture(event.pointer_id());
        }
    }

    fn drag(self, event: &PointerEvent) {
        let (Some(gesture), viewport) = (self.gesture.get_value(), self.desk.viewport) else { return };
        let (x, y) = viewport.point(event);
        match gesture {
            Gesture::Pan(last) => {
                let now = viewport.locate(event);
                viewport.pan(now.0 - last.0, now.1 - last.1);
                self.gesture.set_value(Some(Gesture::Pan(now)));
            }
            Gesture::Move(place, offset) => {
                self.dragged.point.set((x + offset.0, y + offset.1));
                if self.dragged.place.get_untracked().is_none() {
                    self.dragged.place.set(Some(place));
                }
            }
            Gesture::Connect(from) => {
                self.thread.set(Some(curve(self.point_of(from), (x, y + HALF_HEIGHT), false).path))
            }
        }
    }

    fn lift(self, event: &PointerEvent) {
        if let Some(place) = self.dragged.place.get_untracked() {
            self.put("", place, snapped(self.dragged.point.get_untracked()));
        }
        // The canvas has captured the pointer, so the event's own target says nothing.
        let below = document().element_from_point(event.client_x() as f32, event.client_y() as f32);
        if let (Some(Gesture::Connect(from)), Some(Spot::Node(to))) =
            (self.gesture.get_value(), below.as_ref().map(spot_of))
            && from != to
        {
            self.desk.connect(from, to);
        }
        self.abandon();
    }

    fn abandon(self) {
        self.gesture.set_value(None);
        self.dragged.place.set(None);
        self.thread.set(None);
    }

    fn put(self, field: &'static str, place: usize, point: Point) {
        self.desk.change(field, &|draft| draft.points.get_mut(place).into_iter().for_each(|old| *old = point));
    }

    /// What has the keyboard is selected, and is brought into view unless the pointer is on it.
    fn focus(self, event: &FocusEvent) {
        let (spot, draft) = (spot_of(&event_target(event)), self.desk.draft.read_untracked());
        let step = match spot {
            Spot::Workflow => return,
            Spot::Node(place) => Some(place),
            Spot::Edge(place) => Graph::new(&draft.workflow).ends.get(place).copied().flatten().map(|(_, to)| to),
        };
        self.desk.selected.set(spot);
        if let Some(step) = step.filter(|_| self.gesture.get_value().is_none()) {
            self.desk.viewport.reveal(self.point_of(step));
        }
    }

    fn key(self, event: &KeyboardEvent) {
        let (desk, spot) = (self.desk, spot_of(&event_target(event)));
        if event.ctrl_key() || event.meta_key() || event.alt_key() {
            return;
        }
        match (event.key().as_str(), spot, self.source.get_value()) {
            ("ArrowLeft", ..) => self.nudge(spot, (-1, 0), event.shift_key()),
            ("ArrowRight", ..) => self.nudge(spot, (1, 0), event.shift_key()),
            ("ArrowUp", ..) => self.nudge(spot, (0, -1), event.shift_key()),
            ("ArrowDown", ..) => self.nudge(spot, (0, 1), event.shift_key()),
            ("Enter" | " " | "c", Spot::Node(to), Some(from)) => desk.connect(from, to),
            ("c", Spot::Node(from), None) => {
                self.source.set_value(Some(from));
                desk.notice.set("Connecting. Tab to the next step and press Enter, or press Escape.".to_owned());
            }
            ("Enter" | " ", ..) => _ = focus(".flow-fields :is(input, select, button):enabled"),
            ("Delete" | "Backspace", ..) => desk.remove_selected(),
            ("Escape", ..) => {
                self.abandon();
                self.source.set_value(None);
                desk.notice.set(String::new());
                desk.go_to(Spot::Workflow);
            }
            ("a", ..) => _ = focus(".flow-palette input"),
            ("+" | "=", ..) => desk.viewport.zoom(ZOOM_STEP, None),
            ("-", ..) => desk.viewport.zoom(1.0 / ZOOM_STEP, None),
            ("f", ..) => desk.fit(),
            ("t", ..) => desk.tidy(),
            _ => return,
        }
        event.prevent_default();
    }

    /// Moves a step, or else the view.
    fn nudge(self, spot: Spot, (right, down): Point, is_far: bool) {
        let step = if is_far { 5 * GRID } else { GRID };
        let Spot::Node(place) = spot else {
            return self.desk.viewport.pan(f64::from(-right * step * 4), f64::from(-down * step * 4));
        };
        let (x, y) = self.point_of(place);
        self.put("position", place, (x + right * step, y + down * step));
        self.desk.viewport.reveal(self.point_of(place));
    }
}

fn snapped((x, y): Point) -> Point {
    let snap = |at: i32| (at + GRID / 2).div_euclid(GRID) * GRID;
    (snap(x), snap(y))
}
