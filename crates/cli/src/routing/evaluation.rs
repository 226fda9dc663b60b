//! `skilltree eval`.

use std::path::Path;

use skilltree_model::{Error, Evaluation, LabelledTask, Result, ScopeFilter, Scores, count_of, grouped, shorten};

use crate::Output;
use crate::backend::Local;
use crate::embedding::embed_or_warn;
use crate::progress::Progress;
use crate::render::{paragraphs, table};

const MISSES_SHOWN: usize = 20;

pub async fn run(local: &Local, file: &Path, scope: ScopeFilter, with_jev: bool, output: Output) -> Result<()> {
    let tasks = read(file)?;
    embed_or_warn(local).await;
    let bar = Progress::new();
    let result = local.owner.tuning.evaluate(tasks, scope, with_jev, &|progress| bar.update(progress)).await?;
    drop(bar);
    output.show(&result, render)
}

fn read(file: &Path) -> Result<Vec<LabelledTask>> {
    const FORM: &str =
        r#"write one task on each line, as in {"query": "fix the build", "expected": ["trace-failing-build"]}"#;
    let bytes = std::fs::read(file).map_err(|cause| Error::file(file, cause))?;
    let text = skilltree_library::decode(&bytes)
        .map_err(|_| Error::invalid(format!("{} is not UTF-8", file.display()), "save it as UTF-8"))?;
    let refuse = |cause: String| Error::invalid(format!("{}: {cause}", file.display()), FORM);
    let tasks = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter::<LabelledTask>();
    let tasks: Vec<_> = tasks.collect::<Result<_, _>>().map_err(|cause| refuse(cause.to_string()))?;
    match tasks.iter().position(|task| task.query.trim().is_empty()) {
        Some(place) => Err(refuse(format!("task {} has an empty query", place + 1))),
        None if tasks.is_empty() => Err(refuse("it has no tasks".to_owned())),
        None => Ok(tasks),
    }
}

fn render(result: &Evaluation) -> String {
    let heading =
        format!("Routed among {} by {}. Shares are in percent.", count_of(result.skills, "skill"), result.method);
    let sets = || {
        result
            .sets
            .iter()
            .filter(|_| result.sets.len() > 1)
            .map(|(name, scores)| (name.as_str(), scores))
            .chain([("all", &result.overall)])
    };
    let answerable = sets().filter(|(_, scores)| scores.answerable > 0).map(|(name, it): (&str, &Scores)| {
        let [a, b, c, d, e] = [it.hit_at_1, it.hit_at_5, it.precision, it.coverage, it.wrongly_refused].map(figure);
        [name.to_owned(), grouped(it.answerable), a, b, c, d, e]
    });
    let no_fit = sets()
        .filter(|(_, scores)| scores.no_fit > 0)
        .map(|(name, it)| [name.to_owned(), grouped(it.no_fit), figure(it.no_fit_refused), figure(it.no_fit_matched)]);
    let bands = result.calibration.iter().map(|band| {
        [
            format!("from {:.0}", band.from * 100.0),
            grouped(band.tasks),
            figure(Some(band.stated)),
            figure(Some(band.right)),
        ]
    });
    let misses = result.misses.iter().take(MISSES_SHOWN).map(|miss| {
        let first = |ids: &[skilltree_model::SkillId]| ids.first().map_or("nothing".to_owned(), ToString::to_string);
        [
            shorten(&miss.query.replace(char::is_whitespace, " "), 60),
            first(&miss.expected),
            first(&miss.candidates),
            miss.status.to_string(),
        ]
    });
    let remark = |count: usize, text: &str| {
        if count > 0 { format!("{}: {text}", count_of(count, "more task")) } else { String::new() }
    };
    paragraphs([
        heading,
        headed(["answerable", "tasks", "hit@1", "hit@5", "matched is right", "matched", "refused"], answerable),
        headed(["no skill fits", "tasks", "refused", "matched"], no_fit),
        headed(["confidence", "tasks", "stated", "right"], bands),
        format!("Calibration error: {} points.", figure(result.calibration_error)),
        headed(["missed", "expected", "got", "status"], misses),
        remark(result.misses.len().saturating_sub(MISSES_SHOWN), "missed too. --json lists them all."),
        remark(result.unscored.len(), "not scored, since the library offers none of their expected skills."),
    ])
}

fn headed<const COLUMNS: usize>(heads: [&str; COLUMNS], rows: impl Iterator<Item = [String; COLUMNS]>) -> String {
    let mut rows = rows.peekable();
    if rows.peek().is_none() { String::new() } else { table([heads.map(str::to_owned)].into_iter().chain(rows)) }
}

fn figure(share: Option<f64>) -> String {
    share.map_or("-".to_owned(), |share| format!("{:.1}", share * 100.0))
}
