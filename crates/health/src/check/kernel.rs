//! `check --kernel`: the thirteen primitives that are about a vault. `doctor` has those that are
//! about a device. A primitive tolerates a few lapses; beyond that, each note at fault is named.

use std::collections::{BTreeMap, HashSet};

use rutter_context::{Context, Error, ParsedNote, View, is_map, kinds};
use rutter_core::finding::{Code, Finding};
use rutter_core::path;
use rutter_core::text::{count, fold, slug};
use rutter_gate::{Checker, is_hub, is_knowledge, mapped};
use rutter_recall::{Mode, search};
use rutter_records::{Order, inherited, order};
use rutter_vault::settings;
use rutter_vault::settings::Role;

/// The lapses that are tolerated, in per cent.
const OF_NOTES: usize = 5;
const OF_LINKS: usize = 10;
const FEWEST_MAPS: usize = 3;
const NAMED: usize = 10;
/// Each takes a search, so only the newest descriptions are tried.
const PROBED: usize = 25;
const TOP: usize = 3;
const RESTORE: &str = "`rutter upgrade --restore` proposes what was deleted";
const OBSERVATION_STATES: [&str; 8] = [
    "pending",
    "open",
    "promoted",
    "implemented",
    "archived",
    "resolved",
    "dissolved",
    "superseded",
];
const TASK_STATES: [&str; 3] = ["open", "done", "dropped"];

type Entry<'a> = (&'a str, &'a ParsedNote);

struct Kernel<'a> {
    checker: &'a Checker<'a>,
    view: &'a View,
    /// Lasting notes, maps among them.
    notes: Vec<Entry<'a>>,
    findings: Vec<Finding>,
}

/// `faults` are those that `check` has found anyway.
pub(super) fn findings<'a>(
    cx: &Context<'_>,
    checker: &'a Checker<'a>,
    faults: &[Finding],
) -> Result<Vec<Finding>, Error> {
    let view = checker.view;
    let notes = view
        .notes_where(|file| !view.vault.is_private(file))
        .filter(|(file, one)| is_knowledge(view, file, &one.note));
    let mut kernel = Kernel { checker, view, notes: notes.collect(), findings: Vec::new() };
    kernel.form();
    kernel.links(faults);
    kernel.maps();
    kernel.schemas(faults);
    kernel.own_pages();
    kernel.records();
    kernel.discovery(cx)?;
    Ok(kernel.findings)
}

fn field(parsed: &ParsedNote, name: &str) -> Option<String> {
    parsed.note.frontmatter.text(name)
}

impl<'a> Kernel<'a> {
    fn require(&mut self, holds: bool, code: Code, file: &str, message: &str, remedy: &str) {
        if !holds {
            self.add(code, (file, 1), message, remedy);
        }
    }

    fn add(&mut self, code: Code, (file, line): (&str, u32), message: &str, remedy: &str) {
        self.findings.push(code.at(file, line, message.into(), remedy.into()));
    }

    /// Names the first few of `lapses`, if they are too large a share of `total`.
    fn tolerate(
        &mut self,
        code: Code,
        lapses: Vec<(&str, u32)>,
        (total, percent): (usize, usize),
        what: &str,
        remedy: &str,
    ) {
        if lapses.len() * 100 >= total * percent {
            let message =
                format!("{what} ({} of {total}; under {percent}% is tolerated)", lapses.len());
            for place in lapses.into_iter().take(NAMED) {
                self.add(code, place, &message, remedy);
            }
        }
    }

