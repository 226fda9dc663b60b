//! The website, for a teammate who signs in with a key.

use serde_json::json;

use super::Team;
use crate::support::status;

#[test]
fn a_key_opens_exactly_what_its_profile_allows_until_it_is_revoked() {
    let team = Team::new();
    let (server, key) = (team.server.as_ref().unwrap(), team.key("team", "Ana"));
    let sign_in = |key: &str| {
        server.post("/sign-in").header("content-type", "application/x-www-form-urlencoded").body(format!("key={key}"))
    };
    assert_eq!(status(sign_in("wrong")), 401);
    let response = sign_in(&key).send().unwrap();
    let cookie = response.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().to_owned();
    let get = |path: &str| server.get(path).header("cookie", &cookie);

    for path in
        "/ /?view=list /skills/deploy /skills/deploy/history /skills/deploy/edit /new /proposals /activity /workflows"
            .split(' ')
    {
        let response = get(path).send().unwrap();
        assert_eq!(response.status(), 200, "{path}");
        let page = response.text().unwrap();
        assert!(page.contains("Signed in as Ana") && !page.contains("salaries"), "{path}");
        assert!(!page.contains(team.lead.path("").to_str().unwrap()) && !page.contains("href=\"/settings"), "{path}");
    }
    for path in ["/skills/salaries", "/skills/salaries/history", "/raw/salaries/SKILL.md", "/download/salaries"] {
        assert_eq!(status(get(path)), 404, "{path}");
    }
    for path in "/skills /settings /access /connect /health /add /archived /remove /new-workflow".split(' ') {
        assert_eq!(status(get(path)), 403, "{path}");
    }
    for path in [
        "/api/connect_page",
        "/api/create_key",
        "/api/health_page",
        "/api/take_back",
        "/connect",
        "/sign-out-everywhere",
    ] {
        assert_eq!(status(server.post(path).header("cookie", &cookie).json(&json!({}))), 403, "{path}");
    }

    let id = team.lead.json(&["key", "list"])[0]["id"].as_str().unwrap().to_owned();
    team.lead.succeed(&["key", "revoke", &id]);
    assert_eq!(status(get("/")), 401);
}
