//! The table of hosts. Each has a folder here with all that is particular to it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::adapter::Adapter;

mod claude;
mod cline;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod opencode;
mod pi;
mod qwen;
mod roo;

macro_rules! hosts {
    ($($host:ident: $folder:ident, $title:literal;)*) => {
        /// A program that runs a coding agent.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, clap::ValueEnum, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "lowercase")]
        pub enum Host {
            $(#[doc = $title] $host,)*
        }

        impl Host {
            pub const ALL: [Self; [$($title),*].len()] = [$(Self::$host),*];

            /// As in `--host`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$host => stringify!($folder),)* }
            }

            pub fn title(self) -> &'static str {
                match self { $(Self::$host => $title,)* }
            }

            pub(crate) fn adapter(self) -> &'static Adapter {
                match self { $(Self::$host => &$folder::ADAPTER,)* }
            }
        }
    };
}

hosts! {
    Claude: claude, "Claude Code";
    Codex: codex, "Codex";
    Gemini: gemini, "Gemini CLI";
    Cursor: cursor, "Cursor";
    Opencode: opencode, "OpenCode";
    Copilot: copilot, "GitHub Copilot CLI";
    Cline: cline, "Cline";
    Roo: roo, "Roo Code";
    Pi: pi, "Pi";
    Qwen: qwen, "Qwen Code";
}
