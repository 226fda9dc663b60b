//! What has become of a library's built-in examples.

use super::Result;
use super::changes::Write;

/// The source of every example. No real source has this name, since those are absolute paths.
pub const EXAMPLES_SOURCE: &str = "built-in";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExampleState {
    NotAdded,
    ShownUntilFirstImport,
    /// Only the owner switches them from now on.
    Settled,
}

impl ExampleState {
    pub(super) fn as_str(self) -> &'static str {
        match self {
            Self::NotAdded => "not seeded",
            Self::ShownUntilFirstImport => "shown until the first import",
            Self::Settled => "settled",
        }
    }

    pub(super) fn parse(stored: &str) -> Self {
        [Self::NotAdded, Self::ShownUntilFirstImport]
            .into_iter()
            .find(|it| it.as_str() == stored)
            .unwrap_or(Self::Settled)
    }
}

impl Write {
    pub async fn examples(&self) -> Result<ExampleState> {
        let stored: String = sqlx::query_scalar("SELECT examples FROM library").fetch_one(&self.pool).await?;
        Ok(ExampleState::parse(&stored))
    }

    pub async fn set_examples(&self, state: ExampleState) -> Result<()> {
        sqlx::query("UPDATE library SET examples = $1").bind(state.as_str()).execute(&self.pool).await?;
        Ok(())
    }
}
