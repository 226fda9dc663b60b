//! Where the embedding model is downloaded from. Each mirror and proxy is a listener on loopback.

use std::io::Read;
use std::net::TcpListener;

use crate::support::Home;

fn embed(variables: &[(&str, &str)]) -> String {
    let home = Home::new();
    let mut command = home.command(&["embed"]);
    let output = command.env_remove("SKILL_TREE_MODEL").envs(variables.iter().copied()).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn offline_nothing_is_asked_for() {
    let mirror = TcpListener::bind("127.0.0.1:0").unwrap();
    let said = embed(&[("HF_ENDPOINT", &format!("http://{}", mirror.local_addr().unwrap())), ("HF_HUB_OFFLINE", "1")]);
    assert!(said.contains("HF_HUB_OFFLINE is set") && !said.contains("downloading"), "{said}");
    mirror.set_nonblocking(true).unwrap();
    assert!(mirror.accept().is_err());
}

#[test]
fn the_notice_names_the_mirror_and_a_socks_proxy_is_used() {
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = proxy.local_addr().unwrap();
    let greeting = std::thread::spawn(move || {
        let mut version = [0];
        proxy.accept().unwrap().0.read_exact(&mut version).map(|()| version)
    });
    let mirror = ["http://someone", "hunter2@mirror.invalid:8080/hub"].join(":");
    let said = embed(&[("HF_ENDPOINT", &mirror), ("ALL_PROXY", &format!("socks5h://{address}"))]);
    assert!(said.contains("from mirror.invalid:8080, once") && !said.contains("hunter2"), "{said}");
    // Ends the wait, should nothing have come.
    std::net::TcpStream::connect(address).ok();
    assert_eq!(greeting.join().unwrap().ok(), Some([5]));
}
