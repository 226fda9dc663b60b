use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, channel};

use skilltree_router::Model;

use crate::embedding::MODEL_FOLDER;

const TOKENIZER: &str = "/Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9/tokenizer.json";
const WEIGHTS: &str =
    "/Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9/onnx/model_quantized.onnx";

/// Starts a loopback hub, and returns its address and the paths that it is asked for.
fn hub(answer: impl Fn(&str) -> Vec<u8> + Send + 'static) -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
    let address = format!("http://{}/", listener.local_addr().expect("an address"));
    let (asked, paths) = channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: String = lines.take_while(|line| !line.is_empty()).collect();
            let path = head.split(' ').nth(1).unwrap_or_default();
            let _ = asked.send(path.to_owned());
            let _ = stream.write_all(&answer(path));
        }
    });
    (address, paths)
}

fn reply(status: &str, length: usize, body: &[u8]) -> Vec<u8> {
    [format!("HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n").as_bytes(), body].concat()
}

fn genuine(path: &str) -> Vec<u8> {
    let body = fs::read(MODEL_FOLDER.join(path.rsplit('/').next().unwrap_or_default())).expect("a file of the model");
    reply("200 OK", body.len(), &body)
}

#[tokio::test]
async fn two_at_once_download_once_and_damage_is_fetched_again() {
    let (cache, (hub, paths)) = (tempfile::tempdir().unwrap(), hub(genuine));
    let received = AtomicU64::new(0);
    let progress = |bytes| assert!(received.swap(bytes, Ordering::Relaxed) <= bytes);
    let download = || Model::download_from(&hub, cache.path(), &progress);
    let (first, second) = tokio::join!(download(), download());
    assert_eq!(first, second);
    assert_eq!(paths.try_iter().collect::<Vec<_>>(), [TOKENIZER, WEIGHTS]);
    assert_eq!(received.swap(0, Ordering::Relaxed), Model::DOWNLOAD_BYTES);

    let folder = first.unwrap();
    assert_eq!(Model::cached(cache.path()).as_ref(), Some(&folder));
    fs::write(folder.join("tokenizer.json"), "{}").unwrap();
    download().await.unwrap();
    assert_eq!(paths.try_iter().collect::<Vec<_>>(), [TOKENIZER]);
    assert_eq!(Model::load(&folder).err(), None);
}

#[tokio::test]
async fn a_mirror_that_has_only_the_main_branch_will_do() {
    let only_main = |path: &str| if path.contains("/main/") { genuine(path) } else { reply("404 Not Found", 0, b"") };
    let (cache, (hub, paths)) = (tempfile::tempdir().unwrap(), hub(only_main));
    let folder = Model::download_from(&hub, cache.path(), &|_| {}).await.unwrap();
    assert_eq!(paths.try_iter().map(|path| path.contains("/main/")).collect::<Vec<_>>(), [false, true, false, true]);
    assert_eq!(Model::cached(cache.path()), Some(folder));
}

#[tokio::test]
async fn a_failure_gives_its_cause_and_leaves_no_file() {
    for (answer, cause) in [
        (reply("404 Not Found", 0, b""), "the server answered 404 Not Found"),
        (reply("200 OK", 7, b"sign in"), "the wrong SHA-256"),
        (reply("200 OK", 1 << 40, &vec![0; 2 << 20]), "the wrong SHA-256"),
        (reply("200 OK", 1000, b"cut short"), "end of file"),
        (Vec::new(), "connection closed"),
    ] {
        let (cache, (hub, _)) = (tempfile::tempdir().unwrap(), hub(move |_| answer.clone()));
        let path = cache.path().to_owned();
        let download = tokio::spawn(async move { Model::download_from(&hub, &path, &|_| {}).await });
        let error = download.await.unwrap().unwrap_err().to_string();
        assert!(error.starts_with("cannot download the model's tokenizer.json") && error.contains(cause), "{error}");
        assert_eq!(Model::cached(cache.path()), None);
        let files = fs::read_dir(cache.path().join("all-MiniLM-L6-v2")).unwrap();
        assert_eq!(files.map(|file| file.unwrap().file_name()).collect::<Vec<_>>(), ["download.lock"]);
    }
}
