//! Lists the files of a vault or collection. It runs before every search, so it opens only
//! folders and the ignore files that it sees in them.

use std::fs::{self, DirEntry, Metadata};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;
use rutter_core::decode::decode;
use rutter_core::path;

use crate::settings::Role;
use crate::{Error, Vault, disk, foreign, git};

const GITIGNORE: &str = ".gitignore";
const RUTTERIGNORE: &str = ".rutterignore";

/// The files of a folder, sorted into notes, attachments and those left out.
#[derive(Debug, Default)]
pub struct Listing {
    /// Markdown and text files, a vault's rows and an inherited queue, sorted by path.
    pub notes: Vec<NoteFile>,
    /// Everything else that a link may name.
    pub attachments: Vec<String>,
    /// The PDFs among the attachments, whose text is searched.
    pub pdfs: Vec<NoteFile>,
    /// What looks like notes but cannot be read.
    pub skipped: Vec<LeftOut>,
    /// Notes and folders that the user's rules, or a leading dot, leave out.
    pub ignored: Vec<LeftOut>,
    /// The folders and rule files that decided what is listed. Some may not exist.
    pub deciders: Vec<PathBuf>,
}

/// A note's place, size and time of change.
#[derive(Debug, Clone)]
pub struct NoteFile {
    /// Bytes of a name that are not UTF-8 appear as `%XX`.
    pub path: String,
    pub location: PathBuf,
    pub size: u64,
    /// When the file last changed in any way, including a rewrite that restored its time.
    pub changed: SystemTime,
}

/// A file or folder that is not listed, and the reason.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct LeftOut {
    pub path: String,
    pub reason: String,
}

impl Vault {
    /// The vault's own `private/` is listed although git ignores it.
    pub fn walk(&self) -> Result<Listing, Error> {
        list(self.root(), Some(self), &[])
    }

    /// The folders that gain a file with each session or change. Hooks have no use for them, and
    /// must not get slower as they grow.
    pub fn record_folders(&self) -> Vec<String> {
        let (ops, private) = (self.folder(Role::Ops), self.folder(Role::Private));
        let both = |name| [format!("{ops}/{name}"), format!("{private}/{ops}/{name}")];
        let folders = ["sessions", "receipts"].into_iter().flat_map(both);
        folders.filter(|folder| self.role_of(folder) == Some(Role::Ops)).collect()
    }

    pub fn walk_without_records(&self) -> Result<Listing, Error> {
        list(self.root(), Some(self), &self.record_folders())
    }
}

/// Lists the canonical folder `root`.
pub fn walk(root: &Path) -> Result<Listing, Error> {
    list(root, None, &[])
}

fn list(root: &Path, vault: Option<&Vault>, unread: &[String]) -> Result<Listing, Error> {
    let private = vault.and_then(Vault::settings).map(|settings| settings.folder(Role::Private));
    let roles = vault.iter().flat_map(|vault| Role::ALL.map(|role| vault.folder(role)));
    let revealed = roles.filter(|folder| is_hidden(folder)).collect();
    let inherited = inherited_rules(root);
    let rules = Rules { git: inherited.iter().collect(), ours: Vec::new() };
    let mut listing = Walk { root, vault, private, revealed, unread }
        .folder(root, "", &rules)
        .map_err(Error::io("read", root))?;
    let above = root
        .ancestors()
        .flat_map(|folder| [GITIGNORE, ".git/info/exclude"].map(|name| folder.join(name)));
    listing.deciders.extend(above.chain([root.join(crate::settings::FILE_NAME)]));
    listing.notes.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    listing.pdfs.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    listing.skipped.sort();
    listing.ignored.sort();
    Ok(listing)
}

/// Two separate stacks, outermost first: neither kind of file can bring back what the other ignores.
#[derive(Clone)]
struct Rules<'a> {
    git: Vec<&'a Gitignore>,
    ours: Vec<&'a Gitignore>,
}

struct Walk<'a> {
    root: &'a Path,
    vault: Option<&'a Vault>,
    private: Option<&'a str>,
    /// Folders that play a role, and so are read although they are hidden.
    revealed: Vec<&'a str>,
    /// Folders that are not entered.
    unread: &'a [String],
}

fn is_hidden(path: &str) -> bool {
    path.split('/').any(|name| name.starts_with('.'))
}

