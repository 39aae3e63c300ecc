//! Remembers each open session: where its transcript is, and where each checkout stood when it
//! came there. That tells at its end what it did, and lets a session that died be recorded later.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use rutter_context::{Context, Error, Identity, TIMEOUT, state};
use rutter_core::text::{one_line, truncate};
use rutter_core::{hash, secrets};
use rutter_hosts::{Event, Host, Moment};
use rutter_vault::disk::{self, Lock};
use rutter_vault::git;
use rutter_vault::git::{Commit, Mark, Repo};
use serde::{Deserialize, Serialize};

use crate::record::Record;
use crate::spool;

/// With no mark at all, commits this recent count as the session's.
const UNMARKED_SESSION: SignedDuration = SignedDuration::from_hours(12);
/// A session this quiet is taken to have died. If it has not, its next prompt opens it again.
const ABANDONED: SignedDuration = SignedDuration::from_hours(2);
/// A host may repeat an end, and write a transcript's last lines after it.
const KEPT_AFTER_END: SignedDuration = SignedDuration::from_hours(1);
/// How long to wait for a lock: a child that was just forked holds its parent's for an instant.
const INSTANT: Duration = Duration::from_millis(30);
const SUBJECT_CHARS: usize = 200;

/// What this device keeps of a session while it is open.
#[derive(Serialize, Deserialize)]
pub struct Marker {
    pub host: Host,
    pub session: String,
    /// The vault that was named; absent for the home vault.
    pub vault: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    pub folder: PathBuf,
    visits: Vec<Visit>,
    active: Timestamp,
    ended: bool,
    /// The checkouts that git was too slow to tell of, each with the time since which the session has
    /// been there, if that is known.
    #[serde(default)]
    unread: Vec<(PathBuf, Option<Timestamp>)>,
    /// Its end has come, and git was too slow then. The next capture records it.
    #[serde(default)]
    is_overdue: bool,
}

/// A session's stay in one checkout.
#[derive(Serialize, Deserialize)]
struct Visit {
    mark: Mark,
    remotes: Option<Vec<String>>,
    /// Absent until it has a record.
    recorded: Option<Recorded>,
    /// A later session has started here, so what is committed now is that one's work.
    displaced: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Recorded {
    dirty_files: Option<usize>,
}

impl Visit {
    fn new(repo: &Repo) -> Self {
        Self { mark: repo.mark(), remotes: repo.remotes(), recorded: None, displaced: false }
    }

    fn repo(&self, deadline: Instant) -> Option<Repo> {
        let at = |root: &PathBuf| Repo::discover(root, deadline).filter(|repo| repo.root == *root);
        at(&self.mark.root).or_else(|| at(&self.mark.main_root))
    }

    /// The remotes decide what is private, so those noted on arrival stand in if git gives none now.
    fn identity(&self, repo: Option<&Repo>) -> Identity {
        let remotes = repo.and_then(Repo::remotes).or_else(|| self.remotes.clone());
        let Identity { root_commits, aliases, clone_key, .. } =
            repo.map(Identity::of).unwrap_or_default();
        Identity {
            root_commits,
            aliases,
            clone_key,
            ..Identity::of_lost(&self.mark.main_root, remotes)
        }
    }
}

fn file(cx: &Context<'_>, kind: &str, key: &[u8]) -> Result<PathBuf, Error> {
    Ok(cx.environment.data_folder()?.join(kind).join(hash::short(key, 24)))
}

/// Where each checkout stood at its last record, for sessions whose start was missed.
fn checkout_file(cx: &Context<'_>, root: &Path) -> Result<PathBuf, Error> {
    file(cx, "checkouts", root.as_os_str().as_encoded_bytes())
}

/// Held by whoever records a session's commits, so that hooks which fire at once record them once.
/// `None` if another process is at it.
fn claim(cx: &Context<'_>, session: &str) -> Result<Option<Lock>, Error> {
    Ok(Lock::acquire(&claim_file(cx, session)?, INSTANT)?)
}

fn claim_file(cx: &Context<'_>, session: &str) -> Result<PathBuf, Error> {
    file(cx, "locks", session.as_bytes())
}

impl Marker {
    pub fn of(cx: &Context<'_>, session: &str) -> Result<Option<Self>, Error> {
        Ok(state::load(&file(cx, "open", session.as_bytes())?).unwrap_or(None))
    }

