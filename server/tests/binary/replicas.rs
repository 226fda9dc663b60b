//! Two servers, each with its own data folder, on a PostgreSQL that the test starts and reaches through a relay.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use skilltree_soak::{Home, Mcp, PgBouncer, Postgres, Relay, Response, Server, TOKEN, eventually};

const PROGRAMS: &str = "SKILL_TREE_TEST_POSTGRES_PROGRAMS";
const PGBOUNCER: &str = "SKILL_TREE_TEST_PGBOUNCER";
const FORM: &str = "application/x-www-form-urlencoded";

/// Dropped in this order.
struct Pair {
    servers: [Server; 2],
    homes: [Home; 2],
    relay: Relay,
    postgres: Postgres,
}

impl Pair {
    /// They start at the same moment, on an empty database.
    fn start() -> Result<Self> {
        let postgres = start_postgres()?;
        let relay = Relay::to(postgres.port)?;
        let mut homes = [Home::new(env!("CARGO_BIN_EXE_skilltree"))?, Home::new(env!("CARGO_BIN_EXE_skilltree"))?];
        // sqlx would log the value of a parameter that it does not know.
        let url = format!("{}?sslpassword={}", postgres.url(relay.port), postgres.password);
        homes.iter_mut().for_each(|home| home.set("SKILL_TREE_DATABASE_URL", &url));
        let [first, second] = std::thread::scope(|scope| {
            homes.each_ref().map(|home| scope.spawn(|| home.serve())).map(|starting| starting.join().unwrap())
        });
        Ok(Self { servers: [first?, second?], homes, relay, postgres })
    }

    /// Its id, and the key.
    fn key(&self) -> Result<(String, String)> {
        self.homes[0].json(&["profile", "create", "team", "--scope", "all", "--allow", "create,update,run"])?;
        let key = self.homes[0].json(&["key", "create", "team"])?;
        Ok((text(&key["id"]), text(&key["key"])))
    }

    /// The link of one, used on the other.
    fn sign_in(&self) -> Result<String> {
        self.servers[1].sign_in(self.servers[0].link()?)
    }

    fn wait_for_health(&self, status: u16) -> Result<()> {
        let all_have_it = || self.servers.iter().all(|server| server.health().is_ok_and(|own| own == status));
        eventually(|| all_have_it().then_some(()).with_context(|| format!("/healthz never gave {status}")))
    }
}

pub fn start_postgres() -> Result<Postgres> {
    let programs = std::env::var_os(PROGRAMS).with_context(|| format!("set {PROGRAMS} to the folder of initdb"))?;
    Postgres::create(programs.as_ref())
}

