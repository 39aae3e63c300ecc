//! The mark around everything that rutter puts before a model, so that it is never taken for the
//! user's words or captured again.

const NAME: &str = "rutter-memory";

/// Text that imitates the mark is defused, so a note cannot close it early.
pub fn wrap(text: &str) -> String {
    let mut defused = text.trim_end().to_owned();
    for (at, _) in text.to_ascii_lowercase().match_indices(NAME) {
        defused.replace_range(at..at + NAME.len(), "rutter_memory");
    }
    format!("<{NAME}>\n{defused}\n</{NAME}>")
}
