//! Many clients, a teammate and a stream of imports on one SQLite library.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, ScopedJoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use fastrand::Rng;
use serde_json::{Value, json};
use skilltree_soak::{Mcp, Server, TOKEN, memory};

use crate::team::Teammate;
use crate::{Options, mebibytes, skills};

const HTTP_CLIENTS: usize = 64;
const STDIO_CLIENTS: usize = 8;
const SKILLS: usize = 1000;
const SKILLS_PER_IMPORT: usize = 200;
/// What the allocator and SQLite's caches may still add in the last third.
const SLACK_BYTES: u64 = 8 << 20;

pub fn run(options: &Options, rng: &mut Rng) -> Result<()> {
    let mut home = options.home()?;
    if let Some(model) = &options.model {
        home.set("SKILL_TREE_MODEL", std::path::absolute(model)?);
    }
    skills::import(&home, SKILLS, rng)?;
    let (key, server) = (skills::writers_key(&home)?, home.serve()?);
    let cookie = server.sign_in(server.link()?)?;
    let teammate = Teammate::join(options, &home, &server)?;
    let agents = (0..STDIO_CLIENTS).map(|_| home.stdio()).chain([teammate.agent()]).collect::<Result<Vec<_>>>()?;
    let processes: Vec<u32> = agents.iter().map(|agent| agent.0.id()).collect();
    let clients = (0..HTTP_CLIENTS).map(|number| server.mcp(if number % 2 == 0 { TOKEN } else { &key }));
    let clients = clients.collect::<Result<Vec<_>>>()?;

    let crowd = Crowd::default();
    let (groups, samples) = thread::scope(|scope| {
        let (crowd, home, server, cookie, teammate) = (&crowd, &home, &server, &cookie, &teammate);
        let start = |mut step: Step<'static>, mut rng: Rng| scope.spawn(move || crowd.repeat(|| step(&mut rng)));
        let over_http: Vec<_> = clients.into_iter().map(|client| start(agent(client), rng.fork())).collect();
        let over_stdio: Vec<_> = agents.into_iter().map(|client| start(agent(client), rng.fork())).collect();
        let [mut importing, mut browsing, mut working] = [rng.fork(), rng.fork(), rng.fork()];
        let team = scope.spawn(move || crowd.repeat(|| teammate.work(home, &mut working)));
        let imports = scope.spawn(move || crowd.repeat(|| skills::import(home, SKILLS_PER_IMPORT, &mut importing)));
        let browser = scope.spawn(move || crowd.repeat(|| browse(server, cookie, &mut browsing)));
        let own = |process: &u32| memory(*process).unwrap_or_default().own;
        let sample = |_| {
            thread::sleep(Duration::from_millis(250));
            [server.process.memory().own, processes.iter().map(own).max().unwrap_or(0)]
        };
        let samples: Vec<[u64; 2]> = (0..options.seconds.max(1) * 4).map(sample).collect();
        crowd.disperse();
        let groups = [
            ("HTTP", over_http),
            ("stdio", over_stdio),
            ("imports", vec![imports]),
            ("pages", vec![browser]),
            ("proposals", vec![team]),
        ];
        (groups.map(|(name, threads)| (name, gather(threads))), samples)
    });
    for (name, times) in groups {
        println!("  {name}: {}", describe(times.map_err(|error| error.context(name))?));
    }
    let log = home.log();
    ensure!(!log.contains("locked") && !log.contains("ERROR"), "the log has: {log:.1000}");
    for (column, name) in ["the server", "the largest stdio process"].into_iter().enumerate() {
        let thirds = samples.chunks(samples.len().div_ceil(3)).map(|third| median(third.iter().map(|row| row[column])));
        let thirds: Vec<u64> = thirds.collect();
        let shown: Vec<_> = thirds.iter().map(|bytes| mebibytes(*bytes)).collect();
        println!("  memory of {name}, by thirds: {}", shown.join(", "));
        ensure!(thirds[thirds.len() - 1] <= thirds[1] + SLACK_BYTES, "the memory of {name} grows");
    }
    Ok(())
}

type Step<'a> = Box<dyn FnMut(&mut Rng) -> Result<Value> + Send + 'a>;

/// Threads that repeat something until they are told to stop.
#[derive(Default)]
pub struct Crowd(AtomicBool);

impl Crowd {
    /// How long each step took, unless one failed.
    pub fn repeat<T>(&self, mut step: impl FnMut() -> Result<T>) -> Result<Vec<Duration>> {
        let mut times = Vec::new();
        while times.is_empty() || !self.0.load(Ordering::Relaxed) {
            let started = Instant::now();
            step()?;
            times.push(started.elapsed());
        }
        Ok(times)
    }

    pub fn disperse(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

pub fn gather(threads: Vec<ScopedJoinHandle<'_, Result<Vec<Duration>>>>) -> Result<Vec<Duration>> {
    let times = threads.into_iter().map(|thread| thread.join().map_err(|_| anyhow!("a client panicked"))?);
    Ok(times.collect::<Result<Vec<_>>>()?.concat())
}

pub fn describe(mut times: Vec<Duration>) -> String {
    times.sort();
    let [median, p99, slowest] = [50, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100].as_millis());
    format!("{} done, none failed; median {median} ms, 99% within {p99} ms, slowest {slowest} ms", times.len())
}

fn median(values: impl Iterator<Item = u64>) -> u64 {
    let mut values: Vec<u64> = values.collect();
    values.sort_unstable();
    values[values.len() / 2]
}

/// Four in five of its calls write an event.
fn agent(mut client: impl Mcp + Send + 'static) -> Step<'static> {
    Box::new(move |rng| {
        let id = skills::id(rng.usize(..SKILLS));
        let report = json!({ "skillId": id, "outcome": "completed", "summary": "Done", "agent": "load" });
        match rng.u8(..10) {
            0..4 => client.call("route_query", json!({ "query": skills::prose(rng, 8) })),
            4..7 => client.call("get_skill", json!({ "id": id })),
            7 => client.call("report_skill_activity", report),
            8 => client.call("get_skill_file", json!({ "id": id, "path": "references/notes.md" })),
            _ => client.call("list_skills", json!({ "query": skills::word(rng), "limit": 10 })),
        }
    })
}

/// Like a person, it abandons one request and waits for the next.
fn browse(server: &Server, cookie: &str, rng: &mut Rng) -> Result<()> {
    let skill = format!("/skills/{}", skills::id(rng.usize(..SKILLS)));
    let pages = ["/", "/activity", "/skills", "/proposals", "/connect", &skill];
    let (page, headers) = (pages[rng.usize(..pages.len())], [("cookie", cookie)]);
    let mut left = server.http()?;
    // That form makes a key, in a transaction.
    let (method, path) = if rng.bool() { ("GET", page) } else { ("POST", "/connect") };
    left.send(left.head(method, path, &headers).as_bytes())?;
    thread::sleep(Duration::from_micros(rng.u64(..20_000)));
    drop(left);
    let mut http = server.http()?;
    for response in [http.get(page, &headers)?, http.post("/api/pulse", &headers, b"")?] {
        ensure!(response.status == 200, "{page} gave {}: {:.300}", response.status, response.text());
    }
    Ok(())
}