impl Walk<'_> {
    fn folder(&self, location: &Path, prefix: &str, outer: &Rules<'_>) -> std::io::Result<Listing> {
        let mut listing = Listing { deciders: vec![location.into()], ..Listing::default() };
        let entries: Vec<_> = fs::read_dir(location)?
            .map(|e| e.map(|e| (name_of(&e), e)))
            .collect::<Result<_, _>>()?;
        let mut local = |name: &str| {
            let file = entries.iter().find(|(found, _)| found == name)?.1.path();
            listing.deciders.push(file.clone());
            Some(read_rules(location, &file))
        };
        let (git, ours) = (local(GITIGNORE), local(RUTTERIGNORE));
        let mut rules = outer.clone();
        rules.git.extend(&git);
        rules.ours.extend(&ours);

        let mut folders = Vec::new();
        for (name, entry) in &entries {
            let (path, location) = (format!("{prefix}{name}"), entry.path());
            let kind = entry.file_type()?;
            if let Some(reason) = self.reason_to_ignore(&path, &location, kind.is_dir(), &rules) {
                if kind.is_dir() || path::is_note(name) {
                    listing.ignored.push(LeftOut { path, reason: reason.into() });
                }
            } else if kind.is_dir() {
                folders.extend((!self.unread.contains(&path)).then_some((path, location)));
            } else if kind.is_symlink() {
                self.symlink(path, &location, &mut listing);
            } else if !path::is_note(name)
                && !self.holds_rows(&path)
                && !foreign::QUEUES.contains(&path.as_str())
            {
                if let Some(Ok((size, changed))) = path::is_pdf(name).then(|| regular_file(entry)) {
                    listing.pdfs.push(NoteFile { path: path.clone(), location, size, changed });
                }
                listing.attachments.push(path);
            } else {
                match regular_file(entry) {
                    Ok((size, changed)) => {
                        listing.notes.push(NoteFile { path, location, size, changed })
                    }
                    Err(error) => listing.skipped.push(LeftOut { path, reason: error.to_string() }),
                }
            }
        }

        let below = folders.into_par_iter().map(|(path, location)| {
            self.folder(&location, &format!("{path}/"), &rules).unwrap_or_else(|error| Listing {
                skipped: vec![LeftOut { path, reason: error.to_string() }],
                ..Listing::default()
            })
        });
        for inner in below.collect::<Vec<_>>() {
            listing.notes.extend(inner.notes);
            listing.attachments.extend(inner.attachments);
            listing.pdfs.extend(inner.pdfs);
            listing.skipped.extend(inner.skipped);
            listing.ignored.extend(inner.ignored);
            listing.deciders.extend(inner.deciders);
        }
        Ok(listing)
    }

    fn holds_rows(&self, path: &str) -> bool {
        let has_role =
            |vault: &Vault| vault.is_in(Role::Facts, path) || vault.is_in(Role::Graph, path);
        path::is_rows(path) && self.vault.is_some_and(has_role)
    }

    fn hides(&self, path: &str) -> bool {
        let reveals = |folder: &&str| {
            path::is_within(folder, path)
                || path::is_within(path, folder) && !path::file_name(path).starts_with('.')
        };
        is_hidden(path) && !self.revealed.iter().any(reveals)
    }

    fn reason_to_ignore(
        &self,
        path: &str,
        location: &Path,
        is_dir: bool,
        rules: &Rules<'_>,
    ) -> Option<&'static str> {
        let ignores = |stack: &[&Gitignore]| {
            let mut verdicts = stack.iter().rev().map(|rules| rules.matched(location, is_dir));
            verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
        };
        let private = self.private.is_some_and(|folder| path::is_within(path, folder));
        if self.hides(path) {
            Some("its name starts with a dot")
        } else if ignores(&rules.ours) {
            Some("it is listed in .rutterignore")
        } else if !private && ignores(&rules.git) {
            Some("git ignores it")
        } else {
            None
        }
    }

    /// Links are never followed: inside the root their target is listed anyway.
    fn symlink(&self, path: String, location: &Path, listing: &mut Listing) {
        let reason = match dunce::canonicalize(location) {
            Ok(target) if target.starts_with(self.root) => return listing.attachments.push(path),
            Ok(target) if target.is_file() && !path::is_note(&path) => {
                return listing.attachments.push(path);
            }
            Ok(_) => {
                "it is a link to somewhere outside; `rutter collection add` searches another folder"
            }
            Err(_) => "it is a broken link",
        };
        listing.skipped.push(LeftOut { path, reason: reason.into() });
    }
}

