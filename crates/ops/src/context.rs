//! What an operation is given: the environment, the device's settings and a way to the vault.

use std::marker::PhantomData;
use std::ops::Deref;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use rutter_core::text::one_line;
use rutter_vault::Vault;
use rutter_vault::device::Config;
use rutter_vault::write::Door;

use crate::{Environment, Error};

/// How long a command waits for another rutter process.
pub(crate) const PATIENCE: Duration = Duration::from_secs(20);

/// The operation changes no vault.
pub(crate) struct Read;
/// The operation may open the write door.
pub(crate) struct Publish;

pub(crate) struct Context<'a> {
    pub environment: &'a Environment,
    pub config: Config,
}

/// A [`Context`] with the rights that `Access` names.
pub(crate) struct Cx<'a, Access>(Context<'a>, PhantomData<Access>);

impl<'a, Access> Cx<'a, Access> {
    pub fn new(environment: &'a Environment) -> Result<Self, Error> {
        let config = Config::load(&environment.config_file()?)?;
        Ok(Self(Context { environment, config }, PhantomData))
    }
}

impl<'a, Access> Deref for Cx<'a, Access> {
    type Target = Context<'a>;

    fn deref(&self) -> &Context<'a> {
        &self.0
    }
}

impl Cx<'_, Publish> {
    pub fn door<'v>(&self, vault: &'v Vault, patience: Duration) -> Result<Door<'v>, Error> {
        let state = self.environment.data_folder()?.join("vaults").join(vault.key());
        Ok(Door::open(vault, &state, patience)?)
    }
}

impl Context<'_> {
    /// The vault that was named, else the one around the current folder, else the home vault,
    /// else the current folder.
    pub fn vault(&self) -> Result<Vault, Error> {
        let here = &self.environment.folder;
        match self.environment.named_vault().or_else(|| Vault::around(here).map(PathBuf::from)) {
            Some(folder) => Ok(Vault::open(&folder)?),
            None if self.config.home.is_some() => self.home_vault(),
            None => Ok(Vault::open(here)?),
        }
    }

    /// Whether [`vault`](Self::vault) is the home vault only because no other was found.
    pub fn falls_back_to_home(&self) -> bool {
        self.config.home.is_some()
            && self.environment.named_vault().is_none()
            && Vault::around(&self.environment.folder).is_none()
    }

    /// Where sessions are recorded: the vault that was named, else the home vault. Never the one
    /// around the current folder, which may be a stranger's.
    pub fn home_folder(&self) -> Result<PathBuf, Error> {
        let folder = self
            .environment
            .named_vault()
            .or_else(|| Some(self.environment.absolute(self.config.home_path()?)));
        folder.ok_or_else(|| {
            Error::failure("no-home-vault", "there is no home vault yet")
                .hint("make one with `rutter init ~/vault --yes`")
        })
    }

    pub fn home_vault(&self) -> Result<Vault, Error> {
        let vault = Vault::open(&self.home_folder()?)?;
        // An unmounted drive leaves an empty folder behind.
        if vault.settings().is_none() && self.environment.named_vault().is_none() {
            let message =
                format!("the home vault {} has lost its rutter.toml", vault.root().display());
            return Err(Error::failure("vault-missing", message)
                .hint("mount its drive, or restore the file from git"));
        }
        Ok(vault)
    }

    pub fn is_trusted(&self, vault: &Vault) -> bool {
        self.config.known(vault.root()).is_some_and(|(_, known)| known.trusted)
    }

    pub fn now(&self) -> Timestamp {
        (self.environment.clock)()
    }

    pub fn machine(&self) -> String {
        one_line(
            &self
                .config
                .machine
                .clone()
                .unwrap_or_else(|| gethostname::gethostname().to_string_lossy().into_owned()),
        )
    }
}
