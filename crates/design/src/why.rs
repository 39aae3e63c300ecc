//! `why`: the reason for a generated file, a folder or a setting, and the evidence of any other note.

use rutter_context::{Cause, Cx, Error, FAINT, Op, PLACE, Read, Reply, Screen, View};
use rutter_core::path;
use rutter_core::text::printable;
use rutter_derive::library;
use rutter_derive::{Design, Dimension, Feature, Word};
use rutter_gate::{check, notes};
use rutter_records::Manifest;
use rutter_vault::settings::{self, Role};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::describe;
use crate::explain::Explanation;

/// Say why a file, a folder or a setting is there, and what a note rests on
///
/// For what `init` made, it gives the answer or rule behind it. For any other note, it gives its
/// fields, the state of its evidence, what points at it and who changed it.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Why {
    /// A path, a note's name, a setting such as work.depth, or a dimension [default: the whole design]
    #[arg(value_name = "PATH")]
    subject: Option<String>,
}

/// Why a file, a folder or a setting is as it is.
#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Reasons {
    subject: String,
    reasons: Vec<String>,
    /// For a generated file or setting: whether it has been changed since.
    edited: Option<bool>,
    /// The note of the library that says more.
    reading: Option<String>,
    /// Without a subject.
    design: Option<Design>,
    /// For a note that was not generated.
    note: Option<Explanation>,
}

impl Op for Why {
    const NAME: &'static str = "why";
    type Access = Read;
    type Reply = Reasons;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Reasons, Error> {
        let view = View::open(cx, &cx.vault()?)?;
        let manifest = Manifest::load(&view)?;
        let Some(given) = self.subject else {
            let none = || {
                let root = view.vault.root().display();
                let message = format!("{root} was not derived, so it has no design to explain");
                let hint = "`rutter init` adopts a folder; `rutter why NOTE` works on any note";
                Cause::NotFound.error(message).hint(hint)
            };
            let design = Some(manifest.ok_or_else(none)?.design);
            return Ok(Reasons { design, ..reasons("design", [], None) });
        };
        let place = check::place_in(cx, &view.vault, &given)
            .unwrap_or_else(|_| given.trim_end_matches('/').into());
        let derived = |place: &str| {
            let manifest = manifest.as_ref()?;
            of_file(&view, manifest, place)
                .or_else(|| of_setting(&view, &manifest.design, place))
                .or_else(|| of_folder(&view, manifest, place))
                .or_else(|| of_answer(&manifest.design, place))
        };
        if let Some(reasons) = derived(&place) {
            return Ok(reasons);
        }
        let file = notes::find(cx, &view, if view.exists(&place) { &place } else { &given })?;
        if let Some(reasons) = derived(&file) {
            return Ok(reasons);
        } else if view.note(&file).is_none() {
            let writer = if view.vault.is_in(Role::Ops, &file) {
                "it is one of rutter's records"
            } else {
                "it is yours: rutter did not generate it"
            };
            return Ok(reasons(&file, [writer.into()], None));
        }
        Ok(Reasons { note: Some(Explanation::of(cx, &view, &file)?), ..reasons(&file, [], None) })
    }
}

fn reasons(
    subject: &str,
    reasons: impl IntoIterator<Item = String>,
    reading: Option<&str>,
) -> Reasons {
    Reasons {
        subject: subject.into(),
        reasons: reasons.into_iter().collect(),
        reading: reading.map(library::reference),
        ..Reasons::default()
    }
}

fn of_file(view: &View, manifest: &Manifest, file: &str) -> Option<Reasons> {
    if path::parent(file) == format!("{}/derivation", view.vault.folder(Role::Ops))
        && view.exists(file)
    {
        let reason = "it records your answers and what was generated from them, for `why`, \
                      `upgrade` and `evolve`";
        return Some(reasons(file, [reason.into()], Some("a-derived-vault-can-explain-itself")));
    }
    let ((_, entry), text) = (manifest.at(file)?, view.text(file));
    let shaping = entry.dimensions.iter().map(|dimension| manifest.design.explain(*dimension));
    let deleted = text
        .is_none()
        .then(|| "it has been deleted; `rutter upgrade --restore` proposes it again".into());
    let all = [entry.rule.clone()].into_iter().chain(shaping).chain(deleted);
    Some(Reasons {
        edited: text.map(|text| entry.is_edited(&text)),
        ..reasons(file, all, entry.reading.as_deref())
    })
}

