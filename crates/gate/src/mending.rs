//! Moves files and folders in a view, and mends every link, citation and record that names them.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use rutter_context::{Cause, Error, Links, ParsedNote, View};
use rutter_core::frontmatter::{self, Syntax};
use rutter_core::note::{Link, LinkStyle};
use rutter_core::reference::{Reference, Root};
use rutter_core::resolve::Resolution;
use rutter_core::text::fold;
use rutter_core::{citation, hash, path};
use rutter_evidence::judge;
use rutter_records::Fields;
use rutter_vault::settings::Role;
use rutter_vault::{disk, settings};

/// Fields that name a note without being a link.
const NAMING_FIELDS: [&str; 5] = ["superseded_by", "superseded-by", "supersedes", "type", "schema"];
/// A mended pin changes the citing note, which another may have pinned in turn.
const ROUNDS: usize = 4;
/// Records of the past, in which a moved file keeps its old name.
const HISTORY: [&str; 3] = ["/receipts/", "/excerpts/", "/originals.json"];

/// Old and new paths. Those of a folder end in a slash; a file's own move outranks its folder's.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Moves(pub Vec<(String, String)>);

impl Moves {
    /// Where `file` goes, which may be where it is.
    pub fn of(&self, file: &str) -> String {
        let moved = |(from, to): &(String, String)| {
            let rest =
                file.strip_prefix(from).filter(|rest| rest.is_empty() || from.ends_with('/'))?;
            Some((from.len(), format!("{to}{rest}")))
        };
        self.0.iter().filter_map(moved).max().map_or_else(|| file.into(), |(_, to)| to)
    }

    fn of_folder_or_file(&self, place: &str) -> String {
        match self.of(place) {
            same if same == place => self.of(&format!("{place}/")).trim_end_matches('/').into(),
            moved => moved,
        }
    }

    /// JSON or TOML with each quoted path, or reference, brought up to date.
    pub fn in_quotes(&self, text: &str) -> String {
        let mend = |quoted: &str| {
            let (file, part) = quoted.split_at(quoted.find(['#', '&']).unwrap_or(quoted.len()));
            Some(self.of(quoted))
                .filter(|whole| whole != quoted)
                .unwrap_or_else(|| self.of(file) + part)
        };
        text.split('"').map(mend).collect::<Vec<_>>().join("\"")
    }

    /// In settings, canvases and rutter's own bookkeeping.
    pub fn mend_records(&self, view: &mut View) -> Result<(), Error> {
        let is_record = |file: &&str| {
            file.ends_with(".canvas")
                || file.ends_with(".json")
                    && view.vault.is_in(Role::Ops, file)
                    && !HISTORY.iter().any(|part| file.contains(part))
        };
        let mended = |file: &str| {
            let text = view.text(file)?;
            let mended = self.in_quotes(&text);
            (mended != text).then(|| (file.to_owned(), mended))
        };
        let records = view.paths().filter(is_record).chain([settings::FILE_NAME]);
        let texts: Vec<_> = records.filter_map(mended).collect();
        texts.into_iter().try_for_each(|(file, text)| view.put(&file, text))
    }

    /// Each file that moves, but for the one that `stays`.
    fn files(&self, view: &View, stays: &str) -> Result<Vec<(String, String)>, Error> {
        let mut files = BTreeMap::new();
        for (from, _) in &self.0 {
            let location = view.vault.locate(from)?;
            for file in
                if from.ends_with('/') { disk::files_below(&location) } else { vec![location] }
            {
                let inside =
                    file.strip_prefix(view.vault.root()).ok().and_then(|inside| inside.to_str());
                let inside = inside.filter(|_| !file.is_symlink()).ok_or_else(|| {
                    let message =
                        format!("{} is a symbolic link, or its name is not UTF-8", file.display());
                    Cause::PathRefused
                        .error(message)
                        .hint("move it by hand first; nothing was changed")
                })?;
                let inside = inside.replace(std::path::MAIN_SEPARATOR, "/");
                if inside != stays && view.exists(&inside) {
                    files.insert(inside.clone(), self.of(&inside));
                }
            }
        }
        let staying = view.paths().filter(|file| !files.contains_key(*file));
        let mut taken: HashSet<String> = staying.map(fold).collect();
        for (from, to) in &files {
            // A folder's placeholder is the same wherever it comes from.
            let is_spare = path::file_name(from) == ".gitkeep";
            let is_there = match path::are_twins(from, to) {
                true => disk::is_spelt_so(&view.vault.locate(to)?),
                false => view.exists(to),
            };
            if !is_spare && (!taken.insert(fold(to)) || is_there && !files.contains_key(to)) {
                return Err(exists_already(to));
            }
        }
        Ok(files.into_iter().collect())
    }
}

fn exists_already(file: &str) -> Error {
    Cause::Conflict.error(format!("{file} exists already")).hint("nothing was changed")
}

