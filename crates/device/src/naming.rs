//! Keeps each name that records give a project to one project, across clones.

use rutter_context::{Context, Error, Identity, Page, Projects, View, kinds, names, project};
use rutter_core::decode::decode;
use rutter_core::path;
use rutter_core::plan::Plan;
use rutter_core::text::fold;
use rutter_gate::{Gate, Purpose};
use rutter_vault::Vault;
use rutter_vault::git::Worktree;
use rutter_vault::settings::Role;

/// Whether this device's sessions and checkouts are the business of `vault`.
pub(crate) fn is_recording_vault(cx: &Context<'_>, vault: &Vault) -> bool {
    let is_named = cx
        .home_folder()
        .is_ok_and(|home| dunce::canonicalize(home).is_ok_and(|home| home == vault.root()));
    let is_teams =
        rutter_vault::git::checkout_around(vault.root()).is_some_and(|root| root != vault.root());
    cx.is_home(vault) || is_named && !is_teams && vault.settings().is_some()
}

/// Gives a page to each `wanted` repository that shared files name. Until then, only this device
/// knows which repository the name means.
pub(crate) fn make_pages(gate: &Gate<'_>, wanted: impl Fn(&Identity) -> bool) -> Result<(), Error> {
    let (vault, projects) = (&gate.vault, Projects::load(&gate.vault));
    let mut pageless = names::all(gate.cx);
    pageless.retain(|one| {
        one.is_recognisable()
            && projects.named(&one.name).is_empty()
            && projects.of_identity(one).is_none()
            && wanted(one)
    });
    if pageless.is_empty() {
        return Ok(());
    }
    let view = View::open(gate.cx, vault)?;
    view.preload();
    let notes = view.notes_where(|file| !vault.is_private(file));
    let mut used: Vec<String> =
        notes.flat_map(|(file, it)| kinds::owners(file, &it.note.folded_fields())).collect();
    let sources =
        rutter_records::Registry::of(&view).sources.into_iter().filter(|one| !one.private);
    used.extend(sources.filter_map(|source| Some(fold(&source.project?))));
    for identity in pageless.iter().filter(|one| used.contains(&fold(&one.name))) {
        let mut plan = Plan::new(gate.cx.actor(), "Make a project's page");
        project::create(vault, identity, false, &mut plan);
        gate.apply(Purpose::Session, plan)?;
    }
    Ok(())
}

/// Renames each project that only this clone has, if `upstream` is about to bring another of its
/// name. Before the merge, all that uses the name here means this clone's project. Gives the old
/// and the new names.
pub(crate) fn make_way(
    gate: &Gate<'_>,
    git: &Worktree,
    upstream: &str,
) -> Result<Vec<(String, String)>, Error> {
    let (vault, ours, mut theirs) = (&gate.vault, Projects::load(&gate.vault), Vec::new());
    let files = git.files_at(upstream, vault.folder(Role::Projects))?;
    git.read(files.iter().filter(|file| path::is_markdown(&file.path)), |_, file, bytes| {
        theirs.extend(decode(bytes).ok().and_then(|text| Page::parse(vault, file, text)));
    })?;
    let is_clashing = |page: &&Page| {
        let mut arriving = theirs.iter().filter(|other| ours.with_id(&other.id).is_none());
        theirs.iter().all(|other| !other.is_twin_of(page))
            && arriving.any(|other| fold(&other.title) == fold(&page.title))
    };
    let mut renamed = Vec::new();
    for page in ours.pages().filter(is_clashing) {
        let is_free = |title: &String| {
            ours.named(title).is_empty() && theirs.iter().all(|it| fold(&it.title) != fold(title))
        };
        let title = page.identity().titles().find(is_free).unwrap_or_default();
        let mut view = View::open(gate.cx, vault)?;
        rename(&mut view, page, &title)?;
        gate.withdraw(&view, "Tell two projects of one name apart")?;
        renamed.push((page.title.clone(), title));
    }
    Ok(renamed)
}

fn rename(view: &mut View, page: &Page, new: &str) -> Result<(), Error> {
    let old = &page.title;
    let renamed_line = |line: &str, is_page: bool| {
        let bare = line.trim().trim_end_matches(',').replace(['"', '\''], "");
        let fields = if is_page { &["title: ", "# "][..] } else { &["project: "] };
        let is_field = fields
            .iter()
            .any(|field| bare.strip_prefix(field).is_some_and(|it| fold(it) == fold(old)));
        let line = match line.rsplit_once(old.as_str()).filter(|_| is_field) {
            Some((before, after)) => format!("{before}{new}{after}"),
            None => line.to_owned(),
        };
        line.replace(&format!("repo:{old}/"), &format!("repo:{new}/"))
            .replace(&format!("\"project\":\"{old}\""), &format!("\"project\":\"{new}\""))
    };
    let is_read = |file: &&str| {
        let is_record = file.ends_with(".json")
            && view.vault.is_in(Role::Ops, file)
            && !file.contains("/receipts/");
        path::is_note(file) || path::is_rows(file) || is_record
    };
    let renamed = |file: &str| {
        let text = view.text(file)?;
        let new: String =
            text.split_inclusive('\n').map(|line| renamed_line(line, file == page.path)).collect();
        (new != text).then(|| (file.to_owned(), new))
    };
    let texts: Vec<_> = view.paths().filter(is_read).filter_map(renamed).collect();
    texts.into_iter().try_for_each(|(file, text)| view.put(&file, text))
}
