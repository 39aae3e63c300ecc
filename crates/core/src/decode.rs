//! Turns a file's bytes into text, however an editor saved them.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

const SAMPLE_BYTES: usize = 4096;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("it holds binary data, not text")]
pub struct NotText;

/// The text of `bytes`, with no byte order mark and `\n` for every line end.
pub fn decode(bytes: &[u8]) -> Result<String, NotText> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0));
    let (text, _) = encoding.decode_without_bom_handling(&bytes[mark..]);
    if looks_binary(&text) {
        return Err(NotText);
    }
    Ok(match text {
        text if text.contains('\r') => text.replace("\r\n", "\n").replace('\r', "\n"),
        text => Cow::into_owned(text),
    })
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    // Spaces, line ends and Latin letters put a zero in every other byte of UTF-16.
    let sample = &bytes[..bytes.len().min(SAMPLE_BYTES)];
    let zeros = |skip| sample.iter().skip(skip).step_by(2).filter(|&&byte| byte == 0).count();
    let (even, odd) = (zeros(0), zeros(1));
    if bytes.len().is_multiple_of(2) && even.max(odd) * 8 > sample.len() {
        if odd > even * 8 {
            return UTF_16LE;
        } else if even > odd * 8 {
            return UTF_16BE;
        }
    }
    if std::str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    // UTF-8 with a few stray bytes is still UTF-8; Latin-1 almost never forms a valid sequence.
    let (mut wide, mut invalid) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        wide += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        invalid += usize::from(!chunk.invalid().is_empty());
    }
    if wide >= invalid { UTF_8 } else { WINDOWS_1252 }
}

fn looks_binary(text: &str) -> bool {
    let sample = &text.as_bytes()[..text.len().min(SAMPLE_BYTES)];
    let controls = sample.iter().filter(|&&byte| byte < 9 || (14..27).contains(&byte)).count();
    controls > 1 && controls * 32 > sample.len()
}
