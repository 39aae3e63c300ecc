//! Probe tasks: reading them from a file, and judging an outcome.

use std::path::Path;
use std::time::Duration;

use regex::Regex;
use rutter_context::{Cause, Environment, Error};
use rutter_work::{RunnerError, runner};
use serde::Deserialize;

const SHELL: [&str; 2] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };

/// One line of the file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    id: Option<String>,
    prompt: String,
    expect: Option<String>,
    forbid: Option<String>,
    check: Option<String>,
    withhold: Option<String>,
}

/// A task for an agent, and how to tell whether it was done well.
pub(crate) struct Probe {
    pub id: String,
    pub prompt: String,
    expect: Option<Regex>,
    forbid: Option<Regex>,
    pub check: Option<String>,
    /// The path in the vault of the note that a third arm goes without.
    pub withhold: Option<String>,
}

impl Probe {
    pub fn read_all(file: &Path) -> Result<Vec<Self>, Error> {
        let text = rutter_vault::disk::read_text(file)?
            .ok_or_else(|| Cause::NotFound.error(format!("there is no {}", file.display())))?;
        let lines = text.lines().zip(1..);
        let probes = lines.filter(|(line, _)| !line.trim().is_empty()).map(|(line, number)| {
            Self::parse(line, number).map_err(|reason| {
                Error::usage(format!("{}, line {number}: {reason}", file.display()))
                    .hint(r#"each line is like {"prompt": "Which port?", "expect": "8443"}"#)
            })
        });
        let probes = probes.collect::<Result<Vec<_>, _>>()?;
        if probes.is_empty() {
            return Err(Error::usage(format!("{} has no probes", file.display())));
        }
        Ok(probes)
    }

    fn parse(line: &str, number: usize) -> Result<Self, Box<dyn std::error::Error>> {
        let Line { id, prompt, expect, forbid, check, withhold } = serde_json::from_str(line)?;
        if [&expect, &forbid, &check].iter().all(|test| test.as_deref().is_none_or(str::is_empty)) {
            return Err("it needs `expect`, `forbid` or `check`".into());
        }
        let pattern = |text: Option<String>| text.as_deref().map(Regex::new).transpose();
        let id = id.unwrap_or_else(|| format!("line {number}"));
        Ok(Self { id, prompt, expect: pattern(expect)?, forbid: pattern(forbid)?, check, withhold })
    }

    /// Why the outcome fails, if it does. The check runs where the agent did, and reads its answer.
    pub fn fault(
        &self,
        answer: &str,
        agent: &Environment,
        time: Duration,
    ) -> Result<Option<String>, RunnerError> {
        if let Some(pattern) = self.expect.as_ref().filter(|pattern| !pattern.is_match(answer)) {
            return Ok(Some(format!("the answer does not match `{pattern}`")));
        }
        if let Some(pattern) = self.forbid.as_ref().filter(|pattern| pattern.is_match(answer)) {
            return Ok(Some(format!("the answer matches `{pattern}`")));
        }
        let Some(check) = &self.check else { return Ok(None) };
        let words = [SHELL[0], SHELL[1], check].map(String::from);
        match runner::run(agent, &words, &agent.folder, answer, time, None) {
            Ok(_) => Ok(None),
            Err(RunnerError::Failed(reason)) => Ok(Some(format!("the check failed: {reason}"))),
            Err(fatal) => Err(fatal),
        }
    }
}
