//! Keys and tokens that their issuers have given a form of their own.

use std::sync::LazyLock;

use super::cursor::{Cursor, Formed, holds};
use super::shape::{self, has_digit, is_random};

/// Prefixes between spaces; the characters that may follow besides letters and digits; and how many
/// follow at least in a whole key.
type Row = (&'static str, &'static str, usize);

/// Prefixes that start little else. Even a part of such a key is removed.
const DISTINCT: &[Row] = &[
    ("ghp_ gho_ ghu_ ghs_ ghr_", "_", 36), // GitHub
    ("github_pat_", "_", 40),              // GitHub
    ("glpat- gldt- glrt- glptt- glcbt- gloas- glagent- glsoat- glft- glimt-", "_-.", 20), // GitLab
    ("sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or-v1- sk-lf-", "_-", 20), // Anthropic, OpenAI, OpenRouter, Langfuse
    ("sk-", "_-", 32),                       // OpenAI, DeepSeek and others
    ("sk_live_ rk_live_", "", 16),           // Stripe, Clerk
    ("sk_test_ rk_test_ whsec_", "+/=", 20), // Stripe, Svix
    ("xoxb- xoxp- xoxa- xoxs- xoxr- xoxc- xoxd- xoxe- xoxe.xoxp- xoxe.xoxb- xapp-", "-%", 16), // Slack
    ("AIza", "_-", 35),                                   // Google
    ("GOCSPX- ya29.", "_-.", 28),                         // Google OAuth
    ("ABSK bedrock-api-key-", "+/=", 100),                // Amazon Bedrock
    ("npm_", "", 36),                                     // npm
    ("pypi-Ag", "_-", 20),                                // PyPI
    ("rubygems_", "", 48),                                // RubyGems
    ("dckr_pat_ dckr_oat_", "_-", 27),                    // Docker Hub
    ("hf_", "", 34),                                      // Hugging Face
    ("gsk_ pplx- xai- nvapi- tvly- pcsk_ r8_", "_-", 32), // Groq, Perplexity, xAI, NVIDIA, Tavily, Pinecone, Replicate
    ("lsv2_pt_ lsv2_sk_ wandb_v1_", "_", 32),             // LangSmith, Weights & Biases
    ("SG.", "_-.", 60),                                   // SendGrid
    ("xkeysib- xsmtpsib-", "-", 64),                      // Brevo
    ("dop_v1_ doo_v1_ dor_v1_", "", 64),                  // DigitalOcean
    ("shpat_ shpss_ shpca_ shppa_", "", 32),              // Shopify
    ("sq0atp- sq0csp-", "_-", 22),                        // Square
    ("hvs. hvb. hvr.", "_-", 24),                         // Vault
    ("dp.pt. dp.st. dp.sa. dp.ct.", "_-.", 40),           // Doppler
    ("ops_eyJ", "_-+/=", 100),                            // 1Password
    ("AGE-SECRET-KEY-1 AGE-SECRET-KEY-PQ-1", "", 20),     // age
    ("ATATT3 ATCTT3", "_-=", 100),                        // Atlassian
    ("lin_api_ lin_oauth_ ntn_ figd_", "_-", 40),         // Linear, Notion, Figma
    ("PMAK-", "-", 59),                                   // Postman
    ("sntrys_ sntryu_", "_+/=", 60),                      // Sentry
    ("glsa_ glc_", "_+/=", 32),                           // Grafana
    ("NRAK- NRII- NRAA-", "_-", 27),                      // New Relic
    ("dt0c01. dt0s01.", ".", 80),                         // Dynatrace
    ("sbp_ sb_secret_", "_-", 30),                        // Supabase
    ("pscale_tkn_ pscale_pw_ pscale_oauth_", "_-", 32),   // PlanetScale
    ("nfp_ vcp_ vck_ rnd_ HRKU- fo1_", "_-", 28),         // Netlify, Vercel, Render, Heroku, Fly
    ("fm2_ fm1r_ fm1a_", "_+/=", 100),                    // Fly
    ("cfut_ cfat_ cfk_", "", 40),                         // Cloudflare
    ("tskey-", "-", 30),                                  // Tailscale
    ("pul- CCIPAT_ bkua_ sqp_ squ_ sqa_ phx_", "_", 40), // Pulumi, CircleCI, Buildkite, SonarQube, PostHog
    ("AKCp cmVmdGtu", "", 56),                           // JFrog
    ("CFPAT- pat-na1- pat-eu1-", "_-", 36),              // Contentful, HubSpot
    ("sk.eyJ", "_-.", 60),                               // Mapbox
];

