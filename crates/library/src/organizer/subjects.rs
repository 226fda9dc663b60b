//! Adding, renaming and removing categories and branches. Skills and grants hold ids, and an id never changes.

use std::collections::{BTreeMap, BTreeSet};

use skilltree_model::{Error, NamedSubject, Result, ScopeFilter, shorten, taxonomy};

use super::Organizer;
use crate::core::store::{Reader, change};
use crate::core::{Purpose, TypedPlacement, Visibility};
use crate::text::one_line;

const NAME_CHARS: usize = 64;

/// The name of each category and branch that is built in or was ever used, by id.
pub(super) struct KnownSubjects(BTreeMap<String, String>);

impl Organizer {
    /// Every category and branch that a skill can be moved to without adding one, in order of id.
    pub async fn subjects(&self) -> Result<Vec<NamedSubject>> {
        let (known, shown) = (known_subjects(&self.store).await?, self.shown_subjects(&self.store).await?);
        let offered = known.0.into_iter().filter(|(id, _)| shown.contains(id) || taxonomy::built_in_name(id).is_some());
        Ok(offered.map(|(id, name)| NamedSubject { id, name }).collect())
    }

    /// Adds a category, or a branch to a category, which is added too if it is new.
    pub async fn add_subject(&self, category: &str, branch: Option<&str>) -> Result<NamedSubject> {
        checked_name(category)?;
        let name = checked_name(branch.unwrap_or(category))?;
        let write = self.store.write(&self.owner).await?;
        let known = known_subjects(&write).await?;
        let TypedPlacement { placement, subjects } = known.placement(category, branch)?;
        let id = if branch.is_some() { placement.branch_id() } else { placement.category.clone() };
        if placement.category == taxonomy::UNFILED {
            return Err(Error::invalid("Unfiled is where skills without a place wait", "choose another category"));
        }
        if self.shown_subjects(&write).await?.contains(&id) {
            return Err(known.taken(&id));
        }
        // It may have had another name when it was last in the tree.
        let name = match subjects.iter().find(|(added, _)| *added == id) {
            _ if known.0.get(&id).is_some_and(|old| old.eq_ignore_ascii_case(&name)) => known.0[&id].clone(),
            Some(_) => name,
            None => taxonomy::default_name(&id),
        };
        write.add_subjects(subjects.into_iter().filter(|(id, _)| *id == placement.category).collect()).await?;
        write.name_subject(&id, &name).await?;
        write.keep_subject(&id, true).await?;
        write.record(None, change("Added", format!("{id} to the tree"))).await?;
        write.commit().await?;
        Ok(NamedSubject { id, name })
    }

    /// Changes what a category or branch is called. No import changes it back.
    pub async fn rename_subject(&self, place: &str, name: &str) -> Result<NamedSubject> {
        let name = checked_name(name)?;
        let write = self.store.write(&self.owner).await?;
        let (known, shown) = (known_subjects(&write).await?, self.shown_subjects(&write).await?);
        let id = known.at(place)?;
        if let Some(other) = known.named(parent(id), &name).find(|other| *other != id && shown.contains(*other)) {
            return Err(known.taken(other));
        }
        write.name_subject(id, &name).await?;
        write.record(None, change("Renamed", format!("{id} to “{name}”"))).await?;
        write.commit().await?;
        Ok(NamedSubject { id: id.to_owned(), name })
    }

    /// Takes an empty category or branch out of the tree. Profiles that grant it go on doing so.
    pub async fn remove_subject(&self, place: &str) -> Result<NamedSubject> {
        let write = self.store.write(&self.owner).await?;
        let known = known_subjects(&write).await?;
        let id = known.at(place)?;
        if self.filled_subjects().await?.contains(id) {
            return Err(Error::invalid(format!("`{id}` still holds skills"), "move or archive them first"));
        }
        let mut kept = write.kept_subjects().await?;
        kept.retain(|kept| kept == id || parent(kept) == Some(id));
        if kept.is_empty() {
            return Err(no_subject(place));
        }
        for kept in kept {
            write.keep_subject(&kept, false).await?;
        }
        write.record(None, change("Removed", format!("{id} from the tree"))).await?;
        write.commit().await?;
        Ok(NamedSubject { id: id.to_owned(), name: known.0[id].clone() })
    }

    /// The ids of those that are in the owner's tree.
    async fn shown_subjects(&self, reader: &Reader) -> Result<BTreeSet<String>> {
        let mut shown = self.filled_subjects().await?;
        for id in reader.kept_subjects().await? {
            shown.extend(parent(&id).map(str::to_owned));
            shown.insert(id);
        }
        Ok(shown)
    }

    async fn filled_subjects(&self) -> Result<BTreeSet<String>> {
        let view = self.catalog.current().await?.view(&Visibility::All, ScopeFilter::All, Purpose::Browsing);
        Ok(view.branches().keys().flat_map(|place| [place.category.clone(), place.branch_id()]).collect())
    }
}

