//! Which names of variables, fields, headers and flags announce a secret.

use super::cursor::{Cursor, is_among};
use super::shape::pieces;

/// How much a name says about its value, least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// The name has other uses too, so only a long random value counts.
    Key,
    /// `pass` alone, which is mostly a verb or a step. Only an assignment counts.
    Pass,
    /// A machine makes the value.
    Token,
    /// A person may have chosen the value, so it can be a plain word.
    Password,
}

const PASSWORDS: [&str; 6] = ["password", "passwd", "passphrase", "passcode", "passwort", "secret"];
const GLUED_PASSWORDS: &str =
    "bindpw dbpass keypass masterauth requirepass rootpw sshpass storepass";
/// "Password" in other languages.
const TRANSLATED: &str = "kennwort passe senha wachtwoord";
/// The same, where it is not all ASCII: how it starts in ASCII, and the rest.
const TRANSLATED_WIDE: [(&str, &str); 10] = [
    ("contrase", "ña"),
    ("has", "ło"),
    ("l", "ösenord"),
    ("", "пароль"),
    ("", "Пароль"),
    ("", "密码"),
    ("", "密碼"),
    ("", "密钥"),
    ("", "パスワード"),
    ("", "비밀번호"),
];
const TOKENS: [&str; 8] =
    ["token", "apikey", "accesskey", "secretkey", "privatekey", "authkey", "appkey", "credential"];
const WHOLE_TOKENS: &str = "auth authorization bearer credentials creds jwt psk";
/// Before `pass`, these tell a password from a compiler's pass.
const ACCOUNTS: &str = "admin auth database db default email ftp key ldap login mail mongo mysql pg \
    postgres proxy redis root sasl smtp sql ssh store user vpn wifi";
const SECRET_KEYS: &str = "access account admin api app application auth client consumer deploy \
    encryption hmac jwt licence license master preshared private secret service shared signing \
    subscription";
/// Before `key` or `token`, these name something that anyone may see.
const OPEN: &str = "bos cache cancellation continuation dedupe design end eos foreign gpg host \
    idempotency issue lock lookup map next object pad page pagination partition primary project pub \
    public publishable row s3 site sort start stop storage translation unique unk";
/// After a name, these only say which of several it is.
const VARIANTS: &str = "b base confirm confirmation current data dev hex live local new old plain \
    prod production raw stage staging str string test text v val value";
/// After a name, these make it the name of something about the secret.
const ABOUT: &str = "address arn checksum commit count digest dir endpoint env etag field file \
    fingerprint format hash hashed header id ids label len length name path pattern prefix ref \
    regex sha size type uri url var version";

/// Whether `name` can announce anything. Most words are turned away here, without being taken apart.
fn has_stem(name: &[u8]) -> bool {
    name.windows(3).any(|three| {
        matches!(
            &[three[0] | 0x20, three[1] | 0x20, three[2] | 0x20],
            b"pas"
                | b"pwd"
                | b"sec"
                | b"tok"
                | b"key"
                | b"aut"
                | b"cre"
                | b"bea"
                | b"jwt"
                | b"pat"
                | b"psk"
                | b"sig"
                | b"sal"
                | b"pep"
        )
    }) || name.last_chunk::<2>().is_some_and(|end| end.eq_ignore_ascii_case(b"pw"))
}

