//! What the commands that talk with a person share.

use std::io::{self, BufRead};

use rutter_ops::{Answer, Cause, Environment, Error};
use serde_json::Value;

use crate::output;

pub fn call(environment: &Environment, name: &str, request: Value) -> Result<Answer, Error> {
    let operation = rutter_ops::operation(name).ok_or_else(|| Cause::Internal.error(name))?;
    (operation.run_json)(environment, request, &output::screen())
}

/// `None` at the end of input.
pub fn ask(question: &str) -> Result<Option<String>, Error> {
    output::print(question)?;
    let line = io::stdin().lock().lines().next().transpose();
    Ok(line.map_err(|error| Cause::Io.error(error))?.map(|line| line.trim().to_owned()))
}

pub fn report(error: &Error) {
    output::error(error, false);
}
