//! Which provider to ask, where, and with what key.

use std::time::Duration;

use secrecy::SecretString;
use url::Url;

use super::Unavailable;

const PROVIDER: &str = "JEV_PROVIDER";
const ENV_FILE: &str = "TYPESAFE_ENV_FILE";
const BASE_URL: &str = "TYPESAFE_BASE_URL";
const PER_MINUTE: &str = "JEV_REQUESTS_PER_MINUTE";

/// Every setting that [`JevSettings::from_lookup`] may ask for.
pub const VARIABLES: [&str; 8] = [
    PROVIDER,
    ENV_FILE,
    BASE_URL,
    PER_MINUTE,
    "JEV_MODEL",
    "TYPESAFE_API_KEY",
    "OPENROUTER_API_KEY",
    "AI_GATEWAY_API_KEY",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JevProvider {
    TypeSafe,
    OpenRouter,
    Vercel,
    Local,
}

impl JevProvider {
    pub const ALL: [Self; 4] = [Self::TypeSafe, Self::OpenRouter, Self::Vercel, Self::Local];

    pub fn named(name: &str) -> Result<Self, Unavailable> {
        let provider = Self::ALL.into_iter().find(|provider| provider.as_str().eq_ignore_ascii_case(name));
        provider.ok_or_else(|| Unavailable::misconfigured(PROVIDER, "must be typesafe, openrouter, vercel or local"))
    }

    /// The variable that holds its key, if it takes one.
    pub fn key_variable(self) -> Option<&'static str> {
        self.defaults().2
    }

    /// The value of `JEV_PROVIDER` that chooses it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::TypeSafe => "typesafe",
            Self::OpenRouter => "openrouter",
            Self::Vercel => "vercel",
            Self::Local => "local",
        }
    }

    /// The base URL, the model and the key's variable.
    fn defaults(self) -> (&'static str, &'static str, Option<&'static str>) {
        match self {
            Self::TypeSafe => ("https://api.typesafe.ai", "jev-latest", Some("TYPESAFE_API_KEY")),
            Self::OpenRouter => ("https://openrouter.ai/api", "jev-latest", Some("OPENROUTER_API_KEY")),
            Self::Vercel => ("https://ai-gateway.vercel.sh/typesafe", "typesafe-ai/jev", Some("AI_GATEWAY_API_KEY")),
            Self::Local => ("http://localhost:11434", "nimble", None),
        }
    }
}

#[derive(Clone, Debug)]
pub struct JevSettings {
    pub provider: JevProvider,
    pub model: String,
    /// Uncached routes and scorings for each caller. Follow-ups and retries are not counted.
    pub requests_per_minute: usize,
    /// For a whole route or scoring, with its queueing, retries and follow-ups.
    pub deadline: Duration,
    /// The wait before the first retry, unless the provider names one.
    pub backoff: Duration,
    // Private, because they were checked together.
    pub(super) endpoint: Url,
    pub(super) key: Option<SecretString>,
}

impl JevSettings {
    /// Reads the settings by name; a blank one is absent. `None` means that the owner has not set Jev up.
    pub fn from_lookup(get: &dyn Fn(&str) -> Option<String>) -> Result<Option<Self>, Unavailable> {
        let get = |name: &str| get(name).and_then(filled);
        let chosen = get(PROVIDER).map(|name| JevProvider::named(&name)).transpose()?;
        let provider = chosen.unwrap_or(JevProvider::TypeSafe);
        let (base_url, model, key_variable) = provider.defaults();

        let key = match key_variable.map(|variable| (variable, get(variable), get(ENV_FILE))) {
            None => None,
            Some((variable, Some(key), _)) => Some(checked_key(variable, key)?),
            Some((variable, None, Some(path))) => Some(checked_key(variable, key_in_file(&path, variable)?)?),
            Some((variable, ..)) if chosen.is_some() => return Err(Unavailable::misconfigured(variable, "is not set")),
            Some(_) => return Ok(None),
        };
        let requests_per_minute = get(PER_MINUTE).map_or(Some(10), |count| count.parse().ok().filter(|&it| it > 0));
        Ok(Some(Self {
            provider,
            model: get("JEV_MODEL").unwrap_or_else(|| model.to_owned()),
            requests_per_minute: requests_per_minute
                .ok_or_else(|| Unavailable::misconfigured(PER_MINUTE, "must be a whole number from 1 up"))?,
            deadline: Duration::from_secs(8),
            backoff: Duration::from_millis(500),
            endpoint: endpoint(get(BASE_URL).as_deref().unwrap_or(base_url), key.is_some())?,
            key,
        }))
    }

    /// Where tasks are sent. It holds no credentials.
    pub fn endpoint(&self) -> &str {
        self.endpoint.as_str()
    }
}

fn filled(value: String) -> Option<String> {
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn checked_key(variable: &'static str, key: String) -> Result<SecretString, Unavailable> {
    if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(Unavailable::misconfigured(variable, "has a space or another character that no key has"));
    }
    Ok(key.into())
}

/// Takes the key alone: the file may be another program's, and must not decide where tasks go.
fn key_in_file(path: &str, variable: &str) -> Result<String, Unavailable> {
    let text = std::fs::read_to_string(path)
        .map_err(|error| Unavailable::misconfigured(ENV_FILE, format!("cannot be read: {}", error.kind())))?;
    let text = text.trim_start_matches('\u{feff}');
    // The parser takes a `$` for the start of a variable, and would cut the key there.
    let values = text.lines().filter_map(|line| line.split_once('='));
    let value = values.rev().find(|(name, _)| name.split_whitespace().last() == Some(variable) && !name.contains('#'));
    let value = value.map_or("", |(_, value)| value.split(" #").next().unwrap_or(value).trim());
    if value.contains('$') && !value.starts_with('\'') {
        return Err(Unavailable::misconfigured(
            ENV_FILE,
            format!("has a `$` in {variable}; put the key in single quotes"),
        ));
    }
    // Lines that do not parse are passed over; their errors would quote them.
    let entries = dotenvy::from_read_iter(text.as_bytes()).flatten();
    let key = entries.filter(|(name, _)| name == variable).last().and_then(|(_, key)| filled(key));
    key.ok_or_else(|| Unavailable::misconfigured(ENV_FILE, format!("has no valid line that sets {variable}")))
}

fn endpoint(base_url: &str, has_key: bool) -> Result<Url, Unavailable> {
    let refusal = |problem| Unavailable::misconfigured(BASE_URL, problem);
    let url = Url::parse(base_url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.ok_or_else(|| refusal("must be an address that starts with https:// or http://"))?;
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() || url.fragment().is_some() {
        return Err(refusal("must not have a user, password, query or fragment"));
    }
    if has_key && crate::http::exposes_secrets(&url) {
        return Err(refusal("must use https, or the key would cross the network unencrypted"));
    }
    url.set_path(&format!("{}/v1/systemone", url.path().trim_end_matches('/')));
    Ok(url)
}
