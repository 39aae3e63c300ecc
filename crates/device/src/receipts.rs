//! A vault's receipts with their files, for the commands that move or rewrite them.

use rayon::prelude::*;
use rutter_context::View;
use rutter_context::view::places;
use rutter_vault::disk;
use rutter_vault::write::Receipt;

/// Those that can be read, oldest first.
pub(crate) fn all(view: &View) -> Vec<(String, Receipt)> {
    let vault = &view.vault;
    let folders =
        [false, true].map(|private| vault.root().join(places::records(vault, "receipts", private)));
    let files: Vec<_> = folders.iter().flat_map(|folder| disk::files_below(folder)).collect();
    let read = |location: &std::path::PathBuf| {
        let file = location.strip_prefix(vault.root()).ok()?.to_str()?.replace('\\', "/");
        let receipt = serde_json::from_str(&view.text(&file)?).ok()?;
        Some((file, receipt))
    };
    let mut receipts: Vec<(String, Receipt)> = files.par_iter().filter_map(read).collect();
    receipts.sort_by_key(|(_, receipt)| receipt.time);
    receipts
}
