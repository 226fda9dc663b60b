//! `login` and `logout`.

use std::io::{IsTerminal, stderr, stdin};
use std::path::Path;

use serde_json::json;
use skilltree_agents::Logins;
use skilltree_library::{Config, Launch, Machine};
use skilltree_model::operations::GetMembership;
use skilltree_model::{ConnectRequest, Error, Membership, ProfileChoice, Result, count_of};

use crate::Output;
use crate::backend::Local;
use crate::remote::{Connection, Remote, canonical_address, refuse_others_key};

pub async fn log_in(address: &str, config: &Config, output: Output) -> Result<()> {
    let address = canonical_address(address)?;
    let membership = keep_key(&address, config).await?;
    let mut result = json!(membership);
    result["server"] = json!(address);
    output.show(&result, |_| welcome(&address, &membership))?;
    let setup = Launch::new(&config.data_dir)?.with_server(Some(address)).typed(&["setup"]);
    output.remark(&format!("To give your agents the team's skills, run `{setup}`."));
    Ok(())
}

/// For `setup` and `connect`, whose agents will need the key when this shell is gone.
pub async fn log_in_if_needed(address: &str, config: &Config, output: Output) -> Result<()> {
    let address = canonical_address(address)?;
    if !Logins::read(&config.data_dir)?.keys.contains_key(&address) {
        output.remark(&welcome(&address, &keep_key(&address, config).await?));
    }
    Ok(())
}

pub async fn log_out(address: Option<&str>, config: &Config, output: Output) -> Result<()> {
    let mut logins = Logins::read(&config.data_dir)?;
    let known: Vec<String> = logins.keys.keys().cloned().collect();
    let address = match (address.map(canonical_address).transpose()?, known.as_slice()) {
        (Some(address), _) if known.contains(&address) => address,
        (None, [only]) => only.clone(),
        (_, []) => return Err(Error::invalid("you are not logged in to any server", "there is nothing to do")),
        _ => {
            return Err(Error::invalid(
                "name a server that you are logged in to",
                format!("one of {}", known.join(", ")),
            ));
        }
    };
    let folders = Remote::new(&address, config)?.folders;
    logins.keys.remove(&address);
    logins.write(&config.data_dir)?;
    folders.erase(&folders.skills())?;

    // Without the key, an agent that names the server could not start Skilltree at all.
    let (local, machine) = (Local::open(config).await?, Machine::from_environment()?);
    let agents = local.host.installs.agents_with_server(&machine, &address);
    for &agent in &agents {
        let request = ConnectRequest { agent, profile: ProfileChoice::Keep, hook: false, undo: false, dry_run: false };
        local.host.installs.connect(&machine, &request).await?;
        output.remark(&format!("{} gets only your own skills once you restart it.", agent.label()));
    }
    local.close().await;
    output.show(&json!({ "server": address, "agents": agents }), |_| {
        format!("Logged out of {address}. Installed skills stay until you uninstall them.")
    })
}

/// Nothing is kept unless the server accepts the key.
async fn keep_key(address: &str, config: &Config) -> Result<Membership> {
    let (key, mut logins) = (read_key(address)?, Logins::read(&config.data_dir)?);
    refuse_others_key(&logins, &key, address)?;
    let membership = Connection::new(address, key.as_str().into())?.request(GetMembership {}).await?;

    let local = Local::open(&Config { token: None, ..config.clone() }).await?;
    if local.library.id() == membership.library_id {
        let cause = format!("{address} serves this very library");
        return Err(Error::invalid(cause, "run `skilltree setup` without `--server`; only teammates log in"));
    }
    // They would compete with the team's skills for every task.
    local.owner.examples.retire_examples().await?;
    local.close().await;
    logins.keys.insert(address.to_owned(), key);
    logins.write(&config.data_dir)?;
    Ok(membership)
}

/// Never from an argument, which other users can see and a shell remembers.
fn read_key(address: &str) -> Result<String> {
    let unreadable = |cause: std::io::Error| Error::file(Path::new("standard input"), cause);
    let key = match std::env::var("SKILL_TREE_TOKEN").ok().filter(|key| !key.trim().is_empty()) {
        Some(key) => key,
        None if stdin().is_terminal() && stderr().is_terminal() => {
            let prompt = dialoguer::Password::new().with_prompt(format!("Your key for {address}"));
            prompt.interact().map_err(|dialoguer::Error::IO(cause)| unreadable(cause))?
        }
        None => stdin().lines().next().transpose().map_err(unreadable)?.unwrap_or_default(),
    };
    match key.trim().trim_start_matches('\u{feff}') {
        key if !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(key.to_owned()),
        _ => Err(Error::invalid(
            format!("no key for {address} was given"),
            format!("run `skilltree login {address}` in a terminal, and paste the key that your lead made for you"),
        )),
    }
}

fn welcome(address: &str, membership: &Membership) -> String {
    let skills = count_of(membership.skills, "skill");
    format!("Logged in to {address} as {}. It gives you {skills}.", membership.identity.in_words())
}
