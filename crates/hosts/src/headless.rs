//! One prompt to a fresh agent that keeps no session, runs no hook and can write nothing.

use serde_json::Value;

/// A file that must lie in the folder where the command runs, and its text.
pub const NO_TOOLS: (&str, &str) =
    ("no-tools.toml", "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 999\n");
/// How the name of that folder begins. A host may log the call all the same, and it is no session.
pub const FOLDER_PREFIX: &str = "rutter-worker-";

/// How a host's client is run as a worker.
pub struct Headless {
    pub(crate) line: &'static str,
    /// The flags whose values let it read and edit its folder; none if it cannot be limited to that.
    pub(crate) editing: &'static [(&'static str, &'static str)],
    pub(crate) prints_json: bool,
}

impl Headless {
    /// The command line; the prompt goes to its standard input.
    pub fn command(&self, model: Option<&str>) -> Vec<String> {
        let mut words = shlex::split(self.line).unwrap_or_default();
        words.extend(model.into_iter().flat_map(|model| ["--model".into(), model.into()]));
        words
    }

    /// The same, but able to read and edit the folder where it runs. It still runs no commands.
    pub fn editing_command(&self, model: Option<&str>) -> Option<Vec<String>> {
        let mut words = self.command(model);
        for (flag, value) in self.editing {
            let place = words.iter().position(|word| word == flag)?;
            words[place + 1] = (*value).into();
        }
        (!self.editing.is_empty()).then_some(words)
    }

    /// The model's last message, from what the command printed.
    pub fn answer(&self, printed: &str) -> Result<String, String> {
        if !self.prints_json {
            return Ok(printed.into());
        }
        let reply: Value =
            serde_json::from_str(printed).map_err(|_| "it did not print JSON".to_owned())?;
        // With `verbose` in the user's settings, Claude Code prints every message, the result among them.
        let result = reply.as_array().and_then(|all| all.iter().rfind(|it| it["type"] == "result"));
        let reply = result.unwrap_or(&reply);
        let text = reply["result"].as_str().or(reply["response"].as_str());
        let reason = text.or(reply["error"]["message"].as_str()).unwrap_or("it gave no answer");
        text.filter(|_| reply["is_error"] != true).map(Into::into).ok_or_else(|| reason.into())
    }
}
