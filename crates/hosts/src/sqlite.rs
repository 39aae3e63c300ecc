//! Reads another program's SQLite database without locking it, changing it or adding a file beside it.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use serde_json::Value;

const ATTEMPTS: usize = 5;
/// These take no locks.
const VFS: &str = if cfg!(windows) { "win32-none" } else { "unix-none" };

/// An open database.
pub(crate) struct Database {
    connection: Connection,
    pub path: PathBuf,
}

/// The write-ahead log, which holds what was written last.
pub(crate) fn log_of(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

/// Changes when pages that a reader may be using do: at a checkpoint, and when the log starts afresh.
fn generation(path: &Path) -> io::Result<(u64, SystemTime, Vec<u8>)> {
    let (facts, mut start) = (path.metadata()?, Vec::new());
    let _ = File::open(log_of(path)).and_then(|log| log.take(32).read_to_end(&mut start));
    Ok((facts.len(), facts.modified()?, start))
}

/// With no lock, the owner may move pages meanwhile. The reading is then done again.
pub(crate) fn read<T>(
    path: &Path,
    reading: impl Fn(&Database) -> rusqlite::Result<T>,
) -> io::Result<T> {
    for _ in 0..ATTEMPTS {
        let before = generation(path)?;
        let outcome = open(path, !before.2.is_empty()).and_then(|database| reading(&database));
        if generation(path)? == before {
            return outcome.map_err(io::Error::other);
        }
    }
    Err(io::Error::other("its program keeps rewriting it"))
}

fn open(path: &Path, has_log: bool) -> rusqlite::Result<Database> {
    let name = path.to_string_lossy().replace('%', "%25").replace('?', "%3F").replace('#', "%23");
    // `immutable` would miss what the log holds, but without it SQLite makes a log where there is none.
    let uri = format!("file:{name}?mode=ro{}", if has_log { "" } else { "&immutable=1" });
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection = Connection::open_with_flags_and_vfs(uri, flags, VFS)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    // This keeps the log's index in memory, and not in the file that the owner shares.
    connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
    connection.execute_batch("BEGIN")?;
    Ok(Database { connection, path: path.into() })
}

impl Database {
    pub fn has_table(&self, name: &str) -> rusqlite::Result<bool> {
        self.connection.table_exists(None, name)
    }

    /// Each row as an object. The columns `data` and `value` hold JSON, and are parsed.
    pub fn rows(&self, query: &str, parameters: &[&str]) -> rusqlite::Result<Vec<Value>> {
        let mut statement = self.connection.prepare_cached(query)?;
        let names: Vec<String> = statement.column_names().map(Into::into).collect();
        let object = |row: &rusqlite::Row<'_>| {
            let cell = |(number, name): (usize, &String)| {
                let value = match row.get_ref_unwrap(number) {
                    ValueRef::Integer(number) => number.into(),
                    ValueRef::Text(bytes) | ValueRef::Blob(bytes)
                        if name == "data" || name == "value" =>
                    {
                        crate::records::parse(bytes).unwrap_or_default()
                    }
                    ValueRef::Text(bytes) => String::from_utf8_lossy(bytes).into(),
                    _ => Value::Null,
                };
                (name.clone(), value)
            };
            Ok(names.iter().enumerate().map(cell).collect())
        };
        statement.query_map(rusqlite::params_from_iter(parameters), object)?.collect()
    }

    /// The first cell of the first row, as it is.
    pub fn bytes(&self, query: &str, parameter: &str) -> rusqlite::Result<Vec<u8>> {
        let mut statement = self.connection.prepare_cached(query)?;
        let mut rows = statement.query([parameter])?;
        let cell = rows.next()?.and_then(|row| row.get_ref_unwrap(0).as_bytes().ok());
        Ok(cell.unwrap_or_default().into())
    }
}
