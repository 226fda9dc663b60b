//! Where a `SKILL.md` departs from the Agent Skills specification. Skilltree reads far more than strict tools do.

use skilltree_model::{SkillId, SpecProblem, grouped, limits};

use crate::header::parse_header;
use crate::split_frontmatter;
use crate::yaml::Fields;

const LONGEST_FIELDS: [(&str, usize); 2] = [("description", 1024), ("compatibility", 500)];
const ADVISED_LINES: usize = 500;

/// `id` is the skill's id, which names the folder that agents get it in.
pub fn spec_problems(instructions: &str, id: Option<&SkillId>) -> Vec<SpecProblem> {
    let fatal = |message| vec![SpecProblem { message, is_fatal: true }];
    if instructions.len() as u64 > limits::SKILL_MD_BYTES {
        return fatal("SKILL.md is over the limit of 2 MiB; move the details to other files".to_owned());
    }
    let mut messages = match parse_header(instructions.as_bytes(), "skill") {
        Ok(parsed) => parsed.repairs,
        Err(error) => return fatal(error.with_hint()),
    };
    let (frontmatter, body) = split_frontmatter(instructions);
    if !instructions.trim_start_matches('\u{feff}').starts_with("---") {
        messages
            .push("the file does not begin with frontmatter; put `name` and `description` between `---` lines".into());
    }
    if let Some(fields) = frontmatter.and_then(|yaml| Fields::parse(yaml).ok()) {
        messages.extend(name_problem(fields.text(["name"]), id));
        for (field, longest) in LONGEST_FIELDS {
            let length = fields.text([field]).map_or(0, |text| text.trim().chars().count());
            if length > longest {
                messages.push(format!(
                    "`{field}` has {} characters; shorten it to {}",
                    grouped(length),
                    grouped(longest)
                ));
            }
        }
    }
    if body.trim().is_empty() {
        messages.push("there are no instructions; write them below the frontmatter".to_owned());
    } else if body.lines().count() > ADVISED_LINES {
        messages
            .push(format!("the instructions are over the advised {ADVISED_LINES} lines; move details to other files"));
    }
    messages.into_iter().map(|message| SpecProblem { message, is_fatal: false }).collect()
}

fn name_problem(name: Option<String>, id: Option<&SkillId>) -> Option<String> {
    let Some(name) = name else { return Some("there is no `name`; add one, as in `name: code-review`".to_owned()) };
    match (name.parse::<SkillId>(), id) {
        (Err(error), _) => Some(format!("`name` is not valid; {}", error.hint())),
        (Ok(name), Some(id)) if name != *id => {
            Some(format!("`name` differs from the skill's id, which stays `{id}`; strict tools want the two alike"))
        }
        _ => None,
    }
}
