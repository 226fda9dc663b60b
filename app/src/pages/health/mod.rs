//! What is wrong with the library.

use leptos::prelude::*;
use skilltree_model::SkillId;

#[component]
pub fn HealthPage() -> impl IntoView {}

#[component]
pub fn SkillHealth(skill: SkillId) -> impl IntoView {}

#[component]
pub fn SimilarSkills(skill: SkillId) -> impl IntoView {}
