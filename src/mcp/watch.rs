//! Captures the sessions of a host that has no hooks. Its MCP server runs for as long as it does.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use rutter_hosts::{Host, transcript};
use rutter_ops::Environment;

const INTERVAL: Duration = Duration::from_secs(60);
/// A host that is killed takes its server along, so the first look goes back this far.
const LOOK_BACK: Duration = Duration::from_secs(7 * 24 * 60 * 60);
/// A file's time may lag behind the clock by this much.
const CLOCK_TICK: Duration = Duration::from_secs(2);
const FILES_AT_ONCE: usize = 100;

/// Has `import` take in each transcript that has changed.
pub struct Watcher(Sender<()>, JoinHandle<()>);

impl Watcher {
    pub fn start(environment: Environment, host: Host) -> Self {
        let (stop, stopped) = mpsc::channel();
        let watch = move || {
            let (mut since, mut is_running) = (SystemTime::now() - LOOK_BACK, true);
            loop {
                let (now, mut files) = (SystemTime::now(), Vec::new());
                let places = environment.folders().map(|folders| host.history(&folders));
                places
                    .unwrap_or_default()
                    .iter()
                    .for_each(|place| changed(host, place, since, &mut files));
                for some in files.chunks(FILES_AT_ONCE) {
                    let names = some.iter().filter_map(|file| file.to_str());
                    let words: Vec<&str> =
                        ["import", "--host", host.name()].into_iter().chain(names).collect();
                    environment.detach(environment.named_vault().as_deref(), &words);
                }
                if !is_running {
                    break;
                }
                (since, is_running) = (
                    now - CLOCK_TICK,
                    stopped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout),
                );
            }
        };
        Self(stop, std::thread::spawn(watch))
    }

    /// Looks once more.
    pub fn finish(self) {
        drop(self.0);
        let _ = self.1.join();
    }
}

fn changed(host: Host, folder: &Path, since: SystemTime, files: &mut Vec<PathBuf>) {
    for task in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        // A task's folder also holds snapshots of the whole project, so nothing deeper is looked at.
        let inside = std::fs::read_dir(task.path())
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let is_new = |file: &PathBuf| {
            file.metadata().and_then(|it| it.modified()).is_ok_and(|time| time >= since)
        };
        files.extend(inside.filter(|file| transcript::is_named_as_one(host, file)).filter(is_new));
    }
}
