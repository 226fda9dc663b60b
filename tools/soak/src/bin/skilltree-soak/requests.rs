//! Requests that no client should send. Each is refused quickly, under a memory cap, while another client is served.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::json;
use skilltree_soak::{Home, Http, Mcp, Server, TOKEN, message};

use crate::load::{Crowd, describe, gather};
use crate::{Options, QUICK, mebibytes, skills};

/// The system refuses a process more than this, threads' untouched stacks included.
const CAP_KIB: u64 = 1 << 20;
/// What a process may really use.
pub const MOST_RESIDENT_BYTES: u64 = 384 << 20;
const SLOW_CLIENTS: usize = 100;
const SLOWEST_CUT: Duration = Duration::from_secs(15);

/// A home whose every process runs under the cap.
pub fn capped_home(options: &Options) -> Result<Home> {
    let mut home = options.home()?;
    let shell = ["/bin/sh".into(), "-c".into(), format!("ulimit -d {CAP_KIB} && exec \"$0\" \"$@\"").into()];
    home.launcher.splice(..0, shell);
    // Otherwise the stacks would grow with the machine.
    home.set("TOKIO_WORKER_THREADS", "4");
    home.set("RAYON_NUM_THREADS", "4");
    Ok(home)
}

/// Does something while another client routes tasks without a pause.
pub fn beside_a_client(server: &Server, abuse: impl FnOnce() -> Result<()>) -> Result<()> {
    let (crowd, mut client) = (Crowd::default(), server.mcp(TOKEN)?);
    let (outcome, times) = thread::scope(|scope| {
        let other = scope.spawn(|| crowd.repeat(|| client.call("route_query", json!({ "query": "plan a trip" }))));
        let outcome = abuse();
        crowd.disperse();
        (outcome, gather(vec![other]))
    });
    outcome?;
    let (times, peak) = (times.context("another client")?, server.process.memory().peak);
    ensure!(times.iter().all(|time| *time < QUICK), "another client had to wait: {}", describe(times));
    println!("  another client's routes: {}\n  the server's peak memory: {}", describe(times), mebibytes(peak));
    ensure!(peak < MOST_RESIDENT_BYTES, "that is too much");
    Ok(())
}

pub fn run(options: &Options) -> Result<()> {
    let home = capped_home(options)?;
    let (key, server) = (skills::writers_key(&home)?, home.serve()?);
    let cookie = server.sign_in(server.link()?)?;
    beside_a_client(&server, || {
        let cases = cases(&server, &key, &cookie)?;
        let mut slowest = Duration::ZERO;
        for (name, request, statuses) in &cases {
            let (started, mut http) = (Instant::now(), server.http()?);
            http.send(request).ok();
            let response = http.receive().context(*name)?;
            let is_refusal = response.status != 200 || response.text().contains("error");
            let status = response.status;
            ensure!(statuses.contains(&status) && is_refusal, "{name} gave {status}: {:.300}", response.text());
            ensure!(started.elapsed() < QUICK, "{name} took {:.1?}", started.elapsed());
            slowest = slowest.max(started.elapsed());
        }
        println!("  {} kinds of bad request refused, the slowest in {slowest:.0?}", cases.len());
        slow(&server, &cookie)
    })?;
    ensure!(!home.log().contains("panicked"), "the log has: {:.1000}", home.log());
    stdio(&home)
}

type Case = (&'static str, Vec<u8>, &'static [u16]);

