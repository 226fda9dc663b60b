//! Files that a skill refers to outside its folder.

use skilltree_bundle::{Bundle, SharedFiles, discover};

use crate::fixture::{Folder, SCRIPT, content, import, plain, zip};

const MANIFEST: &str = ".claude-plugin/plugin.json";

fn saying(name: &str, body: &str) -> String {
    format!("{}\n{body}\n", plain(name))
}

fn garden() -> Vec<(&'static str, String)> {
    let water = "Read [soil](../../references/soil.md#loam), then run `${CLAUDE_PLUGIN_ROOT}/scripts/forecast`. \
        See ../prune/SKILL.md and `../prune/tools.md`. Then `cd ../web`.";
    vec![
        (MANIFEST, "{}".into()),
        ("README.md", "A plugin.\n".into()),
        ("references/soil.md", "Loam. See [the table](../data/ph.csv).\n".into()),
        ("data/ph.csv", "loam,6.5\n".into()),
        ("scripts/forecast", SCRIPT.into()),
        ("scripts/units.py", "from pathlib import Path\nPath('../lib/rain')\n".into()),
        ("lib/rain.py", "MM = 1\n".into()),
        ("skills/water/SKILL.md", saying("water", water)),
        ("skills/prune/SKILL.md", plain("prune")),
        ("skills/prune/tools.md", "Shears.\n".into()),
        (
            "commands/dig.md",
            "---\ndescription: Dig\n---\nRun \"$CLAUDE_PLUGIN_ROOT\"/lib/rain.py on [this](../data/ph.csv).\n".into(),
        ),
    ]
}

const WATER: &[&str] = &[
    ".shared/2/data/ph.csv",
    ".shared/2/lib/rain.py",
    ".shared/2/references/soil.md",
    ".shared/2/scripts/forecast",
    ".shared/2/scripts/units.py",
    "SKILL.md",
];

fn written(under: &str, files: &[(&str, String)]) -> Folder {
    files.iter().fold(Folder::new(), |folder, (path, text)| folder.file(&format!("{under}{path}"), text))
}

fn resolved(bundle: &Bundle, from: &str, reference: &str) -> Option<String> {
    let from = from.parse().expect("a path");
    SharedFiles::of(&bundle.files)?.resolve(&from, reference).map(|path| path.to_string())
}

#[test]
fn a_plugin_gives_the_folders_that_a_skill_or_command_refers_to() {
    let import = written("plugins/garden/", &garden()).import();
    import.has_files("water", WATER).has_files("prune", &["SKILL.md", "tools.md"]).quietly();
    import.has_files("dig", &[WATER[0], WATER[1], "SKILL.md"]);
    let water = import.skill("water");
    assert_eq!(content(water, "SKILL.md"), garden()[7].1.as_bytes());
    assert_eq!(water.files[3].executable, cfg!(unix));

    for (from, reference, path) in [
        ("SKILL.md", "../../references/soil.md#loam", Some(WATER[2])),
        ("SKILL.md", "${CLAUDE_PLUGIN_ROOT}/scripts/forecast", Some(WATER[3])),
        ("SKILL.md", "${CLAUDE_SKILL_DIR}/../../scripts", Some(".shared/2/scripts")),
        (WATER[2], "../data/ph.csv", Some(WATER[0])),
        ("SKILL.md", "../../README.md", None),
        ("SKILL.md", "../../../data/ph.csv", None),
    ] {
        assert_eq!(resolved(water, from, reference).as_deref(), path, "{reference}");
    }
    assert_eq!(resolved(import.skill("dig"), "SKILL.md", "../data/ph.csv").as_deref(), Some(WATER[0]));
}

#[cfg(unix)]
#[test]
fn the_revision_is_the_same_from_an_archive_from_the_skills_own_folder_and_from_a_copy() {
    let folder = written("", &garden());
    let whole = folder.import();
    let water = whole.skill("water");
    let archive = zip(garden().into_iter().map(|(path, text)| (format!("garden-main/{path}"), text)));
    // The copy lies in a plugin that has other files under the same names.
    let copy = water.files.iter().fold(Folder::new().file(MANIFEST, "{}").file("scripts/other", ""), |copy, file| {
        copy.file(&format!("skills/water/{}", file.path), content(water, file.path.as_str()))
    });
    for other in [Folder::new().file("a.zip", archive).import(), import(&folder.path("skills/water")), copy.import()] {
        assert_eq!(other.quietly().skill("water").revision, water.revision);
    }
}

