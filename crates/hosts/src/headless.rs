//! One prompt to a fresh agent that keeps no session, runs no hook and can write nothing.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::Host;

/// A file that must lie in the folder where the command runs, and its text.
pub const NO_TOOLS: (&str, &str) =
    ("no-tools.toml", "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 999\n");

const CLAUDE: &str = r#"claude -p --output-format json --no-session-persistence
    --permission-mode dontAsk --tools '' --strict-mcp-config
    --settings '{"disableAllHooks":true}'"#;
const CODEX: &str = r#"codex exec --ephemeral --skip-git-repo-check
    --sandbox read-only --color never
    -c features.hooks=false -c features.shell_tool=false -c features.view_image=false
    -c features.apps=false -c features.plugins=false -c 'web_search="disabled"'
    -c 'mcp_servers.rutter={command="rutter",enabled=false}'"#;
const GEMINI: &str = "gemini -p 'Answer the request above.' -o json --approval-mode default
    --skip-trust --allowed-mcp-server-names none --extensions none";

impl Host {
    /// The command line; the prompt goes to its standard input. `None` if the host has no such mode.
    pub fn headless_command(self, model: Option<&str>) -> Option<Vec<String>> {
        let mut words = match self {
            Self::Claude => shlex::split(CLAUDE),
            Self::Codex => shlex::split(CODEX),
            Self::Gemini => shlex::split(&format!("{GEMINI} --policy {}", NO_TOOLS.0)),
            Self::Cursor => None,
        }?;
        words.extend(model.into_iter().flat_map(|model| ["--model".into(), model.into()]));
        Some(words)
    }

    /// The same, but able to read and edit the folder where it runs. It still runs no commands.
    pub fn editing_command(self, model: Option<&str>) -> Option<Vec<String>> {
        let mut words = self.headless_command(model).filter(|_| self == Self::Claude)?;
        for (flag, value) in
            [("--permission-mode", "acceptEdits"), ("--tools", "Read,Edit,Write,Glob,Grep")]
        {
            let place = words.iter().position(|word| word == flag)?;
            words[place + 1] = value.into();
        }
        Some(words)
    }

    /// The model's last message, from what the command printed.
    pub fn headless_answer(self, printed: &str) -> Result<String, String> {
        if self == Self::Codex {
            return Ok(printed.into());
        }
        let reply: Value =
            serde_json::from_str(printed).map_err(|_| "it did not print JSON".to_owned())?;
        let text = reply["result"].as_str().or(reply["response"].as_str());
        let reason = text.or(reply["error"]["message"].as_str()).unwrap_or("it gave no answer");
        text.filter(|_| reply["is_error"] != true).map(Into::into).ok_or_else(|| reason.into())
    }

    /// The folder that holds a folder for each project, with the host's own memory in `memory/`.
    pub fn memories_folder(self, user_folder: &Path) -> Option<PathBuf> {
        match self {
            Self::Claude => Some(user_folder.join("projects")),
            Self::Gemini => Some(user_folder.join("tmp")),
            Self::Codex | Self::Cursor => None,
        }
    }
}
