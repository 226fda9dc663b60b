//! The fields of whatever is selected, and the draft's problems.

use leptos::ev::{Event, KeyboardEvent};
use leptos::prelude::*;
use skilltree_model::count_of;
use skilltree_model::workflow::{Draft, Edge, Graph, Mode, Node, Problem, Spot, Tool};

use super::desk::{Desk, spot_name};
use crate::components::{keyed, message, with_code};

const LISTED_PROBLEMS: usize = 50;
const KEYS: [(&str, &str); 9] = [
    ("Tab", "Go through the edges and steps"),
    ("A", "Search for a step to add"),
    ("C", "Connect this step to another"),
    ("Enter, Esc", "To its fields, and back"),
    ("Arrows", "Move it, or pan"),
    ("Delete", "Remove it"),
    ("+ − F T", "Zoom, fit, tidy"),
    ("Ctrl Z, Y", "Undo, redo"),
    ("Ctrl S", "Save"),
];

/// Finds a text in the draft, at a position in its nodes or edges.
pub type Field = fn(&mut Draft, usize) -> Option<&mut String>;

pub fn inspector(desk: Desk) -> AnyView {
    let selected = Memo::new(move |_| desk.selected.get());
    let fields = move |spot: Memo<Spot>| match spot.get_untracked() {
        Spot::Workflow => workflow_fields(desk),
        Spot::Node(place) => step_fields(desk, place),
        Spot::Edge(place) => edge_fields(desk, place),
    };
    let fields = keyed(move || [selected.get()], |spot| spot_name(*spot), fields);
    let back = move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            desk.go_to(selected.get_untracked());
        }
    };
    view! {
        <aside class="panel flow-inspector" aria-label="Details">
            <div class="flow-fields needs-script" on:keydown=back>{fields}</div>
            {problems(desk)}
        </aside>
    }
    .into_any()
}

