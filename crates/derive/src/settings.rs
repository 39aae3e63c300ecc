//! The settings in `rutter.toml` that follow from a design, each with its reason.

use rutter_core::path;
use rutter_core::text::slug;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Dimension::{self, *};
use crate::layout::{Maps, ROLES};
use crate::{Answers, Design, Feature};

const HEAD: &str =
    "# This file syncs. `rutter why KEY` gives the reason for a setting, such as work.depth.
# `rutter privacy add` keeps the work on a client's repositories out of git.
format = 1
";
const LAX: [(&str, u32); 6] = [
    ("inbox_items", 15),
    ("inbox_days", 30),
    ("open_orders", 30),
    ("observations", 25),
    ("unconsolidated_sessions", 15),
    ("stale_days", 1825),
];

/// One setting of `rutter.toml`, and the reason for it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Setting {
    /// With its table, as in `work.depth`.
    pub key: String,
    pub value: Value,
    pub rule: String,
    pub dimension: Option<Dimension>,
}

pub(crate) fn of(answers: &Answers, design: &Design, maps: &Maps) -> Vec<Setting> {
    let mut settings = Vec::new();
    let mut set = |key: &str, value: Value, rule: String, dimension| {
        settings.push(Setting { key: key.into(), value, rule, dimension })
    };
    for role in ROLES {
        let rule = match &design.folders[role] {
            folder if folder == role => "it is the role's own name".into(),
            _ if answers.adopted.is_some() => {
                "the vault had this folder when it was adopted, or you named it".into()
            }
            _ if answers.folders.contains_key(role) => "you named it".into(),
            _ if role == "notes" && !answers.vocabulary.is_empty() => {
                "it is named after what it holds, in your words".into()
            }
            _ => format!("the {} preset calls it so", design.preset.name()),
        };
        set(&format!("roles.{role}"), design.folders[role].as_str().into(), rule, None);
    }
    let mut follow = |dimension: Dimension, key: &str, value: Value| {
        set(key, value, design.explain(dimension), Some(dimension))
    };
    let depth = match design.at(Processing) {
        "light" => "quick",
        "heavy" => "deep",
        _ => "standard",
    };
    follow(Processing, "work.depth", depth.into());
    let chaining = if design.at(Automation) == "full" { "automatic" } else { "manual" };
    follow(Automation, "work.chaining", chaining.into());
    if design.at(Automation) == "manual" {
        follow(Automation, "recall.passages", 0.into());
        follow(Automation, "thresholds.mined_per_day", 0.into());
    }
    if design.at(Maintenance) == "lax" {
        LAX.iter().for_each(|(name, value)| {
            follow(Maintenance, &format!("thresholds.{name}"), (*value).into())
        });
    }
    if !design.has(Feature::SemanticSearch) {
        let rule = "you turned semantic_search off, so no model is used unless --mode asks";
        set("search.mode", "keyword".into(), rule.into(), None);
    }
    if !design.has(Feature::Transcripts) {
        let rule = "you turned transcripts off, so none is ever opened";
        set("capture.level", "metadata".into(), rule.into(), None);
    }
    for (domain, map) in answers.domains.iter().zip(&maps.domains) {
        let rule =
            format!("`rutter search --collection` can then keep to the domain {}", domain.name);
        let key = format!("collections.{}.folder", slug(&domain.name));
        set(&key, path::parent(&map.path).into(), rule, None);
    }
    settings
}

pub(crate) fn to_toml(settings: &[Setting]) -> String {
    let mut tables: Vec<(String, String)> = Vec::new();
    for Setting { key, value, .. } in settings {
        let (table, name) = key.rsplit_once('.').unwrap_or_default();
        let table: Vec<String> =
            table.split('.').map(|part| toml_edit::Key::new(part).to_string()).collect();
        let (table, line) = (table.join("."), format!("{name} = {value}\n"));
        match tables.iter_mut().find(|(known, _)| *known == table) {
            Some((_, lines)) => *lines += &line,
            None => tables.push((table, line)),
        }
    }
    let table = |(name, lines): (String, String)| {
        let remark = if name == "roles" {
            "# A search leaves out sources, tasks, inbox and ops unless asked.\n"
        } else {
            ""
        };
        format!("\n{remark}[{name}]\n{lines}")
    };
    [HEAD.to_owned()].into_iter().chain(tables.into_iter().map(table)).collect()
}
