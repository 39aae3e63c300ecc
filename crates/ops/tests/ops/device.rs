//! A user's machine in a temporary folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rutter_encoder::{DEFAULT_EMBEDDER, DEFAULT_RERANKER, Store};
use rutter_ops::{Answer, Environment, Error, Screen};
use serde_json::{Value, json};

pub struct Device {
    _scratch: tempfile::TempDir,
    pub home: PathBuf,
    pub environment: Environment,
}

impl Device {
    /// Offline and without models, standing in `vault/`, which holds `notes`.
    pub fn with(notes: &[(&str, &str)]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let home = dunce::canonicalize(scratch.path()).unwrap();
        let environment = Environment {
            variables: Default::default(),
            folder: home.join("vault"),
            executable: None,
            ..Environment::of_process()
        };
        let mut device = Self { _scratch: scratch, home: home.clone(), environment };
        device.set("HOME", home).set("RUTTER_OFFLINE", "1");
        fs::create_dir(device.path("vault")).unwrap();
        notes.iter().for_each(|(path, text)| device.write(&format!("vault/{path}"), text));
        device
    }

    /// With a new vault, derived from `assignments`.
    pub fn derived(assignments: &[&str]) -> Self {
        let device = Self::with(&[]);
        device.run("init", json!({"yes": true, "set": assignments}));
        device
    }

    /// Runs an operation that proposes, and accepts its proposal. Gives the proposal's id.
    pub fn accepted(&self, operation: &str, request: Value) -> Value {
        let id = self.run(operation, request)["id"].clone();
        self.run("accept", json!({"id": id}));
        id
    }

    /// Gives the device the real models, which are downloaded once for all tests.
    pub fn and_models(mut self) -> Self {
        let folder = std::env::var_os("RUTTER_MODELS")
            .map_or_else(|| Path::new(env!("CARGO_TARGET_TMPDIR")).join("models"), PathBuf::from);
        for model in [DEFAULT_EMBEDDER, DEFAULT_RERANKER] {
            Store::new(&folder).fetch(model, &|_, _| {}).unwrap();
        }
        self.set("RUTTER_MODELS", folder);
        self
    }

    pub fn set(&mut self, variable: &str, value: impl Into<std::ffi::OsString>) -> &mut Self {
        self.environment.variables.insert(variable.into(), value.into());
        self
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.home.join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn replace(&self, path: &str, old: &str, new: &str) {
        assert!(self.read(path).contains(old), "{path} lacks {old}");
        self.write(path, self.read(path).replace(old, new));
    }

    /// The code of the error that an operation must end in.
    pub fn refusal(&self, operation: &str, request: Value) -> String {
        json!(self.attempt(operation, request).unwrap_err())["code"].as_str().unwrap().into()
    }

    /// Each finding as its code and path.
    pub fn findings(&self, request: Value) -> Vec<String> {
        let found = self.run("check", request)["findings"].clone();
        strings(&found, "code")
            .iter()
            .zip(strings(&found, "path"))
            .map(|(code, path)| format!("{code} {path}"))
            .collect()
    }

    /// The vault's files, without the receipts that every write adds.
    pub fn contents(&self) -> BTreeMap<String, Vec<u8>> {
        self.files("vault").into_iter().filter(|(path, _)| !path.contains("/receipts/")).collect()
    }

    /// Every file below `folder` but git's own, by path.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(self.path(folder))
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| entry.file_name() != ".git")
        {
            let path = format!("{folder}/{}", entry.file_name().to_string_lossy());
            files.extend(
                fs::read(entry.path())
                    .map_or_else(|_| self.files(&path), |bytes| [(path.clone(), bytes)].into()),
            );
        }
        files
    }

    pub fn attempt(&self, operation: &str, request: Value) -> Result<Answer, Error> {
        (rutter_ops::operation(operation).unwrap().run_json)(
            &self.environment,
            request,
            &Screen::Pipe,
        )
    }

    pub fn run(&self, operation: &str, request: Value) -> Value {
        self.attempt(operation, request).unwrap().json
    }

    /// The references that a search gives; by keyword unless `request` names a mode.
    pub fn refs(&self, mut request: Value) -> Vec<String> {
        request.as_object_mut().unwrap().entry("mode").or_insert("keyword".into());
        strings(&self.run("search", request)["hits"], "ref")
    }

    /// The paths that a keyword search gives.
    pub fn find(&self, query: &str) -> Vec<String> {
        strings(&self.run("search", json!({"query": query, "mode": "keyword"}))["hits"], "path")
    }

    pub fn git(&self, folder: &str, arguments: &[&str]) -> String {
        fs::create_dir_all(self.path(folder)).unwrap();
        let mut git = Command::new("git");
        git.env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", &self.home)
            .env("GIT_CONFIG_NOSYSTEM", "1");
        git.args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.com",
            "-c",
            "init.defaultBranch=main",
        ]);
        let done = git.args(arguments).current_dir(self.path(folder)).output().unwrap();
        assert!(
            done.status.success(),
            "git {arguments:?}: {}",
            String::from_utf8_lossy(&done.stderr)
        );
        String::from_utf8_lossy(&done.stdout).into_owned()
    }
}

/// One field of each item of a list.
pub fn strings(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap().to_owned()).collect()
}
