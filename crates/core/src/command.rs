//! Reads a shell line far enough to tell which programs it runs, and with what.

/// Words that only say how the program after them is run.
const WRAPPERS: [&str; 8] = ["sudo", "env", "time", "nohup", "exec", "command", "then", "do"];
/// Programs that change nothing.
const LOOKING: &str = "[ awk basename bat cat cd cut date df diff dirname du echo egrep false fd \
                       file find for done fi grep head if jq less ls nl printf ps pwd rg sed sleep \
                       sort stat tail test tr tree true type uniq wc which xargs";
const LOOKING_WITH_GIT: &str = "blame branch cat-file describe diff grep log ls-files ls-tree \
                                merge-base reflog rev-list rev-parse shortlog show status";

/// One program of a line, with its arguments.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Call {
    /// The program's name without its folder, then its arguments.
    pub words: Vec<String>,
}

/// The calls of a line, without variables, wrappers, redirections and here-documents.
pub fn calls(line: &str) -> Vec<Call> {
    let line = line.split("<<").next().unwrap_or(line);
    let mut quote = None;
    let is_separator = |c: char| {
        quote = match (quote, c) {
            (None, '"' | '\'') => Some(c),
            (Some(open), _) if open == c => None,
            (unchanged, _) => unchanged,
        };
        quote.is_none() && matches!(c, '|' | ';' | '&' | '\n' | '(' | ')')
    };
    line.replace("2>&1", "").split(is_separator).filter_map(Call::of).collect()
}

/// Whether a line only looks at things, as `ls` and `git status` do.
pub fn only_looks(line: &str) -> bool {
    calls(line).iter().all(Call::only_looks)
}

/// The first call of a line that does more than look.
pub fn main_call(line: &str) -> Option<Call> {
    calls(line).into_iter().find(|call| !call.only_looks())
}

impl Call {
    fn of(text: &str) -> Option<Self> {
        let unbalanced = || text.split_whitespace().map(String::from).collect();
        let is_preamble = |word: &String| WRAPPERS.contains(&word.as_str()) || word.contains('=');
        let words = shlex::split(text).unwrap_or_else(unbalanced).into_iter();
        let is_argument =
            |word: &String| !word.trim_start_matches(['1', '2']).starts_with(['<', '>']);
        let mut words: Vec<String> =
            words.skip_while(is_preamble).take_while(is_argument).collect();
        let program = words.first_mut()?;
        *program = crate::path::file_name(program).to_owned();
        Some(Self { words })
    }

    /// The program and up to two words that choose what it does, as in `npm run build`.
    pub fn head(&self) -> &[String] {
        let is_subcommand = |word: &&String| {
            word.starts_with(char::is_alphabetic)
                && word.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c))
        };
        &self.words[..1 + self.words[1..].iter().take(2).take_while(is_subcommand).count()]
    }

    fn only_looks(&self) -> bool {
        let among = |list: &str, word: &str| list.split_whitespace().any(|known| known == word);
        let changes = |word: &String| ["-i", "-delete", "-D", "-d"].contains(&word.as_str());
        match &self.words[..] {
            [git, verb, rest @ ..] if git == "git" => {
                among(LOOKING_WITH_GIT, verb) && !(verb == "branch" && rest.iter().any(changes))
            }
            [program, rest @ ..] if program == "sed" || program == "find" => {
                !rest.iter().any(changes)
            }
            [program, rest @ ..] => {
                among(LOOKING, program) || rest.iter().any(|word| word == "--help")
            }
            [] => true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_split_into_its_calls() {
        for (line, expected) in [
            ("cd api && PORT=1 sudo ./bin/seed --all 2>&1 | tail", "cd api; seed --all; tail"),
            ("git commit -m 'a; b && c' > log", "git commit -m a; b && c"),
            ("python3 - <<'E'\nrm -rf x\nE", "python3 -"),
            ("echo \"unclosed", "echo \"unclosed"),
            ("", ""),
        ] {
            let found: Vec<String> = calls(line).iter().map(|call| call.words.join(" ")).collect();
            assert_eq!(found.join("; "), expected);
        }
    }

    #[test]
    fn looking_is_told_from_doing() {
        for line in ["git status", "cat Makefile | grep -i seed", "make --help", "sed -n 1p a"] {
            assert!(only_looks(line), "{line}");
        }
        for line in ["ls && make", "git branch -D old", "sed -i s/a/b/ a", "git push"] {
            assert!(!only_looks(line), "{line}");
        }
    }
}
