//! What one commit took away, read from its patch, and what it put in each thing's place.

use std::collections::{HashMap, HashSet};

use rutter_core::path;
use serde::{Deserialize, Serialize};

use crate::definitions::{Line, defined, opens_section};
use crate::files::{self, Syntax};
use crate::name::{Kind, Name, kebab};

/// Above this many pairs of a lost and a new name, a file was rewritten and no guess is made.
const MOST_PAIRS: usize = 2500;
/// Changed lines in a row that can be just the head of a definition and its comment.
const SHORT_RUN: usize = 6;
const LONG_RUN: usize = 14;
/// How alike two names must be in one hunk, and elsewhere in one file.
const ALIKE_NEARBY: f64 = 0.6;
const ALIKE: f64 = 0.8;

/// A name that a commit removed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Loss {
    pub name: Name,
    /// Where it was defined. Empty for a path.
    pub file: String,
    pub successor: Option<String>,
}

struct Definition<'a> {
    name: Name,
    file: &'a str,
    /// Counts the files, so that both names of a renamed one are one.
    part: usize,
    /// Counts the runs of changed lines.
    run: usize,
    line: &'a str,
    /// The line after it is unchanged, so only the head of the definition was touched.
    keeps_body: bool,
    /// Its run is so long that an equal line in it may be chance.
    is_in_rewrite: bool,
}

/// `patch` is what `git diff --raw --patch --no-prefix` prints.
pub(crate) fn losses(patch: &str) -> Vec<Loss> {
    let mut losses = Vec::new();
    let mut sides: [Vec<Definition<'_>>; 2] = Default::default();
    let (mut paths, mut syntax) = ([""; 2], [Syntax::Other; 2]);
    let (mut above, mut section) = ([""; 2], [""; 2]);
    let (mut run, mut in_hunk, mut is_last) = (0, false, [false; 2]);
    let (mut changed, mut part) = (0, 0);
    let mut rewrites = HashSet::new();
    for line in patch.lines() {
        let (mark, text) = line.split_at_checked(1).unwrap_or((" ", ""));
        match mark {
            ":" => losses.extend(lost_path(line)),
            "d" => (in_hunk, part) = (false, part + 1),
            "-" | "+" if !in_hunk => {
                let side = usize::from(mark == "+");
                paths[side] = line.get(4..).unwrap_or_default().trim_end_matches('\t');
                syntax[side] = files::syntax(paths[side]);
            }
            "@" => {
                (in_hunk, above, is_last) = (true, [""; 2], [false; 2]);
                (run, changed) = (run + 1, 0);
                section = [text.split_once(" @@ ").map_or("", |(_, heading)| heading); 2];
            }
            " " | "-" | "+" if in_hunk => {
                for side in (0..2).filter(|&side| mark == " " || mark == ["-", "+"][side]) {
                    let count = sides[side].len();
                    if mark != " " {
                        let at = Line { text, above: above[side], section: section[side] };
                        let (file, names) = (paths[side], defined(syntax[side], at));
                        let new = |name| Definition {
                            name,
                            file,
                            part,
                            run,
                            line: text,
                            keeps_body: false,
                            is_in_rewrite: false,
                        };
                        sides[side].extend(names.into_iter().map(new));
                    } else if let Some(last) = sides[side].last_mut().filter(|_| is_last[side]) {
                        last.keeps_body =
                            changed <= SHORT_RUN && text.starts_with(char::is_whitespace);
                    }
                    (above[side], is_last[side]) = (text, sides[side].len() > count);
                    if opens_section(text) {
                        section[side] = text;
                    }
                }
                (run, changed) = if mark == " " { (run + 1, 0) } else { (run, changed + 1) };
                rewrites.extend((changed == LONG_RUN).then_some(run));
            }
            _ => {}
        }
    }
    // A file that was rewritten as it moved is no rename to git.
    let added = patch
        .lines()
        .take_while(|line| !line.starts_with("diff "))
        .filter_map(|line| Some(line.split_once(" A\t")?.1));
    let mut by_name: HashMap<&str, Option<&str>> = HashMap::new();
    for file in added {
        by_name.entry(path::file_name(file)).and_modify(|only| *only = None).or_insert(Some(file));
    }
    for loss in losses.iter_mut().filter(|loss| loss.successor.is_none()) {
        loss.successor =
            by_name.get(path::file_name(&loss.name.1)).copied().flatten().map(Into::into);
    }
    for one in sides.iter_mut().flatten() {
        one.is_in_rewrite = rewrites.contains(&one.run);
    }
    losses.extend(lost_names(&sides));
    losses
}

fn lost_path(line: &str) -> Option<Loss> {
    let mut fields = line.split('\t');
    let status = fields.next()?.rsplit(' ').next()?;
    let (old, new) = (fields.next()?, fields.next());
    status.starts_with(['D', 'R']).then(|| Loss {
        name: (Kind::Path, old.into()),
        file: String::new(),
        successor: new.map(Into::into),
    })
}

fn lost_names(sides: &[Vec<Definition<'_>>; 2]) -> Vec<Loss> {
    let [before, after] = sides
        .each_ref()
        .map(|side| side.iter().map(|definition| &definition.name).collect::<HashSet<&Name>>());
    let mut by_file: HashMap<(usize, Kind), [Vec<&Definition<'_>>; 2]> = HashMap::new();
    for (side, other) in [(0, &after), (1, &before)] {
        for one in sides[side].iter().filter(|one| !other.contains(&one.name)) {
            by_file.entry((one.part, one.name.0)).or_default()[side].push(one);
        }
    }
    let mut losses = Vec::new();
    for [lost, new] in by_file.values() {
        let new = if lost.len() * new.len() > MOST_PAIRS { &[][..] } else { new };
        losses.extend(lost.iter().map(|old| Loss {
            name: old.name.clone(),
            file: old.file.into(),
            successor: successor(old, lost, new),
        }));
    }
    losses.sort_by(|a, b| (&a.name, &b.successor, &a.file).cmp(&(&b.name, &a.successor, &b.file)));
    losses.dedup_by(|a, b| a.name == b.name);
    losses
}

/// A new name that is spelled alike, or that took the old one's place in an otherwise equal line.
fn successor(
    old: &Definition<'_>,
    lost: &[&Definition<'_>],
    new: &[&Definition<'_>],
) -> Option<String> {
    let score = |old: &Definition<'_>, new: &Definition<'_>| {
        let (old_name, new_name) = (kebab(&old.name.1), kebab(&new.name.1));
        let alike = strsim::sorensen_dice(&old_name, &new_name);
        let is_near = old.run == new.run;
        let is_swapped = is_near
            && !old.is_in_rewrite
            && (old.keeps_body && new.keeps_body
                || kebab(old.line).replace(&old_name, &new_name) == kebab(new.line));
        let bar = if is_near { ALIKE_NEARBY } else { ALIKE };
        if is_swapped {
            1.0 + alike
        } else if alike >= bar {
            alike
        } else {
            0.0
        }
    };
    let best = new.iter().max_by(|a, b| score(old, a).total_cmp(&score(old, b)))?;
    let own = score(old, best);
    (own > 0.0 && lost.iter().all(|other| score(other, best) <= own)).then(|| best.name.1.clone())
}
