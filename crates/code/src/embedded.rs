//! The code within a file that holds other things too: a component, or a notebook. Everything else
//! is left out, and each piece of code stays on the line that it has in the file.

mod markup;
mod notebook;

use std::borrow::Cow;

use crate::{Language, MAX_SOURCE_BYTES, Skip, dialects};

/// Most of a notebook is its outputs.
const MAX_NOTEBOOK_BYTES: u64 = 32 << 20;

/// The size up to which a file is worth reading. [`MAX_SOURCE_BYTES`] limits the code within it.
fn max_bytes(path: &str) -> u64 {
    let is_notebook = Language::of(path).is_some_and(|language| language.name == "Jupyter");
    if is_notebook { MAX_NOTEBOOK_BYTES } else { MAX_SOURCE_BYTES }
}

/// What is given to the parser.
pub(crate) struct Code<'a> {
    pub language: &'static Language,
    pub text: Cow<'a, str>,
    /// Where a line of `text` starts that is no new line of the file, as within a JSON string.
    run_on: Vec<usize>,
}

impl<'a> Code<'a> {
    pub fn of(path: &str, file: &'a str) -> Result<Self, Skip> {
        let mut language = Language::of(path).ok_or(Skip::OtherLanguage)?;
        if file.len() as u64 > max_bytes(path) {
            return Err(Skip::TooLarge);
        }
        let (mut name, mut run_on) = (Cow::from(language.name), Vec::new());
        let text = match language.name {
            "Vue" | "Svelte" | "Astro" => {
                let (text, has_jsx) = markup::code(language.name, path, file);
                if has_jsx {
                    name = "TSX".into();
                }
                text.into()
            }
            "Jupyter" => {
                let cells = notebook::code(file)?;
                (name, run_on) = (cells.language.into(), cells.run_on);
                cells.text.into()
            }
            "C++" if dialects::is_objective_c(file) => {
                name = "Objective-C".into();
                dialects::objective_c(file)
            }
            "Objective-C" => dialects::objective_c(file),
            "Lua" => {
                let text;
                (text, run_on) = dialects::lua(file);
                text.into()
            }
            "SQL" => dialects::sql(file),
            _ => file.into(),
        };
        if name != language.name {
            language = Language::named(&name).ok_or(Skip::OtherLanguage)?;
        }
        Ok(Self { language, text, run_on })
    }

    fn own_line_starts(&self) -> impl Iterator<Item = usize> {
        std::iter::once(0).chain(self.text.match_indices('\n').map(|(at, _)| at + 1))
    }

    /// Where in `text` each line of the file starts.
    pub fn line_starts(&self) -> Vec<usize> {
        self.own_line_starts().filter(|start| self.run_on.binary_search(start).is_err()).collect()
    }

    /// From stretches of the lines of `text` to those of the file.
    pub fn in_file(&self, stretches: &[(u32, u32)]) -> Vec<(u32, u32)> {
        if self.run_on.is_empty() {
            return stretches.to_vec();
        }
        let starts: Vec<usize> = self.own_line_starts().collect();
        let real = |line: u32| {
            let start = starts.get(line as usize - 1).unwrap_or(&usize::MAX);
            line - self.run_on.partition_point(|run_on| run_on <= start) as u32
        };
        stretches.iter().map(|&(first, last)| (real(first), real(last))).collect()
    }
}
