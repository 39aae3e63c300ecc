//! `import`: digests a host's past transcripts.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::io::Read as _;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rutter_context::{
    Cause, Context, Cx, Error, Exit, Op, Read, Reply, Screen, Skipped, TIMEOUT, Unit, background,
};
use rutter_core::text::count;
use rutter_corpus::history;
use rutter_hosts::Host;
use rutter_hosts::headless::FOLDER_PREFIX;
use rutter_hosts::transcript::{self, Header};
use rutter_sessions::{Archive, Places, Source, Transcript, archive};
use rutter_vault::disk;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const FILES_LISTED: usize = 10;

/// Bring past sessions into the archive, from a host's transcripts
///
/// Importing again adds only what is new. Capture levels, privacy and `forget` apply as they do to
/// live sessions. Nothing is written to a vault.
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Import {
    /// The host that wrote the transcripts
    #[arg(long)]
    host: Host,
    /// Transcripts, or folders of them [default: the host's whole history]
    #[arg(value_name = "PATH")]
    #[serde(default)]
    paths: Vec<PathBuf>,
}

/// How many sessions `import` took in, and how many it left out.
#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Imported {
    /// Sessions that were begun or added to.
    sessions: usize,
    /// Digests of an earlier format that were made again, with all that is kept now.
    enriched: usize,
    /// Sessions of which the archive had everything.
    unchanged: usize,
    /// Lines of transcripts that could not be understood.
    skipped_records: u64,
    /// Some of their types. A host that has changed its format shows here.
    unknown_records: BTreeSet<String>,
    /// Transcripts of subagents and of rutter's workers, whose prompts are not the user's words.
    subagents: usize,
    /// Sessions left out by their capture level or by `forget`.
    withheld: usize,
    /// Files that are not this host's transcripts, or cannot be read.
    skipped: Vec<Skipped>,
}

impl Op for Import {
    const NAME: &'static str = "import";
    type Access = Read;
    type Reply = Imported;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Imported, Error> {
        rutter_gate::require_device_writer(cx)?;
        let files = self.files(cx)?;
        let (archive, vault) = (Archive::of(cx)?, cx.home_vault_if_any()?);
        let places = Places::of(vault.as_ref());
        let (mut reply, mut identities) = (Imported::default(), HashMap::new());
        let mut headed = self.headed(cx, &files, &mut reply.skipped);
        let (total, mut done) = (headed.iter().map(|(_, _, size)| size).sum(), 0);
        let report =
            |done: usize| cx.environment.report("Importing", Unit::Bytes, done.min(total), total);
        let (mut grown, mut known, mut faults) = (HashSet::new(), HashSet::new(), Vec::new());

        // The turns that a fork has copied go to the session that comes first, so that is the parent.
        headed.sort_by_cached_key(|(file, header, _)| {
            let made = file.metadata().and_then(|file| file.created().or(file.modified())).ok();
            (header.is_second_best, header.fork, header.started, made)
        });
        for (file, header, size) in &headed {
            let before = done;
            done += size;
            let folder = header.folder.as_deref().and_then(Path::file_name).unwrap_or_default();
            if header.subagent || folder.to_string_lossy().starts_with(FOLDER_PREFIX) {
                reply.subagents += 1;
                continue;
            }
            let place = (header.folder.clone(), header.remote.clone());
            let identify = || archive::identify(header.folder.as_deref(), header.remote.as_deref());
            let visited = identities.entry(place).or_insert_with(|| Vec::from_iter(identify()));
            let origin = places.origin(visited, header.folder.as_deref(), header.branch.clone());
            let id = archive::id_of(&header.session);
            let Some(origin) = origin.filter(|_| !archive.is_forgotten(&id)) else {
                reply.withheld += 1;
                continue;
            };
            match archive.summary(&id) {
                Err(fault) => {
                    faults.push(fault);
                    continue;
                }
                // Two stores give the same turns under different ids.
                Ok(Some(summary))
                    if header.is_second_best
                        && !summary.sources.contains_key(&*file.to_string_lossy()) =>
                {
                    known.insert(&header.session);
                    continue;
                }
                Ok(_) => {}
            }
            let enriched = archive.enrich(cx, &id, Some(file), Duration::MAX)?;
            reply.enriched += usize::from(enriched);
            let (host, session) = (self.host, &header.session);
            let transcript =
                Transcript { host, file, session, origin, places: &places, branch: None };
            let progress = |read| report(before + read as usize);
            let ingested = match archive.ingest(cx, transcript, Duration::MAX, &progress) {
                Err(error) if error.cause == Cause::TranscriptUnreadable => {
                    reply
                        .skipped
                        .push(Skipped { path: file.display().to_string(), reason: error.message });
                    continue;
                }
                ingested => ingested?,
            };
            if ingested.is_withheld {
                reply.withheld += 1;
                continue;
            }
            reply.skipped_records += ingested.skipped;
            reply.unknown_records.extend(ingested.unknown);
            if ingested.entries > 0 || enriched {
                grown.insert(&header.session);
            }
            known.insert(&header.session);
        }
        report(total);
        (reply.sessions, reply.unchanged) = (grown.len(), known.len() - grown.len());
        history::index_sessions(cx, TIMEOUT)?;
        if reply.sessions > 0 && vault.is_some() {
            background::request_capture(cx)?;
        }
        let Some(first) = faults.first() else { return Ok(reply) };
        let (left, done) = (count(faults.len(), "transcript"), count(reply.sessions, "session"));
        let message = format!("{first}; left out {left}, and imported {done}");
        Err(Error { message, ..first.clone() })
    }
}

