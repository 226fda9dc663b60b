//! The tools that load a skill. They answer a model in few words, and a program in full.

use serde::Serialize;
use serde_json::{Value, json};
use skilltree_library::{Caller, Library};
use skilltree_model::operations::{Cursor, FilePage, FindUnserved, GetSkill, GetSkillFile, RouteQuery};
use skilltree_model::{Candidate, Detail, Error, Result, Route, RouteStatus, Skill, SkillRef, shorten};

use super::handler::Handler;
use crate::handoff::{FileLocation, FullSkill, LoadedSkill};
use crate::paging::{LARGEST_PAGE_BYTES, escaped_length, file_page, fitting_text, to_json, truncate_to_fit};
use crate::replies::ToolReply;
use crate::session::Session;

/// Enough to tell a skill's revisions apart for good.
const REVISION_DIGITS: usize = 12;
const DESCRIPTION_CHARS: usize = 100;
/// Beside a match, the others are only a way out.
const RUNNERS_UP: usize = 3;
/// What the short JSON may take before the list of files is cut.
const BRIEF_BYTES: usize = 760;
const MOST_CASE_MISMATCHES: usize = 3;
/// A longer line is cut, so that a page is never larger than its client takes.
const LONGEST_LINE_BYTES: usize = 2_000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct BriefSkill<'a> {
    id: &'a str,
    revision: &'a str,
    #[serde(flatten)]
    location: &'a FileLocation,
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

impl Handler for RouteQuery {
    async fn run(self, library: &Library, caller: &Caller) -> Result<Route> {
        library.routing.route(caller, &self.into()).await
    }

    async fn reply(self, session: &Session) -> Result<ToolReply> {
        let Session { library, caller, .. } = session;
        let (load, detail, route) = (self.load, self.detail, self.run(library, caller).await?);
        let skill = match route.selected_skill.clone().filter(|_| load) {
            Some(id) => Some(LoadedSkill::hand_off(&id.into(), session).await?),
            None => None,
        };
        let mut answer = route_reply(route, detail, skill.as_ref().is_some_and(|it| !it.skill.summary.is_workflow));
        let Some(skill) = skill else { return Ok(ToolReply::of(&answer)) };
        let (skill, reply) = skill_reply(session, skill, detail, Cursor(0), to_json(&answer).len())?;
        answer["skill"] = skill;
        Ok(ToolReply { json: to_json(&answer), ..reply })
    }
}

impl Handler for GetSkill {
    async fn run(self, library: &Library, caller: &Caller) -> Result<Skill> {
        let wanted = skill_ref(library, caller, &self.id, self.revision).await?;
        match self.cursor {
            Cursor(0) => library.skills.hand_off(caller, &wanted).await,
            _ => library.skills.show(caller, &wanted).await,
        }
    }

    async fn reply(self, session: &Session) -> Result<ToolReply> {
        let Session { library, caller, .. } = session;
        let wanted = skill_ref(library, caller, &self.id, self.revision).await?;
        let loaded = match self.cursor {
            Cursor(0) => LoadedSkill::hand_off(&wanted, session).await?,
            _ => LoadedSkill::deliver(library.skills.show(caller, &wanted).await?, session).await,
        };
        let (skill, reply) = skill_reply(session, loaded, self.detail, self.cursor, 0)?;
        Ok(ToolReply { json: to_json(&skill), ..reply })
    }
}

impl Handler for GetSkillFile {
    async fn run(self, library: &Library, caller: &Caller) -> Result<FilePage> {
        let wanted = skill_ref(library, caller, &self.id, self.revision).await?;
        let (wanted, path) = library.loading.file_written_as(caller, &wanted, self.path.trim()).await?;
        let page_bytes = self.page_bytes.min(LARGEST_PAGE_BYTES);
        let range = self.offset..self.offset.saturating_add(page_bytes as u64);
        let (file, bytes) = library.loading.read_file_or_near_miss(caller, &wanted, &path, range).await?;
        Ok(file_page(file, self.offset, &bytes, page_bytes))
    }

    async fn reply(self, Session { library, caller, page_bytes, .. }: &Session) -> Result<ToolReply> {
        Ok(ToolReply::of(&Self { page_bytes: *page_bytes, ..self }.run(library, caller).await?))
    }
}

impl Handler for FindUnserved {
    async fn run(self, library: &Library, caller: &Caller) -> Result<Vec<SkillRef>> {
        if self.skills.len() > Self::MOST_SKILLS {
            return Err(Error::too_large("the list of skills", Self::MOST_SKILLS.to_string()));
        }
        library.loading.unserved(caller, self.skills).await
    }
}

async fn skill_ref(library: &Library, caller: &Caller, id: &str, revision: Option<String>) -> Result<SkillRef> {
    let wanted = library.loading.skill_written_as(caller, id).await?;
    Ok(SkillRef { revision: revision.or(wanted.revision), id: wanted.id })
}

