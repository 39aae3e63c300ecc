//! What an agent may never write, whatever the command. The gate asks here before every write.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use rutter_context::{Cause, Context, Error, Identity, Projects, View, kinds};
use rutter_core::frontmatter::Frontmatter;
use rutter_core::path;
use rutter_core::plan::{Change, Plan};
use rutter_records::{Autonomy, Charter};
use rutter_vault::settings::Role;
use rutter_vault::{Vault, settings};

/// The charters' verdicts, each looked up once while the gate is open.
#[derive(Default)]
pub(crate) struct Limits {
    projects: OnceLock<Projects>,
    /// Whether the caller's own charters allow only reading.
    is_reader: OnceLock<bool>,
    /// The same for each place.
    closed: Mutex<HashMap<Place, bool>>,
}

/// A folder, a project, and whether it is private.
type Place = (String, Option<String>, bool);

fn read_only() -> Error {
    Cause::Autonomy
        .error("a charter sets autonomy A0 here, so an agent may only read")
        .hint("tell the user what you would have done")
}

pub(crate) fn only_a_person(what: &str) -> Error {
    Cause::Autonomy.error(format!("only a person may {what}")).hint("ask the user to run this")
}

/// Refuses an agent at A0. For a command that has effects before it writes, or outside the gate.
pub fn require_writer(cx: &Context<'_>, vault: &Vault) -> Result<(), Error> {
    Limits::default().admit_file(cx, vault, "", None)
}

/// The same for a change to this device's settings or archive, which the home vault's charters govern.
pub fn require_device_writer(cx: &Context<'_>) -> Result<(), Error> {
    // A vault that is gone has no charter, and must not stand in the way of `disconnect`.
    cx.home_vault().map_or(Ok(()), |vault| require_writer(cx, &vault))
}

/// The lowest level of the charters above `file` and above `areas`.
pub(crate) fn level(vault: &Vault, file: &str, areas: &[String], is_private: bool) -> Autonomy {
    let below = file.strip_prefix(&format!("{}/", vault.folder(Role::Private))).unwrap_or(file);
    let folders = areas.iter().map(String::as_str).chain([path::parent(below)]);
    let chain: Vec<Charter> =
        folders.flat_map(|folder| Charter::chain(vault, folder, is_private)).collect();
    Autonomy::of(&chain)
}

impl Limits {
    /// `view` is what `plan` was made from, if it is known.
    pub fn admit(
        &self,
        cx: &Context<'_>,
        vault: &Vault,
        plan: &Plan,
        view: Option<&View>,
    ) -> Result<(), Error> {
        for edit in plan.edits.iter().filter(|_| cx.environment.is_agent()) {
            let file = edit.path.as_str();
            let old = view.and_then(|view| view.change_of(file)?.old_text());
            let new = view.and_then(|view| view.text(file));
            for text in [&old, &new].map(|text| text.as_deref().unwrap_or_default()) {
                self.admit_file(cx, vault, file, Frontmatter::parse(text).text("project"))?;
            }
            // An agent never moves its own limits, even with a command that the user has allowed.
            let is_set_up = view.is_none()
                && matches!(edit.change, Change::Create { .. } | Change::Place { .. });
            let policy = |text: &Option<String>| {
                let vault = vault.with_settings(text.as_deref().unwrap_or_default()).ok()?;
                Some(vault.settings()?.policy.accept.clone())
            };
            if kinds::is_charter(file) && !is_set_up {
                return Err(only_a_person("change a charter"));
            } else if file == settings::FILE_NAME && policy(&old) != policy(&new) {
                return Err(only_a_person("change what is accepted unasked"));
            }
        }
        Ok(())
    }

    /// Refuses an agent for whom a charter sets A0: above `file`, above the area of its `project`,
    /// or above that of the project in which the agent works.
    pub fn admit_file(
        &self,
        cx: &Context<'_>,
        vault: &Vault,
        file: &str,
        project: Option<String>,
    ) -> Result<(), Error> {
        if !cx.environment.is_agent() {
            return Ok(());
        }
        let projects = self.projects.get_or_init(|| Projects::load(vault));
        let is_reader = || {
            // Telling the caller's project runs git.
            let has_areas = projects.pages().any(|page| page.area().is_some());
            let identity = cx.code_checkout().filter(|_| has_areas).and_then(Identity::around);
            identity.and_then(|identity| projects.of_identity(&identity)).is_some_and(|own| {
                let areas: Vec<String> = own.pages.iter().filter_map(|page| page.area()).collect();
                level(vault, "", &areas, own.is_private()) == Autonomy::A0
            })
        };
        let key = (path::parent(file).to_owned(), project, vault.is_private(file));
        let is_closed = |(_, project, is_private): &Place| {
            let named = project.iter().flat_map(|name| projects.named(name));
            let areas: Vec<String> =
                named.flat_map(|project| project.pages).filter_map(|page| page.area()).collect();
            level(vault, file, &areas, *is_private) == Autonomy::A0
        };
        let mut closed = self.closed.lock().unwrap_or_else(PoisonError::into_inner);
        if *self.is_reader.get_or_init(is_reader)
            || *closed.entry(key).or_insert_with_key(is_closed)
        {
            return Err(read_only());
        }
        Ok(())
    }
}
