//! The names by which a task asks for one skill, as in "use the ship-release skill".

use skilltree_model::SkillId;

const VERBS: [&str; 10] = ["apply", "call", "follow", "invoke", "load", "run", "use", "using", "via", "with"];
const ARTICLES: [&str; 4] = ["the", "my", "our", "your"];
const REFUSALS: [&str; 6] = ["not", "never", "don't", "don’t", "dont", "without"];
/// A name may be written with spaces for its hyphens.
const LONGEST_NAME: usize = 5;

/// Whatever may be such a name, in the task's order. To merely mention a skill is not to ask for it.
pub(super) fn names_asked_for(task: &str) -> Vec<SkillId> {
    let task = task.to_lowercase();
    let written: Vec<&str> = task.split_whitespace().collect();
    let words: Vec<&str> = written.iter().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric())).collect();
    let mut names = Vec::new();
    for (place, word) in words.iter().enumerate() {
        // Codex calls a skill with `$name`, and other agents with `/name` at the start of a prompt.
        // A prompt that is only a name asks for it too, unless that may be an ordinary word.
        let is_only_a_name = words.len() == 1 && word.contains('-');
        if is_only_a_name || written[place].starts_with('$') || (place == 0 && written[0].starts_with('/')) {
            names.extend(word.parse::<SkillId>().ok().filter(|_| word.contains(char::is_alphabetic)));
        }
        if !VERBS.contains(word) || place.checked_sub(1).is_some_and(|before| REFUSALS.contains(&words[before])) {
            continue;
        }
        let rest = &words[place + 1..];
        let rest = &rest[usize::from(rest.first().is_some_and(|word| ARTICLES.contains(word)))..];
        let name = match rest.iter().take(LONGEST_NAME + 1).position(|word| *word == "skill") {
            Some(0) => rest.get(1..2),
            Some(length) => Some(&rest[..length]),
            None => None,
        };
        // In `plugin:skill`, the last part is the name.
        names.extend(name.and_then(|name| SkillId::from_name(name.join("-").rsplit(':').next()?)));
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_skill_is_asked_for_only_where_the_task_says_to_use_it() {
        for (task, name) in [
            ("Use the ship-release skill.", Some("ship-release")),
            ("tag it using my `Ship Release` skill", Some("ship-release")),
            ("please run skill ship-release now", Some("ship-release")),
            ("with the tools:ship-release skill", Some("ship-release")),
            ("tag it, then $ship-release.", Some("ship-release")),
            ("/ship-release 2.0", Some("ship-release")),
            ("ship-release", Some("ship-release")),
            ("release", None),
            ("don't use the ship-release skill", None),
            ("fix a typo in the ship-release skill", None),
            ("it costs $20, see /docs", None),
        ] {
            assert_eq!(names_asked_for(task).first().map(SkillId::as_str), name, "{task}");
        }
    }
}
