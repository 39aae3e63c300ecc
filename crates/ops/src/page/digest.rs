//! `page digest`: what was said in a session, rendered.

use rutter_core::reference::{Part, Reference, Root};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Data;
use super::html::{self, Target};
use crate::context::{Cx, Read};
use crate::operation::Op;
use crate::{Error, archive, show};

/// Render a session's digest
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Digest {
    /// The session's id
    id: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Rendered {
    html: String,
}

impl Op for Digest {
    const NAME: &'static str = "page digest";
    type Access = Read;
    type Reply = Data<Rendered>;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Self::Reply, Error> {
        let whole = Reference { root: Root::Session, path: self.id, part: Part::Whole, pin: None };
        let render = |piece: &show::Excerpt| {
            html::render(archive::body_of(&piece.text), 0, &|_| Target::Missing)
        };
        Ok(Data(Rendered { html: show::excerpts(cx, &whole)?.iter().map(render).collect() }))
    }
}
