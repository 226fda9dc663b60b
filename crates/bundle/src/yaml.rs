//! Frontmatter as a tree whose scalars stay as typed and whose aliases are never expanded.

use std::collections::HashMap;

use saphyr_parser::{Event, Parser, ScalarStyle};

/// Files are stored unchanged, so the agents that load them do expand their aliases.
const EXPANDED_BYTES: usize = 1024 * 1024;

/// A YAML mapping. Nodes refer to each other by index, so neither building nor dropping one recurses.
#[derive(Default)]
pub(crate) struct Fields {
    nodes: Vec<Node>,
}

enum Node {
    Null,
    Text(String),
    List(Vec<usize>),
    /// Keys and values in turn.
    Map(Vec<usize>),
}

pub(crate) enum YamlError {
    Syntax(String),
    AliasBlowUp,
}

impl Fields {
    pub(crate) fn parse(yaml: &str) -> Result<Self, YamlError> {
        let mut builder = Builder::default();
        for event in Parser::new_from_str(yaml) {
            let (event, _) = event.map_err(|error| YamlError::Syntax(error.info().to_owned()))?;
            builder.accept(event);
            if builder.expanded_bytes > EXPANDED_BYTES {
                return Err(YamlError::AliasBlowUp);
            }
        }
        match builder.nodes.first() {
            Some(Node::Text(_) | Node::List(_)) => Err(YamlError::Syntax("expected `key: value` lines".to_owned())),
            _ => Ok(Self { nodes: builder.nodes }),
        }
    }

    /// The scalar under these keys, or the scalars of the list there, joined by commas.
    pub(crate) fn text<'a>(&self, keys: impl IntoIterator<Item = &'a str>) -> Option<String> {
        let index = keys.into_iter().try_fold(0, |map, key| self.value(map, key))?;
        match &self.nodes[index] {
            Node::List(items) => {
                Some(items.iter().filter_map(|&item| self.scalar(item)).collect::<Vec<_>>().join(", "))
            }
            _ => self.scalar(index).map(str::to_owned),
        }
    }

    fn value(&self, map: usize, key: &str) -> Option<usize> {
        let Node::Map(items) = self.nodes.get(map)? else { return None };
        // The last of repeated keys counts, as in the parsers that agents use.
        items.chunks_exact(2).rfind(|pair| self.scalar(pair[0]) == Some(key)).map(|pair| pair[1])
    }

    fn scalar(&self, index: usize) -> Option<&str> {
        match &self.nodes[index] {
            Node::Text(text) => Some(text),
            _ => None,
        }
    }
}

#[derive(Default)]
struct Builder {
    nodes: Vec<Node>,
    open: Vec<OpenNode>,
    /// The index and the expanded size of each finished node that has an anchor.
    anchors: HashMap<usize, (usize, usize)>,
    expanded_bytes: usize,
}

struct OpenNode {
    index: usize,
    anchor: usize,
    bytes_before: usize,
}

impl Builder {
    fn accept(&mut self, event: Event<'_>) {
        match event {
            Event::Scalar(text, style, anchor, _) => {
                let bytes = text.len();
                let is_null = style == ScalarStyle::Plain && matches!(&*text, "" | "~" | "null" | "Null" | "NULL");
                self.begin(if is_null { Node::Null } else { Node::Text(text.into_owned()) }, anchor);
                self.expanded_bytes += bytes;
                self.end();
            }
            Event::SequenceStart(anchor, _) => self.begin(Node::List(Vec::new()), anchor),
            Event::MappingStart(anchor, _) => self.begin(Node::Map(Vec::new()), anchor),
            Event::SequenceEnd | Event::MappingEnd => self.end(),
            Event::Alias(anchor) => match self.anchors.get(&anchor).copied() {
                Some((index, bytes)) => {
                    self.expanded_bytes += bytes;
                    self.attach(index);
                }
                // An alias inside its own anchor expands without end.
                None => self.expanded_bytes = usize::MAX,
            },
            _ => {}
        }
    }

    fn begin(&mut self, node: Node, anchor: usize) {
        self.open.push(OpenNode { index: self.nodes.len(), anchor, bytes_before: self.expanded_bytes });
        self.nodes.push(node);
        self.expanded_bytes += 1;
    }

    fn end(&mut self) {
        let Some(node) = self.open.pop() else { return };
        if node.anchor != 0 {
            self.anchors.insert(node.anchor, (node.index, self.expanded_bytes - node.bytes_before));
        }
        self.attach(node.index);
    }

    fn attach(&mut self, child: usize) {
        if let Some(parent) = self.open.last()
            && let Node::List(items) | Node::Map(items) = &mut self.nodes[parent.index]
        {
            items.push(child);
        }
    }
}
