//! The code cells of a Jupyter notebook, on the lines of its JSON.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::Skip;

/// Magics that run the Python that follows them.
const WRAPPERS: [&str; 5] = ["time", "timeit", "capture", "prun", "debug"];

#[derive(Deserialize)]
struct Notebook<'a> {
    #[serde(borrow)]
    cells: Vec<Cell<'a>>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
struct Cell<'a> {
    cell_type: String,
    /// A string, or a list of them.
    #[serde(borrow)]
    source: Option<&'a RawValue>,
}

pub struct Cells {
    pub language: String,
    pub text: String,
    pub run_on: Vec<usize>,
}

pub fn code(file: &str) -> Result<Cells, Skip> {
    let unreadable = |error| Skip::Unreadable(format!("it is not a notebook: {error}"));
    let Notebook { cells, metadata } =
        serde_json::from_str(file.trim_start_matches('\u{feff}')).map_err(unreadable)?;
    let language = [&metadata["language_info"]["name"], &metadata["kernelspec"]["language"]]
        .into_iter()
        .find_map(Value::as_str)
        .filter(|name| !name.to_lowercase().contains("python"))
        .unwrap_or("Python");
    let mut code = Cells { language: language.into(), text: String::new(), run_on: Vec::new() };
    let mut passed = 0;
    for source in
        cells.iter().filter(|cell| cell.cell_type == "code").filter_map(|cell| cell.source)
    {
        let strings: Vec<&RawValue> = serde_json::from_str(source.get()).unwrap_or(vec![source]);
        let (mut is_first, mut is_foreign, mut is_ended) = (true, false, true);
        for string in strings {
            let at = string.get().as_ptr().addr() - file.as_ptr().addr();
            let mut breaks = file.get(passed..at).unwrap_or_default().matches('\n').count();
            let text: String = serde_json::from_str(string.get()).map_err(unreadable)?;
            for line in text.split_inclusive('\n') {
                if breaks == 0 && is_ended && !code.text.is_empty() {
                    code.text.push('\n');
                    code.run_on.push(code.text.len());
                }
                code.text.push_str(&"\n".repeat(std::mem::take(&mut breaks)));
                (passed, is_ended) = (at, line.ends_with('\n'));
                if let Some(magic) = line.strip_prefix("%%").filter(|_| is_first) {
                    is_foreign = !WRAPPERS.contains(&magic.split_whitespace().next().unwrap_or(""));
                } else if !is_foreign {
                    let line = line.trim_end_matches(['\r', '\n']);
                    match language {
                        "Python" => push_without_magic(&mut code.text, line),
                        _ => code.text.push_str(line),
                    }
                }
                is_first &= line.trim().is_empty();
            }
        }
    }
    code.text.push('\n');
    Ok(code)
}

fn push_without_magic(text: &mut String, line: &str) {
    let bare = line.trim_start();
    let indent = line.strip_suffix(bare).unwrap_or_default();
    // A continued line may start with the operator `%` or `!=`.
    let is_magic = |rest: &str| {
        rest.strip_prefix('%').is_some_and(|name| name.starts_with(char::is_alphabetic))
            || rest.starts_with('!') && !rest.starts_with("!=")
    };
    let is_name = |text: &str| text.chars().all(|c| c.is_alphanumeric() || "_.".contains(c));
    let asks_for_help = bare.contains('?') && is_name(bare.trim().trim_matches('?'));
    let wrapped = bare.strip_prefix('%').and_then(|magic| magic.split_once(' '));
    let parts = match (wrapped, line.split_once('=')) {
        (Some((name, rest)), _) if WRAPPERS.contains(&name) && !rest.starts_with('-') => {
            [indent, rest]
        }
        _ if is_magic(bare) || asks_for_help => [indent, "pass"],
        (_, Some((name, value))) if is_name(name.trim()) && is_magic(value.trim_start()) => {
            [name, "= None"]
        }
        _ => [line, ""],
    };
    text.extend(parts);
}
