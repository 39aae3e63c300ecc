//! Every name under which a checkout reaches its remotes. Privacy goes by all of them, since a
//! pattern may name the address that is written, or the one that git or SSH makes of it.

use std::path::{Path, PathBuf};

use rutter_core::{remote, secrets};

use super::Repo;
use crate::disk;
use crate::process::{self, Isolation, Process};

/// How many clones of clones are followed back.
const LOCAL_HOPS: usize = 4;

/// Normalised addresses, `origin`'s first.
#[derive(Debug, Clone, Default)]
pub(super) struct Remotes {
    all: Vec<String>,
    /// The other names of the first.
    aliases: Vec<String>,
}

impl Repo {
    /// Normalised, with `origin` first. `None`, unlike an empty list, means that git did not say.
    pub fn remotes(&self) -> Option<Vec<String>> {
        Some(self.known_remotes()?.all.clone())
    }

    /// Where the first remote really leads: past an SSH alias, or past a clone on this machine.
    pub fn aliases(&self) -> Vec<String> {
        self.known_remotes().map(|remotes| remotes.aliases.clone()).unwrap_or_default()
    }

    fn known_remotes(&self) -> Option<&Remotes> {
        self.remotes.get_or_init(|| self.ask_remotes(LOCAL_HOPS)).as_ref()
    }

    fn ask_remotes(&self, hops: usize) -> Option<Remotes> {
        let wanted = r"^(remote\..*\.(url|pushurl)|core\.sshcommand)$";
        let (listed, settings) = std::thread::scope(|scope| {
            let settings = scope.spawn(|| self.ask(&["config", "--get-regexp", wanted]));
            (self.ask(&["remote", "--verbose"]), settings.join().ok().flatten())
        });
        let (listed, settings) = (listed?, settings.unwrap_or_default());
        let mut named: Vec<_> = listed.lines().filter_map(|line| line.split_once('\t')).collect();
        named.sort_by_key(|(name, _)| *name != "origin");
        let mut urls: Vec<&str> = named
            .iter()
            .map(|(_, line)| {
                line.split(" (fetch)").next().unwrap_or(line).trim_end_matches(" (push)")
            })
            .collect();
        urls.dedup();
        let (commands, written): (Vec<_>, Vec<_>) = settings
            .lines()
            .filter_map(|line| line.split_once(' '))
            .partition(|(key, _)| key.starts_with("core."));
        let ssh_command = commands.last().map(|(_, command)| *command);

        let mut remotes = Remotes::default();
        for (number, url) in urls.into_iter().enumerate() {
            let (own, beyond) = self.follow(url, ssh_command, hops)?;
            if number == 0 {
                remotes.aliases.extend(beyond.first().cloned());
            }
            [own].into_iter().chain(beyond).for_each(|name| remotes.add(&name));
        }
        // `git remote` gives an address as `url.insteadOf` has rewritten it.
        let hosted = written.iter().filter(|(_, url)| url.contains(':'));
        hosted.for_each(|(_, url)| remotes.add(&remote::normalise(url)));
        (!self.is_late()).then_some(remotes)
    }

    /// The address normalised, and those that lie behind it.
    fn follow(
        &self,
        url: &str,
        ssh_command: Option<&str>,
        hops: usize,
    ) -> Option<(String, Vec<String>)> {
        // `../origin.git` is another repository from each folder.
        let place = self.main_root.join(url.trim_start_matches("file://"));
        if let Ok(folder) = dunce::canonicalize(&place) {
            let source = (hops > 0).then(|| self.source_at(&folder)).flatten();
            let beyond = source.map_or(Some(Remotes::default()), |it| it.ask_remotes(hops - 1))?;
            return Some((remote::normalise(&folder.to_string_lossy()), beyond.all));
        } else if url.starts_with('.') {
            return Some((remote::normalise(&place.to_string_lossy()), Vec::new()));
        }
        let own = remote::normalise(url);
        let Some(alias) = remote::ssh_host(url) else { return Some((own, Vec::new())) };
        let path = own.split_once('/').map_or("", |(_, path)| path);
        let hosts = self.real_hosts(alias, ssh_command)?.into_iter();
        let real = hosts.map(|host| remote::normalise(&format!("ssh://{host}/{path}")));
        let real = real.filter(|real| *real != own).collect();
        Some((own, real))
    }

    /// The repository at `folder`, bare or not, as far as is needed to ask for its remotes.
    fn source_at(&self, folder: &Path) -> Option<Self> {
        let checkout = folder.parent().filter(|_| folder.ends_with(".git")).unwrap_or(folder);
        let is_bare = !checkout.join(".git").exists();
        (!is_bare || folder.join("HEAD").is_file()).then(|| Self {
            root: checkout.into(),
            main_root: checkout.into(),
            head: None,
            common: folder.into(),
            reflog: PathBuf::new(),
            shallow: false,
            is_bare,
            remotes: Default::default(),
            deadline: self.deadline,
        })
    }

    /// What `ssh -G` makes of `alias`. `None` if it did not answer in time.
    fn real_hosts(&self, alias: &str, ssh_command: Option<&str>) -> Option<Vec<String>> {
        let mut hosts = Vec::new();
        for file in self.ssh_settings(ssh_command) {
            let mut ssh = Process::new("ssh", Isolation::Session);
            // Canonical names would be looked up over the network.
            ssh.command.args(["-G", "-o", "CanonicalizeHostname=no", "-F"]).arg(file);
            ssh.command.args(["--", alias]);
            let output = match ssh.run(self.deadline) {
                Ok(output) => output.stdout,
                Err(process::Error::Late) => return None,
                Err(process::Error::NotRun(_)) => break,
            };
            let output = String::from_utf8_lossy(&output);
            hosts.extend(
                output.lines().find_map(|line| Some(line.strip_prefix("hostname ")?.into())),
            );
        }
        Some(hosts)
    }

    /// The files of SSH's settings that may rename a host. Running `ssh` for the others would slow
    /// every hook.
    fn ssh_settings(&self, ssh_command: Option<&str>) -> Vec<PathBuf> {
        let home = std::env::home_dir().unwrap_or_default();
        let command = std::env::var("GIT_SSH_COMMAND").ok().or(ssh_command.map(Into::into));
        let words = command.and_then(|command| shlex::split(&command)).unwrap_or_default();
        let named = words
            .windows(2)
            .find(|pair| pair[0] == "-F")
            .map(|pair| home.join(pair[1].trim_start_matches("~/").trim_start_matches("$HOME/")));
        // Such a file can run commands, so one that came with the repository is not read.
        let named = named.and_then(|file| dunce::canonicalize(file).ok());
        let named = named.filter(|file| !file.starts_with(&self.main_root));
        let has = |file: &PathBuf, keys: &[&str]| {
            let text =
                String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).to_lowercase();
            text.lines().any(|line| keys.iter().any(|key| line.trim_start().starts_with(key)))
        };
        let own = named.into_iter().chain([home.join(".ssh/config")]);
        let system = Path::new("/etc/ssh");
        let system =
            disk::list(&system.join("ssh_config.d")).into_iter().chain([system.join("ssh_config")]);
        own.filter(|file| has(file, &["hostname", "include"]))
            .chain(system.filter(|file| has(file, &["hostname"])))
            .collect()
    }
}

impl Remotes {
    fn add(&mut self, name: &str) {
        let name = secrets::redact_tokens(name);
        if !name.is_empty() && !self.all.contains(&name) {
            self.all.push(name);
        }
    }
}
