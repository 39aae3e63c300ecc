//! The files of a design, each with the reason why it exists.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use rutter_core::frontmatter::quote;
use rutter_core::path;
use rutter_core::text::{slug, truncate};
use serde_json::{Value, json};

use crate::Dimension::{self, *};
use crate::layout::{DASHBOARDS, Map, Maps, NoteType};
use crate::{Design, Error, Feature, Preset, Word, house_rules, settings, words};

pub const SETTINGS: &str = "settings";
pub const HUB: &str = "hub";
pub const MAIN_TEMPLATE: &str = "template";
/// Claude Code reads the first; Codex and Gemini CLI read the second.
const SKILL_FOLDERS: [&str; 2] = [".claude/skills", ".agents/skills"];
const METHODOLOGY_MAP: &str = "how-this-vault-works";

macro_rules! text {
    ($name:literal) => {
        include_str!(concat!("../texts/", $name))
    };
}

/// A generated file of a vault.
#[derive(Debug, Clone, PartialEq)]
pub struct File {
    /// The same whatever the vocabulary, so that a renamed file is known again.
    pub id: String,
    pub path: String,
    pub text: String,
    /// Why it exists.
    pub rule: String,
    /// The dimensions that shape it.
    pub dimensions: Vec<Dimension>,
    /// The note of the library that says more.
    pub reading: Option<&'static str>,
}

struct Writer<'a> {
    design: &'a Design,
    maps: &'a Maps,
    engine: Environment<'static>,
    context: Value,
    files: Vec<File>,
    fault: Option<minijinja::Error>,
}

pub(crate) fn all(design: &Design, maps: &Maps, kinds: &[NoteType]) -> Result<Vec<File>, Error> {
    let mut writer = Writer {
        design,
        maps,
        engine: engine(),
        context: context(design, maps, kinds),
        files: Vec::new(),
        fault: None,
    };
    writer.foundations();
    writer.own_pages();
    writer.domains(kinds);
    if design.has(Feature::HouseRules) {
        writer.house_rules();
    }
    if design.has(Feature::Maps) {
        writer.maps();
    }
    if design.has(Feature::Schemas) {
        writer.templates(kinds);
    }
    if design.has(Feature::Methodology) {
        writer.methodology();
    }
    if design.has(Feature::Skills) {
        writer.skills();
    }
    if design.has(Feature::Dashboards) {
        writer.dashboards();
    }
    writer.placeholders();
    match writer.fault {
        Some(fault) => Err(Error::invalid(
            format!("a built-in text cannot be filled in: {fault}"),
            "this is a bug in rutter",
        )),
        None => Ok(writer.files),
    }
}

fn engine() -> Environment<'static> {
    let mut engine = Environment::new();
    let syntax = SyntaxConfig::builder().trim_blocks(true).keep_trailing_newline(true).build();
    engine.set_syntax(syntax.unwrap_or_default());
    engine.set_undefined_behavior(UndefinedBehavior::Strict);
    engine.set_auto_escape_callback(|_| AutoEscape::None);
    engine.add_filter("a", |word: &str| words::with_article(word));
    engine.add_filter("plural", |word: &str| words::plural(word));
    engine.add_filter("quote", |text: &str| quote(text));
    engine.add_filter("short", |text: &str| truncate(text, 80).into_owned());
    engine.add_filter("plain", |text: &str| plain(text));
    engine.add_filter("sentence", |text: &str| {
        let mut rest = text.chars();
        let first = rest.next().into_iter().flat_map(char::to_uppercase);
        first.chain(rest).collect::<String>()
    });
    engine
}

/// The user's words, which must not become a link, a comment, a tag or an import of a file.
fn plain(text: &str) -> String {
    text.chars()
        .flat_map(|c| ["\\[]<%#`{@".contains(c).then_some('\\'), Some(c)])
        .flatten()
        .collect()
}

fn skill_name(design: &Design, verb: Word) -> String {
    path::stem_for(design.word(verb))
}

fn verbs(design: &Design) -> impl Iterator<Item = Word> {
    let is_wanted = |verb: &Word| match verb {
        Word::Extract => design.at(Processing) != "light",
        _ => true,
    };
    Word::VERBS.into_iter().filter(move |verb| design.has(Feature::Skills) && is_wanted(verb))
}

