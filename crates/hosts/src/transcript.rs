//! Reads a host's transcript as what was said and done.
//!
//! A session in a database is named by a path below the database's own: `opencode.db/ID`.

use std::io::{self, BufRead};
use std::path::{Path, PathBuf};

use rutter_core::hash;

use crate::adapter::Store;
use crate::agents::Host;
pub use crate::content::{Content, Task};
pub use crate::records::log::Whole;
pub use crate::records::stream::Cursor;
pub use crate::records::{Entry, Header};
pub use crate::results::Ending;
use crate::sqlite;

fn name_of(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn store(host: Host, file: &Path) -> Store {
    (host.adapter().history.store)(&name_of(file))
}

/// The file that holds the transcript.
pub fn file_of(transcript: &Path) -> &Path {
    transcript.parent().filter(|database| database.is_file()).unwrap_or(transcript)
}

/// Whether a file in a folder of `host`'s history is named as one that holds sessions.
pub fn is_named_as_one(host: Host, file: &Path) -> bool {
    (host.adapter().history.is_transcript)(&name_of(file))
}

/// The transcripts that a file holds: itself, unless it is a database.
pub fn all_in(host: Host, file: &Path) -> io::Result<Vec<PathBuf>> {
    match store(host, file) {
        Store::Database { sessions, .. } => {
            let ids = sqlite::read(file, sessions)?.into_iter();
            Ok(ids.filter(|id| !id.contains(['/', '\\'])).map(|id| file.join(id)).collect())
        }
        _ => Ok(vec![file.into()]),
    }
}

/// Whether it is a file of lines, for [`header`] and [`read`]. Any other is read by [`whole`].
pub fn is_lines(host: Host, transcript: &Path) -> bool {
    matches!(store(host, file_of(transcript)), Store::Lines(_))
}

/// Changes whenever the transcript may have.
pub fn version(transcript: &Path) -> String {
    let file = file_of(transcript);
    let facts = [file, &sqlite::log_of(file)]
        .map(|file| file.metadata().ok().map(|it| (it.len(), it.modified().ok())));
    hash::short(format!("{facts:?}").as_bytes(), 12)
}

/// All of a transcript that is a document, or lies in a database.
pub fn whole(host: Host, transcript: &Path) -> io::Result<Whole> {
    let file = file_of(transcript);
    let mut whole = match store(host, file) {
        Store::Document(read) => read(file)?,
        Store::Database { session, .. } if file != transcript => {
            let id = transcript.file_name().unwrap_or_default().to_string_lossy();
            sqlite::read(file, |database| session(database, &id))?
        }
        _ => Whole::default(),
    };
    whole.header = completed(host, transcript, whole.header);
    Ok(whole)
}

fn completed(host: Host, transcript: &Path, mut header: Option<Header>) -> Option<Header> {
    header.iter_mut().for_each(|header| (host.adapter().history.complete)(transcript, header));
    header.filter(|header| !header.session.is_empty())
}

/// What the first lines say of a session. `None` if they are not a transcript of `host`, or have no
/// conversation yet.
pub fn header(
    host: Host,
    transcript: &Path,
    mut input: impl BufRead,
) -> io::Result<Option<Header>> {
    let Store::Lines(stream) = store(host, transcript) else { return Ok(None) };
    Ok(completed(host, transcript, (stream.header)(&mut input)?))
}

/// Gives `each` the entries in `input`, which is positioned at `cursor.offset`. The cursor moves only
/// past whole records whose entries `each` has taken, so a later call loses nothing.
pub fn read(
    host: Host,
    mut input: impl BufRead,
    cursor: &mut Cursor,
    each: &mut dyn FnMut(Entry) -> io::Result<()>,
) -> io::Result<()> {
    match store(host, Path::new("lines.jsonl")) {
        Store::Lines(stream) => (stream.read)(host.name(), &mut input, cursor, each),
        _ => Err(io::Error::other(format!("{} writes no lines of JSON", host.title()))),
    }
}