    /// This marker as it is now, once no other process is recording its session.
    fn claimed(&self, cx: &Context<'_>) -> Result<Option<(Self, Lock)>, Error> {
        let Some(lock) = claim(cx, &self.session)? else { return Ok(None) };
        Ok(Self::of(cx, &self.session)?.filter(|marker| !marker.ended).map(|marker| (marker, lock)))
    }

    pub fn all(cx: &Context<'_>) -> Result<Vec<Self>, Error> {
        let files = disk::list(&cx.environment.data_folder()?.join("open"));
        Ok(files.iter().filter_map(|file| state::load(file).ok()?).collect())
    }

    fn save(&self, cx: &Context<'_>) -> Result<(), Error> {
        let file = file(cx, "open", self.session.as_bytes())?;
        // A power cut must not lose the session. The prompts in between do not wait for the disk.
        let must_last = self.ended || !file.exists();
        // This comes first, since a hook that waits for a busy disk is cut off.
        state::write_unflushed(&file, self)?;
        if must_last { state::save(&file, self) } else { Ok(()) }
    }

    pub fn remove(&self, cx: &Context<'_>) -> Result<(), Error> {
        disk::remove(&claim_file(cx, &self.session)?)?;
        Ok(disk::remove(&file(cx, "open", self.session.as_bytes())?)?)
    }

    /// Every project that the session has been in, the first one first.
    pub fn identities(&self) -> Vec<Identity> {
        // Git may have failed each hook, although the session was in a checkout.
        if self.visits.is_empty() {
            return Identity::around(&self.folder).into_iter().collect();
        }
        let deadline = Instant::now() + TIMEOUT;
        let visited = self.visits.iter().map(|visit| visit.identity(visit.repo(deadline).as_ref()));
        visited.chain(self.unread.iter().filter_map(|(root, _)| Identity::around(root))).collect()
    }

    pub fn branch(&self) -> Option<String> {
        self.visits.first()?.mark.branch.clone()
    }

    /// Whether it has been started or prompted in the repository whose main checkout is `root`.
    pub fn has_been_in(&self, root: &Path) -> bool {
        self.visits.iter().any(|visit| visit.mark.main_root == root)
    }

    /// When it last started or had a prompt, unless it has ended.
    pub fn open_since(&self) -> Option<Timestamp> {
        (!self.ended).then_some(self.active)
    }

    /// Whether it ended so lately that its capture may not have run yet.
    pub fn has_just_ended(&self, now: Timestamp) -> bool {
        self.ended && now.duration_since(self.active) < SignedDuration::from_mins(1)
    }

    /// Whether nothing more is to be expected of it.
    pub fn is_spent(&self, now: Timestamp) -> bool {
        self.ended && now.duration_since(self.last_active()) > KEPT_AFTER_END
    }

    fn last_active(&self) -> Timestamp {
        let written =
            self.transcript.as_ref().and_then(|file| file.metadata().ok()?.modified().ok());
        written
            .and_then(|time| Timestamp::try_from(time).ok())
            .map_or(self.active, |time| time.max(self.active))
    }

    fn record(&self, cx: &Context<'_>, ended: Timestamp) -> Record {
        Record {
            host: self.host.name().into(),
            session: clean(&self.session),
            machine: cx.machine(),
            branch: None,
            ended,
            commits: Vec::new(),
            dirty_files: None,
        }
    }

