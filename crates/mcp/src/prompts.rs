//! Skills as prompts, which clients show as slash commands.

use rmcp::model::{
    CompleteRequestParams, CompletionInfo, GetPromptResult, Prompt, PromptArgument, PromptMessage, Role,
};
use skilltree_model::{Arguments, Result, SkillRef, SkillSummary, shorten};

use crate::tools::Tools;

/// Reaches any skill, however large the library. No id has an underscore, so no skill can take this name.
const ANY_SKILL: &str = "use_skill";
const DESCRIPTION_CHARS: usize = 200;

pub async fn list(tools: &Tools<'_>) -> Result<Vec<Prompt>> {
    let task = || PromptArgument::new("task").with_description("What to do with the skill").with_required(false);
    let id = PromptArgument::new("id").with_description("The skill's id").with_required(true);
    let any = Prompt::new(ANY_SKILL, Some("Use a skill from your library, by its id."), Some(vec![id, task()]));
    let named = |skill: SkillSummary| {
        Prompt::new(skill.id.as_str(), Some(shorten(&skill.description, DESCRIPTION_CHARS)), Some(vec![task()]))
    };
    Ok([any].into_iter().chain(tools.library.prompt_skills(&tools.caller).await?.into_iter().map(named)).collect())
}

/// Answers for every skill's id, listed or not.
pub async fn get(tools: &Tools<'_>, name: &str, arguments: &Arguments) -> Result<GetPromptResult> {
    let wanted: SkillRef = if name == ANY_SKILL { arguments.required("id")? } else { name.parse()? };
    let task: Option<String> = arguments.optional("task")?;
    let skill = tools.library.hand_off(&tools.caller, &wanted).await?;
    let mut opening = format!("Follow the skill `{}`, below.", wanted.id);
    if skill.files.len() > 1 {
        opening +=
            &format!(" Read its other files with get_skill_file, at revision {}.", skill.summary.revision.short());
    }
    let texts =
        [format!("{opening}\n\n{}", skill.instructions)].into_iter().chain(task.map(|task| format!("Task: {task}")));
    let messages = texts.map(|text| PromptMessage::new_text(Role::User, text)).collect();
    Ok(GetPromptResult::new(messages).with_description(skill.summary.description))
}

/// Completes a skill's id, which the prompt and the resource template both call `id`.
pub async fn complete(tools: &Tools<'_>, request: &CompleteRequestParams) -> Result<CompletionInfo> {
    let mut completion = CompletionInfo::default();
    if request.argument.name == "id" {
        let most = CompletionInfo::MAX_VALUES;
        let ids = tools.library.complete_id(&tools.caller, &request.argument.value, most + 1).await?;
        completion.has_more = Some(ids.len() > most);
        completion.values = ids.iter().take(most).map(ToString::to_string).collect();
    }
    Ok(completion)
}
