//! `note mv`: moves a file, and mends every link and citation that the move would break.

use std::collections::BTreeMap;
use std::ops::Range;

use rutter_core::citation::{self, Cited};
use rutter_core::note::{Link, LinkStyle};
use rutter_core::reference::{Reference, Root};
use rutter_core::resolve::Resolution;
use rutter_core::{frontmatter, hash, path};
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Fields;
use crate::Error;
use crate::context::{Cx, PATIENCE, Publish};
use crate::gate::{self, Intent, Kind, Outcome};
use crate::learn::registry;
use crate::operation::Op;
use crate::view::{Links, Reading, View};

/// Fields that name a note without being a link.
const NAMING_FIELDS: [&str; 5] = ["superseded_by", "superseded-by", "supersedes", "type", "schema"];
/// A mended pin changes the citing note, which another may have pinned in turn.
const ROUNDS: usize = 4;

/// Move or rename a note or an attachment, and mend every link and citation to it
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Move {
    /// A note's path or name
    from: String,
    /// A path in the vault, a folder, or only a new name
    to: String,
    /// Only show what would change
    #[arg(long)]
    dry_run: bool,
}

impl Op for Move {
    const NAME: &'static str = "note mv";
    type Access = Publish;
    type Reply = Outcome;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Outcome, Error> {
        let vault = cx.vault_of_ours()?;
        let (door, mut view) = (cx.door(&vault, PATIENCE)?, View::open(&vault)?);
        let from = super::find(cx, &view, &self.from)?;
        let to = destination(&view, &from, &self.to)?;
        if from == rutter_vault::settings::FILE_NAME || vault.locate(&from)?.is_symlink() {
            return Err(Error::refused(
                "path-refused",
                format!("{from} is the vault's settings or a symbolic link, and is not moved"),
            ));
        }
        relocate(&mut view, &from, &to)?;
        let leftovers = still_naming(&view, &from, &to);
        let mut outcome = gate::edit(
            cx,
            &door,
            view,
            Intent {
                dry_run: self.dry_run,
                ..Intent::new(Kind::Edit, format!("Move {from} to {to}"))
            },
        )?;
        outcome.notices.extend(leftovers);
        Ok(outcome)
    }
}

/// Names in HTML, in queries, on canvases or in schemas are no links, and are only pointed out.
fn still_naming(view: &View, from: &str, to: &str) -> Option<String> {
    const NAMED: usize = 5;
    const KINDS: [&str; 6] = [".md", ".base", ".canvas", ".yaml", ".yml", ".json"];
    let marks = match path::file_name(from) == path::file_name(to) {
        true => vec![format!("\"{from}")],
        false => vec![
            path::file_name(from).to_owned(),
            format!("link(\"{}\"", path::stem(from)),
            format!("[[{}]]", path::stem(from)),
        ],
    };
    let is_free = |text: &str, mark: &String| {
        text.match_indices(mark.as_str()).any(|(at, _)| {
            !text.get(..at).unwrap_or_default().ends_with(|c: char| c.is_alphanumeric() || c == '-')
        })
    };
    let is_namesake =
        view.paths().any(|file| file != to && path::file_name(file) == path::file_name(from));
    let files = view.paths().filter(|file| {
        !is_namesake
            && KINDS.iter().any(|kind| file.ends_with(kind))
            && !view.vault.is_in(Role::Ops, file)
            && !view.vault.is_private(file)
    });
    let files: Vec<&str> = files
        .filter(|file| {
            view.text(file).is_some_and(|text| marks.iter().any(|mark| is_free(&text, mark)))
        })
        .collect();
    let number = rutter_core::text::count(files.len(), "file");
    (!files.is_empty()).then(|| {
        format!(
            "the old name is still in {number}, outside any link: {}",
            files[..files.len().min(NAMED)].join(", ")
        )
    })
}

fn destination(view: &View, from: &str, given: &str) -> Result<String, Error> {
    let refuse = |reason: &str| Error::refused("path-refused", format!("`{given}` {reason}"));
    let tidy = path::inside(given).ok_or_else(|| refuse("lies outside the vault"))?;
    let extension = path::file_name(from)
        .rsplit_once('.')
        .map(|(_, end)| format!(".{end}"))
        .unwrap_or_default();
    let to = if given.ends_with('/') || view.vault.root().join(&tidy).is_dir() {
        path::join(&tidy, path::file_name(from))
    } else {
        let is_whole = tidy.ends_with(&extension) || path::is_note(&tidy) && path::is_note(from);
        let name = if is_whole { tidy } else { tidy + &extension };
        path::join(if given.contains('/') { "" } else { path::parent(from) }, &name)
    };
    let is_hidden = |to: &String| {
        to.split('/').any(|name| name.starts_with('.')) && view.vault.role_of(to).is_none()
    };
    to.filter(|to| path::is_portable(to) && !is_hidden(to))
        .ok_or_else(|| refuse("is hidden, or a name that some system or link cannot hold"))
}

