//! `page note`: one note, rendered, with the state of its evidence.

use rutter_context::{Cause, Cx, Error, Op, ParsedNote, Read, View};
use rutter_core::reference::{Part, Reference, Root};
use rutter_core::text::Lines;
use rutter_evidence::{Shown, show};
use rutter_vault::Vault;
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::citations::{CitationRenderer, Cited};
use crate::data::Data;
use crate::rendering::{Rendered, Renderer};
use crate::standpoint;

/// Render a note of a vault or a collection
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Open {
    /// As `show` takes it
    #[serde(rename = "ref")]
    reference: String,
    /// The page only looks for changes, so the evidence does not count as shown
    #[serde(default)]
    peek: bool,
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
    /// For the requests that change it.
    hash: String,
    /// It lies in a vault that the page may change.
    writable: bool,
    /// It is a task, open or not.
    is_task: bool,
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
        let successor = renderer.successor(&path, &parsed).map(|file| format!("{root}{file}"));
        let citations = CitationRenderer::new(cx, &view, root.clone()).citations(&path, &parsed);
        let changes = citations.iter().filter_map(|cited| cited.change.as_ref());
        if !self.peek {
            Shown::record(cx, &view.vault, changes.map(|(old, new)| (&*path, &**old, &**new)));
        }
        let is_it = |vault: &Vault| standpoint::root_of(cx, vault) == root;
        Ok(Data(Opened {
            reference: format!("{root}{path}"),
            rendered: renderer.file(&path, &parsed),
            lines: lines.map(|span| [span.start, span.end]),
            citations,
            hash: parsed.hash(),
            writable: cx.deciding_vaults().is_ok_and(|all| all.iter().any(is_it)),
            is_task: view.vault.is_in(Role::Tasks, &path)
                || parsed
                    .note
                    .frontmatter
                    .word("type")
                    .is_some_and(|it| it == "task" || it == "reminder"),
            private: view.is_private(&path),
            superseded: parsed.note.is_superseded(),
            successor,
            path,
        }))
    }
}
