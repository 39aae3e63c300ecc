//! Tells what a machine has drawn at random from what a person has written.

use super::cursor::is_among;

/// Letters before a number in the name of an algorithm, an encoding or a type.
const NUMBERED: &str = "aes argon ascii base bcrypt blake cc chacha crc curve ec ecdsa ed es f fido \
    float hmac hs http i int ipv iso k l md oauth p pbkdf pkcs poly ps rfc rs rsa s salsa secp sha \
    tls u uint ulid utf uuid v wpa x xchacha";
const UNITS: &str = "b bit bits byte bytes char chars character characters d day days digit digits dim dimensional \
    fa h hex hour hours k kb m min mins minute minutes ms s sec second seconds";
const SHORT_WORDS: &str = "as at by db do id if in is it me my no of ok on or to ui up";

/// The words and numbers of an identifier: `getAPIKey2` is `get`, `API`, `Key` and `2`.
pub(super) fn pieces(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.iter().position(u8::is_ascii_alphanumeric)?..];
        let run = |from: usize, is_of_it: fn(&u8) -> bool| {
            from + rest[from..].iter().take_while(|byte| is_of_it(byte)).count()
        };
        let length = match run(0, u8::is_ascii_uppercase) {
            0 if rest[0].is_ascii_digit() => run(0, u8::is_ascii_digit),
            capitals @ (0 | 1) => run(capitals, u8::is_ascii_lowercase),
            capitals => {
                capitals - usize::from(rest.get(capitals).is_some_and(u8::is_ascii_lowercase))
            }
        };
        let piece;
        (piece, rest) = rest.split_at(length);
        Some(piece)
    })
}

pub(super) fn runs(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !byte.is_ascii_alphanumeric()).filter(|run| !run.is_empty())
}

fn can_be_spoken(piece: &[u8]) -> bool {
    let is_vowel = |byte: &u8| b"aeiouy".contains(&byte.to_ascii_lowercase());
    let is_odd = |pair: &&[u8]| match [pair[0] | 0x20, pair[1] | 0x20] {
        [b'q', next] => next != b'u',
        [b'y', b'y'] | [b'i' | b'u', b'w' | b'y' | b'h' | b'j'] | [b'u', b'u'] => true,
        [first, second] if is_vowel(&first) || is_vowel(&second) => false,
        [first, second] => {
            b"jvwz".contains(&first) && !b"hnr".contains(&second)
                || b"jqxz".contains(&second)
                || !(first == second
                    || b"lnrs".contains(&first)
                    || b"hlrst".contains(&second)
                    || is_among(pair, "ck dg gn mb mp xc xp"))
        }
    };
    match piece.len() {
        _ if piece[0].is_ascii_digit() => false,
        ..=2 => is_among(piece, SHORT_WORDS),
        length => {
            piece.iter().filter(|byte| is_vowel(byte)).count() * 6 >= length
                && piece.split(is_vowel).all(|consonants| consonants.len() <= 4)
                // Where two words meet, any two letters may.
                && piece.windows(2).filter(is_odd).count() <= length / 7
                && length <= 24
        }
    }
}

/// Whether a whole word stands in it between separators, as in the name of a thing.
pub(super) fn has_word(text: &[u8]) -> bool {
    runs(text).any(|run| run.len() >= 6 && pieces(run).count() == 1 && can_be_spoken(run))
}

/// Whether little of `text` can be read as words.
pub(super) fn is_random(text: &[u8]) -> bool {
    let (mut count, mut length, mut spoken, mut longest) = (0, 0, 0, 0);
    for piece in pieces(text) {
        (count, length) = (count + 1, length + piece.len());
        if can_be_spoken(piece) {
            spoken += piece.len();
        } else if !piece[0].is_ascii_digit() {
            longest = longest.max(piece.len());
        }
    }
    let changes = count - runs(text).count();
    let letters = text.iter().filter(|byte| byte.is_ascii_alphabetic()).count();
    let is_broken_up = changes >= 3 && spoken * 10 < length * 6
        || changes >= 6 && changes * 3 >= length && (has_digit(text) || spoken * 10 < length * 8);
    letters >= 3 && (is_broken_up || longest >= 14) && !is_term(text) && !is_repeated(text)
}

pub(super) fn has_digit(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_digit)
}

pub(super) fn has_letter(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_alphabetic)
}

/// Whether it could be a hash or an id, which often stand near talk of keys.
pub(super) fn is_hex(text: &[u8]) -> bool {
    text.iter().all(|&byte| byte.is_ascii_hexdigit() || byte == b'-')
}

fn is_repeated(text: &[u8]) -> bool {
    runs(text).last().is_some_and(|run| run.len() >= 14 && run.iter().all(|byte| *byte == run[0]))
}

/// Whether each number in it belongs to a term or a measure, as in `base64url` and `32-byte`.
pub(super) fn is_term(text: &[u8]) -> bool {
    let pieces: Vec<&[u8]> = pieces(text).collect();
    let is_explained = |(at, piece): (usize, &&[u8])| match piece[0].is_ascii_digit() {
        true => {
            piece.len() <= 5
                && (at > 0 && is_among(pieces[at - 1], NUMBERED)
                    || pieces.get(at + 1).is_some_and(|next| is_among(next, UNITS)))
        }
        false => piece.len() <= 4 || can_be_spoken(piece) || is_among(piece, NUMBERED),
    };
    has_digit(text)
        && runs(text).all(|run| self::pieces(run).count() <= 4 && run.len() <= 24)
        && !text.iter().any(|byte| b"!@#$%^&*".contains(byte))
        && pieces.iter().enumerate().all(is_explained)
}

/// Whether it is what a person makes up to pass a rule: letters, with a digit or a symbol.
pub(super) fn is_mixed(text: &[u8]) -> bool {
    let has_symbol = text
        .windows(2)
        .any(|pair| b"!@#$%^&*".contains(&pair[0]) && pair[1].is_ascii_alphanumeric());
    has_letter(text) && (has_digit(text) || has_symbol) && !is_term(text)
}
