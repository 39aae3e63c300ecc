//! Finds the file that a reference means below its root, and cuts an excerpt from it.

use std::path::PathBuf;

use rayon::prelude::*;
use rutter_context::{Cause, Context, Depth, Error, Found, checkouts};
use rutter_core::note::Note;
use rutter_core::reference::{Part, Reference, Root};
use rutter_core::resolve::{Resolution, Resolver};
use rutter_core::text::{LineSpan, Lines, fold};
use rutter_core::{hash, path};
use rutter_corpus::sources::{PdfTexts, methodology};
use rutter_corpus::{IndexedFolder, SearchSources};
use rutter_index::read_note;
use rutter_records::stored;
use rutter_vault::settings::Patterns;
use rutter_vault::walk::Listing;
use rutter_vault::{Vault, disk, walk};

use super::{Excerpt, not_found, not_there, span_of};
use crate::judge::excerpt;

const NEAR_MATCHES: usize = 5;

/// The files below one root. Only these can be shown, so no reference leaves it.
pub(super) struct Folder {
    location: PathBuf,
    listing: Listing,
    /// If it is a vault, whose receipts tell which files it once had.
    vault: Option<Vault>,
    /// What searches have read of its PDFs.
    pdf_texts: Option<PdfTexts>,
}

impl Folder {
    pub fn open(cx: &Context<'_>, root: &Root) -> Result<Self, Error> {
        let plain = |location: PathBuf| {
            let listing = cx.home_reader().sift(&location, walk::walk(&location)?);
            Ok(Self { listing, location, vault: None, pdf_texts: None })
        };
        match root {
            Root::ThisVault | Root::Vault(_) | Root::Session => {
                Self::of_vault(cx, &cx.vault_at(root)?)
            }
            Root::Collection(name) if name == rutter_derive::library::COLLECTION => {
                plain(methodology::folder(cx)?)
            }
            Root::Collection(name) => {
                plain(SearchSources::open(cx)?.collection(name)?.folder.clone())
            }
            Root::Repo(name) => {
                let found = checkouts::find(cx, &cx.vault()?, name, Depth::Thorough);
                let is_open =
                    |found: &Found| found.is_here || !checkouts::is_private(cx, &found.repo);
                let elsewhere = || {
                    not_found(format!("the project `{name}` is not checked out here"))
                        .hint("run this inside its repository")
                };
                plain(found.filter(is_open).ok_or_else(elsewhere)?.repo.root)
            }
        }
    }

    /// Other projects' private files are left out, as if they were not there.
    pub fn of_vault(cx: &Context<'_>, vault: &Vault) -> Result<Self, Error> {
        let indexed = IndexedFolder::of_vault(cx, vault.clone(), Root::ThisVault).ok();
        Ok(Self {
            pdf_texts: indexed.map(|indexed| PdfTexts::of(&indexed.index)),
            listing: cx.reader(vault).sift(vault.root(), vault.walk()?),
            location: vault.root().into(),
            vault: Some(vault.clone()),
        })
    }

    fn paths(&self) -> impl Iterator<Item = &str> {
        let notes = self.listing.notes.iter().map(|note| &note.path);
        notes.chain(&self.listing.attachments).map(String::as_str)
    }

