//! `page note`: one note, rendered, with the state of its evidence.

use rutter_context::{Cause, Cx, Error, Op, ParsedNote, Read, View};
use rutter_core::note::Link;
use rutter_core::reference::{Part, Reference, Root};
use rutter_core::text::Lines;
use rutter_evidence::{Shown, show};
use rutter_vault::Vault;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::citations::{CitationRenderer, Cited};
use crate::data::Data;
use crate::html::Target;
use crate::rendering::{Rendered, Renderer};

/// Render a note of a vault or a collection
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Open {
    /// As `show` takes it
    #[serde(rename = "ref")]
    reference: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Opened {
    /// The reference of the whole note.
    #[serde(rename = "ref")]
    reference: String,
    path: String,
    #[serde(flatten)]
    rendered: Rendered,
    /// The first and last line that the reference names, if it names a part that the note has.
    lines: Option<[u32; 2]>,
    citations: Vec<Cited>,
    private: bool,
    superseded: bool,
    /// A reference to the note that replaces it.
    successor: Option<String>,
}

impl Op for Open {
    const NAME: &'static str = "page note";
    type Access = Read;
    type Reply = Data<Opened>;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Self::Reply, Error> {
        let Reference { root, path, part, .. } = show::parse(self.reference.trim())?;
        if matches!(root, Root::Repo(_) | Root::Session) {
            return Err(Cause::PathRefused
                .error("this is not a note of a vault")
                .hint("`rutter show` prints it"));
        }
        let whole = Reference { root: root.clone(), path, part: Part::Whole, pin: None };
        let Ok([found]) = <[_; 1]>::try_from(show::excerpts(cx, &whole)?) else {
            return Err(Error::usage("name one note"));
        };
        let view = View::open(cx, &Vault::open(found.root.as_ref())?)?;
        let path = found.path;
        let text = view.text(&path).filter(|_| !rutter_core::path::is_pdf(&path));
        let parsed = ParsedNote::of(&path, text.unwrap_or(found.text));
        let named = Reference { path: path.clone(), part, ..whole };
        let lines = (named.part != Part::Whole)
            .then(|| show::span_of(&named, &parsed.text, &Lines::new(&parsed.text)).ok())
            .flatten();
        let renderer = Renderer::new(&view, root.clone());
        let successor = parsed.note.successor(&parsed.text).and_then(|name| {
            match renderer.target(&path, &Link::wiki(&name)) {
                Target::Reference(reference) => Some(reference),
                _ => None,
            }
        });
        let mut citations = CitationRenderer::new(cx, &view).citations(&path, &parsed);
        let changes = citations.iter().filter_map(|cited| cited.change.as_ref());
        Shown::record(cx, &view.vault, changes.map(|(old, new)| (&*path, &**old, &**new)));
        for cited in &mut citations {
            if Reference::of_file(&cited.reference).root == Root::ThisVault {
                cited.reference.insert_str(0, &root.to_string());
            }
        }
        Ok(Data(Opened {
            reference: format!("{root}{path}"),
            rendered: renderer.file(&path, &parsed),
            lines: lines.map(|span| [span.start, span.end]),
            citations,
            private: view.is_private(&path),
            superseded: parsed.note.is_superseded(),
            successor,
            path,
        }))
    }
}
