//! The tools that list skills and activity.

use skilltree_library::{Caller, Library};
use skilltree_model::operations::{GetSkillTree, ListSkills};
use skilltree_model::{
    ActivityPage, ActivityQuery, AgentReport, Event, EventDetail, RecommendRequest, Recommendations, Result, SkillPage,
    SkillQuery, TreeNode, TreeQuery, shorten,
};

use super::handler::Handler;
use crate::paging::{Paged, truncate_to_fit};
use crate::replies::ToolReply;
use crate::session::Session;

const SEARCH_RESULTS: usize = 10;
/// More than fit on a page.
const MOST_SKILLS: usize = 150;
/// What a node of the tree may take.
const NODE_BYTES: usize = 200;
/// A task can be as long as a page.
const EVENT_TASK_CHARS: usize = 1_000;

impl Handler for RecommendRequest {
    async fn run(self, library: &Library, caller: &Caller) -> Result<Recommendations> {
        library.routing.recommend(caller, &self).await
    }
}

impl Handler for ListSkills {
    async fn run(self, library: &Library, caller: &Caller) -> Result<SkillPage> {
        let Self { query, scope, category, limit, cursor } = self;
        library.skills.list(caller, &SkillQuery { words: query, scope, category, offset: cursor.0, limit }).await
    }

    async fn reply(mut self, Session { library, caller, page_bytes, .. }: &Session) -> Result<ToolReply> {
        let (first, usual) = (self.cursor.0, if self.query.is_some() { SEARCH_RESULTS } else { MOST_SKILLS });
        self.limit = Some(self.limit.unwrap_or(usual).clamp(1, MOST_SKILLS));
        let mut page = self.run(library, caller).await?;
        truncate_to_fit(&mut page.skills, *page_bytes);
        let next = first.saturating_add(page.skills.len());
        Ok(ToolReply::of(&Paged { next_cursor: (next < page.total).then(|| next.to_string()), page }))
    }
}

impl Handler for GetSkillTree {
    async fn run(self, library: &Library, caller: &Caller) -> Result<TreeNode> {
        let Self { scope, node, cursor, depth, max_nodes } = self;
        library
            .skills
            .tree(caller, &TreeQuery { scope, node, depth, max_nodes, offset: cursor.0, ..Default::default() })
            .await
    }

    async fn reply(mut self, Session { library, caller, page_bytes, .. }: &Session) -> Result<ToolReply> {
        self.max_nodes = self.max_nodes.min(Some(page_bytes / NODE_BYTES));
        Ok(ToolReply::of(&self.run(library, caller).await?))
    }
}

impl Handler for ActivityQuery {
    async fn run(self, library: &Library, caller: &Caller) -> Result<ActivityPage> {
        library.activity.activity(caller, &self).await
    }

    async fn reply(self, Session { library, caller, page_bytes, .. }: &Session) -> Result<ToolReply> {
        let mut page = self.run(library, caller).await?;
        for event in &mut page.events {
            if let EventDetail::Route { query, .. } | EventDetail::Recommendation { query, .. } = &mut event.detail {
                *query = shorten(query, EVENT_TASK_CHARS);
            }
            if let EventDetail::Route { route, .. } = &mut event.detail {
                route.candidates.iter_mut().for_each(|it| it.description = shorten(&it.description, 80));
            }
        }
        if truncate_to_fit(&mut page.events, *page_bytes) {
            page.next_cursor = page.events.last().map(|event| event.id.clone());
        }
        Ok(ToolReply::of(&page))
    }
}

impl Handler for AgentReport {
    async fn run(self, library: &Library, caller: &Caller) -> Result<Event> {
        library.activity.report(caller, self).await
    }
}
