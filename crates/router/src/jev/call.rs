//! The requests made for one route or scoring. They share a deadline and count once against the caller's quota.

use std::collections::BTreeSet;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

use secrecy::ExposeSecret;
use sha2::{Digest, Sha256};

use super::budget::Budget;
use super::cache::Key;
use super::wire::{Answer, Batch, Reply};
use super::{Ask, Jev, Receipt, Unavailable};

pub struct JevCall<'a> {
    pub ask: Ask<'a>,
    pub budget: Budget,
    jev: &'a Jev,
    task: String,
    deadline: Instant,
    /// Set by the first request that the cache cannot answer.
    charge: OnceLock<Result<(), Unavailable>>,
    models: Mutex<BTreeSet<String>>,
}

impl<'a> JevCall<'a> {
    pub fn new(jev: &'a Jev, ask: Ask<'a>) -> Result<Self, Unavailable> {
        if ask.skills.is_empty() {
            return Err(Unavailable::NoSkills);
        }
        let (budget, task) = Budget::for_task(&jev.settings, ask.task);
        let deadline = Instant::now() + jev.settings.deadline;
        Ok(Self { ask, budget, jev, task, deadline, charge: OnceLock::new(), models: Mutex::default() })
    }

    /// One answer for each question, in order.
    pub async fn answers(&self, batch: &Batch) -> Result<Vec<Answer>, Unavailable> {
        let body = batch.body(&self.jev.settings.model, &self.task);
        let key = Key { epoch: self.ask.epoch, body_hash: Sha256::digest(&body).into() };
        let reply = match self.jev.cache.get(key, Instant::now()) {
            Some(reply) => reply,
            None => {
                let reply = self.send(batch, &body).await?;
                self.jev.cache.put(key, Instant::now(), reply.clone());
                reply
            }
        };
        self.models.lock().unwrap_or_else(PoisonError::into_inner).insert(reply.model);
        Ok(reply.answers)
    }

    async fn send(&self, batch: &Batch, body: &str) -> Result<Reply, Unavailable> {
        let Jev { settings, transport, quota, .. } = self.jev;
        self.charge
            .get_or_init(|| quota.spend(self.ask.caller, settings.requests_per_minute, Instant::now()))
            .clone()?;
        let mut reply = batch.read(&transport.post(settings, body, self.deadline.into()).await?)?;
        // The model's name is the only text of the provider's that callers see.
        if settings.key.as_ref().is_some_and(|key| reply.model.contains(key.expose_secret())) {
            reply.model = "unknown".to_owned();
        }
        Ok(reply)
    }

    pub fn receipt(&self) -> Receipt {
        let models = self.models.lock().unwrap_or_else(PoisonError::into_inner);
        Receipt {
            model: models.iter().map(String::as_str).collect::<Vec<_>>().join(", "),
            cached: self.charge.get().is_none(),
            task_shortened: self.task != self.ask.task,
        }
    }
}