pub(crate) fn relocate(view: &mut View, from: &str, to: &str) -> Result<(), Error> {
    if view.exists(to)
        || view.paths().any(|other| {
            other != from && rutter_core::text::fold(other) == rutter_core::text::fold(to)
        })
    {
        return Err(
            Error::refused("conflict", format!("{to} exists already")).hint("nothing was changed")
        );
    }
    let before = View::open(&view.vault)?;
    before.preload();
    view.preload();
    view.rename(from, to)?;
    let (old_links, new_links) = (Links::new(&before), Links::new(view));
    let mending = Mending { from, to, old: &old_links, new: &new_links };
    let mut texts = BTreeMap::new();
    for (file, reading) in before.notes_where(|file| !path::is_proposal(file)) {
        let text = mending.text(file, reading)?;
        if text != reading.text {
            texts.insert(mending.moved(file).to_owned(), text);
        }
    }
    drop(new_links);
    texts.into_iter().try_for_each(|(file, text)| view.put(&file, text))?;
    for _ in 0..ROUNDS {
        renew_pins(&before, view)?;
    }
    registry::follow_move(view, from, to)
}

struct Mending<'a, 'v> {
    from: &'a str,
    to: &'a str,
    old: &'a Links<'v>,
    new: &'a Links<'v>,
}

impl Mending<'_, '_> {
    fn moved<'s>(&'s self, file: &'s str) -> &'s str {
        if file == self.from { self.to } else { file }
    }

    /// The new target for a link in `file`, if it would no longer lead where it did.
    fn target(&self, file: &str, link: &Link) -> Option<String> {
        let (here, written) = (self.moved(file), link.target.as_str());
        let beside = |file: &str| path::join(path::parent(file), written);
        let goal = match self.old.resolve(file, written) {
            _ if written.is_empty() => return None,
            Resolution::File(goal) => self.moved(goal).to_owned(),
            // A path to a folder, or to a file that is ignored or not written yet, keeps its meaning too.
            Resolution::Folder | Resolution::Missing
                if link.style == LinkStyle::Markdown && written.starts_with('.') =>
            {
                return (beside(file) != beside(here))
                    .then(|| Some(path::relative(path::parent(here), &beside(file)?)))?;
            }
            Resolution::Outside if path::parent(file) != path::parent(here) => {
                let back =
                    path::relative(path::parent(here), &path::join(path::parent(file), "_")?);
                return Some(format!("{}{written}", back.trim_end_matches('_')));
            }
            _ => return None,
        };
        let has_extension = !path::is_markdown(&goal) || path::is_markdown(written);
        let bare = |file: &str| {
            if has_extension {
                file.to_owned()
            } else {
                file.rsplit_once('.').map_or(file, |(name, _)| name).to_owned()
            }
        };
        let was_beside = beside(file).is_some_and(|place| {
            self.old.by_path.resolve("", &format!("/{place}")) != Resolution::Missing
        });
        // Other tools follow a Markdown path only as it is written.
        let is_literal = link.style == LinkStyle::Wiki
            || !was_beside
            || beside(here).is_some_and(|place| place == bare(&goal))
            || here == file && goal != self.to;
        if self.new.resolve(here, written) == Resolution::File(&goal) && is_literal {
            return None;
        }
        Some(match link.style {
            _ if written.starts_with('/') => format!("/{}", bare(&goal)),
            LinkStyle::Wiki if written.starts_with('.') => {
                dotted(written, path::relative(path::parent(here), &bare(&goal)))
            }
            LinkStyle::Wiki if written.contains('/') => bare(&goal),
            LinkStyle::Wiki => wiki_name(self.new, here, &goal, has_extension),
            LinkStyle::Markdown if !was_beside && written.contains('/') => bare(&goal),
            LinkStyle::Markdown => {
                dotted(written, path::relative(path::parent(here), &bare(&goal)))
            }
        })
    }

