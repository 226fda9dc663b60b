//! Each tool: arguments in, one operation, a page of JSON out.

use serde::Serialize;
use skilltree_library::{Caller, Library};
use skilltree_model::{
    ActivityQuery, Agent, AgentReport, Arguments, EventDetail, RecommendRequest, Result, SkillQuery, SkillRef,
    SkillSummary, TreeQuery, shorten,
};

use crate::handoff::Reach;
use crate::paging::{FilePage, PAGE_BYTES, keep_fitting, to_json};
use crate::replies::Reply;

const SEARCH_RESULTS: usize = 10;
/// More than fit on a page.
const MOST_SKILLS: usize = 150;
/// What a node of the tree may take.
const NODE_BYTES: usize = 200;
/// A task can be as long as a page.
const EVENT_TASK_CHARS: usize = 1_000;

pub struct Tools<'server> {
    pub library: &'server Library,
    pub caller: Caller,
    pub page_bytes: usize,
    /// The agent that the client says it is.
    pub agent: Option<Agent>,
    pub reach: Reach,
}

impl<'server> Tools<'server> {
    /// For a client of which nothing is known.
    pub fn new(library: &'server Library, caller: Caller) -> Self {
        Self { library, caller, page_bytes: PAGE_BYTES, agent: None, reach: Reach::Disk }
    }

    /// The tools that this caller can use.
    pub async fn listed(&self) -> Result<Vec<rmcp::model::Tool>> {
        let run_tools = self.run_tools().await?;
        Ok(crate::tool_list::for_caller(&self.caller).into_iter().chain(self.script_tool()).chain(run_tools).collect())
    }

    /// None if there is no such tool.
    pub async fn call(&self, name: &str, arguments: &Arguments) -> Option<Result<Reply>> {
        Some(match name {
            "route_query" => self.route_query(arguments).await,
            "get_skill" => self.get_skill(arguments).await,
            "start_run" => self.start_run(arguments).await,
            "get_run_step" => self.get_run_step(arguments).await,
            "report_run_step" => self.report_run_step(arguments).await,
            "update_run" => self.update_run(arguments).await,
            _ => self.call_for_json(name, arguments).await?.map(Reply::from),
        })
    }

    async fn call_for_json(&self, name: &str, arguments: &Arguments) -> Option<Result<String>> {
        Some(match name {
            "recommend_skills" => self.recommend_skills(arguments).await,
            "get_skill_file" => self.get_skill_file(arguments).await,
            "list_skills" => self.list_skills(arguments).await,
            "get_skill_tree" => self.get_skill_tree(arguments).await,
            "get_activity" => self.get_activity(arguments).await,
            "report_skill_activity" => self.report_skill_activity(arguments).await,
            "get_skill_history" => self.get_skill_history(arguments).await,
            "diff_skill" => self.diff_skill(arguments).await,
            "publish_skill" => self.publish_skill(arguments).await,
            "restore_skill" => self.restore_skill(arguments).await,
            "archive_skill" => self.archive_skill(arguments).await,
            "propose_skill_update" => self.propose_skill_update(arguments).await,
            "list_skill_proposals" => self.list_skill_proposals(arguments).await,
            "run_skill_script" => self.run_skill_script(arguments).await,
            "list_workflows" => self.list_workflows(arguments).await,
            _ => return None,
        })
    }

    async fn recommend_skills(&self, arguments: &Arguments) -> Result<String> {
        let request = RecommendRequest {
            task: arguments.required("task")?,
            scope: arguments.or_default("scope")?,
            limit: arguments.optional("limit")?,
        };
        Ok(to_json(&self.library.recommend(&self.caller, &request).await?))
    }

    async fn get_skill_file(&self, arguments: &Arguments) -> Result<String> {
        let (library, caller, reference) = (self.library, &self.caller, arguments.required::<String>("path")?);
        let (wanted, path) =
            library.file_written_as(caller, &self.skill_ref(arguments).await?, reference.trim()).await?;
        let offset: u64 = arguments.or_default("offset")?;
        let range = offset..offset.saturating_add(self.page_bytes as u64);
        let (file, bytes) = library.read_file_or_near_miss(caller, &wanted, &path, range).await?;
        Ok(to_json(&FilePage::new(file, offset, &bytes, self.page_bytes)))
    }

    pub async fn skill_ref(&self, arguments: &Arguments) -> Result<SkillRef> {
        let wanted = self.library.skill_written_as(&self.caller, &arguments.required::<String>("id")?).await?;
        Ok(SkillRef { revision: arguments.optional("revision")?.or(wanted.revision), id: wanted.id })
    }

    pub async fn list_skills(&self, arguments: &Arguments) -> Result<String> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Listing {
            skills: Vec<SkillSummary>,
            total: usize,
            next_cursor: Option<String>,
        }

        let words: Option<String> = arguments.optional("query")?;
        let limit = arguments.optional("limit")?.or(words.as_ref().map(|_| SEARCH_RESULTS));
        let query = SkillQuery {
            words,
            scope: arguments.or_default("scope")?,
            category: arguments.optional("category")?,
            offset: arguments.or_default("cursor")?,
            limit: Some(limit.unwrap_or(MOST_SKILLS).clamp(1, MOST_SKILLS)),
        };
        let mut page = self.library.list(&self.caller, &query).await?;
        keep_fitting(&mut page.skills, self.page_bytes);
        let next = query.offset.saturating_add(page.skills.len());
        let next_cursor = (next < page.total).then(|| next.to_string());
        Ok(to_json(&Listing { skills: page.skills, total: page.total, next_cursor }))
    }

    async fn get_skill_tree(&self, arguments: &Arguments) -> Result<String> {
        let mut query = TreeQuery::for_agent(arguments)?;
        query.max_nodes = query.max_nodes.map(|most| most.min(self.page_bytes / NODE_BYTES));
        Ok(to_json(&self.library.tree(&self.caller, &query).await?))
    }

    async fn get_activity(&self, arguments: &Arguments) -> Result<String> {
        let query = ActivityQuery {
            kind: arguments.optional("type")?,
            before: arguments.optional("cursor")?,
            limit: arguments.optional("limit")?,
            skill: arguments.optional("skillId")?,
        };
        let mut page = self.library.activity(&self.caller, &query).await?;
        for event in &mut page.events {
            if let EventDetail::Route { query, .. } | EventDetail::Recommendation { query, .. } = &mut event.detail {
                *query = shorten(query, EVENT_TASK_CHARS);
            }
            if let EventDetail::Route { route, .. } = &mut event.detail {
                route
                    .candidates
                    .iter_mut()
                    .for_each(|candidate| candidate.description = shorten(&candidate.description, 80));
            }
        }
        if keep_fitting(&mut page.events, self.page_bytes) {
            page.next_cursor = page.events.last().map(|event| event.id.clone());
        }
        Ok(to_json(&page))
    }

    async fn report_skill_activity(&self, arguments: &Arguments) -> Result<String> {
        let report = AgentReport {
            skill: arguments.required("skillId")?,
            outcome: arguments.required("outcome")?,
            summary: arguments.required("summary")?,
            agent: arguments.or_default("agent")?,
        };
        Ok(to_json(&self.library.report(&self.caller, report).await?))
    }
}
