//! `setup`: `init`, `connect` and `import` in one, for every host on this machine.

mod reply;

use std::path::PathBuf;

use rutter_context::{Answer, Context, Cx, Error, Op, Operation, Read, Screen, state};
use rutter_corpus::Models;
use rutter_device::{connect, transcripts};
use rutter_hosts::Host;
use rutter_vault::{disk, settings};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use reply::{HostSetUp, SetUp, VaultState};

/// Enough for where the work stood.
const RECALL_CHARS: usize = 2_400;

/// Give every agent on this machine the same memory
///
/// It makes a vault or adopts your folder of notes, connects each agent that it finds, and imports
/// their past sessions. In a terminal it shows what would change, and asks. Running it again adds
/// only what is new.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Setup {
    /// The vault's folder: a new one, your notes, or a clone [default: the home vault, or ~/vault]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Only this host, whether or not it is found (repeatable)
    #[arg(long)]
    host: Vec<Host>,
    /// Ask nothing
    #[arg(short, long)]
    yes: bool,
    /// Only show what would change
    #[arg(long)]
    dry_run: bool,
    /// Disconnect the hosts that `setup` has connected; the vault and the sessions stay
    #[arg(long, conflicts_with_all = ["folder", "dry_run"])]
    undo: bool,
}

/// What `--undo` takes back.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    connected: Vec<Host>,
}

fn record_file(cx: &Context<'_>) -> Result<PathBuf, Error> {
    Ok(cx.environment.data_folder()?.join("setup.json"))
}

/// Each step is a command of its own, so that it sees the settings that the last one wrote.
fn step(cx: &Context<'_>, name: &str, request: Value) -> Result<Answer, Error> {
    let steps = [
        rutter_design::OPERATIONS,
        rutter_device::OPERATIONS,
        rutter_corpus::OPERATIONS,
        rutter_recall::OPERATIONS,
    ];
    let step: Option<&Operation> = steps.into_iter().flatten().find(|step| step.name == name);
    let step = step.ok_or_else(|| rutter_context::Cause::Internal.error(name))?;
    (step.run_json)(cx.environment, request, &Screen::Pipe)
}

fn changed_files(connection: &Value) -> Vec<String> {
    let files =
        connection["files"].as_array().into_iter().flatten().filter(|file| file["changed"] == true);
    files.filter_map(|file| Some(file["path"].as_str()?.to_owned())).collect()
}

impl Op for Setup {
    const NAME: &'static str = "setup";
    type Access = Read;
    type Reply = SetUp;

    fn run(self, cx: &Cx<'_, Read>) -> Result<SetUp, Error> {
        rutter_gate::require_device_writer(cx)?;
        let mut record: Record = state::load(&record_file(cx)?)?.unwrap_or_default();
        let mut reply = SetUp::at(cx, self.dry_run, self.undo)?;
        if self.undo {
            return self.take_back(cx, record, reply);
        } else if !self.yes && !self.dry_run {
            return Err(Error::usage("this would change your agents' settings")
                .hint("add --yes to go ahead, or --dry-run to see what would change"));
        }
        self.make_vault(cx, &mut reply)?;
        // A host whose settings cannot be read is still there.
        let is_found =
            |host: &Host| connect::installed(cx, *host).map_or(true, |found| found.present);
        let is_wanted = |host: &Host| {
            if self.host.is_empty() { is_found(host) } else { self.host.contains(host) }
        };
        for host in Host::ALL.into_iter().filter(is_wanted) {
            let mut one = HostSetUp::of(host);
            let outcomes = [self.connect(cx, &mut one, &mut record), self.import(cx, &mut one)];
            one.faults = outcomes.into_iter().filter_map(|it| Some(it.err()?.message)).collect();
            reply.hosts.push(one);
        }
        if !self.dry_run {
            reply.notices.extend(
                Models::of(cx)
                    .embedder(true)
                    .err()
                    .map(|error| format!("{error}; until it is, searches go by words alone")),
            );
            reply.notices.extend(
                step(cx, "index", json!({"keyword": true})).err().map(|error| error.message),
            );
            cx.environment
                .detach(cx.environment.named_vault().as_deref(), &["index", "--background=all"]);
            reply.remembers = remembered(cx);
        }
        Ok(reply)
    }
}

