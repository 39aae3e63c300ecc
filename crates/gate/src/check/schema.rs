//! Typed notes against their schemas: a JSON Schema, or the `_schema` block of a template.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use rutter_context::{ParsedNote, View, kinds};
use rutter_core::finding::{Code, Finding};
use rutter_core::frontmatter::read_yaml;
use rutter_core::note::Note;
use rutter_core::text::{Lines, fold, one_line, truncate};
use rutter_core::{date, path};
use rutter_vault::foreign::{self, ArsTerms};
use rutter_vault::settings::Patterns;
use serde_json::{Map, Value, json};

/// Bounds the copying in of `$ref`s, which may form a cycle.
const DEEPEST_REF: usize = 12;
const MOST_REFS: usize = 2_000;
const MESSAGE_CHARS: usize = 200;

struct Schema {
    validator: Validator,
    document: Value,
    /// It describes `{frontmatter, body, headings, links, body_dates}`, as Commonplace's do.
    is_of_whole_note: bool,
}

type Loaded = Arc<OnceLock<Result<Schema, String>>>;

/// A template's `_schema`.
struct Template {
    file: String,
    kind: Option<String>,
    applies_to: Option<Patterns>,
    block: Value,
}

pub(super) struct Schemas<'a> {
    view: &'a View,
    /// Files called `TYPE.schema.json` or `.yaml`, by type.
    by_name: HashMap<String, Vec<&'a str>>,
    templates: Vec<Template>,
    terms: Option<ArsTerms>,
    loaded: Mutex<HashMap<String, Loaded>>,
}

impl<'a> Schemas<'a> {
    pub fn of(view: &'a View) -> Self {
        let mut by_name: HashMap<String, Vec<&str>> = HashMap::new();
        for file in view.paths() {
            if let Some((kind, "json" | "yaml" | "yml")) =
                path::file_name(file).rsplit_once(".schema.")
            {
                by_name.entry(fold(kind)).or_default().push(file);
            }
        }
        let template = |(file, parsed): (&str, &ParsedNote)| {
            let block = parsed.note.frontmatter.get("_schema")?.clone();
            let globs = strings(&block["applies_to"]);
            Some(Template {
                file: file.into(),
                kind: block["entity_type"].as_str().map(fold),
                applies_to: Patterns::new(&globs).ok().filter(|globs| !globs.is_empty()),
                block,
            })
        };
        let mut templates: Vec<Template> =
            view.notes_where(path::is_template).filter_map(template).collect();
        // One that the user has put elsewhere comes before a generated one.
        templates.sort_by_key(|one| view.vault.is_in(rutter_vault::settings::Role::Ops, &one.file));
        let terms =
            foreign::is_ars_contexta(view.vault.root()).then(|| ArsTerms::of(view.vault.root()));
        Self { view, by_name, templates, terms, loaded: Mutex::default() }
    }

    pub fn faults(&self, file: &str, parsed: &ParsedNote) -> Vec<Finding> {
        let fields = &parsed.note.frontmatter;
        if path::is_template(file) || !path::is_markdown(file) || fields.error.is_some() {
            return Vec::new();
        }
        let kind = fields.text("type");
        let mut findings = self
            .template_for(file, kind.as_deref(), &parsed.note)
            .map(|one| one.faults(file, parsed, self.terms.as_ref()))
            .unwrap_or_default();
        let unreadable = |message| {
            let remedy = "correct the type, or the schema".into();
            Code::SCHEMA_UNREADABLE.at(file, fields.line_of(&parsed.text, "type"), message, remedy)
        };
        let (place, kind) = match kind.map(|kind| self.schema_for(file, &kind)) {
            Some(Ok(Some(found))) => found,
            Some(Err(reason)) => return findings.into_iter().chain([unreadable(reason)]).collect(),
            _ => return findings,
        };
        let loaded = || self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = loaded().entry(place.clone()).or_default().clone();
        match slot.get_or_init(|| self.load(&place)) {
            Ok(schema) => findings.extend(schema.faults(file, parsed, &place, &kind)),
            Err(reason) => {
                findings.push(unreadable(format!("its schema {place} cannot be used: {reason}")))
            }
        }
        findings
    }

