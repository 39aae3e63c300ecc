//! `show`: prints what a reference names, from the file as it is now.

use std::path::PathBuf;

use rayon::prelude::*;
use rutter_core::note::{Link, Note};
use rutter_core::reference::{Part, Reference, Root};
use rutter_core::resolve::{Resolution, Resolver};
use rutter_core::text::{LineSpan, Lines, count, printable};
use rutter_core::{hash, path};
use rutter_index::read_note;
use rutter_vault::settings::Patterns;
use rutter_vault::walk::{self, Listing};
use rutter_vault::{Vault, disk};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::archive::{self, Archive};
use crate::context::{Context, Cx, Read};
use crate::evidence::{Depth, checkouts, excerpt};
use crate::library::{self, Library};
use crate::operation::{Op, Reply};
use crate::project::Projects;
use crate::screen::{FAINT, PLACE};
use crate::standpoint::Standpoint;
use crate::{Error, Screen};

const NEAR_MATCHES: usize = 5;
const LISTED_PARTS: usize = 30;

/// Print a note, or some of its lines
///
/// A reference is a path, a note's name or a [[wikilink]], optionally followed by #lines=12-24,
/// #line=12, #section=slug, #Heading, #^block, #fact=ID or #symbol=NAME. It may start with collection:NAME/, vault:NAME/
/// or repo:PROJECT/. A quoted glob, such as 'notes/adr-*.md#section=decision', shows every match.
/// session:ID#turn=3 is a turn of a past session.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Show {
    /// What to print
    #[arg(required = true, value_name = "REF")]
    refs: Vec<String>,
    /// Also print this many lines before and after
    #[arg(short = 'C', long, value_name = "LINES")]
    context: Option<u32>,
}

/// One excerpt for one reference; a list for several, or for a glob.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum Shown {
    One(Excerpt),
    Many { items: Vec<Excerpt> },
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Excerpt {
    #[serde(rename = "ref")]
    reference: String,
    /// The folder to which `path` is relative.
    pub root: String,
    pub path: String,
    pub start_line: u32,
    pub end_line: u32,
    pub text: String,
    /// Whether the text is still what the reference pinned, if it has a pin.
    pin_matches: Option<bool>,
    /// The file is gone, and this is the excerpt that was kept of it.
    kept: bool,
}

impl Op for Show {
    const NAME: &'static str = "show";
    type Access = Read;
    type Reply = Shown;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Shown, Error> {
        let (mut items, mut several) = (Vec::new(), self.refs.len() != 1);
        let mut open: Option<(Root, Folder)> = None;
        for given in &self.refs {
            let reference = parse(given.trim())?;
            if reference.root == Root::Session {
                let excerpts = of_session(cx, reference)?;
                several |= excerpts.len() > 1;
                items.extend(excerpts);
                continue;
            }
            let reference = in_repository(cx, reference);
            let folder = match open.take().filter(|(root, _)| *root == reference.root) {
                Some((_, folder)) => folder,
                None => Folder::open(cx, &reference.root)?,
            };
            let found = folder.find(cx, &reference);
            if let Some(kept) = found.is_err().then(|| folder.kept(cx, &reference)).flatten() {
                items.push(kept);
                continue;
            }
            match found? {
                Some(found) => items.push(folder.excerpt(&found, self.context.unwrap_or(0))?),
                None => {
                    items.extend(folder.expand(&reference, self.context.unwrap_or(0))?);
                    several = true;
                }
            }
            open = Some((reference.root, folder));
        }
        Ok(if several { Shown::Many { items } } else { Shown::One(items.remove(0)) })
    }
}

/// The text of a reference, which is sought only below its own root.
pub(crate) fn excerpts(cx: &Context<'_>, reference: &Reference) -> Result<Vec<Excerpt>, Error> {
    if reference.root == Root::Session {
        return of_session(cx, reference.clone());
    }
    let folder = Folder::open(cx, &reference.root)?;
    match folder.find(cx, reference)? {
        Some(found) => Ok(vec![folder.excerpt(&found, 0)?]),
        None => folder.expand(reference, 0),
    }
}

/// The `code` commands print a symbol's path from the root of the current repository.
fn in_repository(cx: &Context<'_>, reference: Reference) -> Reference {
    let is_bare_symbol =
        reference.root == Root::ThisVault && matches!(reference.part, Part::Symbol(_));
    let named = || {
        let file = crate::evidence::file_nearby(cx, &reference.path)?;
        crate::evidence::name_of_file(cx, &cx.vault().ok()?, &file)
    };
    match is_bare_symbol.then(named).flatten() {
        Some((root, path)) => Reference { root, path, ..reference },
        None => reference,
    }
}

