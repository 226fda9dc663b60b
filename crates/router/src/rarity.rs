//! How much a term counts in a task: the fewer skills have it, the more.
//!
//! A handful of skills cannot show which words are common, so every pool is padded with imaginary typical skills.

use std::sync::LazyLock;

use foldhash::HashSet;

const IMAGINARY_SKILLS: f32 = 20.0;
/// How many of the imaginary skills have each of the common stems. They have no other terms.
const IMAGINARY_MATCHES: f32 = 8.0;

/// The weight of a stem that a task has `repeats` times and that `matches` of the pool's skills have.
pub fn stem_weight(stem: &str, repeats: u32, matches: usize, pool_size: usize) -> f32 {
    static COMMON: LazyLock<HashSet<&str>> = LazyLock::new(|| COMMON_STEMS.split(' ').collect());
    let imaginary = if COMMON.contains(stem) { IMAGINARY_MATCHES } else { 0.0 };
    weight(repeats, matches as f32 + imaginary, pool_size.max(matches))
}

pub fn pair_weight(repeats: u32, matches: usize, pool_size: usize) -> f32 {
    weight(repeats, matches as f32, pool_size.max(matches))
}

/// A search is not told the pool's size, so it assumes one.
pub fn keyword_weight(matches: usize) -> f32 {
    const ASSUMED_POOL: usize = 1000;
    weight(1, matches as f32, ASSUMED_POOL + matches)
}

fn weight(repeats: u32, matches: f32, pool_size: usize) -> f32 {
    ((pool_size as f32 + IMAGINARY_SKILLS + 1.0) / (matches + 0.5)).ln() * (repeats as f32).sqrt()
}

/// The stems that more than a quarter of published skills have.
const COMMON_STEMS: &str = "\
    0 1 10 2 3 4 5 6 7 8 access across action activ add agent alreadi alway analysi api appli applic ask automat \
    avail avoid back base bash best block build call case chang check clear cli code com command common complet \
    config configur confirm contain content context control core correct count cover creat current custom data \
    default depend deploy descript design detail develop differ direct directori doc document e enabl end ensur \
    environ error exact exampl execut exist expect explicit fail failur featur field file filter find first fix flag \
    follow format full function g generat github guid handl high https id identifi implement import includ inform \
    input instal instead instruct integr issu json keep key level like limit line list load local log make manag map \
    match md messag method miss mode model multi multipl n name need never new non note one open oper optim option \
    order output overview packag paramet pass path pattern per perform point practic prefer present process product \
    project prompt provid python queri quick read recommend refer relat report request requir resourc respons result \
    return review root rule run scope script search section secur see select separ server servic set setup share \
    show singl size skill skip sourc specif standard start state status step structur summari support system tabl \
    target task templat test text time tool trigger troubleshoot true type updat url usag use user valid valu verifi \
    version via vs without work workflow write x";
