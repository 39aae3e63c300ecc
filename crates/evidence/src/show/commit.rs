//! `commit:HASH`: a commit of the repository around the current folder.

use std::time::Instant;

use rutter_context::{Context, Error, TIMEOUT, checkouts};
use rutter_corpus::history;

use super::{Excerpt, not_found};

/// As git itself asks.
const SHORTEST_HASH: usize = 4;

pub fn hash_in(reference: &str) -> Option<&str> {
    let hash = reference.strip_prefix("commit:")?;
    (hash.len() >= SHORTEST_HASH && hash.chars().all(|c| c.is_ascii_hexdigit())).then_some(hash)
}

pub fn excerpt(cx: &Context<'_>, hash: &str) -> Result<Excerpt, Error> {
    let repo = checkouts::around(&cx.environment.folder).ok_or_else(|| {
        not_found("this folder is in no repository".into()).hint("run this where the commit is")
    })?;
    let found = repo.logged(&[format!("{hash}^{{commit}}")], Instant::now() + TIMEOUT);
    let commit = found.ok().and_then(|mut found| found.pop()).ok_or_else(|| {
        not_found(format!("this repository has no one commit that starts with {hash}"))
            .hint("`rutter search --scope commits` finds commits")
    })?;
    let text = history::as_text(&commit);
    Ok(Excerpt {
        reference: format!("commit:{hash}"),
        root: repo.root.display().to_string(),
        path: commit.hash,
        start_line: 1,
        end_line: text.lines().count() as u32,
        text,
        pin_matches: None,
        kept: false,
    })
}
