//! Claude Code.

use crate::{Adapter, Hook, Moment};

pub(crate) const ADAPTER: Adapter = Adapter {
    name: "claude",
    title: "Claude Code",
    folder: ".claude",
    folder_variable: "CLAUDE_CONFIG_DIR",
    hooks_file: "settings.json",
    hooks: &[
        Hook { event: "SessionStart", moment: Moment::Start, timeout_seconds: 10 },
        Hook { event: "SessionEnd", moment: Moment::End, timeout_seconds: 5 },
    ],
};
