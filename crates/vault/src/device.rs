//! `config.toml`: what this device knows about its user's vaults. It never syncs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use toml_edit::{Array, DocumentMut, Item, Table, value};

use crate::Error;
use crate::disk::{self, Lock};
use crate::settings::{Collection, read_versioned};

pub const FORMAT: u32 = 1;
const LOCK_PATIENCE: Duration = Duration::from_secs(10);

/// The contents of `config.toml`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Config {
    /// The name of the home vault in `vaults`.
    pub home: Option<String>,
    /// What session records call this device; its host name by default.
    pub machine: Option<String>,
    pub models: Models,
    pub vaults: BTreeMap<String, KnownVault>,
    /// The runner that `work run` uses unless another is named.
    pub runner: Option<String>,
    pub runners: BTreeMap<String, Runner>,
}

/// Who answers work orders: one of `host`, `endpoint` and `command`. It is the device's setting,
/// so that no vault can have a command run or its text sent anywhere.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Runner {
    pub host: Option<String>,
    pub endpoint: Option<String>,
    pub command: Vec<String>,
    pub model: Option<String>,
    /// The environment variable that holds the endpoint's key.
    pub key_variable: Option<String>,
    /// The private projects whose text it may be given; `*` is all that is private.
    pub private: Vec<String>,
}

/// Hub names or local folders, or for `embedder` a name that `endpoint` serves.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Models {
    pub embedder: Option<String>,
    pub reranker: Option<String>,
    /// An OpenAI-compatible endpoint, such as `http://localhost:11434/v1`.
    pub endpoint: Option<String>,
    /// The environment variable that holds the endpoint's key.
    pub key_variable: Option<String>,
    /// Whether private notes and digests go to the endpoint. By default only if it is on loopback.
    pub send_private: Option<bool>,
}

/// A vault that is registered on this device.
#[derive(Debug, Clone, Deserialize)]
pub struct KnownVault {
    pub path: PathBuf,
    /// Whether hooks may inject from it, and its own settings may reach outside it.
    #[serde(default)]
    pub trusted: bool,
    /// Collections that only this device has.
    #[serde(default)]
    pub collections: BTreeMap<String, Collection>,
}

impl Config {
    pub fn load(file: &Path) -> Result<Self, Error> {
        let config: Self = read_versioned(file, FORMAT)?.unwrap_or_default();
        match &config.home {
            Some(name) if !config.vaults.contains_key(name) => Err(Error::invalid(
                file,
                format!("`home` names `{name}`, but there is no [vaults.{name}]"),
            )),
            _ => Ok(config),
        }
    }

    pub fn home_path(&self) -> Option<&Path> {
        Some(&self.vaults.get(self.home.as_ref()?)?.path)
    }

    /// The name and entry of the vault whose canonical root is `root`.
    pub fn known(&self, root: &Path) -> Option<(&str, &KnownVault)> {
        let is_root =
            |path: &Path| path == root || dunce::canonicalize(path).is_ok_and(|real| real == root);
        let (name, vault) = self.vaults.iter().find(|(_, vault)| is_root(&vault.path))?;
        Some((name, vault))
    }
}

/// Changes `config.toml` under a lock, keeping its comments and layout.
pub struct ConfigEditor {
    file: PathBuf,
    config: Config,
    document: DocumentMut,
    _lock: Lock,
}

impl ConfigEditor {
    pub fn open(file: &Path) -> Result<Self, Error> {
        let lock =
            Lock::acquire(&file.with_file_name(".lock"), LOCK_PATIENCE)?.ok_or(Error::Busy)?;
        let config = Config::load(file)?;
        let text = disk::read_text(file)?.unwrap_or_else(|| format!("format = {FORMAT}\n"));
        let document = text.parse().map_err(|error| Error::invalid(file, error))?;
        Ok(Self { file: file.into(), config, document, _lock: lock })
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Lists the vault at `root` if it is new, and gives its name.
    pub fn register(&mut self, root: &Path) -> Result<String, Error> {
        if let Some((name, _)) = self.config.known(root) {
            return Ok(name.to_owned());
        }
        let path = root.to_str().ok_or_else(|| Error::invalid(root, "its path is not Unicode"))?;
        let named_after =
            root.parent().filter(|_| root.ends_with(crate::PROJECT_FOLDER)).unwrap_or(root);
        let slug =
            rutter_core::text::slug(&named_after.file_name().unwrap_or_default().to_string_lossy());
        let base = if slug.is_empty() { "vault".to_owned() } else { slug };
        let mut names =
            std::iter::once(base.clone()).chain((2..).map(|number| format!("{base}-{number}")));
        let name = names.find(|name| !self.config.vaults.contains_key(name)).unwrap_or_default();
        self.table(&["vaults", &name])["path"] = value(path);
        Ok(name)
    }

    pub fn trust(&mut self, vault: &str, trusted: bool) {
        self.table(&["vaults", vault])["trusted"] = value(trusted);
    }

    pub fn set_home(&mut self, vault: &str) {
        self.document["home"] = value(vault);
    }

    pub fn set_collection(&mut self, vault: &str, name: &str, collection: &Collection) {
        let table = self.table(&["vaults", vault, "collections", name]);
        *table = Item::Table(Table::new());
        table["folder"] = value(&collection.folder);
        for (key, globs) in [("include", &collection.include), ("ignore", &collection.ignore)] {
            if !globs.is_empty() {
                table[key] = value(Array::from_iter(globs));
            }
        }
        if let Some(description) = &collection.description {
            table["description"] = value(description);
        }
    }

    /// Gives whether there was such a collection.
    pub fn remove_collection(&mut self, vault: &str, name: &str) -> bool {
        let collections = self.table(&["vaults", vault, "collections"]).as_table_like_mut();
        collections.and_then(|table| table.remove(name)).is_some()
    }

    pub fn save(self) -> Result<(), Error> {
        disk::write(&self.file, self.document.to_string().as_bytes())
    }

    fn table(&mut self, keys: &[&str]) -> &mut Item {
        keys.iter().fold(self.document.as_item_mut(), |item, key| {
            let mut unwritten = Table::new();
            unwritten.set_implicit(true);
            item[key].or_insert(Item::Table(unwritten))
        })
    }
}
