//! What an agent is told after it writes a file: the faults of an edited note, and which notes
//! cite the file. Each thing is told once to each agent.

use std::path::{Path, PathBuf};

use rutter_context::{Context, Depth, Error, View, background};
use rutter_core::finding::Finding;
use rutter_core::hash;
use rutter_core::prompt::{Marked, Prompt};
use rutter_core::reference::Root;
use rutter_core::text::{count, one_line};
use rutter_corpus::{IndexWait, SearchSources};
use rutter_evidence::{Evidence, Verdict};
use rutter_gate::{Checker, check};
use rutter_sessions::{Injection, InjectionKind, Usage};
use rutter_vault::Vault;

const MOST_LINES: usize = 10;

pub(crate) fn report(
    cx: &Context<'_>,
    usage: &Usage,
    edited: &[PathBuf],
) -> Result<Option<Marked>, Error> {
    // A deleted file has no canonical form, but its folder may.
    let canonical = |file: &PathBuf| {
        dunce::canonicalize(file)
            .ok()
            .or_else(|| Some(dunce::canonicalize(file.parent()?).ok()?.join(file.file_name()?)))
    };
    let files: Vec<PathBuf> =
        edited.iter().filter_map(|file| canonical(&cx.environment.absolute(file))).collect();
    let sources = SearchSources::for_hooks(cx)?;
    let mut lines = Vec::new();
    for vault in sources.folders.iter().filter_map(|indexed| indexed.vault.as_ref()) {
        lines.extend(faults(cx, vault, &files)?);
    }
    lines.extend(citing(cx, &sources, &files)?);

    let earlier = usage.shown().injections;
    let key = |line: &String| Some(hash::short(line.as_bytes(), 16));
    let warnings = || earlier.iter().filter(|told| told.kind == InjectionKind::Warning);
    lines.retain(|line| !warnings().any(|told| told.reference == key(line)));
    lines.dedup();
    let told: Vec<Injection> = lines
        .iter()
        .map(|line| Injection {
            reference: key(line),
            ..Injection::new(InjectionKind::Warning, line, cx.now())
        })
        .collect();
    usage.add(&told)?;
    if lines.len() > MOST_LINES {
        let more = count(lines.split_off(MOST_LINES).len(), "more finding");
        lines.push(format!("{more}: `rutter check` lists all"));
    }
    let head = "From the user's rutter vault, about the file just written. Mend what you broke; \
                where a note no longer holds, tell the user or propose a correction with `rutter \
                remember`.";
    Ok((!lines.is_empty())
        .then(|| Prompt::new(head).lines(&format!("\n- {}", lines.join("\n- ")).into()).marked()))
}

fn faults(cx: &Context<'_>, vault: &Vault, files: &[PathBuf]) -> Result<Vec<String>, Error> {
    let inside =
        |file: &PathBuf| Some(file.strip_prefix(vault.root()).ok()?.to_str()?.replace('\\', "/"));
    let notes: Vec<String> = files
        .iter()
        .filter_map(inside)
        .filter(|file| rutter_core::path::is_note(file) || rutter_core::path::is_rows(file))
        .collect();
    if notes.is_empty() {
        return Ok(Vec::new());
    }
    let view = View::open(cx, vault)?;
    let (checker, mut lines) = (Checker::new(cx, &view, Depth::Glance), Vec::new());
    for note in &notes {
        for Finding { path, line, code, message, remedy, .. } in check::new_faults(&checker, note)?
        {
            lines.push(one_line(&format!("{path}:{line} [{code}] {message}; {remedy}")));
        }
    }
    Ok(lines)
}

fn citing(
    cx: &Context<'_>,
    sources: &SearchSources,
    files: &[PathBuf],
) -> Result<Vec<String>, Error> {
    let mut lines = Vec::new();
    for (indexed, fresh) in sources.folders.iter().zip(sources.refresh(cx, IndexWait::Hurried)?) {
        let Some(vault) = &indexed.vault else { continue };
        if fresh.behind > 0 {
            background::request_capture(cx)?;
        }
        let evidence = Evidence::new(cx, vault, Depth::Glance);
        for (entry, citation) in fresh
            .citing()
            .flat_map(|entry| entry.citations.iter().map(move |citation| (entry, citation)))
        {
            let Some(reference) = citation.reference().filter(|one| one.root != Root::Session)
            else {
                continue;
            };
            // Finding a checkout runs git, so the end of the path is compared first.
            let is_it = |file: &PathBuf| {
                file.ends_with(Path::new(&reference.path))
                    && evidence.location(&reference.root, &reference.path).as_ref() == Some(file)
            };
            if !files.iter().any(is_it) {
                continue;
            }
            let verdict = evidence.judge(&reference);
            let state = match verdict {
                Verdict::Changed => "that text has now changed, so the note may no longer be true",
                Verdict::Missing => "that is now gone",
                _ => "that text is as it was",
            };
            let row = citation.row.as_ref().map(|id| format!("#fact={id}")).unwrap_or_default();
            let cited = rutter_core::reference::Reference { pin: None, ..reference };
            lines.push((
                !verdict.state().is_stale(),
                one_line(&format!("{}{}{row} cites {cited}: {state}", indexed.root, entry.path)),
            ));
        }
    }
    lines.sort();
    Ok(lines.into_iter().map(|(_, line)| line).collect())
}
