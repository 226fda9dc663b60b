//! One HTTP/1.1 connection. Unlike a real client, it never retries, and sends whatever it is given.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

const LONGEST_WAIT: Duration = Duration::from_secs(100);

pub struct Http {
    address: SocketAddr,
    stream: BufReader<TcpStream>,
}

pub struct Response {
    pub status: u16,
    headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Response {
    /// `name` is in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}

impl Http {
    pub fn connect(address: SocketAddr) -> Result<Self> {
        let stream = TcpStream::connect(address)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(LONGEST_WAIT))?;
        stream.set_write_timeout(Some(LONGEST_WAIT))?;
        Ok(Self { address, stream: BufReader::with_capacity(1 << 16, stream) })
    }

    pub fn get(&mut self, path: &str, headers: &[(&str, &str)]) -> Result<Response> {
        self.send(self.head("GET", path, headers).as_bytes())?;
        self.receive()
    }

    pub fn post(&mut self, path: &str, headers: &[(&str, &str)], body: &[u8]) -> Result<Response> {
        // A server that refuses may answer, and hang up, before it has read everything.
        self.send(&self.posting(path, headers, body)).ok();
        self.receive()
    }

    /// The bytes of a whole POST.
    pub fn posting(&self, path: &str, headers: &[(&str, &str)], body: &[u8]) -> Vec<u8> {
        let length = body.len().to_string();
        [self.head("POST", path, &[headers, &[("content-length", &length)]].concat()).as_bytes(), body].concat()
    }

    pub fn head(&self, method: &str, path: &str, headers: &[(&str, &str)]) -> String {
        let lines: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        format!("{method} {path} HTTP/1.1\r\nhost: {}\r\n{lines}\r\n", self.address)
    }

    pub fn send(&mut self, bytes: &[u8]) -> Result<()> {
        Ok(self.stream.get_mut().write_all(bytes)?)
    }

    pub fn receive(&mut self) -> Result<Response> {
        let mut response = self.receive_head()?;
        response.body = self.receive_body(&response)?;
        Ok(response)
    }

    pub fn receive_head(&mut self) -> Result<Response> {
        let mut head = Vec::new();
        while !head.ends_with(b"\r\n\r\n") {
            ensure!(self.stream.read_until(b'\n', &mut head)? > 0, "the server hung up");
        }
        let mut slots = [httparse::EMPTY_HEADER; 64];
        let mut parsed = httparse::Response::new(&mut slots);
        parsed.parse(&head)?;
        let text =
            |header: &httparse::Header| (header.name.to_lowercase(), String::from_utf8_lossy(header.value).into());
        let headers = parsed.headers.iter().map(text).collect();
        Ok(Response { status: parsed.code.context("no status")?, headers, body: Vec::new() })
    }

    pub fn receive_body(&mut self, head: &Response) -> Result<Vec<u8>> {
        if head.header("transfer-encoding").is_none() {
            return self.read(head.header("content-length").unwrap_or("0").parse()?);
        }
        let mut body = Vec::new();
        loop {
            let mut line = String::new();
            self.stream.read_line(&mut line)?;
            let length = usize::from_str_radix(line.trim(), 16).context("the response broke off")?;
            body.extend(&self.read(length + 2)?[..length]);
            if length == 0 {
                return Ok(body);
            }
        }
    }

    /// Whether the server answers or hangs up within this time.
    pub fn stirs_within(&mut self, time: Duration) -> Result<bool> {
        use std::io::ErrorKind::{TimedOut, WouldBlock};
        self.stream.get_ref().set_read_timeout(Some(time))?;
        let is_quiet = self.stream.fill_buf().is_err_and(|error| matches!(error.kind(), TimedOut | WouldBlock));
        // On macOS this fails once the other side has hung up.
        self.stream.get_ref().set_read_timeout(Some(LONGEST_WAIT)).ok();
        Ok(!is_quiet)
    }

    fn read(&mut self, length: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.stream.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}
