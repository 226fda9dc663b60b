//! `route_query` and `get_skill`. They answer a model in few words, and a program in full.

use serde::Serialize;
use serde_json::{Value, json};
use skilltree_model::{Arguments, Candidate, Detail, Error, Result, Route, RouteRequest, RouteStatus, Skill, shorten};

use crate::handoff::{Handoff, Place};
use crate::paging::{SkillPage, escaped_length, fitting_text, keep_fitting, to_json};
use crate::replies::Reply;
use crate::tools::Tools;

/// Enough to tell a skill's revisions apart for good.
const REVISION_DIGITS: usize = 12;
const DESCRIPTION_CHARS: usize = 100;
/// Beside a match, the others are only a way out.
const RUNNERS_UP: usize = 3;
/// What the short JSON may take before the list of files is cut.
const BRIEF_BYTES: usize = 760;
const MOST_MISSPELT: usize = 3;
/// A longer line is cut, so that a page is never larger than its client takes.
const LONGEST_LINE_BYTES: usize = 2_000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct BriefSkill<'a> {
    id: &'a str,
    revision: &'a str,
    #[serde(flatten)]
    place: &'a Place,
    /// Those beside the instructions, as far as they fit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    more_files: Option<usize>,
    #[serde(skip_serializing_if = "String::is_empty")]
    note: String,
    /// Where the instructions go on.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

impl Tools<'_> {
    pub async fn route_query(&self, arguments: &Arguments) -> Result<Reply> {
        let request = RouteRequest { query: arguments.required("query")?, scope: arguments.or_default("scope")? };
        let (load, detail): (bool, Detail) = (arguments.or_default("load")?, arguments.or_default("detail")?);
        let mut route = self.library.route(&self.caller, &request).await?;
        let skill = match route.selected_skill.clone().filter(|_| load) {
            Some(id) => Some(self.library.hand_off(&self.caller, &id.into()).await?),
            None => None,
        };
        if let Some(skill) = skill.as_ref().filter(|skill| !skill.summary.is_workflow) {
            let place = if detail == Detail::Full { "in `skill`" } else { "below" };
            route.message = format!("{} fits this task. Follow the instructions {place}.", skill.summary.id);
        }
        let mut answer = if detail == Detail::Full { json!(route) } else { brief_route(&route) };
        let Some(skill) = skill else { return Ok(to_json(&answer).into()) };
        let (skill, reply) = self.load(skill, detail, 0, to_json(&answer).len()).await?;
        answer["skill"] = skill;
        Ok(Reply { json: to_json(&answer), ..reply })
    }

    pub async fn get_skill(&self, arguments: &Arguments) -> Result<Reply> {
        let (wanted, cursor) = (self.skill_ref(arguments).await?, arguments.or_default("cursor")?);
        let detail = arguments.or_default("detail")?;
        let skill = match cursor {
            0 => self.library.hand_off(&self.caller, &wanted).await?,
            _ => self.library.show(&self.caller, &wanted).await?,
        };
        let (skill, reply) = self.load(skill, detail, cursor, 0).await?;
        Ok(Reply { json: to_json(&skill), ..reply })
    }

    /// A skill's JSON, and the rest of its reply. `taken` bytes of the page are spent already.
    ///
    /// The cursor counts files in a full reply, and bytes of the instructions in a brief one.
    async fn load(&self, skill: Skill, detail: Detail, cursor: usize, taken: usize) -> Result<(Value, Reply)> {
        let (handoff, room) = (self.handoff(skill).await, self.page_bytes.saturating_sub(taken));
        if detail == Detail::Full {
            let page = SkillPage::new(handoff.skill, handoff.place, cursor, room);
            return Ok((json!(page), Reply { layout: handoff.layout, ..String::new().into() }));
        }
        let (text, next) = page_of_instructions(&handoff, cursor, room.saturating_sub(BRIEF_BYTES))?;
        let brief = json!(brief_skill(&handoff, cursor, next, BRIEF_BYTES.saturating_sub(taken / 2)));
        Ok((brief, Reply { json: String::new(), text: Some(text), layout: handoff.layout }))
    }
}

