//! Downloads for the readers of sources, which run on threads that may block.

use std::io::{self, Cursor, Read};
use std::sync::Arc;
use std::time::Duration;

use reqwest::redirect::Policy;
use reqwest::{Response, StatusCode, Url};
use skilltree_bundle::{Download, may_lead_to};
use skilltree_model::{Error, Result};
use skilltree_router::http::{client_builder, root_cause};
use tokio::runtime::Handle;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const READ_TIMEOUT: Duration = Duration::from_secs(30);
const MOST_REDIRECTS: usize = 10;

/// The client is made at the first download, since most imports have none and making it reads the system's roots.
pub(super) fn downloader() -> Download {
    let (runtime, client) = (Handle::current(), std::sync::OnceLock::new());
    Arc::new(move |url: &Url| {
        let failed = |cause: &dyn std::fmt::Display| {
            let site = url.origin().ascii_serialization();
            Error::invalid(format!("the download from {site} failed: {cause}"), "check the address, and try again")
        };
        let client = client.get_or_init(new_client).as_ref().map_err(|cause| failed(cause))?;
        let response = runtime.block_on(async { client.get(url.clone()).send().await });
        let response = response.map_err(|cause| failed(&root_cause(cause)))?;
        match response.status() {
            StatusCode::NOT_FOUND | StatusCode::GONE => Ok(None),
            status if status.is_success() => {
                Ok(Some(Box::new(Body { runtime: runtime.clone(), response, piece: Cursor::default() }) as _))
            }
            status => Err(failed(&format!("the server answered {status}"))),
        }
    })
}

fn new_client() -> Result<reqwest::Client, reqwest::Error> {
    let redirects = Policy::custom(|attempt| match attempt.previous() {
        previous if previous.len() > MOST_REDIRECTS => attempt.error("too many redirects"),
        previous if may_lead_to(previous.last(), attempt.url()) => attempt.follow(),
        _ => attempt.error("it redirects to another site without https"),
    });
    let client = client_builder().connect_timeout(CONNECT_TIMEOUT).read_timeout(READ_TIMEOUT);
    client.user_agent(concat!("skilltree/", env!("CARGO_PKG_VERSION"))).referer(false).redirect(redirects).build()
}

struct Body {
    runtime: Handle,
    response: Response,
    piece: Cursor<Vec<u8>>,
}

impl Read for Body {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.piece.position() == self.piece.get_ref().len() as u64 {
            match self.runtime.block_on(self.response.chunk()) {
                Ok(Some(piece)) => self.piece = Cursor::new(piece.into()),
                Ok(None) => break,
                Err(cause) => return Err(io::Error::other(cause.without_url())),
            }
        }
        self.piece.read(buffer)
    }
}
