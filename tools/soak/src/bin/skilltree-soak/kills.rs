//! Kills each writing command at random moments: nothing acknowledged may be lost, and nothing half-written.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use skilltree_soak::{Home, Ran};

use crate::Options;
use crate::skills::{self, Revisions};

type Victim = fn(&Home, &mut Killer) -> Result<()>;

/// Each with its share of the kills, in tenths.
const VICTIMS: [(&str, Victim, usize); 6] = [
    ("import", import, 2),
    ("publish", publish, 1),
    ("publish, server killed", publish_on_server, 1),
    ("sync", sync, 2),
    ("backup create", backup, 2),
    ("backup restore", restore, 2),
];

pub fn run(options: &Options, rng: &mut Rng) -> Result<()> {
    for (name, victim, tenths) in VICTIMS {
        let (home, wanted) = (options.home()?, (options.kills * tenths).div_ceil(10));
        let mut killer = Killer { rng: rng.fork(), wanted, ..Killer::default() };
        victim(&home, &mut killer).with_context(|| format!("{name}, after {} kills", killer.kills))?;
        ensure!(killer.kills == wanted, "{name} was caught running only {} times", killer.kills);
        home.json(&["doctor"]).with_context(|| format!("after killing {name}"))?;
        let Killer { kills, took_effect, acknowledged, .. } = killer;
        println!("  {name}: {kills} kills, {took_effect} after it took effect; {acknowledged} acknowledged, all kept");
    }
    Ok(())
}

#[derive(Default)]
struct Killer {
    rng: Rng,
    wanted: usize,
    attempts: usize,
    kills: usize,
    took_effect: usize,
    acknowledged: usize,
    /// How long the last whole run took.
    usual: Option<Duration>,
}

#[derive(Clone, Copy)]
struct Fate {
    was_killed: bool,
    was_acknowledged: bool,
}

impl Killer {
    fn wants_more(&mut self) -> bool {
        self.attempts += 1;
        self.kills < self.wanted && self.attempts < 10 + 5 * self.wanted
    }

    /// The first run is left to finish, and sets the span in which later ones are killed.
    fn strike(&mut self, home: &Home, arguments: &[&str]) -> Result<Fate> {
        let limit = self.usual.map_or(Duration::from_secs(120), |usual| usual.mul_f64(0.05 + 1.1 * self.rng.f64()));
        let ran = Ran::until(home.command(arguments).arg("--json"), limit)?;
        let was_killed = ran.status.code().is_none();
        if was_killed {
            // If runs have become slower, the kills would otherwise never reach their last moments.
            self.usual = self.usual.map(|usual| usual.mul_f64(1.05));
        } else {
            ran.json()?;
            self.usual = Some(ran.elapsed);
        }
        let was_acknowledged = ran.stdout.ends_with('\n');
        self.kills += usize::from(was_killed);
        self.acknowledged += usize::from(was_acknowledged);
        Ok(Fate { was_killed, was_acknowledged })
    }

    /// What is found must be wholly the old or wholly the new, and the new if that was acknowledged.
    fn judge<T: PartialEq>(&mut self, fate: Fate, found: &T, [old, new]: [&T; 2]) -> Result<()> {
        ensure!(found == new || !fate.was_acknowledged, "an acknowledged change is lost");
        ensure!(found == new || found == old, "a change is half made");
        self.took_effect += usize::from(fate.was_killed && found == new);
        Ok(())
    }
}

fn import(home: &Home, killer: &mut Killer) -> Result<()> {
    let mut current = skills::import(home, 80, &mut killer.rng)?;
    while killer.wants_more() {
        let written = skills::write(home, 80, &mut killer.rng)?;
        let fate = killer.strike(home, &["import", "skills"])?;
        let found = skills::listed(home)?;
        killer.judge(fate, &found, [&current, &written])?;
        skills::check_first(home)?;
        current = found;
    }
    Ok(())
}

fn publish(home: &Home, killer: &mut Killer) -> Result<()> {
    let id = skills::id(0);
    let mut history = vec![skills::import(home, 1, &mut killer.rng)?[&id].clone()];
    while killer.wants_more() {
        let longer = [vec![skills::write(home, 1, &mut killer.rng)?[&id].clone()], history.clone()].concat();
        let fate = killer.strike(home, &["publish", &format!("skills/{id}"), "--expect", &history[0]])?;
        let entries = home.json(&["history", &id])?;
        let found: Vec<_> = skills::items(&entries).iter().map(|entry| skills::text(&entry["revision"])).collect();
        killer.judge(fate, &found, [&history, &longer])?;
        ensure!(skills::listed(home)?[&id] == found[0], "the current revision is not the newest in the history");
        skills::check_first(home)?;
        history = found;
    }
    Ok(())
}