fn context(design: &Design, maps: &Maps, kinds: &[NoteType]) -> Value {
    let (answers, preset) = (&design.answers, design.preset.spec());
    let tone = answers
        .personality
        .iter()
        .filter_map(|(name, value)| Some(words::tone(name, value).ok()?.1));
    let skills: serde_json::Map<_, _> =
        verbs(design).map(|verb| (verb.name(), skill_name(design, verb).into())).collect();
    let positions: serde_json::Map<_, _> =
        Dimension::ALL.iter().map(|one| (one.name(), design.at(*one).into())).collect();
    let domains = answers.domains.iter().zip(&maps.domains).map(|(domain, map)| {
        json!({
            "name": domain.name, "note": domain.note, "map": map, "guide": guide_path(design, map),
        })
    });
    let mut folders = design.folders.clone();
    // Notes may lie at the root of an adopted folder.
    folders.values_mut().filter(|folder| folder.is_empty()).for_each(|folder| folder.push('.'));
    json!({
        "w": design.vocabulary,
        "f": folders,
        "d": positions,
        "has": design.features,
        "skill": skills,
        "preset": design.preset,
        "holds": if answers.adopted.is_some() && answers.preset.is_none() { Preset::Custom.spec().holds } else { preset.holds },
        "purpose": answers.purpose,
        "about": answers.about,
        "goals": answers.goals,
        "tone": tone.collect::<Vec<_>>().join(" "),
        "categories": answers.categories.as_ref().map_or_else(|| json!(preset.categories), |own| json!(own)),
        "choice": {"name": preset.choice.0, "options": preset.choice.1},
        "kinds": kinds.iter().map(|kind| path::stem_for(&kind.word)).collect::<Vec<_>>(),
        "hub": maps.hub,
        "area": maps.area,
        "topics": maps.topics,
        "domains": domains.collect::<Vec<_>>(),
        "methodology_map": METHODOLOGY_MAP,
    })
}

fn overlay(context: &mut Value, more: &Value) {
    for (name, value) in more.as_object().into_iter().flatten() {
        context[name] = value.clone();
    }
}

fn guide_path(design: &Design, map: &Map) -> String {
    format!("{}/guides/{}-guide.md", design.folders["ops"], map.stem)
}

impl File {
    fn shaped_by(&mut self, dimensions: &[Dimension]) -> &mut Self {
        self.dimensions = dimensions.into();
        self
    }

    fn argued_in(&mut self, reading: &'static str) {
        self.reading = Some(reading);
    }
}

