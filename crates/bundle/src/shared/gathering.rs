//! Adds to a skill the files that it refers to outside its folder, and reports those that it cannot have.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};

use skilltree_model::{BundlePath, Result, file_name, limits, shorten};

use super::collection::Collection;
use super::mentions::{Mention, Start, may_mention, mentions};
use super::stored::{shared_path, stored_path};
use crate::exclusion::is_never_imported;
use crate::listing::Listing;
use crate::member::{Content, Member};
use crate::paths::{
    follow_path, has_extension, is_hidden, is_instructions, is_support_folder, is_within, join, parents,
};
use crate::privacy::RelativePath;
use crate::problem::problem;

const SCRIPT_ENDINGS: &[&str] = &["bash", "cjs", "js", "mjs", "pl", "ps1", "py", "rb", "sh", "ts", "zsh"];
/// Each skill of a plugin may take the same folder, so past this only the named files come.
const FOLDER_FILES: usize = 2_000;
const FOLDER_BYTES: u64 = 64 << 20;
/// How many paths one problem names.
const PATHS_NAMED: usize = 5;

const OUTSIDE: &str = "it is outside what was imported; import the whole plugin or collection";
const MISSING: &str = "there is no such file";
const EXCLUDED: &str = "hidden files, clutter and secrets are never shared";
const PRIVATE: &str = "it may be a private file; move it into the skill, or into a `shared` folder beside the skill";
const TOO_LARGE: &str = "it would take the skill past its limits";

impl Collection {
    /// A skill that has shared files already is a copy of a revision, and stays as it is.
    pub(crate) fn share(&self, listing: &mut Listing) -> Result<()> {
        if listing.entries.iter().any(|entry| shared_path(&entry.path).is_some()) {
            return Ok(());
        }
        let own = listing.entries.iter().filter(|entry| is_searched(entry.path.as_str(), entry.executable));
        let texts = own.map(|entry| Text {
            path: join(&self.place, entry.path.as_str()),
            content: entry.content.clone(),
            is_instructions: entry.path.is_instructions(),
        });
        let mut gathering = Gathering {
            collection: self,
            waiting: texts.collect(),
            listing,
            named: HashSet::new(),
            listed: HashSet::new(),
            taken: HashSet::new(),
            searched: HashSet::new(),
            lost: BTreeMap::new(),
        };
        while let Some(text) = gathering.waiting.pop_front() {
            gathering.search(&text)?;
        }
        gathering.report();
        Ok(())
    }
}

/// A file that may refer to others.
struct Text {
    path: String,
    content: Content,
    is_instructions: bool,
}

/// Its paths start at the root.
struct Gathering<'a> {
    collection: &'a Collection,
    listing: &'a mut Listing,
    waiting: VecDeque<Text>,
    named: HashSet<String>,
    /// The plugin's folders that were looked at as a whole.
    listed: HashSet<String>,
    taken: HashSet<String>,
    searched: HashSet<String>,
    /// The references that lead to no kept file, by the reason.
    lost: BTreeMap<&'static str, BTreeSet<String>>,
}

