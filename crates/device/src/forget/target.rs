//! Finds what `forget` is asked to remove. Only an exact name will do: a near match must not be deleted.

use std::collections::BTreeSet;

use rutter_context::{Cause, Context, Error, View};
use rutter_core::path;
use rutter_core::reference::{Part, Reference, Root};
use rutter_records::Registry;
use rutter_sessions::{Archive, Marker, Record, archive, record};
use rutter_vault::Vault;
use rutter_vault::settings::Role;

/// What is to be forgotten, without the traces that it has left.
#[derive(Default)]
pub(super) struct Subject {
    pub sessions: BTreeSet<String>,
    /// Paths in the vault, or what citations call a source that lies outside it.
    pub files: BTreeSet<String>,
}

/// What the caller has named.
pub(super) struct Target {
    pub vault: Option<Vault>,
    pub subject: Subject,
    pub transcripts: Vec<String>,
}

/// Each session record of the vault, after the id of its session.
pub(super) fn records(vault: &Vault) -> Vec<(String, String)> {
    let with_id =
        |file: String| Some((archive::id_of(&Record::read(vault, &file)?.0.session), file));
    record::record_files(vault).into_iter().filter_map(with_id).collect()
}

impl Target {
    pub fn named(cx: &Context<'_>, given: &str) -> Result<Self, Error> {
        let reference = Reference::parse(given).map_err(Error::usage)?;
        if reference.part != Part::Whole {
            let whole = Reference { part: Part::Whole, pin: None, ..reference };
            return Err(Error::usage("`forget` removes a whole session or note")
                .hint(format!("name {whole}")));
        }
        match (reference.root != Root::Session).then(|| file(cx, &reference)).transpose()?.flatten()
        {
            Some((vault, file)) => {
                let subject = Subject { files: [file].into(), ..Subject::default() };
                Ok(Self { vault: Some(vault), subject, transcripts: Vec::new() })
            }
            None => Self::of_session(cx, &reference.path),
        }
    }

    fn of_session(cx: &Context<'_>, given: &str) -> Result<Self, Error> {
        let (archive, vault) = (Archive::of(cx)?, cx.home_vault_if_any()?);
        let mut markers = Marker::all(cx)?;
        markers.retain(|marker| archive.shows(&archive::id_of(&marker.session)));
        let mut ids = archive.ids();
        ids.extend(markers.iter().map(|marker| archive::id_of(&marker.session)));
        for vault in vault.iter() {
            let readable =
                records(vault).into_iter().filter(|(_, file)| cx.reader(vault).may_read_file(file));
            ids.extend(readable.map(|(id, _)| id));
        }
        if !ids.iter().any(|id| id == given) {
            archive.refuse_forgotten(given)?;
        }
        let id = match archive::pick(given, ids.iter().map(String::as_str)) {
            Err(error) if error.cause == Cause::NotFound => {
                return Err(Cause::NotFound
                    .error(format!("`{given}` is neither a session nor the exact path of a note"))
                    .hint("`rutter sessions` lists sessions, and `rutter search` gives paths"));
            }
            id => id?,
        };
        markers.retain(|marker| archive::id_of(&marker.session) == id);
        let open =
            markers.into_iter().filter_map(|marker| Some(marker.transcript?.display().to_string()));
        let read = archive
            .summary(&id)
            .unwrap_or(None)
            .into_iter()
            .flat_map(|one| one.sources.into_keys());
        let transcripts: BTreeSet<String> = read
            .chain(open)
            .filter(|it| rutter_hosts::transcript::file_of(it.as_ref()).exists())
            .collect();
        let subject = Subject { sessions: [id].into(), ..Subject::default() };
        Ok(Self { vault, subject, transcripts: transcripts.into_iter().collect() })
    }
}

fn file(cx: &Context<'_>, reference: &Reference) -> Result<Option<(Vault, String)>, Error> {
    let vault = match reference.root {
        Root::Vault(_) => cx.vault_at(&reference.root)?,
        // The current folder, which other commands fall back to, may hold anything.
        _ => match cx.writable_vault() {
            Err(error) if error.cause == Cause::NoHomeVault => return Ok(None),
            vault => vault?,
        },
    };
    let (sources, name) = (Registry::of(&View::open(cx, &vault)?).sources, reference.to_string());
    if let Some(source) = sources.iter().find(|source| source.id == name || source.path == name) {
        return Ok(Some((vault, source.path.clone())));
    } else if !matches!(reference.root, Root::ThisVault | Root::Vault(_)) {
        return Err(Error::usage(format!("{name} is no note, source or session"))
            .hint("`rutter sources` lists the sources"));
    }
    let from_here = dunce::canonicalize(cx.environment.absolute(&reference.path)).ok();
    let from_here = from_here
        .and_then(|file| Some(file.strip_prefix(vault.root()).ok()?.to_str()?.replace('\\', "/")));
    let spellings =
        [Some(reference.path.clone()), Some(format!("{}.md", reference.path)), from_here];
    let mut paths = spellings.into_iter().flatten().filter_map(|spelling| path::inside(&spelling));
    let is_there = |file: &String| {
        vault.locate(file).is_ok_and(|file| file.is_file()) && cx.reader(&vault).may_read_file(file)
    };
    let Some(file) = paths.find(is_there) else { return Ok(None) };
    let is_hidden =
        file.split('/').any(|part| part.starts_with('.')) && vault.role_of(&file).is_none();
    let is_source = vault.is_in(Role::Sources, &file) && !path::file_name(&file).starts_with('.')
        || sources.iter().any(|source| source.original.as_ref() == Some(&file));
    if is_hidden || !path::is_note(&file) && !path::is_pdf(&file) && !is_source {
        return Err(Error::usage(format!(
            "{file} is no note, PDF, source or session, and `forget` cannot be undone"
        ))
        .hint("if it is to go, delete it as you would any file"));
    }
    Ok(Some((vault, file)))
}