/// Prefixes that words and names have too. The key must be whole, and look random.
const SHORT: &[Row] = &[
    ("dapi", "-", 32),    // Databricks
    ("key-", "", 32),     // Mailgun
    ("SK", "", 32),       // Twilio
    ("secret_", "", 43),  // Notion
    ("re_", "_", 30),     // Resend
    ("sk_ fw_", "", 24),  // ElevenLabs and others, Fireworks
    ("csk- fc-", "", 32), // Cerebras, Firecrawl
    ("cio", "", 32),      // crates.io
    ("oy2", "", 43),      // NuGet
    ("EAA", "_-", 60),    // Meta, Square
    ("ATBB", "", 28),     // Bitbucket
    ("LTAI", "", 16),     // Alibaba Cloud
    ("1//0", "_-", 40),   // Google's refresh tokens
    ("sl.", "_-.", 100),  // Dropbox
    ("npg_", "", 12),     // Neon
];

/// Addresses whose path is the secret.
const WEBHOOKS: [&str; 6] = [
    "hooks.slack.com/services/",
    "hooks.slack.com/triggers/",
    "hooks.zapier.com/hooks/catch/",
    "discord.com/api/webhooks/",
    "discordapp.com/api/webhooks/",
    "webhook.office.com/webhookb2/",
];

const SHORTEST_PART: usize = 16;
/// A key is judged by this much of it.
const JUDGED: usize = 128;

struct Format {
    prefix: &'static [u8],
    others: &'static [u8],
    least: usize,
    is_distinct: bool,
}

/// By the first byte of the prefix.
static FORMATS: LazyLock<[Vec<Format>; 128]> = LazyLock::new(|| {
    let mut formats = std::array::from_fn(|_| Vec::new());
    for (rows, is_distinct) in [(DISTINCT, true), (SHORT, false)] {
        for &(prefixes, others, least) in rows {
            for prefix in prefixes.split(' ').map(str::as_bytes) {
                let format = Format { prefix, others: others.as_bytes(), least, is_distinct };
                formats[usize::from(prefix[0])].push(format);
            }
        }
    }
    formats
});

