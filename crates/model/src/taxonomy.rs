//! The subjects that every library starts with, and a skill's place among them.

use serde::{Deserialize, Serialize};

/// The id of the category, and of its one branch, where skills without a place wait.
pub const UNFILED: &str = "unfiled";
/// The branch of a skill that names only its category.
pub const GENERAL: &str = "general";

/// A built-in category or branch.
#[derive(Clone, Copy, Debug)]
pub struct Subject {
    /// `build` for a category, `build/debugging` for a branch.
    pub id: &'static str,
    pub name: &'static str,
}

const fn subject(id: &'static str, name: &'static str) -> Subject {
    Subject { id, name }
}

pub const CATEGORIES: &[Subject] = &[
    subject("build", "Build"),
    subject("content", "Content"),
    subject("life", "Life"),
    subject("operate", "Operate"),
    subject("research", "Research"),
    subject("review", "Review"),
];

pub const BRANCHES: &[Subject] = &[
    subject("build/agents", "AI agents"),
    subject("build/apis", "APIs"),
    subject("build/architecture", "Software architecture"),
    subject("build/assistants", "Working with assistants"),
    subject("build/business-apps", "Business platforms"),
    subject("build/data-pipelines", "Data pipelines"),
    subject("build/databases", "Databases"),
    subject("build/datasets", "Training data"),
    subject("build/debugging", "Debugging"),
    subject("build/dotnet", ".NET and C#"),
    subject("build/embedded", "Devices and firmware"),
    subject("build/frontend", "Web front ends"),
    subject("build/git", "Git and GitHub"),
    subject("build/go", "Go"),
    subject("build/gpu", "GPU computing"),
    subject("build/integrations", "Integrations and SDKs"),
    subject("build/language-models", "Language model training"),
    subject("build/languages", "Languages and frameworks"),
    subject("build/mcp", "MCP servers"),
    subject("build/mobile", "Mobile and desktop apps"),
    subject("build/model-training", "Machine learning"),
    subject("build/performance", "Code performance"),
    subject("build/planning", "Specs and plans"),
    subject("build/prompts", "Prompts and skills"),
    subject("build/refactoring", "Refactoring and upgrades"),
    subject("build/robotics", "Robotics"),
    subject("build/search", "Search and retrieval"),
    subject("build/testing", "Testing"),
    subject("build/tooling", "Build tools and setup"),
    subject("build/vision", "Computer vision"),
    subject("build/websites", "Websites and CMS"),
    subject("content/3d", "Games and 3D"),
    subject("content/design", "Design and images"),
    subject("content/diagrams", "Diagrams"),
    subject("content/documentation", "Documentation"),
    subject("content/documents", "Documents and PDFs"),
    subject("content/marketing", "Marketing"),
    subject("content/media", "Audio and video"),
    subject("content/presentations", "Presentations"),
    subject("content/seo", "SEO"),
    subject("content/spreadsheets", "Spreadsheets and forms"),
    subject("content/writing", "Writing and editing"),
    subject("life/calendar", "Calendar and meetings"),
    subject("life/career", "Career"),
    subject("life/email", "Email and chat"),
    subject("life/family", "Family and friends"),
    subject("life/food", "Food and cooking"),
    subject("life/health", "Health and fitness"),
    subject("life/hobbies", "Hobbies and leisure"),
    subject("life/home", "Home and garden"),
    subject("life/learning", "Learning and teaching"),
    subject("life/money", "Personal money"),
    subject("life/productivity", "Tasks and notes"),
    subject("life/shopping", "Shopping"),
    subject("life/travel", "Travel"),
    subject("operate/access", "Identity and access"),
    subject("operate/agents", "Agent platforms"),
    subject("operate/alerts", "Alerts and SLOs"),
    subject("operate/cloud", "Cloud infrastructure"),
    subject("operate/containers", "Containers and clusters"),
    subject("operate/costs", "Cloud costs"),
    subject("operate/customers", "Sales and support"),
    subject("operate/deployment", "Deployment and CI"),
    subject("operate/finance", "Finance and accounting"),
    subject("operate/incidents", "Incidents and reliability"),
    subject("operate/model-serving", "Model serving"),
    subject("operate/monitoring", "Monitoring"),
    subject("operate/networking", "Networking"),
    subject("operate/people", "Hiring and people"),
    subject("operate/projects", "Projects and operations"),
    subject("operate/servers", "Servers and IT"),
    subject("operate/storage", "Storage and backups"),
    subject("research/analytics", "Charts and analytics"),
    subject("research/data-analysis", "Data analysis"),
    subject("research/engineering", "Maths and engineering"),
    subject("research/life-sciences", "Biology and chemistry"),
    subject("research/literature", "Literature and papers"),
    subject("research/medicine", "Medicine"),
    subject("research/physical-sciences", "Earth, space and physics"),
    subject("research/product", "Product and strategy"),
    subject("research/thinking", "Ideas and decisions"),
    subject("research/web", "Web research and browsing"),
    subject("review/accessibility", "Accessibility"),
    subject("review/ai-evaluation", "AI evaluation and safety"),
    subject("review/code-review", "Code review"),
    subject("review/legal", "Legal and compliance"),
    subject("review/quality", "Design and content review"),
    subject("review/security", "Security"),
];

