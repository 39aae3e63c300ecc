//! Reads and rewrites the raw arguments, before clap sees them.

use std::ffi::OsString;

/// The position of the subcommand's name among the arguments.
pub fn subcommand_position(arguments: &[OsString]) -> Option<usize> {
    (1..arguments.len()).find(|&at| {
        !arguments[at].as_encoded_bytes().starts_with(b"-") && arguments[at - 1] != "--vault"
    })
}

/// `rutter` alone is `rutter help`, and `rutter help note new` is `rutter note new --help`.
pub fn route_help(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let is_global =
        |word: &OsString| word == "--json" || word.as_encoded_bytes().starts_with(b"--vault");
    match subcommand_position(&arguments) {
        None if arguments
            .iter()
            .skip(1)
            .all(|word| is_global(word) || !word.as_encoded_bytes().starts_with(b"-"))
            && arguments.last().is_none_or(|last| last != "--vault") =>
        {
            arguments.push("help".into())
        }
        Some(at) if arguments[at] == "help" && subcommand_position(&arguments[at..]).is_some() => {
            arguments.remove(at);
            arguments.push("--help".into());
        }
        _ => {}
    }
    arguments
}

/// Keeps `rutter search cache -redis` from being read as flags, by putting a space before the word.
pub fn protect_exclusions(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let search = subcommand_position(&arguments).filter(|&at| arguments[at] == "search");
    for argument in arguments.iter_mut().skip(search.unwrap_or(usize::MAX)) {
        let Some(text) = argument.to_str() else { continue };
        let word = text.strip_prefix('-').filter(|word| !word.starts_with('-') && word.len() > 1);
        let is_limit = |word: &str| {
            word.strip_prefix('n')
                .is_some_and(|number| number.trim_start_matches('=').parse::<usize>().is_ok())
        };
        if word.is_some_and(|word| !is_limit(word))
            || text.starts_with("--")
                && text.split('=').next().is_some_and(|flag| flag.contains(' '))
        {
            *argument = format!(" {text}").into();
        }
    }
    arguments
}
