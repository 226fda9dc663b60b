//! A provider's key that the owner enters in Settings.
//!
//! It is stored with AES-256-GCM, under a key that is kept outside the database and has nothing to do with signing in.

use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use aes_gcm::aead::{Aead, Payload};
use aes_gcm::{Aes256Gcm, KeyInit};
use secrecy::{ExposeSecret, SecretString};
use skilltree_model::{Error, EventDetail, EventType, JevSetup, JevStatus, Result};
use skilltree_router::jev::{Ask, JevProvider, JevSettings, JevSkill};

use super::jev::{JevSlot, LastTest};
use crate::config::Config;
use crate::core::store::{EventFilter, SavedProvider, Store, change};
use crate::core::{Core, Permit};
use crate::file_lock::private_file;
use crate::secrets::{random_bytes, random_hex};

const NONCE_BYTES: usize = 12;
/// How many of the latest routes are searched for one that asked Jev.
const RECENT_ROUTES: usize = 20;

/// Saves, tests and forgets the key of Jev's provider.
#[derive(Clone)]
pub struct Providers {
    owner: Permit,
    store: Arc<Store>,
    jev: Arc<JevSlot>,
}

impl Providers {
    pub(crate) fn new(core: &Core, owner: &Permit, jev: Arc<JevSlot>) -> Self {
        Self { owner: owner.clone(), store: core.store.clone(), jev }
    }

    pub async fn jev_setup(&self) -> Result<JevSetup> {
        let jev = self.jev.client(self.store.last_change().await?).await?;
        let providers = if self.jev.variables.is_some() { &JevProvider::ALL[..] } else { &[] };
        let names = providers.iter().filter_map(|provider| provider.key_variable()).chain(["JEV_PROVIDER"]);
        let is_set = |name: &&str| self.jev.variables.as_ref().is_some_and(|variables| variables.contains_key(*name));
        Ok(JevSetup {
            failure: if jev.is_ok() { self.latest_failure().await? } else { None },
            from_environment: names.filter(is_set).map(str::to_owned).collect(),
            state: jev.map(|jev| format!("{} at {}", jev.settings().model, jev.settings().endpoint())),
            saved_provider: self.store.saved_provider().await?.map(|saved| saved.provider),
            providers: providers.iter().map(|provider| provider.as_str().to_owned()).collect(),
        })
    }

    /// Routes count whichever process made them.
    async fn latest_failure(&self) -> Result<Option<String>> {
        let test = self.jev.last_test.lock().await.clone();
        let filter = EventFilter { kind: Some(EventType::Route), ..EventFilter::default() };
        let routes = self.store.events(&filter, RECENT_ROUTES).await?.into_iter().filter(|event| event.at > test.at);
        let mut reports = routes.filter_map(|event| match event.detail {
            EventDetail::Route { route, .. } => Some(route.jev),
            _ => None,
        });
        let asked = reports.find(|report| report.status != JevStatus::Skipped && report.is_set_up() && !report.cached);
        Ok(asked.map_or(test.failure, |report| report.reason))
    }

    /// Asks Jev one made-up question, which holds nothing from the library. Returns the model that answered.
    pub async fn test_provider(&self) -> Result<String> {
        let failed = |reason: String| Error::invalid(format!("the test failed: {reason}"), "fix that and test again");
        let change = self.store.last_change().await?;
        let jev = self.jev.client(change).await?.map_err(failed)?;
        // No cached answer may stand in for a new one.
        let (id, task) = ("greet".parse()?, format!("Greet visitor {}", random_hex::<4>()?));
        let skills = [JevSkill {
            id: &id,
            description: "Greet a visitor",
            notes: "",
            category: "life",
            category_name: "Life",
            branch: "general",
            branch_name: "General",
        }];
        let ask = Ask { caller: &self.owner.audience, epoch: change as u64, task: &task, skills: &skills, ranked: 1 };
        let answer = jev.route(ask).await.map_err(|reason| reason.to_string());
        *self.jev.last_test.lock().await = LastTest::new(answer.as_ref().err().cloned());
        Ok(answer.map_err(failed)?.receipt.model)
    }

