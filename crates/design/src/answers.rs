//! Reads the answers from which a vault's design is derived.

use std::io::Read;
use std::path::Path;

use rutter_context::{Context, Error};
use rutter_core::decode::decode;
use rutter_derive::Answers;

const LARGEST_ANSWERS: u64 = 1 << 20;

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
    source.take(LARGEST_ANSWERS + 1).read_to_end(&mut bytes).map_err(|error| cannot(&error))?;
    if bytes.len() as u64 > LARGEST_ANSWERS {
        return Err(cannot(&"it is larger than 1 MiB"));
    }
    Answers::parse(&decode(&bytes).map_err(|error| cannot(&error))?).map_err(|error| {
        let error = Error::from(error);
        Error { message: cannot(&error.message).message, ..error }
    })
}
