//! Whether a note asks to stay private. A mark that is nearly right counts, so this reads lines and
//! not YAML: a slip in the frontmatter must not publish the note.

use strsim::damerau_levenshtein;

/// A mark stands among this many first lines, or in frontmatter that is closed.
const HEAD_LINES: usize = 40;

pub(super) fn is_marked(text: &str, body_start: usize) -> bool {
    let (frontmatter, body) = text.split_at_checked(body_start).unwrap_or(("", text));
    let mut fields = frontmatter.lines().chain(head(body)).map(field);
    let mut open = None;
    fields.any(|(name, value)| match value {
        // The value may follow on the next line, as an item of a list.
        None => open.take().is_some_and(|open: String| is_mark(&open, &name)),
        Some(value) => {
            let found = is_mark(&name, &value);
            open = value.is_empty().then_some(name);
            found
        }
    })
}

/// The lines at the start of `body` that were meant as fields: up to the first line of prose.
fn head(body: &str) -> impl Iterator<Item = &str> {
    let mut headings = 0;
    body.lines().take(HEAD_LINES).take_while(move |line| {
        headings += usize::from(line.starts_with('#'));
        let is_prose = line.contains(char::is_alphabetic)
            && !line.contains([':', '=', '：'])
            && !line.starts_with([' ', '\t', '-', '#'])
            && field(line).1.is_none();
        !is_prose && headings < 2 && !line.starts_with("```")
    })
}

/// A line's name and the first word of its value, in lower case and without punctuation.
fn field(line: &str) -> (String, Option<String>) {
    let bare = |text: &str| text.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    match line.split_once([':', '=', '：']) {
        Some((name, value)) => {
            let first = value.split(['#', ',', '(', ';']).next().unwrap_or_default();
            (bare(name), Some(bare(first)))
        }
        None => match bare(line).split_once(' ') {
            Some((name @ "visibility", value)) => (name.into(), Some(value.into())),
            _ => (bare(line), None),
        },
    }
}

fn is_mark(name: &str, value: &str) -> bool {
    let is_near = |given: &str, word: &str| {
        given.len().abs_diff(word.len()) <= 2 && damerau_levenshtein(given, word) <= word.len() / 5
    };
    let names_audience = is_near(name, "visibility") || ["privacy", "visible"].contains(&name);
    let says_yes = ["true", "yes", "y", "on", "1"].contains(&value);
    names_audience && (is_near(value, "private") || ["confidential", "secret"].contains(&value))
        || says_yes && (is_near(name, "private") || name == "confidential")
}

#[cfg(test)]
mod tests {
    use crate::note::Note;

    #[test]
    fn a_mark_that_is_nearly_right_counts() {
        for text in [
            "---\nvisibility: private\n---\n",
            "---\nvisibility: private\n\nText",
            "\n---\ntitle: A\nvisibility: private\n---\n",
            "---\nvisibility:private\n---\n",
            "---\ntitle: a: b\nVisiblity: \"Privat\" # mine\n---\n",
            "---\nvisibility:\n  - private\n---\n",
            "---\nvisibility private\n---\n",
            "+++\nvisibility = 'private'\n+++\n",
            "—\nprivate: true\n—\n",
            "# Title\n\nvisibility:: private\n",
        ] {
            for path in ["a.md", "a.txt"] {
                assert!(Note::parse(path, text).is_marked_private, "{path}: {text}");
            }
        }
    }

    #[test]
    fn talk_of_a_mark_is_none() {
        for text in [
            "---\nvisibility: public\nprivate: false\ntags:\n  - private\n---\n",
            "---\ndescription: write visibility: private\n---\n",
            "# Marks\n\nWrite this.\n\nvisibility: private\n",
            "# Marks\n\n```yaml\nvisibility: private\n```\n",
        ] {
            assert!(!Note::parse("a.md", text).is_marked_private, "{text}");
        }
    }
}