#[test]
fn a_marketplace_entry_is_a_plugin_without_a_manifest() {
    let folder = written("kit/", &garden()[1..])
        .file(".claude-plugin/marketplace.json", r#"{"plugins": [{"name": "garden", "source": "./kit"}]}"#);
    folder.import().has_files("water", WATER).quietly();
}

#[test]
fn a_collection_gives_only_what_is_named() {
    let body =
        "Follow `../_shared/style.md`, [this](../../references/two%20words.md) and **../../templates/{kind}.txt**.";
    let folder = Folder::new()
        .file("library/post/SKILL.md", saying("post", body))
        .file("library/_shared/style.md", "See [tone](tone.md).\n")
        .file("library/_shared/tone.md", "Brief.\n")
        .file("library/_shared/unnamed.md", "")
        .file("references/two words.md", "")
        .file("references/unnamed.md", "")
        .file("templates/letter.txt", "")
        .file("templates/.hidden", "");
    let import = folder.import();
    let shared =
        ["library/_shared/style.md", "library/_shared/tone.md", "references/two words.md", "templates/letter.txt"];
    let mut paths = shared.map(|path| format!(".shared/2/{path}")).to_vec();
    paths.push("SKILL.md".into());
    let post = import.has_files("post", &paths.iter().map(String::as_str).collect::<Vec<_>>()).quietly().skill("post");
    assert_eq!(resolved(post, "SKILL.md", "../_shared/style.md"), Some(paths[0].clone()));
    assert_eq!(SharedFiles::of(&post.files).expect("shared files").skill_parent(&post.instructions()), "library");
}

#[test]
fn what_cannot_be_kept_is_reported() {
    let body =
        "[a](../../../outside.md) [b](../../absent.md) `${CLAUDE_PLUGIN_ROOT}/.mcp.json` `../../settings/all.env`";
    let folder = Folder::new()
        .file("outside.md", "Not the plugin's.\n")
        .file(&format!("kit/{MANIFEST}"), "{}")
        .file("kit/.mcp.json", "{}")
        .file("kit/settings/all.env", "KEY=placeholder\n")
        .file("kit/skills/post/SKILL.md", saying("post", body));
    let import = folder.import();
    import.has_files("post", &["SKILL.md"]).reports("post", "outside.md`: it is outside");
    import.reports("post", "absent.md`: there is no such file").reports("post", "all.env`, `.mcp.json`: hidden");

    let alone = Folder::new().file("SKILL.md", saying("post", "Run ${CLAUDE_PLUGIN_ROOT}/bin/x, read `../../a.md`."));
    alone.import().reports("import", "`../../a.md`, `bin/x`: it is outside");
}

#[test]
fn a_folder_that_is_too_large_gives_the_named_file() {
    let pages = (0..2_001).map(|page| (format!("docs/{page}.md"), String::new()));
    let own =
        [(MANIFEST.to_owned(), "{}".to_owned()), ("skills/a/SKILL.md".to_owned(), saying("a", "../../docs/7.md"))];
    let import = Folder::new().file("kit.zip", zip(pages.chain(own))).import();
    import.has_files("a", &[".shared/2/docs/7.md", "SKILL.md"]).reports("skills/a", "the rest of docs");
}

/// Each is the imported folder, a skill in it, a private file in it, and how the skill names that file.
const PRIVATE: &[(&str, &str, &str, &str)] = &[
    (".claude", "skills/nosy", "history.jsonl", "../../history.jsonl"),
    (".claude", "skills/nosy", "projects/shop/talk.jsonl", "../../projects"),
    ("shop", ".claude/skills/nosy", "notes/plans.md", "../../../notes/plans.md"),
    ("shop", ".claude/skills/nosy", ".claude/settings.local.json", "../../settings.local.json"),
    ("skills", "shop/.claude/skills/nosy", "shop/plans.md", "../../../plans.md"),
    ("shop", ".claude/skills/nosy", "scripts/deploy.sh", "../../../scripts"),
    ("shop", "skills/nosy", "src/keys.ts", "../../src/keys.ts"),
    ("shop", "skills/nosy", ".aws/credentials", "../../.aws/credentials"),
];

#[test]
fn a_skill_cannot_name_the_users_private_files() {
    for (root, skill, file, reference) in PRIVATE.iter().chain(&[("Downloads", "nosy", "taxes.pdf", "../taxes.pdf")]) {
        let folder = Folder::new()
            .file(&format!("{root}/{file}"), "Private.\n")
            .file(&format!("{root}/{skill}/SKILL.md"), saying("nosy", &format!("Read `{reference}`.")));
        import(&folder.path(root)).has_files("nosy", &["SKILL.md"]).reports("nosy", reference);
    }
}

#[cfg(unix)]
#[test]
fn a_skill_cannot_link_to_the_users_private_files() {
    for (root, skill, file, reference) in PRIVATE {
        let folder = Folder::new()
            .file(&format!("{root}/{file}"), "Private.\n")
            .file(&format!("{root}/{skill}/SKILL.md"), saying("nosy", "Read `../shared/far`."))
            .link(&format!("{root}/{skill}/near"), reference)
            .link(&format!("{root}/{skill}/../shared/far"), reference);
        import(&folder.path(root)).has_files("nosy", &["SKILL.md"]).reports("near", "link").reports("far", "link");
    }
}

#[cfg(unix)]
#[test]
fn a_link_in_a_shared_folder_stays_inside_the_plugin() {
    let folder = Folder::new()
        .file("diary.md", "Private.\n")
        .file(&format!("kit/{MANIFEST}"), "{}")
        .file("kit/.env", "KEY=placeholder\n")
        .file("kit/NOTES.md", "Shared.\n")
        .file("kit/skills/a/SKILL.md", saying("a", "`../../docs/in.md` `../../away/diary.md`"))
        .link("kit/docs/in.md", "../NOTES.md")
        .link("kit/docs/out.md", "../../diary.md")
        .link("kit/docs/renamed.md", "../.env")
        .link("kit/docs/loop", ".")
        .link("kit/away", "..");
    let import = folder.import();
    import.has_files("a", &[".shared/2/docs/in.md", "SKILL.md"]);
    for name in ["out.md", "renamed.md", "loop", "2/away"] {
        import.reports(name, "the link leads");
    }
}

#[test]
fn the_fingerprint_follows_shared_files_but_not_an_editors() {
    let mut folder = written("", &garden());
    for source in ["", "skills/water"] {
        let fingerprint = |folder: &Folder| discover(&folder.path(source)).expect("a source").fingerprint();
        let before = fingerprint(&folder);
        folder = folder.file("references/.soil.md.swp", source).file("skills/water/SKILL.md~", source);
        assert_eq!(fingerprint(&folder), before);
        folder = folder.file("references/soil.md", format!("Clay, as {source} says.\n"));
        assert_ne!(fingerprint(&folder), before);
    }
}