    fn text(&self, file: &str, reading: &Reading) -> Result<String, Error> {
        let Reading { note, text } = reading;
        let splice = |link: &Link| {
            let (range, new) = link.retarget(text, &self.target(file, link)?)?;
            // Within single quotes, YAML writes an apostrophe twice.
            let is_quoted = range.end < note.frontmatter.yaml.end
                && text.get(..link.bytes.start)?.ends_with('\'');
            Some((range, if is_quoted { new.replace('\'', "''") } else { new }))
        };
        let mut splices: Vec<(Range<usize>, String)> =
            note.links.iter().filter_map(splice).collect();
        splices.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        splices.dedup();
        let mut text = text.clone();
        splices.into_iter().for_each(|(range, new)| text.replace_range(range, &new));

        let listed = note.frontmatter.list("sources");
        let sources =
            listed.iter().map(String::as_str).chain(note.rows.iter().flat_map(|row| row.sources()));
        for written in sources {
            let cited = Reference::parse(written)
                .ok()
                .filter(|one| one.root == Root::ThisVault && one.path == self.from);
            if let Some(cited) = cited {
                text = citation::rewrite(
                    &text,
                    written,
                    &Reference { path: self.to.into(), ..cited }.to_string(),
                );
            }
        }
        if path::is_rows(file) {
            return Ok(text.replace(&frontmatter::quote(self.from), &frontmatter::quote(self.to)));
        }
        let mut fields = Fields::default();
        for name in NAMING_FIELDS {
            let values = note.frontmatter.list(name);
            let renamed = |value: &String| {
                // Commonplace starts such a path with the name of the vault's own folder.
                if let Some((above, _)) = value
                    .split_once('/')
                    .filter(|(above, rest)| *rest == self.from && !above.starts_with('.'))
                {
                    return format!("{above}/{}", self.to);
                }
                let link = Link::in_field(value);
                let is_plain =
                    link.target == *value && (name.starts_with("supersede") || value.contains('.'));
                is_plain
                    .then(|| self.target(file, &link))
                    .flatten()
                    .unwrap_or_else(|| value.clone())
            };
            match values.iter().map(renamed).collect::<Vec<_>>() {
                same if same == values => {}
                one if one.len() == 1 => fields.set(name, one.into_iter().next()),
                several => fields.set_list(name, several),
            }
        }
        if fields.0.is_empty() { Ok(text) } else { fields.apply(file, &text) }
    }
}

fn dotted(written: &str, relative: String) -> String {
    if written.starts_with('.') && !relative.starts_with('.') {
        format!("./{relative}")
    } else {
        relative
    }
}

/// The shortest way for a wikilink in `here` to name `goal`.
pub(crate) fn wiki_name(links: &Links<'_>, here: &str, goal: &str, with_extension: bool) -> String {
    let whole =
        if with_extension { goal } else { goal.rsplit_once('.').map_or(goal, |(name, _)| name) };
    let short = path::file_name(whole);
    if links.by_path.resolve(here, short) == Resolution::File(goal) { short } else { whole }.into()
}

/// A citation that held before the move holds after it, although links in the cited lines were mended.
fn renew_pins(before: &View, view: &mut View) -> Result<(), Error> {
    let cited = |file: &str| {
        Some((
            Cited::new(file, before.text(view.origin(file))?),
            Cited::new(file, view.text(file)?),
        ))
    };
    let edited: BTreeMap<&str, _> =
        view.changes().filter_map(|(file, _)| Some((file, cited(file)?))).collect();
    let mut texts = Vec::new();
    for (file, reading) in view.notes_where(|file| !view.vault.is_in(Role::Inbox, file)) {
        let renewed = reading.citations().into_iter().filter_map(|citation| {
            let reference = citation
                .reference()
                .filter(|one| one.root == Root::ThisVault && one.path != file)?;
            let ((old, new), pin) =
                (edited.get(reference.path.as_str())?, reference.pin.as_deref()?);
            let part = old.find(&reference.part, pin, None)?;
            let pin = Some(hash::pin(new.text_of(&part)?)).filter(|now| now != pin)?;
            Some((citation.written, Reference { part, pin: Some(pin), ..reference }.to_string()))
        });
        let text = renewed.fold(None, |text: Option<String>, (old, new)| {
            Some(citation::rewrite(text.as_ref().unwrap_or(&reading.text), &old, &new))
        });
        texts.extend(text.map(|text| (file.to_owned(), text)));
    }
    texts.into_iter().try_for_each(|(file, text)| view.put(&file, text))
}
