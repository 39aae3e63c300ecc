//! A file that is rutter's from end to end, such as a skill. Its last line holds a hash of the rest,
//! so that any version of rutter can tell whether the user has edited it.

use rutter_core::hash::pin;

const STAMP: &str = "Written by `rutter connect`, which leaves an edited copy alone. Pin: ";

#[derive(Debug, Clone)]
pub(crate) struct OwnFile(String);

impl OwnFile {
    pub fn markdown(body: &str) -> Self {
        Self(format!("{}\n\n<!-- {STAMP}{} -->\n", body.trim_end(), pin(body.trim_end())))
    }

    /// For a language whose comments start with `#`.
    pub fn script(body: &str) -> Self {
        Self(format!("{}\n\n# {STAMP}{}\n", body.trim_end(), pin(body.trim_end())))
    }

    pub fn javascript(body: &str) -> Self {
        Self(format!("{}\n\n// {STAMP}{}\n", body.trim_end(), pin(body.trim_end())))
    }

    pub fn connect(&self, text: &str) -> String {
        // Git may have changed the line ends of a project's copy.
        let stays = Self::is_foreign(text) || text.lines().eq(self.0.lines());
        if stays { text.to_owned() } else { self.0.clone() }
    }

    pub fn disconnect(text: &str) -> String {
        if Self::is_foreign(text) { text.to_owned() } else { String::new() }
    }

    pub fn is_foreign(text: &str) -> bool {
        let (body, last) = text.trim_end().rsplit_once('\n').unwrap_or_default();
        !text.is_empty() && !last.contains(&format!("{STAMP}{}", pin(body.trim_end())))
    }
}