fn cases(server: &Server, key: &str, cookie: &str) -> Result<Vec<Case>> {
    let (reader, writer, http) = (server.mcp(TOKEN)?, server.mcp(key)?, server.http()?);
    let [reading, writing] = [&reader, &writer].map(|client| client.headers("tools/call", Some("route_query")));
    let route = |query: &str| {
        let call = message("tools/call", json!({ "name": "route_query", "arguments": { "query": "@" } }));
        call.replace("\"@\"", query).into_bytes()
    };
    let mcp = |body: &[u8]| http.posting("/mcp", &reading, body);
    let head =
        |path, headers: &[(&str, &str)], more| http.head("POST", path, &[headers, &[more]].concat()).into_bytes();
    let chunked = |body: &[u8]| [&head("/mcp", &reading, ("transfer-encoding", "chunked")), body].concat();
    let [as_json, as_form, as_upload] =
        ["application/json", "application/x-www-form-urlencoded", "multipart/form-data; boundary=x"]
            .map(|kind| [("cookie", cookie), ("content-type", kind)]);
    let get = |path: &str, headers: &[(&str, &str)]| http.head("GET", path, headers).into_bytes();
    let (nested, zeros) = ("[".repeat(100_000) + &"]".repeat(100_000), |count| format!("[{}0]", "0,".repeat(count)));
    let publish = |path: &str, content: String| {
        let files = json!([{ "path": "SKILL.md", "content": skills::instructions("big", "Big", "") },
            { "path": path, "content": content }]);
        let files = &skills::items(&files)[usize::from(path == "SKILL.md")..];
        writer.posting("tools/call", json!({ "name": "publish_skill", "arguments": { "files": files } }))
    };
    let text = |bytes| "a".repeat(bytes);
    Ok(vec![
        ("5 MiB from a reader", mcp(&route(&format!("\"{}\"", text(5 << 20)))), &[413]),
        ("5 MiB in chunks", chunked(format!("500000\r\n{}\r\n0\r\n\r\n", text(5 << 20)).as_bytes()), &[413]),
        ("a terabyte announced", head("/mcp", &writing, ("content-length", "1099511627776")), &[413]),
        ("a million values", mcp(&route(&zeros(1_000_000))), &[413]),
        ("20 million values from a writer", http.posting("/mcp", &writing, &route(&zeros(20_000_000))), &[413]),
        ("nearly too many values", mcp(&route(&zeros(190_000))), &[200]),
        ("nested 100,000 deep", mcp(&route(&nested)), &[400]),
        ("a task of 32,001 characters", mcp(&route(&format!("\"{}\"", text(32_001)))), &[200]),
        ("cut-off JSON", mcp(b"{\"jsonrpc\":"), &[400]),
        ("bytes that are not text", mcp(b"\xff\xfe\x00\x80"), &[400]),
        ("a batch", mcp(b"[]"), &[400]),
        ("a broken chunk", chunked(b"zz\r\n"), &[400]),
        ("a SKILL.md over 2 MiB", publish("SKILL.md", skills::instructions("big", "Big", &text(2 << 20))), &[200]),
        ("frontmatter over 64 KiB", publish("SKILL.md", skills::instructions("big", &text(64 << 10), "")), &[200]),
        ("a path 33 folders deep", publish(&("a/".repeat(33) + "b"), String::new()), &[200]),
        ("a path that leaves the skill", publish("../outside", String::new()), &[200]),
        ("not HTTP", b"\x16\x03\x01\x02\x00\x01\r\n\r\n".to_vec(), &[400]),
        ("two lengths", head("/mcp", &[("content-length", "1")], ("content-length", "2")), &[400]),
        ("a header of 1 MiB", get("/", &[("x-large", &text(1 << 20))]), &[431]),
        ("a thousand headers", get("/", &[("x-many", "a"); 1000]), &[431]),
        ("an address of 100 KiB", get(&format!("/{}", text(100 << 10)), &[]), &[414]),
        ("an address that is not UTF-8", get("/skills/%ff%00", &as_json), &[400, 404]),
        ("a form of 2 MiB", http.posting("/api/preview_source", &as_form, text(2 << 20).as_bytes()), &[413]),
        (
            "a nested form",
            http.posting("/api/preview_source", &as_form, format!("options{}=a", "[a]".repeat(100_000)).as_bytes()),
            &[400],
        ),
        ("cut-off JSON from a page", http.posting("/api/import_job", &as_json, b"{\"id\":"), &[400]),
        ("nested JSON from a page", http.posting("/api/import_job", &as_json, nested.as_bytes()), &[400]),
        ("a broken upload", http.posting("/add/upload", &as_upload, b"--x\r\nnonsense"), &[400]),
    ])
}

/// Clients that say nothing, or drip their headers or their bodies, all at once.
fn slow(server: &Server, cookie: &str) -> Result<()> {
    let client = server.mcp(TOKEN)?;
    let long = |path, headers: &[(&str, &str)]| {
        client.http.head("POST", path, &[headers, &[("content-length", "100000")]].concat())
    };
    let openings = [
        (String::new(), ""),
        ("GET / HTTP/1.1\r\nx-slow: ".to_owned(), "a"),
        (long("/mcp", &client.headers("tools/list", None)), " "),
        (long("/connect", &[("cookie", cookie)]), ""),
    ];
    let drip = |(opening, drop): &(String, &str)| {
        let (started, mut http) = (Instant::now(), Http::connect(server.address)?);
        http.send(opening.as_bytes())?;
        while !http.stirs_within(Duration::from_millis(700))? {
            ensure!(started.elapsed() < SLOWEST_CUT, "a slow client is still waited for: {opening:.30}");
            http.send(drop.as_bytes()).ok();
        }
        ensure!(http.receive().ok().is_none_or(|response| response.status == 408), "a slow client was not told so");
        Ok(started.elapsed())
    };
    let times = thread::scope(|scope| {
        let all = openings.iter().cycle().take(SLOW_CLIENTS * openings.len());
        let threads: Vec<_> = all.map(|opening| scope.spawn(move || drip(opening))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().map_err(|_| anyhow!("a client panicked"))?)
            .collect::<Result<Vec<_>>>()
    })?;
    println!("  {} slow clients at once, all cut off within {:.1?}", times.len(), times.iter().max().context("none")?);
    Ok(())
}

fn stdio(home: &Home) -> Result<()> {
    let mut agent = home.stdio()?;
    agent.call("list_skills", json!({}))?;
    let lines = [b"{\"jsonrpc\":".to_vec(), b"\xff\xfe\x00".to_vec(), vec![b'['; 100_000], vec![b'a'; 64 << 20]];
    for line in &lines {
        agent.0.send(line)?;
        agent.0.send(b"\n")?;
        agent.call("list_skills", json!({})).context("after a bad line on stdio")?;
    }
    let swelling =
        agent.request("tools/call", json!({ "name": "route_query", "arguments": { "query": vec![0; 4_000_000] } }))?;
    ensure!(swelling["error"].is_object(), "four million values gave {swelling}");
    let peak = agent.0.memory().peak;
    println!(
        "  stdio: still served after {} bad lines, one of 64 MiB; peak memory {}",
        lines.len() + 1,
        mebibytes(peak)
    );
    ensure!(peak < MOST_RESIDENT_BYTES, "that is too much");
    Ok(())
}
