//! All that rutter puts before a model. A prompt is made of fixed instructions and of redacted text,
//! and is marked, so that it is never taken for the user's words or captured again.

use crate::secrets::Redacted;
use crate::text::printable;

const NAME: &str = "rutter-memory";

/// A prompt in the making. No plain string that is known only at run time can get into one.
#[derive(Debug, Clone, Default)]
pub struct Prompt(String);

/// Finished prompts, each inside the mark. Hooks and runners take nothing else.
#[derive(Debug, Clone, Default, serde::Serialize, schemars::JsonSchema)]
#[schemars(inline)]
pub struct Marked(String);

impl Prompt {
    pub fn new(instruction: &'static str) -> Self {
        Self(instruction.into())
    }

    pub fn instruct(self, instruction: &'static str) -> Self {
        Self(self.0 + instruction)
    }

    /// Adds lines that rutter has laid out, such as a list of references, or the user's own rules.
    pub fn lines(self, lines: &Redacted) -> Self {
        Self(self.0 + &printable(lines))
    }

    /// Adds someone's words as a quotation, in which no line can pass for a heading or an instruction.
    pub fn quote(self, words: &Redacted) -> Self {
        let line = |line| format!("> {line}").trim_end().to_owned() + "\n";
        Self(self.0 + &printable(words).lines().map(line).collect::<String>())
    }

    /// Without the mark, for a command that prints it on request.
    pub fn text(&self) -> &str {
        &self.0
    }

    /// Text that imitates the mark is altered, so that a note cannot close it early.
    pub fn marked(&self) -> Marked {
        let mut text = self.0.trim_end().to_owned();
        for (at, _) in self.0.to_ascii_lowercase().match_indices(NAME) {
            text.replace_range(at..at + NAME.len(), "rutter_memory");
        }
        Marked(format!("<{NAME}>\n{text}\n</{NAME}>"))
    }
}

impl Marked {
    /// With the user's own `task` after it, as a host would put the two together.
    pub fn before(&self, task: &str) -> String {
        if self.0.is_empty() { task.into() } else { format!("{}\n\n{task}", self.0) }
    }
}

impl FromIterator<Marked> for Marked {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect::<Vec<_>>().join("\n"))
    }
}

impl std::ops::Deref for Marked {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// `text` without what rutter has marked, also where a host has escaped the angle brackets.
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
