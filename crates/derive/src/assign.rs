//! `KEY=VALUE`: how one answer is changed from the command line or in the interview.

use rutter_core::text::{fold, slug};
use serde_json::Value;

use crate::words::TONES;
use crate::{Answers, Dimension, Error, Feature, Heard, Signal, Word, layout, named};

const LISTS: [&str; 4] = ["topics", "goals", "categories", "signals"];
const SCALARS: [&str; 4] = ["preset", "purpose", "about", "expected_notes"];

/// Every key that [`Answers::assign`] takes.
pub fn keys() -> Vec<String> {
    let plain =
        SCALARS.into_iter().chain(LISTS).chain(["domains"]).chain(TONES.map(|(name, _)| name));
    let typed = Dimension::ALL
        .map(Dimension::name)
        .into_iter()
        .chain(Word::ALL.iter().map(|word| word.name()));
    let folders = layout::ROLES.map(|role| format!("folders.{role}"));
    let others = typed.chain(Feature::ALL.map(Feature::name)).chain(folders);
    plain.map(String::from).chain(others).collect()
}

impl Answers {
    /// `KEY=VALUE` sets, and `KEY=` goes back to what would be derived. A list takes `+=` and `-=`
    /// for one item, and `=` for items with commas between them.
    pub fn assign(&mut self, assignment: &str) -> Result<(), Error> {
        let (key, value) = assignment.split_once('=').ok_or_else(|| {
            Error::invalid(
                format!("`{assignment}` is not KEY=VALUE"),
                "write, say, granularity=atomic or note=claim",
            )
        })?;
        let (key, value) = (key.trim().to_lowercase(), value.trim());
        let operator = key.chars().last().filter(|last| "+-".contains(*last));
        let key = key.trim_end_matches(['+', '-', ' ']).replace('-', "_");
        let key = ["dimensions.", "vocabulary.", "features.", "personality."]
            .iter()
            .find_map(|group| key.strip_prefix(group))
            .unwrap_or(&key);
        let given = Some(value.to_owned()).filter(|value| !value.is_empty());
        if LISTS.contains(&key) {
            return self.assign_list(key, operator, value);
        } else if key == "domains" {
            return self.remove_domain(operator, value);
        } else if operator.is_some() {
            return Err(Error::invalid(
                format!("`{key}` is not a list"),
                format!("write {key}=VALUE"),
            ));
        }
        if let Some(dimension) = Dimension::named(key) {
            self.measured.remove(&dimension);
            let value = given.map(|value| dimension.value(&value).map(String::from)).transpose()?;
            put(&mut self.dimensions, dimension, value);
        } else if let Some(word) = named::<Word>(key) {
            if word == Word::Note {
                self.vocabulary.remove(&Word::Notes);
            }
            put(&mut self.vocabulary, word, given);
        } else if let Some(feature) = named::<Feature>(key) {
            put(&mut self.features, feature, given.map(|value| switch(key, &value)).transpose()?);
        } else if TONES.iter().any(|(name, _)| *name == key) {
            put(&mut self.personality, key.into(), given);
        } else if let Some(role) =
            key.strip_prefix("folders.").filter(|role| layout::ROLES.contains(role))
        {
            put(&mut self.folders, role.into(), given);
        } else {
            match key {
                "preset" => self.preset = given.map(|name| name.parse()).transpose()?,
                "purpose" => self.purpose = given,
                "about" => self.about = given,
                "expected_notes" => {
                    let reason = format!("`{value}` is not a number of notes");
                    let wrong = |_| Error::invalid(reason, "write, say, expected_notes=300");
                    let number = given.map(|number| number.replace([',', '_'], "").parse());
                    self.expected_notes = number.transpose().map_err(wrong)?;
                }
                _ => return Err(unknown(key)),
            }
        }
        Ok(())
    }

