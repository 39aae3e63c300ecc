//! Listing a vault's files.

use crate::{folder, open};

fn notes(files: &[(&str, &str)]) -> Vec<String> {
    open(&folder(files)).walk().unwrap().notes.into_iter().map(|note| note.path).collect()
}

#[test]
fn any_name_is_listed_and_editor_state_is_not() {
    let names = [
        "+.md",
        "UP.MD",
        "a b.md",
        "build/token-budget.md",
        "plain.txt",
        "🧭.md",
        ".obsidian/x.md",
        ".trash/y.md",
        "pic.png",
    ];
    assert_eq!(notes(&names.map(|name| (name, ""))), names[..6]);
}

#[test]
fn both_ignore_files_apply_and_neither_overrides_the_other() {
    let files = [
        (".gitignore", "\u{feff}private/\r\n*.tmp.md\r\n"),
        (".rutterignore", "drafts/\n!private/\n"),
        ("sub/.gitignore", "!kept.tmp.md\n"),
        ("private/a.md", ""),
        ("drafts/b.md", ""),
        ("c.tmp.md", ""),
        ("sub/kept.tmp.md", ""),
    ];
    assert_eq!(notes(&files), ["sub/kept.tmp.md"]);
    let ignored = open(&folder(&files)).walk().unwrap().ignored;
    let reasons: Vec<_> =
        ignored.iter().map(|left| format!("{}: {}", left.path, left.reason)).collect();
    assert_eq!(
        reasons,
        [
            "c.tmp.md: git ignores it",
            "drafts: it is listed in .rutterignore",
            "private: git ignores it"
        ]
    );
}

#[test]
fn a_vaults_own_private_folder_is_listed() {
    let files = [
        ("rutter.toml", ""),
        (".gitignore", "private/"),
        ("private/.gitignore", "*"),
        ("private/a.md", ""),
        ("notes/private/b.md", ""),
    ];
    assert_eq!(notes(&files), ["private/a.md"]);
}

#[test]
fn the_enclosing_repositorys_rules_apply_unless_they_hide_the_whole_vault() {
    let files =
        |rules| [("../.git/HEAD", ""), ("../.gitignore", rules), ("a.md", ""), ("secret.md", "")];
    assert_eq!(notes(&files("secret.md")), ["a.md"]);
    assert_eq!(notes(&files("*")), ["a.md", "secret.md"]);
}

#[cfg(target_os = "linux")]
#[test]
fn links_are_not_followed_and_odd_bytes_in_a_name_are_escaped() {
    use std::os::unix::ffi::OsStrExt;
    let scratch = folder(&[("../outside.md", "")]);
    let root = scratch.path().join("vault");
    std::os::unix::fs::symlink("../outside.md", root.join("out.md")).unwrap();
    std::os::unix::fs::symlink(".", root.join("loop")).unwrap();
    std::fs::write(root.join(std::ffi::OsStr::from_bytes(b"caf\xe9.md")), "").unwrap();
    let listing = open(&scratch).walk().unwrap();
    assert_eq!(listing.notes.iter().map(|note| &note.path).collect::<Vec<_>>(), ["caf%E9.md"]);
    assert_eq!(listing.skipped.iter().map(|left| &left.path).collect::<Vec<_>>(), ["out.md"]);
}
