//! Finds the skill or the file that a model means, by the names that instructions use.

use std::ops::Range;

use skilltree_bundle::SharedFiles;
use skilltree_bundle::package::{outward_paths, uses_own_folder_as_root};
use skilltree_model::{BundlePath, Error, FileInfo, Result, Skill, SkillId, SkillRef, shorten, slug};

use super::Loading;
use crate::core::store::SkillRecord;
use crate::core::{Caller, Visibility};

const MOST_NEAR: usize = 3;

impl Loading {
    /// The skill that is written as `ID`, `ID@REV`, `plugin:skill`, `/name` or `$name`.
    pub async fn skill_written_as(&self, caller: &Caller, written: &str) -> Result<SkillRef> {
        let written = written.trim().trim_start_matches(['/', '$']);
        let Some((plugin, name)) = written.rsplit_once(':') else { return written.parse() };
        let found = self.skill_of_plugin(&caller.visibility, plugin, name).await?.ok_or_else(|| {
            let hint = format!("search for `{}` with list_skills", shorten(name, 80));
            Error::not_found(format!("skill `{}`", shorten(written, 160)), hint)
        })?;
        Ok(found.summary.id.into())
    }

    /// The skill and the file that a reference in a skill's instructions means, which may be a sibling's.
    pub async fn file_written_as(
        &self,
        caller: &Caller,
        wanted: &SkillRef,
        reference: &str,
    ) -> Result<(SkillRef, BundlePath)> {
        let from = BundlePath::instructions();
        let Some(outward) = outward_paths(&from, reference).into_iter().find(|it| it.span.start == 0) else {
            return Ok((wanted.clone(), self.skills.resolve_path(caller, wanted, reference).await?));
        };
        // A manifest may have given such a reference an alias.
        if let Ok(path) = self.skills.resolve_path(caller, wanted, reference).await
            && outward.ups.is_some()
        {
            return Ok((wanted.clone(), path));
        }
        let (record, skill) =
            (self.store.find(&caller.visibility, &wanted.id).await?, self.skills.show(caller, wanted).await?);
        if let Some(path) = SharedFiles::of(&skill.files).and_then(|shared| shared.resolve(&from, reference)) {
            return Ok((wanted.clone(), path));
        }
        if uses_own_folder_as_root(reference, &skill.files) {
            return Ok((wanted.clone(), outward.path.parse()?));
        }
        let rest = &reference[outward.span.end..];
        match self.resolve_outward(&caller.visibility, &record, &[outward]).await?.pop() {
            Some((_, it)) if it.inside.is_empty() => Ok((it.record.summary.id.into(), from)),
            Some((_, it)) => Ok((
                it.record.summary.id.into(),
                format!("{}{}", it.inside, rest.split('#').next().unwrap_or(rest)).parse()?,
            )),
            None => Err(Error::not_found(
                format!("file at `{}`, from `{wanted}`", shorten(reference, 200)),
                "if it is another skill's, look for that skill with list_skills",
            )),
        }
    }

    /// As [`Self::read_file`], but a failure names the files that come near the path.
    pub async fn read_file_or_near_miss(
        &self,
        caller: &Caller,
        wanted: &SkillRef,
        path: &BundlePath,
        range: Range<u64>,
    ) -> Result<(FileInfo, Vec<u8>)> {
        match self.skills.read_file(caller, wanted, path, range).await {
            Err(Error::NotFound { what, hint }) => {
                let files = self.skills.show(caller, wanted).await?.files;
                let near = near_misses(&files, path.as_str());
                Err(Error::not_found(
                    what,
                    if near.is_empty() { hint } else { format!("use `{}`", near.join("` or `")) },
                ))
            }
            read => read,
        }
    }

    /// A skill's instructions for an agent that unpacks its archive, in which the shared files lie inside the skill.
    pub async fn instructions_for_archive(&self, caller: &Caller, skill: &Skill) -> Result<String> {
        let record = self.record_of(caller, skill).await?;
        self.relinked(&caller.visibility, &record, &skill.files, &BundlePath::instructions(), &skill.instructions).await
    }

    /// The skill of that name in that plugin. One that came without its plugin counts too, but never another plugin's.
    pub(super) async fn skill_of_plugin(
        &self,
        visibility: &Visibility,
        plugin: &str,
        name: &str,
    ) -> Result<Option<SkillRecord>> {
        let (view, name) = (self.catalog.browsing(visibility).await?, SkillId::from_name(name));
        let mut unattributed = None;
        for skill in view.skills().iter().filter(|skill| Some(&skill.name) == name.as_ref()) {
            match self.plugin_of(skill).await? {
                Some(own) if slug(&own) == slug(plugin) => return Ok(Some(SkillRecord::clone(skill))),
                Some(_) => {}
                None => unattributed = unattributed.or(Some(SkillRecord::clone(skill))),
            }
        }
        Ok(unattributed)
    }

    pub(super) async fn plugin_of(&self, skill: &SkillRecord) -> Result<Option<String>> {
        Ok(self.store.lineage(skill.key).await?.and_then(|lineage| lineage.provenance.plugin))
    }
}

/// The paths that differ from this one only in case, folder, ending or punctuation, nearest first.
fn near_misses<'a>(files: &'a [FileInfo], path: &str) -> Vec<&'a str> {
    let name = |path: &str| path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let stem = |path: &str| {
        name(path).split('.').next().unwrap_or_default().replace(['-', '_', ' '], "").trim_end_matches('s').to_owned()
    };
    let likenesses: [&dyn Fn(&str) -> String; 3] = [&str::to_lowercase, &name, &stem];
    let paths = || files.iter().map(|file| file.path.as_str());
    let near = likenesses
        .iter()
        .map(|like| paths().filter(|other| like(other) == like(path)).take(MOST_NEAR).collect::<Vec<_>>());
    near.into_iter().find(|near| !near.is_empty()).unwrap_or_default()
}