impl Gathering<'_> {
    fn search(&mut self, text: &Text) -> Result<()> {
        // A file that cannot be read is reported when it is hashed.
        let bytes = text.content.read_up_to(limits::SKILL_MD_BYTES).unwrap_or_default();
        let words = crate::decode(&bytes).unwrap_or_default();
        let is_markdown = has_extension(&text.path, "md");
        // In a shared file, every link leads to another.
        if may_mention(&words) || !is_within(&text.path, &self.collection.place) {
            for mention in mentions(&words, is_markdown) {
                if let Err(reason) = self.follow(text, &mention)? {
                    self.lost.entry(reason).or_default().insert(mention.path);
                }
            }
        }
        Ok(())
    }

    /// Takes what a mention means, or says why that is lost.
    fn follow(&mut self, text: &Text, mention: &Mention) -> Result<Result<(), &'static str>> {
        let Collection { neighbours, place, command_folder, is_plugin } = self.collection;
        let folder = parents(&text.path).next_back().unwrap_or_default();
        let is_own = |path: &str| self.listing.entries.iter().any(|entry| is_within(entry.path.as_str(), path));
        let starts = match mention.start {
            // A skill may be a plugin by itself.
            Start::Root if !is_plugin && is_own(mention.path.trim_end_matches('/')) => return Ok(Ok(())),
            Start::Root => vec![""],
            Start::Skill => vec![place.as_str()],
            Start::File if text.is_instructions => command_folder.as_deref().into_iter().chain([folder]).collect(),
            Start::File => vec![folder],
        };
        let targets: Vec<(usize, String)> = starts.into_iter().map(|start| follow_path(start, &mention.path)).collect();
        let inside = || targets.iter().filter(|(ups, _)| *ups == 0).map(|(_, path)| path);
        let is_around = |path: &String| is_within(path, place) || is_within(place, path);
        if inside().any(|path| is_around(path) || self.is_in_another_skill(path))
            && (mention.start != Start::Root || !place.is_empty())
        {
            return Ok(Ok(()));
        }
        // A script names a module without its ending, so its folder is enough to go by.
        let is_loose = *is_plugin && !has_extension(&text.path, "md");
        let exists = |path: &&String| {
            path.parse::<BundlePath>().is_ok()
                && (neighbours.has(path) || (is_loose && neighbours.has(&self.top_folder(path))))
        };
        match inside().find(exists).filter(|_| !place.is_empty()) {
            Some(path) => self.take(path),
            None if !is_meant(text, mention) => Ok(Ok(())),
            None if inside().next().is_some() && !place.is_empty() => Ok(Err(MISSING)),
            None => Ok(Err(OUTSIDE)),
        }
    }

    fn is_in_another_skill(&self, path: &str) -> bool {
        let Collection { neighbours, place, .. } = self.collection;
        parents(path).chain([path]).any(|folder| !is_within(place, folder) && neighbours.is_skill(folder))
    }

    /// The outermost folder that holds this path but not the skill, else the path itself.
    fn top_folder(&self, path: &str) -> String {
        let relative = RelativePath::new("", &self.collection.place, path);
        join(relative.common_folder, relative.first_step())
    }

    fn take(&mut self, path: &str) -> Result<Result<(), &'static str>> {
        let rest = RelativePath::new("", &self.collection.place, path).rest;
        if is_never_imported(rest) || !self.collection.may_take(path) {
            let is_excluded = is_never_imported(rest) || rest.split('/').any(is_hidden);
            return Ok(Err(if is_excluded { EXCLUDED } else { PRIVATE }));
        }
        if !self.named.insert(path.to_owned()) {
            return Ok(Ok(()));
        }
        // Scripts load their neighbours, so a plugin gives the whole folder.
        let folder = self.top_folder(path);
        if self.collection.is_plugin && folder != path && self.listed.insert(folder.clone()) {
            let is_small_enough = |files: &Vec<Member>| {
                files.len() <= FOLDER_FILES && files.iter().map(|file| file.bytes).sum::<u64>() <= FOLDER_BYTES
            };
            match self.new_files(&folder).filter(is_small_enough) {
                Some(files) => self.add(&files)?,
                None => _ = self.lost.entry(TOO_LARGE).or_default().insert(format!("the rest of {folder}")),
            }
        }
        if !self.collection.neighbours.has(path) {
            return Ok(Ok(()));
        }
        let Some(files) = self.new_files(path) else { return Ok(Err(TOO_LARGE)) };
        self.add(&files)?;
        for file in self.files(path).iter().flatten().filter(|file| has_extension(&file.name, "md")) {
            self.queue(file);
        }
        Ok(Ok(()))
    }

    fn files(&self, path: &str) -> Option<Vec<Member>> {
        let mut files = self.collection.neighbours.files(path, &|target| self.collection.may_take(target))?;
        files.retain(|file| self.collection.is_plugin || !file.name[path.len()..].split('/').any(is_hidden));
        Some(files)
    }

    /// Nothing if there is no room for them.
    fn new_files(&self, path: &str) -> Option<Vec<Member>> {
        let mut files = self.files(path)?;
        files.retain(|file| !self.taken.contains(&file.name));
        self.listing.has_room_for(&files).then_some(files)
    }

    fn add(&mut self, files: &[Member]) -> Result<()> {
        let depth = self.collection.place.split('/').count();
        for file in files {
            self.taken.insert(file.name.clone());
            let path = stored_path(depth, &file.name);
            if file.content.as_ref().is_ok_and(|content| content.open().is_err()) {
                self.listing.leave_out(&path, "it cannot be read");
                continue;
            }
            self.listing.add_member(&path, file)?;
            // A document is followed only if it was named, or one link to a README would bring the whole plugin.
            if !has_extension(&file.name, "md") {
                self.queue(file);
            }
        }
        Ok(())
    }

    fn queue(&mut self, file: &Member) {
        if let Ok(content) = &file.content
            && is_searched(&file.name, file.executable)
            && !is_never_imported(&file.name)
            && self.searched.insert(file.name.clone())
        {
            self.waiting.push_back(Text { path: file.name.clone(), content: content.clone(), is_instructions: false });
        }
    }

    fn report(self) {
        for (reason, paths) in self.lost {
            let mut named: Vec<String> =
                paths.iter().take(PATHS_NAMED).map(|path| format!("`{}`", shorten(path, 120))).collect();
            named.extend((paths.len() > PATHS_NAMED).then(|| format!("{} more", paths.len() - PATHS_NAMED)));
            let message = format!("referred to but not kept: {}: {reason}", named.join(", "));
            self.listing.problems.push(problem(&self.listing.origin, &message));
        }
    }
}

fn is_searched(path: &str, is_executable: bool) -> bool {
    is_executable || has_extension(path, "md") || SCRIPT_ENDINGS.iter().any(|ending| has_extension(path, ending))
}

/// Whether a mention that leads to nothing was meant for a file of the plugin or collection, and so is worth reporting.
fn is_meant(text: &Text, mention: &Mention) -> bool {
    let (_, path) = follow_path("", &mention.path);
    let (first, last) = (path.split('/').next().unwrap_or_default(), file_name(&path));
    let is_material =
        has_extension(last, "md") || (last.contains('.') && (is_support_folder(first) || first.contains("shared")));
    // Another skill may well be in the library, whatever source it came from.
    !path.is_empty() && !is_instructions(last) && (mention.is_certain || (text.is_instructions && is_material))
}