    /// The template of the note's type, else the only one that covers its path, else the one for
    /// ordinary notes among those.
    fn template_for(&self, file: &str, kind: Option<&str>, note: &Note) -> Option<&Template> {
        let kind = kind.map(fold);
        let covers =
            |one: &&Template| one.applies_to.as_ref().is_some_and(|globs| globs.matches(file));
        let of_kind = self.templates.iter().find(|one| {
            kind.is_some() && one.kind == kind && (one.applies_to.is_none() || covers(one))
        });
        let is_for_maps = |one: &&Template| {
            one.kind.as_deref().is_some_and(|kind| kind.contains("moc") || kind.contains("map"))
        };
        let is_map = matches!(kind.as_deref(), Some("moc" | "map"));
        let covering: Vec<&Template> =
            self.templates.iter().filter(covers).filter(|one| is_for_maps(one) == is_map).collect();
        // A template for whatever lies in a folder was not written with rutter's own records in mind.
        let is_ours = kinds::is_record(note) || note.field("epistemic_status").is_some();
        of_kind.or(covering.first().copied().filter(|_| covering.len() == 1 && !is_ours))
    }

    /// The schema's file, and the type as that schema spells it. A type is a name, or the path of
    /// a note whose `schema` field names the file.
    fn schema_for(&self, file: &str, kind: &str) -> Result<Option<(String, String)>, String> {
        let configured = self.view.vault.settings().and_then(|settings| {
            let in_any_case = || settings.schemas.iter().find(|(name, _)| fold(name) == fold(kind));
            settings.schemas.get_key_value(kind).or_else(in_any_case)
        });
        if let Some((name, place)) = configured {
            return Ok(Some((place.clone(), name.clone())));
        } else if !path::is_markdown(kind) || kind.contains(['[', '{']) {
            let only = self.by_name.get(&fold(kind)).filter(|files| files.len() == 1);
            return Ok(only.map(|files| (files[0].to_owned(), kind.into())));
        }
        let (place, above) =
            self.follow(file, kind).ok_or_else(|| format!("its type {kind} does not exist"))?;
        let Some(fields) = self.view.note(&place).map(|parsed| &parsed.note.frontmatter) else {
            return Ok(None);
        };
        let Some(named) = fields.text("schema") else { return Ok(None) };
        let (schema, _) = self
            .follow(&place, &named)
            .ok_or_else(|| format!("the schema {named} of its type does not exist"))?;
        let above = above.or_else(|| self.follow(&place, &fields.text("type")?)?.1);
        Ok(Some((schema, above.map_or(place.clone(), |above| format!("{above}/{place}")))))
    }

    /// The file that `written` names, and the name of the vault's own folder if it starts with that.
    fn follow(&self, from: &str, written: &str) -> Option<(String, Option<String>)> {
        let at = |folder: &str, rest: &str| {
            path::join(folder, rest).filter(|place| self.view.exists(place))
        };
        if written.starts_with('.') {
            return at(path::parent(from), written).map(|place| (place, None));
        }
        let from_above = || {
            written
                .split_once('/')
                .and_then(|(above, rest)| Some((at("", rest)?, Some(above.into()))))
        };
        at("", written)
            .or_else(|| at(path::parent(from), written))
            .map(|place| (place, None))
            .or_else(from_above)
    }

    fn read(&self, file: &str) -> Result<Value, String> {
        let text = self.view.text(file).ok_or_else(|| format!("{file} cannot be read"))?;
        serde_json::from_str(&text).or_else(|_| read_yaml(&text).map(Value::Object))
    }

