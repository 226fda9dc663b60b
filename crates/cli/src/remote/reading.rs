//! Puts together what the tools hand out a page at a time.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use skilltree_model::{FileContent, FileInfo, Result, Skill, SkillRef, TreeNode, TreeQuery};

use super::Remote;

impl Remote {
    /// A tool's result with the `list` of every page, up to `limit` items.
    pub(crate) async fn gather(
        &self,
        tool: &str,
        mut arguments: Value,
        list: &str,
        limit: Option<usize>,
    ) -> Result<Value> {
        let limit = limit.unwrap_or(usize::MAX);
        let mut whole: Value = self.call(tool, arguments.clone()).await?;
        let mut items: Vec<Value> = self.parse(whole[list].take())?;
        // Later pages must be of the same revisions, whatever is published meanwhile.
        for pin in ["revision", "from", "to"].into_iter().filter(|pin| whole[pin].is_string()) {
            arguments[pin] = whole[pin].clone();
        }
        while items.len() < limit && whole["nextCursor"].is_string() {
            arguments["cursor"] = whole["nextCursor"].take();
            let mut page: Value = self.call(tool, arguments.clone()).await?;
            items.extend(self.parse::<Vec<Value>>(page[list].take())?);
            whole["nextCursor"] = page["nextCursor"].take();
        }
        items.truncate(limit);
        whole[list] = items.into();
        Ok(whole)
    }

    pub(crate) fn parse<T: DeserializeOwned>(&self, value: Value) -> Result<T> {
        serde_json::from_value(value).map_err(|cause| self.foreign(cause))
    }

    pub(super) async fn skill(&self, wanted: &SkillRef) -> Result<Skill> {
        let arguments = json!({ "id": wanted.to_string(), "detail": "full" });
        let skill: Skill = self.parse(self.gather("get_skill", arguments, "files", None).await?)?;
        let is_pinned = wanted.revision.as_ref().is_none_or(|digits| skill.summary.revision.starts_with(digits));
        if skill.summary.id != wanted.id || !is_pinned {
            return Err(self.foreign(format!("it sent {} for {wanted}", skill.summary.pinned())));
        }
        Ok(skill)
    }

    /// The next bytes of a file from an offset.
    pub(super) async fn read_file(&self, skill: &SkillRef, file: &FileInfo, offset: u64) -> Result<Vec<u8>> {
        let arguments = json!({ "id": skill.to_string(), "path": file.path, "offset": offset });
        let mut page: Value = self.call("get_skill_file", arguments).await?;
        let content = self.parse(page["content"].take())?;
        FileContent::encoded(content, page["encoding"].as_str().unwrap_or_default())?.into_bytes(&file.path)
    }

    /// Opens each node that the server gave only a count for, down to the query's depth.
    pub(super) async fn tree(&self, query: &TreeQuery) -> Result<TreeNode> {
        let open = async |node: Option<&str>| -> Result<TreeNode> {
            let arguments = json!({ "scope": query.scope, "node": node });
            self.parse(self.gather("get_skill_tree", arguments, "children", None).await?)
        };
        let mut root = open(query.node.as_deref()).await?;
        let mut nodes = vec![(&mut root, query.depth.unwrap_or(3))];
        while let Some((node, depth)) = nodes.pop() {
            if depth == 0 {
                node.children = None;
            } else if node.count.is_some() {
                if node.children.is_none() {
                    *node = open(Some(&node.id)).await?;
                }
                nodes.extend(node.children.iter_mut().flatten().map(|child| (child, depth - 1)));
            }
        }
        Ok(root)
    }
}
