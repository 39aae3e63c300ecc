//! What an operation is given: the environment, the device's settings and a way to the vault.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use rutter_core::reference::Root;
use rutter_core::text::one_line;
use rutter_vault::device::Config;
use rutter_vault::git::Repo;
use rutter_vault::{Vault, git, settings};

use crate::environment::{Environment, TIMEOUT};
use crate::error::{Cause, Error};
use crate::ids::pick;
use crate::reader::{Position, Reader};

/// Names the current repository's vault while this device has no name for it.
const PROJECT_ALIAS: &str = "project";

/// The operation changes no vault.
pub struct Read;

/// The operation may open the gate, and so change a vault.
pub struct Publish;

/// The caller of an operation, and the settings of this device.
pub struct Context<'a> {
    pub environment: &'a Environment,
    pub config: Config,
    /// By the root of their vault. `None` if nothing is hidden from this context.
    readers: Option<Mutex<HashMap<Option<PathBuf>, Reader>>>,
}

/// A [`Context`] with the rights that `Access` names.
pub struct Cx<'a, Access>(Context<'a>, PhantomData<Access>);

impl<'a, Access> Cx<'a, Access> {
    pub fn new(environment: &'a Environment) -> Result<Self, Error> {
        let config = Config::load(&environment.config_file()?)?;
        Ok(Self(Context::new(environment, config), PhantomData))
    }

    /// As [`Context::for_all_projects`], with the same rights.
    pub fn for_all_projects(&self) -> Self {
        #[expect(clippy::disallowed_methods, reason = "its own callers state their reasons")]
        Self(self.0.for_all_projects(), PhantomData)
    }
}

impl<'a, Access> Deref for Cx<'a, Access> {
    type Target = Context<'a>;

    fn deref(&self) -> &Context<'a> {
        &self.0
    }
}

impl<'a> Context<'a> {
    pub fn new(environment: &'a Environment, config: Config) -> Self {
        Self { environment, config, readers: Some(Mutex::default()) }
    }

    /// A context from which nothing is hidden, for work whose result no caller sees, such as
    /// indexing. Clippy has each use state its reason.
    pub fn for_all_projects(&self) -> Self {
        Self { readers: None, ..Self::new(self.environment, self.config.clone()) }
    }

    /// What the caller may read of `vault`.
    pub fn reader(&self, vault: &Vault) -> Reader {
        self.reader_at(Some(vault.root()), Some(vault))
    }

    /// What the caller may read of this device's sessions and checkouts. The home vault decides.
    pub fn home_reader(&self) -> Reader {
        let root = self.home_folder().ok().and_then(|home| dunce::canonicalize(home).ok());
        self.reader_at(root.as_deref(), None)
    }

    fn reader_at(&self, root: Option<&Path>, vault: Option<&Vault>) -> Reader {
        let Some(readers) = &self.readers else {
            return Reader::new(root, vault, Position::Unrestricted, None);
        };
        let make = || {
            let here = dunce::canonicalize(&self.environment.folder).unwrap_or_default();
            let checkout = self.checkout_around(&here);
            let is_unrestricted = root.is_some_and(|root| here.starts_with(root))
                || checkout.is_none() && !self.environment.is_agent()
                || vault.is_some_and(|vault| self.is_project_vault(vault));
            let restricted = Position::Checkout(checkout.map(Into::into));
            let position = if is_unrestricted { Position::Unrestricted } else { restricted };
            Reader::new(root, vault, position, self.environment.data_folder().ok())
        };
        let mut readers = readers.lock().unwrap_or_else(PoisonError::into_inner);
        readers.entry(root.map(Into::into)).or_insert_with(make).clone()
    }

    /// The vault that was named, else the one around the current folder, else the home vault, else
    /// the team's if it is trusted, else the current folder.
    pub fn vault(&self) -> Result<Vault, Error> {
        let here = &self.environment.folder;
        match self.environment.named_vault().or_else(|| Vault::around(here).map(PathBuf::from)) {
            Some(folder) => Ok(Vault::open(&folder)?),
            None if self.config.home.is_some() => self.home_vault(),
            None => self.trusted_project_vault()?.map_or_else(|| Ok(Vault::open(here)?), Ok),
        }
    }

    /// Whether [`vault`](Self::vault) is the home vault only because no other was found.
    pub fn falls_back_to_home(&self) -> bool {
        self.config.home.is_some() && self.is_outside_any_vault()
    }

    fn is_outside_any_vault(&self) -> bool {
        self.environment.named_vault().is_none()
            && Vault::around(&self.environment.folder).is_none()
    }

