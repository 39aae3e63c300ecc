//! Removes secrets from text before it is stored.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// A kind of secret. Groups named `before` and `after` are kept; the rest of a match is removed.
struct Pattern {
    regex: &'static str,
    /// Text in which `{}` stands for the secret, and a made-up secret of this kind. The latter is
    /// in two pieces so that secret scanners do not report this file.
    #[cfg_attr(not(test), expect(dead_code))]
    example: (&'static str, [&'static str; 2]),
}

const PATTERNS: [Pattern; 19] = [
    Pattern {
        regex: r"(?is)<private>.*?(?:</private>|\z)",
        example: ("a <private>{}</private> b", ["my ", "diagnosis"]),
    },
    Pattern {
        regex: r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|\z)",
        example: ("{}", ["-----BEGIN RSA PRIVATE", " KEY-----\nAAAA"]),
    },
    Pattern {
        regex: r"(?P<before>[a-z]://)[^ \t\n/:@]*:[^ \t\n/]+(?P<after>@)",
        example: ("use postgres://{}@db/app", ["app:", "not-real"]),
    },
    Pattern {
        regex: r"(?P<before>https?://)[A-Za-z0-9_.~%-]{16,}(?P<after>@)",
        example: ("clone https://{}@example.com/a", ["madeup", "0000000000"]),
    },
    Pattern {
        regex: r"(?P<before>hooks\.slack\.com/services/|discord\.com/api/webhooks/)[A-Za-z0-9/_-]+",
        example: ("https://hooks.slack.com/services/{}", ["T0/B0/", "made0up"]),
    },
    Pattern {
        regex: r"(?-u:\b)(?:pypi-Ag|SG\.|ya29\.|whsec_|dop_v1_|shp(?:at|ss)_|hvs\.|gsk_|xai-|AGE-SECRET-KEY-)[A-Za-z0-9._-]{20,}",
        example: ("{}", ["whsec_", "00000000000000000000"]),
    },
    Pattern {
        regex: r#"(?P<before>--(?:[a-z]+-)?(?:password|passwd|passphrase|token|secret|api-key) )(?:"[^"\n]+"|'[^'\n]+'|[^ \t\n]*[0-9][^ \t\n]*|[^- \t\n][^ \t\n]{9,})"#,
        example: ("login --password {} now", ["made", "up1"]),
    },
    Pattern {
        regex: r"(?P<before>(?-u:\b)(?:curl [^\n]*?(?:-u|--user) ?[^ \t\n:]+:|mysql[a-z]* (?:[^\n]*? )?-p|sshpass -p ?))[^ \t\n]+",
        example: ("curl -u admin:{} example.com", ["made", "up"]),
    },
    Pattern {
        regex: r#"(?P<before>(?-u:\b)(?:[A-Z0-9_]*(?:SECRET|PASSWORD|PASSPHRASE|CREDENTIAL)[A-Z0-9_]*|[A-Z0-9_]+_(?:KEY|PASS|PWD))=)(?:"[^"\n]+"|'[^'\n]+'|[^ \t\n]+)"#,
        example: ("SECRET_KEY_BASE={}", ["made", "up"]),
    },
    Pattern {
        regex: r#"(?P<before>(?i-u:password|passphrase|secret|token|api key)(?: for [^ \n]+)? (?:is|was):? )(?:"[^"\n]+"|'[^'\n]+'|`[^`\n]+`|[^ \t\n]{3,}[0-9][^ \t\n]*|[^ \t\n]*[0-9][^ \t\n]{5,})"#,
        example: ("the password is {} today", ["made", "up42"]),
    },
    Pattern {
        regex: r"(?-u:\b)(?:AKIA|ASIA)[A-Z0-9]{16}",
        example: ("key {}", ["AKIA", "0000EXAMPLE00000"]),
    },
    Pattern {
        regex: r"(?-u:\b)(?:gh[pousr]_|github_pat_|glpat-|npm_|hf_)[A-Za-z0-9_-]{8,}[0-9A-Z][A-Za-z0-9_-]{8,}",
        example: ("rotate {}", ["ghp_", "000000000000000000000000000000000000"]),
    },
    Pattern {
        regex: r"(?-u:\b)(?:sk-|[sr]k_(?:live|test)_)[A-Za-z0-9_-]{16,}",
        example: ("try {} now", ["sk-ant-", "made-up-000000000000"]),
    },
    Pattern {
        regex: r"(?-u:\b)xox[a-z]-[A-Za-z0-9-]{10,}",
        example: ("{}", ["xoxb-", "0000000000-example"]),
    },
    Pattern {
        regex: r"(?-u:\b)AIza[A-Za-z0-9_-]{30,}",
        example: ("{}", ["AIza", "00000000000000000000000000000000000"]),
    },
    Pattern {
        regex: r"(?-u:\b)eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]+",
        example: ("jwt {}", ["eyJ", "00000000.00000000.0000"]),
    },
    Pattern {
        regex: r"(?P<before>(?i-u:bearer|authorization: (?:basic|token)) )[A-Za-z0-9._~+/=-]{16,}",
        example: ("Authorization: Bearer {}", ["made-up-", "0000000000"]),
    },
    Pattern {
        // After a colon, a plain word is prose ("token: refresh it"), so a digit or quote is needed.
        regex: r#"(?P<before>(?i-u:password|passwd|passphrase|secret|token|(?:api|access|secret|private)[_-]?key)["']?(?: ?= ?|: ?))(?:"[^"\n]+"|'[^'\n]+'|[^ \t\n]*[0-9][^ \t\n]*|(?:[^ \t\n]{12,}))"#,
        example: ("db_password: {}", ["not-real", "-0000"]),
    },
    Pattern {
        regex: r"(?P<before>(?i-u:password|passwd|secret|token|api_?key)=)[^ \t\n]+",
        example: ("export DB_PASSWORD={}", ["made", "up"]),
    },
];

static COMPILED: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    PATTERNS
        .iter()
        .map(|pattern| Regex::new(pattern.regex).expect("the patterns are tested"))
        .collect()
});

/// `text` with every recognised secret replaced by `[redacted]`.
pub fn redact(text: &str) -> String {
    COMPILED.iter().fold(text.to_owned(), |text, regex| {
        match regex.replace_all(&text, "${before}[redacted]${after}") {
            Cow::Owned(redacted) => redacted,
            Cow::Borrowed(_) => text,
        }
    })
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
    if remote.split('/').any(could_be_token) { redact(remote) } else { remote.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pattern_removes_its_example() {
        for (Pattern { example: (context, pieces), .. }, regex) in PATTERNS.iter().zip(&*COMPILED) {
            let text = context.replace("{}", &pieces.concat());
            assert!(regex.is_match(&text), "{text}");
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
            assert_eq!(redact(text), text);
        }
    }
}
