//! The PostgreSQL for the tests.

#[path = "../../tools/soak/src/postgres.rs"]
mod throwaway;

use anyhow::Result;

pub enum Postgres {
    /// The developer's own, from `SKILL_TREE_TEST_POSTGRES`.
    Given(String),
    Throwaway(throwaway::Postgres),
}

impl Postgres {
    pub fn start() -> Result<Self> {
        if let Ok(url) = std::env::var("SKILL_TREE_TEST_POSTGRES") {
            return Ok(Self::Given(url));
        }
        let programs = crate::provide::postgres()?;
        eprintln!("xtask: starting a throwaway PostgreSQL from {}", programs.display());
        throwaway::Postgres::create(&programs).map(Self::Throwaway)
    }

    pub fn url(&self) -> String {
        match self {
            Self::Given(url) => url.clone(),
            Self::Throwaway(postgres) => postgres.url(postgres.port),
        }
    }
}