fn brief_route(route: &Route) -> Value {
    let must_choose = route.status == RouteStatus::NeedsClarification;
    let rounded = |probability: f64| (probability * 100.0).round() / 100.0;
    let candidate = |Candidate { id, description, probability, .. }: &Candidate| {
        let mut brief = json!({ "id": id, "probability": rounded(*probability) });
        if must_choose {
            brief["description"] = shorten(description, DESCRIPTION_CHARS).into();
        }
        brief
    };
    let shown = if must_choose { Route::CANDIDATES } else { RUNNERS_UP };
    json!({
        "status": route.status,
        "selectedSkill": route.selected_skill,
        "confidence": rounded(route.confidence),
        "provider": route.provider,
        "candidates": route.candidates.iter().take(shown).map(candidate).collect::<Vec<_>>(),
        "message": if must_choose { "If one clearly fits, load it with get_skill; otherwise ask the user." } else { &route.message },
    })
}

fn brief_skill(handoff: &Handoff, cursor: usize, next: Option<usize>, room: usize) -> BriefSkill<'_> {
    let Handoff { skill, place, .. } = handoff;
    let revision = &skill.summary.revision.as_str()[..REVISION_DIGITS];
    let others = skill.files.iter().filter(|file| cursor == 0 && !file.path.is_instructions());
    let mut files: Vec<&str> = others.map(|file| file.path.as_str()).collect();
    let mut notes = misspelt(&skill.instructions, &files);
    if let Some(next) = next {
        notes.push(format!("The instructions go on: call get_skill with this id and revision, and cursor {next}."));
    }
    if place.folder.is_none() && !files.is_empty() {
        let archive = "`archive` is a zip of the skill's folder, which ${CLAUDE_SKILL_DIR} means.";
        notes.extend(place.archive.as_ref().map(|_| archive.to_owned()));
        notes.push("get_skill_file reads one file.".to_owned());
    }
    let (id, note, next_cursor) = (skill.summary.id.as_str(), notes.join(" "), next.map(|next| next.to_string()));
    let brief = BriefSkill { id, revision, place, files: Vec::new(), more_files: None, note, next_cursor };
    let count = files.len();
    // Those nearest the top say most about what is there.
    files.sort_by_key(|path| (path.starts_with('.'), path.matches('/').count()));
    keep_fitting(&mut files, room.saturating_sub(to_json(&brief).len()));
    BriefSkill { more_files: Some(count - files.len()).filter(|more| *more > 0), files, ..brief }
}

/// Says which files the instructions name in another letter case, since most disks tell those apart.
fn misspelt(instructions: &str, files: &[&str]) -> Vec<String> {
    let is_in_path = |c: char| c.is_alphanumeric() || "-_./".contains(c);
    let words =
        instructions.split(|c| !is_in_path(c)).map(|word| word.trim_start_matches("./").trim_matches(['.', '/']));
    let mut notes = Vec::new();
    for word in words.filter(|word| !files.is_empty() && word.contains('.')) {
        let meant = files.iter().find(|file| file.eq_ignore_ascii_case(word)).filter(|_| !files.contains(&word));
        let note = meant.map(|file| format!("`{word}` is `{file}`."));
        notes.extend(note.filter(|note| !notes.contains(note) && notes.len() < MOST_MISSPELT));
    }
    notes
}

/// Whole lines from `cursor` on, with their variables filled in, and the cursor of the rest.
fn page_of_instructions(handoff: &Handoff, cursor: usize, room: usize) -> Result<(String, Option<usize>)> {
    let rest = handoff.instructions.get(cursor..).ok_or_else(|| {
        Error::invalid(
            format!("the instructions have no cursor {cursor}"),
            "start without one, and go on from each `nextCursor`",
        )
    })?;
    let cost = |text: &str| text.bytes().map(|byte| usize::from(escaped_length(byte))).sum::<usize>();
    if rest.len() <= room
        && let whole = handoff.resolved(rest)
        && cost(&whole) <= room
    {
        return Ok((whole, None));
    }
    let (mut page, mut used, mut left) = (String::new(), 0, rest);
    while !left.is_empty() {
        let stretch = fitting_text(left, LONGEST_LINE_BYTES);
        // A space is the next best place to cut, since no variable holds one.
        let end = stretch.find('\n').or_else(|| stretch.rfind(' ').filter(|_| stretch.len() < left.len()));
        let line = end.map_or(stretch, |end| &stretch[..=end]);
        let resolved = handoff.resolved(line);
        used += cost(&resolved);
        if used > room && !page.is_empty() {
            return Ok((page, Some(handoff.instructions.len() - left.len())));
        }
        page += &resolved;
        left = &left[line.len()..];
    }
    Ok((page, None))
}
