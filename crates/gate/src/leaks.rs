//! What a change would give away in files that sync: secrets, and the words of private notes.

use std::collections::{HashMap, HashSet};

use rutter_context::{Cause, Context, Error, View, checkouts};
use rutter_core::finding::{Code, Finding};
use rutter_core::text::fold;
use rutter_core::{path, secrets};
use rutter_vault::settings::Role;

/// This many words in a row, shared with a private note, are taken from it.
const BORROWED_WORDS: usize = 10;

pub(crate) fn findings(before: &View, after: &View) -> Vec<Finding> {
    let (mut findings, mut passages) = (Vec::new(), Vec::new());
    for (file, _) in
        after.changes().filter(|(file, _)| !after.is_private(file) && !file.ends_with(".json"))
    {
        let Some(text) = after.text(file) else { continue };
        let old_text = before.text(after.origin(file));
        let old_text = old_text.filter(|_| !leaves_private(after, file)).unwrap_or_default();
        let old_lines: HashSet<&str> = old_text.lines().collect();
        let lines = text.lines().zip(1..).filter(|(line, _)| !old_lines.contains(line));
        let lines: Vec<Added<'_>> =
            lines.map(|(line, number)| Added { file, number, text: line.into() }).collect();
        let secrets: Vec<Finding> = lines.iter().filter_map(Added::secret).collect();
        // Mending a link makes an old line look new, so the number of suspects must have grown too.
        if !secrets.is_empty() && suspect_lines(&text) > suspect_lines(&old_text) {
            findings.extend(secrets);
        }
        passages.extend(lines.chunk_by(|a, b| a.number + 1 == b.number).map(Added::joined));
    }
    findings.extend(borrowed(before, |file| after.exists(file), &passages));
    findings
}

/// Whether `file` is moving out of `private/`, so that all it says is new to what syncs.
pub(crate) fn leaves_private(view: &View, file: &str) -> bool {
    view.vault.is_private(view.origin(file)) && !view.vault.is_private(file)
}

fn suspect_lines(text: &str) -> usize {
    text.lines().filter(|line| secrets::has_any(line)).count()
}

/// A new line of a file that syncs.
struct Added<'a> {
    file: &'a str,
    number: u32,
    text: String,
}

impl Added<'_> {
    /// Joins adjacent lines, since a sentence may be wrapped. Lines that are citations are left out.
    fn joined(lines: &[Self]) -> Self {
        let own = lines.iter().filter(|line| {
            !line.text.contains(rutter_core::citation::PIN_MARK)
                || !line.text.starts_with([' ', '['])
        });
        let text = own.map(|line| line.text.as_str()).collect::<Vec<_>>().join(" ");
        Self { text, ..lines[0] }
    }

    fn secret(&self) -> Option<Finding> {
        let message = "this line holds what looks like a secret, or a <private> span";
        secrets::has_any(&self.text).then(|| self.finding(Code::SECRET, message))
    }

    fn finding(&self, code: Code, message: &str) -> Finding {
        let remedy = "leave it out, or keep the note in private/";
        code.at(self.file, self.number, message.into(), remedy.into())
    }
}

/// Refuses `text` for the team's vault if it has words that only the home vault's private notes do.
/// The notes of a private project may go to that project's own team.
pub fn refuse_private_words(cx: &Context<'_>, text: &str) -> Result<(), Error> {
    let Some(home) = cx.home_vault_if_any()? else { return Ok(()) };
    let shown = View::open(cx, &home)?;
    #[expect(clippy::disallowed_methods, reason = "it only compares hashes of their words")]
    let whole = shown.whole();
    let is_private_project = checkouts::around(&cx.environment.folder)
        .is_some_and(|repo| checkouts::is_private(cx, &repo));
    let is_own = |file: &str| {
        let is_owned =
            whole.note(file).is_some_and(|it| it.note.frontmatter.text("project").is_some());
        is_private_project && is_owned && !shown.hides(file)
    };
    let added = [Added { file: "", number: 0, text: text.into() }];
    if borrowed(&whole, |file| !is_own(file), &added).is_empty() {
        return Ok(());
    }
    Err(Cause::PrivateLeak
        .error("the text repeats the words of a private note, and the team would see it")
        .hint("nothing was proposed"))
}

fn runs_of_words(text: &str) -> Vec<u64> {
    let folded = fold(text);
    let words: Vec<&str> =
        folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let hash = |run: &[&str]| xxhash_rust::xxh3::xxh3_64(run.join(" ").as_bytes());
    words.windows(BORROWED_WORDS).map(hash).collect()
}

/// Findings for added lines that repeat words which so far only a private note has.
fn borrowed(before: &View, counts: impl Fn(&str) -> bool, added: &[Added<'_>]) -> Vec<Finding> {
    let vault = &before.vault;
    let runs: HashMap<u64, &Added<'_>> = added
        .iter()
        .flat_map(|line| runs_of_words(&line.text).into_iter().map(move |run| (run, line)))
        .collect();
    let is_private = |file: &str| {
        let is_record =
            vault.is_in(Role::Ops, file) || path::is_proposal(file) || path::is_rows(file);
        !runs.is_empty() && vault.is_private(file) && !is_record && counts(file)
    };
    let in_private =
        before.notes_where(is_private).flat_map(|(_, parsed)| runs_of_words(parsed.body()));
    let mut shared: HashSet<u64> = in_private.filter(|run| runs.contains_key(run)).collect();
    if !shared.is_empty() {
        let open = before.notes_where(|file| !vault.is_private(file) && !path::is_proposal(file));
        for run in open.flat_map(|(_, parsed)| runs_of_words(parsed.body())) {
            shared.remove(&run);
        }
    }
    let message = "the text from here on repeats the words of a private note, and would sync";
    shared.iter().map(|run| runs[run].finding(Code::PRIVATE_LEAK, message)).collect()
}
