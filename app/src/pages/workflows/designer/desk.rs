//! What the designer's parts share: the draft with its undo history, the selection and the problems.

use leptos::prelude::*;
use leptos::wasm_bindgen::JsCast;
use skilltree_model::Result;
use skilltree_model::workflow::{Draft, Point, Problem, ProblemKind, References, Spot, Workflow, validate};

use super::viewport::Viewport;
use crate::components::sentence;
use crate::dom::after_render;

const UNDO_DEPTH: usize = 200;

#[derive(Clone, Copy)]
pub struct Desk {
    pub draft: RwSignal<Draft>,
    pub past: RwSignal<Vec<Draft>>,
    pub future: RwSignal<Vec<Draft>>,
    /// The field that the last edit was to, so that a run of keystrokes is undone at once.
    last_field: StoredValue<Option<(Spot, &'static str)>>,
    pub selected: RwSignal<Spot>,
    pub references: RwSignal<References>,
    /// Whether it was saved under a name, which cannot change afterwards.
    pub has_name: RwSignal<bool>,
    pub problems: Memo<Vec<Problem>>,
    /// What just happened or was refused. Screen readers say it.
    pub notice: RwSignal<String>,
    pub viewport: Viewport,
}

impl Desk {
    pub fn new(draft: Draft, references: References) -> Self {
        let has_name = RwSignal::new(!draft.workflow.name.is_empty());
        let (draft, references) = (RwSignal::new(draft), RwSignal::new(references));
        let problems = Memo::new(move |_| {
            let draft = draft.read();
            let project = Some(draft.project.trim()).filter(|it| !it.is_empty());
            let bad_name = if has_name.get() { None } else { problem_with_name(&draft.workflow, &references.read()) };
            bad_name.into_iter().chain(validate(&draft.workflow, project, &references.read())).collect()
        });
        let (past, future, last_field, selected, notice) = Default::default();
        Self {
            draft,
            past,
            future,
            last_field,
            selected,
            references,
            has_name,
            problems,
            notice,
            viewport: Viewport::new(),
        }
    }

    /// Makes one undoable change. `field` names what is being typed in, if anything.
    pub fn edit(self, field: &'static str, change: &dyn Fn(&mut Draft) -> Result<()>) -> bool {
        let mut draft = self.draft.get_untracked();
        if let Err(error) = change(&mut draft) {
            self.notice.set(sentence(&error.with_hint()));
            return false;
        }
        if draft != *self.draft.read_untracked() {
            let field = Some((self.selected.get_untracked(), field)).filter(|_| !field.is_empty());
            let before = std::mem::replace(&mut *self.draft.write(), draft);
            if field.is_none() || field != self.last_field.get_value() {
                let mut past = self.past.write();
                past.push(before);
                if past.len() > UNDO_DEPTH {
                    past.remove(0);
                }
            }
            self.last_field.set_value(field);
            self.future.set(Vec::new());
            self.notice.set(String::new());
        }
        true
    }

    pub fn change(self, field: &'static str, change: &dyn Fn(&mut Draft)) {
        self.edit(field, &|draft| {
            change(draft);
            Ok(())
        });
    }

    /// Adds a step or an edge, and moves to it.
    fn create(self, create: &dyn Fn(&mut Draft) -> Result<Spot>) {
        let spot = std::cell::Cell::default();
        if self.edit("", &|draft| create(draft).map(|created| spot.set(created))) {
            self.go_to(spot.get());
        }
    }

    pub fn add(self, resource: &str, is_command: bool, at: Option<Point>) {
        self.create(&|draft| draft.add(resource, is_command, at));
    }

    pub fn connect(self, from: usize, to: usize) {
        self.create(&|draft| draft.connect(from, to));
    }

    pub fn remove_selected(self) {
        let spot = self.selected.get_untracked();
        self.go_to(Spot::Workflow);
        self.change("", &|draft| draft.remove(spot));
    }

    pub fn tidy(self) {
        self.change("", &Draft::tidy);
        self.fit();
    }

    pub fn fit(self) {
        self.viewport.fit(&self.draft.read_untracked());
    }

    pub fn undo(self) {
        self.travel(self.past, self.future);
    }

    pub fn redo(self) {
        self.travel(self.future, self.past);
    }

    fn travel(self, from: RwSignal<Vec<Draft>>, to: RwSignal<Vec<Draft>>) {
        let Some(draft) = from.write().pop() else { return };
        let size = |draft: &Draft| (draft.workflow.nodes.len(), draft.workflow.edges.len());
        // Positions in the lists have shifted, so the selection would mean something else.
        if size(&draft) != size(&self.draft.read_untracked()) {
            self.go_to(Spot::Workflow);
        }
        let left = std::mem::replace(&mut *self.draft.write(), draft);
        to.write().push(left);
        self.last_field.set_value(None);
    }

    /// Selects a spot and gives it the keyboard at once, or the next key could be lost. A new spot must be drawn first.
    pub fn go_to(self, spot: Spot) {
        self.selected.set(spot);
        let selector = match spot {
            Spot::Workflow => ".flow-canvas".to_owned(),
            spot => format!("[data-spot={}]", spot_name(spot)),
        };
        if !focus(&selector) {
            after_render(move || _ = focus(&selector));
        }
    }
}

/// Skills and workflows share their names, so a name is looked up as a step's skill is.
pub fn name_reference(workflow: &Workflow) -> String {
    format!("{}@", workflow.name)
}

/// Why a new workflow cannot be saved under its name.
fn problem_with_name(workflow: &Workflow, references: &References) -> Option<Problem> {
    let (message, hint) = match workflow.check_form() {
        Err(error) if workflow.name.is_empty() => ("it has no name".to_owned(), error.hint().to_owned()),
        Err(error) => (error.to_string(), error.hint().to_owned()),
        Ok(name) => {
            let holder = references.get(&name_reference(workflow))?.as_ref()?;
            let kind = if holder.is_workflow { "workflow" } else { "skill" };
            (format!("a {kind} is called `{name}` already"), "choose another name".to_owned())
        }
    };
    Some(Problem { kind: ProblemKind::Incomplete, spot: Spot::Workflow, node: None, edge: None, message, hint })
}

/// Gives the keyboard to the first element that matches, and returns whether there was one.
pub fn focus(selector: &str) -> bool {
    let element = document().query_selector(selector).ok().flatten();
    element.is_some_and(|element| element.unchecked_into::<web_sys::HtmlElement>().focus().is_ok())
}

pub fn spot_name(spot: Spot) -> String {
    match spot {
        Spot::Workflow => String::new(),
        Spot::Node(place) => format!("n{place}"),
        Spot::Edge(place) => format!("e{place}"),
    }
}

/// The step or edge that an element is part of.
pub fn spot_of(element: &web_sys::Element) -> Spot {
    let name = element.closest("[data-spot]").ok().flatten().and_then(|holder| holder.get_attribute("data-spot"));
    match name.as_ref().and_then(|name| name.split_at_checked(1)).map(|(kind, place)| (kind, place.parse())) {
        Some(("n", Ok(place))) => Spot::Node(place),
        Some(("e", Ok(place))) => Spot::Edge(place),
        _ => Spot::Workflow,
    }
}