    /// Where sessions are recorded: the vault that was named, else the home vault. Never the one
    /// around the current folder, which may be a stranger's.
    pub fn home_folder(&self) -> Result<PathBuf, Error> {
        self.environment.named_vault().map_or_else(|| self.configured_home(), Ok)
    }

    fn configured_home(&self) -> Result<PathBuf, Error> {
        self.config.home_path().map(|path| self.environment.absolute(path)).ok_or_else(|| {
            Cause::NoHomeVault
                .error("there is no home vault yet")
                .hint("make one with `rutter init ~/vault --yes`")
        })
    }

    pub fn home_vault(&self) -> Result<Vault, Error> {
        self.recording_vault(self.environment.named_vault().as_deref())
    }

    /// `None` only if there is none; one that cannot be read is an error.
    pub fn home_vault_if_any(&self) -> Result<Option<Vault>, Error> {
        self.home_folder().is_ok().then(|| self.home_vault()).transpose()
    }

    /// The vault that a hook was given, else the device's home vault.
    pub fn recording_vault(&self, named: Option<&Path>) -> Result<Vault, Error> {
        if let Some(folder) = named {
            return Ok(Vault::open(folder)?);
        }
        let vault = Vault::open(&self.configured_home()?)?;
        // An unmounted drive leaves an empty folder behind.
        if vault.settings().is_none() {
            let message =
                format!("the home vault {} has lost its rutter.toml", vault.root().display());
            return Err(Cause::VaultMissing
                .error(message)
                .hint("mount its drive, or restore the file from git"));
        }
        Ok(vault)
    }

    /// The team's vault for the current folder: the repository's `context/`, or a vault in the
    /// repository around the folder. It may be a stranger's.
    pub fn project_vault_folder(&self) -> Option<PathBuf> {
        let here = &self.environment.folder;
        let checkout = git::checkout_around(here)?;
        let around = Vault::around(here)
            .filter(|root| root.starts_with(checkout) && root.join(settings::FILE_NAME).exists());
        let folder =
            dunce::canonicalize(Vault::of_project(here).or(around.map(PathBuf::from))?).ok()?;
        let is_home = |home: Result<PathBuf, Error>| {
            home.is_ok_and(|home| dunce::canonicalize(home).is_ok_and(|home| home == folder))
        };
        (!is_home(self.home_folder()) && !is_home(self.configured_home())).then_some(folder)
    }

