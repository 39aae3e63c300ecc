//! Removes secrets from text before it is stored.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::fmt;
use std::ops::Deref;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::truncate;

/// A kind of secret. Groups named `before` and `after` are kept; the rest of a match is removed.
struct Pattern {
    regex: &'static str,
    /// Lower-case words between bars, of which every match holds one. Compiling a pattern takes
    /// longer than a hook may, so it waits for a text that has one of them.
    needs: &'static str,
    /// Text in which `{}` stands for the secret, and a made-up secret of this kind. The latter is
    /// in two pieces so that secret scanners do not report this file.
    #[cfg_attr(not(test), expect(dead_code))]
    example: (&'static str, [&'static str; 2]),
}

const PATTERNS: [Pattern; 19] = [
    Pattern {
        regex: r"(?is)<private>.*?(?:</private>|\z)",
        needs: "<private>",
        example: ("a <private>{}</private> b", ["my ", "diagnosis"]),
    },
    Pattern {
        regex: r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|\z)",
        needs: "private key",
        example: ("{}", ["-----BEGIN RSA PRIVATE", " KEY-----\nAAAA"]),
    },
    Pattern {
        regex: r"(?P<before>[a-z]://)[^ \t\n/:@]*:[^ \t\n/]+(?P<after>@)",
        needs: "://",
        example: ("use postgres://{}@db/app", ["app:", "not-real"]),
    },
    Pattern {
        regex: r"(?P<before>https?://)[A-Za-z0-9_.~%-]{16,}(?P<after>@)",
        needs: "://",
        example: ("clone https://{}@example.com/a", ["madeup", "0000000000"]),
    },
    Pattern {
        regex: r"(?P<before>hooks\.slack\.com/services/|discord\.com/api/webhooks/)[A-Za-z0-9/_-]+",
        needs: "hooks.slack.com|discord.com",
        example: ("https://hooks.slack.com/services/{}", ["T0/B0/", "made0up"]),
    },
    Pattern {
        regex: r"(?-u:\b)(?:pypi-Ag|SG\.|ya29\.|whsec_|dop_v1_|shp(?:at|ss)_|hvs\.|gsk_|xai-|AGE-SECRET-KEY-)[A-Za-z0-9._-]{20,}",
        needs: "pypi-ag|sg.|ya29.|whsec_|dop_v1_|shpat_|shpss_|hvs.|gsk_|xai-|age-secret",
        example: ("{}", ["whsec_", "00000000000000000000"]),
    },
    Pattern {
        regex: r#"(?P<before>--(?:[a-z]+-)?(?:password|passwd|passphrase|token|secret|api-key) )(?:"[^"\n]+"|'[^'\n]+'|[^ \t\n]*[0-9][^ \t\n]*|[^- \t\n][^ \t\n]{9,})"#,
        needs: "pass|token |secret |api-key ",
        example: ("login --password {} now", ["made", "up1"]),
    },
    Pattern {
        regex: r"(?P<before>(?-u:\b)(?:curl [^\n]*?(?:-u|--user) ?[^ \t\n:]+:|mysql[a-z]* (?:[^\n]*? )?-p|sshpass -p ?))[^ \t\n]+",
        needs: "curl |mysql|sshpass",
        example: ("curl -u admin:{} example.com", ["made", "up"]),
    },
    Pattern {
        regex: r#"(?P<before>(?-u:\b)(?:[A-Z0-9_]*(?:SECRET|PASSWORD|PASSPHRASE|CREDENTIAL)[A-Z0-9_]*|[A-Z0-9_]+_(?:KEY|PASS|PWD))=)(?:"[^"\n]+"|'[^'\n]+'|[^ \t\n]+)"#,
        needs: "secret|pass|credential|_key=|_pwd=",
        example: ("SECRET_KEY_BASE={}", ["made", "up"]),
    },
    Pattern {
        regex: r#"(?P<before>(?i-u:password|passphrase|secret|token|api key)(?: for [^ \n]+)? (?:is|was):? )(?:"[^"\n]+"|'[^'\n]+'|`[^`\n]+`|[^ \t\n]{3,}[0-9][^ \t\n]*|[^ \t\n]*[0-9][^ \t\n]{5,})"#,
        needs: "pass|secret|token|api key",
        example: ("the password is {} today", ["made", "up42"]),
    },
    Pattern {
        regex: r"(?-u:\b)(?:AKIA|ASIA)[A-Z0-9]{16}",
        needs: "akia|asia",
        example: ("key {}", ["AKIA", "0000EXAMPLE00000"]),
    },
    Pattern {
        regex: r"(?-u:\b)(?:gh[pousr]_|github_pat_|glpat-|npm_|hf_)[A-Za-z0-9_-]{8,}[0-9A-Z][A-Za-z0-9_-]{8,}",
        needs: "ghp_|gho_|ghu_|ghs_|ghr_|github_pat_|glpat-|npm_|hf_",
        example: ("rotate {}", ["ghp_", "000000000000000000000000000000000000"]),
    },
    Pattern {
        regex: r"(?-u:\b)(?:sk-|[sr]k_(?:live|test)_)[A-Za-z0-9_-]{16,}",
        needs: "sk-|k_live_|k_test_",
        example: ("try {} now", ["sk-ant-", "made-up-000000000000"]),
    },
    Pattern {
        regex: r"(?-u:\b)xox[a-z]-[A-Za-z0-9-]{10,}",
        needs: "xox",
        example: ("{}", ["xoxb-", "0000000000-example"]),
    },
    Pattern {
        regex: r"(?-u:\b)AIza[A-Za-z0-9_-]{30,}",
        needs: "aiza",
        example: ("{}", ["AIza", "00000000000000000000000000000000000"]),
    },
    Pattern {
        regex: r"(?-u:\b)eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]+",
        needs: "eyj",
        example: ("jwt {}", ["eyJ", "00000000.00000000.0000"]),
    },
    Pattern {
        regex: r"(?P<before>(?i-u:bearer|authorization: (?:basic|token)) )[A-Za-z0-9._~+/=-]{16,}",
        needs: "bearer |authorization: ",
        example: ("Authorization: Bearer {}", ["made-up-", "0000000000"]),
    },
    Pattern {
        // After a colon, a plain word is prose ("token: refresh it"), so a digit or quote is needed.
        regex: r#"(?P<before>(?i-u:password|passwd|passphrase|secret|token|(?:api|access|secret|private)[_-]?key)["']?(?: ?= ?|: ?))(?:"[^"\n]+"|'[^'\n]+'|[^ \t\n]*[0-9][^ \t\n]*|(?:[^ \t\n]{12,}))"#,
        needs: "pass|secret|token|key",
        example: ("db_password: {}", ["not-real", "-0000"]),
    },
    Pattern {
        regex: r"(?P<before>(?i-u:password|passwd|secret|token|api_?key)=)[^ \t\n]+",
        needs: "pass|secret|token|key=",
        example: ("export DB_PASSWORD={}", ["made", "up"]),
    },
];