fn of_session(cx: &Context<'_>, mut reference: Reference) -> Result<Vec<Excerpt>, Error> {
    let archive = Archive::of(cx)?;
    let vault = cx.home_vault_if_any()?;
    let standpoint = Standpoint::of_caller(
        cx,
        vault.as_ref(),
        &vault.as_ref().map(Projects::load).unwrap_or_default(),
    );
    let mut ids = archive.ids();
    ids.retain(|id| id.starts_with(&reference.path));
    ids.retain(|id| {
        archive.summary(id).is_ok_and(|summary| {
            summary.is_some_and(|summary| standpoint.may_read_session(&summary.origin.fields()))
        })
    });
    reference.path = archive::pick(&reference.path, ids.iter().map(String::as_str))?;
    let excerpt = |piece: archive::Piece| Excerpt {
        reference: Reference { pin: None, ..reference.clone() }.to_string(),
        root: archive.folder().display().to_string(),
        pin_matches: reference.pin.as_ref().map(|pin| *pin == hash::pin(&piece.text)),
        path: piece.path,
        start_line: piece.lines.start,
        end_line: piece.lines.end,
        text: piece.text,
        kept: false,
    };
    Ok(archive.read(&reference.path, &reference.part)?.into_iter().map(excerpt).collect())
}

/// `reference` with the path of the file that it means. A bare path is one of `vault`.
pub(crate) fn find(
    cx: &Context<'_>,
    vault: &Vault,
    reference: &Reference,
) -> Result<Reference, Error> {
    let folder = match reference.root {
        Root::ThisVault => Folder::of_vault(cx, vault)?,
        _ => Folder::open(cx, &reference.root)?,
    };
    folder
        .find(cx, reference)?
        .ok_or_else(|| not_found(format!("there is no file `{}`", reference.path)))
}

pub(crate) fn parse(given: &str) -> Result<Reference, Error> {
    let unlinked = if given.trim_start_matches('!').starts_with("[[") && given.ends_with("]]") {
        let Link { target, anchor, .. } = Link::wiki(given);
        anchor.map_or_else(|| target.clone(), |anchor| format!("{target}#{anchor}"))
    } else {
        given.to_owned()
    };
    Reference::parse(&unlinked).map_err(Error::usage)
}

/// The files below one root. Only these can be shown, so no reference leaves it.
struct Folder {
    location: PathBuf,
    listing: Listing,
}

impl Folder {
    fn open(cx: &Context<'_>, root: &Root) -> Result<Self, Error> {
        let plain = |location: PathBuf| Ok(Self { listing: walk::walk(&location)?, location });
        match root {
            Root::ThisVault | Root::Vault(_) | Root::Session => {
                Self::of_vault(cx, &cx.vault_at(root)?)
            }
            Root::Collection(name) if name == rutter_derive::library::COLLECTION => {
                plain(library::methodology::folder(cx)?)
            }
            Root::Collection(name) => plain(Library::open(cx)?.collection(name)?.folder.clone()),
            Root::Repo(name) => {
                let found = checkouts::find(cx, &cx.vault()?, name, Depth::Thorough);
                let is_open = |found: &checkouts::Found| {
                    found.is_here || !checkouts::is_private(cx, &found.repo)
                };
                let elsewhere = || {
                    not_found(format!("the project `{name}` is not checked out here"))
                        .hint("run this inside its repository")
                };
                plain(found.filter(is_open).ok_or_else(elsewhere)?.repo.root)
            }
        }
    }

    /// Other projects' private files are left out, as if they were not there.
    fn of_vault(cx: &Context<'_>, vault: &Vault) -> Result<Self, Error> {
        let mut listing = vault.walk()?;
        if listing.notes.iter().any(|note| vault.is_private(&note.path))
            && !cx.is_project_vault(vault)
        {
            let standpoint = Standpoint::of_caller(cx, Some(vault), &Projects::load(vault));
            let fields = |note: &walk::NoteFile| {
                Note::parse(&note.path, &read_note(&note.location).unwrap_or_default())
                    .folded_fields()
            };
            let is_open = |path: &str| standpoint.is_unrestricted() || !vault.is_private(path);
            listing.notes.retain(|note| {
                is_open(&note.path) || standpoint.may_read(vault, &note.path, &fields(note))
            });
            listing.attachments.retain(|path| standpoint.may_read(vault, path, &[]));
        }
        Ok(Self { listing, location: vault.root().into() })
    }

    fn paths(&self) -> impl Iterator<Item = &str> {
        self.listing
            .notes
            .iter()
            .map(|note| note.path.as_str())
            .chain(self.listing.attachments.iter().map(String::as_str))
    }

