//! What belongs to a skill. Kept files keep their bytes and their executable bit.

use skilltree_bundle::Bundle;

use crate::fixture::{Folder, SCRIPT, content, noise, plain, zip};

#[track_caller]
fn check_kept<P: AsRef<str>, C: AsRef<[u8]>>(files: &[(P, C)]) {
    let mut folder = Folder::new().skill("kit");
    for (path, bytes) in files {
        folder = folder.file(&format!("kit/{}", path.as_ref()), bytes);
    }
    let import = folder.import();
    let kit = import.gives(&["kit"]).quietly().skill("kit");
    assert_eq!(kit.files.len(), files.len() + 1);
    for (path, bytes) in files {
        assert!(content(kit, path.as_ref()) == bytes.as_ref(), "{}", path.as_ref());
    }
    for file in &kit.files {
        assert_eq!(file.executable, cfg!(unix) && file.path.as_str() == "scripts/merge");
    }
}

#[test]
fn scripts_and_packages() {
    check_kept(&[
        ("README.md", "Merges tables.\n"),
        ("metadata.json", "{}\n"),
        ("scripts/merge", SCRIPT),
        ("scripts/tables/__init__.py", ""),
        ("scripts/tables/_join.py", "KEY = 'id'\n"),
    ]);
}

#[test]
fn binary_assets() {
    check_kept(&[
        ("assets/logo.png", (0..=255).collect()),
        ("assets/heading.ttf", noise(2_000)),
        ("assets/starter.zip", zip([("index.html", "<p>Poster</p>\n")])),
    ]);
}

#[test]
fn file_names_that_need_encoding() {
    let names = ["first draft", "C# tips", "100% done", "Q&A (old)", "用语表"];
    check_kept(&names.map(|name| (format!("references/{name}.md"), name)));
}

#[test]
fn dotfiles() {
    check_kept(&[(".env.example", "KEY=\n"), ("templates/.editorconfig", "root\n"), ("templates/.gitignore", "out\n")]);
}

#[test]
fn many_files() {
    let files: Vec<_> = (0..1_200).map(|area| (format!("areas/{}/{area}.md", area / 100), area.to_string())).collect();
    check_kept(&files);
}

#[test]
fn large_asset() {
    check_kept(&[("assets/intro.mp4", noise(12 << 20))]);
}

#[test]
fn clutter() {
    let folder = Folder::new()
        .skill("words")
        .file("words/scripts/count.py", "print(0)\n")
        .file("words/scripts/__pycache__/count.cpython-311.pyc", noise(64))
        .file("words/.DS_Store", noise(32))
        .file("words/.git/HEAD", "ref: refs/heads/main\n");
    folder.import().has_files("words", &["SKILL.md", "scripts/count.py"]).quietly();
}

#[test]
fn what_editors_leave_behind() {
    let debris = [
        ".SKILL.md.swp",
        ".SKILL.md.swn",
        ".SKILL.md.un~",
        "SKILL.md~",
        "SKILL.md.~2~",
        "#SKILL.md#",
        ".#SKILL.md",
        "SKILL.md.bak",
        "SKILL.md.orig",
        "SKILL.md.save.1",
        "SKILL.md.tmp.412.1700000000",
        "SKILL.md___jb_tmp___",
        "notes/~$plan.docx",
        "notes/~WRL0001.tmp",
        "notes/.~lock.plan.odt#",
        ".history/.env_20260131",
        ".env~",
        "#.env#",
        ".envrc~",
        "prod.env~",
        "prod.env.bak",
        ".prod.env.swp",
    ];
    let files = || debris.iter().map(|name| (format!("kit/{name}"), "KEY=placeholder\n".to_owned()));
    let folder = files().fold(Folder::new().skill("kit"), |folder, (path, text)| folder.file(&path, text));
    let archive = Folder::new().file("kit.zip", zip(files().chain([("kit/SKILL.md".to_owned(), plain("kit"))])));
    for source in [folder, archive] {
        source.import().has_files("kit", &["SKILL.md"]).quietly();
    }
    let chosen = ["SKILL.md", "SKILL.md~"].map(|path| (path.parse().unwrap(), plain("kit").into_bytes(), false));
    assert!(Bundle::from_files("sent", "kit", chosen.into()).unwrap_err().to_string().contains("an editor's"));
}

#[test]
fn names_that_only_resemble_debris_or_secrets() {
    let names =
        ["shop.bak", "intro.swf", "Cargo.lock", "#1.md", "next.env.d.ts", "setup.env.md", ".environment", "id_rsa.pub"];
    check_kept(&names.map(|name| (name, "Text.\n")));
}

#[test]
fn private_settings() {
    for name in
        [".env", ".env.local", "production.env", ".env copy", ".env (1)", ".env_old", "prod.env-backup", ".envrc.local"]
    {
        let folder = Folder::new().skill("plants").file(&format!("plants/{name}"), "KEY=placeholder\n");
        folder.import().has_files("plants", &["SKILL.md"]).reports(name, ".env");
    }
}

fn armoured(kind: &str) -> String {
    format!("-----BEGIN {kind}-----\nplaceholder\n-----END {kind}-----\n")
}

#[test]
fn private_keys_are_left_out_under_any_name() {
    let key = armoured("RSA PRIVATE KEY");
    for (name, text) in [
        ("id_ed25519", "placeholder".to_owned()),
        ("notes.txt", key.clone()),
        ("large.txt", key.clone() + &" ".repeat(2 << 20)),
        ("server.pem", format!("Bag Attributes\n{key}")),
        ("account.json", format!("{{\"private_key\": {key:?}}}")),
    ] {
        let folder = Folder::new().skill("deploy").file(&format!("deploy/{name}"), text);
        folder.import().has_files("deploy", &["SKILL.md"]).reports(name, "private key");
    }
}

#[test]
fn certificates_and_prose_about_keys_are_kept() {
    check_kept(&[("ca.pem", armoured("CERTIFICATE")), ("keys.md", format!("Like:\n{}", armoured("PRIVATE KEY")))]);
}
