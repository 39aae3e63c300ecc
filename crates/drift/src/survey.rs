//! Holds what texts name against what a checkout has, and against what its history removed.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rutter_core::finding::Code;
use rutter_core::text::{Lines, one_line, printable, truncate};
use rutter_core::{hash, path, secrets};
use rutter_vault::git::{Failure, Repo};
use rutter_vault::{Vault, settings};
use schemars::JsonSchema;
use serde::Serialize;

use crate::files::{self, Syntax};
use crate::history::{Commit, History, git};
use crate::mentions::{Mention, mentions};
use crate::name::{Kind, Name, heads, is_in_path, runs, tails};
use crate::present::{As, Present};

/// For each short question to git, which is asked even when the history has used up the time.
const QUESTION: Duration = Duration::from_secs(10);
const MOST_RENAMES: usize = 8;
/// Any project may have these, so a manual that names one may mean its reader's.
const CONVENTIONAL: [&str; 22] = [
    "package",
    "package-lock",
    "tsconfig",
    "setup",
    "requirements",
    "pyproject",
    "Cargo",
    "go",
    "index",
    "main",
    "app",
    "config",
    "settings",
    "docker-compose",
    "README",
    "AGENTS",
    "CLAUDE",
    "GEMINI",
    "SKILL",
    "__init__",
    "conftest",
    ".env",
];

/// A note or document to hold against a checkout.
pub struct Text {
    /// The root of its vault or checkout.
    pub root: PathBuf,
    pub path: String,
    pub text: String,
}

impl Text {
    pub fn file(&self) -> PathBuf {
        self.root.join(&self.path)
    }
}

/// A name that a text gives, and that the code once had.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Gone {
    /// The folder to which `path` is relative.
    pub root: PathBuf,
    pub path: String,
    pub line: u32,
    pub kind: Kind,
    pub name: String,
    /// The commit that removed it; absent if that change is not committed yet.
    pub commit: Option<String>,
    /// Its likely new name.
    pub successor: Option<String>,
    /// Which commit that was, and where the name stood.
    #[serde(skip)]
    pub story: String,
    #[serde(skip)]
    pub is_link: bool,
    #[serde(skip)]
    pub(crate) line_hash: String,
}

impl Gone {
    pub const CODE: Code = Code::warning("name-gone");

    /// It stays the same through a rebase, and through further renames.
    pub fn claim(&self) -> String {
        format!("`{}` is no longer in the code", self.name)
    }

    pub fn cause(&self) -> String {
        let by = self
            .commit
            .as_deref()
            .map_or("an uncommitted change", |hash| hash.get(..7).unwrap_or(hash));
        let now = self.successor.as_ref().map(|name| format!("; it is probably `{name}` now"));
        format!("{by} removed it{}", now.unwrap_or_default())
    }
}

/// What a survey found, and what it could not cover.
pub struct Report {
    pub gone: Vec<Gone>,
    pub gap: Option<String>,
    /// False if it had to give up, so that finding nothing means nothing.
    pub was_made: bool,
}

impl Report {
    pub fn given_up(why: String) -> Self {
        Self { gone: Vec::new(), gap: Some(why), was_made: false }
    }

    fn of(gone: Vec<Gone>, gap: Option<String>) -> Self {
        Self { gone, gap, was_made: true }
    }
}

/// A checkout of code.
pub struct Checkout<'a> {
    repo: &'a Repo,
    files: Vec<String>,
    is_sparse: bool,
    /// The vaults inside it, by their folders. What they hold is no code.
    vaults: Vec<(String, Vault)>,
}

/// The newest removal of a name.
#[derive(Clone)]
struct Removal<'a> {
    commit: &'a Commit,
    /// Where a name was defined, or the whole of a path.
    file: &'a str,
    successor: Option<&'a str>,
}