impl Writer<'_> {
    fn fill(&mut self, source: &str, more: Value) -> String {
        let mut context = self.context.clone();
        overlay(&mut context, &more);
        self.engine.render_str(source, Serde(&context)).unwrap_or_else(|fault| {
            self.fault = Some(fault);
            String::new()
        })
    }

    fn add(&mut self, id: &str, path: String, text: String, rule: &str) -> &mut File {
        self.files.push_mut(File {
            id: id.into(),
            path,
            text,
            rule: rule.into(),
            dimensions: Vec::new(),
            reading: None,
        })
    }

    fn write(
        &mut self,
        id: &str,
        path: String,
        source: &str,
        more: Value,
        rule: &str,
    ) -> &mut File {
        let text = self.fill(source, more);
        self.add(id, path, text, rule)
    }

    /// A file whose text needs only the shared context.
    fn page(&mut self, id: &str, path: String, source: &str, rule: &str) -> &mut File {
        self.write(id, path, source, Value::Null, rule)
    }

    fn within(&self, role: &str, name: &str) -> String {
        path::join(&self.design.folders[role], name).unwrap_or_default()
    }

    fn foundations(&mut self) {
        let rule = "it marks the folder as a vault, and says which folder plays which role";
        self.add(SETTINGS, "rutter.toml".into(), settings::to_toml(&self.design.settings), rule)
            .shaped_by(&[Processing, Maintenance, Automation])
            .argued_in("a-derived-vault-can-explain-itself");
        let rule = "it keeps private work out of git";
        let reading = "private-work-needs-its-own-folder";
        let ignored = format!("/{}/\n", self.design.folders["private"]);
        self.add("ignore", ".gitignore".into(), ignored, rule).argued_in(reading);
        self.add("ignore:private", self.within("private", ".gitignore"), "*\n".into(), rule)
            .argued_in(reading);
        let rule = "two machines add to one monthly log, and git must keep the lines of both";
        let path = self.within("ops", "log/.gitattributes");
        self.add("log-attributes", path, "*.md merge=union\n".into(), rule);
    }

    fn own_pages(&mut self) {
        let has_self = self.design.has(Feature::Identity);
        let reading = "keep-self-knowledge-and-operations-apart";
        let goals = self.within(if has_self { "self" } else { "ops" }, "goals.md");
        let rule = "every session is told what you are working towards";
        self.page("goals", goals, text!("goals.md"), rule).argued_in(reading);
        if has_self {
            let rule = "every session is told who you are, and how you like to be worked with";
            let path = self.within("self", "identity.md");
            self.page("identity", path, text!("identity.md"), rule).argued_in(reading);
            let rule = "working habits that are too long for a directive need a place where a \
                        search finds them";
            let path = self.within("self", "methodology.md");
            self.page("habits", path, text!("habits.md"), rule).argued_in(reading);
        }
    }

    fn house_rules(&mut self) {
        let preset_rule =
            json!({"preset_rule": self.fill(self.design.preset.spec().rule, Value::Null)});
        let (mut sections, mut dimensions) = (Vec::new(), Vec::new());
        for (heading, blocks) in house_rules::SECTIONS {
            let blocks: Vec<_> =
                blocks.iter().filter(|(when, _)| when.holds(self.design)).collect();
            dimensions.extend(blocks.iter().filter_map(|(when, _)| when.dimension()));
            let rules = blocks.iter().map(|(_, rule)| self.fill(rule, preset_rule.clone()));
            sections.push(json!({
                "heading": heading,
                "rules": rules.filter(|rule| !rule.is_empty()).collect::<Vec<_>>(),
            }));
        }
        dimensions.sort();
        let rule = "an agent that works in the vault reads it first; it holds only the rules that \
                    apply here";
        let more = json!({"sections": sections});
        self.write("house-rules", "AGENTS.md".into(), text!("house-rules.md"), more, rule)
            .shaped_by(&dimensions)
            .argued_in("house-rules-are-paid-for-in-every-session");
        for (host, name) in [("Claude Code", "CLAUDE.md"), ("Gemini CLI", "GEMINI.md")] {
            let rule =
                format!("{host} reads this name, and is sent on to the one set of house rules");
            self.add(&format!("import:{name}"), name.into(), "@AGENTS.md\n".into(), &rule);
        }
    }

    fn maps(&mut self) {
        let (Maps { hub, area, topics, .. }, reading) = (self.maps, "maps-keep-a-vault-navigable");
        let rule = "every map, and so every note, can be reached from one place";
        self.page(HUB, hub.path.clone(), text!("hub.md"), rule)
            .shaped_by(&[Navigation])
            .argued_in(reading);
        if let Some(area) = area {
            let rule = "it is the middle tier, between the hub and the maps";
            self.page("area", area.path.clone(), text!("area.md"), rule)
                .shaped_by(&[Navigation])
                .argued_in(Navigation.reading());
        }
        for map in topics {
            let chosen = self.design.answers.topics.as_deref().unwrap_or_default();
            let rule = match chosen.contains(&map.title) {
                true => "it is among the topics in your answers".into(),
                false => format!("the {} preset starts with this topic", self.design.preset.name()),
            };
            let more = json!({
                "map": map, "above": area.as_ref().unwrap_or(hub),
                "noun": self.design.word(Word::Notes),
            });
            self.write(
                &format!("map:{}", map.stem),
                map.path.clone(),
                text!("map.md"),
                more,
                &rule,
            )
            .shaped_by(&[Organization, Navigation])
            .argued_in(reading);
        }
    }

    fn template(&mut self, id: &str, kind: &NoteType, more: Value, rule: &str) -> &mut File {
        let mut context = json!({
            "kind": kind.name(), "noun": kind.word, "sections": kind.sections, "fields": [],
            "has_choice": false,
        });
        overlay(&mut context, &more);
        let path =
            self.within("ops", &format!("templates/{}-template.md", path::stem_for(&kind.word)));
        self.write(id, path, text!("template.md"), context, rule).shaped_by(&[
            Granularity,
            Linking,
            Schema,
        ])
    }

    fn templates(&mut self, kinds: &[NoteType]) {
        let own = &kinds[..kinds.len() - self.maps.domains.len()];
        let rule = "`rutter note new` starts from it, and its `_schema` is checked on every note \
                    of its type";
        self.template(MAIN_TEMPLATE, &own[0], json!({"has_choice": true}), rule)
            .argued_in(Schema.reading());
        for kind in &own[1..] {
            let rule = format!(
                "the {} preset has this type of note; `rutter note new --template {}` starts from \
                 it",
                self.design.preset.name(),
                kind.name()
            );
            self.template(&format!("template:{}", kind.name()), kind, Value::Null, &rule)
                .argued_in(Schema.reading());
        }
        let rule = "`rutter note new --template map` starts a new map from it";
        let path = self.within("ops", "templates/map-template.md");
        self.page("template:map", path, text!("map-template.md"), rule)
            .argued_in("maps-keep-a-vault-navigable");
        for (name, source) in
            [("extract", text!("prompt-extract.md")), ("create", text!("prompt-create.md"))]
        {
            let rule = format!(
                "`rutter learn notes` gives it to the model in the phase {name}, so that notes \
                 come out in this vault's size and words"
            );
            let path = self.within("ops", &format!("prompts/{name}.md"));
            self.page(&format!("prompt:{name}"), path, source, &rule)
                .shaped_by(&[Granularity])
                .argued_in(Granularity.reading());
        }
    }

    fn domains(&mut self, kinds: &[NoteType]) {
        let (design, reading) = (self.design, "separate-domains-share-one-graph");
        let own = &kinds[kinds.len() - self.maps.domains.len()..];
        for ((domain, map), kind) in design.answers.domains.iter().zip(&self.maps.domains).zip(own)
        {
            let (id, rule) = (slug(&domain.name), format!("you added the domain {}", domain.name));
            let mut positions = self.context["d"].clone();
            domain
                .dimensions
                .iter()
                .for_each(|(dimension, value)| positions[dimension.name()] = value.as_str().into());
            let effects = [Granularity, Linking, Schema]
                .map(|one| one.effect(positions[one.name()].as_str().unwrap_or_default()));
            let above = design.has(Feature::Maps).then_some(&self.maps.hub);
            let more = json!({"map": map, "above": above, "noun": words::plural(&domain.note)});
            self.write(&format!("domain:{id}:map"), map.path.clone(), text!("map.md"), more, &rule)
                .argued_in(reading);
            let more = json!({"d": positions, "fields": domain.fields});
            self.template(&format!("domain:{id}:template"), kind, more, &rule)
                .shaped_by(&[])
                .argued_in(reading);
            let more = json!({
                "domain": domain, "map": map, "folder": path::parent(&map.path), "collection": id,
                "effects": effects,
            });
            let path = guide_path(design, map);
            self.write(&format!("domain:{id}:guide"), path, text!("guide.md"), more, &rule)
                .argued_in(reading);
        }
    }

    fn methodology(&mut self) {
        let (design, reading) = (self.design, "a-derived-vault-can-explain-itself");
        let mut entries = Vec::new();
        for (dimension, position) in &design.positions {
            let (name, effect) = (dimension.name(), dimension.effect(&position.value));
            let mut others = dimension.positions().to_vec();
            others.retain(|(value, _)| *value != position.value);
            let entry = json!({
                "name": name, "stem": format!("why-this-{name}"), "value": position.value,
                "effect": effect, "rule": position.rule, "others": others,
                "reading": dimension.reading(),
            });
            let path = self.within("ops", &format!("methodology/why-this-{name}.md"));
            let rule = "it records one position, so that `rutter ask` can answer for this vault";
            let more = json!({"it": entry});
            self.write(&format!("rationale:{name}"), path, text!("rationale.md"), more, rule)
                .shaped_by(&[*dimension])
                .argued_in(reading);
            entries.push(entry);
        }
        let more = json!({
            "entries": entries, "preset_reason": design.preset_rule, "warnings": design.warnings,
        });
        let path = self.within("ops", &format!("methodology/{METHODOLOGY_MAP}.md"));
        let rule = "it lists the choices behind the vault";
        self.write("methodology", path, text!("methodology.md"), more, rule).argued_in(reading);
        let rule = "a person needs one page on this vault, in its own words";
        self.page("manual", self.within("ops", "manual.md"), text!("manual.md"), rule)
            .argued_in("use-your-own-words");
    }

    fn skills(&mut self) {
        for verb in verbs(self.design) {
            let (source, dimension) = match verb {
                Word::Capture => (text!("skill-capture.md"), Granularity),
                Word::Extract => (text!("skill-extract.md"), Processing),
                Word::Connect => (text!("skill-connect.md"), Linking),
                Word::Revisit => (text!("skill-revisit.md"), Maintenance),
                _ => (text!("skill-tend.md"), Automation),
            };
            for folder in SKILL_FOLDERS {
                let path = format!("{folder}/{}/SKILL.md", skill_name(self.design, verb));
                let rule = format!(
                    "an agent in the vault gets a skill under your verb for {}; hosts look in \
                     different folders",
                    verb.name()
                );
                self.page(&format!("skill:{}:{folder}", verb.name()), path, source, &rule)
                    .shaped_by(&[dimension])
                    .argued_in("use-your-own-words");
            }
        }
    }

    fn dashboards(&mut self) {
        for (name, source) in [
            ("priorities", text!("priorities.base")),
            ("projects", text!("projects.base")),
            ("inbox", text!("inbox.base")),
        ] {
            let rule = "you turned dashboards on; Obsidian shows it as a table";
            let path = format!("{DASHBOARDS}/{name}.base");
            self.page(&format!("dashboard:{name}"), path, source, rule);
        }
    }

    /// git keeps no empty folder.
    fn placeholders(&mut self) {
        let roles = ["projects", "tasks", "sources", "inbox"]
            .map(|role| (role, self.design.folders[role].clone()));
        let records = ["observations", "tensions"].map(|name| (name, self.within("ops", name)));
        for (name, folder) in
            roles.into_iter().chain(records).filter(|_| self.design.answers.adopted.is_none())
        {
            let rule = format!("git keeps no empty folder, and this one is for {name}");
            self.add(&format!("folder:{name}"), format!("{folder}/.gitkeep"), String::new(), &rule);
        }
    }
}
