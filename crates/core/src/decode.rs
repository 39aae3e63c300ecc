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

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("its encoding cannot hold the new text; save it as UTF-8 first")]
pub struct NotEncodable;

/// The bytes of `text` for a file that held `old`: in its encoding, with its byte order mark, and
/// with every unchanged line ending as it did.
pub fn encode_like(old: &[u8], text: &str) -> Result<Vec<u8>, NotEncodable> {
    let (encoding, mark) = Encoding::for_bom(old).unwrap_or_else(|| (guess(old), 0));
    let (was, is_lossy) = encoding.decode_without_bom_handling(&old[mark..]);
    let text = with_line_ends_of(&was, text);
    let units = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let bytes: Vec<u8> = match encoding {
        _ if is_lossy => return Err(NotEncodable),
        _ if encoding == UTF_16LE => units(u16::to_le_bytes),
        _ if encoding == UTF_16BE => units(u16::to_be_bytes),
        _ => match encoding.encode(&text) {
            (bytes, _, false) => bytes.into_owned(),
            _ => return Err(NotEncodable),
        },
    };
    Ok([&old[..mark], &bytes].concat())
}

fn with_line_ends_of<'a>(old: &str, new: &'a str) -> Cow<'a, str> {
    if !old.contains('\r') {
        return Cow::Borrowed(new);
    }
    let usual = if old.contains("\r\n") { "\r\n" } else { "\r" };
    let was = similar::DiffableStr::tokenize_lines(old);
    let is: Vec<&str> = new.split_inclusive('\n').collect();
    fn bare<'a>(lines: &[&'a str]) -> Vec<(&'a str, bool)> {
        let split =
            |line: &&'a str| (line.trim_end_matches(['\r', '\n']), line.ends_with(['\r', '\n']));
        lines.iter().map(split).collect()
    }
    let steps = similar::capture_diff_slices(similar::Algorithm::Myers, &bare(&was), &bare(&is));
    let piece = |step: &similar::DiffOp| match step.tag() {
        similar::DiffTag::Equal => was[step.old_range()].concat(),
        _ => is[step.new_range()].concat().replace('\n', usual),
    };
    Cow::Owned(steps.iter().map(piece).collect())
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