    /// Chooses Jev's provider, with its key. Neither this nor any other operation gives the key back.
    pub async fn save_provider(&self, provider: &str, key: SecretString) -> Result<()> {
        if self.jev.variables.is_none() {
            return Err(Error::invalid("the demo takes no credentials", "run `skilltree serve` to use Jev"));
        }
        let refuse =
            |cause: &dyn std::fmt::Display| Error::invalid(cause.to_string(), "check the provider and its key");
        let provider = JevProvider::named(provider).map_err(|reason| refuse(&reason))?;
        let variables = variables(provider, key.clone());
        JevSettings::from_lookup(&|name| Some(variables.get(name)?.expose_secret().to_owned()))
            .map_err(|reason| refuse(&reason))?;

        // Writes take turns, so two processes cannot each make a secret key.
        let write = self.store.write(&self.owner).await?;
        let sealed_key =
            self.jev.vault.seal(provider, if provider.key_variable().is_some() { key.expose_secret() } else { "" })?;
        write.set_provider(Some(&SavedProvider { provider: provider.as_str().to_owned(), sealed_key })).await?;
        write.record(None, change("Set up", format!("Jev through {}", provider.as_str()))).await?;
        Ok(write.commit().await?)
    }

    pub async fn forget_provider(&self) -> Result<()> {
        let write = self.store.write(&self.owner).await?;
        write.set_provider(None).await?;
        write.record(None, change("Removed", "Jev's saved settings")).await?;
        Ok(write.commit().await?)
    }
}

pub struct Vault {
    given: Option<SecretString>,
    file: PathBuf,
}

impl Vault {
    pub fn new(config: &Config) -> Self {
        Self { given: config.secret_key.clone(), file: config.data_dir.join("secret.key") }
    }

    /// The saved settings, under the names that the environment would give them.
    pub fn variables(&self, saved: &SavedProvider) -> Result<HashMap<String, SecretString>, String> {
        let open = || {
            let provider = JevProvider::named(&saved.provider).ok()?;
            let (nonce, sealed) = saved.sealed_key.split_first_chunk::<NONCE_BYTES>()?;
            let key = self
                .cipher()
                .ok()?
                .decrypt(nonce.into(), Payload { msg: sealed, aad: saved.provider.as_bytes() })
                .ok()?;
            Some(variables(provider, String::from_utf8(key).ok()?.into()))
        };
        open().ok_or_else(|| {
            "its saved key cannot be decrypted here; enter it again in Settings, and give servers that share a \
             database the same SKILL_TREE_SECRET_KEY"
                .to_owned()
        })
    }

    /// The provider's name is authenticated too, so that a key cannot be redirected to another provider.
    fn seal(&self, provider: JevProvider, key: &str) -> Result<Vec<u8>> {
        if self.given.is_none() && !self.file.metadata().is_ok_and(|file| file.len() > 0) {
            let secret = random_hex::<32>()?;
            let written = private_file(&self.file)
                .and_then(|mut file| file.write_all(secret.as_bytes()).and_then(|()| file.sync_all()));
            written.map_err(|cause| Error::file(&self.file, cause))?;
        }
        let nonce = random_bytes::<NONCE_BYTES>()?;
        let sealed =
            self.cipher()?.encrypt((&nonce).into(), Payload { msg: key.as_bytes(), aad: provider.as_str().as_bytes() });
        Ok([&nonce[..], &sealed.map_err(|_| Error::too_large("the key", "what AES-GCM can hold"))?].concat())
    }

    fn cipher(&self) -> Result<Aes256Gcm> {
        let secret = match &self.given {
            Some(secret) => secret.clone(),
            None => std::fs::read_to_string(&self.file).map_err(|cause| Error::file(&self.file, cause))?.into(),
        };
        let cipher =
            hex::decode(secret.expose_secret().trim()).ok().and_then(|key| Aes256Gcm::new_from_slice(&key).ok());
        cipher.ok_or_else(|| {
            Error::invalid(
                "the library's secret key is not 64 hexadecimal digits",
                "check SKILL_TREE_SECRET_KEY, or secret.key in the data folder",
            )
        })
    }
}

fn variables(provider: JevProvider, key: SecretString) -> HashMap<String, SecretString> {
    let key = provider.key_variable().map(|name| (name.to_owned(), key));
    key.into_iter().chain([("JEV_PROVIDER".to_owned(), provider.as_str().into())]).collect()
}
