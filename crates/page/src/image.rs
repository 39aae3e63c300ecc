//! A vault's own images as `data:` addresses, so that no route has to serve files.

use std::cell::Cell;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};

const BYTES_PER_NOTE: u64 = 8 << 20;

#[derive(Default)]
pub(crate) struct Images {
    spent: Cell<u64>,
}

impl Images {
    /// `None` if `file` is no image, or too large. A browser runs nothing in an SVG shown this way.
    pub fn inline(&self, file: &Path) -> Option<String> {
        let kind = match file.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "png" => "png",
            "jpg" | "jpeg" => "jpeg",
            "gif" => "gif",
            "webp" => "webp",
            "svg" => "svg+xml",
            _ => return None,
        };
        let spent = self.spent.get() + file.metadata().ok()?.len();
        let bytes = (spent <= BYTES_PER_NOTE).then(|| std::fs::read(file).ok())??;
        self.spent.set(spent);
        Some(format!("data:image/{kind};base64,{}", BASE64_STANDARD.encode(bytes)))
    }
}
