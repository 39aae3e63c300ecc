//! What a package's manifest, or a compiler's settings, say about the names in imports.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The folders that a package's entry points name, though their source lies in `src`.
const BUILT: [&str; 4] = ["dist", "lib", "build", "out"];

/// Paths are relative to the manifest's folder.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub package: Option<String>,
    /// How files beside and below it may be imported. A `*` in both stands for the same text.
    pub aliases: Vec<(String, String)>,
    /// The same, for what follows the package's name in an import from anywhere.
    pub exports: Vec<(String, String)>,
    /// The settings on which these build.
    pub extends: Vec<String>,
}

pub(crate) fn is_manifest(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    ["Cargo.toml", "package.json", "go.mod", "pubspec.yaml", "jsconfig.json"].contains(&name)
        || name.starts_with("tsconfig") && name.ends_with(".json")
}

/// Every string in a value, since a target may depend on conditions.
fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(values) => values.iter().flat_map(strings).collect(),
        Value::Object(values) => values.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

fn pairs(table: &Value) -> impl Iterator<Item = (&str, &str)> {
    let entries = table.as_object().into_iter().flatten();
    entries.flat_map(|(key, value)| strings(value).into_iter().map(move |to| (key.as_str(), to)))
}

/// A target as its source may be called, and as it is written.
fn with_source((name, target): (&str, &str)) -> impl Iterator<Item = (String, String)> + use<> {
    let built = target.trim_start_matches("./").split_once('/');
    let source = built.filter(|(folder, _)| BUILT.contains(folder));
    let targets = source.map(|(_, rest)| format!("src/{rest}")).into_iter().chain([target.into()]);
    std::iter::repeat(name.to_owned()).zip(targets)
}

impl Manifest {
    pub fn of(path: &str, text: &str) -> Self {
        if !path.ends_with(".json") {
            return Self::of_lines(path, text);
        }
        let json: Value =
            jsonc_parser::parse_to_serde_value(text, &Default::default()).unwrap_or_default();
        if !path.ends_with("package.json") {
            let options = &json["compilerOptions"];
            let base = options["baseUrl"].as_str();
            let aliases = pairs(&options["paths"]).chain(base.map(|_| ("*", "*")));
            let based =
                |(name, to): (&str, &str)| (name.into(), format!("{}/{to}", base.unwrap_or(".")));
            return Self {
                aliases: aliases.map(based).collect(),
                extends: strings(&json["extends"]).into_iter().map(Into::into).collect(),
                ..Self::default()
            };
        }
        let is_path = |(name, _): &(&str, &str)| name.starts_with('.');
        let mut exports: Vec<_> = pairs(&json["exports"]).filter(is_path).collect();
        let main = ["source", "module", "main"].map(|key| &json[key]);
        let main = exports.is_empty().then_some(&json["exports"]).into_iter().chain(main);
        exports.extend(main.flat_map(strings).map(|target| (".", target)));
        Self {
            package: json["name"].as_str().map(Into::into),
            aliases: pairs(&json["imports"]).flat_map(with_source).collect(),
            exports: exports.into_iter().flat_map(with_source).collect(),
            extends: Vec::new(),
        }
    }

    fn of_lines(path: &str, text: &str) -> Self {
        let package = text.lines().find_map(|line| {
            let mut words =
                line.split([' ', '\t', '"', '\'', '=', ':']).filter(|word| !word.is_empty());
            matches!(words.next()?, "name" | "module").then(|| words.next())?
        });
        let alias = |to: &str| vec![("*".to_owned(), to.to_owned())];
        let (aliases, exports) = match package {
            // The packages of Go's own library are imported without the module's name.
            Some("std") if path.ends_with("go.mod") => (alias("*"), Vec::new()),
            _ if path.ends_with(".yaml") => (Vec::new(), vec![("./*".into(), "lib/*".into())]),
            _ => Default::default(),
        };
        Self { package: package.map(Into::into), aliases, exports, extends: Vec::new() }
    }
}

/// The targets of the patterns that fit `name`, the most exact pattern first.
pub(crate) fn expand(patterns: &[(String, String)], name: &str) -> Vec<String> {
    let target = |(pattern, target): &(String, String)| match pattern.split_once('*') {
        Some((start, end)) => {
            Some((start.len(), target.replace('*', name.strip_prefix(start)?.strip_suffix(end)?)))
        }
        None => (pattern == name).then(|| (usize::MAX, target.clone())),
    };
    let mut found: Vec<_> = patterns.iter().filter_map(target).collect();
    found.sort_by_key(|(exactness, _)| std::cmp::Reverse(*exactness));
    found.into_iter().map(|(_, target)| target).collect()
}
