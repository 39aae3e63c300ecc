//! A vault's own images as `data:` addresses, so that no route has to serve files.

use std::cell::Cell;
use std::path::Path;

const BYTES_PER_NOTE: u64 = 8 << 20;
const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

#[derive(Default)]
pub(super) struct Images {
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
        Some(format!("data:image/{kind};base64,{}", base64(&bytes)))
    }
}

fn base64(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.chunks(3) {
        let byte = |at: usize| usize::from(chunk.get(at).copied().unwrap_or(0));
        let bits = byte(0) << 16 | byte(1) << 8 | byte(2);
        text.extend((0..4).map(|at| match at <= chunk.len() {
            true => char::from(ALPHABET[bits >> (18 - 6 * at) & 63]),
            false => '=',
        }));
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn base64_agrees_with_rfc_4648() {
        let encoded = ["", "foob", "fooba", "foobar"].map(|text| super::base64(text.as_bytes()));
        assert_eq!(encoded, ["", "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"]);
    }
}
