//! Pans and zooms the tree's map. The map also scrolls by itself, so wheels, fingers and Find work as they always do.

use std::cell::Cell;
use std::rc::Rc;

use web_sys::{DomRect, Element, Event, HtmlElement, PointerEvent, WheelEvent};

use super::{on, select, select_all, within};

const SCALES: (f64, f64) = (0.2, 2.0);
const STEP: f64 = 1.25;
const MARGIN: f64 = 28.0;

pub fn listen() {
    let grip = Rc::new(Cell::new(None));
    let held = grip.clone();
    on("pointerdown", move |event: PointerEvent| {
        let is_free = event.button() == 0 && event.pointer_type() != "touch" && within(&event, "a").is_none();
        let canvas = within(&event, ".map").and_then(|_| Canvas::find()).filter(|_| is_free);
        // A press on a scroll bar is the browser's.
        let canvas = canvas.filter(|canvas| {
            let (x, y) = canvas.point(event.client_x(), event.client_y());
            x < canvas.width && y < canvas.height
        });
        held.set(canvas.map(|it| (it.x - f64::from(event.client_x()), it.y - f64::from(event.client_y()))));
    });
    on("pointermove", move |event: PointerEvent| match (grip.get(), event.buttons()) {
        (None, _) => {}
        (Some(_), 0) => grip.set(None),
        (Some((x, y)), _) => {
            Canvas::find()
                .inspect(|it| it.place(x + f64::from(event.client_x()), y + f64::from(event.client_y()), it.scale));
        }
    });
    on("click", |event: Event| {
        within(&event, "[data-zoom]").and_then(|button| button.get_attribute("data-zoom")).inspect(|key| _ = zoom(key));
    });
}

/// Zooms as the key `+`, `-` or `0` asks. Any other does nothing.
pub fn zoom(key: &str) -> Option<()> {
    let canvas = Canvas::find()?;
    let middle = (canvas.width / 2.0, canvas.height / 2.0);
    match key {
        "+" | "=" => canvas.zoom(STEP, middle),
        "-" => canvas.zoom(1.0 / STEP, middle),
        "0" => canvas.fit(),
        _ => return None,
    }
    Some(())
}

/// A pinch on a touchpad comes as a wheel with Ctrl.
pub fn zoom_by_wheel(event: WheelEvent) {
    if (event.ctrl_key() || event.meta_key())
        && let Some(canvas) = within(&event, ".map").and_then(|_| Canvas::find())
    {
        event.prevent_default();
        let factor = 1.0 - event.delta_y().clamp(-20.0, 20.0) / 100.0;
        canvas.zoom(factor, canvas.point(event.client_x(), event.client_y()));
    }
}

/// Brings into view what was just unfolded, and then the end of a route's path.
pub fn reveal_open_column() {
    for selector in [".map [role=group]", ".map .node:is(.lit, [aria-expanded=true])"] {
        select_all(selector).last().inspect(|element| reveal(element));
    }
}

/// Pans no further than it takes to show an element, or the start of one that is too large.
pub fn reveal(element: &Element) {
    let Some(canvas) = Canvas::find() else { return };
    let (area, frame) = (element.get_bounding_client_rect(), &canvas.frame);
    let shift = |start: f64, length: f64, room: f64| (room - start - length).min(0.0).max(-start);
    let x = shift(area.left() - frame.left(), area.width(), canvas.width);
    let y = shift(area.top() - frame.top(), area.height(), canvas.height);
    if area.height() < canvas.height && (x, y) != (0.0, 0.0) {
        canvas.place(canvas.x + x, canvas.y + y, canvas.scale);
    }
}

/// The map, and where its sheet lies in it now. It is measured each time, so there is no state to go stale.
struct Canvas {
    map: HtmlElement,
    sheet: HtmlElement,
    frame: DomRect,
    width: f64,
    height: f64,
    x: f64,
    y: f64,
    scale: f64,
}

impl Canvas {
    /// Nothing on a phone, where the map is an indented list without controls.
    fn find() -> Option<Self> {
        select("[data-zoom]").filter(|control| control.offset_width() > 0)?;
        let (map, sheet) = (select(".map")?, select(".sheet")?);
        let (frame, area) = (map.get_bounding_client_rect(), sheet.get_bounding_client_rect());
        Some(Self {
            width: map.client_width().into(),
            height: map.client_height().into(),
            x: area.left() - frame.left(),
            y: area.top() - frame.top(),
            scale: area.width() / f64::from(sheet.offset_width()),
            map,
            sheet,
            frame,
        })
    }

    fn point(&self, client_x: i32, client_y: i32) -> (f64, f64) {
        (f64::from(client_x) - self.frame.left(), f64::from(client_y) - self.frame.top())
    }

    /// Keeps the point `about` where it is.
    fn zoom(&self, factor: f64, about: (f64, f64)) {
        let factor = (self.scale * factor).clamp(SCALES.0, SCALES.1) / self.scale;
        self.place(about.0 + (self.x - about.0) * factor, about.1 + (self.y - about.1) * factor, self.scale * factor);
    }

    fn fit(&self) {
        let areas = select_all(".map [role=treeitem]").into_iter().map(|node| node.get_bounding_client_rect());
        let [left, top, right, bottom] = areas.fold([f64::MAX, f64::MAX, f64::MIN, f64::MIN], |all, area| {
            [all[0].min(area.left()), all[1].min(area.top()), all[2].max(area.right()), all[3].max(area.bottom())]
        });
        let room = ((self.width - 2.0 * MARGIN) / (right - left)).min((self.height - 2.0 * MARGIN) / (bottom - top));
        let factor = (self.scale * room).clamp(SCALES.0, 1.0) / self.scale;
        let x = self.width / 2.0 - ((left + right) / 2.0 - self.frame.left() - self.x) * factor;
        let y = self.height / 2.0 - ((top + bottom) / 2.0 - self.frame.top() - self.y) * factor;
        self.place(x, y, self.scale * factor);
    }

    /// Scrolls as far as scrolling goes, and shifts the sheet for the rest.
    fn place(&self, x: f64, y: f64, scale: f64) {
        let shift = |x: f64, y: f64| {
            let transform =
                format!("translate({}px, {}px) scale({}%)", x as i32, y as i32, (scale * 100.0).round() as i32);
            let _ = HtmlElement::style(&self.sheet).set_property("transform", &transform);
        };
        shift(x.max(0.0), y.max(0.0));
        self.map.scroll_to_with_x_and_y(-x, -y);
        shift(x + f64::from(self.map.scroll_left()), y + f64::from(self.map.scroll_top()));
    }
}