fn publish_on_server(home: &Home, killer: &mut Killer) -> Result<()> {
    let (key, mut acknowledged) = (skills::writers_key(home)?, Revisions::new());
    while killer.wants_more() {
        let server = home.serve()?;
        let mut client = server.mcp(&key)?;
        let (round, pause) = (killer.attempts, Duration::from_micros(killer.rng.u64(5_000..150_000)));
        let unanswered = std::thread::scope(|scope| {
            scope.spawn(move || {
                std::thread::sleep(pause);
                drop(server);
            });
            loop {
                let id = format!("published-{round}-{}", acknowledged.len());
                match skills::publish(&mut client, &id) {
                    Ok(revision) => acknowledged.insert(id, revision),
                    Err(_) => return id,
                };
            }
        });
        skills::check_kept(home, &acknowledged)?;
        if skills::listed(home)?.contains_key(&unanswered) {
            home.json(&["fetch", &unanswered, "--to", &unanswered])?;
            killer.took_effect += 1;
        }
        killer.kills += 1;
    }
    killer.acknowledged = acknowledged.len();
    ensure!(killer.acknowledged > 0, "nothing was published: {}", home.log());
    Ok(())
}

fn sync(home: &Home, killer: &mut Killer) -> Result<()> {
    const SYNC: [&str; 5] = ["sync", "--profile", "everything", "--agent", "codex"];
    let folder = home.path(".agents/skills");
    let mut current = skills::import(home, 12, &mut killer.rng)?;
    home.json(&["profile", "create", "everything", "--scope", "all"])?;
    home.json(&SYNC)?;
    while killer.wants_more() {
        let wanted = skills::import(home, 12, &mut killer.rng)?;
        let fate = killer.strike(home, &SYNC)?;
        let mut changed = false;
        for (id, new) in &wanted {
            // Between its two renames a folder is absent, which is not half of anything.
            let found = skills::revision_in(&folder.join(id))?;
            ensure!(found.as_ref() == Some(new) || !fate.was_acknowledged, "{id} was acknowledged, and not written");
            ensure!(found.iter().all(|found| [new, &current[id]].contains(&found)), "{id} is half written");
            changed |= found.as_ref() == Some(new);
        }
        killer.took_effect += usize::from(fate.was_killed && changed);

        home.json(&SYNC).context("the next sync")?;
        let mut found = Revisions::new();
        for entry in fs::read_dir(&folder)? {
            let (entry, holds_files) = (entry?, |name| fs::exists(name).unwrap_or(true));
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with('.') {
                ensure!(
                    !["new", "old"].map(|part| entry.path().join(part)).into_iter().any(holds_files),
                    "{name} is left"
                );
            } else {
                found.extend(skills::revision_in(&entry.path())?.map(|revision| (name, revision)));
            }
        }
        ensure!(found == wanted, "the next sync did not finish the job");
        current = wanted;
    }
    Ok(())
}

fn backup(home: &Home, killer: &mut Killer) -> Result<()> {
    let current = skills::import(home, 200, &mut killer.rng)?;
    while killer.wants_more() {
        let fate = killer.strike(home, &["backup", "create", "whole.backup"])?;
        let exists = home.path("whole.backup").exists();
        killer.judge(fate, &exists, [&false, &true])?;
        if exists {
            home.json(&["backup", "verify", "whole.backup"])?;
            fs::remove_file(home.path("whole.backup"))?;
        }
        ensure!(skills::listed(home)? == current, "a backup changed the library");
    }
    Ok(())
}

fn restore(home: &Home, killer: &mut Killer) -> Result<()> {
    let mut save = |file: &'static str, count| -> Result<_> {
        let revisions = skills::import(home, count, &mut killer.rng)?;
        home.json(&["backup", "create", file])?;
        Ok((file, revisions))
    };
    let (mut other, mut current) = (save("first.backup", 60)?, save("second.backup", 80)?);
    while killer.wants_more() {
        let fate = killer.strike(home, &["backup", "restore", other.0, "--replace"])?;
        let found = skills::listed(home)?;
        killer.judge(fate, &found, [&current.1, &other.1])?;
        skills::check_first(home)?;
        if found == other.1 {
            std::mem::swap(&mut current, &mut other);
        }
    }
    Ok(())
}
