//! `check`: reads every note, and reports what is wrong with frontmatter, links and role folders.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use rayon::prelude::*;
use rutter_core::finding::{Code, Finding, Severity};
use rutter_core::note::{Link, LinkStyle, Note};
use rutter_core::path;
use rutter_core::resolve::{Resolution, Resolver};
use rutter_core::text::{count, fold, one_line, printable};
use rutter_index::read_note;
use rutter_vault::Vault;
use rutter_vault::settings::{self, Role};
use rutter_vault::walk::NoteFile;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::context::{Cx, Read};
use crate::operation::{Op, Reply};
use crate::screen::{BAD, CAUTION, FAINT, PLACE};
use crate::{Error, Exit, Screen};

/// Find broken frontmatter and links; exits with 1 if there are any
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Check {
    /// Report only on these notes or folders of the vault
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Findings {
    vault: String,
    /// The vault is not the current folder, although none was named.
    #[serde(skip)]
    fell_back: bool,
    /// How many notes were checked.
    notes: usize,
    findings: Vec<Finding>,
}

impl Op for Check {
    const NAME: &'static str = "check";
    type Access = Read;
    type Reply = Findings;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Findings, Error> {
        let vault = cx.vault()?;
        let within = |given: &String| {
            let places = [vault.root().join(given), cx.environment.absolute(given)]
                .map(|place| dunce::canonicalize(place).ok());
            let inside =
                places.iter().flatten().find_map(|place| place.strip_prefix(vault.root()).ok());
            inside.map(|place| place.to_string_lossy().replace('\\', "/")).ok_or_else(|| {
                Error::usage(format!("`{given}` is not in {}", vault.root().display()))
            })
        };
        let places: Vec<String> = self.paths.iter().map(within).collect::<Result<_, _>>()?;
        let wanted = |file: &str| {
            places.is_empty() || places.iter().any(|place| path::is_within(file, place))
        };

        let listing = vault.walk()?;
        let read = |file: &NoteFile| {
            read_note(&file.location).map(|text| Reading {
                note: Note::parse(&file.path, &text),
                text,
                declared: OnceLock::new(),
            })
        };
        let readings: Vec<_> =
            listing.notes.par_iter().map(|file| (file.path.as_str(), read(file))).collect();
        let mut resolver = Resolver::new(
            listing
                .notes
                .iter()
                .map(|note| note.path.as_str())
                .chain(listing.attachments.iter().map(String::as_str)),
        );
        let notes: HashMap<_, _> = readings
            .iter()
            .filter_map(|(file, reading)| Some((*file, reading.as_ref().ok()?)))
            .collect();
        for (file, Reading { note, .. }) in &notes {
            note.aliases().iter().for_each(|alias| resolver.add_alias(alias, file));
        }

        let checker = Checker { vault: &vault, resolver, notes };
        let unreadable = |file: &str, reason: &str| {
            Code::FILE_UNREADABLE.at(
                file,
                1,
                format!("it is not read: {reason}"),
                "mend it, or list it in .rutterignore".into(),
            )
        };
        let chosen = readings.par_iter().filter(|(file, _)| wanted(file));
        let mut findings: Vec<Finding> = chosen
            .flat_map_iter(|(file, reading)| match reading {
                Ok(reading) => checker.findings(file, reading),
                Err(reason) => vec![unreadable(file, reason)],
            })
            .collect();
        findings.extend(
            listing
                .skipped
                .iter()
                .filter(|left| wanted(&left.path))
                .map(|left| unreadable(&left.path, &left.reason)),
        );
        let files = listing.notes.iter().map(|note| &note.path).chain(&listing.attachments);
        findings.extend(files.filter(|file| wanted(file)).filter_map(|file| {
            let message = format!("this is another version of {}", path::conflict_original(file)?);
            Some(Code::SYNC_CONFLICT.at(
                file,
                1,
                message,
                "merge the two, then delete this one".into(),
            ))
        }));
        findings.extend(miscased_roles(&vault).filter(|finding| wanted(&finding.path)));
        findings.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        findings.dedup();
        Ok(Findings {
            vault: vault.root().display().to_string(),
            fell_back: cx.falls_back_to_home(),
            notes: readings.iter().filter(|(file, _)| wanted(file)).count(),
            findings,
        })
    }
}

/// A role names its folder exactly, so `Sources/` does not play the role of `sources`.
fn miscased_roles(vault: &Vault) -> impl Iterator<Item = Finding> {
    let on_disk = |folder: &str| {
        folder.split('/').try_fold(String::new(), |above, wanted| {
            let entries = std::fs::read_dir(vault.root().join(&above)).ok()?.flatten();
            let names = entries
                .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
                .filter_map(|entry| entry.file_name().into_string().ok());
            let name = names
                .filter(|name| fold(name) == fold(wanted))
                .max_by_key(|name| name == wanted)?;
            path::join(&above, &name)
        })
    };
    Role::ALL.into_iter().filter_map(move |role| {
        let (name, folder) = (role.name(), vault.settings()?.folder(role));
        let found = on_disk(folder).filter(|found| found != folder)?;
        Some(Code::ROLE_FOLDER_CASE.at(
            settings::FILE_NAME,
            1,
            format!("the role `{name}` names the folder `{folder}`, but the vault has `{found}`"),
            format!("rename the folder, or set {name} = \"{found}\" under [roles]"),
        ))
    })
}

struct Reading {
    note: Note,
    text: String,
    declared: OnceLock<HashSet<String>>,
}

impl Reading {
    /// Whether the note declares `anchor` by hand, as in `<a id="name">` or `{#name}`.
    fn declares(&self, anchor: &str) -> bool {
        let find = || {
            let text = self.note.visible(&self.text);
            let braced = text.split("{#").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
            text.split('"').skip(1).chain(braced).map(str::to_owned).collect()
        };
        self.declared.get_or_init(find).contains(anchor)
    }
}

struct Checker<'a> {
    vault: &'a Vault,
    resolver: Resolver<'a>,
    notes: HashMap<&'a str, &'a Reading>,
}

