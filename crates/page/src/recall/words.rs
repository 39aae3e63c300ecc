//! The words that an agent was given. The log keeps only their hashes, so that it holds nothing
//! which `forget` must find. They are picked out of their source again.

use rutter_context::{Cx, Read};
use rutter_core::reference::{Part, Reference, Root};
use rutter_core::remarks::sentences;
use rutter_core::secrets::redact;
use rutter_core::text::truncate;
use rutter_evidence::show::{self, commit};
use rutter_index::without_markup;
use rutter_sessions::{Archive, Injection, InjectionKind, Step};

use crate::standpoint;

const MOST_CHARS: usize = 2_000;

pub(super) struct Words {
    pub text: String,
    /// They were found by their hashes. Else this is the source as it is now.
    pub is_exact: bool,
}

/// What `session` was given, in order. The speeches of one turn that were told together are one.
pub(super) fn logged(archive: &Archive, session: &str) -> Vec<Injection> {
    let mut all = archive.usage(session).injections();
    all.retain(|one| one.kind == InjectionKind::Recall && one.reference.is_some());
    all.dedup_by(|next, first| {
        let is_same = (&next.reference, next.moment, &next.agent)
            == (&first.reference, first.moment, &first.agent)
            && next.time.duration_since(first.time).as_secs() == 0;
        if is_same {
            first.hashes.append(&mut next.hashes);
            first.opened |= next.opened;
        }
        is_same
    });
    all
}

/// `None` if the source is gone, or the caller may not read it.
pub(super) fn given(cx: &Cx<'_, Read>, session: &str, injection: &Injection) -> Option<Words> {
    let source = redact(&source(cx, session, injection.reference.as_ref()?)?).to_string();
    let told = picked(&source, &injection.hashes);
    let is_exact = !told.is_empty();
    let text = if is_exact { told } else { source };
    Some(Words { text: truncate(text.trim(), MOST_CHARS).into_owned(), is_exact })
}

/// The sentences of `source` that have one of `hashes`. Only prose has any, so code and tables come
/// along if they stand between two such sentences.
fn picked(source: &str, hashes: &[u32]) -> String {
    let (mut lines, mut between) = (Vec::<String>::new(), Vec::new());
    let (mut is_running, mut is_in_code) = (false, false);
    for line in source.lines() {
        is_in_code ^= line.trim_start().starts_with("```");
        let readings = [line.to_owned(), without_markup(line)].map(|line| sentences(&line));
        let is_told = |sentence: &&String| hashes.contains(&Injection::hash(sentence));
        let all = readings.iter().max_by_key(|all| all.iter().filter(is_told).count());
        let Some(all) = all.filter(|all| !all.is_empty() && !is_in_code) else {
            between.push(line.to_owned());
            continue;
        };
        let told: Vec<&str> = all.iter().filter(is_told).map(String::as_str).collect();
        // The number of a list's item counts as a sentence, and says nothing alone.
        let is_given = told.iter().any(|sentence| sentence.contains(char::is_alphabetic));
        if is_given {
            match is_running {
                true => lines.append(&mut between),
                false => lines.extend((!lines.is_empty()).then(String::new)),
            }
            lines.push(if told.len() == all.len() { line.into() } else { told.join(" ") });
        }
        is_running = is_given;
        between.clear();
    }
    lines.join("\n")
}

fn source(cx: &Cx<'_, Read>, session: &str, reference: &str) -> Option<String> {
    if let Some(hash) = commit::hash_in(reference) {
        let there = |_| standpoint::as_in(cx, Some(session), |cx| commit::excerpt(cx, hash));
        return Some(commit::excerpt(cx, hash).or_else(there).ok()?.text);
    }
    match Reference::parse(reference).ok()? {
        Reference { root: Root::Session, path, part: Part::Turn(number), .. } => {
            let archive = Archive::of(cx).ok()?;
            let said = |step| if let Step::Said { text, .. } = step { Some(text) } else { None };
            let steps = archive.turn(&archive.find(&path).ok()?, number)?.steps;
            Some(steps.into_iter().filter_map(said).collect::<Vec<_>>().join("\n\n"))
        }
        reference => {
            let found = show::excerpts(cx, &reference).ok()?.pop()?;
            let is_code = matches!(reference.root, Root::Repo(_))
                && !rutter_core::path::is_markdown(&found.path);
            (!is_code).then(|| rutter_sessions::archive::body_of(&found.text).into())
        }
    }
}