    fn load(&self, file: &str) -> Result<Schema, String> {
        let document = self.inline(file, self.read(file)?, 0, &mut 0)?;
        let validator =
            jsonschema::validator_for(&document).map_err(|error| one_line(&error.to_string()))?;
        let is_of_whole_note = document.to_string().contains(r#""frontmatter":{"#);
        Ok(Schema { validator, document, is_of_whole_note })
    }

    /// Replaces each `$ref` by what it names, so that nothing outside the vault is ever fetched.
    fn inline(
        &self,
        file: &str,
        value: Value,
        depth: usize,
        copied: &mut usize,
    ) -> Result<Value, String> {
        let map = match value {
            Value::Array(items) => {
                let inlined = |item| self.inline(file, item, depth, copied);
                return items.into_iter().map(inlined).collect();
            }
            Value::Object(map) => map,
            scalar => return Ok(scalar),
        };
        let (mut result, mut named) = (Map::new(), None);
        for (key, value) in map {
            match (key.as_str(), &value) {
                ("$ref", Value::String(target)) => named = Some(target.clone()),
                ("$id", Value::String(_)) | ("$defs" | "definitions", _) => {}
                ("$schema", Value::String(_)) if depth > 0 => {}
                _ => drop(result.insert(key, self.inline(file, value, depth, copied)?)),
            }
        }
        if let Some(target) = named.filter(|_| depth < DEEPEST_REF && *copied < MOST_REFS) {
            *copied += 1;
            let (name, pointer) = target.split_once('#').unwrap_or((&target, ""));
            let place = if name.is_empty() {
                Some(file.to_owned())
            } else {
                self.follow(file, name).map(|found| found.0)
            };
            let place = place.ok_or_else(|| format!("`{target}` is not in the vault"))?;
            let part = self.read(&place)?.pointer(pointer).cloned();
            let part = part.ok_or_else(|| format!("`{target}` names nothing"))?;
            let part = self.inline(&place, part, depth + 1, copied)?;
            if let Value::Array(all) = result.entry("allOf").or_insert(json!([])) {
                all.push(part);
            }
        }
        Ok(result.into())
    }
}

/// How many notes break their schema.
pub fn schema_breakers(view: &View) -> usize {
    let schemas = Schemas::of(view);
    view.notes_where(|file| view.vault.is_curated(file))
        .filter(|(file, parsed)| !schemas.faults(file, parsed).is_empty())
        .count()
}

impl Schema {
    fn faults(&self, file: &str, parsed: &ParsedNote, place: &str, kind: &str) -> Vec<Finding> {
        let mut fields = parsed.note.frontmatter.fields.clone();
        fields.insert("type".into(), kind.into());
        let instance =
            if self.is_of_whole_note { whole_note(parsed, fields) } else { fields.into() };
        let finding = |error: ValidationError<'_>| {
            let pointer = error.instance_path().to_string();
            let rule = error.schema_path().to_string();
            let above = rule.rsplit_once('/').and_then(|(above, _)| self.document.pointer(above));
            let rule = above.unwrap_or(&Value::Null);
            let field =
                pointer.trim_start_matches("/frontmatter").split('/').nth(1).unwrap_or_default();
            let line = parsed.note.frontmatter.line_of(&parsed.text, field);
            let message =
                truncate(&one_line(&describe(&error, field, rule)), MESSAGE_CHARS).into_owned();
            let finding =
                Code::SCHEMA_VIOLATION.at(file, line, message, format!("{place} has the rule"));
            let only_warns = rule["severity"].as_str().is_some_and(|word| word.starts_with("warn"));
            if only_warns { finding.as_warning() } else { finding }
        };
        self.validator.iter_errors(&instance).map(finding).collect()
    }
}

fn describe(error: &ValidationError<'_>, field: &str, rule: &Value) -> String {
    let subject = if field.is_empty() { "the frontmatter".into() } else { format!("`{field}`") };
    match (error.kind(), rule["contains"]["const"].as_str(), rule["description"].as_str()) {
        (ValidationErrorKind::Required { property }, ..) => {
            format!("the field {property} is required")
        }
        (ValidationErrorKind::Contains, Some(wanted), _) => {
            format!("{subject} must include `{wanted}`")
        }
        (ValidationErrorKind::FalseSchema, ..) => {
            format!("{subject} is not allowed in this type of note")
        }
        (.., Some(reason)) => format!("{subject} breaks the rule: {reason}"),
        _ => error.masked_with(subject).to_string(),
    }
}

