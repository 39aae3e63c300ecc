//! `page proposal` and `page edit`: a proposal's files beside their evidence, and a person's
//! changes to them.

use rutter_context::{Content, Cx, Error, Op, ParsedNote, Publish, Read, View};
use rutter_core::path;
use rutter_gate::{Gate, Inspection, Outcome, ProposalKind, inbox};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::citations::{CitationRenderer, Cited};
use crate::data::Data;
use crate::rendering::{Rendered, Renderer};
use crate::{revision, standpoint};

/// Render the files that a proposal would write, and what they cite
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Preview {
    /// The proposal's id
    id: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Previewed {
    hash: String,
    files: Vec<File>,
}

#[derive(Serialize, JsonSchema)]
struct File {
    path: String,
    /// Its whole new text.
    text: String,
    /// Only for Markdown.
    rendered: Option<Rendered>,
    citations: Vec<Cited>,
    /// The note by which the proposal supersedes this one, as it would be.
    successor: Option<Successor>,
}

#[derive(Serialize, JsonSchema)]
struct Successor {
    #[serde(rename = "ref")]
    reference: String,
    rendered: Rendered,
}

impl Op for Preview {
    const NAME: &'static str = "page proposal";
    type Access = Read;
    type Reply = Data<Previewed>;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Self::Reply, Error> {
        let mut view = View::open(cx, &inbox::vault_of(cx, &self.id)?)?;
        let proposal = inbox::find(&view, &self.id)?.1?;
        // Staged so that links between its own files resolve. `inbox` tells why that fails.
        if proposal.stage(&mut view).is_err() {
            view = view.afresh()?;
        }
        let root = standpoint::root_of(cx, &view.vault);
        let (renderer, cited) =
            (Renderer::new(&view, root.clone()), CitationRenderer::new(cx, &view, root.clone()));
        let successor = |file: &str, parsed: &ParsedNote| {
            let before = view.change_of(file)?.old_text()?;
            let is_news = !ParsedNote::of(file, before).note.is_superseded();
            let other = renderer.successor(file, parsed).filter(|_| is_news)?;
            let rendered = renderer.file(other, view.note(other)?);
            Some(Successor { reference: format!("{root}{other}"), rendered })
        };
        let files = proposal.shown_files(&view).filter_map(|file| {
            let parsed = ParsedNote::of(&file.path, file.text.clone()?);
            Some(File {
                path: file.path.clone(),
                rendered: path::is_markdown(&file.path).then(|| renderer.file(&file.path, &parsed)),
                citations: cited.citations(&file.path, &parsed),
                successor: successor(&file.path, &parsed),
                text: parsed.text,
            })
        });
        Ok(Data(Previewed { hash: proposal.hash(), files: files.collect() }))
    }
}

/// Change the text that a proposal would write to one file
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Edit {
    /// The proposal's id
    id: String,
    /// Its hash when it was shown
    seen: String,
    /// One of the files that it writes
    path: String,
    /// That file's whole new text
    text: String,
}

impl Op for Edit {
    const NAME: &'static str = "page edit";
    type Access = Publish;
    type Reply = Outcome;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Outcome, Error> {
        let vault = inbox::vault_of(cx, &self.id)?;
        let (gate, mut inbox) = Gate::begin(cx, &vault)?;
        let mut proposal = inbox::find(&inbox, &self.id)?.1?;
        proposal.require_hash(Some(&self.seen))?;
        revision::revise(&inbox, &mut proposal, &self.path, self.text.clone())?;
        let stored =
            if proposal.kind == ProposalKind::Capture { self.text } else { proposal.to_text() };
        // The inbox syncs, so it gets nothing that the gate would refuse, such as a secret.
        let mut trial = inbox.afresh()?;
        if proposal.kind == ProposalKind::Capture {
            trial.put(&proposal.path, stored.clone())?;
        }
        proposal.stage(&mut trial)?;
        let notices = Inspection::of(cx, &trial, proposal.kind)?.passed()?;
        inbox.change(&proposal.path, Content::Text(stored))?;
        let outcome = gate.record(&inbox, &format!("Edit {}", proposal.id))?;
        Ok(Outcome { id: Some(proposal.id), notices, ..outcome })
    }
}