/// Writes what is typed into the draft.
pub fn typing(desk: Desk, name: &'static str, place: usize, field: Field) -> impl Fn(Event) + 'static {
    move |event| {
        let typed = event_target_value(&event);
        desk.change(name, &|draft| field(draft, place).into_iter().for_each(|text| text.clone_from(&typed)));
    }
}

fn of_node<T: Default>(desk: Desk, place: usize, read: impl Fn(&Node) -> T) -> T {
    desk.draft.read().workflow.nodes.get(place).map(read).unwrap_or_default()
}

fn of_edge<T: Default>(desk: Desk, place: usize, read: impl Fn(&Edge) -> T) -> T {
    desk.draft.read().workflow.edges.get(place).map(read).unwrap_or_default()
}

fn input(label: &'static str, hint: &'static str, value: Signal<String>, write: Box<dyn Fn(Event)>) -> AnyView {
    view! { <label>{label} <input placeholder=hint prop:value=value on:input=write /></label> }.into_any()
}

fn remove_button(desk: Desk, label: &'static str) -> AnyView {
    view! { <button type="button" class="button bad" on:click=move |_| desk.remove_selected()>{label}</button> }
        .into_any()
}

fn workflow_fields(desk: Desk) -> AnyView {
    let project = Signal::derive(move || desk.draft.read().project.clone());
    let write = typing(desk, "project", 0, |draft, _| Some(&mut draft.project));
    view! {
        <h2>"Workflow"</h2>
        {input("Project folder", "Empty for every project", project, Box::new(write))}
        <details>
            <summary class="quiet">"Keys on the canvas"</summary>
            <dl class="flow-keys">{KEYS.map(|(keys, effect)| view! { <dt>{keys}</dt> <dd>{effect}</dd> }).to_vec()}</dl>
        </details>
    }
    .into_any()
}

fn step_fields(desk: Desk, place: usize) -> AnyView {
    let text =
        move |read: fn(&Node) -> &str| Signal::derive(move || of_node(desk, place, |node| read(node).to_owned()));
    let field = |label, hint, read, field| input(label, hint, text(read), Box::new(typing(desk, label, place, field)));
    let runs =
        Signal::derive(move || {
            of_node(desk, place, |node| {
                if node.command.is_empty() { node.skill.clone() } else { format!("/{}", node.command) }
            })
        });
    let set_runs = move |event: Event| {
        let typed = event_target_value(&event);
        desk.change("runs", &|draft| {
            if let Some(node) = draft.workflow.nodes.get_mut(place) {
                let (skill, command) =
                    typed.strip_prefix('/').filter(|it| !it.is_empty()).map_or((&*typed, ""), |it| ("", it));
                (node.skill, node.command) = (skill.to_owned(), command.to_owned());
            }
        });
    };
    let takes_arguments = move || of_node(desk, place, |node| !node.command.is_empty() || !node.arguments.is_empty());
    let pin = move |_| {
        let current = desk.references.read_untracked().clone();
        desk.change("", &|draft| {
            let Some(node) = draft.workflow.nodes.get_mut(place) else { return };
            let found = node.reference().and_then(|key| current.get(&key)?.as_ref()?.revision.as_ref());
            node.revision =
                found.filter(|_| node.revision.is_empty()).map(|it| it.as_str()[..12].to_owned()).unwrap_or_default();
        });
    };
    let pin_label = move || if of_node(desk, place, |node| node.revision.is_empty()) { "Pin" } else { "Unpin" };
    let constraints =
        typing(desk, "constraints", place, |draft, place| Some(&mut draft.workflow.nodes.get_mut(place)?.constraints));
    view! {
        <h2>"Step"</h2>
        {id_field(desk, place)}
        {tool_field(desk, place)}
        {input("Skill or /command", "Its id in the library", runs, Box::new(set_runs))}
        <div hidden=move || !takes_arguments()>
            {field("Arguments", "Fixed for this step", |node| &node.arguments, |draft, place| Some(&mut draft.workflow.nodes.get_mut(place)?.arguments))}
        </div>
        <div class="flow-pair">
            {field("Revision", "Current when a run starts", |node| &node.revision, |draft, place| Some(&mut draft.workflow.nodes.get_mut(place)?.revision))}
            <button type="button" class="button" on:click=pin>{pin_label}</button>
        </div>
        <label>"Constraints" <textarea rows="3" placeholder="Added to this step's prompt" prop:value=text(|node| &node.constraints) on:input=constraints></textarea></label>
        {connection(desk, place)}
        {remove_button(desk, "Remove step")}
    }
    .into_any()
}

/// The step is renamed as its id is typed, so that nothing is left unsaved in the field. While what was typed is refused,
/// the step has the id that it had before, and not the part that was still acceptable.
fn id_field(desk: Desk, place: usize) -> AnyView {
    let id = move || of_node(desk, place, |node| node.id.clone());
    let (before, refused) = (StoredValue::new(None::<String>), RwSignal::new(None::<String>));
    let rename = move |event: Event| {
        let (typed, before) =
            (event_target_value(&event), before.write_value().get_or_insert_with(|| untrack(id)).clone());
        let is_accepted = desk.draft.get_untracked().rename(place, &typed).is_ok();
        if !is_accepted {
            desk.edit("id", &|draft| draft.rename(place, &before));
        }
        desk.edit("id", &|draft| draft.rename(place, &typed));
        refused.set((!is_accepted).then_some(typed));
    };
    let leave = move |_| {
        before.try_set_value(None);
        refused.try_set(None);
    };
    view! { <label>"Id" <input prop:value=move || refused.get().unwrap_or_else(id) on:input=rename on:blur=leave /></label> }.into_any()
}

/// Arrow keys choose each tool on the way to the one that is meant, and those must lock no edge.
fn tool_field(desk: Desk, place: usize) -> AnyView {
    let modes = StoredValue::new(None::<Vec<Mode>>);
    let choose = move |event: Event| {
        let Ok(tool) = event_target_value(&event).parse() else { return };
        let current = || desk.draft.read_untracked().workflow.edges.iter().map(|edge| edge.mode).collect();
        let before = modes.write_value().get_or_insert_with(current).clone();
        desk.change("tool", &|draft| {
            draft.workflow.edges.iter_mut().zip(&before).for_each(|(edge, mode)| edge.mode = *mode);
            draft.set_tool(place, tool);
        });
    };
    let option = |&tool: &Tool| {
        let is_chosen = move || of_node(desk, place, |node| node.tool == tool);
        view! { <option value=tool.as_str() prop:selected=is_chosen>{tool.label()}</option> }
    };
    view! {
        <label>"Tool" <select on:change=choose on:blur=move |_| _ = modes.try_set_value(None)>{Tool::ALL.iter().map(option).collect_view()}</select></label>
    }
    .into_any()
}

/// Connecting by name, which also reaches a step that is far away on the canvas.
fn connection(desk: Desk, place: usize) -> AnyView {
    let ids =
        Memo::new(move |_| desk.draft.read().workflow.nodes.iter().map(|node| node.id.clone()).collect::<Vec<_>>());
    let options = move || {
        let others = ids.get().into_iter().enumerate().filter(|(other, _)| *other != place);
        others.map(|(other, id)| view! { <option value=other>{id}</option> }).collect_view()
    };
    let choice = NodeRef::<leptos::html::Select>::new();
    let connect = move |_| {
        if let Some(to) = choice.get_untracked().and_then(|choice| choice.value().parse().ok()) {
            desk.connect(place, to);
        }
    };
    view! {
        <div class="flow-pair" hidden=move || { ids.read().len() < 2 }>
            <label>"Connect to" <select node_ref=choice><option value="">"Choose a step"</option> {options}</select></label>
            <button type="button" class="button" on:click=connect>"Connect"</button>
        </div>
    }
    .into_any()
}

fn edge_fields(desk: Desk, place: usize) -> AnyView {
    let crossing = Memo::new(move |_| {
        let workflow = &desk.draft.read().workflow;
        let (from, to) = Graph::new(workflow).ends.get(place).copied()??;
        Some((workflow.nodes[from].tool, workflow.nodes[to].tool)).filter(|(from, to)| from != to)
    });
    let current = move || of_edge(desk, place, |edge| edge.mode);
    let choice = |&mode: &Mode| {
        let choose = move |_| {
            desk.change("", &|draft| draft.workflow.edges.get_mut(place).into_iter().for_each(|edge| edge.mode = mode))
        };
        view! {
            <label class="check">
                <input type="radio" name="mode" prop:checked=move || current() == mode on:change=choose
                    disabled=move || mode != Mode::Manual && crossing.get().is_some() />
                {mode.as_str()}
            </label>
        }
    };
    let meaning = move || match (crossing.get(), current()) {
        (Some((from, to)), _) => format!(
            "Locked to manual: this edge crosses tools ({} → {}), and only a person can carry the work across.",
            from.label(),
            to.label()
        ),
        (_, Mode::Auto) => "The agent goes on by itself.".to_owned(),
        (_, Mode::Ask) => "The agent asks you first.".to_owned(),
        (_, Mode::Manual) => "The run stops until you release it, here or in a terminal.".to_owned(),
    };
    let when = Signal::derive(move || of_edge(desk, place, |edge| edge.when.clone()));
    let write = typing(desk, "when", place, |draft, place| Some(&mut draft.workflow.edges.get_mut(place)?.when));
    view! {
        <h2>{move || of_edge(desk, place, |edge| format!("{} → {}", edge.from, edge.to))}</h2>
        <fieldset>
            <legend>"Mode"</legend>
            {Mode::ALL.iter().map(choice).collect_view()}
            <p class="quiet">{meaning}</p>
        </fieldset>
        {input("When", "Always, unless you say when", when, Box::new(write))}
        {remove_button(desk, "Remove edge")}
    }
    .into_any()
}

fn problems(desk: Desk) -> AnyView {
    let row = move |problem: &Problem| {
        let spot = problem.spot;
        view! {
            <li>
                <button type="button" on:click=move |_| desk.go_to(spot)>
                    <strong>{with_code(&format!("{}: {}", problem.place(), problem.message))}</strong>
                    <span>{message(&problem.hint)}</span>
                </button>
            </li>
        }
    };
    let verdict = move || match desk.problems.read().len() {
        0 => "Valid".to_owned(),
        count => count_of(count, "problem"),
    };
    view! {
        <section class="flow-problems" aria-label="Problems">
            <p role="status"><span class="badge" class:good=move || desk.problems.read().is_empty()>{verdict}</span></p>
            <ul>{move || desk.problems.read().iter().take(LISTED_PROBLEMS).map(row).collect_view()}</ul>
        </section>
    }
    .into_any()
}
