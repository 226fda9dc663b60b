//! `skilltree doctor`.

use serde::Serialize;
use skilltree_library::{Diagnosis, Machine, Verdict, diagnose};
use skilltree_model::{Error, Result, count_of};

use crate::{Output, Settings};

#[derive(Serialize)]
struct Report {
    ok: bool,
    checks: Vec<Diagnosis>,
}

pub async fn doctor(settings: Result<Settings>, has_client: bool, output: Output) -> Result<()> {
    let mut checks = match settings {
        Ok(settings) => diagnose(&settings.library, Machine::from_environment().ok().as_ref()).await,
        Err(error) => vec![Diagnosis::failure("settings", &error)],
    };
    checks.push(match has_client {
        true => Diagnosis::ok("client", "the website's interactive wasm client is built in"),
        false => Diagnosis::warning(
            "client",
            "this build has no interactive wasm client, so pages reload on each click and WebMCP is off",
            "run `rustup target add wasm32-unknown-unknown` and build again",
        ),
    });
    let faults = checks.iter().filter(|check| check.status == Verdict::Fault).count();
    output.show(&Report { ok: faults == 0, checks }, |report| report.checks.iter().map(render).collect())?;
    match faults {
        0 => Ok(()),
        _ => Err(Error::invalid(
            format!("found {}", count_of(faults, "fault")),
            "take the step named under each, then run `skilltree doctor` again",
        )),
    }
}

fn render(Diagnosis { check, status, message, hint }: &Diagnosis) -> String {
    let status = match status {
        Verdict::Ok => "ok",
        Verdict::Mended => "mended",
        Verdict::Warning => "warning",
        Verdict::Fault => "FAULT",
    };
    let hint = hint.iter().map(|hint| format!("{:18}next: {hint}\n", "")).collect::<String>();
    format!("{status:8} {check:8} {message}\n{hint}")
}