impl Checker<'_> {
    fn findings(&self, file: &str, Reading { note, text, .. }: &Reading) -> Vec<Finding> {
        let frontmatter = note.frontmatter.error.as_ref().map(|invalid| {
            let remedy = "put quotes around values that hold `: ` or start with a symbol, and end the block with `---`";
            Code::FRONTMATTER_INVALID.at(file, invalid.line, invalid.message.clone(), remedy.into())
        });
        let dates = note.unreadable_dates(text).into_iter().map(|(line, name, value)| {
            let message = format!("`{value}` in the field `{name}` cannot be read as a date");
            Code::DATE_UNREADABLE.at(file, line, message, "write it as YYYY-MM-DD".into())
        });
        frontmatter
            .into_iter()
            .chain(dates)
            .chain(note.links.iter().filter_map(|link| self.link(file, link)))
            .collect()
    }

    fn link(&self, file: &str, link: &Link) -> Option<Finding> {
        let target = &link.target;
        let is_placeholder = target.contains("{{") || target.contains("<%");
        match if target.is_empty() {
            Resolution::File(file)
        } else {
            self.resolver.resolve(file, target)
        } {
            Resolution::File(found) => self.anchor(file, link, found),
            Resolution::Ambiguous(files) => {
                let message = format!("`{target}` could be any of {}", files.join(", "));
                Some(Code::LINK_AMBIGUOUS.at(
                    file,
                    link.line,
                    message,
                    "add the folder to the link".into(),
                ))
            }
            Resolution::Outside => None,
            Resolution::Missing if is_placeholder => None,
            Resolution::Folder if link.style == LinkStyle::Markdown => None,
            Resolution::Folder | Resolution::Missing if self.is_unlisted_file(file, link) => None,
            Resolution::Folder | Resolution::Missing => {
                let remedy =
                    match (self.resolver.moved(target), self.resolver.near(target, 1).first()) {
                        (Some(moved), _) => format!("a file of that name is at {moved}"),
                        (None, Some(near)) => {
                            format!("create it, or correct the link; the nearest name is {near}")
                        }
                        (None, None) => "create it, or correct the link".into(),
                    };
                Some(Code::LINK_DANGLING.at(
                    file,
                    link.line,
                    format!("`{target}` does not exist"),
                    remedy,
                ))
            }
        }
    }

    /// An ignored or hidden file is not listed, but a link to it works.
    fn is_unlisted_file(&self, file: &str, link: &Link) -> bool {
        let places = [path::parent(file), ""]
            .into_iter()
            .filter_map(|folder| path::join(folder, &link.target));
        let spellings = places.flat_map(|place| [format!("{place}.md"), place]);
        spellings
            .map(|place| self.vault.root().join(place))
            .any(|place| place.is_file() || link.style == LinkStyle::Markdown && place.is_dir())
    }

    fn anchor(&self, file: &str, link: &Link, found: &str) -> Option<Finding> {
        let (anchor, reading) =
            (link.anchor.as_ref()?, self.notes.get(found).filter(|_| path::is_markdown(found))?);
        let is_position = anchor.contains('=')
            || anchor
                .strip_prefix('L')
                .is_some_and(|line| line.starts_with(|c: char| c.is_ascii_digit()));
        let note = &reading.note;
        let (kind, exists) = match anchor.strip_prefix('^') {
            Some(id) => ("block", note.block(id).is_some()),
            None => (
                "heading",
                is_position || note.section(anchor).is_some() || reading.declares(anchor),
            ),
        };
        let remedy = format!("`rutter show {found}` prints what it has");
        (!exists).then(|| {
            Code::LINK_ANCHOR_MISSING.at(
                file,
                link.line,
                format!("{found} has no {kind} `{anchor}`"),
                remedy,
            )
        })
    }
}

impl Reply for Findings {
    fn render(&self, screen: &Screen) -> String {
        let line = |finding: &Finding| {
            let (style, severity) = if finding.severity == Severity::Error {
                (BAD, "error")
            } else {
                (CAUTION, "warning")
            };
            let place = screen.paint(PLACE, &format!("{}:{}", finding.path, finding.line));
            let label = screen.paint(style, &format!("{severity}[{}]", finding.code));
            format!(
                "{place}: {label} {}\n  {}\n",
                one_line(&finding.message),
                screen.paint(FAINT, &finding.remedy)
            )
        };
        let total = if self.findings.is_empty() {
            "No findings".to_owned()
        } else {
            count(self.findings.len(), "finding")
        };
        let place = if self.fell_back {
            format!(" of the home vault {}", printable(&self.vault))
        } else {
            String::new()
        };
        self.findings
            .iter()
            .map(line)
            .chain([format!("{total} in {}{place}.\n", count(self.notes, "note"))])
            .collect()
    }

    fn exit(&self) -> Exit {
        if self.findings.is_empty() { Exit::Done } else { Exit::Objection }
    }
}
