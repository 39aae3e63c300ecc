//! A person's edit of one file of a proposal. A new note's heading, description and file name were
//! made from its claim, so they follow that claim unless the person has set them.

use rutter_context::{Cause, Error, Links, ParsedNote, View};
use rutter_core::path;
use rutter_gate::{Proposal, ProposalKind, notes};
use rutter_records::Fields;

/// Gives `file` the new `text` in `proposal`.
pub(crate) fn revise(
    view: &View,
    proposal: &mut Proposal,
    file: &str,
    text: String,
) -> Result<(), Error> {
    let at = proposal.files.iter().position(|one| one.path == file);
    let Some((at, old)) = at.and_then(|at| Some((at, proposal.files[at].text.clone()?))) else {
        return Err(Error::usage(format!("{} does not write {file}", proposal.id)));
    };
    let (old, new) = (ParsedNote::of(file, old), ParsedNote::of(file, text));
    if new.text.trim().is_empty() || claim_of(&new).is_empty() && !claim_of(&old).is_empty() {
        return Err(Cause::CheckFailed
            .error(format!("{file} would be empty"))
            .hint("write something in it, or reject the proposal"));
    }
    let kinds = [
        ProposalKind::Note,
        ProposalKind::Directive,
        ProposalKind::Task,
        ProposalKind::Observation,
    ];
    let is_new_note = proposal.files[at].base.is_none() && path::is_markdown(file);
    if !is_new_note || !kinds.contains(&proposal.kind) || new.note.frontmatter.error.is_some() {
        proposal.files[at].text = Some(new.text);
        return Ok(());
    }
    let [old_title, new_title] = titles(proposal, &old, &new);
    proposal.files[at].text = Some(retitled(file, (&old, &old_title), (&new, &new_title))?);
    if new_title != old_title {
        let remark = proposal.title.strip_prefix(&old_title).unwrap_or_default();
        let is_named_so = [&old_title, &proposal.title]
            .map(|title| path::stem_for(title))
            .iter()
            .any(|stem| path::stem(file).starts_with(stem));
        proposal.title = format!("{new_title}{remark}");
        if is_named_so {
            rename(view, proposal, at, &new_title)?;
        }
    }
    Ok(())
}

fn heading_of(parsed: &ParsedNote) -> Option<&str> {
    let first = parsed.body().trim_start().lines().next()?;
    Some(first.strip_prefix("# ")?.trim())
}

/// The body, without its title.
fn claim_of(parsed: &ParsedNote) -> &str {
    let body = parsed.body().trim();
    let below = || body.split_once('\n').map_or("", |(_, rest)| rest.trim());
    if heading_of(parsed).is_some() { below() } else { body }
}

/// What the note was called, and what it is to be called.
fn titles(proposal: &Proposal, old: &ParsedNote, new: &ParsedNote) -> [String; 2] {
    let [fields, headings, openings] = [
        [old, new].map(|it| it.note.frontmatter.text("title")),
        [old, new].map(|it| heading_of(it).map(String::from)),
        [old, new].map(|it| Some(notes::first_sentence(&notes::words_of(first_paragraph(it))))),
    ];
    let was = fields[0].clone().or(headings[0].clone()).or(openings[0].clone());
    let was = was.unwrap_or_else(|| proposal.title.clone());
    // Mining words a title a little differently from the claim.
    let is_derived = proposal.actor == "rutter" || openings[0].as_ref() == Some(&was);
    let signs = [fields, headings].into_iter().chain(is_derived.then_some(openings));
    let edited = signs.filter(|[old, new]| old != new).find_map(|[_, new]| new);
    [was.clone(), edited.filter(|title| !title.is_empty()).unwrap_or(was)]
}

fn first_paragraph(parsed: &ParsedNote) -> &str {
    claim_of(parsed).split("\n\n").next().unwrap_or_default()
}

/// The new text, in which whatever still has the old title or description has the new one.
fn retitled(
    file: &str,
    (old, old_title): (&ParsedNote, &str),
    (new, new_title): (&ParsedNote, &str),
) -> Result<String, Error> {
    let (mut text, mut fields) = (new.text.clone(), Fields::default());
    if heading_of(new) == Some(old_title) {
        let body = new.body().replacen(old_title, new_title, 1);
        text.replace_range(new.note.frontmatter.body_start.., &body);
    }
    let has =
        |name: &str, value: &str| new.note.frontmatter.text(name).is_some_and(|it| it == value);
    fields.set("title", (has("title", old_title) && old_title != new_title).then_some(new_title));
    let described =
        [claim_of, first_paragraph].map(|part| [old, new].map(|it| notes::description(part(it))));
    let derived = described.into_iter().find(|[was, _]| has("description", was));
    fields.set("description", derived.filter(|[was, is]| was != is).map(|[_, is]| is));
    // Mining took these clauses from the old words.
    let is_left = |name: &&str| old.note.frontmatter.text(name).is_some_and(|was| has(name, &was));
    if old.note.frontmatter.word("type").is_some_and(|it| it == "directive")
        && first_paragraph(old) != first_paragraph(new)
    {
        ["do", "avoid", "why"].into_iter().filter(is_left).for_each(|name| fields.unset(name));
    }
    fields.apply(file, &text)
}

/// Gives the file at `at` a name for `title`, and mends the links to it in the proposal's others.
fn rename(view: &View, proposal: &mut Proposal, at: usize, title: &str) -> Result<(), Error> {
    let from = proposal.files[at].path.clone();
    if path::stem(&from) == path::stem_for(title) {
        return Ok(());
    }
    let to = notes::free_path(view, path::parent(&from), title, "");
    let mut staged = view.clone();
    proposal.stage(&mut staged)?;
    let links = Links::new(&staged);
    for file in &mut proposal.files {
        let Some(text) = &mut file.text else { continue };
        let parsed = ParsedNote::of(&file.path, text.clone());
        let to_it =
            parsed.note.links.iter().filter(|it| links.target(&file.path, it) == Some(&from));
        let mut edits: Vec<_> = to_it
            .filter_map(|link| {
                let (before, after) = link.target.rsplit_once(path::stem(&from))?;
                link.retarget(&parsed.text, &format!("{before}{}{after}", path::stem(&to)))
            })
            .collect();
        edits.sort_by_key(|(bytes, _)| std::cmp::Reverse(bytes.start));
        edits.into_iter().for_each(|(bytes, target)| text.replace_range(bytes, &target));
    }
    proposal.files[at].path = to;
    Ok(())
}