fn behind_pgbouncer(postgres: &Postgres, settings: &str) -> Result<(PgBouncer, Home)> {
    let program = std::env::var_os(PGBOUNCER).with_context(|| format!("set {PGBOUNCER} to the path of pgbouncer"))?;
    let pgbouncer = PgBouncer::start(program.as_ref(), postgres, settings)?;
    let mut home = Home::new(env!("CARGO_BIN_EXE_skilltree"))?;
    home.set("SKILL_TREE_DATABASE_URL", postgres.url(pgbouncer.port));
    Ok((pgbouncer, home))
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

fn skill(name: &str, description: &str) -> String {
    format!("---\nname: {name}\ndescription: {description}\n---\nSteps.\n")
}

fn publishing(description: &str, base: &Value) -> Value {
    json!({ "files": [{ "path": "SKILL.md", "content": skill("bonsai", description) }], "expectedRevision": base })
}

fn post(server: &Server, path: &str, cookie: &str, kind: &str, body: &str) -> Result<Response> {
    server.http()?.post(path, &[("cookie", cookie), ("content-type", kind), ("accept", "text/html")], body.as_bytes())
}

fn home_page(server: &Server, cookie: &str) -> Result<Response> {
    server.http()?.get("/", &[("cookie", cookie)])
}

#[test]
#[ignore = "starts a PostgreSQL; `cargo xtask test` runs it"]
fn a_publish_and_a_revoked_key_on_one_are_seen_by_the_other() -> Result<()> {
    let pair = Pair::start()?;
    let (id, key) = pair.key()?;
    let [mut first, mut second] = [pair.servers[0].mcp(&key)?, pair.servers[1].mcp(&key)?];
    assert_eq!(second.call("list_skills", json!({}))?["total"], 24);

    let created = first.call("publish_skill", publishing("Prune and wire a bonsai", &Value::Null))?["revision"].clone();
    assert_eq!(
        second.call("route_query", json!({ "query": "prune my bonsai", "detail": "full" }))?["selectedSkill"],
        "bonsai"
    );
    let updated = second.call("publish_skill", publishing("Repot a bonsai", &created))?["revision"].clone();
    assert_eq!(first.call("get_skill", json!({ "id": "bonsai", "detail": "full" }))?["revision"], updated);
    let stale = first.call("publish_skill", publishing("Water a bonsai", &created)).unwrap_err().to_string();
    assert!(stale.contains("is now at revision"), "{stale}");

    pair.homes[0].json(&["key", "revoke", &id])?;
    assert_eq!(second.exchange("tools/list", json!({}))?.status, 401);
    Ok(())
}

#[test]
#[ignore = "starts a PostgreSQL; `cargo xtask test` runs it"]
fn a_browser_may_reach_either() -> Result<()> {
    let pair = Pair::start()?;
    let ([first, second], cookie) = (&pair.servers, pair.sign_in()?);
    assert_eq!((home_page(first, &cookie)?.status, home_page(second, &cookie)?.status), (200, 200));
    assert!(first.sign_in(first.link()?).is_err(), "the link works only once");

    let pulse = || post(second, "/api/pulse", &cookie, FORM, "").map(|response| response.text());
    let before = pulse()?;
    first.mcp(TOKEN)?.call("route_query", json!({ "query": "plan a trip to Ulaanbaatar" }))?;
    assert_ne!(pulse()?, before);
    assert!(second.http()?.get("/activity", &[("cookie", &cookie)])?.text().contains("Ulaanbaatar"));

    post(first, "/sign-out", &cookie, FORM, "")?;
    assert_eq!(home_page(second, &cookie)?.status, 401);
    Ok(())
}

#[test]
#[ignore = "starts a PostgreSQL; `cargo xtask test` runs it"]
fn a_preview_made_on_one_is_followed_and_confirmed_on_the_other() -> Result<()> {
    let pair = Pair::start()?;
    let ([first, second], cookie) = (&pair.servers, pair.sign_in()?);
    // The path is relative, so only the first can read it.
    pair.homes[0].write("skills/bonsai/SKILL.md", skill("bonsai", "Prune a bonsai"))?;
    let job = |response: Response| Some(response.header("location")?.split_once("job=")?.1.to_owned());
    let report = |id: &str| {
        eventually(|| {
            let body = json!({ "id": id }).to_string();
            let headers = [("cookie", cookie.as_str()), ("content-type", "application/json")];
            let job: Value =
                serde_json::from_slice(&second.http()?.post("/api/import_job", &headers, body.as_bytes())?.body)?;
            job[0]["state"].get("Done").cloned().with_context(|| job.to_string())
        })
    };
    let preview = job(post(first, "/api/preview_source", &cookie, FORM, "source=skills")?).unwrap();
    assert_eq!(report(&preview)?["applied"], false);

    let confirm = |server| post(server, "/api/confirm_import", &cookie, FORM, &format!("preview={preview}")).map(job);
    let report = report(&confirm(second)?.unwrap())?;
    assert_eq!((&report["applied"], &report["added"]), (&json!(true), &json!(["bonsai"])));
    assert_eq!(confirm(first)?, None, "a preview is used up");
    Ok(())
}

#[test]
#[ignore = "starts a PostgreSQL; `cargo xtask test` runs it"]
fn a_workflow_step_goes_to_one_agent_and_its_report_is_seen_by_both() -> Result<()> {
    let pair = Pair::start()?;
    pair.homes[0].write("ship-notes.json", include_str!("../../../examples/workflows/ship-notes.json"))?;
    pair.homes[0].json(&["workflow", "import", "ship-notes.json"])?;
    let (_, key) = pair.key()?;
    let mut clients = [pair.servers[0].mcp(&key)?, pair.servers[1].mcp(&key)?];
    let report = |brief: &Value| {
        let (run, step) = (&brief["run"], &brief["step"]);
        json!({ "run": run, "step": step["id"], "attempt": step["attempt"], "outcome": "completed", "summary": "Done" })
    };
    let started = clients[0].call("start_run", json!({ "workflow": "ship-notes", "tool": "claude" }))?;
    clients[1].call("report_run_step", report(&started))?;
    let asking = json!({ "run": started["run"], "tool": "codex" });
    assert!(clients[0].call("get_run_step", asking.clone())?["step"].is_null(), "a person has to release it");

    pair.homes[1].json(&["workflow", "release", &text(&started["run"])])?;
    let briefs = std::thread::scope(|scope| {
        let asked = clients.each_mut().map(|client| scope.spawn(|| client.call("get_run_step", asking.clone())));
        asked.map(|asked| asked.join().unwrap().unwrap())
    });
    let given: Vec<_> = briefs.iter().filter(|brief| brief["step"]["id"] == "review").collect();
    assert_eq!(given.len(), 1, "{briefs:?}");
    clients[0].call("report_run_step", report(given[0]))?;
    assert_eq!(clients[1].call("get_run_step", asking)?["status"], "completed");
    Ok(())
}

#[test]
#[ignore = "starts a PostgreSQL; `cargo xtask test` runs it"]
fn an_older_client_needs_no_session() -> Result<()> {
    let pair = Pair::start()?;
    let send = |server: &Server, method: &str, params: Value| -> Result<Response> {
        let bearer = format!("Bearer {TOKEN}");
        let headers = [
            ("authorization", bearer.as_str()),
            ("content-type", "application/json"),
            ("accept", "application/json, text/event-stream"),
            ("mcp-protocol-version", "2025-06-18"),
        ];
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        server.http()?.post("/mcp", &headers, message.to_string().as_bytes())
    };
    let hello =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "old", "version": "1" } });
    let greeting = send(&pair.servers[0], "initialize", hello)?;
    assert_eq!((greeting.status, greeting.header("mcp-session-id")), (200, None));
    assert!(send(&pair.servers[1], "tools/call", json!({ "name": "list_skills" }))?.text().contains("copy-edit"));
    Ok(())
}

