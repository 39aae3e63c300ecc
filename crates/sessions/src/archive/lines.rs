//! The wording of a digest's lines, shared by what writes them and what reads them back.

pub(super) const TURN: &str = "## Turn ";
pub(super) const CONTINUED: &str = ", continued";
pub(super) const COMPACTED: &str = "*Context compacted.*";
pub(super) const NOTICE: &str = "*The host began this turn.*";

pub(super) const USER: &str = "User";
pub(super) const ANSWER: &str = "User answered";
pub(super) const REFUSAL: &str = "User refused";
pub(super) const AGENT: &str = "Agent";
pub(super) const PLAN: &str = "Approved plan";
pub(super) const SUBAGENT: &str = "Subagent";

pub(super) const RAN: &str = "Ran";
pub(super) const READ: &str = "Read";
pub(super) const EDITED: &str = "Edited";
pub(super) const USED: &str = "Used";
pub(super) const REFUSED: &str = "Refused";
pub(super) const OPEN: &str = "Open";
pub(super) const ERROR: &str = "Error";

/// After a command.
pub(super) const WORKED: &str = ": worked";
pub(super) const FAILED: &str = ": failed";
/// Stands for a line break in a command, which a code span cannot hold.
pub(super) const BREAK: &str = " ⏎ ";

/// The number in a turn's heading, if `line` is one.
pub(super) fn turn_of(line: &str) -> Option<u32> {
    line.strip_prefix(TURN)?.split(',').next()?.parse().ok()
}
