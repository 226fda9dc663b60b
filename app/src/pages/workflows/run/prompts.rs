//! What each open step waits for, and the forms with which a person answers.

use leptos::prelude::*;
use skilltree_model::SkillState;
use skilltree_model::workflow::{Action, Branch, InactiveSkill, RunId, Step, StepStatus, Tool, Workflow};

use super::data::{DecideRun, FinishStep, RunData};
use crate::components::{Confirm, Post, Postable, Snippet, hidden, optional, when};
use crate::links;

/// It is built anew for each status and attempt of its step, so only what keeps agents from the step can change.
pub fn prompt(data: Memo<RunData>, place: usize, step: Step) -> AnyView {
    let Some((workflow, _)) = data.read_untracked().drawing.clone() else { return ().into_any() };
    let (run, who, own) = (data.read_untracked().summary.id.clone(), step.tool.label(), step.clone());
    let obstacle = Memo::new(move |_| data.read().obstacle(&own).cloned());
    let buttons = |choices: &[(Action, &'static str)]| decision(&run, Some(&step.id), choices);
    let saying = |text: String, form: AnyView| view! { <p>{text}</p> {form} }.into_any();
    let answer = match step.status {
        StepStatus::Failed => saying("It failed.".to_owned(), buttons(&[(Action::Retry, "Retry")])),
        _ if step.tool == Tool::Manual => saying("This step is yours.".to_owned(), finishing(&run, &workflow, &step)),
        StepStatus::NeedsRelease => saying(
            format!("{who} goes on once you release it."),
            buttons(&[(Action::Release, "Release"), (Action::Decline, "Skip")]),
        ),
        StepStatus::NeedsConfirmation => saying(
            format!("{who} goes on once you confirm it, here or in the chat."),
            buttons(&[(Action::Confirm, "Confirm"), (Action::Decline, "Skip")]),
        ),
        StepStatus::Running => saying(
            format!("{who} has taken it."),
            view! { <details class="danger"><summary>"Is the agent gone?"</summary> {buttons(&[(Action::Reassign, "Offer it again")])}</details> }.into_any(),
        ),
        _ => {
            let text = format!("Continue Skilltree run {run}");
            let ready = move || saying(format!("It is ready. Tell {who}:"), view! { <Snippet text=text.clone() /> }.into_any());
            when(move || obstacle.read().is_none(), ready)
        }
    };
    let skill = step.skill.as_ref().map(|pin| {
        let pinned = format!("{}@{}", pin.id, pin.revision.short());
        view! { <p><a href=links::skill(&format!("{}@{}", pin.id, pin.revision))>{pinned}</a></p> }
    });
    let constraints = Some(workflow.nodes[place].constraints.clone()).filter(|text| !text.is_empty());
    view! {
        <section class="run-prompt" aria-label=format!("Step {}", step.id)>
            <h2>{step.id.clone()}</h2>
            {skill}
            {constraints.map(|text| view! { <p class="quiet">{text}</p> })}
            {optional(move || obstacle.get(), |skill| (move || skill.with(refusal)).into_any())}
            {answer}
        </section>
    }
    .into_any()
}

fn refusal(InactiveSkill { id, state, .. }: &InactiveSkill) -> AnyView {
    let (href, remedy) = match state {
        SkillState::Held => ("/health/review", "approve it"),
        _ => ("/archived", "unarchive it"),
    };
    view! {
        <p class="callout unsure">
            {format!("Agents are refused this step while {id} is {state}. To go on, ")} <a href=href>{remedy}</a> "."
        </p>
    }
    .into_any()
}

fn before_skipping(step: &str) -> String {
    format!("Skip the step `{step}`, and any that only it leads to? This cannot be undone.")
}

pub fn decision(run: &RunId, step: Option<&str>, choices: &[(Action, &'static str)]) -> AnyView {
    let button = |&(action, label): &(Action, &'static str)| {
        let class = match action {
            Action::Cancel => "button bad",
            Action::Decline | Action::Reassign => "button",
            _ => "button primary",
        };
        view! { <button class=class name="choice" value=action.as_str()>{label}</button> }
    };
    let (fields, buttons) =
        ((hidden("run", run), step.map(|step| hidden("step", step))), choices.iter().map(button).collect_view());
    let step = step.unwrap_or_default().to_owned();
    let question = move |choice: &str| (choice == Action::Decline.as_str()).then(|| before_skipping(&step));
    view! {
        <Post to=DecideRun::target() confirm=Confirm::by_field("choice", question)>
            {fields}
            <input name="note" aria-label="Note" placeholder="A note (optional)" maxlength="1000" />
            <p class="actions">{buttons}</p>
        </Post>
    }
    .into_any()
}

fn finishing(run: &RunId, workflow: &Workflow, step: &Step) -> AnyView {
    let option = |Branch { to, when }| view! { <option value=to>{when}</option> };
    let options: Vec<_> = Branch::all_from(workflow, &step.id).into_iter().map(option).collect();
    let branch = (!options.is_empty()).then(|| {
        view! { <label>"Which holds?" <select name="branch">{options} <option value="none">"None of these"</option></select></label> }
    });
    let (fields, id) =
        ([hidden("run", run), hidden("step", &step.id), hidden("attempt", step.attempt)], step.id.clone());
    let (skipped, skipping) =
        ([hidden("run", run), hidden("step", &step.id), hidden("choice", Action::Decline)], before_skipping(&step.id));
    // A step that failed can be tried again.
    let question = move |outcome: &str| {
        (outcome == "completed").then(|| format!("Sign off the step `{id}`? This cannot be undone."))
    };
    view! {
        <Post to=FinishStep::target() confirm=Confirm::by_field("outcome", question)>
            {fields}
            <textarea name="summary" rows="3" aria-label="Handoff" placeholder="What the next step should know" maxlength="4000"></textarea>
            {branch}
            <p class="actions">
                <button class="button primary" name="outcome" value="completed">"Finish"</button>
                <button class="button" name="outcome" value="failed">"Mark as failed"</button>
            </p>
        </Post>
        <Post to=DecideRun::target() confirm=skipping>{skipped} <button class="link quiet">"Skip this step"</button></Post>
    }
    .into_any()
}
