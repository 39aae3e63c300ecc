//! What every kind of order needs to check a result and propose it.

use rutter_context::{BAD, Context, Error, Exit, Reply, Screen, View};
use rutter_core::text::{count, one_line, printable, truncate};
use rutter_gate::{Gate, Inspection, Intent, Outcome, ProposalKind};
use rutter_records::Order;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::fault::Fault;

#[derive(Default, Serialize, JsonSchema)]
pub struct Submitted {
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
pub struct Submission<'a> {
    pub cx: &'a Context<'a>,
    pub gate: &'a Gate<'a>,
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
        Ok(Submitted { outcome: self.gate.propose(self.view, intent)?, faults })
    }
}

/// What the gate would refuse in `view`, as faults of a result.
pub fn gate_faults(cx: &Context<'_>, view: &View, kind: ProposalKind) -> Result<Vec<Fault>, Error> {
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

/// The result, if its types are right, and every way in which it differs from the schema.
pub fn shaped<T: DeserializeOwned + JsonSchema>(mut result: Value) -> (Option<T>, Vec<Fault>) {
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