static COMPILED: [OnceLock<Regex>; PATTERNS.len()] = [const { OnceLock::new() }; PATTERNS.len()];

/// Text that [`redact`] has been through, which is the only way to make one. Whatever stores a
/// session's words or puts text before a model takes this type.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "String")]
#[schemars(inline)]
pub struct Redacted(String);

impl Redacted {
    /// At most `most` characters of it. Cutting first could leave half a secret unrecognised.
    pub fn cut(&self, most: usize) -> Self {
        Self(truncate(&self.0, most).into_owned())
    }
}

impl Deref for Redacted {
    type Target = String;

    fn deref(&self) -> &String {
        &self.0
    }
}

impl fmt::Display for Redacted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl From<String> for Redacted {
    fn from(text: String) -> Self {
        redact(&text)
    }
}

/// `text` with every recognised secret replaced by `[redacted]`.
pub fn redact(text: &str) -> Redacted {
    let (mut text, lower) = (text.to_owned(), LazyCell::new(|| text.to_ascii_lowercase()));
    for (Pattern { regex, needs, .. }, compiled) in PATTERNS.iter().zip(&COMPILED) {
        if compiled.get().is_some() || needs.split('|').any(|word| lower.contains(word)) {
            let regex =
                compiled.get_or_init(|| Regex::new(regex).expect("the patterns are tested"));
            if let Cow::Owned(redacted) = regex.replace_all(&text, "${before}[redacted]${after}") {
                text = redacted;
            }
        }
    }
    Redacted(text)
}