impl<'a> Checkout<'a> {
    pub fn open(repo: &'a Repo) -> Result<Self, Failure> {
        let list = ["ls-files", "-t", "-z", "--cached", "--others", "--exclude-standard"];
        let list = git(&repo.root, &list).text(Instant::now() + QUESTION)?;
        let tagged = || list.split_terminator('\0').filter_map(|entry| entry.split_once(' '));
        let is_sparse = tagged().any(|(tag, file)| tag == "S" && !repo.root.join(file).exists());
        let mut files: Vec<String> = tagged().map(|(_, file)| file.into()).collect();
        files.dedup();
        let marks = files.iter().filter(|file| path::file_name(file) == settings::FILE_NAME);
        let vaults = marks.map(|file| path::parent(file)).filter_map(|folder| {
            Some((folder.to_owned(), Vault::open(&repo.root.join(folder)).ok()?))
        });
        Ok(Self { repo, vaults: vaults.collect(), files, is_sparse })
    }

    /// The vault that holds a file, and the file's path in it.
    fn vault_of<'f>(&self, file: &'f str) -> Option<(&Vault, &'f str)> {
        self.vaults.iter().find_map(|(folder, vault)| {
            Some((vault, file.strip_prefix(folder.as_str())?.strip_prefix('/')?))
        })
    }

    /// The repository's Markdown, with the lasting notes of a vault inside it.
    pub fn documents(&self) -> Vec<Text> {
        let is_own = |file: &&String| {
            let is_lasting =
                |(vault, note): (&Vault, _)| vault.is_curated(note) && !vault.is_private(note);
            files::is_document(file) && self.vault_of(file).is_none_or(is_lasting)
        };
        let read = |file: &String| {
            // A link is a second name for a document, or leads out of the checkout.
            let location = Some(self.repo.root.join(file)).filter(|at| !at.is_symlink())?;
            let text = rutter_core::decode::decode(&std::fs::read(location).ok()?).ok()?;
            Some(Text { root: self.repo.root.clone(), path: file.clone(), text })
        };
        self.files.iter().filter(is_own).filter_map(read).collect()
    }

    /// The commits that the checkout has and `base` has not.
    pub fn commits_since(repo: &Repo, base: &str) -> Result<HashSet<String>, Failure> {
        let list = ["rev-list", "--end-of-options", &format!("{base}..HEAD"), "--"];
        let list = git(&repo.root, &list).text(Instant::now() + QUESTION)?;
        Ok(list.lines().map(Into::into).collect())
    }

    /// Each name is given once for a line. `cache` is rutter's cache folder.
    pub fn survey(&self, texts: &[Text], cache: Option<&Path>, deadline: Instant) -> Report {
        self.try_survey(texts, cache, deadline).unwrap_or_else(Report::given_up)
    }

    fn try_survey(
        &self,
        texts: &[Text],
        cache: Option<&Path>,
        deadline: Instant,
    ) -> Result<Report, String> {
        let code =
            self.files.iter().map(String::as_str).filter(|file| self.vault_of(file).is_none());
        let of_submodules = self.files_of_submodules();
        let code: Vec<&str> = code.chain(of_submodules.iter().map(String::as_str)).collect();
        let has_code =
            code.iter().any(|file| !matches!(files::syntax(file), Syntax::Prose | Syntax::Other));
        // In a folder of notes, a note that was deleted is a matter for the check of links.
        let is_of_notes = !has_code && Vault::around(&self.repo.root) == Some(&self.repo.root);
        if self.repo.head.is_none() || is_of_notes {
            return Ok(Report::of(Vec::new(), None));
        }
        let mut named: Vec<(&Text, Mention)> = (texts.par_iter())
            .flat_map_iter(|text| {
                mentions(&text.path, &text.text, self.is_manual(text))
                    .into_iter()
                    .map(move |one| (text, one))
            })
            .collect();
        if named.is_empty() {
            return Ok(Report::of(Vec::new(), None));
        }
        if self.is_sparse {
            return Err(
                "the checkout is sparse, so a name may stand in a file that is not here".into()
            );
        }
        let mut present = Present::of(&self.repo.root, &code, deadline)
            .ok_or("there was no time to read all of the code")?;
        for file in self.files.iter().filter(|file| self.vault_of(file).is_some()) {
            heads(file).flat_map(tails).for_each(|path| present.add(As::File, path));
        }
        for remote in self.repo.remotes().into_iter().flatten() {
            present.add(As::Program, path::file_name(&remote));
        }
        named.retain(|(text, one)| self.is_absent(&present, text, one));
        if named.is_empty() {
            return Ok(Report::of(Vec::new(), None));
        }

        let history =
            History::of(self.repo, cache, deadline).map_err(|failure| failure.to_string())?;
        let removals = removals(&history);
        let mut lost: Vec<(&Text, &Mention, Removal<'_>)> = (named.iter())
            .filter_map(|(text, one)| {
                Some((*text, one, self.removal(&removals, &present, text, one)?))
            })
            .collect();
        let paths = lost.iter().filter(|(_, one, _)| one.kind == Kind::Path);
        let ignored = self.ignored(paths.flat_map(|(_, one, removal)| [removal.file, &one.name]));
        lost.retain(|(_, one, removal)| {
            one.kind != Kind::Path
                || !ignored.contains(removal.file) && !ignored.contains(&one.name)
        });
        let namesakes = self.namesakes(&history, &lost, deadline.max(Instant::now() + QUESTION));
        lost.retain(|(text, one, removal)| {
            !self.is_manual(text)
                || !namesakes.contains(&(removal.commit.hash.as_str(), one.name.as_str()))
        });
        let mut seen = HashSet::new();
        lost.retain(|(text, one, _)| seen.insert((&text.root, &text.path, one.line, &one.name)));
        let gone = lost.iter().filter_map(|(text, one, removal)| {
            let successor = successor(&removals, &present, one.kind, removal);
            let line = Lines::new(&text.text).line(one.line);
            // A line that gives the new name too tells of the change.
            let tells = successor.is_some_and(|new| {
                runs(line, is_in_path).any(|word| word == new && one.kind == Kind::Path)
                    || line.contains(&format!("→ `{new}"))
                    || line.contains(&format!("-> `{new}"))
            });
            (!tells).then(|| describe(text, one, removal, successor))
        });
        Ok(Report::of(gone.collect(), history.gap.clone()))
    }

    /// Code that has moved into a submodule is still there.
    fn files_of_submodules(&self) -> Vec<String> {
        if !self.repo.root.join(".gitmodules").exists() {
            return Vec::new();
        }
        let list = git(&self.repo.root, &["ls-files", "-z", "--recurse-submodules"]);
        let list = list.text(Instant::now() + QUESTION).unwrap_or_default();
        let own: HashSet<&str> = self.files.iter().map(String::as_str).collect();
        list.split_terminator('\0').filter(|file| !own.contains(file)).map(Into::into).collect()
    }

    /// The paths from the checkout's root that a mention may mean.
    fn places(&self, text: &Text, one: &Mention) -> Vec<String> {
        let inside = text.root.join(path::parent(&text.path));
        let inside = inside
            .strip_prefix(&self.repo.root)
            .ok()
            .map(|at| at.to_string_lossy().replace('\\', "/"));
        let beside = inside.and_then(|folder| path::join(folder.trim_end_matches('/'), &one.name));
        beside.into_iter().chain(path::inside(&one.name).filter(|_| !one.is_link)).collect()
    }

    /// Whether a mention could be of this project, and names nothing that it has.
    fn is_absent(&self, present: &Present, text: &Text, one: &Mention) -> bool {
        let name = one.name.as_str();
        match one.kind {
            Kind::Path => {
                let exists = |place: &String| self.repo.root.join(place).symlink_metadata().is_ok();
                // Code that names a file which is nowhere to be found makes it, or reads the user's.
                let file = path::file_name(name);
                let is_made = present.has(As::Word, name)
                    || file.contains('.')
                        && present.has(As::Word, file)
                        && !present.has(As::File, file);
                let is_in_vault = text.root != self.repo.root && text.root.join(name).exists();
                !self.places(text, one).iter().any(exists)
                    && (one.is_link || !present.has(As::File, name) && !is_made && !is_in_vault)
            }
            Kind::Flag | Kind::Subcommand => {
                one.owner.as_ref().is_none_or(|program| present.has(As::Program, program))
                    && !is_alive(present, one.kind, name)
            }
            kind => !is_alive(present, kind, name),
        }
    }

    fn removal<'h>(
        &self,
        removals: &HashMap<Name, Removal<'h>>,
        present: &Present,
        text: &Text,
        one: &Mention,
    ) -> Option<Removal<'h>> {
        let of = |kind, name: &str| removals.get(&(kind, name.to_owned())).cloned();
        match one.kind {
            Kind::Path => {
                let is_for_developers = !self.is_manual(text);
                let is_bare = !one.name.contains('/') && !one.is_link;
                if is_bare && CONVENTIONAL.contains(&path::stem(&one.name)) && !is_for_developers {
                    return None;
                }
                let whole =
                    |place: &String| of(Kind::Path, place).filter(|found| found.file == place);
                let by_end = || {
                    let is_telling = !one.is_link && (!is_bare || files::is_source(&one.name));
                    of(Kind::Path, &one.name).filter(|found| {
                        is_telling && (is_for_developers || !files::is_sample(found.file))
                    })
                };
                self.places(text, one).iter().find_map(whole).or_else(by_end)
            }
            Kind::Symbol => {
                let is_own_module = |name: &String| {
                    present.has(As::File, name)
                        || [name.clone(), name.replace('_', "-")]
                            .iter()
                            .any(|name| present.has(As::Program, name))
                        || of(Kind::Path, name).is_some()
                };
                let is_own = |owner: &String| {
                    is_own_module(owner)
                        || present.has(As::Word, owner) && !present.has(As::Imported, owner)
                        || of(Kind::Symbol, owner).is_some()
                };
                of(Kind::Symbol, &one.name).filter(|_| {
                    one.owner.as_ref().is_none_or(is_own)
                        && one.module.as_ref().is_none_or(is_own_module)
                })
            }
            // With no sign of a rename, a library may now make the flag from a variable.
            Kind::Flag => of(Kind::Flag, &one.name).filter(|found| {
                found.successor.is_some()
                    || !one.name.contains('-')
                    || !present.has(As::Defined(Kind::Symbol), &one.name.replace('-', "_"))
            }),
            kind => of(kind, &one.name),
        }
    }

    /// Whether a text may be about its reader's project as well as this one, as a note or an agent's
    /// instructions are not.
    fn is_manual(&self, text: &Text) -> bool {
        text.root.starts_with(&self.repo.root)
            && !self.vaults.iter().any(|(_, vault)| text.file().starts_with(vault.root()))
            && !files::is_instructions(&text.path)
    }

    /// The names, each with the commit that removed it, that no document had then or some months
    /// later. Who wrote one down after that meant something else by it.
    fn namesakes<'h>(
        &self,
        history: &'h History,
        lost: &[(&Text, &'h Mention, Removal<'h>)],
        deadline: Instant,
    ) -> HashSet<(&'h str, &'h str)> {
        let mut by_commit: HashMap<(&str, &str), Vec<&str>> = HashMap::new();
        for (_, one, Removal { commit, .. }) in
            lost.iter().filter(|(text, one, _)| self.is_manual(text) && !one.is_link)
        {
            if let Some(later) = history.well_after(commit) {
                by_commit.entry((&commit.hash, &later.hash)).or_default().push(&one.name);
            }
        }
        let unwritten = |((commit, later), mut names): ((&'h str, &str), Vec<&'h str>)| {
            let grep = [
                "grep",
                "-h",
                "-I",
                "-F",
                "--no-color",
                "-f",
                "-",
                &format!("{commit}^"),
                later,
                "--",
            ];
            let grep = git(
                &self.repo.root,
                &[&grep[..], &["*.md", "*.mdx", "*.mdc", "*.markdown", "*.rst"]].concat(),
            );
            let sought: String = names.iter().map(|name| format!("{}\n", name)).collect();
            let answer = grep.input(sought.into_bytes()).run(deadline);
            let lines = answer.ok().filter(|answer| matches!(answer.code, Some(0 | 1)));
            let lines = lines.map(|answer| String::from_utf8_lossy(&answer.stdout).into_owned());
            names.retain(|name| lines.as_ref().is_some_and(|lines| !lines.contains(name)));
            names.into_iter().map(move |name| (commit, name))
        };
        by_commit.into_par_iter().flat_map_iter(unwritten).collect()
    }

    /// Those of `paths` that git ignores, as a file or as a folder.
    fn ignored<'p>(&self, paths: impl Iterator<Item = &'p str>) -> HashSet<String> {
        let paths = paths.filter_map(path::inside).filter(|path| !path.is_empty());
        let input: String = paths.map(|path| format!("{path}\0{path}/\0")).collect();
        let ask = git(&self.repo.root, &["check-ignore", "--no-index", "--stdin", "-z"]);
        let answer = ask.input(input.into_bytes()).run(Instant::now() + QUESTION);
        let listed = answer.map(|answer| answer.stdout).unwrap_or_default();
        let listed = String::from_utf8_lossy(&listed);
        listed.split_terminator('\0').map(|path| path.trim_end_matches('/').into()).collect()
    }
}

