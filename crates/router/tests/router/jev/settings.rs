//! Nothing is sent here, except to the mock: settings are only read.

use skilltree_jev_mock::KEY;
use skilltree_router::jev::Unavailable;

use super::*;

const WITH_KEY: (&str, &str) = ("TYPESAFE_API_KEY", KEY);

fn read(variables: &[(&str, &str)]) -> Result<Option<JevSettings>, Unavailable> {
    JevSettings::from_lookup(&|name| variables.iter().find(|it| it.0 == name).map(|it| it.1.to_owned()))
}

#[test]
fn a_gateways_key_alone_sets_nothing_up() {
    let settings = read(&[("OPENROUTER_API_KEY", KEY), ("AI_GATEWAY_API_KEY", KEY), ("TYPESAFE_API_KEY", " ")]);
    assert!(settings.unwrap().is_none());
}

#[test]
fn each_provider_has_its_address_and_model() {
    for (provider, endpoint, model) in [
        ("", "https://api.typesafe.ai/v1/systemone", "jev-latest"),
        ("OpenRouter", "https://openrouter.ai/api/v1/systemone", "jev-latest"),
        ("vercel", "https://ai-gateway.vercel.sh/typesafe/v1/systemone", "typesafe-ai/jev"),
        ("local", "http://localhost:11434/v1/systemone", "nimble"),
    ] {
        let variables =
            [("JEV_PROVIDER", provider), WITH_KEY, ("OPENROUTER_API_KEY", KEY), ("AI_GATEWAY_API_KEY", KEY)];
        let settings = read(&variables).unwrap().unwrap();
        assert_eq!((settings.endpoint(), settings.model.as_str()), (endpoint, model));
        assert_eq!((settings.deadline.as_secs(), settings.requests_per_minute), (8, 10));
        assert!(!format!("{settings:?}").contains(KEY));
    }
}

#[test]
fn a_mistake_names_its_variable_and_not_its_value() {
    for (variable, value, expected) in [
        ("JEV_PROVIDER", KEY, "JEV_PROVIDER must be typesafe"),
        ("JEV_PROVIDER", "vercel", "AI_GATEWAY_API_KEY is not set"),
        ("JEV_REQUESTS_PER_MINUTE", "0", "JEV_REQUESTS_PER_MINUTE must be"),
        ("TYPESAFE_API_KEY", "two\nlines", "TYPESAFE_API_KEY has a space"),
        ("TYPESAFE_BASE_URL", KEY, "TYPESAFE_BASE_URL must be an address"),
        ("TYPESAFE_BASE_URL", "https://me:secret@jev.invalid", "TYPESAFE_BASE_URL must not have"),
        ("TYPESAFE_BASE_URL", "http://localhost.invalid", "TYPESAFE_BASE_URL must use https"),
    ] {
        let reason = read(&[(variable, value), WITH_KEY]).unwrap_err().to_string();
        assert!(reason.starts_with(expected) && !reason.contains(value), "{reason}");
    }
}

#[test]
fn plain_http_is_for_loopback_or_for_no_key() {
    for (provider, url) in [("", "http://[::1]:9/"), ("", "http://localhost:9"), ("local", "http://gpu.invalid:9")] {
        let settings = read(&[("JEV_PROVIDER", provider), ("TYPESAFE_BASE_URL", url), WITH_KEY]).unwrap().unwrap();
        assert!(settings.endpoint().ends_with(":9/v1/systemone"));
    }
}

#[tokio::test]
async fn an_env_file_gives_the_key_and_nothing_else() {
    let mock = MockJev::start(Provider::TypeSafe).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("jev.env");
    let url = &mock.variables()["TYPESAFE_BASE_URL"];
    let variables = [("TYPESAFE_ENV_FILE", path.to_str().unwrap()), ("TYPESAFE_BASE_URL", url)];
    assert!(read(&variables).unwrap_err().to_string().starts_with("TYPESAFE_ENV_FILE cannot be read"));

    std::fs::write(&path, format!("TYPESAFE_API_KEY={KEY} oops")).unwrap();
    let reason = read(&variables).unwrap_err().to_string();
    assert_eq!(reason, "TYPESAFE_ENV_FILE has no valid line that sets TYPESAFE_API_KEY");

    std::fs::write(&path, "TYPESAFE_API_KEY=ab$cdef").unwrap();
    assert!(read(&variables).unwrap_err().to_string().ends_with("put the key in single quotes"));
    std::fs::write(&path, "TYPESAFE_API_KEY='ab$cdef'").unwrap();
    assert!(read(&variables).unwrap().is_some());

    std::fs::write(&path, format!("\u{feff}JEV_MODEL=other\r\nnot a setting\r\nexport TYPESAFE_API_KEY=\"{KEY}\"\r\n"))
        .unwrap();
    let jev = Jev::new(read(&variables).unwrap().unwrap());
    jev.route(ask(TASK, &Shelf::small().skills())).await.unwrap();
    assert_eq!(mock.requests()[0].body["model"], "jev-latest");
    assert_ne!(std::env::var("TYPESAFE_API_KEY").as_deref(), Ok(KEY));
}
