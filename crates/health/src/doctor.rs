//! `doctor`: whether this device is set up to capture, brief, recall and sync.

use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use jiff::{SignedDuration, Timestamp};
use rutter_context::{
    BAD, CAUTION, Context, Cx, Error, Exit, FAINT, GOOD, Op, Projects, Read, Reply, STRONG, Screen,
    TIMEOUT, hook_log,
};
use rutter_core::finding::{Code, Finding, Severity};
use rutter_core::text::{count, one_line, printable};
use rutter_corpus::{Coverage, Models, SearchSources};
use rutter_device::{connect, privacy, repository};
use rutter_encoder::AnyEmbedder;
use rutter_hosts::Host;
use rutter_recall::brief;
use rutter_records::{Last, inherited, last_sync};
use rutter_sessions::{Archive, spool};
use rutter_signals::{Facts, Signal, Surface};
use rutter_vault::Vault;
use rutter_vault::git::Git;
use rutter_vault::settings::{Level, SearchMode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const RECENT: SignedDuration = SignedDuration::from_hours(7 * 24);
/// Room for a short session's digest and record.
const ROOM_NEEDED: usize = 256 << 10;
/// The first version of git that has `merge-tree --write-tree`.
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

/// The verdict of one probe, as the reply shows it.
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

/// What a probe saw, or what it found wrong.
enum Verdict {
    Ok(String),
    Problem(Finding),
}

fn ok(message: impl ToString) -> Verdict {
    Verdict::Ok(message.to_string())
}

fn warning(message: impl ToString, remedy: impl ToString) -> Verdict {
    Verdict::Problem(Code::warning("device").at("", 0, message.to_string(), remedy.to_string()))
}

fn broken(message: impl ToString, remedy: impl ToString) -> Verdict {
    Verdict::Problem(Code::error("device").at("", 0, message.to_string(), remedy.to_string()))
}

impl Check {
    fn of(name: &'static str, verdict: Result<Verdict, Error>) -> Self {
        let (state, message, remedy) = match verdict {
            Ok(Verdict::Ok(message)) => (State::Ok, message, None),
            Ok(Verdict::Problem(Finding { severity, message, remedy, .. })) => {
                let state = if severity == Severity::Error { State::Error } else { State::Warning };
                (state, message, Some(remedy))
            }
            Err(error) => (State::Error, error.message, error.hint),
        };
        let primitives: &[&str] = match name {
            "hosts" | "claude" | "codex" | "gemini" | "cursor" => {
                &["tree-injection", "session-rhythm", "session-capture"]
            }
            "brief" => &["tree-injection"],
            "model" | "index" => &["semantic-search"],
            "capture" | "disk" => &["session-capture"],
            _ => &[],
        };
        Self { name, state, message, remedy, primitives }
    }
}

impl Op for Doctor {
    const NAME: &'static str = "doctor";
    type Access = Read;
    type Reply = Diagnosis;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Diagnosis, Error> {
        let vault = cx.home_vault();
        let (project, failures) =
            (cx.project_vault_folder(), hook_log::recent_failures(cx, RECENT));
        let last_sync = vault.as_ref().ok().and_then(|vault| last_sync::last(cx, vault));
        let hosts = Host::ALL.map(|host| Some((host.name(), hooks(cx, host).transpose()?)));
        let facts = Facts {
            has_untrusted_vault: project.as_ref().is_some_and(|folder| !cx.trusts(folder)),
            lacks_host: hosts.iter().all(Option::is_none),
            hook_failures: (failures.len(), "week"),
            waiting_records: spool::waiting(cx),
            has_sync_failed: last_sync.as_ref().is_some_and(|last| last.error.is_some()),
            ..Facts::default()
        };
        let mut probes = vec![("vault", vault.clone().map(|vault| ok(vault.root().display())))];
        let trust = if facts.has_untrusted_vault { "only searched" } else { "trusted" };
        probes
            .extend(project.map(|it| ("project", Ok(ok(format!("{} is {trust}", it.display()))))));
        probes.extend(hosts.into_iter().flatten());
        probes.extend(
            Host::ALL
                .into_iter()
                .filter_map(|host| Some(("format", format_of(cx, host).transpose()?))),
        );
        probes.extend([
            ("failures", log(cx, failures.last())),
            ("disk", room(cx)),
            ("capture", capture(cx)),
            ("model", model(cx)),
            ("git", git(cx)),
        ]);
        if let Ok(vault) = vault {
            probes.extend([
                ("brief", briefing(cx, &vault)),
                ("index", index(cx, &vault)),
                ("sync", syncing(cx, &vault, last_sync)),
                ("privacy", private(cx, &vault)),
            ]);
            let remedy = "take it out of those settings, once rutter's hooks work";
            let old = inherited::hooks::remarks(cx, vault.root());
            probes.extend(old.iter().map(|remark| ("old hook", Ok(warning(remark, remedy)))));
        }
        // A signal takes the place of the probe that it is named after, and quotes what that saw.
        for Signal { mut finding, command, .. } in facts.signals(Surface::Doctor) {
            finding.remedy = format!("{}: `{command}`", finding.remedy);
            match probes.iter_mut().find(|(name, _)| *name == finding.code.name) {
                Some((_, verdict)) => {
                    if let Ok(Verdict::Ok(seen)) = verdict {
                        finding.message += &format!("; {seen}");
                        *verdict = Ok(Verdict::Problem(finding));
                    }
                }
                None => probes.push((finding.code.name, Ok(Verdict::Problem(finding)))),
            }
        }
        let checks = probes.into_iter().map(|(name, verdict)| Check::of(name, verdict));
        Ok(Diagnosis { checks: checks.collect() })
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
fn hooks(cx: &Context<'_>, host: Host) -> Result<Option<Verdict>, Error> {
    let (name, installed) = (host.name(), connect::installed(cx, host)?);
    let fired = std::fs::read_to_string(hook_log::firing_file(cx.environment, host)?).ok();
    let fired =
        fired.and_then(|time| time.trim().parse::<Timestamp>().ok()).map(|time| ago(cx, time));
    let again = format!("run `rutter connect {name}`");
    Ok(Some(match (installed.program_missing, installed.hooks, fired) {
        (Some(program), ..) => broken(format!("its hooks run {program}, which is gone"), again),
        (_, false, None) if !installed.present => return Ok(None),
        (_, true, _) if !host.has_hooks() => ok("the MCP server is listed; it has no hooks"),
        (_, false, _) if !host.has_hooks() => warning("the MCP server is not listed", again),
        (_, false, _) if installed.some_hooks => {
            warning("some hooks are missing, or are as an earlier version wrote them", again)
        }
        (_, false, None) => warning("hooks are not installed", again),
        (_, false, Some(when)) => {
            warning(format!("hooks are not all installed here; one last fired {when}"), again)
        }
        (_, true, None) => warning(
            "hooks are installed, but have never fired",
            format!(
                "start a session; if the host asks you to approve the hooks or the folder, do so (`rutter connect {name}` says how)"
            ),
        ),
        (_, true, Some(when)) if !installed.mcp => {
            warning(format!("hooks last fired {when}; the MCP server is not listed"), again)
        }
        (_, true, Some(when)) => {
            ok(format!("hooks are installed, and last fired {when}; the MCP server is listed"))
        }
    }))
}

fn log(cx: &Context<'_>, latest_failure: Option<&String>) -> Result<Verdict, Error> {
    let log = hook_log::log_file(cx.environment)?;
    Ok(match latest_failure {
        None => ok("no hook has failed in the last week"),
        Some(latest) => ok(format!("all are in {}; the latest: {latest}", log.display())),
    })
}

fn capture(cx: &Context<'_>) -> Result<Verdict, Error> {
    let archive = Archive::of(cx)?;
    let stored = format!("{} in {}", count(archive.count(), "digest"), archive.folder().display());
    let level = cx.home_vault().ok().and_then(|vault| Some(vault.settings()?.capture.level));
    Ok(match level {
        Some(Level::Off) => warning(
            format!("it is off, so no session is recorded; {stored}"),
            "set `level` under [capture] in rutter.toml; \"metadata\" opens no transcript",
        ),
        _ => ok(stored),
    })
}

/// These folders may each lie on a disk of their own.
fn room(cx: &Context<'_>) -> Result<Verdict, Error> {
    let not_captured = "sessions are not being captured";
    let folders = [
        (cx.environment.data_folder().ok(), not_captured),
        (cx.home_folder().ok(), "the vault cannot be changed"),
        (cx.project_vault_folder(), "the project's vault cannot be changed"),
        (cx.environment.cache_folder().ok(), "the index cannot be saved"),
    ];
    let full: Vec<String> = (folders.iter())
        .filter_map(|(folder, loss)| Some((folder.as_ref().filter(|it| is_full(it))?, loss)))
        .map(|(folder, loss)| format!("no space is left for {}, so {loss}", folder.display()))
        .collect();
    if full.is_empty() {
        return Ok(ok("there is room for sessions, notes and the index"));
    }
    let missed = ", then run `rutter import --host HOST` for the sessions that were missed";
    let then = if full[0].ends_with(not_captured) { missed } else { "" };
    Ok(broken(format!("the disk is full: {}", full.join("; ")), format!("free some space{then}")))
}

/// A hook on a full disk cannot even log its failure. Free space does not show a quota, so this
/// tries to write a temporary file.
fn is_full(folder: &Path) -> bool {
    let Some(nearest) = folder.ancestors().find(|above| above.is_dir()) else { return false };
    let written = tempfile::tempfile_in(nearest)
        .and_then(|mut file| file.write_all(&vec![1; ROOM_NEEDED]).and_then(|()| file.sync_data()));
    written.is_err_and(|error| {
        matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
    })
}

fn model(cx: &Context<'_>) -> Result<Verdict, Error> {
    let name = Models::of(cx).embedder_name();
    let Some(model) = Models::of(cx).available_embedder()? else {
        if cx.home_vault().is_ok_and(|vault| vault.search_mode() == SearchMode::Keyword) {
            return Ok(ok("none is needed, since the vault searches by keyword"));
        }
        let loss = "prompts recall only notes that share most of their words";
        let remedy = "run `rutter index`; hooks download nothing";
        return Ok(warning(format!("{name} is not on this device, so {loss}"), remedy));
    };
    let (caveat, remedy) = match model.endpoint() {
        Some(_) => {
            ("; hooks use no endpoint, so prompts recall by keyword", "choose another model")
        }
        None => ("", "delete its folder and run `rutter index`, or choose another model"),
    };
    Ok(match finds_a_paraphrase(&AnyEmbedder::open(&model)?) {
        Ok(true) => ok(format!("{name} finds a paraphrase{caveat}")),
        Ok(false) => broken(format!("{name} does not find a plain paraphrase"), remedy),
        Err(error) if model.endpoint().is_none() => return Err(error),
        Err(error) => broken(error.message, "start the server, or correct [models] in config.toml"),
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

fn briefing(cx: &Context<'_>, vault: &Vault) -> Result<Verdict, Error> {
    Ok(match brief::shows_layout(cx, vault)? {
        Some(true) => ok("it tells a session what the vault holds"),
        Some(false) => warning(
            "its budget leaves no room to say what the vault holds",
            "raise `budget` under [brief] in rutter.toml; `rutter brief --explain` shows what fills it",
        ),
        None => ok("the vault has no notes to tell of yet"),
    })
}

fn index(cx: &Context<'_>, vault: &Vault) -> Result<Verdict, Error> {
    let sources = SearchSources::of(cx, vault.clone())?;
    let index = &sources.folders[0].index;
    let Some(snapshot) = index.snapshot().filter(|_| index.is_sound()) else {
        return Ok(warning(
            "it is not built yet, or is damaged",
            "the next search builds it, as does `rutter index`",
        ));
    };
    let caches =
        Models::of(cx).available_embedder().unwrap_or(None).map(|model| sources.caches(&model));
    let coverage =
        Coverage::of(snapshot.notes().map(|entry| (0, entry)), &caches.unwrap_or_default());
    let behind = snapshot.behind(&sources.folders[0].files(sources.list(0)?));
    let message = format!(
        "{}, {} to pick up, {}% embedded",
        count(snapshot.notes().count(), "note"),
        count(behind, "change"),
        coverage.percent()
    );
    Ok(sources.faults.first().map_or_else(
        || ok(&message),
        |fault| warning(format!("{message}; {fault}"), "`rutter status` lists the collections"),
    ))
}

fn git(cx: &Context<'_>) -> Result<Verdict, Error> {
    let version = Git::new(&cx.environment.folder, &["version"]).text(Instant::now() + TIMEOUT)?;
    let numbers: Vec<u32> =
        version.split([' ', '.']).filter_map(|word| word.parse().ok()).collect();
    Ok(if numbers[..] < GIT_NEEDED[..] {
        warning(format!("{version} cannot merge for `sync`"), "install git 2.38 or later")
    } else {
        ok(version)
    })
}

fn syncing(cx: &Context<'_>, vault: &Vault, last: Option<Last>) -> Result<Verdict, Error> {
    let git = match repository::worktree(cx, vault, Instant::now() + TIMEOUT) {
        Ok(git) => git,
        Err(error) => return Ok(warning(error.message, error.hint.unwrap_or_default())),
    };
    let changes =
        git.status()?.changed.iter().filter(|file| repository::would_sync(vault, file)).count();
    if let Err(error) = repository::refuse_if_ignored(vault, &git) {
        return Ok(warning(error.message, error.hint.unwrap_or_default()));
    }
    let changes = format!("{} to commit", count(changes, "change"));
    let Some(upstream) = git.upstream() else {
        return Ok(warning(
            format!("the vault has no remote, so only this device has it; {changes}"),
            "run `git remote add origin URL` in it, then `rutter sync`",
        ));
    };
    let state = format!(
        "{changes}, {} to push to {}",
        count(git.ahead_and_behind(&upstream)?.0, "commit"),
        upstream.remote
    );
    Ok(match last {
        Some(Last { time, error: Some(error) }) => ok(format!("{}: {error}", ago(cx, time))),
        Some(last) => ok(format!("last synced {}; {state}", ago(cx, last.time))),
        None => ok(format!("never synced from here; {state}")),
    })
}

fn private(cx: &Context<'_>, vault: &Vault) -> Result<Verdict, Error> {
    let projects = Projects::load(vault);
    let private = projects.pages().filter(|page| page.private).count();
    Ok(match privacy::problems(cx, vault)?.len() {
        0 => ok(count(private, "private project")),
        problems => broken(count(problems, "problem"), "run `rutter privacy`"),
    })
}

impl Reply for Diagnosis {
    fn render(&self, screen: &Screen) -> String {
        let rows = |check: &Check| {
            let state = match check.state {
                State::Ok => screen.paint(GOOD, "ok"),
                State::Warning => screen.paint(CAUTION, "warning"),
                State::Error => screen.paint(BAD, "error"),
            };
            let remedy = check
                .remedy
                .as_ref()
                .map(|remedy| ["".into(), "".into(), screen.paint(FAINT, remedy)]);
            [[state, screen.paint(STRONG, check.name), one_line(&printable(&check.message))]]
                .into_iter()
                .chain(remedy)
        };
        screen.table(self.checks.iter().flat_map(rows))
    }

    fn exit(&self) -> Exit {
        if self.checks.iter().any(|check| check.state == State::Error) {
            Exit::Objection
        } else {
            Exit::Done
        }
    }
}

/// `None` unless the host's recent transcripts hold records that were not understood.
fn format_of(cx: &Context<'_>, host: Host) -> Result<Option<Verdict>, Error> {
    let sessions = rutter_sessions::archive::drift::recent(cx, host)?;
    let records = count(sessions.iter().map(|one| one.records as usize).sum(), "record");
    let kinds: std::collections::BTreeSet<&str> =
        sessions.iter().flat_map(|one| &one.kinds).map(String::as_str).collect();
    let kinds = if kinds.is_empty() {
        String::new()
    } else {
        format!(" ({})", Vec::from_iter(kinds).join(", "))
    };
    let (title, number) = (host.title(), count(sessions.len(), "recent session"));
    let remedy = "it may have changed its format, so see whether a newer rutter is out";
    Ok((!sessions.is_empty()).then(|| {
        warning(
            format!("{title} wrote {records} that rutter does not understand{kinds}, in {number}"),
            remedy,
        )
    }))
}
