//! Which notes and documents are held against which checkout, to find the names that its code has
//! lost; and the marks that this leaves for recall.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use rayon::prelude::*;
use rutter_context::checkouts::{Finder, Found};
use rutter_context::{Context, Depth, Error, ParsedNote, Projects, View, checkouts, kinds};
use rutter_core::path;
use rutter_core::reference::Root;
use rutter_drift::{Checkout, Gone, Marks, Report, Text};
use rutter_vault::git::Repo;
use rutter_vault::settings::Role;
use rutter_vault::{Vault, git};

/// What was found in one checkout.
pub struct Surveyed {
    pub repo: Repo,
    pub gone: Vec<Gone>,
    /// How many texts were held against it that are no notes of the vault.
    pub documents: usize,
    /// What could not be covered.
    pub gap: Option<String>,
}

/// Holds the notes of `view` against their projects' checkouts. The checkout at `documented` adds its
/// own documents. `is_wanted` chooses among the texts.
pub fn survey(
    cx: &Context<'_>,
    view: &View,
    documented: Option<PathBuf>,
    is_wanted: impl Fn(&Text) -> bool + Sync,
    deadline: Instant,
) -> Vec<Surveyed> {
    let mut by_checkout = notes_by_checkout(cx, view);
    // If time runs out, it should not be for the checkout that the caller is in.
    let first = documented.map(|root| (by_checkout.remove(&root).unwrap_or_default(), root, true));
    let others = by_checkout.into_par_iter().map(|(root, notes)| (notes, root, false));
    let one = |(notes, root, with_documents): (_, PathBuf, _)| {
        survey_one(cx, &root, notes, with_documents, &is_wanted, deadline)
    };
    let mut surveyed = Vec::from_iter(first.and_then(one));
    surveyed.par_extend(others.filter_map(one));
    surveyed
}

/// For the background: renews the marks of the current checkout.
pub fn renew_marks(cx: &Context<'_>, deadline: Instant) -> Result<(), Error> {
    let Some(root) = here(cx) else { return Ok(()) };
    let view = View::open(cx, &cx.home_vault()?)?;
    let notes = notes_by_checkout(cx, &view).remove(&root).unwrap_or_default();
    survey_one(cx, &root, notes, true, &|_| true, deadline);
    Ok(())
}

fn survey_one(
    cx: &Context<'_>,
    root: &Path,
    mut texts: Vec<Text>,
    with_documents: bool,
    is_wanted: &dyn Fn(&Text) -> bool,
    deadline: Instant,
) -> Option<Surveyed> {
    texts.retain(is_wanted);
    let repo = (with_documents || !texts.is_empty()).then(|| checkouts::around(root))??;
    let (notes, cache) = (texts.len(), cx.environment.cache_folder().ok());
    let report = Checkout::open(&repo).map(|checkout| {
        if with_documents {
            let taken: HashSet<PathBuf> = texts.iter().map(Text::file).collect();
            let foreign = notes_of_other_projects(cx, root);
            let is_new = |text: &Text| {
                is_wanted(text) && !taken.contains(&text.file()) && !foreign.contains(&text.file())
            };
            texts.extend(checkout.documents().into_iter().filter(is_new));
        }
        checkout.survey(&texts, cache.as_deref(), deadline)
    });
    let Report { gone, gap, was_made } =
        report.unwrap_or_else(|failure| Report::given_up(failure.to_string()));
    if let Some(cache) = cache.filter(|_| was_made) {
        Marks::record(&cache, root, &texts, &gone);
    }
    Some(Surveyed { repo, gone, documents: texts.len() - notes, gap })
}

/// Only the current checkout's, so they say nothing of another project's code.
pub(crate) fn marks(cx: &Context<'_>) -> Marks {
    let found = cx.environment.cache_folder().ok().zip(here(cx));
    found.map(|(cache, root)| Marks::load(&cache, &root)).unwrap_or_default()
}

/// The root of the current checkout of code.
pub fn here(cx: &Context<'_>) -> Option<PathBuf> {
    dunce::canonicalize(cx.code_checkout()?).ok()
}

