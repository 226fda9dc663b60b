//! Pans and zooms the map. The map also scrolls by itself, so wheels, fingers and Find work as they always do.

use leptos::ev::{MouseEvent, PointerEvent, WheelEvent};
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::{DomRect, Element, HtmlElement};

use crate::dom::{closest, descendants};

const SCALES: (f64, f64) = (0.2, 2.0);
/// The map shrinks to fit its frame by itself only as far as it stays easy to read.
const LEAST_UNASKED_SCALE: f64 = 0.75;
const STEP: f64 = 1.25;
const MARGIN: f64 = 6.0;

#[derive(Clone, Copy)]
pub struct Canvas {
    pub frame: NodeRef<Div>,
    pub sheet: NodeRef<Div>,
    /// While the background is dragged, the sheet's offset from the pointer.
    grip: StoredValue<Option<(f64, f64)>>,
    /// Whether the reader has panned or zoomed this sheet, which is then left as it is.
    adjusted: StoredValue<bool>,
}

impl Canvas {
    pub fn new() -> Self {
        let (frame, sheet, grip, adjusted) = Default::default();
        let canvas = Self { frame, sheet, grip, adjusted };
        Effect::watch(move || sheet.track(), move |(), _, _| adjusted.set_value(false), false);
        canvas
    }

    /// The items of the tree, in their order.
    pub fn items(self) -> Vec<HtmlElement> {
        let frame = self.frame.try_get_untracked().flatten();
        frame.map(|frame| descendants(&frame, "[role=treeitem]:not(.folding *)")).unwrap_or_default()
    }

    pub fn press(self, event: &PointerEvent) {
        let is_free = event.button() == 0 && event.pointer_type() != "touch" && closest(event, "a").is_none();
        let grip = self.measure().filter(|_| is_free).and_then(|view| {
            let (x, y) = view.point(event);
            // A press on a scroll bar is the browser's.
            (x < view.width && y < view.height).then_some((view.x - x, view.y - y))
        });
        self.grip.set_value(grip);
        if let (Some(_), Some(frame)) = (grip, self.frame.get_untracked()) {
            let _ = frame.set_pointer_capture(event.pointer_id());
        }
    }

    pub fn slide(self, event: &PointerEvent) {
        match self.grip.get_value() {
            Some(_) if event.buttons() == 0 => self.grip.set_value(None),
            Some(grip) => self.adjust(|view| {
                let (x, y) = view.point(event);
                view.place(grip.0 + x, grip.1 + y, view.scale);
            }),
            None => {}
        }
    }

    /// A pinch on a touchpad comes as a wheel with Ctrl.
    pub fn wheel(self, event: &WheelEvent) {
        if event.ctrl_key() || event.meta_key() {
            self.adjust(|view| {
                event.prevent_default();
                view.zoom(1.0 - event.delta_y().clamp(-20.0, 20.0) / 100.0, view.point(event));
            });
        }
    }

    /// `-` zooms out, `0` fits, and any other key zooms in.
    pub fn zoom_by_key(self, key: &str) {
        self.adjust(|view| match key {
            "0" => view.fit(&self.items()),
            "-" => view.zoom(1.0 / STEP, (view.width / 2.0, view.height / 2.0)),
            _ => view.zoom(STEP, (view.width / 2.0, view.height / 2.0)),
        });
    }

    /// Shrinks a map that is a little too large. Then brings into view what was just unfolded, and the end of a path.
    pub fn show_open_column(self) {
        let Some(view) = self.measure() else { return };
        if !self.adjusted.get_value() {
            view.shrink_into_frame(&self.items());
        }
        for selector in ["[role=group]:not(.folding *)", ".node:is(.lit, [aria-expanded=true]):not(.folding *)"] {
            descendants(&view.frame, selector).last().inspect(|element| self.reveal(element));
        }
    }

    /// Pans no further than it takes to show an element, or the start of one that is too large.
    pub fn reveal(self, element: &Element) {
        let Some(view) = self.measure() else { return };
        let area = element.get_bounding_client_rect();
        let shift = |start: f64, length: f64, room: f64| (room - start - length).min(0.0).max(-start);
        let x = shift(area.left() - view.area.left(), area.width(), view.width);
        let y = shift(area.top() - view.area.top(), area.height(), view.height);
        if area.height() < view.height && (x, y) != (0.0, 0.0) {
            view.place(view.x + x, view.y + y, view.scale);
        }
    }

