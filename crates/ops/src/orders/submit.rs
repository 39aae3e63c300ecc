//! `work submit`: checks an order's result, and proposes it or lists every fault.

use std::io::{IsTerminal, Read};
use std::path::PathBuf;

use rutter_context::{Cause, Context, Cx, Error, Op, Publish};
use rutter_core::decode::decode;
use rutter_core::finding::Code;
use rutter_gate::Gate;
use rutter_learn::{batch, lesson, questions, relate};
use rutter_records::{Order, OrderKind};
use rutter_upkeep::consolidate::{judgment, pages};
use rutter_upkeep::mine::distil;
use rutter_upkeep::rethink::triage;
use rutter_work::{Faults, Submission, Submitted, review};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

const LARGEST_RESULT: u64 = 16 << 20;

/// Answer a work order
///
/// A result that passes becomes a proposal. One that does not is refused with all its faults, and
/// nothing is written.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Submit {
    /// The order's id
    id: String,
    /// The result, as JSON [default: standard input]
    file: Option<PathBuf>,
    /// The result itself, in place of a file
    #[arg(long, value_name = "JSON", conflicts_with = "file")]
    #[schemars(with = "Option<Map<String, Value>>")]
    result: Option<Value>,
    /// Only check it, and show what it would write
    #[arg(long)]
    dry_run: bool,
}

impl Op for Submit {
    const NAME: &'static str = "work submit";
    type Access = Publish;
    type Reply = Submitted;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Submitted, Error> {
        let vault = cx.writable_vault()?;
        let result = match self.result {
            Some(result) => result,
            None => read(cx, self.file.filter(|file| file.as_os_str() != "-"))?.into(),
        };
        let (gate, view) = Gate::begin(cx, &vault)?;
        let order = &Order::find(&view, &self.id)?;
        answer(Submission { cx, gate: &gate, view, order, dry_run: self.dry_run }, result)
    }
}

/// Checks a result, which is a JSON object or a text that holds one.
/// Whatever a result brings about is written in one plan, with the closing of its order.
pub(crate) fn answer(submission: Submission<'_>, result: Value) -> Result<Submitted, Error> {
    use OrderKind::*;
    let result = match result.as_str().map(parse) {
        None => result,
        Some(Ok(parsed)) => parsed,
        Some(Err(error)) => {
            let mut faults = Faults::default();
            faults.add(Code::JSON_INVALID, "result", format!("it is not JSON: {error}"));
            return Ok(Submitted::refused(faults));
        }
    };
    let submit = match submission.order.kind {
        Learn => lesson::submit,
        Review => review::submit,
        Extract | Create | Enrich | Reflect | Reweave | Verify | Link => batch::submit,
        Distil => distil::submit,
        Consolidate => pages::submit,
        Compare | Synthesise => judgment::submit,
        Relate => relate::submit,
        Questions => questions::submit,
        Triage => triage::submit,
    };
    // The faults go back to the model, and so may name no more than its packet could.
    let audience = submission.order.audience(&submission.view.vault);
    submit(Submission { view: submission.view.for_audience(audience), ..submission }, result)
}

fn read(cx: &Context<'_>, file: Option<PathBuf>) -> Result<String, Error> {
    let mut bytes = Vec::new();
    match &file {
        None if std::io::stdin().is_terminal() => {
            return Err(Error::usage("give the result's file, or pipe it in"));
        }
        None => std::io::stdin().take(LARGEST_RESULT + 1).read_to_end(&mut bytes),
        Some(file) => std::fs::File::open(cx.environment.absolute(file))
            .and_then(|file| file.take(LARGEST_RESULT + 1).read_to_end(&mut bytes)),
    }
    .map_err(|error| {
        Cause::Io.error(format!(
            "cannot read {}: {error}",
            file.unwrap_or("the result".into()).display()
        ))
    })?;
    if bytes.len() as u64 > LARGEST_RESULT {
        return Err(Error::usage(format!(
            "a result may have {} MiB at most",
            LARGEST_RESULT >> 20
        )));
    }
    decode(&bytes).map_err(|error| Error::usage(format!("cannot read the result: {error}")))
}

/// Models often put JSON in a code fence, or say something around it.
fn parse(text: &str) -> serde_json::Result<Value> {
    let object_in = |text: &str| {
        let braces = text.find('{').zip(text.rfind('}'));
        serde_json::from_str(braces.and_then(|(start, end)| text.get(start..=end)).unwrap_or(text))
    };
    // A model's thinking may hold braces, and a result may quote the tag that ends the thinking.
    let after_thinking = text.split_once("</think>").map_or(text, |(_, rest)| rest);
    object_in(text).or_else(|_| object_in(after_thinking))
}
