//! `doctor`: whether this device is set up to capture, brief, recall and sync.

use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use jiff::{SignedDuration, Timestamp};
use rutter_context::{
    BAD, CAUTION, Context, Cx, Error, Exit, FAINT, GOOD, Op, Projects, Read, Reply, STRONG, Screen,
    TIMEOUT, hook_log,
};
use rutter_core::text::{count, printable};
use rutter_corpus::{Coverage, Models, SearchSources, sources};
use rutter_device::{connect, privacy, repository};
use rutter_encoder::AnyEmbedder;
use rutter_hosts::Host;
use rutter_recall::brief;
use rutter_records::{Last, last_sync};
use rutter_sessions::{Archive, spool};
use rutter_vault::Vault;
use rutter_vault::git::Git;
use rutter_vault::settings::{Level, SearchMode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const RECENT: SignedDuration = SignedDuration::from_hours(7 * 24);
/// Room for a short session's digest and record.
const ROOM_NEEDED: usize = 256 << 10;
/// The first with `merge-tree --write-tree`.
const GIT_NEEDED: [u32; 2] = [2, 38];

/// Check this device: hooks, capture, model, index and git
///
/// It changes nothing, and exits with 1 if something is broken.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Doctor {}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Diagnosis {
    checks: Vec<Check>,
}