    /// `reference` with the path of the file that it means, or `None` if it can only be a glob.
    fn find(&self, cx: &Context<'_>, reference: &Reference) -> Result<Option<Reference>, Error> {
        let readings: Vec<Reference> =
            std::iter::once(reference.clone()).chain(reference.loosened()).collect();
        let mut resolver = Resolver::new(self.paths());
        for with_aliases in [false, true] {
            if with_aliases {
                let aliases = |note: &walk::NoteFile| {
                    Note::parse(&note.path, &read_note(&note.location).unwrap_or_default())
                        .link_names()
                };
                for (note, aliases) in self
                    .listing
                    .notes
                    .par_iter()
                    .map(|note| (note, aliases(note)))
                    .collect::<Vec<_>>()
                {
                    aliases.iter().for_each(|alias| resolver.add_alias(alias, &note.path));
                }
            }
            for reading in &readings {
                let from_here = dunce::canonicalize(cx.environment.absolute(&reading.path)).ok();
                let from_here = from_here.and_then(|file| {
                    Some(
                        file.strip_prefix(&self.location)
                            .ok()?
                            .to_string_lossy()
                            .replace('\\', "/"),
                    )
                });
                // A path from the root comes first, since that is what search prints.
                let targets =
                    [Some(format!("/{}", reading.path)), from_here, Some(reading.path.clone())];
                for target in targets.into_iter().flatten() {
                    match resolver.resolve("", &target) {
                        Resolution::File(file) => {
                            return Ok(Some(Reference { path: file.into(), ..reading.clone() }));
                        }
                        Resolution::Ambiguous(files) => {
                            return Err(not_found(format!("`{target}` could be several notes"))
                                .hint(format!("name one of: {}", files.join(", "))));
                        }
                        _ => {}
                    }
                }
            }
            if path::is_glob(&reference.path) {
                return Ok(None);
            }
        }
        Err(self.absent(&readings[readings.len() - 1].path, &resolver))
    }

    /// What was kept of a citation whose file is gone, as a retired source is.
    fn kept(&self, cx: &Context<'_>, reference: &Reference) -> Option<Excerpt> {
        let text = excerpt::kept(&cx.vault().ok()?, reference.pin.as_ref()?)?.text;
        let start_line = if let Part::Lines(span) = reference.part { span.start } else { 1 };
        Some(Excerpt {
            reference: reference.to_string(),
            root: self.location.display().to_string(),
            path: reference.path.clone(),
            start_line,
            end_line: start_line + Lines::new(&text).count() - 1,
            text,
            pin_matches: Some(true),
            kept: true,
        })
    }

    fn absent(&self, wanted: &str, resolver: &Resolver<'_>) -> Error {
        let mut left_out = self.listing.ignored.iter().chain(&self.listing.skipped);
        let with_extension = format!("{wanted}.md");
        let covers = |left: &&walk::LeftOut| {
            path::is_within(wanted, &left.path) || left.path == with_extension
        };
        if let Some(walk::LeftOut { path, reason }) = left_out.find(covers) {
            return not_found(if path.len() < wanted.trim_end_matches('/').len() {
                format!("`{wanted}` is in the folder `{path}`, which is not read: {reason}")
            } else {
                format!("`{path}` is not read: {reason}")
            });
        }
        let near = resolver.near(wanted, NEAR_MATCHES);
        not_found(format!("there is no note `{wanted}` in {}", self.location.display())).hint(
            match resolver.resolve("", wanted) {
                Resolution::Folder => format!(
                    "that is a folder; '{}/*' shows its notes",
                    wanted.trim_end_matches('/')
                ),
                _ if near.is_empty() => "`rutter search` finds notes by their words".into(),
                _ => format!("did you mean: {}", near.join(", ")),
            },
        )
    }

    /// Notes that lack the part that a glob asks for are passed over, unless all do.
    fn expand(&self, reference: &Reference, context: u32) -> Result<Vec<Excerpt>, Error> {
        let reference = reference.loosened().unwrap_or_else(|| reference.clone());
        let patterns =
            Patterns::new(std::slice::from_ref(&reference.path)).map_err(Error::usage)?;
        let notes = self.listing.notes.iter().filter(|note| patterns.matches(&note.path));
        let excerpts: Vec<_> = notes
            .map(|note| {
                self.excerpt(&Reference { path: note.path.clone(), ..reference.clone() }, context)
            })
            .collect();
        match excerpts.first() {
            None => Err(not_found(format!(
                "no note matches `{}` in {}",
                reference.path,
                self.location.display()
            ))),
            Some(Err(error)) if excerpts.iter().all(Result::is_err) => Err(error.clone()),
            Some(_) => Ok(excerpts.into_iter().flatten().collect()),
        }
    }