fn is_base64url(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// The start of the run of `wanted` bytes at `from`.
fn sample(from: Cursor<'_>, wanted: impl Fn(u8) -> bool) -> &[u8] {
    &from.rest()[..from.rest().iter().take(JUDGED).take_while(|&&byte| wanted(byte)).count()]
}

/// Where the run ends, without a sentence's full stop.
fn end_of(from: Cursor<'_>, wanted: impl Fn(u8) -> bool) -> usize {
    let end = from.skip_all(wanted);
    end.at - from.up_to(end).iter().rev().take_while(|&&byte| byte == b'.').count()
}

fn is_placeholder(body: &[u8]) -> bool {
    (holds(body, "xxxxxx") || holds(body, "your")) && !is_random(body) || holds(body, "xxxxxxxxxx")
}

fn is_varied(body: &[u8]) -> bool {
    has_digit(body)
        && body.iter().any(u8::is_ascii_uppercase)
        && body.iter().any(u8::is_ascii_lowercase)
}

impl Format {
    fn at(&self, start: Cursor<'_>) -> Option<Formed> {
        let is_of_it = |byte: u8| byte.is_ascii_alphanumeric() || self.others.contains(&byte);
        let from = start.step(self.prefix.len());
        let body = sample(from, is_of_it);
        let is_whole = body.len() >= self.least;
        let is_too_short = !is_whole && (!self.is_distinct || body.len() < SHORTEST_PART);
        if is_too_short || shape::runs(body).all(|run| run.len() < 4) || is_placeholder(body) {
            return None;
        }
        let is_unspoken = |run: &[u8]| {
            run.len() >= 10 && has_digit(run) && !shape::is_term(run)
                || run.len() >= 20 && shape::pieces(run).count() == 1
                || run.len() >= 32
        };
        let is_key = match self.is_distinct {
            true => {
                is_random(body)
                    || shape::runs(body).any(is_unspoken)
                    || is_whole && !shape::has_word(body) && is_varied(body)
            }
            // Inside encoded data, any few characters turn up.
            false => {
                is_random(body)
                    && !b"+/".contains(&start.previous())
                    && has_digit(body)
                    && !b"+/".contains(&from.step(body.len()).peek())
            }
        };
        is_key.then(|| Formed {
            place: start.at..end_of(from, is_of_it),
            is_sure: is_whole && self.is_distinct,
        })
    }
}

/// The key that starts at `start`, which is the start of a word of `length` letters and digits.
pub(super) fn key_at(start: Cursor<'_>, length: usize) -> Option<Formed> {
    let rest = start.rest();
    let mut formats = FORMATS[usize::from(rest[0])].iter().filter(|it| rest.starts_with(it.prefix));
    if let Some(key) = formats.find_map(|format| format.at(start)) {
        return Some(key);
    }
    let (word, after) = (&rest[..length], start.step(length));
    let (end, is_sure) = match word {
        [b'A', b'K' | b'S', b'I', b'A', id @ ..] if id.len() >= 16 => {
            let is_id = !id.iter().any(u8::is_ascii_lowercase) && !is_placeholder(id);
            (is_id.then_some(after.at)?, true)
        }
        [b'e', b'y', b'J', ..] => (web_token(start)?, false),
        b"hooks" | b"discord" | b"discordapp" | b"webhook" => return webhook(start),
        _ if length < 3 => return None,
        _ => (without_prefix(start, word, after)?, false),
    };
    Some(Formed { place: start.at..end, is_sure })
}

/// Three parts or more, of which the first two are JSON. An encrypted token's second may be empty.
fn web_token(start: Cursor<'_>) -> Option<usize> {
    const LONGEST_HEADER: usize = 1_024;
    // Only from a word's real start, or a long run would be read again at each hyphen.
    let header = start.rest().iter().take(LONGEST_HEADER).take_while(|&&byte| is_base64url(byte));
    let header = if b"-_".contains(&start.previous()) {
        sample(start, is_base64url).len()
    } else {
        header.count()
    };
    let claims = start.step(header).past(".").filter(|_| header >= 11)?;
    let is_of_it = |byte| is_base64url(byte) || byte == b'.';
    let seen = sample(claims, is_of_it);
    let is_whole = seen.len() == JUDGED
        || seen.len() >= 10 && shape::runs(seen).count() > 1 && seen.contains(&b'.');
    (is_whole && !seen.starts_with(b"..")).then(|| end_of(claims, is_of_it))
}

fn webhook(start: Cursor<'_>) -> Option<Formed> {
    let from = start.past_any(&WEBHOOKS)?;
    let is_of_it = |byte| is_base64url(byte) || b"/@".contains(&byte);
    let path = sample(from, is_of_it);
    let last = path.rsplit(|&byte| byte == b'/').find(|part| !part.is_empty())?;
    (has_digit(path) && !is_placeholder(last))
        .then(|| Formed { place: from.at..end_of(from, is_of_it), is_sure: last.len() >= 20 })
}

/// Where a key ends that has its mark in the middle or at the end.
fn without_prefix(start: Cursor<'_>, word: &[u8], after: Cursor<'_>) -> Option<usize> {
    let tail = |from: Cursor<'_>, least: usize, others: &[u8]| {
        let is_of_it = |byte| is_base64url(byte) || others.contains(&byte);
        let seen = sample(from, is_of_it);
        (seen.len() >= least && (is_random(seen) || is_varied(seen)))
            .then(|| end_of(from, is_of_it))
    };
    match after.peek() {
        // Telegram
        b':' if word.len() >= 8 && after.rest().starts_with(b":AA") => {
            let id = word.strip_prefix(b"bot").unwrap_or(word);
            id.iter().all(u8::is_ascii_digit).then(|| tail(after.step(1), 34, b""))?
        }
        // Mailchimp
        b'-' if word.len() == 32 && shape::is_hex(word) => {
            let centre = after.past("-us")?;
            centre.peek().is_ascii_digit().then(|| centre.skip(|byte| byte.is_ascii_digit()).at)
        }
        // Microsoft Entra
        b'~' if word.len() == 5 && word[3].is_ascii_digit() && word[4] == b'Q' => {
            tail(after, 32, b"~.")
        }
        b'.' => match word.len() {
            // Terraform
            14 => tail(after.past(".atlasv1.")?, 60, b"="),
            // Airtable
            17 if word.starts_with(b"pat") => tail(after.step(1), 64, b""),
            // Discord
            24..=28 if b"MNO".contains(&word[0]) && after.step(7).peek() == b'.' => {
                tail(after.step(8), 27, b"")
            }
            _ => None,
        },
        _ => None,
    }
    // Azure and Azure DevOps sign their keys at a fixed place.
    .or_else(|| (word.len() == 84 && word[52..].starts_with(b"JQQJ99")).then_some(start.at + 84))
}