    /// `reference` with the path of the file that it means, or `None` if it can only be a glob.
    pub fn find(
        &self,
        cx: &Context<'_>,
        reference: &Reference,
    ) -> Result<Option<Reference>, Error> {
        let readings: Vec<Reference> =
            std::iter::once(reference.clone()).chain(reference.loosened()).collect();
        let mut resolver = Resolver::new(self.paths());
        for with_names in [false, true] {
            if with_names {
                self.add_names(&mut resolver);
            }
            for reading in &readings {
                let from_here = dunce::canonicalize(cx.environment.absolute(&reading.path)).ok();
                let from_here = from_here.and_then(|file| {
                    let below = file.strip_prefix(&self.location).ok()?;
                    Some(below.to_string_lossy().replace('\\', "/"))
                });
                // A path from the root comes first, since that is what search prints.
                let exact = [Some(format!("/{}", reading.path)), from_here].into_iter().flatten();
                let targets = exact.map(|path| (path, true)).chain([(reading.path.clone(), false)]);
                for (target, is_exact) in targets {
                    match resolver.resolve("", &target) {
                        Resolution::File(file) if !is_exact && self.is_gone(&target, file) => {
                            return Err(not_there(&target, file));
                        }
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

    /// Whether `written`, which as a link leads to `found`, is the path or name of another file that
    /// is not there. A note that has moved still answers to its name, but not to its old path.
    fn is_gone(&self, written: &str, found: &str) -> bool {
        let place = path::join("", written).unwrap_or_default();
        let is_at = |file: &str| {
            let bare = file.rsplit_once('.').map_or(file, |(bare, _)| bare);
            [file, bare].map(fold).contains(&fold(&place))
        };
        let was_there = |is_it: &dyn Fn(&str) -> bool| {
            self.vault.as_ref().is_some_and(|vault| !stored::gone(vault, is_it).is_empty())
        };
        if place.contains('/') {
            self.location.join(path::parent(&place)).is_dir() || was_there(&is_at)
        } else if is_at(path::file_name(found)) {
            path::is_note(&place) && was_there(&is_at)
        } else {
            was_there(&|file| is_at(path::file_name(file)))
        }
    }

    /// This reads every note, so it waits until no path or name has matched.
    fn add_names<'a>(&'a self, resolver: &mut Resolver<'a>) {
        let notes = &self.listing.notes;
        let names: Vec<_> = notes.par_iter().map(|note| parsed(note).names(&note.path)).collect();
        for (note, names) in notes.iter().zip(names) {
            resolver.add_names(&names, &note.path);
        }
    }

    /// What was kept of a citation whose file is gone, as a retired source is.
    pub fn kept(&self, cx: &Context<'_>, reference: &Reference) -> Option<Excerpt> {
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

    /// Notes that lack the part that a glob asks for are passed over, unless all do. `unread` gets
    /// the reason for each that cannot be read.
    pub fn expand(
        &self,
        reference: &Reference,
        context: u32,
        unread: &mut Vec<String>,
    ) -> Result<Vec<Excerpt>, Error> {
        let reference = reference.loosened().unwrap_or_else(|| reference.clone());
        let patterns =
            Patterns::new(std::slice::from_ref(&reference.path)).map_err(Error::usage)?;
        let pdfs = self.listing.pdfs.iter().filter(|_| path::is_pdf(&reference.path));
        let notes =
            self.listing.notes.iter().chain(pdfs).filter(|note| patterns.matches(&note.path));
        let excerpts: Vec<_> = notes
            .map(|note| {
                self.excerpt(&Reference { path: note.path.clone(), ..reference.clone() }, context)
            })
            .collect();
        let faults = excerpts.iter().filter_map(|excerpt| excerpt.as_ref().err());
        let unreadable = faults.filter(|fault| fault.cause == Cause::FileUnreadable);
        unread.extend(unreadable.map(|fault| fault.message.clone()));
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

    pub fn excerpt(&self, reference: &Reference, context: u32) -> Result<Excerpt, Error> {
        let path = &reference.path;
        let listed = self.listing.notes.iter().find(|note| note.path == *path);
        let listed = listed.map(|note| note.location.clone());
        let location = listed.map_or_else(|| disk::locate(&self.location, path), Ok)?;
        let text = match self.listing.pdfs.iter().find(|pdf| pdf.path == *path) {
            Some(pdf) => PdfTexts::text(self.pdf_texts.as_ref(), pdf),
            None if path::is_pdf(path) => {
                Err("it is a link, or may be another project's private work".into())
            }
            None => read_note(&location),
        };
        let text = text.map_err(|reason| {
            Cause::FileUnreadable.error(format!("cannot show {path}: {reason}"))
        })?;
        let lines = Lines::new(&text);
        let named = span_of(reference, &text, &lines)?;
        let span = LineSpan::new(
            named.start.saturating_sub(context).max(1),
            named.end.saturating_add(context).min(lines.count()),
        );
        let part = match reference.part {
            Part::Whole => Part::Whole,
            Part::Page(number) if span == named => Part::Page(number),
            _ => Part::Lines(span),
        };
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

fn parsed(note: &walk::NoteFile) -> Note {
    Note::parse(&note.path, &read_note(&note.location).unwrap_or_default())
}