fn of_setting(view: &View, design: &Design, given: &str) -> Option<Reasons> {
    let key = given
        .strip_prefix(settings::FILE_NAME)
        .map_or(given, |key| key.trim_start_matches(['#', ':']))
        .replace("folders.", "roles.");
    let written =
        view.text(settings::FILE_NAME).and_then(|text| rutter_derive::merge::value_at(&text, &key));
    let Some(setting) = design.settings.iter().find(|setting| setting.key == key) else {
        let own = written
            .map(|value| format!("it is {value}, which you set by hand: no answer gives it"));
        let default = || {
            let value = serde_json::json!(view.vault.thresholds())
                .get(key.strip_prefix("thresholds.")?)?
                .to_string();
            Some(format!("it is {value}, the default; {}", design.explain(Dimension::Maintenance)))
        };
        return Some(reasons(&key, [own.or_else(default)?], None));
    };
    let derived = setting.value.as_str().map_or_else(|| setting.value.to_string(), Into::into);
    let is_edited = written.as_ref() != Some(&derived);
    let now = is_edited
        .then(|| format!("you have since made it {}", written.as_deref().unwrap_or("the default")));
    let all = [format!("it was derived as {derived}: {}", setting.rule)].into_iter().chain(now);
    Some(Reasons {
        edited: Some(is_edited),
        ..reasons(&key, all, setting.dimension.map(Dimension::reading))
    })
}

fn of_folder(view: &View, manifest: &Manifest, folder: &str) -> Option<Reasons> {
    let Some(role) = Role::ALL.into_iter().find(|role| view.vault.folder(*role) == folder) else {
        let entries = manifest.files.values().filter(|_| !folder.is_empty());
        let within = entries.filter(|entry| path::is_within(&entry.path, folder));
        let rules: Vec<String> =
            within.map(|entry| format!("{}: {}", entry.path, entry.rule)).collect();
        return (!rules.is_empty()).then(|| reasons(folder, rules, None));
    };
    let (holds, reading) = match role {
        Role::Identity => {
            ("who you are and what you work towards", "keep-self-knowledge-and-operations-apart")
        }
        Role::Notes => ("lasting knowledge, and the maps of it", "folders-force-one-place"),
        Role::Facts | Role::Graph => {
            ("rows that were learnt from sources", "pin-evidence-to-notice-staleness")
        }
        Role::Projects => (
            "a page for each repository, which starts its sessions",
            "a-session-should-start-briefed-and-end-recorded",
        ),
        Role::Tasks => ("things to do, a file each", "tasks-do-not-belong-in-notes"),
        Role::Sources => ("raw evidence, outside the default search", "collecting-is-not-knowing"),
        Role::Inbox => ("what waits for your decision", "one-gate-keeps-memory-trustworthy"),
        Role::Ops => {
            ("templates, and the records of work", "keep-self-knowledge-and-operations-apart")
        }
        Role::Private => ("what must never sync", "private-work-needs-its-own-folder"),
    };
    let key = format!("roles.{}", role.name());
    let setting = manifest.design.settings.iter().find(|one| one.key == key && one.value == folder);
    let rule = setting.map_or("you set it in rutter.toml", |setting| &setting.rule);
    let named = format!("it has this name since {rule}");
    let shaping = (role == Role::Notes).then(|| manifest.design.explain(Dimension::Organization));
    let all = [format!("it plays the role `{}`, and holds {holds}", role.name()), named]
        .into_iter()
        .chain(shaping);
    Some(reasons(folder, all, Some(reading)))
}

fn of_answer(design: &Design, key: &str) -> Option<Reasons> {
    if let Some(dimension) = Dimension::named(key) {
        let settings =
            design.settings.iter().filter(|setting| setting.dimension == Some(dimension));
        let settings =
            settings.map(|setting| format!("it sets {} to {}", setting.key, setting.value));
        let all = [design.explain(dimension)].into_iter().chain(settings);
        return Some(reasons(key, all, Some(dimension.reading())));
    }
    let (answers, preset) = (&design.answers, design.preset.name());
    let cause = |is_own: bool| {
        if is_own { "your answers say so".into() } else { format!("the {preset} preset has it so") }
    };
    let word = Word::ALL
        .iter()
        .find(|word| word.name() == key)
        .map(|word| (design.word(*word), cause(answers.vocabulary.contains_key(word))));
    let feature = Feature::ALL.iter().find(|one| one.name() == key).map(|one| {
        (if design.has(*one) { "on" } else { "off" }, cause(answers.features.contains_key(one)))
    });
    let (value, cause) = word
        .or(feature)
        .or((key == "preset").then(|| (preset.as_str(), design.preset_rule.clone())))?;
    Some(reasons(key, [format!("it is {value}, since {cause}")], None))
}

impl Reply for Reasons {
    fn render(&self, screen: &Screen) -> String {
        if let Some(note) = &self.note {
            return note.render(screen);
        } else if let Some(design) = &self.design {
            return describe::describe(design, screen)
                + &screen.paint(FAINT, "\n`rutter evolve set KEY=VALUE` proposes a change.")
                + "\n";
        }
        let state = self.edited.map(|edited| {
            if edited { " (generated, and edited since)" } else { " (as generated)" }
        });
        let mut text =
            screen.paint(PLACE, &self.subject) + &screen.line(FAINT, state.unwrap_or_default());
        text.extend(self.reasons.iter().map(|reason| {
            format!("  - {}\n", screen.indent(&printable(reason), "    ").trim_start())
        }));
        if let Some(note) = &self.reading {
            text += &screen.line(FAINT, &format!("More: rutter show {note}"));
        }
        text
    }
}
