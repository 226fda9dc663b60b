//! Drives the built binary from outside: homes, processes, MCP clients and a PostgreSQL to break.
//!
//! Everything blocks and keeps its connection, so that a measurement is of the product and not of the client.

mod home;
mod http;
mod mcp;
mod pgbouncer;
mod postgres;
mod process;
mod relay;

use std::time::{Duration, Instant};

pub use home::{Home, Server, TOKEN};
pub use http::{Http, Response};
pub use mcp::{HttpMcp, Mcp, StdioMcp, message};
pub use pgbouncer::PgBouncer;
pub use postgres::Postgres;
pub use process::{Memory, Process, Ran, memory, run};
pub use relay::Relay;

/// Tries until it succeeds, and gives the last failure after a minute.
pub fn eventually<T>(mut attempt: impl FnMut() -> anyhow::Result<T>) -> anyhow::Result<T> {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        match attempt() {
            Err(_) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(50)),
            outcome => return outcome,
        }
    }
}
