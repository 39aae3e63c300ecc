//! `page text`: a commit, or a document of the repository, as plain text.

use rutter_context::{Cause, Cx, Error, Op, Read};
use rutter_core::path;
use rutter_core::reference::{Part, Reference, Root};
use rutter_evidence::show::commit;
use rutter_evidence::{Excerpt, show};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::data::Data;
use crate::standpoint;

/// Give the whole of a commit or a document that a search has found
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Text {
    /// As `search` gives it
    #[serde(rename = "ref")]
    reference: String,
    /// The session in whose repository a commit is sought
    session: Option<String>,
}

impl Op for Text {
    const NAME: &'static str = "page text";
    type Access = Read;
    type Reply = Data<Excerpt>;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Self::Reply, Error> {
        if let Some(hash) = commit::hash_in(&self.reference) {
            let there =
                |_| standpoint::as_in(cx, self.session.as_deref(), |cx| commit::excerpt(cx, hash));
            return commit::excerpt(cx, hash).or_else(there).map(Data);
        }
        let whole = Reference { part: Part::Whole, pin: None, ..show::parse(&self.reference)? };
        // The page is given no source code.
        let refused = || {
            Cause::PathRefused
                .error("this is neither a commit nor a repository's document")
                .hint("`rutter show` prints it")
        };
        if !matches!(whole.root, Root::Repo(_)) {
            return Err(refused());
        }
        let found = show::excerpts(cx, &whole)?.pop();
        found.filter(|found| path::is_markdown(&found.path)).map(Data).ok_or_else(refused)
    }
}
