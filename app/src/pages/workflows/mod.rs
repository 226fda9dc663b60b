//! Workflows: the list, the designer, generation and runs.

mod designer;
mod drawing;
mod generate;
mod list;
mod run;

use skilltree_model::SkillId;

pub use self::designer::DesignerPage;
pub use self::generate::GeneratePage;
pub use self::list::WorkflowsPage;
pub use self::run::RunPage;

fn designer_link(name: &SkillId) -> String {
    format!("/workflows/{name}")
}

fn generate_link(name: &SkillId) -> String {
    format!("/workflows/{name}/generate")
}

fn runs_link(name: &SkillId) -> String {
    format!("/workflows?workflow={name}")
}
