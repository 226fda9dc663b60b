//! The top-level modules of a crate import one another in one direction, so that each can be read without those above.
//!
//! A folder counts as one module, and so does what `lib.rs` itself defines. Code that only tests compile is left out.

#![allow(clippy::unwrap_used)]

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Item, Visibility};

const CRATES: &[&str] = &["crates/bundle", "crates/cli", "crates/library", "crates/mcp"];

const ROOT: &str = "lib";

#[test]
fn modules_import_one_another_in_one_direction() {
    let circles = CRATES.iter().flat_map(|folder| {
        circles(&Path::new("../..").join(folder).join("src")).into_iter().map(move |it| format!("{folder}: {it}\n"))
    });
    let report: String = circles.collect();
    assert!(report.is_empty(), "move what is needed on both sides of a circle into a module below them:\n{report}");
}

#[test]
fn a_circle_is_found_through_each_kind_of_path() {
    let source = tempfile::tempdir().unwrap();
    fs::create_dir(source.path().join("c")).unwrap();
    let files = [
        ("lib.rs", "mod a; mod b; mod c; mod d; mod e; pub use b::Old as B; pub use self::d::*; struct Top(a::A);"),
        ("a.rs", "use crate::{e::E, B};"),
        ("b.rs", "fn f() { println!(\"{}\", super::c::g::<u8>()); }"),
        ("c/mod.rs", "mod inner;"),
        ("c/inner.rs", "use super::e; use super::super::D;"),
        ("d.rs", "pub struct D(crate::Top);"),
        ("e.rs", "pub(crate) struct E; #[cfg(test)] mod tests { use crate::a; }"),
    ];
    files.iter().for_each(|(name, text)| fs::write(source.path().join(name), text).unwrap());
    assert_eq!(circles(source.path()), ["a (uses B) -> b (uses c) -> c (uses D) -> d (uses Top) -> lib (uses a) -> a"]);
}

/// What one top-level module says, with the modules inside it.
#[derive(Default)]
struct Module {
    /// The names that it takes from the crate's root.
    uses: BTreeSet<String>,
    /// The names that a `pub use module::*` may stand for.
    public: BTreeSet<String>,
}

/// For each module, the modules that it imports, each with one of the names that it takes from there.
type Imports = BTreeMap<String, BTreeMap<String, String>>;

/// The shortest circle through each module that is in one.
fn circles(source: &Path) -> Vec<String> {
    let imports = imports(source);
    let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
    for circle in imports.keys().filter_map(|start| shortest_circle(&imports, start)) {
        if seen.insert(circle.iter().copied().collect::<BTreeSet<_>>()) {
            let steps = circle.windows(2).map(|pair| format!("{} (uses {}) -> ", pair[0], imports[pair[0]][pair[1]]));
            found.push(steps.collect::<String>() + circle[0]);
        }
    }
    found
}

fn shortest_circle<'a>(imports: &'a Imports, start: &'a str) -> Option<Vec<&'a str>> {
    let (mut paths, mut reached) = (VecDeque::from([vec![start]]), BTreeSet::new());
    while let Some(path) = paths.pop_front() {
        for next in imports[*path.last()?].keys().filter(|next| reached.insert(*next)) {
            let longer = [&path[..], &[next]].concat();
            if next == start {
                return Some(longer);
            }
            paths.push_back(longer);
        }
    }
    None
}