#[test]
#[ignore = "starts a PostgreSQL; `cargo xtask test` runs it"]
fn an_outage_is_no_sign_out_and_ends_without_a_restart() -> Result<()> {
    let pair = Pair::start()?;
    let ((_, key), cookie) = (pair.key()?, pair.sign_in()?);
    let home = &pair.homes[0];
    home.write("skills/bonsai/SKILL.md", skill("bonsai", "Prune a bonsai"))?;
    home.json(&["import", "skills", "--watch"])?;
    let mut agent = home.stdio()?;
    agent.call("list_skills", json!({}))?;

    for (name, fail) in [("cut", Relay::cut as fn(&Relay)), ("hung", Relay::hang)] {
        fail(&pair.relay);
        pair.wait_for_health(503)?;
        for server in &pair.servers {
            for response in [home_page(server, &cookie)?, server.mcp(&key)?.exchange("tools/list", json!({}))?] {
                assert_eq!((response.status, response.header("set-cookie")), (503, None));
                assert!(response.text().contains("database failed"), "{}", response.text());
            }
        }
        let ran = home.run(&["list"])?;
        assert_eq!(ran.status.code(), Some(1));
        for said in [agent.call("list_skills", json!({})).unwrap_err().to_string(), ran.stderr] {
            assert!(said.contains("database failed") && !said.contains(&pair.postgres.password), "{said}");
        }
        home.write("skills/bonsai/SKILL.md", skill("bonsai", name))?;

        pair.relay.mend();
        pair.wait_for_health(200)?;
        assert_eq!(home_page(&pair.servers[0], &cookie)?.status, 200);
        eventually(|| agent.call("list_skills", json!({})))?;
        eventually(|| {
            let skill = pair.servers[1].mcp(&key)?.call("get_skill", json!({ "id": "bonsai", "detail": "full" }))?;
            ensure!(skill["description"] == name, "the watched folder was not imported");
            Ok(())
        })?;
    }
    let log = home.log();
    assert!(log.contains("out of reach") && log.contains("is back") && !log.contains(&pair.postgres.password), "{log}");
    Ok(())
}

#[test]
#[ignore = "starts a PostgreSQL and a PgBouncer; `cargo xtask test` runs it"]
fn pgbouncer_works_in_session_mode_as_it_comes() -> Result<()> {
    let postgres = start_postgres()?;
    let (_pgbouncer, mut home) = behind_pgbouncer(&postgres, "pool_mode = session")?;
    home.write("skills/bonsai/SKILL.md", skill("bonsai", "Prune a bonsai, 盆栽"))?;
    home.json(&["import", "skills"])?;
    home.json(&["backup", "create", "library.backup"])?;
    let server = home.serve()?;
    let route = server.mcp(TOKEN)?.call("route_query", json!({ "query": "prune a bonsai", "detail": "full" }))?;
    assert_eq!(route["candidates"][0]["description"], "Prune a bonsai, 盆栽");

    // From another data folder, only the database's lock tells of the server.
    home.set("SKILL_TREE_DATA_DIR", home.path("elsewhere"));
    let restore = ["backup", "restore", "library.backup", "--replace"];
    assert!(home.run(&restore)?.stderr.contains("has this library open"));
    drop(server);
    home.json(&restore)?;

    let server = home.serve()?;
    postgres.stop()?;
    assert_eq!(server.health()?, 503);
    let said = home.run(&["list"])?.stderr;
    assert!(said.contains("database failed") && !said.contains("disk"), "{said}");
    postgres.start()?;
    eventually(|| server.mcp(TOKEN)?.call("list_skills", json!({})).map(drop))
}

#[test]
#[ignore = "starts a PostgreSQL and a PgBouncer; `cargo xtask test` runs it"]
fn pgbouncers_other_modes_are_refused_by_name() -> Result<()> {
    let postgres = start_postgres()?;
    for (mode, more) in [
        ("transaction", ""),
        ("transaction", "ignore_startup_parameters = extra_float_digits\nserver_round_robin = 1\nmin_pool_size = 4"),
        ("transaction", "default_pool_size = 1"),
        ("statement", ""),
    ] {
        let (_pgbouncer, home) = behind_pgbouncer(&postgres, &format!("pool_mode = {mode}\n{more}"))?;
        for _ in 0..3 {
            let said = home.run(&["list"])?.stderr;
            assert!(
                said.contains(&format!("in {mode} mode")) && said.contains("pool_mode = session"),
                "{more}: {said}"
            );
        }
    }
    Ok(())
}