pub(super) async fn known_subjects(reader: &Reader) -> Result<KnownSubjects> {
    let unfiled = [taxonomy::UNFILED.to_owned(), skilltree_model::Placement::unfiled().branch_id()];
    let built_in = taxonomy::built_in_ids().map(str::to_owned).chain(unfiled);
    let built_in = built_in.map(|id| (id.clone(), taxonomy::default_name(&id)));
    Ok(KnownSubjects(built_in.chain(reader.subjects().await?).collect()))
}

impl KnownSubjects {
    /// The place that the owner means, by ids or by what the tree calls them now. Either part may be new.
    pub fn placement(&self, category: &str, branch: Option<&str>) -> Result<TypedPlacement> {
        let category_id = self.id_for(None, category).ok_or_else(|| {
            Error::invalid("the category has no letter or digit", "name a category and a branch, as in `build/testing`")
        })?;
        let branch_id = branch.and_then(|typed| self.id_for(Some(&category_id), typed));
        let mut typed = TypedPlacement::new(&category_id, branch_id.as_deref()).ok_or_else(|| no_subject(category))?;
        for (id, name) in &mut typed.subjects {
            let own = if parent(id).is_some() { branch.filter(|_| branch_id.is_some()) } else { Some(category) };
            own.inspect(|own| *name = taxonomy::subject_name(own));
        }
        Ok(typed)
    }

    /// The last part of the id that a name has or will get. Ids hold no signs, so `C#` after `C++` gets a number.
    fn id_for(&self, category: Option<&str>, typed: &str) -> Option<String> {
        if let Some(id) = self.find(category, typed) {
            return Some(last_part(id).to_owned());
        }
        let own = taxonomy::subject_id(typed)?;
        let numbered = (2..).map(|number| format!("{}-{number}", own.chars().take(60).collect::<String>()));
        std::iter::once(own.clone()).chain(numbered).find(|id| !self.0.contains_key(&whole_id(category, id)))
    }

    /// The id of the category or `category/branch` that the owner means.
    fn at(&self, place: &str) -> Result<&str> {
        let found = match place.split_once('/') {
            Some((category, branch)) => self.find(None, category).and_then(|id| self.find(Some(id), branch)),
            None => self.find(None, place),
        };
        found.ok_or_else(|| no_subject(place))
    }

    fn find(&self, category: Option<&str>, typed: &str) -> Option<&str> {
        let own = taxonomy::subject_id(typed)?;
        let by_id = self.0.get_key_value(&whole_id(category, &own));
        let by_id = by_id.filter(|(_, name)| own == typed || !differ_by_signs(name, typed)).map(|(id, _)| id.as_str());
        let by_name = self.named(category, typed).next();
        // Names can be swapped about, so what is spelled exactly as an id means that id.
        if own == typed { by_id.or(by_name) } else { by_name.or(by_id) }
    }

    /// The categories, or the branches of one, that have this name.
    fn named<'known>(
        &'known self,
        category: Option<&str>,
        name: &str,
    ) -> impl Iterator<Item = &'known str> + use<'known> {
        let (category, name) = (category.map(str::to_owned), name.trim().to_lowercase());
        let found =
            self.0.iter().filter(move |(id, own)| parent(id) == category.as_deref() && own.to_lowercase() == name);
        found.map(|(id, _)| id.as_str())
    }

    fn taken(&self, id: &str) -> Error {
        let name = self.0.get(id).map_or(id, String::as_str);
        Error::invalid(format!("the tree has “{name}” already, as `{id}`"), "choose another name, or move skills there")
    }
}

fn parent(id: &str) -> Option<&str> {
    id.split_once('/').map(|(category, _)| category)
}

fn whole_id(category: Option<&str>, own: &str) -> String {
    category.map_or_else(|| own.to_owned(), |category| format!("{category}/{own}"))
}

/// Whether only their signs tell two names apart, as with `C`, `C#` and `C++`.
fn differ_by_signs(one: &str, other: &str) -> bool {
    let signs = |name: &str| name.matches(['#', '+']).collect::<String>();
    taxonomy::subject_id(one) == taxonomy::subject_id(other) && signs(one) != signs(other)
}

fn last_part(id: &str) -> &str {
    id.rsplit('/').next().unwrap_or(id)
}

fn checked_name(typed: &str) -> Result<String> {
    let name = one_line(typed.trim(), "the name", NAME_CHARS)?;
    match taxonomy::subject_id(&name) {
        Some(_) => Ok(name),
        None => Err(Error::invalid("the name has no letter or digit", "give a name such as `Home lab`")),
    }
}

fn no_subject(place: &str) -> Error {
    Error::not_found(
        format!("category or branch `{}`", shorten(place, 140)),
        "use one from the tree, such as `build/testing`",
    )
}
