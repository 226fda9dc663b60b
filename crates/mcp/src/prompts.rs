//! Skills as prompts, which clients show as slash commands.

use rmcp::model::{
    CompleteRequestParams, CompletionInfo, GetPromptResult, JsonObject, Prompt, PromptArgument, PromptMessage, Role,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use skilltree_library::frontmatter_json;
use skilltree_model::operations::InputSchema;
use skilltree_model::{Agent, Result, SkillSummary, shorten};

use crate::handoff::LoadedSkill;
use crate::replies::layout_meta;
use crate::session::Session;

/// Reaches any skill, however large the library. No id has an underscore, so no skill can take this name.
const ANY_SKILL: &str = "use_skill";
const DESCRIPTION_CHARS: usize = 200;
const CLAUDE_ARGUMENTS: &str = "[what the user typed in <command-args> above]";

pub async fn list(session: &Session) -> Result<Vec<Prompt>> {
    // Gemini CLI drops whatever is typed for an optional argument.
    let task = |is_required| {
        PromptArgument::new("task").with_description("What to do with the skill").with_required(is_required)
    };
    let id = PromptArgument::new("id").with_description("The skill's id").with_required(true);
    let any = Prompt::new(ANY_SKILL, Some("Use a skill from your library, by its id."), Some(vec![id, task(false)]));
    let named = |skill: SkillSummary| {
        let arguments = vec![task(session.agent == Some(Agent::Gemini))];
        Prompt::new(skill.id.as_str(), Some(shorten(&skill.description, DESCRIPTION_CHARS)), Some(arguments))
    };
    Ok([any]
        .into_iter()
        .chain(session.library.extension.prompt_skills(&session.caller).await?.into_iter().map(named))
        .collect())
}

#[derive(Deserialize, JsonSchema)]
struct PromptArguments {
    id: String,
    task: Option<String>,
}

/// Answers for every skill's id, listed or not. All is in one message, since Gemini CLI reads only the first.
pub async fn get(session: &Session, name: &str, mut arguments: JsonObject) -> Result<GetPromptResult> {
    if name != ANY_SKILL {
        arguments.insert("id".to_owned(), name.into());
    }
    let PromptArguments { id: typed, task } = InputSchema::derive().read(arguments)?;
    // Gemini CLI sends the whole line as the first argument.
    let (id, rest) = typed.trim().split_once(char::is_whitespace).unwrap_or((&typed, ""));
    let task = [rest, &task.unwrap_or_default()].join(" ").trim().to_owned();
    let wanted = session.library.loading.skill_written_as(&session.caller, id).await?;
    let loaded = LoadedSkill::hand_off(&wanted, session).await?;

    let mut opening = format!("Follow the skill `{}`, below.", wanted.id);
    match &loaded.location.folder {
        Some(folder) => opening += &format!(" Its files are in {folder}"),
        None if loaded.skill.files.len() > 1 => {
            let revision = loaded.skill.summary.revision.short();
            opening += &format!(" Read its other files with get_skill_file, at revision {revision}.");
        }
        None => {}
    }
    // Claude Code passes on only the first word, but shows the model all of them.
    let may_be_cut =
        session.agent == Some(Agent::ClaudeCode) && !task.is_empty() && !task.contains(char::is_whitespace);
    let whole = if may_be_cut { CLAUDE_ARGUMENTS } else { &task };
    let instructions = with_arguments(&loaded.fill_in_folders(&loaded.instructions), whole, &task);
    let closing = if task.is_empty() { String::new() } else { format!("\n\nTask: {whole}") };
    let message = PromptMessage::new_text(Role::User, format!("{opening}\n\n{instructions}{closing}"));
    let mut result = GetPromptResult::new(vec![message]).with_description(loaded.skill.summary.description);
    result.meta = loaded.layout.map(|layout| layout_meta(&layout).into());
    Ok(result)
}

/// Fills in `$ARGUMENTS` with `whole`, and `$ARGUMENTS[N]`, `$N` and the names under `arguments` with the words of `task`.
///
/// `$1` is also a price and a shell's variable, so it counts only in a skill that says it takes arguments.
fn with_arguments(instructions: &str, whole: &str, task: &str) -> String {
    let fields = frontmatter_json(instructions).unwrap_or_default();
    let takes_arguments = fields.contains_key("arguments") || fields.contains_key("argument-hint");
    let names: Vec<&str> = match fields.get("arguments") {
        Some(Value::Array(names)) => names.iter().filter_map(Value::as_str).collect(),
        names => names.and_then(Value::as_str).unwrap_or_default().split_whitespace().collect(),
    };
    let words = shell_words::split(task).unwrap_or_else(|_| task.split_whitespace().map(str::to_owned).collect());
    let value = |after: &str| -> Option<(&str, usize)> {
        let name = after.split(|c: char| !c.is_alphanumeric() && c != '_').next()?;
        let index = after[name.len()..].strip_prefix('[').and_then(|rest| Some(rest.split_once(']')?.0));
        let (number, length) = match (name, index) {
            ("ARGUMENTS", None) => return Some((whole, name.len())),
            ("ARGUMENTS", Some(index)) => (index.parse().ok()?, name.len() + index.len() + 2),
            _ if takes_arguments => (name.parse().ok().or(names.iter().position(|it| *it == name))?, name.len()),
            _ => return None,
        };
        words.get::<usize>(number).map(|word| (word.as_str(), length))
    };
    let mut pieces = instructions.split('$');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |filled, after| match value(after) {
        Some((value, length)) => filled + value + &after[length..],
        None => filled + "$" + after,
    })
}

/// Completes a skill's id, which the prompt and the resource template both call `id`.
pub async fn complete(session: &Session, request: &CompleteRequestParams) -> Result<CompletionInfo> {
    let mut completion = CompletionInfo::default();
    if request.argument.name == "id" {
        let most = CompletionInfo::MAX_VALUES;
        let ids = session.library.skills.complete_id(&session.caller, &request.argument.value, most + 1).await?;
        completion.has_more = Some(ids.len() > most);
        completion.values = ids.iter().take(most).map(ToString::to_string).collect();
    }
    Ok(completion)
}
