//! Rules for every Rust file of the workspace.

use std::fs;
use std::path::{Path, PathBuf};

fn rust_files_below(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| rust_files_below(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|it| it == "rs").then_some(path)),
    }
}

fn rust_files() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = ["src", "tests", "crates"].map(|name| rust_files_below(root.join(name)));
    assert!(files.iter().all(|found| !found.is_empty()));
    files.concat()
}

#[test]
fn every_file_opens_with_its_purpose() {
    let mut files = rust_files();
    files.retain(|file| !fs::read_to_string(file).unwrap().starts_with("//! "));
    assert!(files.is_empty(), "start each of these with a `//!` line: {files:#?}");
}

/// Cargo builds only the `main.rs` of a test folder, so a file that is not declared never runs.
#[test]
fn every_test_file_is_a_module() {
    let is_declared = |file: &Path| {
        let module = if file.ends_with("mod.rs") { file.parent().unwrap() } else { file };
        let (folder, name) = (module.parent().unwrap(), module.file_stem().unwrap().display());
        let parents = [folder.join("main.rs"), folder.join("mod.rs"), folder.with_extension("rs")];
        let text = parents.map(|parent| fs::read_to_string(parent).unwrap_or_default()).concat();
        text.lines().any(|line| line.trim_start_matches("pub ") == format!("mod {name};"))
    };
    let mut files = rust_files();
    files.retain(|file| {
        let inside = file.strip_prefix(env!("CARGO_MANIFEST_DIR")).unwrap();
        let is_in_test_folder = inside.ancestors().skip(2).any(|above| above.ends_with("tests"));
        is_in_test_folder && !file.ends_with("main.rs") && !is_declared(file)
    });
    assert!(files.is_empty(), "declare each of these in its folder's main.rs: {files:#?}");
}
