//! `cite`: pins a part of a file, so that a note can tell when it has changed.

use rutter_context::{Cause, Context, Cx, Depth, Error, FAINT, Op, Read, Reply, Screen};
use rutter_core::hash;
use rutter_core::reference::{Part, Reference, Root};
use rutter_core::text::{LineSpan, Lines, count, printable};
use rutter_sessions::Archive;
use rutter_vault::Vault;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::judge::{Evidence, Verdict};
use crate::nearby::{file_nearby, name_of_file};
use crate::show;

/// Pin lines, a section, a row or a symbol, for a note's `sources`
///
/// REF is as for `show`, or the path of a file of the current repository, such as
/// src/retry.rs#symbol=backoff. `check` then tells whether the text has moved, changed or gone. Cite
/// no more than the claim rests on: any edit within the cited text counts as a change.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Cite {
    /// What to cite
    #[arg(value_name = "REF")]
    reference: String,
}

/// A citation with its pin, and the text that it pins.
#[derive(Serialize, JsonSchema)]
pub struct Pinned {
    #[serde(rename = "ref")]
    pub reference: String,
    pub text: String,
}

impl Op for Cite {
    const NAME: &'static str = "cite";
    type Access = Read;
    type Reply = Pinned;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Pinned, Error> {
        let unpinned = Reference { pin: None, ..show::parse(self.reference.trim())? };
        pin(cx, &cx.vault()?, &unpinned.to_string())
    }
}

/// The citation of `given` for a note of `vault`. A pin that it has already must still hold.
pub fn pin(cx: &Context<'_>, vault: &Vault, given: &str) -> Result<Pinned, Error> {
    let evidence = Evidence::new(cx, vault, Depth::Thorough);
    let mut reference = resolve(cx, vault, &evidence, show::parse(given.trim())?)?;
    if reference.root != Root::Session {
        let cited = evidence.file(&reference.root, &reference.path).ok_or_else(|| {
            Cause::NotFound
                .error(format!("{}{} cannot be read as text", reference.root, reference.path))
                .hint("`rutter learn files` makes text of a PDF")
        })?;
        let lines = Lines::new(&cited.text);
        let span = show::span_of(&reference, &cited.text, &lines)?;
        if span.end > lines.count() {
            let length = count(lines.count() as usize, "line");
            return Err(Cause::NotFound.error(format!("{} has only {length}", reference.path)));
        }
        match &mut reference.part {
            Part::Lines(span) if reference.pin.is_none() => {
                *span = without_blank_ends(&lines, *span)
            }
            Part::Section(name) => {
                let mut sections = cited.note().headings.iter().zip(cited.note().section_slugs());
                *name = sections
                    .find(|(heading, _)| heading.section == span)
                    .map_or(name.clone(), |(_, slug)| slug);
            }
            Part::Symbol(name) => {
                *name = cited.symbol(name).map_or(name.clone(), |(full, _)| full.clone())
            }
            _ => {}
        }
    }
    let text = evidence.text(&reference).filter(|text| !text.trim().is_empty());
    let text = text.ok_or_else(|| Cause::NotFound.error(format!("{reference} holds no text")))?;
    let was_of_this_turn =
        reference.root == Root::Session && evidence.judge(&reference) == Verdict::Fresh;
    let given_pin = reference.pin.replace(hash::pin(&text));
    if given_pin.is_some_and(|given| given != hash::pin(&text)) && !was_of_this_turn {
        return Err(Cause::CitationChanged
            .error(format!("{given} does not hold the text that its pin names"))
            .hint("leave the pin out to cite the text as it is now"));
    }
    Ok(Pinned { reference: reference.to_string(), text })
}

fn without_blank_ends(lines: &Lines<'_>, span: LineSpan) -> LineSpan {
    let mut filled =
        (span.start..=span.end).filter(|&number| !lines.line(number).trim().is_empty());
    filled.next().map_or(span, |first| LineSpan::new(first, filled.next_back().unwrap_or(first)))
}

fn resolve(
    cx: &Context<'_>,
    vault: &Vault,
    evidence: &Evidence<'_>,
    given: Reference,
) -> Result<Reference, Error> {
    let mut readings = std::iter::once(given.clone()).chain(given.loosened());
    let exact = match &given.root {
        Root::Session => {
            let path = Archive::of(cx)?.find(&given.path)?;
            return Ok(Reference { path, ..given });
        }
        Root::ThisVault => readings.find_map(|reading| {
            let (root, path) = name_of_file(cx, vault, &file_nearby(cx, &reading.path)?)?;
            Some(Reference { root, path, ..reading })
        }),
        root => readings.find(|reading| {
            evidence.location(root, &reading.path).is_some_and(|file| file.is_file())
        }),
    };
    exact.map_or_else(|| show::find(cx, vault, &given), Ok)
}

impl Reply for Pinned {
    /// Piped, only the citation.
    fn render(&self, screen: &Screen) -> String {
        let citation = format!("{}\n", printable(&self.reference));
        match screen {
            Screen::Pipe => citation,
            Screen::Terminal { .. } => {
                let text = rutter_core::text::truncate(&self.text, 600);
                format!("{citation}{}\n", screen.indent(&screen.paint(FAINT, &text), "  "))
            }
        }
    }
}
