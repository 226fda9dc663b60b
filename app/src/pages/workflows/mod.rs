//! Workflows: the list, the designer, generation and runs.

use leptos::prelude::*;
use skilltree_model::SkillId;

#[component]
pub fn WorkflowsPage() -> impl IntoView {}

#[component]
pub fn DesignerPage() -> impl IntoView {}

#[component]
pub fn GeneratePage() -> impl IntoView {}

#[component]
pub fn RunPage() -> impl IntoView {}

#[component]
pub fn WorkflowsUsing(skill: SkillId) -> impl IntoView {}
