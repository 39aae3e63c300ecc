//! Takes a session out of the archive, with its copies, and keeps it from coming back.

use std::collections::HashSet;
use std::path::PathBuf;

use rutter_context::{Cause, Error, state};
use rutter_core::hash;
use rutter_vault::disk;

use super::{Archive, FORGOTTEN, STATE, USAGE, lines};

/// The hash under which a session's id, or the SHA-256 of a text, is barred.
pub fn barred_name(key: &str) -> String {
    hash::short(key.as_bytes(), 32)
}

/// A digest's text, cut before the heading of each turn.
fn sections(digest: &str) -> Vec<String> {
    let mut sections = vec![String::new()];
    for line in digest.split_inclusive('\n') {
        sections.extend(lines::turn_of(line.trim_end()).map(|_| String::new()));
        sections.last_mut().into_iter().for_each(|section| section.push_str(line));
    }
    sections
}

/// A turn's heading, which has its time, and its first paragraph, which is the prompt.
fn opening(section: &str) -> Vec<&str> {
    section.trim().splitn(3, "\n\n").take(2).collect()
}

impl Archive {
    pub fn is_forgotten(&self, key: &str) -> bool {
        self.folder.join(FORGOTTEN).join(barred_name(key)).exists()
    }

    /// The start of another session's id must not stand in for one that is gone.
    pub fn refuse_forgotten(&self, given: &str) -> Result<(), Error> {
        let id = super::bare(given);
        if self.is_forgotten(id) && !self.has_digest(id) {
            return Err(Cause::NotFound.error(format!("the session {id} is forgotten")));
        }
        Ok(())
    }

    /// Keeps what has this [`barred_name`] from being taken in again.
    pub fn bar(&self, name: &str) -> Result<(), Error> {
        disk::create_private_folder(&self.folder.join(FORGOTTEN))?;
        Ok(disk::write(&self.folder.join(FORGOTTEN).join(name), b"")?)
    }

    /// Under the lock: removes a session, and keeps it and its copies from being taken in again.
    pub fn forget(&self, id: &str) -> Result<(), Error> {
        self.bar(&barred_name(id))?;
        self.bar_copies(id)?;
        // A run that was killed may have left any session's words in these.
        self.finish_enriching()?;
        disk::remove_temporaries(&self.folder);
        disk::remove_temporaries(&self.folder.join(STATE));
        for (file, text) in self.without_turns_of(id)? {
            let other = super::id_in(&file.to_string_lossy().replace('\\', "/")).to_owned();
            disk::write(&file, text.as_bytes())?;
            [self.mined_file(&other), self.former_file(&other)]
                .iter()
                .try_for_each(|file| disk::remove(file))?;
            // Its title was the first of the copied prompts.
            if let Some(mut summary) = self.any_summary(&other)? {
                summary.title.clear();
                self.renew_frontmatter(&summary)?;
                state::save(&self.state_file(&other, "json"), &summary)?;
            }
        }
        Ok(self.files_of(id).iter().try_for_each(|file| disk::remove(file))?)
    }

    /// The other digests that repeat turns of the session, each with its text without them. A fork
    /// does if it ran in another project, or was digested in format 1.
    pub fn without_turns_of(&self, id: &str) -> Result<Vec<(PathBuf, String)>, Error> {
        let Ok(Some(own)) = self.any_summary(id) else { return Ok(Vec::new()) };
        let read =
            |name: &String| disk::read_text(&self.folder.join(name)).map(Option::unwrap_or_default);
        let own_text = self.parts(id).iter().map(read).collect::<Result<Vec<_>, _>>()?;
        let own_sections: Vec<String> =
            own_text.iter().flat_map(|text| sections(text).into_iter().skip(1)).collect();
        let openings: HashSet<Vec<&str>> =
            own_sections.iter().map(|section| opening(section)).collect();
        let keys: HashSet<u64> = self.keys(&own)?.into_iter().collect();
        let mut changed = Vec::new();
        for other in self.all_ids().iter().filter(|other| *other != id) {
            let Ok(Some(summary)) = self.any_summary(other) else { continue };
            let is_relative = self.keys(&summary)?.iter().any(|key| keys.contains(key));
            for name in self.parts(other).iter().filter(|_| is_relative) {
                let old = read(name)?;
                let kept = sections(&old)
                    .into_iter()
                    .filter(|section| !openings.contains(&opening(section)));
                let new: String = kept.collect();
                changed.extend((new != old).then(|| (self.folder.join(name), new)));
            }
        }
        Ok(changed)
    }

    /// The sessions whose digests hold the turns with which this one begins.
    pub fn holders_of_start(&self, id: &str) -> Vec<String> {
        let shared = self.any_summary(id).ok().flatten().map(|summary| summary.shares_with);
        shared
            .into_iter()
            .flatten()
            .filter(|other| self.has_digest(other) && self.shows(other))
            .collect()
    }

    /// The logs of what each session was given, which name notes and other sessions.
    pub fn usage_logs(&self) -> Vec<PathBuf> {
        disk::list(&self.folder.join(USAGE))
    }
}
