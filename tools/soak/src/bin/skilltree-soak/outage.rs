//! Two servers that agents are publishing to, while their PostgreSQL stops, and then while it hangs.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use skilltree_soak::{Postgres, Relay, Server, eventually};

use crate::load::{Crowd, gather};
use crate::{Options, skills};

const WRITERS_PER_SERVER: usize = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(10);

pub fn run(options: &Options) -> Result<()> {
    let postgres = Postgres::create(options.postgres.as_deref().context("give `--postgres DIR`")?)?;
    let relay = Relay::to(postgres.port)?;
    trial(options, "stopped", &postgres, postgres.port, || postgres.stop(), || postgres.start())?;
    let switch = |to: fn(&Relay)| {
        to(&relay);
        Ok(())
    };
    trial(options, "hung", &postgres, relay.port, || switch(Relay::hang), || switch(Relay::mend))
}

fn trial(
    options: &Options,
    name: &str,
    postgres: &Postgres,
    port: u16,
    fail: impl Fn() -> Result<()>,
    mend: impl Fn() -> Result<()>,
) -> Result<()> {
    let mut homes = [options.home()?, options.home()?];
    homes.iter_mut().for_each(|home| home.set("SKILL_TREE_DATABASE_URL", postgres.url(port)));
    let servers = [homes[0].serve()?, homes[1].serve()?];
    homes[0].json(&["profile", "create", name, "--scope", "all", "--allow", "create"])?;
    let key = skills::text(&homes[0].json(&["key", "create", name])?["key"]);

    let (crowd, next, acknowledged) = (Crowd::default(), AtomicUsize::new(0), Mutex::new(skills::Revisions::new()));
    let publish = |server: &Server| {
        let id = format!("{name}-{}", next.fetch_add(1, Ordering::Relaxed));
        let revision = skills::publish(&mut server.mcp(&key)?, &id)?;
        acknowledged.lock().map_err(|_| anyhow!("a client panicked"))?.insert(id, revision);
        Ok::<_, anyhow::Error>(())
    };
    let keep_publishing = |server| {
        crowd.repeat(|| {
            let refusal = publish(server).err().map(|error| error.to_string());
            let is_clear = |said: &String| said.contains("database failed") && !said.contains(&postgres.password);
            ensure!(refusal.as_ref().is_none_or(is_clear), "an agent was told: {refusal:?}");
            thread::sleep(Duration::from_millis(if refusal.is_some() { 50 } else { 5 }));
            Ok(())
        })
    };
    let until_all = |status: u16| {
        let started = Instant::now();
        for server in &servers {
            eventually(|| {
                server.health()?.eq(&status).then_some(()).with_context(|| format!("no {status} from /healthz"))
            })?;
        }
        Ok::<_, anyhow::Error>(started.elapsed())
    };
    let (spans, times) = thread::scope(|scope| {
        let writers = servers.iter().cycle().take(WRITERS_PER_SERVER * servers.len());
        let writers = writers.map(|server| scope.spawn(|| keep_publishing(server))).collect();
        let spans = (|| {
            thread::sleep(Duration::from_secs(1));
            fail()?;
            let noticed = until_all(503)?;
            thread::sleep(Duration::from_secs(2));
            mend()?;
            let recovered = until_all(200)?;
            servers.iter().try_for_each(publish).context("after the outage")?;
            Ok::<_, anyhow::Error>((noticed, recovered))
        })();
        crowd.disperse();
        (spans, gather(writers))
    });
    let ((noticed, recovered), slowest) = (spans?, times?.into_iter().max().unwrap_or_default());
    let acknowledged = acknowledged.into_inner()?;
    skills::check_kept(&homes[1], &acknowledged)?;
    ensure!(homes.iter().all(|home| !home.log().contains(&postgres.password)), "the password is in a log");
    println!(
        "  {name}: /healthz failed after {noticed:.1?} and passed {recovered:.1?} after the return; no request waited \
         over {slowest:.1?}; {} publishes acknowledged, all kept",
        acknowledged.len()
    );
    ensure!(slowest < LONGEST_WAIT, "that is too long");
    Ok(())
}
