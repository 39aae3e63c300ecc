//! Downloads, and what each kind of failure leaves behind.

use std::cell::RefCell;
use std::{fs, thread};

use rutter_encoder::{DEFAULT_EMBEDDER, Embedder, Error};
use serde_json::json;
use tempfile::TempDir;

use crate::fixtures::{Files, WEIGHTS};
use crate::server::{Fault, Server};

const NAME: &str = "owner/tiny";

/// Runs a download that must fail and leave only its lock file.
fn failure(server: &Server, name: &str) -> Error {
    let folder = TempDir::new().unwrap();
    let error = server.store(folder.path()).fetch(name, &|_, _| {}).unwrap_err();
    for entry in fs::read_dir(folder.path().join(name).parent().unwrap()).unwrap() {
        assert_eq!(entry.unwrap().path().extension(), Some("lock".as_ref()));
    }
    error
}

#[test]
fn a_download_reports_progress_and_is_aligned() {
    let files =
        Files::tiny_with("", 2).with("1_Pooling/config.json", json!({"pooling_mode": "cls"}));
    let total = files.0.values().map(|bytes| bytes.len() as u64).sum();
    let (server, folder) = (Server::start(files.clone(), Fault::None), TempDir::new().unwrap());
    let reports = RefCell::new(Vec::new());
    let report = |done, total| reports.borrow_mut().push((done, total));
    let model = server.store(folder.path()).fetch(NAME, &report).unwrap();

    let reports = reports.into_inner();
    assert!(reports.is_sorted());
    assert_eq!((reports[0], reports[reports.len() - 1]), ((0, total), (total, total)));
    assert_eq!(model.folder(), folder.path().join(NAME));
    assert_eq!(fs::read(model.folder().join(WEIGHTS)).unwrap()[0] % 8, 0);
    let vector = Embedder::open(&model).unwrap().embed_query("cat").unwrap();
    assert_eq!(vector, files.embed("cat").unwrap());
}

#[test]
fn concurrent_fetches_download_once() {
    let (server, folder) = (Server::start(Files::tiny(), Fault::None), TempDir::new().unwrap());
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| server.store(folder.path()).fetch(NAME, &|_, _| {}).unwrap());
        }
    });
    assert_eq!(server.downloads_of(WEIGHTS), 1);
}

#[test]
fn leftovers_are_replaced_and_a_partial_copy_is_completed() {
    let (server, folder) = (Server::start(Files::tiny(), Fault::None), TempDir::new().unwrap());
    let (staging, target) = (folder.path().join("owner/.tiny.partial"), folder.path().join(NAME));
    Files::tiny().with("modules.json", json!([])).write(&staging);
    Files([(WEIGHTS, vec![1]), ("README.md", vec![2])].into()).write(&target);
    let store = server.store(folder.path());
    assert!(store.find(NAME).unwrap().is_none());

    Embedder::open(&store.fetch(NAME, &|_, _| {}).unwrap()).unwrap();
    assert!(target.join("README.md").exists());
    assert!(!staging.exists() && !target.join("modules.json").exists());
}

#[test]
fn a_default_model_with_other_contents_is_refused() {
    let error = failure(&Server::start(Files::tiny(), Fault::None), DEFAULT_EMBEDDER);
    assert!(error.to_string().contains("SHA-256") && !error.is_network(), "{error}");
    let oversized = Files::tiny().edit("config.json", |bytes| bytes.resize(10_000, b' '));
    let error = failure(&Server::start(oversized, Fault::None), DEFAULT_EMBEDDER);
    assert!(error.to_string().contains("longer than"), "{error}");
}

#[test]
fn only_passing_faults_count_as_network_errors() {
    for (fault, is_network) in
        [(Fault::HangUp, true), (Fault::Status(503), true), (Fault::Status(404), false)]
    {
        let error = failure(&Server::start(Files::tiny(), fault), NAME);
        assert_eq!(error.is_network(), is_network, "{error}");
        assert!(
            error.to_string().contains("/owner/tiny/resolve/main/model.safetensors"),
            "{error}"
        );
    }
}

#[test]
fn a_web_page_in_place_of_the_weights_is_refused() {
    let files = Files::tiny().edit(WEIGHTS, |bytes| *bytes = b"<html>Please sign in</html>".into());
    assert!(matches!(failure(&Server::start(files, Fault::None), NAME), Error::Refused { .. }));
}

#[test]
fn an_unsupported_model_is_refused_before_its_weights() {
    let files = Files::tiny().with("config.json", json!({"model_type": "xlnet"}));
    let server = Server::start(files, Fault::None);
    assert!(matches!(failure(&server, NAME), Error::Unsupported { model, .. } if model == NAME));
    assert_eq!(server.downloads_of(WEIGHTS), 0);
}

#[test]
fn a_busy_hub_is_asked_again_with_the_token_and_a_broken_transfer_is_taken_up() {
    let (server, folder) = (Server::start(Files::tiny(), Fault::Flaky), TempDir::new().unwrap());
    let model = server.store(folder.path()).with_token("made-up").fetch(NAME, &|_, _| {}).unwrap();
    Embedder::open(&model).unwrap();
    assert_eq!(server.downloads_of(WEIGHTS), 4);
}