/// What `name` announces. `before` is the word before it, as in "API key".
pub(super) fn kind_of(name: &[u8], before: &[u8]) -> Option<Kind> {
    if (5..=10).contains(&name.len()) && is_among(name, TRANSLATED) {
        // Alone, `passe` is a verb.
        return (!is_among(name, "passe") || is_among(before, "de")).then_some(Kind::Password);
    } else if !has_stem(name) {
        return None;
    }
    let mut words: Vec<&[u8]> = pieces(name).filter(|word| !word[0].is_ascii_digit()).collect();
    if words.len() >= 2 && is_among(&words[words.len() - 2..].concat(), "securestring") {
        return Some(Kind::Password);
    }
    while words.len() > 1 && words.last().is_some_and(|last| is_among(last, VARIANTS)) {
        words.pop();
    }
    let at =
        |index: usize| of_word(words[index], index.checked_sub(1).map_or(before, |it| words[it]));
    let last = words.len().checked_sub(1)?;
    if let Some(kind) = at(last) {
        let is_variable = last > 0 && !name.iter().any(u8::is_ascii_lowercase);
        return Some(if kind == Kind::Pass && is_variable { Kind::Password } else { kind });
    }
    // Vault's `secret_id` is a credential, unlike other ids.
    let is_other = is_about(words[last]) && !is_among(&words.concat(), "secretid vaultsecretid");
    (!is_other && (0..last).any(|index| at(index) >= Some(Kind::Token))).then_some(Kind::Key)
}

fn of_word(word: &[u8], before: &[u8]) -> Option<Kind> {
    let ends_with = |end: &&str| {
        let start = word.len().checked_sub(end.len());
        start.is_some_and(|start| word[start..].eq_ignore_ascii_case(end.as_bytes()))
    };
    if PASSWORDS.iter().any(ends_with) || is_among(word, GLUED_PASSWORDS) || is_among(word, "pwd") {
        Some(Kind::Password)
    } else if is_among(word, "pass pw") {
        Some(if is_among(before, ACCOUNTS) { Kind::Password } else { Kind::Pass })
    } else if is_among(word, "key keys") {
        let kind = if is_among(before, SECRET_KEYS) { Kind::Token } else { Kind::Key };
        (!is_among(before, OPEN)).then_some(kind)
    } else if TOKENS.iter().any(ends_with) || is_among(word, WHOLE_TOKENS) {
        (!is_among(before, OPEN)).then_some(Kind::Token)
    } else {
        is_among(word, "passwords pat pepper salt secrets sig signature tokens")
            .then_some(Kind::Key)
    }
}

/// The end of a word for "password" whose first letter beyond ASCII is at `here`.
pub(super) fn past_translated(here: Cursor<'_>) -> Option<Cursor<'_>> {
    TRANSLATED_WIDE.iter().find_map(|(start, rest)| {
        here.past(rest).filter(|_| {
            here.at.checked_sub(start.len()).is_some_and(|at| here.to(at).past(start).is_some())
        })
    })
}

/// Whether a token's name can only be a credential's, as `API_TOKEN` can and `token` cannot.
pub(super) fn is_of_credential(name: &[u8]) -> bool {
    let is_variable = !name.iter().any(u8::is_ascii_lowercase);
    let words: Vec<&[u8]> = pieces(name).collect();
    let is_telling = |word: &&[u8]| is_among(word, "access api auth bearer bot refresh secret");
    match words.split_last() {
        Some((last, [])) => is_among(last, "apikey"),
        Some((last, before)) => {
            is_among(last, "key token") && (is_variable || before.iter().any(is_telling))
        }
        None => false,
    }
}

/// Whether a word after a name makes the two speak of something other than the secret.
pub(super) fn is_about(word: &[u8]) -> bool {
    is_among(word, ABOUT)
}

/// Whether a cookie of this name keeps someone logged in.
pub(super) fn is_session(name: &[u8]) -> bool {
    ["sess", "sid", "login", "remember"].iter().any(|part| super::cursor::holds(name, part))
}

/// Whether a user's name and password may follow `name`, as they do a call that logs in.
pub(super) fn is_of_account(name: &[u8]) -> bool {
    let ends = ["auth", "authenticate", "credential", "credentials", "creds", "login", "signin"];
    let last = Cursor { text: name, at: name.len() };
    ends.iter()
        .any(|end| name.len() >= end.len() && last.to(name.len() - end.len()).past(end).is_some())
        || name.starts_with(b"jwt.")
        || name == b"WiFi.begin"
}

/// Whether `name` is a call that takes a database, a user and a password.
pub(super) fn is_of_connection(name: &[u8]) -> bool {
    name.ends_with(b".getConnection") || matches!(name, b"PDO" | b"mysqli" | b"mysqli_connect")
}
