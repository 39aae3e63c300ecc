//! Each citation of a note, with its state and the text that it pinned.

use rutter_context::{Context, Depth, ParsedNote, View};
use rutter_core::citation::Citation;
use rutter_core::path;
use rutter_core::reference::{Reference, Root};
use rutter_evidence::{Evidence, Verdict, for_display};
use schemars::JsonSchema;
use serde::Serialize;

use crate::html;
use crate::html::Target;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Cited {
    /// Without its pin; where the text is now, if it has moved.
    #[serde(rename = "ref")]
    reference: String,
    /// As the note has it.
    written: String,
    /// `fresh`, `moved`, `changed`, `missing`, `unavailable` or `invalid`.
    state: &'static str,
    /// The id of the row that cites.
    row: Option<String>,
    /// The text that was pinned, if it is known.
    old: Option<String>,
    /// `old` rendered, if it is a turn of a session.
    html: Option<String>,
    /// What stands in its place, if it has changed.
    new: Option<String>,
    /// The pin of `new`, for `note confirm --seen`.
    pin: Option<String>,
    /// The citation as it is written, and that of `new`.
    #[serde(skip)]
    pub change: Option<(String, String)>,
}

pub(crate) struct CitationRenderer<'a> {
    view: &'a View,
    evidence: Evidence<'a>,
    /// How references name the view's folder.
    root: Root,
}

impl<'a> CitationRenderer<'a> {
    pub fn new(cx: &'a Context<'a>, view: &'a View, root: Root) -> Self {
        let evidence = Evidence::of(cx, view, Depth::Thorough);
        Self { view, evidence, root }
    }

    pub fn citations(&self, file: &str, parsed: &ParsedNote) -> Vec<Cited> {
        parsed.citations().into_iter().map(|citation| self.judge(file, citation)).collect()
    }

    /// Without its pin, and as seen from outside the view's folder.
    pub fn address(&self, reference: &Reference) -> String {
        let root = if reference.root == Root::ThisVault { &self.root } else { &reference.root };
        Reference { root: root.clone(), pin: None, ..reference.clone() }.to_string()
    }

    pub fn state(&self, reference: &Reference) -> &'static str {
        self.evidence.judge(reference).word()
    }

    fn judge(&self, file: &str, citation: Citation) -> Cited {
        let reference = citation.reference().filter(|one| path::inside(&one.path).is_some());
        let Citation { written, row, .. } = citation;
        let Some(reference) = reference else {
            return Cited {
                reference: written.clone(),
                written,
                state: "invalid",
                row,
                old: None,
                html: None,
                new: None,
                pin: None,
                change: None,
            };
        };
        let verdict = self.evidence.judge(&reference);
        let now = if let Verdict::Moved(now) = &verdict { now } else { &reference };
        let old = match verdict {
            Verdict::Fresh | Verdict::Moved(_) => self.evidence.text(now),
            _ => self.evidence.old_text(&reference),
        };
        let new = (verdict == Verdict::Changed).then(|| self.new_text(&reference, old.as_deref()));
        let is_quotable = self.may_quote(file, now);
        let (successor, new) = new.flatten().filter(|_| is_quotable).unzip();
        let (old, new) = for_display(old.as_deref().filter(|_| is_quotable), new.as_deref());
        let successor = successor.flatten();
        let turn = old.as_ref().filter(|_| reference.root == Root::Session);
        Cited {
            html: turn.map(|turn| html::render(turn, 0, &|_| Target::Missing)),
            reference: self.address(now),
            state: verdict.word(),
            row,
            old,
            new,
            change: successor.as_ref().map(|now| (written.clone(), now.to_string())),
            written,
            pin: successor.and_then(|now| now.pin),
        }
    }

    /// A made-up pin must not be a way to read a repository's files, so code is quoted only if the
    /// text that was pinned is known.
    fn new_text(
        &self,
        reference: &Reference,
        old: Option<&str>,
    ) -> Option<(Option<Reference>, String)> {
        let is_code = matches!(reference.root, Root::Repo(_));
        let successor =
            || self.evidence.successor(reference, old).map(|(now, text)| (Some(now), text));
        match is_code {
            true => old.and_then(|_| successor()),
            false => successor().or_else(|| Some((None, self.evidence.text(reference)?))),
        }
    }

    fn may_quote(&self, file: &str, reference: &Reference) -> bool {
        match reference.root {
            Root::ThisVault => !self.view.hides(&reference.path),
            _ => self.view.vault.is_private(file) || !self.evidence.is_private(reference),
        }
    }
}
