//! The examples are compiled in, so a change to them must rebuild this crate.

fn main() {
    println!("cargo::rerun-if-changed=../../examples/skills");
}
