//! The points in a session, and the events by which a host reports them.

/// The points in a session that rutter acts on, whatever a host calls them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Start,
    /// A subagent starts. It has not seen what was injected into its parent.
    Subagent,
    Prompt,
    /// A tool is about to run a command or write files.
    BeforeTool,
    /// A tool has run a command, whether or not that failed, or has written or read files.
    AfterTool,
    /// The host is about to summarise the conversation.
    Compact,
    /// The agent has answered, in a host that may never say that the session has ended.
    Idle,
    End,
}

/// Why a session starts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Source {
    #[default]
    Startup,
    Resume,
    Clear,
    Compact,
}

/// An event that rutter understands.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Hook {
    pub event: &'static str,
    pub moment: Moment,
    /// Whether the host puts the hook's answer before the model.
    pub injects: bool,
    /// Whether `connect` asks for the event.
    pub registered: bool,
}

/// Some hosts report a command that fails with this event, in place of `PostToolUse`.
pub(crate) const FAILURE: &str = "PostToolUseFailure";

pub(crate) const fn injecting(event: &'static str, moment: Moment) -> Hook {
    Hook { event, moment, injects: true, registered: true }
}

pub(crate) const fn listening(event: &'static str, moment: Moment) -> Hook {
    Hook { event, moment, injects: false, registered: true }
}

pub(crate) const fn unregistered(event: &'static str, moment: Moment) -> Hook {
    Hook { event, moment, injects: false, registered: false }
}
