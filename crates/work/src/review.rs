//! `work review`: the order that asks for a second opinion on a proposal or a note.

use rutter_context::{Cause, Cx, Error, Op, Publish, Reply, Screen, View};
use rutter_core::finding::Code;
use rutter_core::text::count;
use rutter_core::{hash, secrets};
use rutter_gate::{Gate, Outcome, Proposal, inbox, notes, pages_of};
use rutter_records::{
    CRITERIA, ID_LENGTH, Order, OrderKind, Record, Remark, ReviewState, criteria_hash, hash_of,
    record_file, withdraw_reviews,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::occurs;
use crate::packet::{Packet, Span};
use crate::submission::{Submission, Submitted, shaped};

const RULES: &str = r#"Write one JSON object:

```json
{"verdict": "rework", "findings": [{"page": "the page's path", "criterion": "gaps", "quote": "exact words", "message": "What is wrong, and what would mend it"}]}
```

`verdict` is pass or rework, and rework needs at least one finding. `quote` is optional, and must occur in the page."#;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
struct Opinion {
    /// `pass` or `rework`.
    verdict: String,
    findings: Vec<Remark>,
}

/// Open a work order for a second opinion on a proposal or a note
///
/// It is best answered by a fresh agent. While a verdict of rework stands, `accept` refuses.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Review {
    /// A proposal's id, or a note's path or name
    target: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Opened {
    /// The work order's id.
    id: String,
}

/// The pages of a proposal, or a note: each path with its text.
fn material(view: &View, target: &str) -> Vec<(String, String)> {
    match Proposal::waiting(view).into_iter().find(|one| one.id == target) {
        Some(one) => pages_of(view, &one).map(|(page, text)| (page.into(), text.into())).collect(),
        None => Vec::from_iter(view.note(target).map(|one| (target.to_owned(), one.text.clone()))),
    }
}

fn version(view: &View, pages: &[(String, String)]) -> String {
    let hashes = pages.iter().map(|(page, text)| format!("{page}{}", hash_of(text)));
    hash::pin(&hashes.chain([criteria_hash(view)]).collect::<String>())
}

impl Op for Review {
    const NAME: &'static str = "work review";
    type Access = Publish;
    type Reply = Opened;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Opened, Error> {
        let vault = cx.writable_vault()?;
        let (gate, mut view) = Gate::begin(cx, &vault)?;
        let items = inbox::Items::of(&view);
        let proposal = items.proposal(&self.target).ok();
        let (source, title, project) = match proposal {
            Some(Proposal { id, title, project, .. }) => {
                (id.clone(), format!("the proposal {id}: {title}"), project.clone())
            }
            None => {
                let file = notes::find(cx, &view, &self.target)?;
                let project = view.note(&file).and_then(|one| one.note.frontmatter.text("project"));
                (file.clone(), file, project)
            }
        };
        let pages = material(&view, &source);
        if pages.is_empty() {
            return Err(Error::usage(format!("{title} has no page to review")));
        }
        let version = version(&view, &pages);
        let order = Order {
            id: hash::short(version.as_bytes(), ID_LENGTH),
            kind: OrderKind::Review,
            title: format!("Review {title}"),
            created: format!("{:.0}", cx.now()),
            private: pages.iter().any(|(page, _)| view.is_private(page)),
            // A mined proposal must not sync before it is accepted, so neither may its review.
            on_device: proposal.is_some_and(|proposal| vault.is_private(&proposal.path)),
            project,
            source,
            version,
            ..Order::default()
        };
        withdraw_reviews(&mut view, &order.source)?;
        view.store(&order.file(&vault), &order)?;
        gate.record(&view, "Ask for a review")?;
        Ok(Opened { id: order.id })
    }
}

impl Reply for Opened {
    fn render(&self, _: &Screen) -> String {
        format!(
            "Opened the work order {0}. Next, best for a fresh agent: rutter work show {0}\n",
            self.id
        )
    }
}

fn current_material(view: &View, order: &Order) -> Result<Vec<(String, String)>, Error> {
    Some(material(view, &order.source))
        .filter(|pages| version(view, pages) == order.version)
        .ok_or_else(|| {
            Cause::Conflict
                .error("the text or the criteria have changed since this order was made")
                .hint(format!("`rutter work review {}` makes a new one", order.source))
        })
}

pub fn packet(view: &View, order: &Order) -> Result<Packet, Error> {
    let span = |((page, text), number): ((String, String), usize)| Span {
        id: format!("p{number}"),
        reference: page,
        text: secrets::redact(&text),
    };
    let spans = current_material(view, order)?.into_iter().zip(1..).map(span).collect();
    Ok(Packet::of::<Opinion>(CRITERIA, RULES, spans))
}

pub fn submit(submission: Submission<'_>, result: Value) -> Result<Submitted, Error> {
    let Submission { cx, gate, mut view, order, dry_run } = submission;
    let pages = current_material(&view, order)?;
    let (opinion, mut faults) = shaped::<Opinion>(result);
    let Some(opinion) = opinion else { return Ok(Submitted::refused(faults)) };
    let is_rework = opinion.verdict == "rework";
    let is_known = is_rework || opinion.verdict == "pass";
    faults.require(is_known, Code::FIELD_INVALID, "verdict", "it must be pass or rework");
    if is_rework && opinion.findings.is_empty() {
        faults.add(Code::FIELD_MISSING, "findings", "a verdict of rework needs a finding");
    }
    for (index, remark) in opinion.findings.iter().enumerate() {
        let at = &format!("findings[{index}]");
        match pages.iter().find(|(page, _)| *page == remark.page) {
            None => {
                faults.add(Code::PAGE_UNKNOWN, at, "`page` must be the path of a page under review")
            }
            Some((_, text)) if remark.quote.as_ref().is_some_and(|quote| !occurs(quote, text)) => {
                faults.add(Code::QUOTATION_FALSE, at, "the quote does not occur in that page")
            }
            Some(_) => {}
        }
        if remark.criterion.trim().is_empty() || remark.message.trim().is_empty() {
            faults.add(Code::FIELD_MISSING, at, "`criterion` and `message` are required");
        }
    }
    if !faults.is_empty() {
        return Ok(Submitted::refused(faults));
    }
    for (page, text) in &pages {
        let redacted = |remark: &Remark| Remark {
            message: secrets::redact(&remark.message).to_string(),
            quote: remark.quote.as_deref().map(|quote| secrets::redact(quote).to_string()),
            ..remark.clone()
        };
        let findings: Vec<Remark> =
            opinion.findings.iter().filter(|remark| remark.page == *page).map(redacted).collect();
        let verdict =
            if is_rework && !findings.is_empty() { ReviewState::Rework } else { ReviewState::Pass };
        let record = Record {
            path: page.clone(),
            text: hash_of(text),
            criteria: criteria_hash(&view),
            verdict,
            findings,
            actor: cx.actor().into(),
            time: format!("{:.0}", cx.now()),
        };
        let private = order.on_device || view.is_private(page);
        view.remove(&record_file(&view, page, !private))?;
        view.store(&record_file(&view, page, private), &record)?;
    }
    view.remove(&order.file(&view.vault))?;
    let outcome = if dry_run {
        Outcome { dry_run, ..Outcome::of(&view) }
    } else {
        gate.record(&view, "Record a review")?
    };
    let pages = count(pages.len(), "page");
    let headline = format!("Recorded the verdict {} on {pages}:", opinion.verdict);
    Ok(Submitted { outcome: outcome.headed(headline), faults })
}
