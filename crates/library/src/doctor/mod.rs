//! The health of an installation. It mends only what is derived, and says what to do about the rest.

mod agents;
mod storage;

use serde::Serialize;
use skilltree_agents::Machine;
use skilltree_model::{Error, Result, grouped};
use skilltree_router::Model;

use crate::config::{Config, ModelSource};
use crate::core::{Core, Permit};
use crate::handles::{Library, Owner};
use crate::threads::blocking;

/// What one check found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Diagnosis {
    pub check: &'static str,
    pub status: Verdict,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Ok,
    Mended,
    /// Skilltree works, though not as well as it could.
    Warning,
    Fault,
}

impl Diagnosis {
    pub fn ok(check: &'static str, message: impl Into<String>) -> Self {
        Self { check, status: Verdict::Ok, message: message.into(), hint: None }
    }

    pub fn warning(check: &'static str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { check, status: Verdict::Warning, message: message.into(), hint: Some(hint.into()) }
    }

    pub fn failure(check: &'static str, error: &Error) -> Self {
        Self::fault(check, error.to_string(), error.hint())
    }

    fn fault(check: &'static str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { status: Verdict::Fault, ..Self::warning(check, message, hint) }
    }

    fn of(check: &'static str, result: Result<Self>) -> Self {
        result.unwrap_or_else(|error| Self::failure(check, &error))
    }
}

/// Runs every check that can be run, even if the database does not open.
pub async fn diagnose(config: &Config, machine: Option<&Machine>) -> Vec<Diagnosis> {
    let mut found = vec![];
    // Before the library is opened, which may rebuild it unremarked.
    let index = storage::IndexFile::inspect(config);
    match Library::open(config).await {
        Ok(library) => {
            let doctor = Doctor { core: library.core(), owner: Owner::new(&library, Permit::for_background()) };
            found.extend(doctor.diagnose_storage(index).await);
            found.push(doctor.diagnose_vectors(diagnose_model(&config.model).await).await);
            found.extend(doctor.diagnose_provider_key().await);
            if let Some(machine) = machine {
                found.extend(doctor.diagnose_agents(machine).await);
            }
            library.close().await;
        }
        Err(error) => found.extend([storage::unusable_database(config, &error), diagnose_model(&config.model).await]),
    }
    found.push(storage::diagnose_backups(config));
    found
}

async fn diagnose_model(source: &ModelSource) -> Diagnosis {
    const CHECK: &str = "model";
    const DOWNLOAD: &str = "run `skilltree serve` or an import, which downloads it";
    let folder = match source {
        ModelSource::Off => return Diagnosis::ok(CHECK, "switched off, so routing uses words alone"),
        ModelSource::Folder { folder, .. } => Some(folder.clone()),
        ModelSource::Cache(cache) => Model::cached(cache),
    };
    let Some(folder) = folder else {
        return Diagnosis::warning(CHECK, "not downloaded yet, so routing uses words alone", DOWNLOAD);
    };
    match (blocking(move || Model::load(&folder).map(drop)).await, source) {
        (Ok(()), _) => Diagnosis::ok(CHECK, format!("{} has its checksums, and loads", Model::NAME)),
        (Err(failure), ModelSource::Cache(_)) => {
            Diagnosis::fault(CHECK, failure.to_string(), format!("{DOWNLOAD} again"))
        }
        (Err(failure), _) => Diagnosis::fault(CHECK, failure.to_string(), failure.hint()),
    }
}

/// The checks that need the library to be open.
struct Doctor<'library> {
    core: &'library Core,
    owner: Owner,
}

impl Doctor<'_> {
    /// Adds to a sound model's diagnosis how far embedding has come.
    async fn diagnose_vectors(&self, model: Diagnosis) -> Diagnosis {
        if model.status != Verdict::Ok || self.core.config.model == ModelSource::Off {
            return model;
        }
        match self.owner.embedding.meaning_setup().await {
            Ok(setup) if setup.embedded < setup.skills => {
                let (embedded, skills) = (grouped(setup.embedded), grouped(setup.skills));
                let message = format!("{}; {embedded} of {skills} skills are embedded", model.message);
                Diagnosis::warning(model.check, message, "leave `skilltree serve` running, which embeds the rest")
            }
            // A failure is the database's, and is reported as such.
            _ => model,
        }
    }

    async fn diagnose_provider_key(&self) -> Option<Diagnosis> {
        let setup = self.owner.providers.jev_setup().await.ok()?;
        let provider = setup.saved_provider?;
        Some(match setup.state {
            Ok(_) => Diagnosis::ok("jev", format!("the saved key for {provider} can be decrypted")),
            Err(reason) => Diagnosis::warning(
                "jev",
                format!("Jev is not used: {reason}"),
                "bring secret.key or SKILL_TREE_SECRET_KEY along from where the key was saved, or enter it again",
            ),
        })
    }
}
