//! Asks the library for all that a skill's page shows.

use skilltree_model::{ActivityQuery, BundlePath, Conflict, FileInfo, Skill, SkillId, SkillRef};

use super::data::{Address, Content, OwnersPart, SkillData};
use crate::Visit;
use crate::components::{Changes, SubjectNames};
use crate::error::PageResult;
use crate::pages::health::reviewed;
use crate::server::{Markdown, highlight, is_picture};

/// A skill may have 20,000 files, which are listed only on request.
const LISTED_FILES: usize = 400;
const LISTED_REVISIONS: usize = 3;

pub async fn skill(visit: &Visit, address: Address) -> PageResult<SkillData> {
    let wanted = address.reference.parse::<SkillRef>()?;
    let (mut skill, id) = (visit.library.skills.show(&visit.caller, &wanted).await?, &wanted.id);
    let (file, content) = open_file(visit, &address, &skill).await?;
    let (is_current, file_count) = (wanted.revision.is_none(), skill.files.len());
    let is_listed = |(place, it): &(usize, FileInfo)| {
        address.lists_every_file || *place < LISTED_FILES || *it == file || it.path.is_instructions()
    };
    skill.files = skill.files.into_iter().enumerate().filter(is_listed).map(|(_, file)| file).collect();
    skill.instructions.clear();
    let is_owner = visit.caller.is_owner();
    let conflict = match skill.provenance.as_ref().and_then(|it| it.conflict.clone()).filter(|_| is_current && is_owner)
    {
        Some(conflict) => {
            let overlaps = Changes::of_conflicts(visit.host()?.imports.conflict_lines(&conflict.id).await?);
            Some((conflict.clone(), changes_in_source(visit, &conflict).await?, overlaps))
        }
        None => None,
    };
    let recent = ActivityQuery { skill: Some(id.clone()), limit: Some(4), ..ActivityQuery::default() };
    Ok(SkillData {
        skill,
        file_count,
        reference: address.reference,
        file,
        content,
        health: if is_current && is_owner { Some(reviewed(visit, id, None).await?) } else { None },
        conflict,
        owners: if is_owner { Some(owners_part(visit, id).await?) } else { None },
        workflows: visit
            .library
            .workflows
            .workflows_using(&visit.caller, id)
            .await?
            .into_iter()
            .map(|workflow| workflow.id)
            .collect(),
        history: visit
            .library
            .revisions
            .history(&visit.caller, id)
            .await?
            .entries
            .into_iter()
            .take(LISTED_REVISIONS)
            .collect(),
        names: SubjectNames::of(&visit.outline(Default::default()).await?),
        recent: visit.library.activity.activity(&visit.caller, &recent).await?.events,
    })
}

async fn owners_part(visit: &Visit, id: &SkillId) -> PageResult<OwnersPart> {
    let owner = visit.owner()?;
    Ok(OwnersPart {
        teaching: owner.tuning.teaching(Some(id)).await?,
        similar: owner.health.similar_skills(id).await?,
        usage: owner.usage.of_skill(id, &visit.native_use().await?).await?,
        places: owner.organizer.subjects().await?,
    })
}

async fn open_file(visit: &Visit, address: &Address, skill: &Skill) -> PageResult<(FileInfo, Content)> {
    let path: BundlePath = address.file.as_deref().unwrap_or("SKILL.md").parse()?;
    let (file, text) = visit.file_as_text(&address.reference.parse()?, &path).await?;
    let text = if path.is_instructions() { Some(skill.instructions.clone()) } else { text };
    let content = match text {
        Some(text) if path.is_markdown() && !address.as_source => {
            let aliases = skill.provenance.as_ref().map(|provenance| &provenance.path_aliases);
            let markdown = Markdown { skill: &address.reference, file: &path, files: &skill.files, aliases };
            Content::Rendered(markdown.render(skilltree_library::split_frontmatter(&text).1))
        }
        Some(text) if address.as_source || !is_picture(&path) => Content::Source(highlight::file(&text, &path)),
        _ if is_picture(&path) => Content::Picture,
        _ => Content::DownloadOnly,
    };
    Ok((file, content))
}

async fn changes_in_source(visit: &Visit, conflict: &Conflict) -> PageResult<Changes> {
    let (edit, source) = (conflict.edited_revision.as_str(), conflict.source_revision.as_str());
    visit.changes(visit.library.revisions.diff(&visit.caller, &conflict.id, Some(edit), Some(source)).await?).await
}
