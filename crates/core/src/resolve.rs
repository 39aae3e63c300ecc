//! The one link resolver: from a name written in a note to the file that it means.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use crate::note::{LinkStyle, Name, NameKind};
use crate::path;
use crate::text::{fold, nfc, slug};

/// How alike two names must be, from 0 to 1, for one to be offered in place of the other.
pub const NEAR_ENOUGH: f64 = 0.6;
/// How many names are compared letter by letter, for each that is asked for.
const SHORTLIST: usize = 4;
/// How many names are compared by their outlines, since a vault may have as many broken links as notes.
const COMPARED: usize = 300;

/// What a link's target turns out to be.
#[derive(Debug, PartialEq, Eq)]
pub enum Resolution<'a> {
    File(&'a str),
    /// Several files fit equally well; the shortest path comes first.
    Ambiguous(Vec<&'a str>),
    Folder,
    /// The link climbs out of the vault, where nothing is checked.
    Outside,
    Missing,
}

/// Compares names without regard to letter case or Unicode form, as Obsidian does.
#[derive(Default)]
pub struct Resolver<'a> {
    /// By folded file name: each file's folded path and real path.
    by_name: HashMap<String, Vec<(String, &'a str)>>,
    by_other_name: HashMap<(NameKind, String), Vec<&'a str>>,
    folders: HashSet<String>,
    /// Made when a near match is first sought.
    outlines: OnceLock<Outlines>,
}

struct Outlines {
    /// With each folded file name.
    all: Vec<(Outline, String)>,
    /// For each run of three letters, the names that have it. Empty if the names are few.
    holders: HashMap<[u8; 3], Vec<usize>>,
}

fn triples(slug: &str) -> Vec<[u8; 3]> {
    format!("-{slug}-").as_bytes().windows(3).map(|run| [run[0], run[1], run[2]]).collect()
}

impl Outlines {
    fn of<'a>(names: impl Iterator<Item = &'a String>) -> Self {
        let mut all: Vec<_> = names.map(|name| (Outline::of(name), name.clone())).collect();
        all.sort_by(|a, b| a.1.cmp(&b.1));
        let mut holders: HashMap<[u8; 3], Vec<usize>> = HashMap::new();
        for (at, (outline, _)) in all.iter().enumerate().filter(|_| all.len() > COMPARED) {
            triples(&outline.slug)
                .into_iter()
                .for_each(|it| holders.entry(it).or_default().push(at));
        }
        Self { all, holders }
    }

    /// The places of all the names if they are few, else of those with the rarest runs of `slug`.
    fn worth_comparing(&self, slug: &str) -> Vec<usize> {
        if self.holders.is_empty() {
            return (0..self.all.len()).collect();
        }
        let mut lists: Vec<_> =
            triples(slug).iter().filter_map(|it| self.holders.get(it)).collect();
        lists.sort_by_key(|list| list.len());
        let mut places: Vec<usize> = lists.into_iter().flatten().take(COMPARED).copied().collect();
        places.sort_unstable();
        places.dedup();
        places
    }
}

/// A name's pairs of letters, as bits: a quick guide to which names are worth an edit distance.
struct Outline {
    slug: String,
    pairs: [u128; 4],
}

impl Outline {
    fn of(file: &str) -> Self {
        let slug = slug(if path::is_note(file) { path::stem(file) } else { path::file_name(file) });
        let mut pairs = [0; 4];
        for pair in format!("-{slug}-").as_bytes().windows(2) {
            let bit = (usize::from(pair[0]) * 37 + usize::from(pair[1])) % 512;
            pairs[bit / 128] |= 1 << (bit % 128);
        }
        Self { slug, pairs }
    }

    /// In thousandths. A name that holds all of this one's pairs counts for at least half.
    fn overlap(&self, other: &Self) -> u32 {
        let count = |join: fn(u128, u128) -> u128| -> u32 {
            self.pairs.iter().zip(other.pairs).map(|(a, b)| join(*a, b).count_ones()).sum()
        };
        let shared = 500 * count(|a, b| a & b);
        shared / count(|a, _| a) + shared / count(|a, b| a | b)
    }
}

impl<'a> Resolver<'a> {
    pub fn new(paths: impl IntoIterator<Item = &'a str>) -> Self {
        let mut resolver = Self::default();
        for file in paths {
            let folded = fold(file);
            let mut folder = path::parent(&folded);
            while !resolver.folders.contains(folder) {
                resolver.folders.insert(folder.to_owned());
                folder = path::parent(folder);
            }
            let name = path::file_name(&folded).to_owned();
            resolver.by_name.entry(name).or_default().push((folded, file));
        }
        resolver
    }

    pub fn add_names(&mut self, names: &[Name], file: &'a str) {
        for spelling in names.iter().flat_map(Name::spellings) {
            let files = self.by_other_name.entry(spelling).or_default();
            if files.last() != Some(&file) {
                files.push(file);
            }
        }
    }

