//! `check`: every fault of a vault, as findings.

mod drift;
mod kernel;
mod reply;

use std::collections::HashSet;
use std::path::Path;
use std::time::Instant;

use rutter_context::{Cause, Cx, Depth, Error, Op, Publish, TIMEOUT, View};
use rutter_core::finding::{Code, Finding};
use rutter_core::path;
use rutter_core::reference::{Reference, Root};
use rutter_drift::Gone;
use rutter_evidence::Shown;
use rutter_gate::check::{baseline, links};
use rutter_gate::{
    Checker, Gate, Intent, Outcome, ProposalKind, advice, generated, is_ignored, place_in, repin,
};
use rutter_vault::Vault;
use rutter_vault::git::history::History;
use schemars::JsonSchema;
use serde::Deserialize;

use drift::Drift;
use reply::{Findings, Format};

/// Find what is broken or stale; exits with 1 if there is anything
///
/// Frontmatter, schemas, links, citations, rows, secrets and leaks out of private/ are always
/// checked. So are the paths, symbols, commands and flags that a note or the repository's Markdown
/// names and that the code has lost, which needs no vault. --full adds advice on upkeep: orphans,
/// descriptions, maps and notes in the wrong place.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Check {
    /// Report only on these notes, documents or folders
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Also advise on upkeep
    #[arg(long)]
    full: bool,
    /// Also test what every vault needs: maps, descriptions, schemas, house rules and the like
    #[arg(long)]
    kernel: bool,
    /// Only faults, which is the default
    #[arg(long, conflicts_with = "full")]
    quick: bool,
    /// Only the files that differ from the last commit or from REV, and what they broke elsewhere
    #[arg(long, value_name = "REV", num_args = 0..=1, require_equals = true, default_missing_value = "HEAD")]
    changed: Option<String>,
    /// Re-pin the citations that only moved, and renew the generated pages
    #[arg(long)]
    fix: bool,
    /// Record the present findings as known, so that only new ones are reported
    #[arg(long, conflicts_with_all = ["paths", "changed", "no_baseline"])]
    baseline: bool,
    /// Report the known findings too
    #[arg(long)]
    no_baseline: bool,
    /// Exit with 1 only for errors
    #[arg(long)]
    allow_warnings: bool,
    /// How to print findings [default: text]
    #[arg(long)]
    format: Option<Format>,
}

impl Op for Check {
    const NAME: &'static str = "check";
    type Access = Publish;
    type Reply = Findings;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Findings, Error> {
        if self.quick && self.full
            || self.baseline
                && (self.changed.is_some() || self.no_baseline || !self.paths.is_empty())
        {
            return Err(Error::usage(
                "--quick excludes --full, and --baseline needs the whole vault",
            ));
        }
        let vault = cx.vault()?;

        let checkout = drift::documented(cx, &vault);
        let (mut places, mut locations) = (Vec::new(), Vec::new());
        for given in &self.paths {
            let document = checkout.as_ref().and_then(|root| drift::place_in(cx, root, given));
            match place_in(cx, &vault, given) {
                Ok(place) => places.push(place),
                Err(error) if document.is_none() => return Err(error),
                Err(_) => {}
            }
            locations.extend(document);
        }
        locations.extend(places.iter().map(|place| vault.root().join(place)));
        let wanted = |file: &str| {
            self.paths.is_empty() || places.iter().any(|place| path::is_within(file, place))
        };
        let mut reply =
            Findings::new(cx, &vault, self.format.unwrap_or_default(), self.allow_warnings);
        if self.fix {
            (reply.repinned, reply.fixed) = fix(cx, &vault, &wanted)?;
        }

        #[expect(
            clippy::disallowed_methods,
            reason = "a baseline holds only hashes, and must keep other projects' findings"
        )]
        let all = cx.for_all_projects();
        let cx = if self.baseline { &all } else { cx };
        let view = View::open(cx, &vault)?;
        view.preload();
        let checker = Checker::new(cx, &view, Depth::Thorough);
        let chosen: Vec<&str> = view.note_paths().filter(|file| wanted(file)).collect();
        let mut findings = checker.faults_of_all(&chosen);
        findings.extend(checker.faults_of_folder());
        if self.kernel {
            findings.extend(kernel::findings(cx, &checker, &findings)?);
        }
        if self.full || self.baseline {
            findings.extend(advice(&checker));
        }
        findings.retain(|finding| wanted(&finding.path));
        findings.retain(|finding| !is_ignored(&vault, finding));
        let mut drift = Drift::find(cx, &view, checkout.clone(), &locations);
        findings.extend(drift.findings(&findings));
        findings.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        findings.dedup();
        (reply.notes, reply.citations) = (chosen.len(), checker.tally());
        // A baseline is made from every project's checkout, and some may be private.
        reply.uncovered = drift.gaps(|root| !self.baseline || checkout.as_deref() == Some(root));
        reply.documents =
            if checkout.as_deref() == Some(vault.root()) { 0 } else { drift.documents() };

        if self.baseline {
            record(cx, &vault, &findings)?;
        }
        if !self.no_baseline {
            reply.known = baseline::subtract(&view, &mut findings)?;
        }
        if let Some(commit) = &self.changed {
            // Where the home vault only stands in, the commit may be one of the code's.
            let changed = changed_files(vault.root(), commit).or_else(|error| {
                changed_files(checkout.as_deref().unwrap_or(vault.root()), commit)
                    .map_err(|_| error)?;
                Ok::<_, Error>(changed_files(vault.root(), "HEAD").unwrap_or_default())
            })?;
            findings.retain(|finding| finding.is(Gone::CODE) || follows_from(finding, &changed));
            drift.keep_changed(commit);
            reply.notes = chosen.iter().filter(|file| changed.contains(**file)).count();
        }
        if self.format.unwrap_or_default() == Format::Text {
            let shown =
                findings.iter().filter(|one| one.is(Code::CITATION_CHANGED)).filter_map(|one| {
                    let drift = one.evidence.as_ref()?;
                    Some((one.path.as_str(), drift.reference.as_str(), drift.now.as_deref()?))
                });
            Shown::record(cx, &vault, shown);
        }
        reply.gone = drift.complete(&mut findings);
        reply.findings = findings;
        Ok(reply)
    }
}

