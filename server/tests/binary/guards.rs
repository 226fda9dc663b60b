//! What the server refuses.

use serde_json::json;

use crate::support::{Home, Process, Server, TOKEN, status};

#[test]
fn mcp_needs_a_bearer_token_on_every_request() {
    let home = Home::new();
    let server = home.serve();
    assert!(server.url("").starts_with("http://127.0.0.1:"));
    let call = || server.mcp("list_skills", json!({}));
    assert_eq!(status(call().bearer_auth(TOKEN)), 200);

    let refusal = call().send().unwrap();
    assert_eq!((refusal.status().as_u16(), refusal.headers()["www-authenticate"].to_str().unwrap()), (401, "Bearer"));
    assert_eq!(status(call().bearer_auth("wrong")), 401);
    assert_eq!(status(call().header("cookie", server.sign_in())), 401);
    assert_eq!(status(server.get("/mcp")), 401);
    assert_eq!(status(server.get("/.well-known/oauth-protected-resource")), 404);
}

#[test]
fn another_host_or_origin_is_refused_on_every_route() {
    let home = Home::new();
    let server = home.serve();
    let cookie = server.sign_in();
    for path in
        ["/", "/healthz", "/mcp", "/sign-in", "/api/pulse", "/raw/plan-trip/SKILL.md", "/assets/x/site.css", "/nothing"]
    {
        let request = || server.get(path).header("cookie", &cookie).bearer_auth(TOKEN);
        assert_ne!(status(request().header("origin", server.url(""))), 403, "{path}");
        for host in ["attacker.example", "127.0.0.1.attacker.example", "attacker.example@localhost"] {
            assert_eq!(status(request().header("host", host)), 403, "{path} for {host}");
        }
        for origin in ["https://attacker.example", "http://127.0.0.1:1", "null"] {
            assert_eq!(status(request().header("origin", origin)), 403, "{path} from {origin}");
        }
    }
}

#[test]
fn a_public_origin_is_let_in() {
    let home = Home::new();
    let server = Server::ready(Process::start(
        home.server_command("serve").env("SKILL_TREE_PUBLIC_ORIGIN", "https://skills.example"),
    ));
    assert_eq!(
        status(server.get("/healthz").header("host", "skills.example").header("origin", "https://skills.example")),
        200
    );
}

#[test]
fn only_the_one_time_link_signs_in() {
    let home = Home::new();
    let server = home.serve();
    for request in [
        server.get("/"),
        server.get("/raw/plan-trip/SKILL.md"),
        server.post("/connect"),
        server.get("/").bearer_auth(TOKEN),
    ] {
        let response = request.send().unwrap();
        assert_eq!(response.status(), 401);
        let page = response.text().unwrap();
        assert!(page.contains("skilltree open") && !page.contains("plan-trip"));
    }
    assert_eq!(status(server.post("/api/pulse")), 401);

    let cookie = server.sign_in();
    assert_eq!(status(server.get("/").header("cookie", &cookie)), 200);
    assert_eq!(status(server.client.get(server.started["signIn"].as_str().unwrap())), 401);

    let link = home.json(&["open", "--no-open"])["signIn"].as_str().unwrap().to_owned();
    let set_cookie = server.client.get(link).send().unwrap().headers()["set-cookie"].to_str().unwrap().to_owned();
    assert!(set_cookie.contains("HttpOnly") && set_cookie.contains("SameSite=Lax"), "{set_cookie}");
}

#[test]
fn pages_carry_a_strict_policy_and_a_skills_files_never_run() {
    let home = Home::new();
    home.skill("sly", "Sly");
    home.write("skills/sly/page.html", "<script>alert(1)</script>");
    home.json(&["import", "skills"]);
    let server = home.serve();
    let cookie = server.sign_in();
    let get = |path| server.get(path).header("cookie", &cookie).send().unwrap();

    let policy = get("/").headers()["content-security-policy"].to_str().unwrap().to_owned();
    assert!(
        policy.starts_with("default-src 'none'") && !policy.contains("'unsafe-") && !policy.contains('*'),
        "{policy}"
    );
    let file = get("/raw/sly/page.html");
    assert_eq!(file.headers()["content-type"], "application/octet-stream");
    assert_eq!(file.headers()["content-disposition"], "attachment");
    assert_eq!((get("/skills/nothing").status().as_u16(), get("/nothing").status().as_u16()), (404, 404));
}

#[test]
fn the_demo_ignores_the_users_library_and_credentials() {
    let home = Home::new();
    home.skill("private", "My own");
    home.json(&["import", "skills"]);
    let mut command = home.server_command("demo");
    command
        .env_remove("SKILL_TREE_TOKEN")
        .env("SKILL_TREE_DATABASE_URL", "postgres://never-used")
        .env("TYPESAFE_API_KEY", "never-used");
    let demo = Server::ready(Process::start(&mut command));

    let token = demo.started["token"].as_str().unwrap();
    let listing = demo.mcp("list_skills", json!({})).bearer_auth(token).send().unwrap().text().unwrap();
    assert!(listing.contains("plan-trip") && !listing.contains(r#"\"private\""#));
    assert_eq!(status(demo.mcp("list_skills", json!({}))), 401);
    let page = demo.get("/connect").send().unwrap().text().unwrap();
    assert!(page.contains("Over HTTP") && !page.contains(token) && !page.contains(home.path("").to_str().unwrap()));
}
