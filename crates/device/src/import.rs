//! `import`: digests a host's past transcripts.

use std::collections::{HashMap, HashSet};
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
use rutter_hosts::transcript::Header;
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
    /// Transcripts of subagents, whose prompts are not the user's words.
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
        let size = |file: &PathBuf| file.metadata().map_or(0, |file| file.len()) as usize;
        let (total, mut done) = (files.iter().map(size).sum(), 0);
        let report =
            |done: usize| cx.environment.report("Importing", Unit::Bytes, done.min(total), total);
        let (mut reply, mut identities) = (Imported::default(), HashMap::new());
        let (mut grown, mut known, mut faults) = (HashSet::new(), HashSet::new(), Vec::new());
        let mut headed = Vec::new();
        for file in &files {
            match self.header(file) {
                Ok(header) => headed.push((file, header)),
                Err(reason) => {
                    reply.skipped.push(Skipped { path: file.display().to_string(), reason })
                }
            }
        }
        // The turns that a fork has copied go to the session that comes first, so that is the parent.
        headed.sort_by_cached_key(|(file, header)| {
            let made = file.metadata().and_then(|file| file.created().or(file.modified())).ok();
            (header.fork, header.started, made)
        });
        for (file, header) in headed {
            let before = done;
            done += size(file);
            if header.subagent {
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
            if let Err(fault) = archive.summary(&id) {
                faults.push(fault);
                continue;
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
            if ingested.entries > 0 || enriched {
                grown.insert(header.session.clone());
            }
            known.insert(header.session);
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
            let mut history = self
                .host
                .transcript_folders(&environment.home()?, |name| environment.path_variable(name));
            let unknown = || {
                Error::usage(format!("where {} keeps transcripts is not known", self.host.title()))
                    .hint("name the files")
            };
            let main = history.first().cloned().ok_or_else(unknown)?;
            history.retain(|folder| folder.is_dir());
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

    fn header(&self, file: &Path) -> Result<Header, String> {
        let read = |host| Source::header(host, file);
        read(self.host).map_err(|error| error.to_string())?.ok_or_else(|| {
            match Host::ALL.into_iter().find(|&host| matches!(read(host), Ok(Some(_)))) {
                Some(host) => {
                    format!("it is a transcript of {}; use --host {}", host.title(), host.name())
                }
                None if is_utf16(file) => {
                    "it is in UTF-16, which no host writes; save it as UTF-8".into()
                }
                None => format!("it holds no session of {}", self.host.title()),
            }
        })
    }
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
    } else if path.is_file() && (named || Source::is_named_as_one(host, &path)) {
        files.push(path);
    }
}

impl Reply for Imported {
    fn render(&self, screen: &Screen) -> String {
        let asides = [
            (self.enriched, "of them enriched"),
            (self.unchanged, "already in the archive"),
            (self.withheld, "left out by capture level or `forget`"),
            (self.subagents, "of subagents passed over"),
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
        }
        text + ".\n"
    }

    fn exit(&self) -> Exit {
        let found = self.sessions + self.unchanged + self.withheld + self.subagents;
        if found == 0 && !self.skipped.is_empty() { Exit::Objection } else { Exit::Done }
    }
}