    fn excerpt(&self, reference: &Reference, context: u32) -> Result<Excerpt, Error> {
        let path = &reference.path;
        let listed = self
            .listing
            .notes
            .iter()
            .find(|note| note.path == *path)
            .map(|note| note.location.clone());
        let location = listed.map_or_else(|| disk::locate(&self.location, path), Ok)?;
        let text = read_note(&location).map_err(|reason| {
            Error::failure("file-unreadable", format!("cannot show {path}: {reason}"))
        })?;
        let lines = Lines::new(&text);
        let named = span_of(reference, &text, &lines)?;
        let span = LineSpan::new(
            named.start.saturating_sub(context).max(1),
            named.end.saturating_add(context).min(lines.count()),
        );
        let part = if reference.part == Part::Whole { Part::Whole } else { Part::Lines(span) };
        Ok(Excerpt {
            reference: Reference { part, pin: None, ..reference.clone() }.to_string(),
            root: self.location.display().to_string(),
            path: path.clone(),
            start_line: span.start,
            end_line: span.end,
            text: lines.text(span).to_owned(),
            kept: false,
            pin_matches: reference.pin.as_ref().map(|pin| *pin == hash::pin(lines.text(named))),
        })
    }
}

pub(crate) fn span_of(
    reference: &Reference,
    text: &str,
    lines: &Lines<'_>,
) -> Result<LineSpan, Error> {
    let (path, note) = (&reference.path, || Note::parse(&reference.path, text));
    let lacks = |kind: &str, name: &str, mut names: Vec<String>| {
        names.truncate(LISTED_PARTS);
        let hint = if names.is_empty() {
            format!("it has no {kind}s")
        } else {
            format!("it has: {}", names.join(", "))
        };
        not_found(format!("{path} has no {kind} `{name}`")).hint(hint)
    };
    match &reference.part {
        Part::Whole => Ok(LineSpan::new(1, lines.count())),
        Part::Lines(span) if span.start <= lines.count() => Ok(*span),
        Part::Lines(_) => {
            Err(not_found(format!("{path} has only {}", count(lines.count() as usize, "line"))))
        }
        Part::Section(name) => note()
            .section(name)
            .map(|heading| heading.section)
            .ok_or_else(|| lacks("section", name, note().section_slugs())),
        Part::Block(id) => {
            let ids = || note().block_ids.into_iter().map(|block| block.id).collect();
            note().block(id).map(|block| block.lines).ok_or_else(|| lacks("block", id, ids()))
        }
        Part::Fact(id) => {
            let rows = note().rows;
            let ids = || rows.iter().filter_map(|row| row.id().map(Into::into)).collect();
            let row = rows.iter().find(|row| row.id() == Some(id));
            row.map(|row| LineSpan::new(row.line, row.line)).ok_or_else(|| lacks("row", id, ids()))
        }
        Part::Symbol(name) => {
            let code = crate::evidence::cited(path, text.into());
            let names = || code.symbols().iter().map(|(name, _)| name.clone()).collect();
            code.symbol(name).map(|(_, lines)| *lines).ok_or_else(|| lacks("symbol", name, names()))
        }
        Part::Turn(_) => Err(Error::usage("`#turn=` applies only to sessions")
            .hint("use #lines=, #section= or #^block")),
    }
}

fn not_found(message: String) -> Error {
    Error::failure("not-found", message)
}

impl Shown {
    fn items(&self) -> &[Excerpt] {
        match self {
            Self::One(item) => std::slice::from_ref(item),
            Self::Many { items } => items,
        }
    }
}

impl Reply for Shown {
    /// Piped, one reference gives its text and nothing else.
    fn render(&self, screen: &Screen) -> String {
        let block = |item: &Excerpt| match (screen, self) {
            (Screen::Pipe, Self::One(_)) => format!("{}\n", printable(&item.text)),
            (Screen::Pipe, Self::Many { .. }) => {
                format!("==> {} <==\n{}\n", printable(&item.reference), printable(&item.text))
            }
            (Screen::Terminal { .. }, _) => {
                let width = item.end_line.to_string().len();
                let numbered =
                    item.text.split('\n').zip(item.start_line..).map(|(line, number)| {
                        let folded = screen.indent(&printable(line), &" ".repeat(width + 2));
                        format!(
                            "{}  {}\n",
                            screen.paint(FAINT, &format!("{number:>width$}")),
                            folded.get(width + 2..).unwrap_or_default()
                        )
                    });
                format!(
                    "{}\n{}",
                    screen.paint(PLACE, &item.reference),
                    numbered.collect::<String>()
                )
            }
        };
        self.items().iter().map(block).collect::<Vec<_>>().join("\n")
    }

    fn notices(&self) -> Vec<String> {
        let changed = self.items().iter().filter(|item| item.pin_matches == Some(false));
        changed
            .map(|item| format!("{} no longer holds the text that was pinned", item.reference))
            .chain(
                self.items().iter().filter(|item| item.kept).map(|item| {
                    format!("{} is gone; this is the excerpt that was kept", item.path)
                }),
            )
            .collect()
    }
}