    /// Spools what has happened in one checkout since its mark, unless that is nothing new, and
    /// moves the mark on. If git runs out of time, it does nothing and gives `false`.
    fn settle(
        &mut self,
        cx: &Context<'_>,
        index: usize,
        (ended, deadline): (Timestamp, Instant),
    ) -> Result<bool, Error> {
        let others = Self::all(cx)?.into_iter().filter(|other| other.session != self.session);
        let visits = others.flat_map(|other| other.visits).map(|visit| visit.mark.branch);
        let own = self.visits.iter().map(|visit| visit.mark.branch.clone());
        let taken: Vec<String> = visits.chain(own).flatten().collect();

        let (mut record, visit) = (self.record(cx, ended), &mut self.visits[index]);
        let repo = visit.repo(deadline);
        let own_repo = repo.iter().filter(|_| !visit.displaced);
        let since = own_repo.flat_map(|repo| repo.commits_since(&visit.mark, &taken));
        let tidy = |commit: Commit| Commit { subject: clean(&commit.subject), ..commit };
        record.commits = since.map(tidy).collect();
        // Quick questions come first: in a large repository, the others use up the deadline.
        let checkout = repo.as_ref().filter(|repo| repo.root == visit.mark.root);
        let mark = checkout.map_or_else(|| visit.mark.renewed(), Repo::mark);
        let identity = visit.identity(repo.as_ref());
        if Instant::now() >= deadline {
            return Ok(false);
        }
        visit.mark = mark;
        if let Some(checkout) = checkout {
            record.dirty_files = checkout.dirty_files();
            state::write_unflushed(&checkout_file(cx, &checkout.root)?, &visit.mark)?;
        }
        record.branch = visit.mark.branch.as_deref().map(clean);
        let dirty = Some(Recorded { dirty_files: record.dirty_files });
        // Without commits, only the checkout where the session began gets a record, and a further
        // one only if its dirty files have changed and no later session can have changed them.
        let is_taken_over = visit.displaced && visit.recorded.is_some();
        let is_news = index == 0 && visit.recorded != dirty && !is_taken_over;
        if is_news || !record.commits.is_empty() {
            spool::add(cx, self.vault.clone(), record, Some(identity))?;
            visit.recorded = dirty;
        }
        Ok(true)
    }

    /// Begins a visit to `repo` unless there is one. Unless it `is_exact`, the session has been there
    /// for a while: `since` then, if that is known.
    fn arrive(
        &mut self,
        cx: &Context<'_>,
        repo: &Repo,
        since: Option<Timestamp>,
        is_exact: bool,
    ) -> Result<(), Error> {
        let is_here = |(root, _): &mut (PathBuf, _)| {
            dunce::canonicalize(root).is_ok_and(|root| root == repo.root)
        };
        let earlier = self.unread.extract_if(.., is_here).next();
        if self.visits.iter().any(|visit| visit.mark.root == repo.root) {
            return Ok(());
        }
        let mut visit = Visit::new(repo);
        match earlier.as_ref().map_or(since, |(_, since)| *since) {
            _ if is_exact && earlier.is_none() => {}
            Some(since) => visit.mark = visit.mark.backdated(since),
            None => {
                let last = state::load(&checkout_file(cx, &repo.root)?).unwrap_or(None);
                visit.mark =
                    last.unwrap_or_else(|| visit.mark.backdated(cx.now() - UNMARKED_SESSION));
            }
        }
        self.visits.push(visit);
        Ok(())
    }