    fn of_notes(
        &mut self,
        code: Code,
        notes: &[Entry<'a>],
        fails: impl Fn(&str, &ParsedNote) -> bool,
        what: &str,
        remedy: &str,
    ) {
        let lapses = notes
            .iter()
            .filter(|(file, parsed)| fails(file, parsed))
            .map(|(file, _)| (*file, 1))
            .collect();
        self.tolerate(code, lapses, (notes.len(), OF_NOTES), what, remedy);
    }

    fn within(&self, role: Role, name: &str) -> String {
        path::join(self.view.vault.folder(role), name).unwrap_or_default()
    }

    fn form(&mut self) {
        let notes = self.notes.clone();
        let lacks_yaml = |_: &str, one: &ParsedNote| {
            one.note.frontmatter.body_start == 0 || one.note.frontmatter.error.is_some()
        };
        self.of_notes(
            Code::KERNEL_MARKDOWN_YAML,
            &notes,
            lacks_yaml,
            "it has no frontmatter that can be read",
            "start it with a block of YAML between `---` lines",
        );
        let is_undescribed = |file: &str, one: &ParsedNote| {
            // A description may repeat the title if that is the whole note, or only the file's name.
            let title = one.note.title(file);
            let is_one_sentence = one.note.headings.is_empty() && slug(one.body()) == slug(&title);
            let is_exempt = is_one_sentence || title == path::stem(file);
            field(one, "description")
                .is_none_or(|description| !is_exempt && slug(&title) == slug(&description))
        };
        let remedy = "say in `description` what the title does not";
        self.of_notes(
            Code::KERNEL_DESCRIPTION_FIELD,
            &notes,
            is_undescribed,
            "it has no description, or only repeats its title",
            remedy,
        );
    }

    fn links(&mut self, faults: &[Finding]) {
        let own: HashSet<&str> = self.notes.iter().map(|(file, _)| *file).collect();
        let dangling = faults
            .iter()
            .filter(|one| one.is(Code::LINK_DANGLING) && own.contains(one.path.as_str()));
        let total = self.notes.iter().map(|(_, parsed)| parsed.note.links.len()).sum();
        let lapses = dangling.map(|one| (one.path.as_str(), one.line)).collect();
        self.tolerate(
            Code::KERNEL_WIKI_LINKS,
            lapses,
            (total, OF_LINKS),
            "too many links lead nowhere",
            "mend them, and rename with `rutter note mv`",
        );

        let mut names: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        self.notes
            .iter()
            .for_each(|(file, _)| names.entry(fold(path::stem(file))).or_default().push(file));
        // Each folder may have its own index or readme.
        names.retain(|name, _| !["index", "readme"].contains(&name.as_str()));
        let fault = |(name, files): (&String, &Vec<&'a str>)| match files[..] {
            [first, .., last] => Some((
                last,
                format!("{first} has the same name, so a link by name cannot tell them apart"),
            )),
            [file] if name.contains(['#', '|', '[', ']', '^']) => {
                Some((file, "no link can hold its name".into()))
            }
            _ => None,
        };
        for (file, message) in names.iter().filter_map(fault).take(NAMED) {
            let remedy = "rename it with `rutter note mv`";
            self.add(Code::KERNEL_UNIQUE_ADDRESSES, (file, 1), &message, remedy);
        }
    }

    fn maps(&mut self) {
        let (view, checker, code) = (self.view, self.checker, Code::KERNEL_MOC_HIERARCHY);
        let (maps, others): (Vec<Entry<'a>>, Vec<Entry<'a>>) =
            self.notes.iter().partition(|(_, one)| is_map(&one.note));
        let remedy = format!("`rutter evolve set maps=on` proposes a hub and maps; {RESTORE}");
        let mut reached: Vec<&str> =
            maps.iter().map(|(file, _)| *file).filter(|file| is_hub(view, file)).collect();
        self.require(
            !reached.is_empty(),
            code,
            settings::FILE_NAME,
            "the vault has no hub: a map of `type: hub`, or one called index or home",
            &remedy,
        );
        let message =
            format!("the vault has {}, and needs {FEWEST_MAPS}", count(maps.len(), "map"));
        self.require(maps.len() >= FEWEST_MAPS, code, settings::FILE_NAME, &message, &remedy);

        // A link in either direction counts, since a map's backlinks show the maps that name it.
        let leads = |from: &str, to: &str| {
            view.note(from).is_some_and(|one| {
                one.note.links.iter().any(|link| checker.links.target(from, link) == Some(to))
            })
        };
        let mut left: Vec<&str> = maps
            .iter()
            .map(|(file, _)| *file)
            .filter(|file| !reached.is_empty() && !reached.contains(file))
            .collect();
        while let Some(above) = reached.pop() {
            reached.extend(left.extract_if(.., |map| leads(above, map) || leads(map, above)));
        }
        for map in left.iter().take(NAMED) {
            let remedy = "list it on the hub, or on another map";
            self.add(code, (map, 1), "no chain of maps leads to it from the hub", remedy);
        }

        let on_maps = mapped(checker, true);
        let indexes =
            view.notes_where(kinds::is_reserved).filter(|(_, one)| kinds::is_generated(&one.note));
        let listed: HashSet<&str> = indexes
            .flat_map(|(file, one)| {
                one.note.links.iter().filter_map(move |link| checker.links.target(file, link))
            })
            .collect();
        let is_lost =
            |file: &str, _: &ParsedNote| !on_maps.contains(file) && !listed.contains(file);
        self.of_notes(
            Code::KERNEL_TOPICS_FOOTER,
            &others,
            is_lost,
            "it names no map, and none lists it",
            "link to a map under `topics`, or in a footer",
        );
    }

    fn schemas(&mut self, faults: &[Finding]) {
        let (view, code, mut any) = (self.view, Code::KERNEL_SCHEMA_ENFORCEMENT, false);
        for (file, ParsedNote { note, text }) in
            view.notes_where(path::is_template).filter(|(_, one)| one.text.contains("_schema:"))
        {
            let block = note.frontmatter.get("_schema").filter(|block| block.is_object());
            let is_sound = block.is_some_and(|block| {
                (block["entity_type"].is_string() || !block["applies_to"].is_null())
                    && !block["required"].is_object()
                    && (block["enums"].is_null() || block["enums"].is_object())
            });
            if !is_sound {
                let message =
                    "its `_schema` cannot be read, or does not say to which notes it applies";
                let place = (file, note.frontmatter.line_of(text, "_schema"));
                self.add(code, place, message, "give it an `entity_type` and a list `required`");
            }
            any = true;
        }
        any |= view.vault.settings().is_some_and(|settings| !settings.schemas.is_empty())
            || view.paths().any(|file| file.contains(".schema."));
        let remedy = format!("`rutter evolve set schemas=on` proposes templates; {RESTORE}");
        self.require(
            any,
            code,
            settings::FILE_NAME,
            "no template or schema says what a note must hold",
            &remedy,
        );
        let broken: BTreeMap<&str, u32> = faults
            .iter()
            .filter(|one| one.is(Code::SCHEMA_VIOLATION))
            .map(|one| (one.path.as_str(), one.line))
            .collect();
        if let Some((file, line)) = broken.first_key_value() {
            let message = format!("the schemas are broken by {}", count(broken.len(), "note"));
            self.add(code, (file, *line), &message, "mend them, or relax the template");
        }
    }

    fn own_pages(&mut self) {
        let view = self.view;
        let has_text = |file: &str| view.text(file).is_some_and(|text| !text.trim().is_empty());
        if !has_text(&self.within(Role::Ops, "goals.md")) {
            for name in ["identity.md", "goals.md", "methodology.md"] {
                let file = self.within(Role::Identity, name);
                self.require(
                    has_text(&file),
                    Code::KERNEL_SELF_SPACE,
                    &file,
                    "it is missing or empty, and the vault keeps no goals in ops/ instead",
                    &format!("write it; {RESTORE}"),
                );
            }
        }
        let speaks_of_sessions = |file: &str| {
            view.note(file).is_some_and(|one| {
                one.note.headings.iter().any(|heading| fold(&heading.text).contains("session"))
            })
        };
        let holds = ["AGENTS.md", "CLAUDE.md"].into_iter().any(speaks_of_sessions);
        let remedy = format!(
            "add a section \"Each session\" that says to search first and to `rutter remember` last; {RESTORE}"
        );
        self.require(
            holds,
            Code::KERNEL_SESSION_RHYTHM,
            "AGENTS.md",
            "the house rules do not say how a session starts and ends",
            &remedy,
        );

        let folder = self.within(Role::Ops, "methodology");
        let notes = view.notes_where(|file| {
            path::is_within(file, &folder) || file.strip_suffix(".md") == Some(&folder)
        });
        let (maps, others): (Vec<_>, Vec<_>) =
            notes.partition(|(file, one)| is_map(&one.note) || path::stem(file) == "methodology");
        let remedy = format!("`rutter evolve set methodology=on` proposes them; {RESTORE}");
        self.require(
            !maps.is_empty() && !others.is_empty(),
            Code::KERNEL_METHODOLOGY_FOLDER,
            &folder,
            "the vault does not explain itself: this needs a map and at least one note",
            &remedy,
        );
    }

    fn records(&mut self) {
        let (view, code) = (self.view, Code::KERNEL_OPERATIONAL_LEARNING_LOOP);
        for name in ["observations", "tensions"] {
            let folder = self.within(Role::Ops, name);
            self.require(
                view.exists(&folder),
                code,
                &folder,
                &format!("there is no folder for {name}"),
                &format!("make it; {RESTORE}"),
            );
            self.states(code, &folder, &OBSERVATION_STATES);
        }
        let (code, folder) = (Code::KERNEL_TASK_STACK, view.vault.folder(Role::Tasks));
        self.require(
            view.exists(folder) || view.exists("ops/tasks.md"),
            code,
            folder,
            "there is no folder for tasks",
            &format!("make it; {RESTORE}"),
        );
        if !rutter_vault::foreign::is_agentplane(view.vault.root()) {
            self.states(code, folder, &TASK_STATES);
        }
        let orders = view
            .files_in(&order::queue(&view.vault, false))
            .into_iter()
            .filter(|file| file.ends_with(".json") && !inherited::is_list(file));
        let unreadable = orders
            .filter_map(|file| Some((file.clone(), view.load::<Order>(&file).err()?.message)));
        for (file, reason) in unreadable
            .chain(inherited::queue_fault(&view.vault).map(|(file, reason)| (file.into(), reason)))
        {
            let message = format!("the queue cannot be read: {reason}");
            self.add(code, (&file, 1), &message, "correct the file, or restore it from git");
        }
    }

    fn states(&mut self, code: Code, folder: &str, known: &[&str]) {
        let notes = self.view.notes_where(|file| path::is_within(file, folder));
        for (file, ParsedNote { note, text }) in notes.filter(|(_, one)| !is_map(&one.note)) {
            let message = match note.frontmatter.text("status") {
                Some(status) if !known.contains(&&*fold(&status)) => {
                    format!("its status is `{status}`")
                }
                _ if note.frontmatter.error.is_some() => "its status cannot be read".into(),
                _ => continue,
            };
            let place = (file, note.frontmatter.line_of(text, "status"));
            self.add(code, place, &message, &format!("give one of {}", known.join(", ")));
        }
    }

    fn discovery(&mut self, cx: &Context<'_>) -> Result<(), Error> {
        let described =
            self.notes.iter().filter(|(_, one)| !is_map(&one.note)).filter_map(|(file, one)| {
                Some((one.note.date(file), *file, slug(&field(one, "description")?)))
            });
        let mut described: Vec<_> = described.collect();
        described.sort_by(|a, b| b.cmp(a));
        let (mut lapses, tried) = (Vec::new(), described.len().min(PROBED));
        for (_, file, words) in described.iter().take(PROBED) {
            let is_shared = described.iter().any(|(_, other, same)| other != file && same == words);
            let query = words.replace('-', " ");
            let found = || search::notes(cx, &self.view.vault, &[], &query, Mode::Keyword, TOP);
            lapses.extend(
                (words.is_empty() || is_shared || !found()?.0.iter().any(|hit| hit == file))
                    .then_some((*file, 1)),
            );
        }
        let what = format!(
            "its description is another note's too, or a search for it does not find it among the first {TOP}"
        );
        self.tolerate(
            Code::KERNEL_DISCOVERY_FIRST,
            lapses,
            (tried, OF_NOTES),
            &what,
            "describe it in words that only it has",
        );
        Ok(())
    }
}
