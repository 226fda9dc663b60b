//! A copy of a skill whose files are staged.

use std::sync::Arc;

use skilltree_bundle::{Bundle, Curation, ExportedState};
use skilltree_model::{FileInfo, Placement, Provenance, RevisionId, Scope, SkillState};

use crate::core::guess_placement;
use crate::core::store::sources::SourceVersion;
use crate::export::{SkillOrigin, layout};

pub(crate) struct Found {
    pub(super) offer: SourceVersion,
    pub(super) guess: Option<Placement>,
    pub(super) description: String,
    pub(super) version: Option<String>,
    pub(super) model_may_invoke: bool,
    pub(super) is_command: bool,
    pub(super) is_workflow: bool,
    pub(super) origin: String,
    pub(super) provenance: Provenance,
    pub(super) rules: Arc<SourceRules>,
    pub(super) standing: Option<Box<ExportedState>>,
    /// Its earlier revisions that an export's workflows pin.
    pub(super) pinned: Vec<RevisionId>,
    /// Present if the library is being recovered from its own export.
    pub(super) tie: Option<Box<SkillOrigin>>,
    /// The origins of the copies that it outranked.
    pub(super) outranked: Vec<String>,
    /// Kept only where it may differ from a skill in the library, to say how.
    pub(super) files: Option<Vec<FileInfo>>,
}

/// What holds for every copy from one source.
#[derive(Clone, Debug, Default)]
pub(crate) struct SourceRules {
    pub source: String,
    /// Copies compete only with those that have the same one.
    pub contest: String,
    /// Whether the source is a manifest, which has chosen among the copies itself.
    pub is_curated: bool,
    /// Whether it is being read again, and was not asked for by name.
    pub is_update: bool,
    /// Whether a lock file asked for its revision, which may be an old one.
    pub is_locked: bool,
    /// What a new skill gets.
    pub scope: Option<Scope>,
    pub project: Option<String>,
}

impl Found {
    /// What the source says of a skill outranks its frontmatter, except on who wrote it.
    ///
    /// `filed` is where these very files were filed before, which saves guessing again.
    pub fn new(mut rules: Arc<SourceRules>, bundle: Bundle, curation: Curation, filed: Option<Placement>) -> Self {
        let guess = filed.or_else(|| guess_placement(&bundle.header, &bundle.instructions()));
        let Bundle { id, header, revision, origin, .. } = bundle;
        let Curation { category, branch, scope, routing_notes, mut provenance, standing } = curation;
        if let (None, Some(project)) = (&rules.project, standing.as_ref().and_then(|it| it.project.clone())) {
            Arc::make_mut(&mut rules).project = Some(project);
        }
        // An export says where each skill stands, even if that is nowhere yet.
        let guess = guess.filter(|_| standing.is_none());
        provenance.author = header.author.or(provenance.author);
        provenance.license = header.license.or(provenance.license);
        let (category, branch) = match category {
            Some(category) => (Some(category), branch),
            None => (header.category, branch.or(header.branch)),
        };
        let scope = scope.or(header.scope);
        let exported_as = match layout::is_held(provenance.copy.as_ref().unwrap_or(&origin)) {
            true => Some(SkillState::Held),
            false => standing.as_ref().map(|standing| standing.state.unwrap_or(SkillState::Active)),
        };
        Self {
            offer: SourceVersion {
                revision,
                name: id,
                title: header.title,
                category,
                branch,
                scope,
                routing_notes,
                exported_as,
            },
            guess,
            description: header.description,
            version: header.version,
            model_may_invoke: header.model_may_invoke,
            is_command: false,
            is_workflow: false,
            origin,
            provenance,
            rules,
            standing,
            pinned: Vec::new(),
            tie: None,
            outranked: Vec::new(),
            files: None,
        }
    }
}
