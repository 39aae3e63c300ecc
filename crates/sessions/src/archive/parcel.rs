//! One session as a single value, in which it travels to the user's other machines.

use std::collections::HashSet;

use rutter_context::{Error, state};
use rutter_vault::disk;
use serde::{Deserialize, Serialize};

use super::{Archive, Summary, id_of, part_name};

/// A digest with all that is needed to search it and to add to it.
#[derive(Serialize, Deserialize)]
pub struct Parcel {
    summary: Summary,
    parts: Vec<String>,
    keys: Vec<u64>,
}

impl Archive {
    /// Changes whenever the digest does.
    pub fn version_of(&self, summary: &Summary) -> String {
        let length = |name: &String| self.folder.join(name).metadata().map_or(0, |file| file.len());
        format!(
            "{} {:?}",
            summary.entries,
            self.parts(&summary.id).iter().map(length).collect::<Vec<_>>()
        )
    }

    /// Under the lock. `None` for a digest that a killed run has left half written.
    pub fn parcel(&self, id: &str, machine: &str) -> Result<Option<Parcel>, Error> {
        let Some(mut summary) = self.summary(id)?.filter(|it| it.unfinished.is_none()) else {
            return Ok(None);
        };
        // The other machine may not have the pattern, and cannot reach this one's transcripts.
        summary.origin.private = self.is_private_at(&summary.origin);
        summary.sources.clear();
        summary.machine = Some(machine.into());
        let read =
            |name: &String| disk::read_text(&self.folder.join(name)).map(Option::unwrap_or_default);
        let parts = self.parts(id).iter().map(read).collect::<Result<_, _>>()?;
        Ok(Some(Parcel { keys: self.keys(&summary)?, parts, summary }))
    }

    /// Under the lock. Gives whether it was stored: it replaces a digest only if it holds all of that one.
    pub fn take(&self, Parcel { mut summary, parts, keys }: Parcel) -> Result<bool, Error> {
        let id = summary.id.clone();
        if id_of(&id) != id || self.is_forgotten(&id) || parts.is_empty() {
            return Ok(false);
        }
        if let Some(own) = self.any_summary(&id)?.filter(|_| self.has_digest(&id)) {
            let (known, arriving) = (self.keys(&own)?, keys.iter().collect::<HashSet<_>>());
            let is_newer = keys.len() > known.len() || own.machine.is_some();
            if !is_newer || !known.iter().all(|key| arriving.contains(key)) {
                return Ok(false);
            }
            summary.origin.private |= own.origin.private;
            summary.sources = own.sources;
        }
        for (text, number) in parts.iter().zip(1..) {
            disk::write(&self.folder.join(part_name(&id, number)), text.as_bytes())?;
        }
        summary.parts = parts.len() as u32;
        self.renew_frontmatter(&summary)?;
        let keys: Vec<u8> = keys.iter().flat_map(|key| key.to_le_bytes()).collect();
        disk::write(&self.state_file(&id, "seen"), &keys)?;
        state::save(&self.state_file(&id, "json"), &summary).map(|()| true)
    }
}
