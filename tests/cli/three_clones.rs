//! Three clones work, make things private, forget and sync at random. Each thing carries a marker.
//!
//! `RUTTER_SEEDS=N` tries N seeds in place of the usual few.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::Value;

use crate::checkouts::says;
use crate::home::Home;
use crate::sync::clones;

const STEPS: usize = 36;
const PROJECTS: [&str; 3] = ["zqone", "zqtwo", "zqthree"];

type Markers = BTreeSet<String>;

/// What a clone, or the remote, has been told.
#[derive(Default, Clone)]
struct Knowledge {
    projects: BTreeSet<usize>,
    private: Markers,
    forgotten: Markers,
}

struct World {
    random: fastrand::Rng,
    server: Home,
    machines: [Home; 3],
    /// The machines', then the remote's.
    known: [Knowledge; 4],
    /// Each marker, with the project of what carries it.
    owners: BTreeMap<String, Option<usize>>,
    /// The marker in the title of each note.
    notes: Vec<String>,
    /// The id of each session, the marker in its commit, and that in its transcript.
    sessions: Vec<[String; 3]>,
    /// By the marker of a line, that of the note to which it was added.
    additions: BTreeMap<String, String>,
    story: Vec<String>,
}

fn markers_in(text: &str) -> Markers {
    let starts = text.match_indices("zq").filter_map(|(at, _)| text.get(at..at + 6));
    starts.filter(|word| word.ends_with('x')).map(Into::into).collect()
}

impl World {
    fn marker(&mut self, project: Option<usize>) -> String {
        let marker = format!("zq{:03}x", self.owners.len());
        self.owners.insert(marker.clone(), project);
        marker
    }

    fn run(&mut self, machine: usize, folder: &str, arguments: &[&str]) -> Value {
        self.story.push(format!("{machine} in {folder}: {}", arguments.join(" ")));
        let output = self.machines[machine].try_in(folder, arguments);
        let errors = String::from_utf8_lossy(&output.stderr);
        let reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        let has_clashed = reply["conflicts"].as_array().is_some_and(|all| !all.is_empty());
        self.require(output.status.success() || has_clashed, &format!("{reply} {errors}"));
        reply
    }

    fn require(&self, holds: bool, what: &str) {
        assert!(holds, "{what}\nafter:\n{}", self.story.join("\n"));
    }

