//! `mute`: keeps a turn, a commit, a note or a document from being recalled unasked.

use rutter_context::{Context, Cx, Error, Op, PLACE, Read, Reply, Screen};
use rutter_core::reference::{Part, Reference, Root};
use rutter_corpus::Source;
use rutter_evidence::show::{self, commit};
use rutter_sessions::Archive;
use rutter_sessions::archive::Subject;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Never recall this unasked again, or list what is muted
///
/// It holds on this device. A search still finds what is muted. A note or a document is muted whole.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Mute {
    /// A turn, a commit, a note or a document, as `rutter recall` prints it
    #[arg(value_name = "REF")]
    #[serde(rename = "ref")]
    reference: Option<String>,
    /// Let it be recalled again
    #[arg(long, requires = "reference")]
    undo: bool,
}

/// What is muted now.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Listed {
    /// References, oldest first.
    muted: Vec<String>,
}

impl Op for Mute {
    const NAME: &'static str = "mute";
    type Access = Read;
    type Reply = Listed;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Listed, Error> {
        let archive = Archive::of(cx)?;
        let listed = || {
            let is_open = |one: &Subject| {
                cx.home_reader().is_unrestricted() || resolve(cx, &one.reference).is_ok()
            };
            archive.muted().0.into_iter().filter(is_open)
        };
        if let Some(given) = self.reference.as_deref().map(str::trim) {
            rutter_gate::require_device_writer(cx)?;
            // What is gone can still be taken off the list.
            let known = listed().find(|one| self.undo && one.reference == given);
            archive.set_muted(known.map_or_else(|| resolve(cx, given), Ok)?, !self.undo)?;
        }
        Ok(Listed { muted: listed().map(|one| one.reference).collect() })
    }
}

fn resolve(cx: &Context<'_>, given: &str) -> Result<Subject, Error> {
    let of = |source: Source| Subject { reference: source.reference(), place: None };
    if let Some(hash) = commit::hash_in(given) {
        // Outside its repository a commit cannot be looked up, and the whole reference is needed.
        let hash = match commit::excerpt(cx, hash) {
            Err(_) if cx.home_reader().is_unrestricted() && hash.len() >= Source::SHORT_HASH => {
                hash.to_lowercase()
            }
            found => found?.path,
        };
        return Ok(of(Source::Commit { hash, author: String::new() }));
    }
    match show::parse(given)? {
        Reference { root: Root::Session, path, part: Part::Turn(number), .. } => {
            Ok(of(Source::Turn { session: Archive::of(cx)?.find(&path)?, number }))
        }
        Reference { root: Root::Session, .. } => {
            Err(Error::usage("name one turn of the session").hint("as in session:ID#turn=3"))
        }
        Reference { root, path, .. } => {
            let whole = Reference { root: root.clone(), path, part: Part::Whole, pin: None };
            let Ok([found]) = <[_; 1]>::try_from(show::excerpts(cx, &whole)?) else {
                return Err(Error::usage("name one note"));
            };
            // A document is the same in every checkout.
            let is_note = !matches!(root, Root::Repo(_));
            let reference = format!("{root}{}", found.path);
            Ok(Subject { reference, place: is_note.then_some((found.root, found.path)) })
        }
    }
}

impl Reply for Listed {
    fn render(&self, screen: &Screen) -> String {
        if self.muted.is_empty() {
            return "Nothing is muted.\n".into();
        }
        let lines = self.muted.iter().map(|reference| screen.line(PLACE, reference));
        format!("Never recalled unasked:\n{}", lines.collect::<String>())
    }
}