pub fn relocate(view: &mut View, from: &str, to: &str) -> Result<(), Error> {
    if from == to {
        return Err(exists_already(to));
    }
    relocate_many(view, &Moves(vec![(from.into(), to.into())]))
}

pub fn relocate_many(view: &mut View, moves: &Moves) -> Result<(), Error> {
    #[expect(clippy::disallowed_methods, reason = "links are mended in every note")]
    view.edit_whole(|view| {
        let before = view.afresh()?;
        relocate_all(&before, view, moves, "")?;
        renew_pins(&before, view)
    })
}

/// [`renew_pins`] must follow, once the notes have their final text.
pub(crate) fn relocate_all(
    before: &View,
    view: &mut View,
    moves: &Moves,
    stays: &str,
) -> Result<(), Error> {
    before.preload();
    view.preload();
    // A note that failed to read only once may hold links, so the move waits for a second try.
    let unread = view.unread();
    let is_passing = |file: &&str| view.change_of(file).is_none() && !unread.contains(file);
    if let Some(file) = before.unread().into_iter().find(is_passing) {
        return Err(Cause::Conflict
            .error(format!("{} could not be read just now", view.names([file])))
            .hint("nothing was changed; try again"));
    }
    view.rename(&moves.files(view, stays)?)?;
    let (old_links, new_links) = (Links::new(before), Links::new(view));
    let mending = Mending { moves, old: &old_links, new: &new_links };
    let mut texts = BTreeMap::new();
    for (file, parsed) in before.notes_where(|file| !path::is_proposal(file)) {
        let text = mending.text(file, parsed)?;
        if text != parsed.text {
            texts.insert(moves.of(file), text);
        }
    }
    drop(new_links);
    texts.into_iter().try_for_each(|(file, text)| view.put(&file, text))?;
    moves.mend_records(view)
}

struct Mending<'a, 'v> {
    moves: &'a Moves,
    old: &'a Links<'v>,
    new: &'a Links<'v>,
}

impl Mending<'_, '_> {
    /// The new target for a link in `file`, if it would no longer lead where it did.
    fn target(&self, file: &str, link: &Link) -> Option<String> {
        let (here, written) = (&self.moves.of(file), link.target.as_str());
        let beside = |file: &str| path::join(path::parent(file), written);
        let was = self.old.resolve_as(link.style, file, written);
        let goal = match was {
            _ if written.is_empty() => return None,
            Resolution::File(goal) => self.moves.of(goal),
            // A path to a folder, or to a file that is ignored or not written yet, keeps its meaning too.
            Resolution::Folder | Resolution::Missing
                if link.style != LinkStyle::Wiki && written.starts_with('.') =>
            {
                let goal = self.moves.of_folder_or_file(&beside(file)?);
                return (Some(&goal) != beside(here).as_ref())
                    .then(|| dotted(written, path::relative(path::parent(here), &goal)));
            }
            Resolution::Outside if path::parent(file) != path::parent(here) => {
                let back =
                    path::relative(path::parent(here), &path::join(path::parent(file), "_")?);
                return Some(format!("{}{written}", back.trim_end_matches('_')));
            }
            _ => return None,
        };
        let has_extension = !path::is_markdown(&goal) || path::is_markdown(written);
        let bare = |file: &str| match file.rsplit_once('.') {
            Some((name, _)) if !has_extension => name.to_owned(),
            _ => file.to_owned(),
        };
        let was_beside = beside(file).is_some_and(|place| {
            self.old.by_path.resolve("", &format!("/{place}")) != Resolution::Missing
        });
        // Other tools follow a Markdown path only as it is written.
        let is_literal = link.style == LinkStyle::Wiki
            || !was_beside
            || beside(here).is_some_and(|place| place == bare(&goal))
            || here == file && was == Resolution::File(&goal);
        // A link by a file's name must not come to rest on a title, which other tools do not follow.
        let leads_there = match self.old.by_path.resolve(file, written) {
            Resolution::File(old) => {
                self.new.by_path.resolve(here, written) == Resolution::File(&goal)
                    && (!link.is_miscased(&goal) || link.is_miscased(old))
            }
            _ => self.new.resolve_as(link.style, here, written) == Resolution::File(&goal),
        };
        if leads_there && is_literal {
            return None;
        }
        Some(match link.style {
            _ if written.starts_with('/') => format!("/{}", bare(&goal)),
            LinkStyle::Wiki if written.starts_with('.') => {
                dotted(written, path::relative(path::parent(here), &bare(&goal)))
            }
            LinkStyle::Wiki if written.contains('/') => bare(&goal),
            LinkStyle::Wiki => wiki_name(self.new, here, &goal, has_extension),
            LinkStyle::Markdown | LinkStyle::Html if !was_beside && written.contains('/') => {
                bare(&goal)
            }
            LinkStyle::Markdown | LinkStyle::Html => {
                dotted(written, path::relative(path::parent(here), &bare(&goal)))
            }
        })
    }

