//! Retells a project's sessions for a model that is to write its page: the latest in full, earlier
//! ones in a few lines, and of the oldest only what they found out.

use rutter_core::remarks;
use rutter_core::remarks::Report;
use rutter_core::text::{count, one_line, truncate};
use rutter_work::Span;

use super::session::Session;

const IN_FULL: usize = 8;
const IN_BRIEF: usize = 32;
const OLD_CAUSES: usize = 25;
const FILES_NAMED: usize = 8;

/// How much of a session is told.
struct Length {
    first_prompt: usize,
    later_prompts: usize,
    last_words: usize,
    items: usize,
}

const FULL: Length = Length { first_prompt: 500, later_prompts: 5, last_words: 1_200, items: 10 };
const BRIEF: Length = Length { first_prompt: 160, later_prompts: 0, last_words: 0, items: 3 };
const ITEM_CHARS: usize = 240;

/// Oldest first.
pub(super) fn spans(sessions: &[Session]) -> Vec<Span> {
    let (oldest, told) = sessions.split_at(sessions.len().saturating_sub(IN_FULL + IN_BRIEF));
    let causes: Vec<String> = oldest
        .iter()
        .flat_map(|session| causes(session).into_iter().map(|cause| item(&session.day(), &cause)))
        .collect();
    let earlier = (!causes.is_empty()).then(|| Span {
        id: "earlier".into(),
        reference: format!("causes found in {}", count(oldest.len(), "earlier session")),
        text: latest(&causes, OLD_CAUSES).join("\n").into(),
    });
    let span = |(session, number): (&Session, usize)| Span {
        id: format!("s{number}"),
        reference: format!(
            "{}, on {}",
            session.record.time(),
            session.record.branch.as_deref().unwrap_or("no branch")
        ),
        text: tell(session, if number + IN_FULL > told.len() { &FULL } else { &BRIEF }).into(),
    };
    earlier.into_iter().chain(told.iter().zip(1..).map(span)).collect()
}

fn latest<T>(items: &[T], most: usize) -> &[T] {
    &items[items.len().saturating_sub(most)..]
}

fn clipped(label: &str, text: &str, most: usize) -> String {
    format!("{label}: {}", truncate(&one_line(text), most))
}

fn item(label: &str, text: &str) -> String {
    clipped(label, text, ITEM_CHARS)
}

fn causes(session: &Session) -> Vec<String> {
    session.turns.iter().flat_map(|turn| Report::read(&turn.agent).causes).collect()
}

fn tell(session: &Session, length: &Length) -> String {
    let mut lines = Vec::new();
    let mut prompts = session.turns.iter().map(|turn| &turn.user);
    lines.extend(prompts.next().map(|first| clipped("User", first, length.first_prompt)));
    let later: Vec<String> = prompts
        .map(|prompt| remarks::typed(prompt).join(" "))
        .filter(|prompt| remarks::topic(prompt).len() > 1)
        .collect();
    lines.extend(latest(&later, length.later_prompts).iter().map(|one| item("User, later", one)));
    let edited = session.edited();
    if !edited.is_empty() {
        let label = format!("Edited {}", count(edited.len(), "file"));
        lines.push(item(&label, &latest(&edited, FILES_NAMED.min(length.items)).join(", ")));
    }
    let open = session.left_open().into_iter().chain(session.unanswered()).collect();
    let commits = session.record.commits.iter().map(|commit| commit.subject.clone()).collect();
    for (label, items) in [("Committed", commits), ("Found", causes(session)), ("Left open", open)]
    {
        lines.extend(latest(&items, length.items).iter().map(|one| item(label, one)));
    }
    lines.extend(match length.last_words {
        0 => session.outcome().map(|outcome| item("Agent", &outcome)),
        most => session.last_words().map(|words| clipped("Agent, last", words, most)),
    });
    lines.join("\n")
}