fn fix(
    cx: &Cx<'_, Publish>,
    vault: &Vault,
    wanted: &dyn Fn(&str) -> bool,
) -> Result<(usize, Option<Outcome>), Error> {
    let (gate, mut view) = Gate::begin(cx, vault)?;
    view.preload();

    let notes: Vec<String> =
        view.note_paths().filter(|file| wanted(file)).map(Into::into).collect();
    let repinned = repin(cx, &mut view, &notes)?;
    generated::renew(&mut view)?;
    if view.changes().next().is_none() {
        return Ok((0, None));
    }
    let intent =
        Intent::new(ProposalKind::Upkeep, "Re-pin moved citations and renew generated pages");
    Ok((repinned, Some(gate.edit(view, intent)?)))
}

fn changed_files(folder: &Path, commit: &str) -> Result<HashSet<String>, Error> {
    let history = History { folder, deadline: Instant::now() + TIMEOUT };
    let files = history.changed_since(commit).map_err(|failure| {
        Cause::Git
            .error(failure)
            .hint("--changed needs the vault to be in a git repository that has that commit")
    })?;
    Ok(files.into_iter().collect())
}

/// Whether a finding is in a changed file, or about one. Code is in no list, so it always counts.
fn follows_from(finding: &Finding, changed: &HashSet<String>) -> bool {
    let cited = finding.evidence.as_ref().and_then(|drift| Reference::parse(&drift.reference).ok());
    let is_link = [Code::LINK_DANGLING, Code::LINK_AMBIGUOUS, Code::LINK_ANCHOR_MISSING]
        .into_iter()
        .any(|code| finding.is(code));
    changed.contains(&finding.path)
        || cited.is_some_and(|cited| cited.root != Root::ThisVault || changed.contains(&cited.path))
        || is_link && changed.iter().any(|file| links::may_be_about(finding, file))
}

pub(crate) fn record(
    cx: &Cx<'_, Publish>,
    vault: &Vault,
    findings: &[Finding],
) -> Result<(), Error> {
    if cx.environment.is_agent() {
        return Err(Cause::Autonomy
            .error("a baseline hides findings, which is the user's decision")
            .hint("mend them, or ask the user to run this"));
    }

    let (gate, mut view) = (Gate::open(cx, vault, TIMEOUT)?, View::open(cx, vault)?);
    baseline::store(&mut view, findings)?;
    gate.record(&view, "Record the known findings").map(drop)
}
