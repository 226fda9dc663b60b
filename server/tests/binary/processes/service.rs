//! The server as a service: its log, how it stops, and the bodies that it will not read.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use skilltree_soak::{Home, Mcp, TOKEN, eventually};

fn home() -> Result<Home> {
    Home::new(env!("CARGO_BIN_EXE_skilltree"))
}

#[test]
fn the_log_is_json_and_holds_no_secret_and_no_task() -> Result<()> {
    let mut home = home()?;
    home.set("SKILL_TREE_LOG", "debug");
    home.set("SKILL_TREE_LOG_FORMAT", "json");
    let server = home.serve()?;
    assert!(server.link().is_err(), "a service's output is a log too");
    let link =
        home.json(&["open", "--no-open"])?["signIn"].as_str().unwrap().split_once("token=").unwrap().1.to_owned();
    let cookie = server.sign_in(&format!("/sign-in?token={link}"))?;
    let mut client = server.mcp(TOKEN)?;
    client.call("route_query", json!({ "query": "a private task" }))?;
    client.call("route_query", json!({ "query": "a task", "scope": "private" })).unwrap_err();
    client.exchange("private/method", json!({}))?;
    server.mcp("a-private-key")?.exchange("tools/list", json!({}))?;
    server.http()?.get("/?task=private", &[("cookie", &cookie)])?;
    server.http()?.post(
        "/api/import_job",
        &[("cookie", &cookie), ("content-type", "application/json")],
        b"\"private\"",
    )?;

    let log = home.log();
    let lines = log.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
    assert!(lines.iter().all(|line| line["timestamp"].is_string() && line["level"].is_string()));
    assert!(lines.iter().any(|line| line["route"] == "/mcp" && line["status"] == 401), "{log}");
    for secret in ["private", TOKEN, &link, cookie.split_once('=').unwrap().1] {
        assert!(!log.contains(secret), "{secret} is in {log}");
    }
    Ok(())
}

#[cfg(unix)]
#[test]
fn a_signal_lets_requests_finish_and_ends_streams() -> Result<()> {
    let home = home()?;
    let mut server = home.serve()?;
    let (mut listener, mut asker) = (server.mcp(TOKEN)?, server.mcp(TOKEN)?);
    let listen = listener.posting("subscriptions/listen", json!({ "notifications": { "toolsListChanged": true } }));
    listener.http.send(&listen)?;
    let stream = listener.http.receive_head()?;
    assert_eq!(stream.header("content-type"), Some("text/event-stream"));
    // The interim answer shows that the request is under way.
    let body = skilltree_soak::message("tools/list", json!({}));
    let length = body.len().to_string();
    let headers = [asker.headers("tools/list", None), vec![("expect", "100-continue"), ("content-length", &length)]];
    let head = asker.http.head("POST", "/mcp", &headers.concat());
    asker.http.send(head.as_bytes())?;
    assert_eq!(asker.http.receive_head()?.status, 100);

    server.process.terminate()?;
    listener.http.receive_body(&stream)?;
    eventually(|| server.http().err().context("it still accepts connections"))?;
    asker.http.send(body.as_bytes())?;
    assert!(asker.http.receive()?.text().contains("route_query"));
    assert!(server.process.wait()?.success());
    assert!(!home.log().contains("cutting off"));
    Ok(())
}

#[test]
fn a_body_that_would_swell_in_memory_or_is_malformed_is_the_clients_fault() -> Result<()> {
    let home = home()?;
    let server = home.serve()?;
    let route = |query: Value| json!({ "name": "route_query", "arguments": { "query": query } });
    let refusal = server.mcp(TOKEN)?.exchange("tools/call", route(json!(vec![0; 200_000])))?;
    assert!(refusal.status == 413 && refusal.text().contains("200,000 JSON values"));
    assert_eq!(server.mcp(TOKEN)?.exchange("tools/call", route(json!(",".repeat(300_000))))?.status, 200);
    let mut agent = home.stdio()?;
    assert!(agent.request("tools/call", route(json!(vec![0; 300_000])))?["error"].is_object());
    agent.call("route_query", json!({ "query": "plan a trip" }))?;

    let cookie = server.sign_in(server.link()?)?;
    let headers = [("cookie", cookie.as_str()), ("content-type", "application/json")];
    assert_eq!(server.http()?.post("/api/import_job", &headers, b"{\"id\":")?.status, 400);
    Ok(())
}

#[test]
fn a_damaged_database_is_named_and_left_alone() -> Result<()> {
    let (home, garbage) = (home()?, "not a database ".repeat(1000));
    home.write("data/library.sqlite", &garbage)?;
    let ran = home.run(&["list"])?;
    assert!(
        ran.stderr.starts_with("error: the library's database failed: file is not a database\nhint: run"),
        "{}",
        ran.stderr
    );
    assert_eq!(std::fs::read_to_string(home.path("data/library.sqlite"))?, garbage);
    Ok(())
}
