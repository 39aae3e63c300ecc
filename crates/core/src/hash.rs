//! The hashes that stored formats hold.

use sha2::{Digest, Sha256};

pub(crate) const PIN_LENGTH: usize = 12;

/// SHA-256 in lower-case hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The first `length` digits of [`sha256`].
pub fn short(bytes: &[u8], length: usize) -> String {
    let mut digits = sha256(bytes);
    digits.truncate(length);
    digits
}

/// The pin of cited text. Line ends and trailing spaces do not count.
pub fn pin(text: &str) -> String {
    let lines: Vec<&str> = text.trim_end().lines().map(str::trim_end).collect();
    short(lines.join("\n").as_bytes(), PIN_LENGTH)
}