    fn text(&self, file: &str, parsed: &ParsedNote) -> Result<String, Error> {
        let ParsedNote { note, text } = parsed;
        let splice = |link: &Link| {
            let (range, new) = link.retarget(text, &self.target(file, link)?)?;
            let is_quoted = range.end < note.frontmatter.source.end
                && text.get(..link.bytes.start)?.ends_with('\'');
            // Within single quotes, YAML writes an apostrophe twice, and TOML cannot hold one.
            Some(match note.frontmatter.syntax {
                Syntax::Yaml if is_quoted => (range, new.replace('\'', "''")),
                Syntax::Toml if is_quoted && new.contains('\'') => {
                    let Range { start, end } = link.bytes;
                    let whole = [text.get(start..range.start)?, &new, text.get(range.end..end)?];
                    (start - 1..end + 1, frontmatter::quote(&whole.concat()))
                }
                _ => (range, new),
            })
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
                .filter(|one| one.root == Root::ThisVault && self.moves.of(&one.path) != one.path);
            if let Some(cited) = cited {
                let moved = Reference { path: self.moves.of(&cited.path), ..cited };
                text = citation::rewrite(&text, written, &moved.to_string());
            }
        }
        if path::is_rows(file) {
            return Ok(self.moves.in_quotes(&text));
        }
        let mut fields = Fields::default();
        for name in NAMING_FIELDS {
            let values = note.frontmatter.list(name);
            let renamed = |value: &String| {
                // Commonplace starts such a path with the name of the vault's own folder.
                if let Some((above, rest)) = value
                    .split_once('/')
                    .filter(|(above, rest)| self.moves.of(rest) != *rest && !above.starts_with('.'))
                {
                    return format!("{above}/{}", self.moves.of(rest));
                }
                let link = Link::in_field(value);
                let is_plain =
                    link.target == *value && (name.starts_with("supersede") || value.contains('.'));
                let target = is_plain.then(|| self.target(file, &link)).flatten();
                target.unwrap_or_else(|| value.clone())
            };
            match values.iter().map(renamed).collect::<Vec<_>>() {
                same if same == values => {}
                one if one.len() == 1 => fields.set(name, one.into_iter().next()),
                several => fields.set_list(name, several),
            }
        }
        let is_project = note.frontmatter.word("type").as_deref() == Some("project");
        if let Some(area) = note.frontmatter.text("area").filter(|_| is_project) {
            let old = area.trim_end_matches('/');
            fields.set("area", Some(self.moves.of_folder_or_file(old)).filter(|new| new != old));
        }
        if fields.is_empty() { Ok(text) } else { fields.apply(file, &text) }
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
pub fn wiki_name(links: &Links<'_>, here: &str, goal: &str, with_extension: bool) -> String {
    let whole =
        if with_extension { goal } else { goal.rsplit_once('.').map_or(goal, |(name, _)| name) };
    let short = path::file_name(whole);
    if links.by_path.resolve(here, short) == Resolution::File(goal) { short } else { whole }.into()
}

/// A citation that held before the move holds after it, although links in the cited lines were mended.
pub(crate) fn renew_pins(before: &View, view: &mut View) -> Result<(), Error> {
    for _ in 0..ROUNDS {
        if !renew_pins_once(before, view)? {
            break;
        }
    }
    Ok(())
}

/// Whether any was renewed.
fn renew_pins_once(before: &View, view: &mut View) -> Result<bool, Error> {
    let cited = |file: &str| {
        let old = judge::cited(file, before.text(view.origin(file))?);
        Some((old, judge::cited(file, view.text(file)?)))
    };
    let edited: BTreeMap<&str, _> =
        view.changes().filter_map(|(file, _)| Some((file, cited(file)?))).collect();
    let mut texts = Vec::new();
    for (file, parsed) in view.notes_where(|file| !view.vault.is_in(Role::Inbox, file)) {
        let renewed = parsed.citations().into_iter().filter_map(|citation| {
            let reference = citation
                .reference()
                .filter(|one| one.root == Root::ThisVault && one.path != file)?;
            let (old, new) = edited.get(reference.path.as_str())?;
            let pin = reference.pin.as_deref()?;
            let part = old.find(&reference.part, pin, None)?;
            let pin = Some(hash::pin(new.text_of(&part)?)).filter(|now| now != pin)?;
            Some((citation.written, Reference { part, pin: Some(pin), ..reference }.to_string()))
        });
        let text = renewed.fold(None, |text: Option<String>, (old, new)| {
            Some(citation::rewrite(text.as_ref().unwrap_or(&parsed.text), &old, &new))
        });
        texts.extend(text.map(|text| (file.to_owned(), text)));
    }
    let any = !texts.is_empty();
    texts.into_iter().try_for_each(|(file, text)| view.put(&file, text)).map(|()| any)
}