    fn adjust(self, change: impl FnOnce(&View)) {
        self.adjusted.set_value(true);
        self.measure().inspect(change);
    }

    /// Nothing on a phone, where the map is an indented list that has no frame of its own.
    fn measure(self) -> Option<View> {
        let (frame, sheet): (HtmlElement, HtmlElement) =
            (self.frame.try_get_untracked()??.into(), self.sheet.try_get_untracked()??.into());
        sheet.offset_parent().filter(|parent| frame.is_same_node(Some(parent)))?;
        let (area, drawn) = (frame.get_bounding_client_rect(), sheet.get_bounding_client_rect());
        Some(View {
            width: frame.client_width().into(),
            height: frame.client_height().into(),
            x: drawn.left() - area.left(),
            y: drawn.top() - area.top(),
            scale: drawn.width() / f64::from(sheet.offset_width()),
            frame,
            sheet,
            area,
        })
    }
}

/// The frame, and where the sheet lies in it now. It is measured each time, so there is no state to go stale.
struct View {
    frame: HtmlElement,
    sheet: HtmlElement,
    area: DomRect,
    width: f64,
    height: f64,
    x: f64,
    y: f64,
    scale: f64,
}

impl View {
    fn point(&self, event: &MouseEvent) -> (f64, f64) {
        (f64::from(event.client_x()) - self.area.left(), f64::from(event.client_y()) - self.area.top())
    }

    /// Keeps the point `about` where it is.
    fn zoom(&self, factor: f64, about: (f64, f64)) {
        let factor = (self.scale * factor).clamp(SCALES.0, SCALES.1) / self.scale;
        self.place(about.0 + (self.x - about.0) * factor, about.1 + (self.y - about.1) * factor, self.scale * factor);
    }

    /// The left, top, right and bottom of the items on the sheet, at a scale of one.
    fn extent(&self, items: &[HtmlElement]) -> [f64; 4] {
        let areas = items.iter().map(|item| item.get_bounding_client_rect());
        let [left, top, right, bottom] = areas.fold([f64::MAX, f64::MAX, f64::MIN, f64::MIN], |all, area| {
            [all[0].min(area.left()), all[1].min(area.top()), all[2].max(area.right()), all[3].max(area.bottom())]
        });
        let (x, y) = (self.area.left() + self.x, self.area.top() + self.y);
        [left - x, top - y, right - x, bottom - y].map(|length| length / self.scale)
    }

    fn fit(&self, items: &[HtmlElement]) {
        let [left, top, right, bottom] = self.extent(items);
        let room = ((self.width - 2.0 * MARGIN) / (right - left)).min((self.height - 2.0 * MARGIN) / (bottom - top));
        let scale = room.clamp(SCALES.0, 1.0);
        self.place((self.width - (left + right) * scale) / 2.0, (self.height - (top + bottom) * scale) / 2.0, scale);
    }

    fn shrink_into_frame(&self, items: &[HtmlElement]) {
        let [_, _, right, bottom] = self.extent(items);
        let scale = (self.width / (right + MARGIN)).min(self.height / (bottom + MARGIN)).min(1.0);
        // A map that cannot fit anyway is scrolled at its full size.
        let scale = if scale < LEAST_UNASKED_SCALE { 1.0 } else { (scale * 100.0).floor() / 100.0 };
        if (scale - self.scale).abs() > 0.005 {
            self.place(0.0, 0.0, scale);
        }
    }

    /// Scrolls as far as scrolling goes, and shifts the sheet for the rest.
    fn place(&self, x: f64, y: f64, scale: f64) {
        let shift = |x: f64, y: f64| {
            let transform =
                format!("translate({}px, {}px) scale({}%)", x as i32, y as i32, (scale * 100.0).round() as i32);
            let _ = HtmlElement::style(&self.sheet).set_property("transform", &transform);
        };
        shift(x.max(0.0), y.max(0.0));
        self.frame.scroll_to_with_x_and_y(-x, -y);
        shift(x + f64::from(self.frame.scroll_left()), y + f64::from(self.frame.scroll_top()));
    }
}
