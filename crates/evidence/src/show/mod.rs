//! `show`: prints what a reference names, from the file as it is now.

pub mod commit;
mod folder;

use std::path::Path;

use rutter_context::{Cause, Context, Cx, Error, FAINT, Op, PLACE, Read, Reply, Screen};
use rutter_core::hash;
use rutter_core::note::{Link, Note};
use rutter_core::reference::{Part, Reference, Root};
use rutter_core::text::{LineSpan, Lines, count, printable};
use rutter_corpus::Openings;
use rutter_sessions::{Archive, Piece};
use rutter_vault::Vault;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{judge, nearby};
use folder::Folder;

const LISTED_PARTS: usize = 30;

/// Print a note, or some of its lines
///
/// A reference is a path, a note's name or a [[wikilink]], optionally followed by #lines=12-24,
/// #line=12, #section=slug, #Heading, #^block, #fact=ID, #symbol=NAME or a PDF's #page=3. It may start with collection:NAME/, vault:NAME/
/// or repo:PROJECT/. A quoted glob, such as 'notes/adr-*.md#section=decision', shows every match.
/// session:ID#turn=3 is a turn of a past session, and commit:HASH a commit of the current repository.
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
    Many {
        items: Vec<Excerpt>,
        /// The notes that match a glob and cannot be read.
        degraded: Option<String>,
    },
}

/// Some lines of a file, a session or a commit.
#[derive(Serialize, JsonSchema)]
pub struct Excerpt {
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
        let (context, mut unread) = (self.context.unwrap_or(0), Vec::new());
        let mut open: Option<(Root, Folder)> = None;
        for given in &self.refs {
            if let Some(hash) = commit::hash_in(given.trim()) {
                items.push(commit::excerpt(cx, hash)?);
                continue;
            }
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
                Some(found) => items.push(folder.excerpt(&found, context)?),
                None => {
                    items.extend(folder.expand(&reference, context, &mut unread)?);
                    several = true;
                }
            }
            open = Some((reference.root, folder));
        }
        let mut files: Vec<_> = items.iter().map(|it| Path::new(&it.root).join(&it.path)).collect();
        files.dedup();
        Openings::of(cx).iter().for_each(|openings| openings.open(&files));
        let degraded = (!unread.is_empty()).then(|| unread.join("; "));
        Ok(if several { Shown::Many { items, degraded } } else { Shown::One(items.remove(0)) })
    }
}

/// The text of a reference, which is sought only below its own root.
pub fn excerpts(cx: &Context<'_>, reference: &Reference) -> Result<Vec<Excerpt>, Error> {
    if reference.root == Root::Session {
        return of_session(cx, reference.clone());
    }
    let folder = Folder::open(cx, &reference.root)?;
    match folder.find(cx, reference)? {
        Some(found) => Ok(vec![folder.excerpt(&found, 0)?]),
        None => folder.expand(reference, 0, &mut Vec::new()),
    }
}

/// The `code` commands print a symbol's path from the root of the current repository.
fn in_repository(cx: &Context<'_>, reference: Reference) -> Reference {
    let is_bare_symbol =
        reference.root == Root::ThisVault && matches!(reference.part, Part::Symbol(_));
    let named = || {
        let file = nearby::file_nearby(cx, &reference.path)?;
        nearby::name_of_file(cx, &cx.vault().ok()?, &file)
    };
    match is_bare_symbol.then(named).flatten() {
        Some((root, path)) => Reference { root, path, ..reference },
        None => reference,
    }
}

fn of_session(cx: &Context<'_>, mut reference: Reference) -> Result<Vec<Excerpt>, Error> {
    let archive = Archive::of(cx)?;
    reference.path = archive.find(&reference.path)?;
    let excerpt = |piece: Piece| Excerpt {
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
pub fn find(cx: &Context<'_>, vault: &Vault, reference: &Reference) -> Result<Reference, Error> {
    let folder = match reference.root {
        Root::ThisVault => Folder::of_vault(cx, vault)?,
        _ => Folder::open(cx, &reference.root)?,
    };
    folder
        .find(cx, reference)?
        .ok_or_else(|| not_found(format!("there is no file `{}`", reference.path)))
}

/// The refusal to take `found` for the file that was at `written`.
pub fn not_there(written: &str, found: &str) -> Error {
    not_found(format!("there is no file at `{written}`"))
        .hint(format!("if you mean {found}, give that path"))
}

pub fn parse(given: &str) -> Result<Reference, Error> {
    let unlinked = if given.trim_start_matches('!').starts_with("[[") && given.ends_with("]]") {
        let Link { target, anchor, .. } = Link::wiki(given);
        anchor.map_or_else(|| target.clone(), |anchor| format!("{target}#{anchor}"))
    } else {
        given.to_owned()
    };
    Reference::parse(&unlinked).map_err(Error::usage)
}

pub fn span_of(reference: &Reference, text: &str, lines: &Lines<'_>) -> Result<LineSpan, Error> {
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
            let code = judge::cited(path, text.into());
            let names = || code.symbols().iter().map(|(name, _)| name.clone()).collect();
            code.symbol(name).map(|(_, lines)| *lines).ok_or_else(|| lacks("symbol", name, names()))
        }
        Part::Page(number) if rutter_core::path::is_pdf(path) => note()
            .page(*number)
            .ok_or_else(|| not_found(format!("{path} has no page {number} with text"))),
        Part::Page(_) => {
            Err(Error::usage("`#page=` applies only to PDFs")
                .hint("use #lines=, #section= or #^block"))
        }
        Part::Turn(_) => Err(Error::usage("`#turn=` applies only to sessions")
            .hint("use #lines=, #section= or #^block")),
    }
}

fn not_found(message: String) -> Error {
    Cause::NotFound.error(message)
}

impl Shown {
    fn items(&self) -> &[Excerpt] {
        match self {
            Self::One(item) => std::slice::from_ref(item),
            Self::Many { items, .. } => items,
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
                let numbered = |(line, number): (&str, u32)| {
                    let folded = screen.indent(&printable(line), &" ".repeat(width + 2));
                    let number = screen.paint(FAINT, &format!("{number:>width$}"));
                    format!("{number}  {}\n", folded.get(width + 2..).unwrap_or_default())
                };
                let lines = item.text.split('\n').zip(item.start_line..).map(numbered);
                screen.line(PLACE, &item.reference) + &lines.collect::<String>()
            }
        };
        self.items().iter().map(block).collect::<Vec<_>>().join("\n")
    }

    fn notices(&self) -> Vec<String> {
        let degraded = match self {
            Self::Many { degraded, .. } => degraded.clone(),
            Self::One(_) => None,
        };
        let changed = self.items().iter().filter(|item| item.pin_matches == Some(false));
        let changed = changed
            .map(|item| format!("{} no longer holds the text that was pinned", item.reference));
        let kept = self.items().iter().filter(|item| item.kept);
        let kept =
            kept.map(|item| format!("{} is gone; this is the excerpt that was kept", item.path));
        changed.chain(kept).chain(degraded).collect()
    }
}
