//! Turns a file's bytes into text, and edited text back into bytes of the same encoding.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// How much of a text is examined for the control characters of binary data.
const SAMPLE_BYTES: usize = 4096;

/// Why bytes cannot be read as text without loss.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotText {
    #[error("it holds binary data, or UTF-16 with no byte order mark; save text as UTF-8")]
    Binary,
    #[error("it holds bytes that are not valid {0}; mend it in an editor and save it as UTF-8")]
    Malformed(&'static str),
    #[error("it is UTF-8 with a stray byte in line {0}; mend that line and save it as UTF-8")]
    StrayByte(usize),
}

/// Why edited text cannot be saved in its file's encoding.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotEncodable {
    #[error(transparent)]
    Unreadable(#[from] NotText),
    #[error("its encoding, {0}, cannot hold the new text unchanged; save it as UTF-8 first")]
    Lossy(&'static str),
}

/// The text of `bytes`, with no byte order mark and `\n` for every line end.
pub fn decode(bytes: &[u8]) -> Result<String, NotText> {
    Ok(match Decoded::of(bytes)?.text {
        text if text.contains('\r') => text.replace("\r\n", "\n").replace('\r', "\n"),
        text => text.into_owned(),
    })
}

/// The bytes of `text` for a file that held `old`: in its encoding, with its byte order mark, and
/// with every unchanged line ending as it did.
pub fn encode_like(old: &[u8], text: &str) -> Result<Vec<u8>, NotEncodable> {
    let file = Decoded::of(old)?;
    let text = with_line_ends_of(&file.text, text);
    let new = file.encode(&text);
    // A legacy encoding may lack a character, have two spellings of one, or be detected as another
    // after the edit.
    let is_exact = file.encoding == UTF_8
        || file.encode(&file.text) == old && Decoded::of(&new).is_ok_and(|new| new.text == text);
    if is_exact { Ok(new) } else { Err(NotEncodable::Lossy(file.encoding.name())) }
}

/// A file's text, and how it was saved.
struct Decoded<'a> {
    encoding: &'static Encoding,
    mark: &'a [u8],
    text: Cow<'a, str>,
}

impl<'a> Decoded<'a> {
    fn of(bytes: &'a [u8]) -> Result<Self, NotText> {
        let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
        let (mark, body) = bytes.split_at(mark);
        let read = |encoding: &'static Encoding| {
            let text = encoding.decode_without_bom_handling_and_without_replacement(body);
            Ok(Self { encoding, mark, text: text.ok_or(NotText::Malformed(encoding.name()))? })
        };
        let decoded = match read(encoding) {
            Err(_) if mark.is_empty() => read(legacy_encoding(body)?)?,
            decoded => decoded?,
        };
        if looks_binary(&decoded.text) { Err(NotText::Binary) } else { Ok(decoded) }
    }

    fn encode(&self, text: &str) -> Vec<u8> {
        // encoding_rs reads UTF-16 but does not write it.
        let units = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
        let body = match self.encoding {
            encoding if encoding == UTF_16LE => units(u16::to_le_bytes),
            encoding if encoding == UTF_16BE => units(u16::to_be_bytes),
            encoding => encoding.encode(text).0,
        };
        [self.mark, &body].concat()
    }
}

/// The encoding of bytes that are not UTF-8. The detector names one for any input, so binary data
/// and damaged UTF-8, which it would garble, are refused first.
fn legacy_encoding(bytes: &[u8]) -> Result<&'static Encoding, NotText> {
    if bytes.contains(&0) {
        return Err(NotText::Binary);
    }
    let valid = || bytes.utf8_chunks().map(|chunk| chunk.valid());
    let sound = valid().flat_map(str::chars).filter(|c| !c.is_ascii()).count();
    if sound >= bytes.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()).count() {
        return Err(NotText::StrayByte(valid().next().unwrap_or_default().split('\n').count()));
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    Ok(detector.guess(None, Utf8Detection::Deny))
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

fn looks_binary(text: &str) -> bool {
    let sample = &text.as_bytes()[..text.len().min(SAMPLE_BYTES)];
    let controls = sample.iter().filter(|&&byte| byte < 9 || (14..27).contains(&byte)).count();
    controls > 1 && controls * 32 > sample.len()
}
