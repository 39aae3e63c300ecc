//! A vault's own design: the manifest that records it, what it says of new notes, and its evolution.

mod advice;
mod commands;
mod describe;
mod filing;
mod manifest;
mod measure;
mod reshape;
mod why;

use std::io::Read;
use std::path::Path;

pub(crate) use advice::Evolve;
pub(crate) use commands::{AddDomain, Reseed, Set, Upgrade};
pub(crate) use describe::describe;
pub(crate) use filing::{Filing, file_new_notes};
pub(crate) use manifest::{Manifest, is_generated_path};
pub(crate) use reshape::{is_behind, strays};
use rutter_core::decode::decode;
use rutter_derive::Answers;
pub(crate) use why::Why;

use crate::Error;
use crate::context::Context;

const LARGEST_ANSWERS: u64 = 1 << 20;

impl From<rutter_derive::Error> for Error {
    fn from(error: rutter_derive::Error) -> Self {
        match error {
            rutter_derive::Error::Invalid { reason, remedy } => Self::usage(reason).hint(remedy),
            rutter_derive::Error::Refused { reason, remedy } => {
                Self::refused("constraint", reason).hint(remedy)
            }
        }
    }
}

/// From a file, or for `-` from standard input.
pub(crate) fn read_answers(cx: &Context<'_>, file: &Path) -> Result<Answers, Error> {
    let cannot = |reason: &dyn std::fmt::Display| {
        Error::usage(format!("cannot read {}: {reason}", file.display()))
    };
    let source: Box<dyn Read> = match file.to_str() {
        Some("-") => Box::new(std::io::stdin()),
        _ => Box::new(
            std::fs::File::open(cx.environment.absolute(file)).map_err(|error| cannot(&error))?,
        ),
    };
    let mut bytes = Vec::new();
    if source.take(LARGEST_ANSWERS + 1).read_to_end(&mut bytes).map_err(|error| cannot(&error))?
        as u64
        > LARGEST_ANSWERS
    {
        return Err(cannot(&"it is larger than 1 MiB"));
    }
    Answers::parse(&decode(&bytes).map_err(|error| cannot(&error))?).map_err(|error| {
        let error = Error::from(error);
        Error { message: cannot(&error.message).message, ..error }
    })
}