    /// Resolves `target` as a wikilink.
    pub fn resolve(&self, from: &str, target: &str) -> Resolution<'a> {
        self.resolve_as(LinkStyle::Wiki, from, target)
    }

    /// Resolves `target` as written in the note at `from`: beside that note, then from the root,
    /// then as the end of any path, then by a note's other names. `./` and `../` are only ever
    /// relative.
    pub fn resolve_as(&self, style: LinkStyle, from: &str, target: &str) -> Resolution<'a> {
        let anchored = target.starts_with('/');
        let relative = target.starts_with("./") || target.starts_with("../");
        let Some(beside) = path::join(if anchored { "" } else { path::parent(from) }, target)
        else {
            return Resolution::Outside;
        };
        let from_root = path::join("", target).filter(|_| !relative);
        let places = || std::iter::once(&beside).chain(&from_root);
        if let Some(file) = places().find_map(|place| self.at(place)) {
            return Resolution::File(file);
        }
        let mut files = Vec::new();
        if let Some(ending) = from_root.as_ref().filter(|_| !anchored) {
            files = self.ending_in(ending);
            if files.is_empty() {
                files = self.called(style, target);
            }
        }
        files.sort_by_key(|file| (file.len(), *file));
        match files[..] {
            [] if places().any(|place| self.folders.contains(&fold(place))) => Resolution::Folder,
            [] => Resolution::Missing,
            [file] => Resolution::File(file),
            _ => Resolution::Ambiguous(files),
        }
    }

    /// Up to `limit` files whose names resemble `target`, the likeliest first.
    pub fn near(&self, target: &str, limit: usize) -> Vec<&'a str> {
        let wanted = Outline::of(target);
        let known = self.outlines.get_or_init(|| Outlines::of(self.by_name.keys()));
        let (outlines, places) = (&known.all, known.worth_comparing(&wanted.slug));
        let closeness = |index: usize| (Reverse(wanted.overlap(&outlines[index].0)), index);
        let mut shortlist: Vec<_> = places.into_iter().map(closeness).collect();
        let length = limit * SHORTLIST;
        if shortlist.len() > length {
            shortlist.select_nth_unstable(length);
            shortlist.truncate(length);
        }
        let mut scored: Vec<(f64, &str)> = Vec::new();
        for (outline, name) in shortlist.into_iter().map(|(_, index)| &outlines[index]) {
            let likeness = likeness(&wanted.slug, &outline.slug);
            if likeness >= NEAR_ENOUGH {
                scored.extend(self.by_name[name].iter().map(|(_, file)| (likeness, *file)));
            }
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        scored.into_iter().take(limit).map(|(_, file)| file).collect()
    }

    /// The file of exactly this name, whatever folder it is in, if there is only one.
    pub fn moved(&self, target: &str) -> Option<&'a str> {
        match self.ending_in(path::file_name(target))[..] {
            [file] => Some(file),
            _ => None,
        }
    }

    /// A path that happens to read like a title is broken for every other tool, so only a wikilink
    /// goes by titles.
    fn called(&self, style: LinkStyle, target: &str) -> Vec<&'a str> {
        let kinds: &[NameKind] = match style {
            LinkStyle::Wiki => &[NameKind::Alias, NameKind::Id, NameKind::Title, NameKind::Slug],
            LinkStyle::Markdown => &[NameKind::Alias, NameKind::Id],
            LinkStyle::Html => &[],
        };
        let files = kinds.iter().find_map(|&kind| self.by_other_name.get(&(kind, fold(target))));
        files.cloned().unwrap_or_default()
    }

    fn at(&self, place: &str) -> Option<&'a str> {
        spellings(place).iter().find_map(|spelling| {
            let folded = fold(spelling);
            let files = self.by_name.get(path::file_name(&folded))?;
            let same = || files.iter().filter(|(key, _)| *key == folded).map(|(_, file)| *file);
            let exact = same().find(|file| file == spelling);
            exact
                .or_else(|| same().find(|file| nfc(file) == nfc(spelling)))
                .or_else(|| same().next())
        })
    }

    fn ending_in(&self, ending: &str) -> Vec<&'a str> {
        let found = spellings(ending).into_iter().map(|spelling| {
            let folded = fold(&spelling);
            let fits = |key: &str| {
                key.strip_suffix(&folded).is_some_and(|f| f.is_empty() || f.ends_with('/'))
            };
            let files = self.by_name.get(path::file_name(&folded)).into_iter().flatten();
            files.filter(|(key, _)| fits(key)).map(|(_, file)| *file).collect::<Vec<_>>()
        });
        found.into_iter().find(|files| !files.is_empty()).unwrap_or_default()
    }
}

/// A dot need not start an extension: `Node.js tips` means `Node.js tips.md`.
fn spellings(name: &str) -> [String; 3] {
    [name.to_owned(), format!("{name}.md"), format!("{name}.markdown")]
}

/// How alike two names are, from 0 to 1.
pub fn likeness(wanted: &str, name: &str) -> f64 {
    let (short, long) = (wanted.len().min(name.len()), wanted.len().max(name.len()));
    if wanted.len() >= 3 && name.contains(wanted) {
        NEAR_ENOUGH + (1.0 - NEAR_ENOUGH) * short as f64 / long as f64
    } else if short * 2 < long || short == 0 {
        0.0
    } else {
        strsim::normalized_damerau_levenshtein(wanted, name)
    }
}