/// A category and a branch within it, each by its id.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Placement {
    pub category: String,
    pub branch: String,
}

impl Placement {
    pub fn unfiled() -> Self {
        Self { category: UNFILED.to_owned(), branch: UNFILED.to_owned() }
    }

    /// The branch's id in the tree, as in `build/debugging`.
    pub fn branch_id(&self) -> String {
        format!("{}/{}", self.category, self.branch)
    }
}

/// The id for a category or branch as someone typed it. Letters of any script are kept.
pub fn subject_id(name: &str) -> Option<String> {
    let lower = name.to_lowercase();
    let words: Vec<&str> = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let id: String = words.join("-").chars().take(64).collect();
    match id.trim_end_matches('-') {
        "" => None,
        // The tree's own root has this id.
        crate::TreeNode::ROOT => Some("root-1".to_owned()),
        id => Some(id.to_owned()),
    }
}

/// How a typed category or branch reads in the tree: `e2e-testing` and `BigData` become `E2e testing` and `Big Data`.
pub fn subject_name(typed: &str) -> String {
    let typed = crate::shorten(typed.trim(), 64);
    let is_run_together = !typed.contains(' ') && typed.chars().count() > 8;
    let mut name = String::new();
    let mut previous: Option<char> = None;
    for c in typed.chars() {
        match previous {
            None => name.extend(c.to_uppercase()),
            Some(_) if matches!(c, '-' | '_') || c.is_control() => name.push(' '),
            Some(before) if is_run_together && before.is_lowercase() && c.is_uppercase() => name.extend([' ', c]),
            Some(_) => name.push(c),
        }
        previous = Some(c);
    }
    name
}

/// The name of a category or branch that nobody has named.
pub fn default_name(id: &str) -> String {
    built_in_name(id).map_or_else(|| subject_name(id.rsplit('/').next().unwrap_or(id)), str::to_owned)
}

pub fn built_in_ids<'a>() -> impl Iterator<Item = &'a str> {
    CATEGORIES.iter().chain(BRANCHES).map(|subject| subject.id)
}

/// The name of a built-in category or branch.
pub fn built_in_name(id: &str) -> Option<&'static str> {
    CATEGORIES.iter().chain(BRANCHES).find(|subject| subject.id == id).map(|subject| subject.name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_subjects_get_an_id_and_a_readable_name() {
        for (typed, id, name) in [
            ("home-lab", "home-lab", "Home lab"),
            ("DevOps", "devops", "DevOps"),
            ("BigDataAndAnalytics", "bigdataandanalytics", "Big Data And Analytics"),
            ("CI / CD", "ci-cd", "CI / CD"),
            ("写作", "写作", "写作"),
        ] {
            assert_eq!((subject_id(typed).unwrap().as_str(), subject_name(typed).as_str()), (id, name));
        }
        assert_eq!(subject_id(" / "), None);
    }
}
