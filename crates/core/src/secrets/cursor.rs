//! A place in a text, and short steps forward from it.

/// No run of spaces, or of a name's characters, is followed further than this.
const LONGEST_RUN: usize = 96;

/// A secret that is known by its own form.
pub(super) struct Formed {
    pub place: std::ops::Range<usize>,
    /// Whether ordinary text never has this form.
    pub is_sure: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub text: &'a [u8],
    pub at: usize,
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

/// Whether `word` is one of the space-separated `words`, in any letter case.
pub(super) fn is_among(word: &[u8], words: &str) -> bool {
    words.as_bytes().split(|&byte| byte == b' ').any(|one| one.eq_ignore_ascii_case(word))
}

pub(super) fn holds(text: &[u8], part: &str) -> bool {
    let first = part.as_bytes()[0] | 0x20;
    let is_it =
        |window: &[u8]| window[0] | 0x20 == first && window.eq_ignore_ascii_case(part.as_bytes());
    text.windows(part.len()).any(is_it)
}

impl<'a> Cursor<'a> {
    pub fn rest(self) -> &'a [u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    /// The next byte. The end of the text counts as the end of a line.
    pub fn peek(self) -> u8 {
        self.text.get(self.at).copied().unwrap_or(b'\n')
    }

    pub fn previous(self) -> u8 {
        self.at.checked_sub(1).and_then(|at| self.text.get(at).copied()).unwrap_or(b'\n')
    }

    pub fn to(self, at: usize) -> Self {
        Self { at, ..self }
    }

    pub fn step(self, bytes: usize) -> Self {
        self.to((self.at + bytes).min(self.text.len()))
    }

    /// Past `literal`, in any letter case.
    pub fn past(self, literal: &str) -> Option<Self> {
        let found = self.rest().get(..literal.len())?;
        found.eq_ignore_ascii_case(literal.as_bytes()).then(|| self.step(literal.len()))
    }

    pub fn past_any(self, literals: &[&str]) -> Option<Self> {
        literals.iter().find_map(|literal| self.past(literal))
    }

    /// Past a short run of the bytes that are `wanted`.
    pub fn skip(self, wanted: impl Fn(u8) -> bool) -> Self {
        self.step(self.rest().iter().take(LONGEST_RUN).take_while(|&&byte| wanted(byte)).count())
    }

    /// Past the whole run. The caller must not come back to it.
    pub fn skip_all(self, wanted: impl Fn(u8) -> bool) -> Self {
        self.step(self.rest().iter().take_while(|&&byte| wanted(byte)).count())
    }

    /// Past spaces, and a line's continuation.
    pub fn spaces(self) -> Self {
        let is_space = |byte| byte == b' ' || byte == b'\t';
        let after = self.skip(is_space);
        after.past_any(&["\\\n", "\\\r\n", "\u{a0}"]).map_or(after, |next| next.skip(is_space))
    }

    /// Past the end of the line, also one that is escaped inside a string.
    pub fn line_end(self) -> Option<Self> {
        self.past_any(&["\n", "\r\n", "\\n", "\\r\\n"])
    }

    pub fn ends_line(self) -> bool {
        let after = self.spaces();
        after.rest().is_empty() || after.line_end().is_some() || after.past("# ").is_some()
    }

    /// The name that starts here, and the place after it.
    pub fn name(self) -> (&'a [u8], Self) {
        let after = self.skip(is_name_byte);
        (self.up_to(after), after)
    }

    pub fn up_to(self, end: Self) -> &'a [u8] {
        self.text.get(self.at..end.at).unwrap_or_default()
    }

    /// The last few bytes of the line before this place.
    pub fn before(self) -> &'a [u8] {
        let near = self.to(self.at.saturating_sub(LONGEST_RUN)).up_to(self);
        near.rsplit(|&byte| byte == b'\n').next().unwrap_or_default()
    }
}
