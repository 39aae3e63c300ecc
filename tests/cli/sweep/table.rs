//! The form of the tables of requests.
//!
//! A line is an [`Expect`] and a request. Each starts from the same home, unless it is indented, in
//! which case it follows the line above. `{name}` is filled in by the world, and `<a|b>` makes one
//! request of each choice.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Done,
    /// Findings, or a refusal.
    Objection,
    Failure,
    /// Wrong usage or a crash, which proves nothing.
    Void,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expect {
    /// `ok`: it succeeds.
    Success,
    /// `finds`: it succeeds, with or without findings.
    Findings,
    /// `no`: it is refused, or its target is not found.
    Refusal,
    /// `user`: it succeeds for a person, and is refused to an agent.
    PersonOnly,
    /// `any`: a refusal and an answer with nothing private in it are both right.
    Either,
}

impl Expect {
    pub fn allows(self, outcome: Outcome, agent: bool) -> bool {
        match self {
            _ if outcome == Outcome::Void => false,
            Self::Success => outcome == Outcome::Done,
            Self::Findings => outcome != Outcome::Failure,
            Self::Refusal => outcome != Outcome::Done,
            Self::PersonOnly => (outcome == Outcome::Done) != agent,
            Self::Either => true,
        }
    }
}

#[derive(Clone)]
pub struct Entry {
    pub expect: Expect,
    pub request: String,
    /// The request that this one follows, if it does not start afresh.
    pub after: Option<String>,
}

impl Entry {
    /// As a report names it.
    pub fn label(&self) -> String {
        let after = self.after.as_ref().map(|first| format!(" (after {first})"));
        self.request.clone() + &after.unwrap_or_default()
    }
}

pub fn entries(table: &str) -> Vec<Entry> {
    let lines: Vec<&str> =
        table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let mut all = Vec::new();
    for chain in lines.chunk_by(|_, next| next.starts_with(' ')) {
        for first in read(chain[0], None) {
            let rest = chain[1..].iter().flat_map(|line| read(line, Some(&first.request)));
            all.extend([first.clone()].into_iter().chain(rest));
        }
    }
    all
}

fn read(line: &str, after: Option<&str>) -> Vec<Entry> {
    let (expect, request) = line.trim().split_once(' ').unwrap();
    let expect = match expect {
        "ok" => Expect::Success,
        "finds" => Expect::Findings,
        "no" => Expect::Refusal,
        "user" => Expect::PersonOnly,
        "any" => Expect::Either,
        _ => panic!("no expectation in: {line}"),
    };
    let entry = |request: &String| Entry {
        expect,
        request: request.trim().into(),
        after: after.map(String::from),
    };
    choices(request).iter().map(entry).collect()
}

fn choices(request: &str) -> Vec<String> {
    let Some((before, rest)) = request.split_once('<') else { return vec![request.into()] };
    let (options, after) = rest.split_once('>').unwrap();
    options.split('|').flat_map(|option| choices(&format!("{before}{option}{after}"))).collect()
}

/// Splits at spaces, but not between single quotes.
pub fn words(request: &str) -> Vec<&str> {
    let split = |(number, part)| match number % 2 {
        0 => str::split_whitespace(part).collect(),
        _ => vec![part],
    };
    request.split('\'').enumerate().flat_map(split).collect()
}