impl Import {
    fn files(&self, cx: &Context<'_>) -> Result<Vec<PathBuf>, Error> {
        let environment = cx.environment;
        let mut roots: Vec<PathBuf> =
            self.paths.iter().map(|path| environment.absolute(path)).collect();
        if roots.is_empty() {
            let mut history = self.host.history(&environment.folders()?);
            let main = history.first().cloned().unwrap_or_default();
            history.retain(|place| place.exists());
            roots = if history.is_empty() { vec![main] } else { history };
        }
        let mut files = Vec::new();
        for root in roots {
            let absent = |_| {
                Cause::NotFound
                    .error(format!("there is no {}", root.display()))
                    .hint("name a transcript, or a folder of them")
            };
            collect(self.host, dunce::canonicalize(&root).map_err(absent)?, true, &mut files);
        }
        Ok(files)
    }

    /// Each transcript in `files`, with its header and its share of their bytes.
    fn headed(
        &self,
        cx: &Context<'_>,
        files: &[PathBuf],
        skipped: &mut Vec<Skipped>,
    ) -> Vec<(PathBuf, Header, usize)> {
        let mut headed = Vec::new();
        for (number, file) in files.iter().enumerate() {
            let mut skip = |path: &Path, reason| {
                skipped.push(Skipped { path: path.display().to_string(), reason })
            };
            let all = transcript::all_in(self.host, file)
                .map_err(|error| skip(file, error.to_string()))
                .unwrap_or_default();
            let size = file.metadata().map_or(0, |file| file.len()) as usize / all.len().max(1);
            for one in all {
                match Source::header(self.host, &one) {
                    Ok(Some(header)) => headed.push((one, header, size)),
                    // A database also holds the sessions in which nothing was said.
                    Ok(None) if one != *file => {}
                    Ok(None) => skip(&one, self.why_not(&one)),
                    Err(error) => skip(&one, error.to_string()),
                }
            }
            cx.environment.report("Finding sessions", Unit::Items, number + 1, files.len());
        }
        headed
    }

    fn why_not(&self, file: &Path) -> String {
        let read = |host| Source::header(host, file);
        match Host::ALL.into_iter().find(|&host| matches!(read(host), Ok(Some(_)))) {
            Some(host) => {
                format!("it is a transcript of {}; use --host {}", host.title(), host.name())
            }
            None if is_utf16(file) => {
                "it is in UTF-16, which no host writes; save it as UTF-8".into()
            }
            None => format!("it holds no session of {}", self.host.title()),
        }
    }
}

/// How many transcripts `host` has on this machine.
pub fn transcripts(cx: &Context<'_>, host: Host) -> Result<usize, Error> {
    let mut files = Vec::new();
    host.history(&cx.environment.folders()?)
        .into_iter()
        .for_each(|place| collect(host, place, true, &mut files));
    Ok(files.iter().map(|file| transcript::all_in(host, file).map_or(1, |all| all.len())).sum())
}

/// PowerShell's `>` saves a copy in UTF-16.
fn is_utf16(file: &Path) -> bool {
    let mut start = [0; 2];
    File::open(file).and_then(|mut input| input.read_exact(&mut start)).is_ok()
        && (matches!(start, [0xFF, 0xFE] | [0xFE, 0xFF]) || start.contains(&0))
}

fn collect(host: Host, path: PathBuf, named: bool, files: &mut Vec<PathBuf>) {
    if path.is_dir() && (named || !path.is_symlink()) {
        disk::list(&path).into_iter().for_each(|entry| collect(host, entry, false, files));
    } else if path.is_file() && (named || transcript::is_named_as_one(host, &path)) {
        files.push(path);
    }
}

impl Reply for Imported {
    fn render(&self, screen: &Screen) -> String {
        let asides = [
            (self.enriched, "of them enriched"),
            (self.unchanged, "already in the archive"),
            (self.withheld, "left out by capture level or `forget`"),
            (self.subagents, "of subagents or workers passed over"),
        ];
        let asides = asides.iter().filter(|(number, _)| *number > 0);
        let listed = self.skipped.iter().take(FILES_LISTED);
        let mut text: String = listed.map(|file| file.line(screen, "skipped")).collect();
        if self.skipped.len() > FILES_LISTED {
            let more = self.skipped.len() - FILES_LISTED;
            text += &format!("skipped {more} more; --json lists them all\n");
        }
        text += &format!("Imported {}", count(self.sessions, "session"));
        text.extend(asides.map(|(number, what)| format!("; {number} {what}")));
        if self.skipped_records > 0 {
            text += &format!("; {} not understood", count(self.skipped_records as usize, "record"));
            let kinds: Vec<&str> = self.unknown_records.iter().map(String::as_str).collect();
            text.extend((!kinds.is_empty()).then(|| format!(" ({})", kinds.join(", "))));
        }
        text + ".\n"
    }

    fn exit(&self) -> Exit {
        let found = self.sessions + self.unchanged + self.withheld + self.subagents;
        if found == 0 && !self.skipped.is_empty() { Exit::Objection } else { Exit::Done }
    }
}