#[derive(Serialize, JsonSchema)]
struct Check {
    name: &'static str,
    state: State,
    message: String,
    remedy: Option<String>,
    /// The primitives of the kernel that it tests. `check --kernel` tests those of the vault.
    primitives: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum State {
    Ok,
    Warning,
    Error,
}

fn ok(name: &'static str, message: impl ToString) -> Check {
    let primitives: &[&str] = match name {
        "hosts" | "claude" | "codex" | "gemini" | "cursor" => {
            &["tree-injection", "session-rhythm", "session-capture"]
        }
        "brief" => &["tree-injection"],
        "model" | "index" => &["semantic-search"],
        "capture" => &["session-capture"],
        _ => &[],
    };
    Check { name, state: State::Ok, message: message.to_string(), remedy: None, primitives }
}

fn warning(name: &'static str, message: impl ToString, remedy: impl ToString) -> Check {
    Check { state: State::Warning, remedy: Some(remedy.to_string()), ..ok(name, message) }
}

fn broken(name: &'static str, message: impl ToString, remedy: impl ToString) -> Check {
    Check { state: State::Error, ..warning(name, message, remedy) }
}

fn or_broken(name: &'static str, outcome: Result<Check, Error>) -> Check {
    outcome.unwrap_or_else(|error| Check {
        state: State::Error,
        remedy: error.hint,
        ..ok(name, error.message)
    })
}

impl Op for Doctor {
    const NAME: &'static str = "doctor";
    type Access = Read;
    type Reply = Diagnosis;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Diagnosis, Error> {
        let vault = cx.home_vault();
        let mut checks = vec![or_broken(
            "vault",
            vault.clone().map(|vault| ok("vault", vault.root().display())),
        )];
        checks.extend(cx.project_vault_folder().map(|folder| match cx.trusts(&folder) {
            true => ok("project", format!("{} is trusted", folder.display())),
            false => warning(
                "project",
                format!("{} is searched, but nothing is injected from it", folder.display()),
                "read it, then run `rutter trust`",
            ),
        }));
        let hosts: Vec<Check> = Host::ALL
            .into_iter()
            .filter_map(|host| {
                hooks(cx, host).transpose().map(|check| or_broken(host.name(), check))
            })
            .collect();
        if hosts.is_empty() {
            checks.push(warning(
                "hosts",
                "no agent host is connected",
                "run `rutter connect claude`, codex, gemini or cursor",
            ));
        }
        checks.extend(hosts);
        checks.extend([
            or_broken("failures", failures(cx)),
            or_broken("capture", capture(cx)),
            or_broken("model", model(cx)),
        ]);
        checks.push(or_broken("git", git(cx)));
        if let Ok(vault) = vault {
            checks.extend([
                or_broken("brief", briefing(cx, &vault)),
                or_broken("index", index(cx, &vault)),
                or_broken("sync", syncing(cx, &vault)),
                or_broken("privacy", private(cx, &vault)),
            ]);
            let remedy = "take it out of those settings, once rutter's hooks work";
            checks.extend(
                rutter_records::inherited::hooks::remarks(cx, vault.root())
                    .iter()
                    .map(|remark| warning("old hook", remark, remedy)),
            );
        }
        Ok(Diagnosis { checks })
    }
}

fn ago(cx: &Context<'_>, time: Timestamp) -> String {
    match cx.now().duration_since(time).as_mins().max(0) as usize {
        0 => "just now".into(),
        minutes @ ..120 => format!("{} ago", count(minutes, "minute")),
        minutes @ ..2880 => format!("{} ago", count(minutes / 60, "hour")),
        minutes => format!("{} ago", count(minutes / 1440, "day")),
    }
}

/// `None` for a host that is not on this device.
fn hooks(cx: &Context<'_>, host: Host) -> Result<Option<Check>, Error> {
    let (name, installed) = (host.name(), connect::installed(cx, host)?);
    let fired = std::fs::read_to_string(hook_log::firing_file(cx.environment, host)?).ok();
    let fired =
        fired.and_then(|time| time.trim().parse::<Timestamp>().ok()).map(|time| ago(cx, time));
    let again = format!("run `rutter connect {name}`");
    Ok(Some(match (installed.program_missing, installed.hooks, fired) {
        (Some(program), ..) => {
            broken(name, format!("its hooks run {program}, which is gone"), again)
        }
        (_, false, None) if !installed.present => return Ok(None),
        (_, false, _) if installed.some_hooks => {
            warning(name, "some hooks are missing, or are as an earlier version wrote them", again)
        }
        (_, false, None) => warning(name, "hooks are not installed", again),
        (_, false, Some(when)) => {
            warning(name, format!("hooks are not all installed here; one last fired {when}"), again)
        }
        (_, true, None) => warning(
            name,
            "hooks are installed, but have never fired",
            format!(
                "start a session; if the host asks you to approve the hooks or the folder, do so (`rutter connect {name}` says how)"
            ),
        ),
        (_, true, Some(when)) if !installed.mcp => {
            warning(name, format!("hooks last fired {when}; the MCP server is not listed"), again)
        }
        (_, true, Some(when)) => ok(
            name,
            format!("hooks are installed, and last fired {when}; the MCP server is listed"),
        ),
    }))
}

fn failures(cx: &Context<'_>) -> Result<Check, Error> {
    let failures = hook_log::recent_failures(cx, RECENT);
    let log = hook_log::log_file(cx.environment)?;
    Ok(match failures.last() {
        None => ok("failures", "no hook has failed in the last week"),
        Some(last) => warning(
            "failures",
            format!(
                "{} in the last week; the latest: {last}",
                count(failures.len(), "hook failure")
            ),
            format!("all are in {}; delete it once they are mended", log.display()),
        ),
    })
}

fn capture(cx: &Context<'_>) -> Result<Check, Error> {
    let archive = Archive::of(cx)?;
    let stored = format!("{} in {}", count(archive.count(), "digest"), archive.folder().display());
    let folders = [Some(archive.folder().to_owned()), cx.home_folder().ok()];
    if let Some(full) = folders.iter().flatten().find(|folder| is_full(folder)) {
        return Ok(broken(
            "capture",
            format!(
                "there is no space left for {}, so sessions are not being captured",
                full.display()
            ),
            "free some, then run `rutter import --host HOST` for the sessions that were missed",
        ));
    }
    let level = cx.home_vault().ok().and_then(|vault| Some(vault.settings()?.capture.level));
    Ok(match spool::waiting(cx) {
        _ if level == Some(Level::Off) => warning(
            "capture",
            format!("it is off, so no session is recorded; {stored}"),
            "set `level` under [capture] in rutter.toml; \"metadata\" opens no transcript",
        ),
        0 => ok("capture", stored),
        waiting => warning(
            "capture",
            format!("{stored}; {} not yet in the vault", count(waiting, "record")),
            "run `rutter capture`",
        ),
    })
}

/// A hook on a full disk cannot even log its failure. Only writing shows a quota too, so this writes
/// a file that has no name.
fn is_full(folder: &Path) -> bool {
    let Some(nearest) = folder.ancestors().find(|above| above.is_dir()) else { return false };
    let written = tempfile::tempfile_in(nearest)
        .and_then(|mut file| file.write_all(&vec![1; ROOM_NEEDED]).and_then(|()| file.sync_data()));
    written.is_err_and(|error| {
        matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
    })
}

fn model(cx: &Context<'_>) -> Result<Check, Error> {
    let name = Models::of(cx).embedder_name();
    Ok(match Models::of(cx).available_embedder()? {
        Some(model) if model.endpoint().is_some() => {
            match finds_a_paraphrase(&AnyEmbedder::open(&model)?) {
                Ok(true) => ok(
                    "model",
                    format!(
                        "{name} finds a paraphrase; hooks use no endpoint, so prompts recall by keyword"
                    ),
                ),
                Ok(false) => broken(
                    "model",
                    format!("{name} does not find a plain paraphrase"),
                    "choose another model",
                ),
                Err(error) => broken(
                    "model",
                    error.message,
                    "start the server, or correct [models] in config.toml",
                ),
            }
        }
        Some(model) if finds_a_paraphrase(&AnyEmbedder::open(&model)?)? => {
            ok("model", format!("{name} finds a paraphrase"))
        }
        Some(_) => broken(
            "model",
            format!("{name} does not find a plain paraphrase"),
            "delete its folder and run `rutter index`, or choose another model",
        ),
        None if cx.home_vault().is_ok_and(|vault| vault.search_mode() == SearchMode::Keyword) => {
            ok("model", "none is needed, since the vault searches by keyword")
        }
        None => warning(
            "model",
            format!(
                "{name} is not on this device, so prompts recall only notes that share most of their words"
            ),
            "run `rutter index`; hooks download nothing",
        ),
    })
}

fn finds_a_paraphrase(embedder: &AnyEmbedder) -> Result<bool, Error> {
    let question = embedder.embed_query("the car would not start")?;
    let passages = embedder.embed_passages(&[
        "My vehicle's engine failed this morning.",
        "Bake it with lemon and sugar.",
    ])?;
    let cosine =
        |passage: &Vec<f32>| passage.iter().zip(&question).map(|(a, b)| a * b).sum::<f32>();
    Ok(cosine(&passages[0]) > cosine(&passages[1]))
}

fn briefing(cx: &Context<'_>, vault: &Vault) -> Result<Check, Error> {
    Ok(match brief::shows_layout(cx, vault)? {
        Some(true) => ok("brief", "it tells a session what the vault holds"),
        Some(false) => warning(
            "brief",
            "its budget leaves no room to say what the vault holds",
            "raise `budget` under [brief] in rutter.toml; `rutter brief --explain` shows what fills it",
        ),
        None => ok("brief", "the vault has no notes to tell of yet"),
    })
}

fn index(cx: &Context<'_>, vault: &Vault) -> Result<Check, Error> {
    let sources = SearchSources::of(cx, vault.clone())?;
    let index = &sources.folders[0].index;
    let Some(snapshot) = index.snapshot().filter(|_| index.is_sound()) else {
        return Ok(warning(
            "index",
            "it is not built yet, or is damaged",
            "the next search builds it, as does `rutter index`",
        ));
    };
    let caches =
        Models::of(cx).available_embedder().unwrap_or(None).map(|model| sources.caches(&model));
    let coverage =
        Coverage::of(snapshot.notes().map(|entry| (0, entry)), &caches.unwrap_or_default());
    let behind = snapshot.behind(&sources::files(sources.list(0)?.notes));
    let message = format!(
        "{}, {} to pick up, {}% embedded",
        count(snapshot.notes().count(), "note"),
        count(behind, "change"),
        coverage.percent()
    );
    Ok(sources.faults.first().map_or_else(
        || ok("index", &message),
        |fault| {
            warning("index", format!("{message}; {fault}"), "`rutter status` lists the collections")
        },
    ))
}

fn git(cx: &Context<'_>) -> Result<Check, Error> {
    let version = Git::new(&cx.environment.folder, &["version"]).text(Instant::now() + TIMEOUT)?;
    let numbers: Vec<u32> =
        version.split([' ', '.']).filter_map(|word| word.parse().ok()).collect();
    Ok(if numbers[..] < GIT_NEEDED[..] {
        warning("git", format!("{version} cannot merge for `sync`"), "install git 2.38 or later")
    } else {
        ok("git", version)
    })
}

fn syncing(cx: &Context<'_>, vault: &Vault) -> Result<Check, Error> {
    let git = match repository::worktree(cx, vault, Instant::now() + TIMEOUT) {
        Ok(git) => git,
        Err(error) => return Ok(warning("sync", error.message, error.hint.unwrap_or_default())),
    };
    let changes = git.changes()?.iter().filter(|file| repository::is_own(vault, file)).count();
    let changes = format!("{} to commit", count(changes, "change"));
    let Some(upstream) = git.upstream() else {
        return Ok(warning(
            "sync",
            format!("the vault has no remote, so only this device has it; {changes}"),
            "run `git remote add origin URL` in it, then `rutter sync`",
        ));
    };
    let state = format!(
        "{changes}, {} to push to {}",
        count(git.ahead_and_behind(&upstream)?.0, "commit"),
        upstream.remote
    );
    Ok(match last_sync::last(cx, vault) {
        Some(Last { time, error: Some(error) }) => broken(
            "sync",
            format!("it failed {}: {error}", ago(cx, time)),
            "mend that, and run `rutter sync`",
        ),
        Some(last) => ok("sync", format!("last synced {}; {state}", ago(cx, last.time))),
        None => ok("sync", format!("never synced from here; {state}")),
    })
}

fn private(cx: &Context<'_>, vault: &Vault) -> Result<Check, Error> {
    let projects = Projects::load(vault);
    let private = projects.pages().filter(|page| page.private).count();
    Ok(match privacy::problems(cx, vault, &projects)?.len() {
        0 => ok("privacy", count(private, "private project")),
        problems => broken("privacy", count(problems, "problem"), "run `rutter privacy`"),
    })
}

impl Reply for Diagnosis {
    fn render(&self, screen: &Screen) -> String {
        let row = |check: &Check| {
            let (style, state) = match check.state {
                State::Ok => (GOOD, "ok     "),
                State::Warning => (CAUTION, "warning"),
                State::Error => (BAD, "error  "),
            };
            let remedy = check
                .remedy
                .iter()
                .map(|remedy| format!("{:17}{}\n", "", screen.paint(FAINT, remedy)));
            let name = screen.paint(STRONG, &format!("{:8}", check.name));
            format!(
                "{} {name} {}\n{}",
                screen.paint(style, state),
                printable(&check.message),
                remedy.collect::<String>()
            )
        };
        self.checks.iter().map(row).collect()
    }

    fn exit(&self) -> Exit {
        if self.checks.iter().any(|check| check.state == State::Error) {
            Exit::Objection
        } else {
            Exit::Done
        }
    }
}
