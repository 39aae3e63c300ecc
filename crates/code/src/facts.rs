//! What one file says, with its local variables already traced to their values.

use serde::{Deserialize, Serialize};

/// What a symbol is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// Stands for the code outside any definition.
    File,
    Function,
    Method,
    /// A test that has a description in place of a name.
    Test,
    Type,
    Interface,
    Alias,
    Variant,
    /// Adds members to a type that is defined elsewhere.
    Extension,
    Module,
    Macro,
    Variable,
    Field,
    Import,
    /// Imports every name of a module.
    Glob,
}

impl Kind {
    pub fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn is_function(self) -> bool {
        matches!(self, Self::Function | Self::Method | Self::Test)
    }

    pub fn has_members(self) -> bool {
        matches!(self, Self::Type | Self::Interface | Self::Extension | Self::Variant)
    }

    pub(crate) fn is_definition(self) -> bool {
        !matches!(self, Self::Import | Self::Glob)
    }
}

/// The symbols, imports and calls of one file, before they are tied to other files.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    pub(crate) names: Vec<String>,
    /// The file itself comes first, and a symbol after its parent.
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) exprs: Vec<Expr>,
    pub(crate) sites: Vec<Site>,
    /// The first and last line of each stretch that could not be parsed.
    pub(crate) broken: Vec<(u32, u32)>,
    /// In a manifest.
    pub(crate) package: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Symbol {
    pub name: u32,
    pub kind: Kind,
    pub parent: u32,
    pub start: u32,
    pub end: u32,
    pub signature: String,
    /// What it holds, returns or stands for.
    pub value: u32,
    pub bases: Vec<u32>,
    pub parameters: Option<u8>,
    pub is_test: bool,
    /// It is a test, or serves one.
    pub in_tests: bool,
}

/// An expression or a type, as far as it tells what a call means. Numbers are positions in the
/// file's lists.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Expr {
    Unknown,
    /// A literal, which no code here defines.
    Foreign,
    Name {
        name: u32,
        scope: u32,
    },
    Member {
        object: u32,
        name: u32,
        is_path: bool,
    },
    Call(u32),
    /// What a loop, an index or a pattern takes out of a container.
    Element(u32),
    Generic {
        head: u32,
        arguments: Vec<u32>,
    },
    Either(Vec<u32>),
    /// By the name with which it is imported.
    Module(u32),
    This(u32),
    Super(u32),
    /// The module around a symbol.
    Here(u32),
}

pub(crate) const UNKNOWN: u32 = 0;
pub(crate) const FOREIGN: u32 = 1;

/// A call, or a function handed on as a value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Site {
    pub callee: u32,
    pub from: u32,
    pub line: u32,
    pub arguments: Option<u8>,
    pub is_call: bool,
}

impl Facts {
    /// The name that `Cargo.toml`, `package.json` or `go.mod` gives its package.
    pub fn of_manifest(text: &str) -> Self {
        let package = text.lines().find_map(|line| {
            let mut words = line
                .split([' ', '\t', '"', '\'', '=', ':', ',', '{'])
                .filter(|word| !word.is_empty());
            matches!(words.next()?, "name" | "module").then(|| words.next())?
        });
        Self { package: package.map(Into::into), ..Self::default() }
    }

    pub(crate) fn name(&self, number: u32) -> &str {
        &self.names[number as usize]
    }

    /// By symbol: `Type.method`, with `~2` after a name that the file has defined before.
    pub(crate) fn qualified_names(&self) -> Vec<String> {
        let (mut plain, mut seen) = (Vec::<String>::new(), foldhash::HashMap::default());
        for (number, symbol) in self.symbols.iter().enumerate() {
            plain.push(match (symbol.parent, self.name(symbol.name)) {
                (0, name) => name.into(),
                _ if !symbol.kind.is_definition() || symbol.parent as usize >= number => {
                    String::new()
                }
                (parent, name) => format!("{}.{name}", plain[parent as usize]),
            });
        }
        let numbered = plain.iter().zip(&self.symbols).map(|(name, symbol)| {
            if !symbol.is_listed() {
                return name.clone();
            }
            // A field and the method that reads it often share a name, and the method keeps it.
            let times = seen.entry((name, symbol.kind == Kind::Field)).or_insert(0);
            *times += 1;
            if *times == 1 { name.clone() } else { format!("{name}~{times}") }
        });
        numbered.collect()
    }

    /// What `#symbol=` can name, fields last: each name with its first and last line.
    pub fn outline(&self) -> Vec<(String, u32, u32)> {
        let mut named: Vec<_> =
            self.qualified_names().into_iter().zip(&self.symbols).skip(1).collect();
        named.retain(|(_, symbol)| symbol.is_listed());
        named.sort_by_key(|(_, symbol)| symbol.kind == Kind::Field);
        named.into_iter().map(|(name, symbol)| (name, symbol.start, symbol.end)).collect()
    }
}

impl Symbol {
    pub fn is_listed(&self) -> bool {
        self.kind.is_definition() && self.kind != Kind::Extension
    }
}