/// A skill's JSON, and the rest of its reply. `taken` bytes of the page are spent already.
///
/// The cursor counts files in a full reply, and bytes of the instructions in a brief one.
fn skill_reply(
    session: &Session,
    loaded: LoadedSkill,
    detail: Detail,
    cursor: Cursor,
    taken: usize,
) -> Result<(Value, ToolReply)> {
    let room = session.page_bytes.saturating_sub(taken);
    let (json, text) = if detail == Detail::Full {
        (json!(FullSkill::new(loaded.skill, loaded.location, cursor, room)), None)
    } else {
        let (text, next) = page_of_instructions(&loaded, cursor.0, room.saturating_sub(BRIEF_BYTES))?;
        (json!(brief_skill(&loaded, cursor.0, next, BRIEF_BYTES.saturating_sub(taken / 2))), Some(text))
    };
    Ok((json, ToolReply { json: String::new(), text, layout: loaded.layout }))
}

/// A route as a model gets it. `has_instructions` says whether the reply goes on with those of its skill.
pub fn route_reply(mut route: Route, detail: Detail, has_instructions: bool) -> Value {
    if let Some(id) = route.selected_skill.as_ref().filter(|_| has_instructions) {
        let place = if detail == Detail::Full { "in `skill`" } else { "below" };
        route.message = format!("{id} fits this task. Follow the instructions {place}.");
    }
    if detail == Detail::Full { json!(route) } else { brief_route(&route) }
}

fn brief_route(route: &Route) -> Value {
    let must_choose = route.status == RouteStatus::NeedsClarification && route.ask_in.is_none();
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

fn brief_skill(loaded: &LoadedSkill, cursor: usize, next: Option<usize>, room: usize) -> BriefSkill<'_> {
    let LoadedSkill { skill, location, .. } = loaded;
    let revision = &skill.summary.revision.as_str()[..REVISION_DIGITS];
    let others = skill.files.iter().filter(|file| cursor == 0 && !file.path.is_instructions());
    let mut files: Vec<&str> = others.map(|file| file.path.as_str()).collect();
    let mut notes = case_mismatches(&skill.instructions, &files);
    if let Some(next) = next {
        notes.push(format!("The instructions go on: call get_skill with this id and revision, and cursor {next}."));
    }
    if location.folder.is_none() && !files.is_empty() {
        let archive = "`archive` is a zip of the skill's folder, which ${CLAUDE_SKILL_DIR} means.";
        notes.extend(location.archive.as_ref().map(|_| archive.to_owned()));
        notes.push("get_skill_file reads one file.".to_owned());
    }
    let (id, note, next_cursor) = (skill.summary.id.as_str(), notes.join(" "), next.map(|next| next.to_string()));
    let brief = BriefSkill { id, revision, location, files: Vec::new(), more_files: None, note, next_cursor };
    let count = files.len();
    // Those nearest the top say most about what is there.
    files.sort_by_key(|path| (path.starts_with('.'), path.matches('/').count()));
    truncate_to_fit(&mut files, room.saturating_sub(to_json(&brief).len()));
    BriefSkill { more_files: Some(count - files.len()).filter(|more| *more > 0), files, ..brief }
}

/// Says which files the instructions name in another letter case, since most disks tell those apart.
fn case_mismatches(instructions: &str, files: &[&str]) -> Vec<String> {
    if files.is_empty() {
        return Vec::new();
    }
    let is_in_path = |c: char| c.is_alphanumeric() || "-_./".contains(c);
    let with_dot = instructions.split_ascii_whitespace().filter(|word| word.contains('.'));
    let words = with_dot.flat_map(|word| word.split(|c| !is_in_path(c)));
    let mut notes = Vec::new();
    for word in words.map(|word| word.trim_start_matches("./").trim_matches(['.', '/'])).filter(|it| it.contains('.')) {
        let meant = files.iter().find(|file| file.eq_ignore_ascii_case(word)).filter(|_| !files.contains(&word));
        let note = meant.map(|file| format!("`{word}` is `{file}`."));
        notes.extend(note.filter(|note| !notes.contains(note) && notes.len() < MOST_CASE_MISMATCHES));
    }
    notes
}

/// Whole lines from `cursor` on, with their variables filled in, and the cursor of the rest.
fn page_of_instructions(loaded: &LoadedSkill, cursor: usize, room: usize) -> Result<(String, Option<usize>)> {
    let rest = loaded.instructions.get(cursor..).ok_or_else(|| {
        Error::invalid(
            format!("the instructions have no cursor {cursor}"),
            "start without one, and go on from each `nextCursor`",
        )
    })?;
    let cost = |text: &str| text.bytes().map(|byte| usize::from(escaped_length(byte))).sum::<usize>();
    if rest.len() <= room
        && let whole = loaded.fill_in_folders(rest)
        && fitting_text(&whole, room).len() == whole.len()
    {
        return Ok((whole, None));
    }
    let (mut page, mut used, mut left) = (String::new(), 0, rest);
    while !left.is_empty() {
        let stretch = fitting_text(left, LONGEST_LINE_BYTES);
        // A space is the next best place to cut, since no variable holds one.
        let end = stretch.find('\n').or_else(|| stretch.rfind(' ').filter(|_| stretch.len() < left.len()));
        let line = end.map_or(stretch, |end| &stretch[..=end]);
        let resolved = loaded.fill_in_folders(line);
        used += cost(&resolved);
        if used > room && !page.is_empty() {
            return Ok((page, Some(loaded.instructions.len() - left.len())));
        }
        page += &resolved;
        left = &left[line.len()..];
    }
    Ok((page, None))
}
