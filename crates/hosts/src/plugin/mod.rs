//! The events of a host that has plugins and no hooks. rutter's plugin (`hook.js`) runs `rutter hook`
//! for it, in Claude Code's terms.

use crate::adapter::Events;
use crate::moment::Moment::{AfterTool, BeforeTool, End, Idle, Prompt, Start, Subagent};
use crate::moment::{injecting, listening};
use crate::results::Ending;

pub(crate) const EVENTS: Events = Events {
    hooks: &[
        injecting("SessionStart", Start),
        injecting("SubagentStart", Subagent),
        injecting("UserPromptSubmit", Prompt),
        injecting("PreToolUse", BeforeTool),
        injecting("PostToolUse", AfterTool),
        listening("Stop", Idle),
        listening("SessionEnd", End),
    ],
    ending: |payload| {
        let response = &payload["tool_response"];
        Ending::ran(response["output"].as_str().unwrap_or_default(), response["failed"].as_bool())
    },
    asks_by_hook: true,
    ..Events::USUAL
};
