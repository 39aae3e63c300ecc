//! What stands between an answer and "nothing uses it": code that was not read, and places where the
//! bare name is written and no use of something else explains it.

use std::collections::BTreeSet;
use std::path::Path;

use aho_corasick::AhoCorasick;
use rayon::prelude::*;
use rutter_code::{Graph, Id, words};
use rutter_context::{FAINT, PLACE, Screen};
use rutter_core::secrets::redact;
use rutter_core::text::{LineSpan, Lines, count, printable, truncate};
use schemars::JsonSchema;
use serde::Serialize;

use super::Codebase;
use super::store::with_text;
use super::survey::FOREIGN_FOLDERS;

const NAMED_GAPS: usize = 5;
const LINE_CHARS: usize = 120;
/// Prose, media and what programs write: a name in them is no use of it.
const NOT_SOURCE: &str = "md markdown txt rst adoc lock sum map svg png jpg jpeg gif ico pdf zip gz woff woff2 ttf csv log";
const COMMENT_MARKS: [&str; 7] = ["// ", "///", "//!", "/* ", "* ", "# ", "-- "];

/// A line that holds a name.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Occurrence {
    pub path: String,
    pub line: u32,
    name: String,
    text: String,
}

impl Occurrence {
    pub(super) fn line(&self, screen: &Screen) -> String {
        let place = screen.paint(PLACE, &format!("{}:{}", self.path, self.line));
        format!("  {place}  {}\n", screen.paint(FAINT, &printable(&self.text)))
    }
}

/// Hidden files too, since a workflow or a tool's settings may name code.
fn source_files(root: &Path) -> Vec<String> {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.hidden(false).ignore(false).require_git(false).git_global(false).parents(false);
    walk.add_custom_ignore_filename(".rutterignore").filter_entry(|entry| {
        let mut left_out = FOREIGN_FOLDERS.iter().chain(&[".git", ".hg", ".jj"]);
        left_out.all(|name| entry.file_name() != *name)
    });
    let files =
        walk.build().flatten().filter(|it| it.file_type().is_some_and(|kind| kind.is_file()));
    let paths = files
        .filter_map(|it| Some(it.path().strip_prefix(root).ok()?.to_str()?.replace('\\', "/")));
    let is_source = |path: &String| {
        let ending = path.rsplit('.').next().unwrap_or_default();
        !NOT_SOURCE.split(' ').any(|other| other.eq_ignore_ascii_case(ending))
            || path.ends_with("CMakeLists.txt")
    };
    let mut paths: Vec<String> = paths.filter(is_source).collect();
    paths.sort_unstable();
    paths
}

fn occurrences_in(path: &str, text: &str, names: &AhoCorasick) -> Vec<Occurrence> {
    let in_name = |c: char| c.is_alphanumeric() || c == '_';
    let mut found = names
        .find_overlapping_iter(text)
        .map(|it| it.range())
        .filter(|it| {
            let (before, rest) = text.split_at_checked(it.start).unwrap_or_default();
            let starts_within = before.ends_with(in_name) && rest.starts_with(in_name);
            let goes_on = text.get(it.end..).is_some_and(|after| after.starts_with(in_name));
            !starts_within && !goes_on
        })
        .peekable();
    if found.peek().is_none() || text.contains('\0') {
        return Vec::new();
    }
    let (lines, mut seen) = (Lines::new(text), foldhash::HashSet::default());
    let occurrence = |bytes: std::ops::Range<usize>| {
        let (line, name) = (lines.line_at(bytes.start), text.get(bytes)?);
        let text = lines.line(line).trim();
        let is_wanted =
            seen.insert((line, name)) && !COMMENT_MARKS.iter().any(|mark| text.starts_with(mark));
        // A secret that is cut short would no longer be recognised, so more is kept until then.
        is_wanted.then(|| Occurrence {
            path: path.into(),
            line,
            name: name.into(),
            text: truncate(text, 8 * LINE_CHARS).into(),
        })
    };
    found.filter_map(occurrence).collect()
}

