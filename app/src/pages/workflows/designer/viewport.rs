//! Panning and zooming: which part of the drawing the canvas shows.

use leptos::ev::MouseEvent;
use leptos::html::Div;
use leptos::prelude::*;
use skilltree_model::workflow::{Draft, Point};

use crate::pages::workflows::drawing::{HALF_HEIGHT, HALF_WIDTH, bounds};

const LEAST_ZOOM: f64 = 0.02;
const MOST_ZOOM: f64 = 2.5;
/// Below this, the words on a card are too small.
const LEGIBLE_ZOOM: f64 = 0.6;

#[derive(Clone, Copy)]
pub struct Viewport {
    pub canvas: NodeRef<Div>,
    /// Where the drawing's origin is on the canvas, and the zoom.
    view: RwSignal<(f64, f64, f64)>,
}

impl Viewport {
    pub fn new() -> Self {
        Self { canvas: NodeRef::new(), view: RwSignal::new((360.0, 80.0, 1.0)) }
    }

    /// In whole numbers, which keeps the formatting of floats out of the wasm.
    pub fn transform(self) -> String {
        let (x, y, zoom) = self.view.get();
        format!("translate({} {}) scale({}e-5)", x as i32, y as i32, (zoom * 1e5) as i32)
    }

    /// Where a pointer is on the canvas.
    pub fn locate(self, event: &MouseEvent) -> (f64, f64) {
        let corner = self.canvas.get_untracked().map(|canvas| canvas.get_bounding_client_rect());
        let (left, top) = corner.map_or((0.0, 0.0), |corner| (corner.left(), corner.top()));
        (f64::from(event.client_x()) - left, f64::from(event.client_y()) - top)
    }

    /// Where a pointer is in the drawing.
    pub fn point(self, event: &MouseEvent) -> Point {
        let ((left, top), (x, y, zoom)) = (self.locate(event), self.view.get_untracked());
        (((left - x) / zoom) as i32, ((top - y) / zoom) as i32)
    }

    pub fn pan(self, right: f64, down: f64) {
        self.view.update(|(x, y, _)| (*x, *y) = (*x + right, *y + down));
    }

    /// Keeps `fixed`, or the middle of the canvas, where it is.
    pub fn zoom(self, factor: f64, fixed: Option<(f64, f64)>) {
        let (width, height) = self.size();
        let ((left, top), (x, y, before)) = (fixed.unwrap_or((width / 2.0, height / 2.0)), self.view.get_untracked());
        let zoom = (before * factor).clamp(LEAST_ZOOM, MOST_ZOOM);
        self.view.set((left - (left - x) * zoom / before, top - (top - y) * zoom / before, zoom));
    }

    pub fn fit(self, draft: &Draft) {
        self.show(draft, LEAST_ZOOM);
    }

    /// The whole workflow if it can be read so, and otherwise its top.
    pub fn open(self, draft: &Draft) {
        self.show(draft, LEGIBLE_ZOOM);
    }

    /// Pans just far enough for a card at this point to be seen whole.
    pub fn reveal(self, point: Point) {
        let ((width, height), (x, y, zoom)) = (self.size(), self.view.get_untracked());
        let shift = |origin: f64, at: i32, half: i32, size: f64| {
            let (at, margin) = (origin + f64::from(at) * zoom, f64::from(half) * zoom + 16.0);
            at.min(size - margin).max(margin) - at
        };
        self.pan(shift(x, point.0, HALF_WIDTH, width), shift(y, point.1, 3 * HALF_HEIGHT, height));
    }

    fn show(self, draft: &Draft, least_zoom: f64) {
        let (((left, top), (right, bottom)), (width, height)) = (bounds(&draft.workflow, &draft.points), self.size());
        let zoom =
            (width / f64::from(right - left)).min((height - 80.0) / f64::from(bottom - top)).clamp(least_zoom, 1.0);
        self.view.set((width / 2.0 - f64::from(left + right) / 2.0 * zoom, 64.0 - f64::from(top) * zoom, zoom));
    }

    fn size(self) -> (f64, f64) {
        let size = self.canvas.get_untracked().map(|canvas| (canvas.client_width(), canvas.client_height()));
        size.map_or((0.0, 0.0), |(width, height)| (f64::from(width), f64::from(height)))
    }
}
