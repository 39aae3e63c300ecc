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

/// `text` without what [`wrap`] marked, also where a host has escaped the angle brackets.
pub fn strip(text: &str) -> String {
    let mut kept = text.to_owned();
    for (left, right) in [("<", ">"), ("&lt;", "&gt;")] {
        let (open, close) = (format!("{left}{NAME}{right}"), format!("{left}/{NAME}{right}"));
        while let Some(start) = kept.find(&open) {
            let Some(length) = kept.get(start..).and_then(|rest| rest.find(&close)) else { break };
            kept.replace_range(start..start + length + close.len(), "");
        }
    }
    kept
}