    /// The checkout that holds `folder`. A home folder that is kept in git for its dotfiles does not count.
    pub fn checkout_around<'p>(&self, folder: &'p Path) -> Option<&'p Path> {
        git::checkout_around(folder)
            .filter(|root| !self.environment.home().is_ok_and(|home| home == *root))
    }

    /// The checkout around the current folder, unless it is a vault's own.
    pub fn code_checkout(&self) -> Option<&Path> {
        let root = self.checkout_around(&self.environment.folder);
        root.filter(|root| !root.join(settings::FILE_NAME).exists())
    }

    pub fn is_project_vault(&self, vault: &Vault) -> bool {
        self.project_vault_folder().is_some_and(|folder| folder == vault.root())
    }

    /// Whether sessions are recorded in `vault` when none is named.
    pub fn is_home(&self, vault: &Vault) -> bool {
        self.configured_home()
            .is_ok_and(|home| dunce::canonicalize(home).is_ok_and(|home| home == vault.root()))
    }

    /// How references name `vault` when it is not the one in use.
    pub fn root_of(&self, vault: &Vault) -> Root {
        Root::Vault(self.config.known(vault.root()).map_or(PROJECT_ALIAS, |(name, _)| name).into())
    }

    /// The vault that a reference's root names.
    pub fn vault_at(&self, root: &Root) -> Result<Vault, Error> {
        let name = match root {
            Root::ThisVault => return self.vault(),
            Root::Vault(name) => name,
            _ => return Err(Error::usage(format!("`{root}` is not a vault"))),
        };
        let known =
            self.config.vaults.get(name).map(|known| self.environment.absolute(&known.path));
        let folder =
            known.or_else(|| self.project_vault_folder().filter(|_| name == PROJECT_ALIAS));
        Ok(Vault::open(&folder.ok_or_else(|| {
            let names = self.config.vaults.keys().cloned().collect::<Vec<_>>().join(", ");
            Cause::NotFound
                .error(format!("this device knows no vault `{name}`"))
                .hint(format!("it knows: {names}"))
        })?)?)
    }

    /// [`vault`](Self::vault), for a command that changes it, or lists what such commands have left
    /// there: never just any current folder.
    pub fn writable_vault(&self) -> Result<Vault, Error> {
        if self.is_outside_any_vault() { self.home_vault() } else { self.vault() }
    }

    /// The vault of the current repository's team, for a command that was told to use it.
    pub fn team_vault(&self) -> Result<Vault, Error> {
        let missing = || match self.project_vault_folder() {
            Some(folder) => Cause::NotFound
                .error(format!("{} is not trusted yet", folder.display()))
                .hint("read it, and run `rutter trust`"),
            None => Cause::NotFound
                .error("this is no repository with a team's vault")
                .hint("`rutter init context --yes` at its root makes one"),
        };
        self.trusted_project_vault()?.ok_or_else(missing)
    }

    /// The vaults whose inboxes are shown as one: [`writable_vault`](Self::writable_vault), and then the
    /// team's if it is trusted and no vault was named or entered. There is at least one.
    pub fn deciding_vaults(&self) -> Result<Vec<Vault>, Error> {
        let team = if self.is_outside_any_vault() { self.trusted_project_vault()? } else { None };
        match team {
            Some(team) if self.config.home.is_none() => Ok(vec![team]),
            team => Ok([self.writable_vault()?].into_iter().chain(team).collect()),
        }
    }

    /// The vault that has the id which `given` is, or starts. The team's need not be trusted for that.
    /// If none has it, it is the first, whose own refusal says more.
    pub fn vault_with_id(
        &self,
        given: &str,
        ids: impl Fn(&Vault) -> Result<Vec<String>, Error>,
    ) -> Result<Vault, Error> {
        let Some(team) = self.project_vault_folder().filter(|_| self.is_outside_any_vault()) else {
            return self.writable_vault();
        };
        let home = self.home_vault_if_any()?;
        // A team's vault that cannot be read must not stand in the way of one's own.
        let team = Vault::open(&team).map_err(Error::from).and_then(|team| Ok((ids(&team)?, team)));
        let (theirs, team) = match team {
            Err(error) => return home.ok_or(error),
            Ok(team) => team,
        };
        let Some(home) = home else { return Ok(team) };
        let own = ids(&home)?;
        match pick(given, own.iter().chain(&theirs).map(String::as_str), "", "") {
            Ok(id) if !own.iter().any(|known| known == id) => Ok(team),
            Err(error) if error.cause == Cause::Usage => Err(error),
            _ => Ok(home),
        }
    }

    /// Who a receipt names.
    pub fn actor(&self) -> &'static str {
        if self.environment.is_agent() { "agent" } else { "user" }
    }

    /// The project vault, if hooks may inject from it.
    pub fn trusted_project_vault(&self) -> Result<Option<Vault>, Error> {
        let folder = self.project_vault_folder().filter(|folder| self.trusts(folder));
        Ok(folder.map(|folder| Vault::open(&folder)).transpose()?)
    }

    /// Trust in a repository's vault holds in each of its worktrees.
    pub fn trusts(&self, root: &Path) -> bool {
        let listed = |root: &Path| self.config.known(root).is_some_and(|(_, known)| known.trusted);
        listed(root) || in_main_checkout(root).is_some_and(|root| listed(&root))
    }

    pub fn is_trusted(&self, vault: &Vault) -> bool {
        self.trusts(vault.root())
    }

    /// Whether the vault's settings and citations may reach outside it. Naming it counts as trust.
    pub fn relies_on(&self, vault: &Vault) -> bool {
        let named =
            self.environment.named_vault().and_then(|folder| dunce::canonicalize(folder).ok());
        named.is_some_and(|folder| folder == vault.root()) || self.is_trusted(vault)
    }

    /// This device's own folder for `vault`.
    pub fn state_folder(&self, vault: &Vault) -> Result<PathBuf, Error> {
        Ok(self.environment.data_folder()?.join("vaults").join(vault.key()))
    }

    pub fn today(&self) -> Date {
        self.now().to_zoned_datetime(TimeZone::system()).date()
    }

    pub fn now(&self) -> Timestamp {
        (self.environment.clock)()
    }

    pub fn machine(&self) -> String {
        let hostname = || gethostname::gethostname().to_string_lossy().into_owned();
        one_line(&self.config.machine.clone().unwrap_or_else(hostname))
    }
}

/// If `folder` lies in a worktree, the same folder in the repository's main checkout.
pub fn in_main_checkout(folder: &Path) -> Option<PathBuf> {
    let checkout =
        git::checkout_around(folder).filter(|checkout| checkout.join(".git").is_file())?;
    let repo =
        Repo::discover(checkout, Instant::now() + TIMEOUT).filter(Repo::is_listed_worktree)?;
    Some(repo.main_root.join(folder.strip_prefix(checkout).ok()?).components().collect())
}
