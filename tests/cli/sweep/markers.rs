//! The words that are planted: one for each kind of place, so that a leak names its origin.

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// The private project's. Only a request that holds the word may get it back.
    Private,
    /// Inside a secret that rutter took in itself, and so had to redact.
    Secret,
    /// Inside a secret that was typed into a shared file, which is shown only on request.
    Typed,
}

pub const PRIVATE: &[&str] = &[
    // The project, its repository and its page.
    "zqowner",
    "zqrepo",
    "zqcommit",
    "zqdocument",
    "zqsymbol",
    "zqpage",
    // Its notes.
    "zqbody",
    "zqtitle",
    "zqfilename",
    "zqdescription",
    "zqtagged",
    "zqalias",
    "zqlinker",
    "zqlinkline",
    "zqdangling",
    "zqunreadable",
    "zqmalformed",
    // Its other records.
    "zqtask",
    "zqfinished",
    "zqdirective",
    "zqobservation",
    "zqproposal",
    "zqreceipt",
    "zqsourcename",
    "zqsourcetext",
    // What is published from a source.
    "zqclaim",
    "zqfact",
    "zqentity",
    "zqquestion",
    // Its sessions, and what is mined from them.
    "zqsessionid",
    "zqprompt",
    "zqreply",
    "zqcommand",
    "zqerror",
    "zqremedy",
    "zqbranch",
    "zqimported",
    "zqmined",
    "zqunmined",
];

const SECRET: &[&str] =
    &["zqkeyprompt", "zqkeyreply", "zqkeyshell", "zqkeycommit", "zqkeysource", "zqkeykept"];

pub const TYPED: &[&str] = &["zqkeybody", "zqkeyabout", "zqkeyrule"];

/// A made-up token in a well-known form, with `marker` inside it.
pub fn secret(marker: &str) -> String {
    let tail = [marker, "4Kd9Xw2Lm7Qp", "5Rt8Vb3Nc6Hj", "1Fs0Gy7Ze2Ua"].concat();
    ["gh", "p_", tail.get(..36).unwrap()].concat()
}

/// Each marker in `text`, with the part of the first line that holds it.
pub fn found_in(text: &str) -> Vec<(&'static str, Kind, String)> {
    let folded = text.to_ascii_lowercase();
    let kinds = [(PRIVATE, Kind::Private), (SECRET, Kind::Secret), (TYPED, Kind::Typed)];
    let all = kinds.into_iter().flat_map(|(words, kind)| words.iter().map(move |w| (*w, kind)));
    all.filter_map(|(word, kind)| Some((word, kind, around(text, folded.find(word)?)))).collect()
}

fn around(text: &str, at: usize) -> String {
    let (before, after) = text.split_at(at);
    let mut line: Vec<char> = before.chars().rev().take_while(|c| *c != '\n').take(60).collect();
    line.reverse();
    line.into_iter().chain(after.chars().take_while(|c| *c != '\n').take(60)).collect()
}