fn imports(source: &Path) -> Imports {
    let (mut modules, mut root, mut reexports) = (BTreeMap::new(), Module::default(), Vec::new());
    for item in parse(&source.join("lib.rs")).into_iter().filter(|item| !is_for_tests(item)) {
        match &item {
            Item::Mod(module) => read(&item, source, 0, modules.entry(module.ident.to_string()).or_default()),
            Item::Use(reexport) => reexports.push(words(reexport.tree.to_token_stream())),
            // In the root, a name needs no path.
            _ => root.uses.extend(words(item.to_token_stream())),
        }
    }
    let mut homes: BTreeMap<String, String> = BTreeMap::new();
    for words in &reexports {
        let mut words = words.iter().skip_while(|word| ["crate", "self", ":"].contains(&word.as_str()));
        let Some((home, module)) = words.next().and_then(|first| modules.get_key_value(first)) else { continue };
        let names = words.flat_map(|word| if word == "*" { Vec::from_iter(&module.public) } else { vec![word] });
        homes.extend(names.filter(|name| name.starts_with(char::is_alphabetic)).map(|it| (it.clone(), home.clone())));
    }
    homes.extend(modules.keys().map(|name| (name.clone(), name.clone())));
    modules.insert(ROOT.to_owned(), root);
    let resolved = modules.into_iter().map(|(name, module)| {
        let all = module.uses.into_iter().map(|used| (homes.get(&used).map_or(ROOT, String::as_str).to_owned(), used));
        let others = all.filter(|(home, _)| *home != name).collect();
        (name, others)
    });
    resolved.collect()
}

/// Adds an item that lies `depth` modules below the root, where the files of its own modules are in `folder`.
fn read(item: &Item, folder: &Path, depth: usize, into: &mut Module) {
    let Item::Mod(module) = item else {
        find_paths(item.to_token_stream(), depth, &mut into.uses);
        return into.public.extend(public_name(item));
    };
    let folder = folder.join(module.ident.to_string());
    let file = Some(folder.with_extension("rs")).filter(|file| file.exists()).unwrap_or(folder.join("mod.rs"));
    let items = module.content.clone().map_or_else(|| parse(&file), |(_, items)| items);
    items.iter().filter(|item| !is_for_tests(item)).for_each(|item| read(item, &folder, depth + 1, into));
}

fn public_name(item: &Item) -> Option<String> {
    let (visibility, name) = match item {
        Item::Const(it) => (&it.vis, &it.ident),
        Item::Enum(it) => (&it.vis, &it.ident),
        Item::Fn(it) => (&it.vis, &it.sig.ident),
        Item::Static(it) => (&it.vis, &it.ident),
        Item::Struct(it) => (&it.vis, &it.ident),
        Item::Trait(it) => (&it.vis, &it.ident),
        Item::Type(it) => (&it.vis, &it.ident),
        _ => return None,
    };
    (!matches!(visibility, Visibility::Inherited)).then(|| name.to_string())
}

/// Finds the names after `crate::`, or after enough of `super::`. Tokens are searched so that macros' arguments count.
fn find_paths(tokens: TokenStream, depth: usize, names: &mut BTreeSet<String>) {
    let (mut supers, mut is_at_root) = (0, false);
    for token in tokens {
        match token {
            TokenTree::Punct(colon) if colon.as_char() == ':' => continue,
            TokenTree::Ident(word) if word == "crate" || word == "super" => {
                supers += 1;
                is_at_root = word == "crate" || supers == depth;
                continue;
            }
            TokenTree::Group(list) if is_at_root => {
                let tokens: Vec<String> = list.stream().into_iter().map(|token| token.to_string()).collect();
                names.extend(tokens.split(|token| token == ",").filter_map(|path| path.first().cloned()));
            }
            TokenTree::Group(group) => find_paths(group.stream(), depth, names),
            name => names.extend(is_at_root.then(|| name.to_string())),
        }
        (supers, is_at_root) = (0, false);
    }
}

/// Every token, whatever brackets it is in.
fn words(tokens: TokenStream) -> Vec<String> {
    let words = tokens.into_iter().flat_map(|token| match token {
        TokenTree::Group(group) => words(group.stream()),
        token => vec![token.to_string()],
    });
    words.collect()
}

fn is_for_tests(item: &Item) -> bool {
    matches!(item, Item::Mod(module) if module.attrs.iter().any(|it| words(it.meta.to_token_stream()) == ["cfg", "test"]))
}

fn parse(file: &Path) -> Vec<Item> {
    let text = fs::read_to_string(file).unwrap_or_else(|cause| panic!("{}: {cause}", file.display()));
    syn::parse_file(&text).unwrap().items
}
