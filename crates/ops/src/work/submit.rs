//! `work submit`: checks an order's result, and proposes it or lists every fault.

use std::io::{IsTerminal, Read};
use std::path::PathBuf;

use rutter_core::decode::decode;
use rutter_core::text::{count, one_line, printable, truncate};
use rutter_vault::write::Door;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::order::{self, Order};
use super::review;
use super::verify::Fault;
use crate::context::{Context, Cx, PATIENCE, Publish};
use crate::gate::{self, Inspection, Intent, Kind, Outcome};
use crate::operation::{Op, Reply};
use crate::screen::BAD;
use crate::view::View;
use crate::{Error, Exit, Screen};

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

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Submitted {
    #[serde(flatten)]
    pub outcome: Outcome,
    /// Empty unless the result was refused.
    pub faults: Vec<Fault>,
}

impl Submitted {
    pub fn refused(faults: Vec<Fault>) -> Self {
        Self { faults, ..Self::default() }
    }
}

/// An order that is being answered, under the vault's lock. Each kind's `submit` takes one.
pub(crate) struct Submission<'a> {
    pub cx: &'a Context<'a>,
    pub door: &'a Door<'a>,
    pub view: View,
    pub order: &'a Order,
    pub dry_run: bool,
}

impl Submission<'_> {
    /// Proposes the view's changes and closes the order in one plan, unless there are `faults`.
    pub fn propose(self, faults: Vec<Fault>, mut intent: Intent) -> Result<Submitted, Error> {
        if !faults.is_empty() {
            return Ok(Submitted::refused(faults));
        }
        intent.records.push((self.order.file(&self.view.vault), None));
        intent.project = intent.project.or_else(|| self.order.project.clone());
        intent.dry_run = self.dry_run;
        Ok(Submitted { outcome: gate::propose(self.cx, self.door, self.view, intent)?, faults })
    }
}

/// What the gate would refuse in `view`, as faults of a result.
pub(crate) fn gate_faults(cx: &Context<'_>, view: &View, kind: Kind) -> Result<Vec<Fault>, Error> {
    let found = Inspection::of(cx, view, kind)?.faults.into_iter();
    Ok(found
        .map(|finding| {
            Fault::new(
                finding.code,
                &finding.path,
                format!("{}; {}", finding.message, finding.remedy),
            )
        })
        .collect())
}

impl Op for Submit {
    const NAME: &'static str = "work submit";
    type Access = Publish;
    type Reply = Submitted;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Submitted, Error> {
        let vault = cx.vault_of_ours()?;
        let result = match self.result {
            Some(Value::String(text)) => parse(&text),
            Some(value) => Ok(value),
            None => parse(&read(cx, self.file.filter(|file| file.as_os_str() != "-"))?),
        };
        let (door, view) = (cx.door(&vault, PATIENCE)?, View::open(&vault)?);
        let order = Order::find(cx, &view, &self.id)?;
        match result {
            Ok(result) => answer(
                Submission { cx, door: &door, view, order: &order, dry_run: self.dry_run },
                result,
            ),
            Err(fault) => Ok(Submitted::refused(vec![fault])),
        }
    }
}

/// Whatever a result brings about is written in one plan, with the closing of its order.
pub(super) fn answer(submission: Submission<'_>, result: Value) -> Result<Submitted, Error> {
    use order::Kind::*;
    let submit = match submission.order.kind {
        Learn => super::lesson::submit,
        Review => review::submit,
        Extract | Create | Enrich | Reflect | Reweave | Verify | Link => super::batch::submit,
        Distil => crate::mine::distil::submit,
        Consolidate => crate::upkeep::pages::submit,
        Compare | Synthesise => crate::upkeep::judgment::submit,
        Relate => super::relate::submit,
        Triage => crate::upkeep::triage::submit,
    };
    submit(submission, result)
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
        Error::failure(
            "io",
            format!("cannot read {}: {error}", file.unwrap_or("the result".into()).display()),
        )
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
pub(super) fn parse(text: &str) -> Result<Value, Fault> {
    let object_in = |text: &str| {
        let braces = text.find('{').zip(text.rfind('}'));
        serde_json::from_str(braces.and_then(|(start, end)| text.get(start..=end)).unwrap_or(text))
    };
    // A model's thinking may hold braces, and a result may quote the tag that ends the thinking.
    let after_thinking = text.split_once("</think>").map_or(text, |(_, rest)| rest);
    object_in(text).or_else(|_| object_in(after_thinking)).map_err(|error| Fault {
        code: "json-invalid",
        at: "result".into(),
        message: format!("it is not JSON: {error}"),
    })
}

/// The result, if its types are right, and every way in which it differs from the schema.
pub(crate) fn shaped<T: DeserializeOwned + JsonSchema>(
    mut result: Value,
) -> (Option<T>, Vec<Fault>) {
    drop_nulls(&mut result);
    let schema = schemars::schema_for!(T).to_value();
    let fault = |error: jsonschema::ValidationError<'_>| {
        let pointer = error.instance_path().to_string();
        let step = |step: &str| {
            if step.parse::<usize>().is_ok() { format!("[{step}]") } else { format!(".{step}") }
        };
        let at: String = pointer.split('/').skip(1).map(step).collect();
        let message = truncate(&one_line(&error.masked_with("it").to_string()), 200).into_owned();
        Fault {
            code: "field-invalid",
            at: at.strip_prefix('.').unwrap_or("result").into(),
            message,
        }
    };
    let mut faults: Vec<Fault> = jsonschema::validator_for(&schema)
        .map(|validator| validator.iter_errors(&result).map(fault).collect())
        .unwrap_or_default();
    let typed = serde_json::from_value(result);
    // Without a fault, the refusal would read as a success.
    if let (Err(error), true) = (&typed, faults.is_empty()) {
        faults.push(Fault::new("field-invalid", "result", error.to_string()));
    }
    (typed.ok(), faults)
}

/// Models write null for a field that they mean to leave out.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

impl Reply for Submitted {
    fn render(&self, screen: &Screen) -> String {
        if self.faults.is_empty() {
            return self.outcome.render(screen);
        }
        let line = |fault: &Fault| {
            format!(
                "{}: {} {}\n",
                printable(&fault.at),
                screen.paint(BAD, &format!("[{}]", fault.code)),
                printable(&fault.message)
            )
        };
        let foot = format!(
            "Refused for {}; nothing was written. Mend them all, and submit the whole result again.\n",
            count(self.faults.len(), "fault")
        );
        self.faults.iter().map(line).chain([foot]).collect()
    }

    fn notices(&self) -> Vec<String> {
        self.outcome.notices()
    }

    fn exit(&self) -> Exit {
        if self.faults.is_empty() { Exit::Done } else { Exit::Objection }
    }
}
