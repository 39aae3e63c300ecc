//! One definition per operation. Its request type gives the command line, the help and the JSON
//! Schema; its reply type gives the JSON and the text.

use clap::{ArgMatches, Args, Command};
use schemars::{JsonSchema, Schema, schema_for};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::context::Cx;
use crate::environment::Environment;
use crate::error::{Cause, Error, Exit};
use crate::screen::{CAUTION, Screen};

/// A request that can be run. Resolve defaults and validate inside `run`, so that clap and serde
/// cannot disagree.
pub trait Op: Args + DeserializeOwned + JsonSchema {
    /// One word, or a group and a word.
    const NAME: &'static str;
    /// [`Read`](crate::context::Read) or [`Publish`](crate::context::Publish).
    type Access;
    type Reply: Reply;

    fn run(self, cx: &Cx<'_, Self::Access>) -> Result<Self::Reply, Error>;
}

/// What an operation gives back, which is shown as JSON or as text.
pub trait Reply: Serialize + JsonSchema + 'static {
    /// The reply as text, ending in a line break unless it is empty.
    fn render(&self, screen: &Screen) -> String;

    /// Remarks that are not the answer itself, such as why it is degraded.
    fn notices(&self) -> Vec<String> {
        Vec::new()
    }

    fn exit(&self) -> Exit {
        Exit::Done
    }
}

/// The notice of a list that `-n` has cut short by `more` items.
pub fn beyond_limit(more: usize) -> Option<String> {
    (more > 0).then(|| format!("{more} more; a larger -n lists them"))
}

/// For a list, which JSON may give as its one item.
pub fn one_or_many<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<String>, D::Error> {
    #[derive(serde::Deserialize)]
    #[serde(untagged, expecting = "a string, or a list of strings")]
    enum Given {
        One(String),
        Many(Vec<String>),
    }
    Ok(match serde::Deserialize::deserialize(deserializer)? {
        Given::One(item) => vec![item],
        Given::Many(items) => items,
    })
}

/// A reply, ready for any surface.
#[derive(Debug)]
pub struct Answer {
    pub json: Value,
    pub text: String,
    pub notices: Vec<String>,
    pub exit: Exit,
}

/// An operation with its types erased.
pub struct Operation {
    pub name: &'static str,
    /// Adds the operation's arguments and help to a command.
    pub describe: fn(Command) -> Command,
    pub run_arguments: fn(&Environment, &ArgMatches, &Screen) -> Result<Answer, Error>,
    pub run_json: fn(&Environment, Value, &Screen) -> Result<Answer, Error>,
    pub request_schema: fn() -> Schema,
    pub reply_schema: fn() -> Schema,
}

impl Operation {
    pub const fn of<O: Op>() -> Self {
        Self {
            name: O::NAME,
            describe: O::augment_args,
            run_arguments: |environment, matches, screen| {
                answer(O::from_arg_matches(matches).map_err(Error::usage)?, environment, screen)
            },
            run_json: |environment, request, screen| {
                let request: O = serde_json::from_value(request).map_err(Error::usage)?;
                answer(request, environment, screen)
            },
            request_schema: || schema_for!(O),
            reply_schema: || schema_for!(O::Reply),
        }
    }
}

fn answer<O: Op>(request: O, environment: &Environment, screen: &Screen) -> Result<Answer, Error> {
    let reply = request.run(&Cx::new(environment)?)?;
    let json = serde_json::to_value(&reply).map_err(|error| Cause::Internal.error(error))?;
    Ok(Answer { json, text: reply.render(screen), notices: reply.notices(), exit: reply.exit() })
}

/// A file that was left out, and why.
#[derive(Serialize, JsonSchema)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

impl Skipped {
    pub fn line(&self, screen: &Screen, verb: &str) -> String {
        screen.line(CAUTION, &format!("{verb} {}: {}", self.path, self.reason))
    }
}