    fn checkout(&self, machine: usize, project: usize) -> &'static str {
        let (home, name) = (&self.machines[machine], PROJECTS[project]);
        if !home.path(name).exists() {
            home.git("", &["init", name]);
            home.git(
                name,
                &["remote", "add", "origin", &format!("git@example.com:{name}/{name}.git")],
            );
        }
        name
    }

    fn session(&mut self, machine: usize, project: usize) {
        let [subject, said] = [0; 2].map(|_| self.marker(Some(project)));
        let (id, folder) =
            (format!("session-{:03}", self.sessions.len()), self.checkout(machine, project));
        self.story.push(format!("{machine} in {folder}: {id} commits {subject} and says {said}"));
        let rule = says(&format!("From now on never use {said} in this project."));
        self.machines[machine].talk(folder, &id, &[rule], Some(&format!("Ship {subject}")));
        self.sessions.push([id, subject, said]);
    }

    fn note(&mut self, machine: usize, project: Option<usize>) {
        let marker = self.marker(project);
        let folder = project.map_or("", |project| self.checkout(machine, project));
        let text = format!("Mind {marker}.");
        match self.random.usize(..3) {
            0 => drop(self.run(machine, folder, &["note", "new", &marker, "--text", &text])),
            1 => drop(self.run(machine, folder, &["task", "add", &marker])),
            _ => {
                let proposal = self.run(machine, folder, &["remember", &text, "--title", &marker]);
                if self.random.bool() {
                    self.run(machine, folder, &["sync", "--local"]);
                }
                self.run(machine, folder, &["accept", proposal["id"].as_str().unwrap()]);
            }
        }
        self.notes.push(marker);
    }

    /// The marker and path of a note that this machine has.
    fn some_note(&mut self, machine: usize) -> Option<(String, String)> {
        let folders = ["notes", "tasks", "private/notes", "private/tasks"];
        let places = self
            .notes
            .iter()
            .flat_map(|note| folders.map(|it| (note.clone(), format!("{it}/{note}.md"))));
        let there: Vec<_> = places
            .filter(|(_, file)| self.machines[machine].path("vault").join(file).exists())
            .collect();
        self.random.choice(there)
    }

    fn edit(&mut self, machine: usize) -> Option<()> {
        let (note, file) = self.some_note(machine)?;
        let (marker, home) = (self.marker(self.owners[&note]), &self.machines[machine]);
        let file = format!("vault/{file}");
        home.write(&file, &format!("{}\nAdded: {marker}\n", home.read(&file)));
        self.story.push(format!("{machine} adds {marker} to {file}"));
        if file.starts_with("vault/private/") {
            self.known[machine].private.insert(marker.clone());
        }
        self.additions.insert(marker, note);
        Some(())
    }

    fn hide_note(&mut self, machine: usize) -> Option<()> {
        let (note, file) =
            self.some_note(machine).filter(|(_, file)| !file.starts_with("private/"))?;
        // A conflict's copy is a file of its own, which the user has not moved.
        let names =
            fs::read_dir(self.machines[machine].path("vault").join(&file).parent()?).ok()?;
        (names.flatten().filter(|it| it.file_name().to_string_lossy().contains(&note)).count()
            == 1)
            .then_some(())?;
        let markers = markers_in(&self.machines[machine].read(&format!("vault/{file}")));
        self.run(machine, "vault", &["note", "mv", &file, &format!("private/{file}")]);
        self.known[machine].private.extend(markers);
        Some(())
    }

    fn forget_note(&mut self, machine: usize) -> Option<()> {
        let (_, file) = self.some_note(machine)?;
        let named = self.run(machine, "vault", &["forget", &file, "--dry-run"])["removed"].clone();
        let texts = named
            .as_array()?
            .iter()
            .map(|it| self.machines[machine].read(&format!("vault/{}", it.as_str().unwrap())));
        let markers = markers_in(&texts.collect::<String>());
        let removed = self.run(machine, "vault", &["forget", &file])["removed"].clone();
        self.require(removed == named, &format!("the dry run named {named}, and {removed} went"));
        self.known[machine].forgotten.extend(markers);
        Some(())
    }

    fn forget_session(&mut self, machine: usize) -> Option<()> {
        let listed = self.run(machine, "vault", &["sessions", "-n", "99"]).to_string();
        let known: Vec<_> =
            self.sessions.iter().filter(|[id, ..]| listed.contains(id)).cloned().collect();
        let [id, subject, said] = self.random.choice(known)?;
        self.run(machine, "vault", &["forget", &id]);
        self.known[machine].forgotten.extend([subject, said]);
        Some(())
    }

    fn barred(&self, by: &Knowledge) -> Markers {
        let is_private = |(_, project): &(&String, &Option<usize>)| {
            project.is_some_and(|it| by.projects.contains(&it))
        };
        let of_projects = self.owners.iter().filter(is_private).map(|(marker, _)| marker);
        of_projects.chain(&by.private).chain(&by.forgotten).cloned().collect()
    }

    fn sync(&mut self, machine: usize) {
        let before = self.server.objects("vault.git");
        self.run(machine, "", &["sync"]);
        let mut both = self.known[machine].clone();
        both.projects.extend(&self.known[3].projects);
        both.private.extend(self.known[3].private.clone());
        both.forgotten.extend(self.known[3].forgotten.clone());
        let (after, barred) = (self.server.objects("vault.git"), self.barred(&both));
        let leaked = &(&markers_in(&after) - &markers_in(&before)) & &barred;
        self.require(leaked.is_empty(), &format!("the remote has gained {leaked:?}"));
        for name in both.projects.iter().map(|&project| PROJECTS[project]) {
            self.require(
                before.contains(name) || !after.contains(name),
                &format!("the remote has gained {name}"),
            );
        }
        (self.known[machine], self.known[3]) = (both.clone(), both);
    }

    fn step(&mut self) {
        let (machine, project) = (self.random.usize(..3), self.random.usize(..PROJECTS.len()));
        match self.random.usize(..20) {
            0..3 => self.session(machine, project),
            3..7 => {
                self.note(machine, Some(project).filter(|_| !self.story.len().is_multiple_of(3)))
            }
            7..9 => drop(self.edit(machine)),
            9 if project > 0 => {
                self.run(
                    machine,
                    "",
                    &["privacy", "add", &format!("example.com/{}", PROJECTS[project])],
                );
                self.known[machine].projects.insert(project);
            }
            9 | 10 => drop(self.hide_note(machine)),
            11 | 12 => drop(self.forget_note(machine)),
            13 => drop(self.forget_session(machine)),
            14 | 15 => drop(self.run(machine, "", &["sync", "--local"])),
            _ => self.sync(machine),
        }
    }

    fn settle(&mut self) {
        (0..9).for_each(|turn| self.sync(turn % 3));
        let held = |home: &Home| markers_in(&home.stored());
        let (held, all): (Vec<Markers>, _) =
            (self.machines.iter().map(held).collect(), self.known[3].clone());
        let barred = self.barred(&all);
        let shared = markers_in(&self.server.git("vault.git", &["archive", "main"]));
        for marker in self.owners.keys() {
            let holders = held.iter().filter(|markers| markers.contains(marker)).count();
            let is_said = self.sessions.iter().any(|[.., said]| said == marker);
            // A line that was added to a withdrawn note stays on one device.
            let is_local =
                is_said || self.additions.get(marker).is_some_and(|note| barred.contains(note));
            let is_right = match () {
                () if all.forgotten.contains(marker) => holders == 0 && !shared.contains(marker),
                () if barred.contains(marker) || is_local => {
                    holders > 0 && !shared.contains(marker)
                }
                () => holders == 3 && shared.contains(marker),
            };
            if !is_right {
                let mut search = self.server.command("git");
                let shared = search
                    .args(["-C", "vault.git", "grep", marker, "main"])
                    .output()
                    .unwrap()
                    .stdout;
                let (shared, is_barred) =
                    (String::from_utf8_lossy(&shared), barred.contains(marker));
                self.require(
                    false,
                    &format!("{holders} hold {marker}; barred: {is_barred}; shared: {shared}"),
                );
            }
        }
    }
}

#[test]
fn the_remote_never_gains_what_is_private_or_forgotten_and_nothing_else_is_lost() {
    let number = |name, usual| std::env::var(name).map_or(usual, |it| it.parse().unwrap());
    for seed in number("RUTTER_FIRST_SEED", 0)..number("RUTTER_SEEDS", 3) {
        let (server, machines) = clones::<3>();
        machines.iter().for_each(|home| {
            home.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n")
        });
        let (known, owners, notes, sessions, additions) = Default::default();
        let (random, story) = (fastrand::Rng::with_seed(seed), vec![format!("seed {seed}")]);
        let mut world =
            World { random, server, machines, known, owners, notes, sessions, additions, story };
        (0..STEPS).for_each(|_| world.step());
        world.settle();
    }
}
