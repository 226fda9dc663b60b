//! Posts a request, and retries the failures that may pass.

use std::sync::OnceLock;
use std::time::Duration;

use reqwest::header::{CONTENT_TYPE, HeaderMap};
use reqwest::{Client, redirect};
use secrecy::ExposeSecret;
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, timeout_at};

use super::{JevSettings, Unavailable};
use crate::http;

const CALLS_AT_ONCE: usize = 2;
const RETRIES: u32 = 2;
const MOST_REPLY_BYTES: usize = 2 << 20;

pub struct Transport {
    client: OnceLock<Option<Client>>,
    calls: Semaphore,
}

impl Default for Transport {
    fn default() -> Self {
        Self { client: OnceLock::new(), calls: Semaphore::new(CALLS_AT_ONCE) }
    }
}

struct Failure {
    reason: Unavailable,
    retry_after: Option<Duration>,
}

impl From<reqwest::Error> for Failure {
    fn from(_: reqwest::Error) -> Self {
        Self { reason: Unavailable::Unreachable, retry_after: None }
    }
}

impl Transport {
    /// The body of a successful reply.
    pub async fn post(&self, settings: &JevSettings, body: &str, deadline: Instant) -> Result<Vec<u8>, Unavailable> {
        let client = self.client.get_or_init(|| client(settings)).as_ref().ok_or(Unavailable::Unreachable)?;
        let mut retries = 0;
        loop {
            let attempt = timeout_at(deadline, self.attempt(client, settings, body)).await;
            let Failure { reason, retry_after } = match attempt.map_err(|_| Unavailable::Deadline)? {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            let may_pass =
                matches!(reason, Unavailable::Unreachable | Unavailable::Refused { status: 408 | 429 | 500.., .. });
            let backoff = (settings.backoff * 2_u32.pow(retries)).mul_f64(1.0 - fastrand::f64() / 4.0);
            let wait = retry_after.unwrap_or(backoff);
            if !may_pass || retries == RETRIES || wait >= deadline.saturating_duration_since(Instant::now()) {
                return Err(reason);
            }
            sleep(wait).await;
            retries += 1;
        }
    }

    async fn attempt(&self, client: &Client, settings: &JevSettings, body: &str) -> Result<Vec<u8>, Failure> {
        let _turn = self.calls.acquire().await;
        let mut request = client.post(settings.endpoint.clone()).header(CONTENT_TYPE, "application/json");
        if let Some(key) = &settings.key {
            request = request.bearer_auth(key.expose_secret());
        }
        let mut response = request.body(body.to_owned()).send().await?;
        let mut reply = Vec::new();
        while reply.len() <= MOST_REPLY_BYTES
            && let Some(chunk) = response.chunk().await?
        {
            reply.extend_from_slice(&chunk);
        }
        let reason = match response.status() {
            status if !status.is_success() => Unavailable::refused(status.as_u16(), &reply),
            _ if reply.len() > MOST_REPLY_BYTES => Unavailable::Malformed("it is too large"),
            _ => return Ok(reply),
        };
        Err(Failure { reason, retry_after: retry_after(response.headers()) })
    }
}

fn client(settings: &JevSettings) -> Option<Client> {
    let mut builder = http::client_builder().redirect(redirect::Policy::none());
    if settings.endpoint.scheme() == "http" {
        // A proxy would see the key, and loading the system's certificates would be wasted time.
        builder = builder.no_proxy().tls_certs_only([]);
    }
    builder.build().ok()
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let number = |name| headers.get(name)?.to_str().ok()?.parse::<f64>().ok();
    let seconds = number("retry-after-ms").map(|milliseconds| milliseconds / 1000.0).or_else(|| number("retry-after"));
    Duration::try_from_secs_f64(seconds?).ok()
}
