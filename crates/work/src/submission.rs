//! What every kind of order needs to check a result and propose it.

use rutter_context::{BAD, Context, Error, Exit, Reply, Screen, View};
use rutter_core::finding::{Code, Finding};
use rutter_core::text::{count, one_line, printable, truncate};
use rutter_gate::{Gate, Inspection, Intent, Outcome, ProposalKind};
use rutter_records::Order;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::fault::{Fault, Faults};

/// What became of a result: the change that it made, or the faults for which it was refused.
#[derive(Default, Serialize, JsonSchema)]
pub struct Submitted {
    #[serde(flatten)]
    pub outcome: Outcome,
    /// Empty unless the result was refused.
    #[schemars(with = "Vec<Fault>")]
    pub faults: Faults,
}

impl Submitted {
    pub fn refused(faults: Faults) -> Self {
        Self { faults, ..Self::default() }
    }
}

/// An order that is being answered, under the vault's lock. Each kind's `submit` takes one.
pub struct Submission<'a> {
    pub cx: &'a Context<'a>,
    pub gate: &'a Gate<'a>,
    pub view: View,
    pub order: &'a Order,
    pub dry_run: bool,
}

impl Submission<'_> {
    /// Proposes the view's changes and closes the order in one plan, unless there are `faults`.
    pub fn propose(self, faults: Faults, mut intent: Intent) -> Result<Submitted, Error> {
        if !faults.is_empty() {
            return Ok(Submitted::refused(faults));
        }
        intent.records.push((self.order.file(&self.view.vault), None));
        intent.project = intent.project.or_else(|| self.order.project.clone());
        intent.dry_run = self.dry_run;
        Ok(Submitted { outcome: self.gate.propose(self.view, intent)?, faults })
    }
}

impl Faults {
    /// Adds what the gate would refuse in `view`.
    pub fn inspect(
        &mut self,
        cx: &Context<'_>,
        view: &View,
        kind: ProposalKind,
    ) -> Result<(), Error> {
        for Finding { code, path, message, remedy, .. } in Inspection::of(cx, view, kind)?.faults {
            self.add(code, &path, format!("{message}; {remedy}"));
        }
        Ok(())
    }
}

/// The result, if its types are right, and every way in which it differs from the schema.
pub fn shaped<T: DeserializeOwned + JsonSchema>(mut result: Value) -> (Option<T>, Faults) {
    drop_nulls(&mut result);
    let schema = schemars::schema_for!(T).to_value();
    let (validator, mut faults) = (jsonschema::validator_for(&schema), Faults::default());
    for error in validator.iter().flat_map(|validator| validator.iter_errors(&result)) {
        let pointer = error.instance_path().to_string();
        let step = |step: &str| {
            if step.parse::<usize>().is_ok() { format!("[{step}]") } else { format!(".{step}") }
        };
        let at: String = pointer.split('/').skip(1).map(step).collect();
        let message = truncate(&one_line(&error.masked_with("it").to_string()), 200).into_owned();
        faults.add(Code::FIELD_INVALID, at.strip_prefix('.').unwrap_or("result"), message);
    }
    let typed = serde_json::from_value(result);
    // Without a fault, the refusal would read as a success.
    if let (Err(error), true) = (&typed, faults.is_empty()) {
        faults.add(Code::FIELD_INVALID, "result", error.to_string());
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
        let line = |Finding { code, path, message, .. }: &Finding| {
            let code = screen.paint(BAD, &format!("[{code}]"));
            format!("{}: {code} {}\n", printable(path), printable(message))
        };
        let foot = format!(
            "Refused for {}; nothing was written. Mend them all, and submit the whole result again.\n",
            count(self.faults.0.len(), "fault")
        );
        self.faults.0.iter().map(line).chain([foot]).collect()
    }

    fn notices(&self) -> Vec<String> {
        self.outcome.notices()
    }

    fn exit(&self) -> Exit {
        if self.faults.is_empty() { Exit::Done } else { Exit::Objection }
    }
}
