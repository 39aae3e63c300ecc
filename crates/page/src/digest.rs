//! `page digest`: what was said in a session, rendered.

use rutter_context::{Cx, Error, Op, Read};
use rutter_core::reference::{Part, Reference, Root};
use rutter_evidence::{Excerpt, show};
use rutter_sessions::archive;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::data::Data;
use crate::html;
use crate::html::Target;

/// Render a session's digest
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Digest {
    /// The session's id
    id: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Rendered {
    parts: Vec<File>,
}

/// One of a digest's files, whose lines a search hit counts.
#[derive(Serialize, JsonSchema)]
struct File {
    path: String,
    html: String,
}

impl Op for Digest {
    const NAME: &'static str = "page digest";
    type Access = Read;
    type Reply = Data<Rendered>;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Self::Reply, Error> {
        let whole = Reference { root: Root::Session, path: self.id, part: Part::Whole, pin: None };
        let render = |Excerpt { path, text, .. }| {
            let start = text.len() - archive::body_of(&text).len();
            File { path, html: html::render(&text, start, &|_| Target::Missing) }
        };
        Ok(Data(Rendered { parts: show::excerpts(cx, &whole)?.into_iter().map(render).collect() }))
    }
}
