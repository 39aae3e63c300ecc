//! `page stamps`: what the page asks again and again, to learn that something has changed. No file
//! is read for it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use rutter_context::{Cx, Error, Op, Read};
use rutter_sessions::Archive;
use rutter_vault::disk;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::data::Data;
use crate::standpoint;

/// Give a word for the state of the vaults, and one for that of the sessions
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Stamps {}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Stamped {
    vault: String,
    sessions: String,
}

impl Op for Stamps {
    const NAME: &'static str = "page stamps";
    type Access = Read;
    type Reply = Data<Stamped>;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Self::Reply, Error> {
        let (mut of_vaults, mut of_sessions) = (DefaultHasher::new(), DefaultHasher::new());
        for vault in standpoint::vaults(cx)? {
            let listing = vault.walk_without_records()?;
            for note in &listing.notes {
                (&note.path, note.size, note.changed).hash(&mut of_vaults);
            }
            listing.attachments.hash(&mut of_vaults);
            // Records are only added and removed, which their folders show.
            let folders = vault.record_folders().into_iter();
            let below = folders.flat_map(|folder| disk::list(&vault.root().join(folder)));
            below.for_each(|folder| stamp(&folder, &mut of_vaults));
        }
        Archive::of(cx)?.changing_files().iter().for_each(|file| stamp(file, &mut of_sessions));
        let [vault, sessions] = [of_vaults, of_sessions].map(|it| format!("{:x}", it.finish()));
        Ok(Data(Stamped { vault, sessions }))
    }
}

fn stamp(file: &Path, hasher: &mut DefaultHasher) {
    (file, file.metadata().ok().map(|it| (it.len(), it.modified().ok()))).hash(hasher);
}
