//! Makes changes to folders survive a power cut. Flushing a file saves its bytes, and not its name:
//! that takes a flush of the folder, and for a new folder a flush of the one above.

use std::fs::{DirBuilder, File};
use std::io::{self, ErrorKind};
use std::path::Path;

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Flushes the folder that holds `path`, where the system can.
pub(super) fn name(path: &Path) -> io::Result<()> {
    use ErrorKind::{InvalidInput, NotFound, PermissionDenied, Unsupported};
    match File::open(folder_of(path)).and_then(|folder| folder.sync_all()) {
        Err(error)
            if matches!(error.kind(), InvalidInput | NotFound | PermissionDenied | Unsupported) =>
        {
            Ok(())
        }
        outcome => outcome,
    }
}

/// Makes `folder` and any that are missing above it.
pub(super) fn create_folder(folder: &Path, builder: &DirBuilder) -> io::Result<()> {
    let is_missing = |above: &&Path| !above.as_os_str().is_empty() && !above.is_dir();
    let missing: Vec<&Path> = folder.ancestors().take_while(is_missing).collect();
    for new in missing.into_iter().rev() {
        match builder.create(new) {
            Err(error) if !new.is_dir() => return Err(error),
            _ => name(new)?,
        }
    }
    Ok(())
}