fn notes_by_checkout(cx: &Context<'_>, view: &View) -> BTreeMap<PathBuf, Vec<Text>> {
    let vault = &view.vault;
    // The home vault serves many projects, wherever it lies.
    let holder = cx.checkout_around(vault.root()).filter(|root| {
        !cx.is_home(vault) && !root.join(rutter_vault::settings::FILE_NAME).exists()
    });
    if holder == Some(vault.root()) {
        // A checkout that serves as a vault for want of one holds documents, and not notes.
        return BTreeMap::new();
    }
    let projects = Projects::load(vault);
    let areas: Vec<(String, &str)> =
        projects.pages().filter_map(|page| Some((page.area()?, page.id.as_str()))).collect();
    let notes = view.notes_where(|file| is_lasting(vault, file));
    let notes: Vec<_> = notes
        .filter(|(_, parsed)| !kinds::is_generated(&parsed.note))
        .map(|(file, parsed)| (file, parsed, project_of(file, parsed, &areas)))
        .collect();
    let sole = notes.iter().filter(|(.., names)| names.len() == 1);
    let names: HashSet<&String> = sole.map(|(.., names)| &names[0]).collect();
    let finder = Finder::new(cx, vault, Depth::Thorough);
    let checkout = |name| (name, checkout_of(cx, vault, finder.find(String::as_str(name))));
    let known: HashMap<&String, Option<PathBuf>> = names.into_par_iter().map(checkout).collect();
    let mut by_checkout: BTreeMap<PathBuf, Vec<Text>> = BTreeMap::new();
    for &(file, parsed, ref names) in &notes {
        let root = match names[..] {
            [] => holder.map(PathBuf::from),
            [ref name] => {
                // A team's vault that has only this project's page is about its own repository.
                let is_only = projects.pages().count() == projects.named(name).len()
                    && !projects.named(name).is_empty();
                known[name].clone().or(holder.filter(|_| is_only).map(Into::into))
            }
            // A name that one of its projects has lost may be the other's.
            _ => None,
        };
        if let Some(root) = root {
            let text =
                Text { root: vault.root().into(), path: file.into(), text: parsed.text.clone() };
            by_checkout.entry(root).or_default().push(text);
        }
    }
    by_checkout
}

/// The files of the team's vault that are not about the checkout at `root`.
fn notes_of_other_projects(cx: &Context<'_>, root: &Path) -> HashSet<PathBuf> {
    let open = |folder: PathBuf| View::open(cx, &Vault::open(&folder).ok()?).ok();
    let Some(view) = Vault::of_project(root).and_then(open) else { return HashSet::new() };
    let own = notes_by_checkout(cx, &view).remove(root).unwrap_or_default();
    let own: HashSet<String> = own.into_iter().map(|text| text.path).collect();
    view.note_paths()
        .filter(|file| !own.contains(*file))
        .map(|file| view.vault.root().join(file))
        .collect()
}

fn is_lasting(vault: &Vault, file: &str) -> bool {
    path::is_markdown(file)
        && vault.is_curated(file)
        && !vault.is_in(Role::Ops, file)
        && path::conflict_original(file).is_none()
}

/// The projects that a note names, else the one in whose area it lies, else those that it cites.
fn project_of(file: &str, parsed: &ParsedNote, areas: &[(String, &str)]) -> Vec<String> {
    let fields = parsed.note.folded_fields();
    let mut names = kinds::owners(file, &fields);
    if kinds::has(&fields, "type", "project") {
        names.truncate(1);
    }
    if names.is_empty() {
        let area = areas
            .iter()
            .filter(|(area, _)| path::is_within(file, area))
            .max_by_key(|(area, _)| area.len());
        names.extend(area.map(|(_, id)| (*id).to_owned()));
    }
    if names.is_empty() {
        names.extend(parsed.citations().iter().filter_map(|one| match one.reference()?.root {
            Root::Repo(name) => Some(name),
            _ => None,
        }));
    }
    names.sort();
    names.dedup();
    names
}

/// A stranger's vault reaches only the repository that holds it, and a caller no other project's
/// private checkout.
fn checkout_of(cx: &Context<'_>, vault: &Vault, found: Option<Found>) -> Option<PathBuf> {
    let found = found.filter(|found| !found.is_doubtful)?;
    let root = dunce::canonicalize(&found.repo.root).ok()?;
    let may_read = found.is_here
        || cx.home_reader().is_unrestricted()
        || !checkouts::is_private(cx, &found.repo);
    (git::checkout_around(vault.root()) == Some(&root) || cx.relies_on(vault) && may_read)
        .then_some(root)
}
