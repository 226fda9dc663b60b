//! The rules by which a name, or a skill's own text, becomes a place in the tree.

use skilltree_bundle::Header;
use skilltree_model::{Filing, Placement, SkillSummary, taxonomy};
use skilltree_router::Document;

/// A placement as someone typed it.
pub struct TypedPlacement {
    pub placement: Placement,
    /// The ids and names of its category and branch, where those are not built in.
    pub subjects: Vec<(String, String)>,
}

impl TypedPlacement {
    pub fn new(category: &str, branch: Option<&str>) -> Option<Self> {
        let category_id = taxonomy::subject_id(category)?;
        if category_id == taxonomy::UNFILED {
            return Some(Self { placement: Placement::unfiled(), subjects: Vec::new() });
        }
        let branch = branch.and_then(|name| Some((taxonomy::subject_id(name)?, name)));
        let (branch_id, branch) = branch.unwrap_or((taxonomy::GENERAL.to_owned(), taxonomy::GENERAL));
        let placement = Placement { category: category_id, branch: branch_id };
        let subjects = [(placement.category.clone(), category), (placement.branch_id(), branch)]
            .into_iter()
            .filter(|(id, _)| taxonomy::built_in_name(id).is_none())
            .map(|(id, name)| (id, taxonomy::subject_name(name)))
            .collect();
        Some(Self { placement, subjects })
    }
}

/// Where a skill's own text puts it.
pub struct FirstPlacement {
    pub typed: TypedPlacement,
    pub filing: Filing,
}

/// A provisional place by keywords, for a skill that declares none.
pub fn guess_placement(header: &Header, instructions: &str) -> Option<Placement> {
    let body = skilltree_bundle::split_frontmatter(instructions).1;
    let skill = Document { key: 0, name: &header.title, description: &header.description, notes: &header.hints, body };
    skilltree_router::file_by_words(&skill, None)
}

impl FirstPlacement {
    /// As declared; else as guessed; else among the unfiled.
    pub fn new(category: Option<&str>, branch: Option<&str>, guess: Option<Placement>) -> Self {
        let declared = category.and_then(|name| TypedPlacement::new(name, branch));
        if let Some(typed) = declared.filter(|typed| typed.placement != Placement::unfiled()) {
            let awaits_branch = branch.is_none() && taxonomy::built_in_name(&typed.placement.category).is_some();
            return Self { typed, filing: if awaits_branch { Filing::Provisional } else { Filing::Declared } };
        }
        let filing = if guess.is_some() { Filing::Provisional } else { Filing::Unfiled };
        Self {
            typed: TypedPlacement { placement: guess.unwrap_or_else(Placement::unfiled), subjects: Vec::new() },
            filing,
        }
    }

    /// Moves a skill that was revised, unless the owner placed it, or it was filed automatically and declares no other place.
    pub fn apply(&self, skill: &mut SkillSummary) {
        let placement = &self.typed.placement;
        let stays = match skill.filing {
            Filing::Owner => true,
            Filing::Automatic if self.filing == Filing::Declared || skill.category == taxonomy::UNFILED => false,
            Filing::Automatic => placement.branch != taxonomy::GENERAL || placement.category == skill.category,
            _ => false,
        };
        if !stays {
            skill.place(placement.clone(), self.filing);
        }
    }
}