fn whole_note(parsed: &ParsedNote, fields: Map<String, Value>) -> Value {
    let (lines, body) = (Lines::new(&parsed.text), parsed.body());
    let heading = |one: &rutter_core::note::Heading| match lines.line(one.section.start).trim() {
        written if written.starts_with('#') => written.to_owned(),
        _ => format!("{} {}", "#".repeat(one.level.into()), one.text),
    };
    let destinations = body.split("](").skip(1).filter_map(|rest| rest.split(')').next());
    let words =
        body.split(|c: char| !c.is_ascii_digit() && c != '-').filter(|word| word.len() == 10);
    json!({
        "frontmatter": fields,
        "body": body,
        "headings": parsed.note.headings.iter().map(heading).collect::<Vec<_>>(),
        "links": destinations.collect::<Vec<_>>(),
        "body_dates": words.filter(|word| date::parse(word).is_some()).collect::<Vec<_>>(),
    })
}

impl Template {
    fn faults(&self, file: &str, parsed: &ParsedNote, terms: Option<&ArsTerms>) -> Vec<Finding> {
        let fields = &parsed.note.frontmatter;
        let at = |field: &str, message| {
            let remedy = format!("{} has the rule", self.file);
            Code::SCHEMA_VIOLATION.at(file, fields.line_of(&parsed.text, field), message, remedy)
        };
        // Topics may stand in a footer, under the vault's own label for them.
        let in_footer = |field: &str| {
            let own =
                self.block["labels"][field].as_str().or(terms.and_then(|terms| terms.get(field)));
            let starts = |line: &str, label: &str| {
                line.strip_prefix(&fold(label).replace('_', " "))
                    .is_some_and(|rest| rest.starts_with([':', '*']) || rest.is_empty())
            };
            let plain = |line: &str| fold(line.trim_matches(['#', '*', ' '])).replace('_', " ");
            let mut lines = parsed.body().lines().map(plain);
            lines.any(|line| [field].into_iter().chain(own).any(|label| starts(&line, label)))
        };
        let is_absent = |field: &String| {
            fields.list(field).is_empty()
                && !fields.get(field).is_some_and(Value::is_object)
                && (field == "description" || !in_footer(&fold(field)))
        };
        let required = strings(&self.block["required"]).into_iter().filter(is_absent);
        let mut findings: Vec<Finding> = required
            .map(|field| at(&field, format!("the field \"{field}\" is required")))
            .collect();
        for (field, allowed) in self.block["enums"].as_object().into_iter().flatten() {
            let allowed = strings(allowed);
            let is_own_type = |value: &String| field == "type" && self.kind == Some(fold(value));
            let wrong = fields.list(field).into_iter().filter(|value| {
                let is_allowed = allowed.iter().any(|one| fold(one) == fold(value));
                !allowed.is_empty() && !is_allowed && !is_own_type(value)
            });
            findings.extend(wrong.map(|value| {
                at(field, format!("`{field}` is `{value}`, not one of {}", allowed.join(", ")))
            }));
        }
        for (field, rule) in self.block["constraints"].as_object().into_iter().flatten() {
            let length = fields.text(field).map(|text| text.chars().count() as u64);
            if let Some((_, most)) =
                length.zip(rule["max_length"].as_u64()).filter(|(length, most)| length > most)
            {
                findings.push(
                    at(field, format!("`{field}` is longer than {most} characters")).as_warning(),
                );
            }
        }
        findings
    }
}

fn strings(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::String(text) => vec![text.clone()],
        Value::Number(_) | Value::Bool(_) => vec![value.to_string()],
        _ => Vec::new(),
    }
}