fn is_alive(present: &Present, kind: Kind, name: &str) -> bool {
    let is_defined = present.has(As::Defined(kind), name);
    let is_spelled =
        || present.has(As::Quoted, name) || name.contains('-') && present.has(As::Word, name);
    match kind {
        Kind::Path => present.has(As::File, name),
        Kind::Symbol => present.has(As::Word, name),
        Kind::Script | Kind::Target => is_defined,
        Kind::Subcommand => is_defined || is_spelled(),
        Kind::Flag => {
            is_defined
                || is_spelled()
                || present.has(As::Word, &format!("--{name}"))
                || name.strip_prefix("no-").is_some_and(|name| present.has(As::Defined(kind), name))
        }
    }
}

/// A path is listed under its folders and its ends too, and a whole path goes before an end.
fn removals(history: &History) -> HashMap<Name, Removal<'_>> {
    let mut all: HashMap<Name, Removal<'_>> = HashMap::new();
    for commit in &history.commits {
        for loss in &commit.losses {
            let ((kind, name), successor) = (&loss.name, loss.successor.as_deref());
            if *kind != Kind::Path {
                all.entry(loss.name.clone()).or_insert(Removal {
                    commit,
                    file: &loss.file,
                    successor,
                });
                continue;
            }
            for file in heads(name) {
                let below = name.strip_prefix(file).unwrap_or_default();
                let successor = successor.and_then(|new| new.strip_suffix(below));
                let removal = Removal { commit, file, successor };
                for end in tails(file) {
                    let known = all.entry((Kind::Path, end.into())).or_insert(removal.clone());
                    if end == file && known.file != file {
                        *known = removal.clone();
                    }
                }
            }
        }
    }
    all
}

