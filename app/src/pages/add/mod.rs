//! Adding skills.

use leptos::prelude::*;
use skilltree_model::{Provenance, SkillId};

#[component]
pub fn AddPage() -> impl IntoView {}

/// On a skill's page: where it came from.
#[component]
pub fn ProvenanceSection(id: SkillId, provenance: Provenance) -> impl IntoView {
    let _ = (id, provenance);
}