/// Whether [`redact`] would change `text`.
pub fn has_any(text: &str) -> bool {
    *redact(text) != text
}

/// Tokens by their issuers' prefixes and lengths, and private keys: forms that prose never has.
static UNMISTAKABLE: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----\n[A-Za-z0-9+/]{20}",
        r"(?:AKIA|ASIA)[A-Z0-9]{16}",
        r"gh[pousr]_[A-Za-z0-9]{36}|github_pat_[A-Za-z0-9_]{40}|glpat-[A-Za-z0-9_-]{20}",
        r"sk-(?:ant|proj)-[A-Za-z0-9_-]{20}|sk-[A-Za-z0-9]{32}|[sr]k_live_[A-Za-z0-9]{16}",
        r"xox[bpas]-[0-9]{6}[A-Za-z0-9-]{10}|AIza[A-Za-z0-9_-]{35}",
        r"npm_[A-Za-z0-9]{36}|hf_[A-Za-z0-9]{34}|pypi-Ag[A-Za-z0-9_-]{20}|whsec_[A-Za-z0-9]{20}",
        r"AGE-SECRET-KEY-1[A-Z0-9]{20}|hooks\.slack\.com/services/T[A-Z0-9]+/B[A-Z0-9]+/[A-Za-z0-9]{20}",
        r"://[^ \t\n/:@$<{]+:[^ \t\n/@$<{]*[0-9][^ \t\n/@$<{]{3,}@",
    ];
    Regex::new(&forms.join("|")).expect("the patterns are tested")
});

/// Where `text` holds what can only be a secret. [`redact`] also removes what merely may be one.
pub fn unmistakable(text: &str) -> impl Iterator<Item = usize> {
    UNMISTAKABLE.find_iter(text).map(|found| found.start())
}

/// [`redact`] for a normalised remote, which has lost its credentials already. Compiling the patterns
/// takes milliseconds that a hook would pay every time, and only a long run can be a token.
pub fn redact_tokens(remote: &str) -> String {
    const SHORTEST_TOKEN: usize = 15;
    let could_be_token = |part: &str| {
        part.contains('=')
            || part.len() >= SHORTEST_TOKEN && part.contains(|c: char| c.is_ascii_digit())
    };
    if remote.split('/').any(could_be_token) { redact(remote).0 } else { remote.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pattern_removes_its_example() {
        for Pattern { regex, needs, example: (context, pieces) } in &PATTERNS {
            let text = context.replace("{}", &pieces.concat());
            let found =
                Regex::new(regex).unwrap().find(&text).expect(&text).as_str().to_lowercase();
            assert!(needs.split('|').any(|word| found.contains(word)), "{text}");
            assert!(!redact(&text).contains(pieces[1]), "{text}");
        }
    }

    #[test]
    fn ordinary_text_is_kept() {
        for text in [
            "token: refresh before expiry",
            "Read npm_config_registry_url first",
            "See https://example.com:8080/a@b",
            "The token is 32 bytes, and the password is stored hashed",
            "Pass --token or --password first, then run mkdir -p build",
            "Add the task-runner-configuration page",
        ] {
            assert_eq!(*redact(text), text);
        }
    }
}
