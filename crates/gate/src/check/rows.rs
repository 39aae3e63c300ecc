//! Facts without provenance, edges without ends, and names with two owners.

use std::collections::HashSet;

use rutter_context::ParsedNote;
use rutter_core::finding::{Code, Finding};
use rutter_core::row::{self, Kind as RowKind, Row};

use super::checker::Checker;

const ROW_FORMAT: u64 = 1;

impl Checker<'_> {
    pub(super) fn rows(&self, file: &str, parsed: &ParsedNote) -> Vec<Finding> {
        let (mut findings, mut ids) = (Vec::new(), HashSet::new());
        let invalid =
            |line, message| Code::ROW_INVALID.at(file, line, message, "correct the line".into());
        for parsed in row::parse(&parsed.text) {
            let row = match parsed {
                Ok(row) => row,
                Err((line, reason)) => {
                    findings.push(invalid(line, reason));
                    continue;
                }
            };
            let name = row.id().map_or("the row".into(), |id| format!("`{id}`"));
            if row.id().is_some_and(|id| !ids.insert(id.to_owned())) {
                findings.push(invalid(row.line, format!("{name} is the id of an earlier row too")));
            }
            let lacking = |what| invalid(row.line, format!("{name} lacks {what}"));
            findings.extend(lacks(&row).into_iter().map(lacking));
            if !row.is_retired() {
                findings.extend(self.unknown_entities(file, &row, &name));
                findings.extend(self.shared_names(file, &row));
            }
        }
        findings
    }

    fn unknown_entities(&self, file: &str, row: &Row, name: &str) -> Vec<Finding> {
        let fields = ["from", "to", "entity", "entities", "possibly_same_as"];
        let is_unknown = |id: &&str| {
            let entity = self.graph().entities.get(*id);
            entity.is_none_or(|entity| entity.private && !self.view.vault.is_private(file))
        };
        let unknown = fields.into_iter().flat_map(|field| row.list(field)).filter(is_unknown);
        let finding = |id| {
            let message = format!("{name} names `{id}`, and no entity has that id");
            let remedy = "define the entity, or correct the id";
            Code::ENTITY_UNKNOWN.at(file, row.line, message, remedy.into())
        };
        unknown.map(finding).collect()
    }

    /// Two entities may share a label while one says that it is possibly the other.
    fn shared_names(&self, file: &str, row: &Row) -> Vec<Finding> {
        let owner = row.text("entity").or(row.id()).and_then(|id| self.graph().entities.get(id));
        let Some(owner) = owner else { return Vec::new() };
        let label =
            row.label().filter(|_| row.fields.contains_key("format")).map(|label| (label, true));
        let names = row.list("aliases").into_iter().map(|alias| (alias, false)).chain(label);
        let shared = |(name, is_label): (&str, bool)| {
            let other = self.graph().called(name).find(|other| {
                let is_doubted = owner.possibly_same_as.contains(&other.id)
                    || other.possibly_same_as.contains(&owner.id);
                other.id != owner.id && other.private == owner.private && !(is_label && is_doubted)
            })?;
            let message =
                format!("the name `{name}` belongs to both `{}` and `{}`", owner.id, other.id);
            let remedy = "use one id if they are one thing; if that is in doubt, drop the alias \
                          and say `possibly_same_as`";
            Some(Code::ALIAS_SHARED.at(file, row.line, message, remedy.into()))
        };
        names.filter_map(shared).collect()
    }
}

fn lacks(row: &Row) -> Vec<&'static str> {
    let confidence = row.fields.get("confidence").and_then(|value| value.as_f64());
    let format = row.fields.get("format").and_then(|value| value.as_u64());
    let (kind, has) = (row.kind(), |name| row.text(name).is_some());
    let needs = [
        (format.is_some_and(|format| format > ROW_FORMAT), "a format that this rutter reads"),
        (kind != RowKind::Other && !has("id"), "an `id`"),
        (matches!(kind, RowKind::Fact | RowKind::Edge) && row.sources().is_empty(), "`sources`"),
        (
            kind == RowKind::Fact && !confidence.is_some_and(|c| (0.0..=1.0).contains(&c)),
            "a `confidence` from 0 to 1",
        ),
        (kind == RowKind::Fact && !has("status"), "a `status`"),
        (
            kind == RowKind::Edge && !["from", "relation", "to"].into_iter().all(has),
            "one of `from`, `relation` and `to`",
        ),
    ];
    needs.into_iter().filter(|(is_lacking, _)| *is_lacking).map(|(_, what)| what).collect()
}