/// Follows renames until one gives a name that the code has.
fn successor<'h>(
    removals: &HashMap<Name, Removal<'h>>,
    present: &Present,
    kind: Kind,
    removal: &Removal<'h>,
) -> Option<&'h str> {
    let next = |name: &&'h str| removals.get(&(kind, (*name).to_owned()))?.successor;
    let mut names = std::iter::successors(removal.successor, next).take(MOST_RENAMES);
    names.find(|name| is_alive(present, kind, name))
}

fn describe(text: &Text, one: &Mention, removal: &Removal<'_>, successor: Option<&str>) -> Gone {
    let Commit { hash, day, subject, .. } = removal.commit;
    let safe = |text: &str| printable(&one_line(&secrets::redact(text))).into_owned();
    let place = (removal.file != one.name).then(|| match one.kind {
        Kind::Path => format!("it was {}", removal.file),
        _ => format!("it was in {}", removal.file),
    });
    let commit = (!hash.is_empty())
        .then(|| format!("the commit, of {day}, says \"{}\"", truncate(&safe(subject), 80)));
    let lead = one.shown.strip_suffix(&one.name).filter(|_| one.kind != Kind::Path);
    Gone {
        root: text.root.clone(),
        path: text.path.clone(),
        line: one.line,
        kind: one.kind,
        name: safe(&one.shown),
        commit: (!hash.is_empty()).then(|| hash.clone()),
        successor: successor.map(|name| safe(&format!("{}{name}", lead.unwrap_or_default()))),
        story: safe(&place.into_iter().chain(commit).collect::<Vec<_>>().join("; ")),
        is_link: one.is_link,
        line_hash: line_hash(Lines::new(&text.text).line(one.line)),
    }
}

pub(crate) fn line_hash(line: &str) -> String {
    hash::short(line.trim().as_bytes(), 12)
}
