//! The lines that session records have in the monthly logs.

use rutter_context::view::places;
use rutter_context::{Error, View};
use rutter_core::path;
use rutter_vault::Vault;

pub(crate) fn is_log(vault: &Vault, file: &str) -> bool {
    let is_in = |private| path::parent(file) == places::records(vault, "log", private);
    path::is_markdown(file) && (is_in(false) || is_in(true))
}

/// The record that a line links to, from the ops folder.
pub(crate) fn record_of(line: &str) -> Option<&str> {
    let (_, link) = line.trim_end().strip_suffix(')')?.rsplit_once("[record](")?;
    link.get(link.rfind("sessions/")?..)
}

/// Takes the lines of the records that `goes` out of the log `file`, whose text is `text`, and gives them.
pub(crate) fn strike(
    view: &mut View,
    file: &str,
    text: &str,
    goes: impl Fn(&str) -> bool,
) -> Result<Vec<String>, Error> {
    let (gone, kept): (Vec<&str>, Vec<&str>) =
        text.split_inclusive('\n').partition(|line| record_of(line).is_some_and(&goes));
    if !gone.is_empty() {
        view.put(file, kept.concat())?;
    }
    Ok(gone.iter().map(|line| line.trim_end().into()).collect())
}

/// Each log with its text.
pub(crate) fn all(view: &View) -> Vec<(String, String)> {
    let logs = view.record_files("log").filter(|file| is_log(&view.vault, file));
    logs.filter_map(|file| Some((view.text(&file)?, file)))
        .map(|(text, file)| (file, text))
        .collect()
}
