//! The methodology library: how and why to run a vault, one claim to a note.

/// The collection under which references name its notes.
pub const COLLECTION: &str = "rutter";

macro_rules! notes {
    ($($name:literal,)*) => { &[$(($name, include_str!(concat!("../library/", $name, ".md")))),*] };
}

/// Each note's name and text.
pub const NOTES: &[(&str, &str)] = notes![
    "a-derived-vault-can-explain-itself",
    "a-description-must-add-to-the-title",
    "a-session-should-start-briefed-and-end-recorded",
    "a-title-should-state-the-point",
    "add-a-tier-only-when-a-map-overflows",
    "automate-detection-not-judgment",
    "collecting-is-not-knowing",
    "folders-force-one-place",
    "friction-is-evidence-for-changing-the-system",
    "house-rules-are-paid-for-in-every-session",
    "keep-self-knowledge-and-operations-apart",
    "links-need-reasons",
    "maps-keep-a-vault-navigable",
    "one-claim-per-note",
    "one-gate-keeps-memory-trustworthy",
    "pin-evidence-to-notice-staleness",
    "private-work-needs-its-own-folder",
    "process-in-proportion-to-reuse",
    "schemas-should-ask-only-for-what-is-used",
    "search-finds-what-links-miss",
    "separate-domains-share-one-graph",
    "supersede-instead-of-rewriting",
    "tasks-do-not-belong-in-notes",
    "tone-must-not-change-the-facts",
    "upkeep-follows-conditions-not-calendars",
    "use-your-own-words",
];

/// What `rutter show` takes for the note `name`.
pub fn reference(name: &str) -> String {
    format!("collection:{COLLECTION}/{name}.md")
}
