//! Makes shown elements like freshly fetched ones. What stays keeps its focus, its scrolling and what was typed in it.
//!
//! Give a `data-key` to each row of a list that can gain, lose or reorder rows.

use web_sys::wasm_bindgen::JsCast;
use web_sys::{Element, HtmlInputElement, HtmlSelectElement, Node};

/// Keeps the work linear in a long list.
const SEARCHED_SIBLINGS: usize = 64;

/// `has_moved` says that the address changed, so that what the reader opened or typed gives way too.
pub fn children(shown: &Element, fresh: &Element, has_moved: bool) {
    let mut place = shown.first_child();
    let mut next = fresh.first_child();
    while let Some(node) = next {
        next = node.next_sibling();
        let Some(old) = place.as_ref().and_then(|place| counterpart(place, &node)) else {
            let _ = shown.insert_before(&node, place.as_ref());
            continue;
        };
        // Either it has overtaken the rows before it, or those are gone.
        let is_wanted_later = |row: &Node| next.as_ref().and_then(|next| counterpart(next, row)).is_some();
        if place.as_ref().is_some_and(|row| *row != old && is_keyed(row) && is_wanted_later(row)) {
            let _ = shown.insert_before(&old, place.as_ref());
        } else {
            remove_between(shown, place, Some(&old));
            place = old.next_sibling();
        }
        match (old.dyn_ref(), node.dyn_ref()) {
            (Some(old), Some(new)) => element(old, new, has_moved),
            _ if old.node_value() != node.node_value() => old.set_node_value(node.node_value().as_deref()),
            _ => {}
        }
    }
    remove_between(shown, place, None);
}

/// The shown node, at `place` or after it, that a fresh one stands for.
fn counterpart(place: &Node, fresh: &Node) -> Option<Node> {
    let Some(fresh) = fresh.dyn_ref::<Element>() else {
        return (place.node_type() == fresh.node_type()).then(|| place.clone());
    };
    let identity = |element: &Element| {
        let key = ["id", "data-key", "name", "action"].into_iter().find_map(|name| element.get_attribute(name));
        (element.tag_name(), key.or_else(|| element.class_list().item(0)))
    };
    let wanted = identity(fresh);
    std::iter::successors(Some(place.clone()), Node::next_sibling)
        .take(SEARCHED_SIBLINGS)
        .find(|node| node.dyn_ref().is_some_and(|element| identity(element) == wanted))
}

fn is_keyed(node: &Node) -> bool {
    node.dyn_ref::<Element>().is_some_and(|element| element.has_attribute("data-key"))
}

fn remove_between(parent: &Element, mut first: Option<Node>, end: Option<&Node>) {
    while let Some(node) = first.filter(|node| Some(node) != end) {
        first = node.next_sibling();
        let _ = parent.remove_child(&node);
    }
}

fn element(shown: &Element, fresh: &Element, has_moved: bool) {
    if shown.is_equal_node(Some(fresh)) {
        return;
    }
    let has_new_value = shown.get_attribute("value") != fresh.get_attribute("value");
    let choice = fresh.dyn_ref::<HtmlSelectElement>().filter(|_| has_moved).map(HtmlSelectElement::value);
    let names = shown.get_attribute_names().concat(&fresh.get_attribute_names());
    // The server writes no `style`, so any that is there is the client's.
    let is_the_readers = |name: &str| name == "style" || (name == "open" && !has_moved);
    for name in names.iter().filter_map(|name| name.as_string()).filter(|name| !is_the_readers(name)) {
        let _ = match fresh.get_attribute(&name) {
            value if value == shown.get_attribute(&name) => Ok(()),
            Some(value) => shown.set_attribute(&name, &value),
            None => shown.remove_attribute(&name),
        };
    }
    children(shown, fresh, has_moved);
    // Once someone has used a field, it no longer follows its attributes.
    if let Some(choice) = choice {
        shown.unchecked_ref::<HtmlSelectElement>().set_value(&choice);
    }
    if let Some(input) = shown.dyn_ref::<HtmlInputElement>().filter(|_| has_new_value)
        && input.value() != input.default_value()
    {
        input.set_value(&input.default_value());
    }
}