/// The rules of the repository that holds `root`. Those that ignore the root itself are left out:
/// the user chose this folder on purpose.
fn inherited_rules(root: &Path) -> Vec<Gitignore> {
    let Some(repository) = git::checkout_around(root) else {
        return Vec::new();
    };
    let above = root.ancestors().skip(1).take_while(|folder| folder.starts_with(repository));
    let mut rules: Vec<Gitignore> =
        above.map(|folder| read_rules(folder, &folder.join(GITIGNORE))).collect();
    rules.push(read_rules(repository, &repository.join(".git/info/exclude")));
    rules.retain(|rules| {
        !rules.is_empty()
            && (rules.path() == root || !rules.matched_path_or_any_parents(root, true).is_ignore())
    });
    rules.reverse();
    rules
}

fn read_rules(folder: &Path, file: &Path) -> Gitignore {
    let regular = file.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
    let bytes = regular.then(|| disk::read(file).ok()?).flatten().unwrap_or_default();
    // One damaged line must not expose the files that the other lines hide.
    let text = decode(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into());
    let mut builder = GitignoreBuilder::new(folder);
    for line in text.lines() {
        // Git, too, passes over a line that it cannot read.
        let _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

/// The size of a regular file, and when it last changed.
fn regular_file(entry: &DirEntry) -> std::io::Result<(u64, SystemTime)> {
    let metadata = entry.metadata()?;
    let facts = metadata.is_file().then(|| (metadata.len(), changed(&metadata)));
    facts.ok_or_else(|| std::io::Error::other("it is not a regular file"))
}

fn name_of(entry: &DirEntry) -> String {
    entry.file_name().into_string().unwrap_or_else(|name| {
        let chunks = name.as_encoded_bytes().utf8_chunks().map(|chunk| {
            let escaped: String =
                chunk.invalid().iter().map(|byte| format!("%{byte:02X}")).collect();
            format!("{}{escaped}", chunk.valid())
        });
        chunks.collect()
    })
}

#[cfg(unix)]
pub fn changed(metadata: &Metadata) -> SystemTime {
    use std::os::unix::fs::MetadataExt;
    let since_epoch =
        std::time::Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
    SystemTime::UNIX_EPOCH + since_epoch
}

#[cfg(not(unix))]
pub fn changed(metadata: &Metadata) -> SystemTime {
    metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH)
}

/// Whether `is_same` holds for the size and time of change of each of `files`, which all lie in
/// `folder`. Naming them from the open folder spares the system most of its work.
pub fn all_unchanged<T>(
    folder: &Path,
    files: &[T],
    name_of: impl Fn(&T) -> &str,
    is_same: impl Fn(&T, u64, SystemTime) -> bool,
) -> bool {
    #[cfg(unix)]
    let Ok(folder) = fs::File::open(folder) else { return false };
    #[cfg(unix)]
    let look = |name: &str| {
        let file = rustix::fs::statat(&folder, name, rustix::fs::AtFlags::SYMLINK_NOFOLLOW).ok()?;
        let since_epoch =
            std::time::Duration::new(file.st_ctime.max(0) as u64, file.st_ctime_nsec as u32);
        Some((file.st_size as u64, SystemTime::UNIX_EPOCH + since_epoch))
    };
    #[cfg(not(unix))]
    let look =
        |name: &str| folder.join(name).symlink_metadata().ok().map(|it| (it.len(), changed(&it)));
    files
        .iter()
        .all(|file| look(name_of(file)).is_some_and(|(size, time)| is_same(file, size, time)))
}

/// Whether the file system of `folder` is known to change a folder's time whenever a file comes or
/// goes. FAT does not, nor do many that are mounted from elsewhere.
pub fn dates_folders(folder: &Path) -> bool {
    #[cfg(target_os = "linux")]
    {
        // ext4, Btrfs, XFS, ZFS, F2FS, tmpfs and overlayfs.
        const KNOWN: [u32; 7] =
            [0xef53, 0x9123_683e, 0x5846_5342, 0x2fc1_2fc1, 0xf2f5_2010, 0x0102_1994, 0x794c_7630];
        rustix::fs::statfs(folder).is_ok_and(|system| KNOWN.contains(&(system.f_type as u32)))
    }
    #[cfg(target_os = "macos")]
    {
        rustix::fs::statfs(folder).is_ok_and(|system| {
            let name = system.f_fstypename.map(|letter| letter as u8);
            name.starts_with(b"apfs\0") || name.starts_with(b"hfs\0")
        })
    }
    // Windows gives each file's time with the listing, so a walk costs less than a look at each.
    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    {
        let _ = folder;
        false
    }
}
