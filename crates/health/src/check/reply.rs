//! The reply of `check`, for a person and for CI.

use std::path::Path;

use rutter_context::{BAD, CAUTION, Context, Exit, FAINT, PLACE, Reply, Screen};
use rutter_core::finding::{Finding, Severity};
use rutter_core::text::{count, one_line, printable};
use rutter_drift::Gone;
use rutter_gate::{Outcome, Tally, diff};
use rutter_vault::{Vault, git};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    /// With remedies, and the old text beside the new
    #[default]
    Text,
    /// One line for each
    Short,
    /// As annotations of GitHub Actions
    Github,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Findings {
    vault: String,
    /// How many notes were checked.
    pub notes: usize,
    /// How many of the current repository's documents were checked besides.
    pub documents: usize,
    pub findings: Vec<Finding>,
    /// The `name-gone` findings again, in their order, each in its parts.
    pub gone: Vec<Gone>,
    /// Why some names that the code has lost may not have been found.
    pub uncovered: Vec<String>,
    /// How many further findings the baseline holds.
    pub known: usize,
    pub citations: Tally,
    /// How many citations `--fix` re-pinned.
    pub repinned: usize,
    pub fixed: Option<Outcome>,
    /// The vault is not the current folder, although none was named.
    #[serde(skip)]
    fell_back: bool,
    #[serde(skip)]
    format: Format,
    #[serde(skip)]
    allow_warnings: bool,
    /// The vault's folder from the root of its repository.
    #[serde(skip)]
    prefix: std::path::PathBuf,
}

impl Findings {
    pub(super) fn new(
        cx: &Context<'_>,
        vault: &Vault,
        format: Format,
        allow_warnings: bool,
    ) -> Self {
        let prefix = git::checkout_around(vault.root())
            .and_then(|root| vault.root().strip_prefix(root).ok());
        Self {
            vault: vault.root().display().to_string(),
            notes: 0,
            documents: 0,
            findings: Vec::new(),
            gone: Vec::new(),
            uncovered: Vec::new(),
            known: 0,
            citations: Tally::default(),
            repinned: 0,
            fixed: None,
            fell_back: cx.falls_back_to_home(),
            format,
            allow_warnings,
            prefix: prefix.map(Into::into).unwrap_or_default(),
        }
    }

    /// `is_document` if the finding's path is from the root of the current checkout, not the vault's.
    fn describe(&self, finding: &Finding, is_document: bool, screen: &Screen) -> String {
        let (style, severity) =
            if finding.severity == Severity::Error { (BAD, "error") } else { (CAUTION, "warning") };
        if self.format == Format::Github {
            let escape = |text: &str| one_line(text).replace('%', "%25");
            let prefix = if is_document { Path::new("") } else { &self.prefix };
            let file = prefix.join(&finding.path).to_string_lossy().replace('\\', "/");
            let file = printable(&file)
                .replace('%', "%25")
                .replace(',', "%2C")
                .replace(':', "%3A")
                .replace('\n', "%0A");
            let text = escape(&format!("{}; {}", finding.message, finding.remedy));
            return format!(
                "::{severity} file={file},line={},title={}::{text}\n",
                finding.line, finding.code
            );
        }
        let place = screen.paint(PLACE, &format!("{}:{}", finding.path, finding.line));
        let label = screen.paint(style, &format!("{severity}[{}]", finding.code));
        let head = format!("{place}: {label} {}\n", one_line(&finding.message));
        if self.format == Format::Short {
            return head;
        }
        let texts = finding
            .evidence
            .as_ref()
            .map(|drift| diff::beside(drift.old.as_deref(), drift.new.as_deref(), screen));
        format!("{head}{}  {}\n", texts.unwrap_or_default(), screen.paint(FAINT, &finding.remedy))
    }

    fn summary(&self) -> String {
        let mut text = match self.findings.len() {
            0 => "No findings".to_owned(),
            number => count(number, "finding"),
        };
        text += &format!(" in {}", count(self.notes, "note"));
        text.extend(
            self.fell_back.then(|| format!(" of the home vault {}", printable(&self.vault))),
        );
        text.extend(
            (self.documents > 0)
                .then(|| format!(" and {} of this repository", count(self.documents, "document"))),
        );
        text.extend((self.known > 0).then(|| format!(", besides {} in the baseline", self.known)));
        let Tally { fresh, moved, changed, missing, unavailable } = self.citations;
        let states = [
            (fresh, "fresh"),
            (moved, "moved"),
            (changed, "changed"),
            (missing, "missing"),
            (unavailable, "retired or not on this device"),
        ];
        let states: Vec<String> = states
            .iter()
            .filter(|state| state.0 > 0)
            .map(|(number, state)| format!("{number} {state}"))
            .collect();
        text.extend((!states.is_empty()).then(|| format!(". Citations: {}", states.join(", "))));
        text + ".\n"
    }
}

impl Reply for Findings {
    fn render(&self, screen: &Screen) -> String {
        let fixed = self.fixed.iter().map(|outcome| {
            let done = outcome.receipt.is_some() && self.repinned > 0;
            let repinned = if done {
                format!("Re-pinned {}.\n", count(self.repinned, "citation"))
            } else {
                String::new()
            };
            repinned + &outcome.render(screen)
        });
        let mut gone = self.gone.iter();
        let findings = self.findings.iter().map(|finding| {
            let gone = finding.is(Gone::CODE).then(|| gone.next()).flatten();
            self.describe(
                finding,
                gone.is_some_and(|gone| gone.root != Path::new(&self.vault)),
                screen,
            )
        });
        fixed.chain(findings).chain([self.summary()]).collect()
    }

    fn notices(&self) -> Vec<String> {
        self.uncovered.clone()
    }

    fn exit(&self) -> Exit {
        let counts =
            |finding: &Finding| !self.allow_warnings || finding.severity == Severity::Error;
        if self.findings.iter().any(counts) { Exit::Objection } else { Exit::Done }
    }
}