    /// If git runs out of time, the session stays open, with what is still to be recorded.
    fn close(&mut self, cx: &Context<'_>, when: (Timestamp, Instant)) -> Result<(), Error> {
        for (root, since) in self.unread.clone() {
            match Repo::discover(&root, when.1) {
                Some(repo) => self.arrive(cx, &repo, since, false)?,
                None if Instant::now() >= when.1 => return self.save(cx),
                None => {}
            }
        }
        if self.visits.is_empty() && !self.ended {
            spool::add(cx, self.vault.clone(), self.record(cx, when.0), None)?;
        }
        for index in 0..self.visits.len() {
            if !self.settle(cx, index, when)? {
                return self.save(cx);
            }
        }
        (self.ended, self.is_overdue) = (true, false);
        self.save(cx)
    }
}

/// Takes note of a hook's event, which comes from `repo` if from any.
pub fn observe(
    cx: &Context<'_>,
    event: &Event,
    repo: Option<&Repo>,
    deadline: Instant,
) -> Result<(), Error> {
    let is_end = event.moment == Moment::End;
    let lock = if is_end { claim(cx, &event.session)? } else { None };
    if is_end && lock.is_none() {
        return Ok(());
    }
    let known = Marker::of(cx, &event.session)?;
    let last_seen = known.as_ref().map(|marker| marker.active);
    let mut marker = known.filter(|marker| is_end || !marker.ended).unwrap_or_else(|| Marker {
        host: event.host,
        session: event.session.clone(),
        vault: cx.environment.named_vault(),
        transcript: None,
        folder: event.folder.clone().unwrap_or_else(|| cx.environment.folder.clone()),
        visits: Vec::new(),
        active: cx.now(),
        ended: false,
        unread: Vec::new(),
        is_overdue: false,
    });
    marker.transcript = event.transcript.clone().or(marker.transcript);
    marker.active = cx.now();
    for visit in &mut marker.visits {
        visit.displaced = false;
    }
    marker.is_overdue = is_end && !marker.ended;
    // The clock of the reflog is the real one.
    let since = match event.moment {
        Moment::Start => Some(Timestamp::now()),
        Moment::End => last_seen,
        _ => last_seen.or(Some(Timestamp::now())),
    };
    match repo {
        Some(repo) => {
            let is_exact = event.moment == Moment::Start || last_seen.is_none() && !is_end;
            marker.arrive(cx, repo, since, is_exact)?;
        }
        None => {
            let root =
                git::checkout_around(&cx.environment.folder).filter(|_| Instant::now() >= deadline);
            marker.unread.extend(root.map(|root| (root.into(), since)).filter(
                |(root, _): &(PathBuf, _)| marker.unread.iter().all(|(known, _)| known != root),
            ));
        }
    }
    // First, so that the transcript is captured even if git takes all the time there is.
    marker.save(cx)?;
    match (event.moment, repo) {
        (Moment::End, _) => marker.close(cx, (cx.now(), deadline)),
        (Moment::Start, Some(repo)) => displace_others(cx, &marker, repo, deadline),
        _ => Ok(()),
    }
}

/// Records what the checkout's other open sessions have committed so far. Whether they have died
/// or still run, the session that now starts should hear of it.
fn displace_others(
    cx: &Context<'_>,
    starting: &Marker,
    repo: &Repo,
    deadline: Instant,
) -> Result<(), Error> {
    let here = |other: &Marker| {
        other.visits.iter().position(|visit| visit.mark.root == repo.root && !visit.displaced)
    };
    for other in Marker::all(cx)? {
        if !other.ended
            && other.session != starting.session
            && here(&other).is_some()
            && let Some((mut other, _lock)) = other.claimed(cx)?
            && let Some(index) = here(&other)
        {
            if other.visits[index].mark.is_behind()
                && !other.settle(cx, index, (other.last_active(), deadline))?
            {
                continue;
            }
            other.visits[index].displaced = true;
            other.save(cx)?;
        }
    }
    Ok(())
}

/// Ends the sessions that have died without an end hook, or whose end hook ran out of time.
pub fn close_abandoned(cx: &Context<'_>) -> Result<(), Error> {
    for marker in Marker::all(cx)?.into_iter().filter(|marker| !marker.ended) {
        let last = marker.last_active();
        if (marker.is_overdue || cx.now().duration_since(last) > ABANDONED)
            && let Some((mut marker, _lock)) = marker.claimed(cx)?
        {
            marker.close(cx, (last, Instant::now() + TIMEOUT))?;
        }
    }
    Ok(())
}

fn clean(text: &str) -> String {
    truncate(&one_line(&secrets::redact(text)), SUBJECT_CHARS).into_owned()
}