impl Setup {
    fn make_vault(&self, cx: &Context<'_>, reply: &mut SetUp) -> Result<(), Error> {
        let named = self
            .folder
            .as_ref()
            .map(|it| cx.environment.absolute(it))
            .or(cx.environment.named_vault());
        let (home, is_named) = (cx.environment.home()?, named.is_some());
        // A folder that merely has the usual name may be anything, so only one that is named is adopted.
        let is_free = |folder: &PathBuf| {
            disk::list(folder).is_empty() && !folder.is_file()
                || folder.join(settings::FILE_NAME).exists()
        };
        let usual =
            || ["vault", "rutter-vault"].map(|name| home.join(name)).into_iter().find(is_free);
        // A home vault that is gone may be on a disk that is not mounted, and must not be made anew.
        let known = named.is_none().then(|| cx.home_vault_if_any()).transpose()?.flatten();
        let folder =
            named.or(known.map(|vault| vault.root().into())).or_else(usual).ok_or_else(|| {
                Error::usage("~/vault and ~/rutter-vault hold other files")
                    .hint("name a folder: `rutter setup DIR`")
            })?;
        let request =
            json!({"folder": folder, "yes": true, "dry_run": self.dry_run, "home": is_named});
        let Answer { json: made, notices, .. } = step(cx, "init", request)?;
        reply.vault = made["vault"].as_str().map(Into::into);
        reply.created = made["created"].as_array().map_or(0, Vec::len);
        reply.vault_state = match reply.created {
            0 => VaultState::Kept,
            _ if made["adopted"].is_null() => VaultState::Made,
            _ => VaultState::Adopted,
        };
        reply.notices.extend(notices);
        Ok(())
    }

    fn connect(
        &self,
        cx: &Context<'_>,
        one: &mut HostSetUp,
        record: &mut Record,
    ) -> Result<(), Error> {
        let (host, before) = (one.host, connect::installed(cx, one.host)?);
        if host.has_hooks() && before.hooks && !before.some_hooks {
            one.next_steps
                .push("Its rutter plugin is enabled, so its settings are left alone.".into());
            return Ok(());
        }
        let planned = step(cx, "connect", json!({"host": host, "dry_run": true}))?.json;
        one.files = changed_files(&planned);
        if self.dry_run || one.files.is_empty() {
            return Ok(());
        }
        // First, so that a connection that is cut short can be taken back too.
        if !before.some_hooks && !before.mcp && !record.connected.contains(&host) {
            record.connected.push(host);
            state::save(&record_file(cx)?, record)?;
        }
        let done = step(cx, "connect", json!({"host": host}))?.json;
        one.next_steps = serde_json::from_value(done["next_steps"].clone()).unwrap_or_default();
        Ok(())
    }

    fn import(&self, cx: &Context<'_>, one: &mut HostSetUp) -> Result<(), Error> {
        one.transcripts = transcripts(cx, one.host)?;
        if one.transcripts > 0 && !self.dry_run {
            let done = step(cx, "import", json!({"host": one.host}))?.json;
            let number = |field: &str| done[field].as_u64().unwrap_or_default() as usize;
            (one.imported, one.known) = (number("sessions"), number("unchanged"));
            one.skipped_records = number("skipped_records");
        }
        Ok(())
    }

    fn take_back(
        &self,
        cx: &Context<'_>,
        mut record: Record,
        mut reply: SetUp,
    ) -> Result<SetUp, Error> {
        reply.vault = cx.home_folder().ok().map(|folder| folder.display().to_string());
        let is_wanted = |host: &Host| self.host.is_empty() || self.host.contains(host);
        for host in record.connected.clone().into_iter().filter(is_wanted) {
            let mut one = HostSetUp::of(host);
            match step(cx, "disconnect", json!({"host": host})) {
                Ok(done) => {
                    one.files = changed_files(&done.json);
                    one.next_steps =
                        serde_json::from_value(done.json["next_steps"].clone()).unwrap_or_default();
                    record.connected.retain(|other| *other != host);
                    state::save(&record_file(cx)?, &record)?;
                }
                Err(error) => one.faults.push(error.message),
            }
            reply.hosts.push(one);
        }
        Ok(reply)
    }
}

/// Where the work in this repository stood; outside one, the latest session of all.
fn remembered(cx: &Context<'_>) -> Option<String> {
    let text = step(cx, "handover", json!({"budget": RECALL_CHARS})).ok()?.text;
    // The first lines are the mark and the words to an agent, and the last is the mark.
    let lines: Vec<&str> =
        text.lines().filter(|line| !line.starts_with("Left out for length")).collect();
    Some(lines.get(2..lines.len().checked_sub(1)?)?.join("\n").trim_end().into())
}