impl Codebase {
    /// Where `names` stand outside comments, in the files for which `is_wanted`.
    pub(super) fn occurrences(
        &self,
        names: &[&str],
        in_any_case: bool,
        is_wanted: impl Fn(&str) -> bool + Sync,
    ) -> Vec<Occurrence> {
        let names: BTreeSet<_> = names.iter().filter(|name| !name.is_empty()).collect();
        let Some(names) = (!names.is_empty())
            .then(|| AhoCorasick::builder().ascii_case_insensitive(in_any_case).build(names).ok())
            .flatten()
        else {
            return Vec::new();
        };
        let files = source_files(&self.root).into_par_iter().filter(|path| is_wanted(path));
        files
            .flat_map_iter(|path| {
                with_text(&self.root.join(&path), |text, _| occurrences_in(&path, text, &names))
            })
            .collect()
    }

    /// The word that any use of it must hold. `put:into:` and `var.region` are not written in one piece,
    /// and a default export goes by its file's name.
    fn written_name(&self, id: Id) -> &str {
        match self.index.get(id).plain_name {
            "default" => rutter_core::path::stem(self.index.path(id.file)),
            name if name.ends_with(':') => name.split(':').next().unwrap_or(name),
            name => name.rsplit('.').next().unwrap_or(name),
        }
    }

    /// Those of the names of `ids` that are neither a definition nor a use that was followed, and
    /// every one of `addresses`.
    pub(super) fn unexplained(
        &self,
        graph: &mut Graph<'_>,
        ids: &[Id],
        addresses: &[&str],
        is_wanted: impl Fn(&str) -> bool + Sync,
    ) -> Vec<Occurrence> {
        let names = ids.iter().map(|&id| self.written_name(id)).chain(addresses.iter().copied());
        let names: Vec<&str> = names.collect();
        let has_sql =
            ids.iter().any(|id| self.index.language(id.file).is_some_and(|it| it.name == "SQL"));
        let (mut found, mut known) =
            (self.occurrences(&names, has_sql, is_wanted), foldhash::HashMap::default());
        found.retain_mut(|one| {
            let explained = self.index.file(&one.path).is_some_and(|file| {
                let lines = known.entry((file, one.name.clone())).or_insert_with(|| {
                    let meant = ids
                        .iter()
                        .zip(&names)
                        .filter(|(_, name)| name.eq_ignore_ascii_case(&one.name));
                    let plain: BTreeSet<_> =
                        meant.map(|(&id, _)| self.index.get(id).plain_name).collect();
                    Vec::from_iter(
                        plain.into_iter().flat_map(|name| graph.explained_lines(file, name, ids)),
                    )
                });
                lines.contains(&one.line)
            });
            if !explained {
                one.text = truncate(&redact(&one.text), LINE_CHARS).into();
            }
            !explained
        });
        found
    }

    /// Why an answer about `ids` may be incomplete.
    pub(super) fn doubt(&self, ids: &[Id]) -> Option<String> {
        self.gaps(&ids.iter().map(|&id| self.written_name(id)).collect::<Vec<_>>())
    }

    /// Names the code that could not be read and that holds one of `names`.
    pub(super) fn gaps(&self, names: &[&str]) -> Option<String> {
        let names: BTreeSet<&str> = names.iter().filter_map(|name| words(name).last()).collect();
        let files: BTreeSet<u32> =
            names.iter().flat_map(|name| self.index.unread_with(name)).collect();
        let gap = |&file: &u32| {
            let path = self.index.path(file);
            if let Some(reason) = self.index.skipped(file) {
                return Some(format!("{path} ({reason})"));
            }
            let text = self.text(file)?;
            let lines = Lines::new(&text);
            let (start, _) = self.index.broken(file).iter().find(|&&(start, end)| {
                words(lines.text(LineSpan::new(start, end))).any(|word| names.contains(word))
            })?;
            Some(format!("{path}:{start} (it cannot be parsed there)"))
        };
        let mut rest = files.iter();
        let mut gaps: Vec<String> = rest.by_ref().filter_map(gap).take(NAMED_GAPS).collect();
        gaps.extend((rest.len() > 0).then(|| count(rest.len(), "more file")));
        (!gaps.is_empty())
            .then(|| format!("the name is also in code that was not indexed: {}", gaps.join(", ")))
    }
}

/// All the reasons for doubt, in one line.
pub(super) fn degraded(
    found: &[Occurrence],
    others: impl IntoIterator<Item = String>,
) -> Option<String> {
    let places = (!found.is_empty()).then(|| {
        let (first, lines) = (&found[0], count(found.len(), "line"));
        format!(
            "the name stands on {lines} where it could not be followed, first at {}:{}",
            first.path, first.line
        )
    });
    others.into_iter().chain(places).reduce(|first, second| format!("{first}; {second}"))
}
