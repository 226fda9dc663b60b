//! A loopback TCP relay that stands for the network between a server and its database.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

pub struct Relay {
    pub port: u16,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    mode: Mode,
    /// The client's end of each connection, which stays open for as long as it is kept here.
    clients: Vec<TcpStream>,
    upstreams: Vec<TcpStream>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    #[default]
    Open,
    Cut,
    Hung,
    Gone,
}

impl Relay {
    pub fn to(upstream: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let relay = Self { port: listener.local_addr()?.port(), state: Arc::default() };
        let shared = relay.state.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let mut state = lock(&shared);
                match state.mode {
                    Mode::Open => drop(join(client, upstream, &mut state, &shared)),
                    Mode::Hung => state.clients.push(client),
                    Mode::Cut => {}
                    Mode::Gone => return,
                }
            }
        });
        Ok(relay)
    }

    /// Hangs up on every connection, and on each new one.
    pub fn cut(&self) {
        self.interrupt(Mode::Cut);
    }

    /// Every connection, and each new one, goes silent for good, as when a machine is switched off.
    pub fn hang(&self) {
        self.interrupt(Mode::Hung);
    }

    /// New connections get through again.
    pub fn mend(&self) {
        lock(&self.state).mode = Mode::Open;
    }

    fn interrupt(&self, mode: Mode) {
        let mut state = lock(&self.state);
        state.mode = mode;
        state.upstreams.drain(..).for_each(|stream| drop(stream.shutdown(Shutdown::Both)));
        if mode != Mode::Hung {
            state.clients.drain(..).for_each(|stream| drop(stream.shutdown(Shutdown::Both)));
        }
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.interrupt(Mode::Gone);
        // Wakes the listener.
        TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).ok();
    }
}

fn join(client: TcpStream, upstream: u16, state: &mut State, shared: &Arc<Mutex<State>>) -> io::Result<()> {
    let upstream = TcpStream::connect((Ipv4Addr::LOCALHOST, upstream))?;
    for (from, to) in [(&client, &upstream), (&upstream, &client)] {
        to.set_nodelay(true)?;
        let (mut from, mut to, shared) = (from.try_clone()?, to.try_clone()?, shared.clone());
        thread::spawn(move || {
            let mut buffer = [0; 1 << 14];
            while from.read(&mut buffer).is_ok_and(|count| count > 0 && to.write_all(&buffer[..count]).is_ok()) {}
            if lock(&shared).mode != Mode::Hung {
                to.shutdown(Shutdown::Both).ok();
            }
        });
    }
    state.clients.push(client);
    state.upstreams.push(upstream);
    Ok(())
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}
