//! Where skills are found, and where they are not.

use std::path::Path;

use skilltree_bundle::discover;

use crate::fixture::{Folder, import, plain, zip};

#[test]
fn single_skill() {
    let folder = Folder::new().file("SKILL.md", plain("bread")).file("references/flours.md", "Rye.\n");
    let import = folder.import();
    import.gives(&["bread"]).has_files("bread", &["SKILL.md", "references/flours.md"]).quietly();
    assert_eq!(Path::new(&import.skill("bread").origin), dunce::canonicalize(folder.path("")).unwrap());
}

#[test]
fn lowercase_file_name() {
    Folder::new().file("knots/skill.md", plain("knots")).import().has_files("knots", &["skill.md"]).quietly();
}

#[test]
fn category_folders() {
    let folder = Folder::new()
        .file("README.md", "# Our skills\n")
        .file("docs/writing.md", plain("not-a-skill"))
        .skill("skills/spell-check")
        .skill("skills/home/boiler-log")
        .skill("skills/firm/finance/year-end/close-books");
    folder.import().gives(&["boiler-log", "close-books", "spell-check"]).quietly();
}

#[test]
fn agent_folders() {
    let folder = Folder::new()
        .file("src/main.c", "int main(void) { return 0; }\n")
        .skill(".github/skills/sort-issues")
        .skill(".agents/skills/run-tests")
        .skill(".claude/skills/cut-release");
    let import = folder.import();
    let in_order: Vec<&str> = import.quietly().bundles.iter().map(|bundle| bundle.id.as_str()).collect();
    assert_eq!(in_order, ["run-tests", "cut-release", "sort-issues"]);
}

#[test]
fn skills_below_a_root_skill() {
    let folder = Folder::new().file("SKILL.md", plain("kitchen")).skill("skills/knives").skill("skills/soup");
    folder.import().gives(&["kitchen", "knives", "soup"]).has_files("kitchen", &["SKILL.md"]).quietly();
}

#[test]
fn dependency_folders() {
    let folder = Folder::new()
        .skill("map-tiles")
        .file("map-tiles/scripts/.venv/pyvenv.cfg", "version = 3.11.0\n")
        .skill("map-tiles/scripts/.venv/lib/python3.11/site-packages/gridlib/skills/gridlib")
        .file("tools/pyvenv.cfg", "version = 3.11.0\n")
        .skill("tools/share/plotlib")
        .skill("node_modules/tile-cutter/skills/tile-cutter");
    folder.import().gives(&["map-tiles"]).has_files("map-tiles", &["SKILL.md"]).quietly();
}

#[test]
fn wrong_folder() {
    Folder::new().file("notes.txt", "Buy string.\n").import().gives(&[]).reports("import", "SKILL.md");
}

#[test]
fn a_skill_file_brings_the_folder_that_is_named_after_it() {
    let folder = Folder::new().skill("bread").file("bread/flours.md", "Rye.\n");
    import(&folder.path("bread/SKILL.md")).has_files("bread", &["SKILL.md", "flours.md"]).quietly();
}

#[test]
fn a_skill_file_among_downloads_comes_alone() {
    let folder = Folder::new().file("Downloads/SKILL.md", plain("bread")).file("Downloads/taxes.pdf", "Private");
    import(&folder.path("Downloads/SKILL.md")).has_files("bread", &["SKILL.md"]).reports("Downloads", "only SKILL.md");
}

#[test]
fn an_unusable_source_is_an_error_that_names_it() {
    let folder = Folder::new().file("notes.txt", "Buy string.\n").file("half.zip", "PK");
    for name in ["missing", "notes.txt", "half.zip"] {
        assert!(discover(&folder.path(name)).unwrap_err().to_string().contains(name));
    }
}

#[test]
fn test_fixtures_are_named_and_left_out() {
    let offered = ["plugins/test/skills/flaky", "skills/fixtures", "skills/test/unit", "testing/load"];
    let dummies = ["cli/src/__fixtures__/a", "pkg/testdata/b", "skills/tests/fixtures/c", "test/d", "tests/x/skills/e"];
    let files =
        || offered.iter().chain(&dummies).map(|it| (format!("{it}/SKILL.md"), plain(it.rsplit('/').next().unwrap())));
    let folder = files().fold(Folder::new(), |folder, (path, text)| folder.file(&path, text));
    let folder = folder.file("tests/x/.claude-plugin/plugin.json", "broken").file("../all.zip", zip(files()));
    for source in [folder.path(""), folder.path("../all.zip")] {
        import(&source).gives(&["fixtures", "flaky", "load", "unit"]).quietly();
        assert_eq!(discover(&source).unwrap().excluded.len(), dummies.len());
    }
    import(&folder.path("test")).gives(&["d"]).quietly();
    import(&folder.path("pkg")).gives(&[]).reports("pkg", "test fixtures");
}