    fn assign_list(&mut self, key: &str, operator: Option<char>, value: &str) -> Result<(), Error> {
        let items = if operator.is_some() {
            vec![value]
        } else {
            value.split(',').map(str::trim).collect()
        };
        let items = items.into_iter().filter(|item| !item.is_empty());
        if key == "signals" {
            let heard: Vec<Heard> = items.map(heard).collect::<Result<_, _>>()?;
            self.signals.retain(|old| {
                operator.is_some() && heard.iter().all(|new| new.signal != old.signal)
            });
            self.signals.extend(heard.into_iter().filter(|_| operator != Some('-')));
            return Ok(());
        }
        let preset = self.starting_point().0.spec();
        let own = |list: &[&str]| list.iter().map(|item| item.to_string()).collect();
        let list = match key {
            "topics" => self.topics.get_or_insert_with(|| own(preset.topics)),
            "categories" => self.categories.get_or_insert_with(|| own(preset.categories)),
            _ => &mut self.goals,
        };
        let (before, listed) = (list.len(), list.join(", "));
        list.retain(|old| operator.is_some() && fold(old) != fold(value));
        if operator != Some('-') {
            list.extend(items.map(String::from));
        } else if list.len() == before {
            return Err(Error::invalid(
                format!("`{value}` is not among the {key}"),
                format!("they are: {listed}"),
            ));
        }
        if operator.is_none() {
            self.topics.take_if(|list| list.is_empty());
            self.categories.take_if(|list| list.is_empty());
        }
        Ok(())
    }

    fn remove_domain(&mut self, operator: Option<char>, name: &str) -> Result<(), Error> {
        let found = self.domains.iter().position(|domain| slug(&domain.name) == slug(name));
        let found = found.filter(|_| operator == Some('-')).ok_or_else(|| {
            Error::invalid(
                "`domains` takes only -= and the name of a domain that the vault has",
                "`rutter evolve domain` adds one",
            )
        })?;
        self.domains.remove(found);
        Ok(())
    }

    /// These answers, with each field that `newer` gives in place of their own. Tables are merged.
    pub fn overlaid(&self, newer: &Self) -> Self {
        let (mut old, new) = (serde_json::json!(self), serde_json::json!(newer));
        for (name, value) in new.as_object().into_iter().flatten() {
            match (&mut old[name], value) {
                (Value::Object(table), Value::Object(more)) => table.extend(more.clone()),
                (slot, value) => *slot = value.clone(),
            }
        }
        let mut merged: Self = serde_json::from_value(old).unwrap_or_else(|_| newer.clone());
        merged.measured.retain(|dimension, _| !newer.dimensions.contains_key(dimension));
        if newer.vocabulary.contains_key(&Word::Note)
            && !newer.vocabulary.contains_key(&Word::Notes)
        {
            merged.vocabulary.remove(&Word::Notes);
        }
        merged
    }
}

fn put<K: Ord, V>(map: &mut std::collections::BTreeMap<K, V>, key: K, value: Option<V>) {
    match value {
        Some(value) => map.insert(key, value),
        None => map.remove(&key),
    };
}

fn switch(key: &str, value: &str) -> Result<bool, Error> {
    match value.to_lowercase().as_str() {
        "on" | "yes" | "true" => Ok(true),
        "off" | "no" | "false" => Ok(false),
        _ => Err(Error::invalid(format!("{key} cannot be `{value}`"), "give on or off")),
    }
}

/// From `name` or `name:strength`.
fn heard(item: &str) -> Result<Heard, Error> {
    let item = item.to_lowercase();
    let (name, strength) = item.split_once(':').unwrap_or((&item, "high"));
    let (signal, strength) = named::<Signal>(name).zip(named(strength)).ok_or_else(|| {
        let names: Vec<String> = Signal::ALL.iter().map(|signal| signal.name()).collect();
        Error::invalid(
            format!("there is no signal `{item}`"),
            format!("give one of {}, and optionally :medium or :low", names.join(", ")),
        )
    })?;
    Ok(Heard { signal, strength, quote: None })
}

fn unknown(key: &str) -> Error {
    let keys = keys();
    let near = keys
        .iter()
        .find(|known| known.ends_with(&format!(".{key}")) || strsim::levenshtein(known, key) <= 2);
    let remedy = near.map_or_else(
        || format!("the keys are {}", keys.join(", ")),
        |near| format!("did you mean `{near}`?"),
    );
    Error::invalid(format!("there is no answer called `{key}`"), remedy)
}
