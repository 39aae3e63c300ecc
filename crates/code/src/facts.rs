//! What one file says, with its local variables already traced to their values.

use serde::{Deserialize, Serialize};

use crate::manifest::Manifest;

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
    /// An address that a web framework serves.
    Route,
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

    /// Whether it holds a value, which may be another symbol.
    pub(crate) fn is_slot(self) -> bool {
        matches!(self, Self::Variable | Self::Alias | Self::Field)
    }

    pub(crate) fn is_definition(self) -> bool {
        !matches!(self, Self::Import | Self::Glob)
    }
}

/// The symbols, imports and calls of one file, before they are tied to other files.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    /// Names and signatures, end to end. One string is much quicker to load than many.
    pub(crate) texts: String,
    pub(crate) text_ends: Vec<u32>,
    /// The file itself comes first, and a symbol after its parent.
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) exprs: Vec<Expr>,
    /// Sorted by name.
    pub(crate) sites: Vec<Site>,
    pub(crate) routes: Vec<Route>,
    pub(crate) mounts: Vec<Mount>,
    /// The first and last line of each stretch that could not be parsed.
    pub(crate) broken: Vec<(u32, u32)>,
    /// What the file calls its package, which may differ from its folder.
    pub(crate) package: Option<u32>,
    pub(crate) manifest: Option<Manifest>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Symbol {
    pub name: u32,
    pub kind: Kind,
    pub parent: u32,
    /// Where its name stands.
    pub name_line: u32,
    pub start: u32,
    pub end: u32,
    pub signature: u32,
    /// What it holds, returns or stands for.
    pub value: u32,
    pub bases: Vec<u32>,
    /// The types of its parameters, where a literal may be given for one.
    pub takes: Vec<u32>,
    pub parameters: Option<u8>,
    /// A hash of the types that a method takes and gives.
    pub shape: Option<u32>,
    /// An interface does not demand it.
    pub is_optional: bool,
    /// A method that is called by naming it.
    pub is_property: bool,
    /// A decorator may hand it to a framework.
    pub is_decorated: bool,
    pub is_test: bool,
    /// It is a test, or serves one.
    pub in_tests: bool,
}

/// An expression or a type, as far as it tells what a call means. Numbers are positions in the
/// file's lists.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Expr {
    Unknown,
    /// A local variable of which only the name is known.
    Untyped(u32),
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
    /// A label in a literal or a call, which names a field of the type `of`, or of one that the function `of` takes.
    Key {
        of: u32,
        name: u32,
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
    Symbol(u32),
}

pub(crate) const UNKNOWN: u32 = 0;
pub(crate) const FOREIGN: u32 = 1;
pub(crate) const DEFAULT: &str = "default";

/// A place where a name is used.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Site {
    /// The name under which what it means is sought.
    pub name: u32,
    pub callee: u32,
    pub from: u32,
    pub line: u32,
    pub arguments: Option<u8>,
    pub role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Role {
    Call,
    /// `f` in `f.apply()`, which is a call if `f` is a function.
    Invoked,
    /// `a` in `a.b`.
    Object,
    Use,
}

/// The router on which a route is declared, and the symbol that declares it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Route {
    pub symbol: u32,
    pub router: u32,
    pub from: u32,
}

/// Puts a prefix before the routes of `mounted`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mount {
    pub prefix: u32,
    pub mounted: u32,
    pub router: u32,
    pub from: u32,
    /// The router is made with this prefix, and may be mounted as well.
    pub is_own: bool,
}

impl Facts {
    pub(crate) fn name(&self, number: u32) -> &str {
        let start = number.checked_sub(1).map_or(0, |before| self.text_ends[before as usize]);
        self.texts.get(start as usize..self.text_ends[number as usize] as usize).unwrap_or_default()
    }

    pub(crate) fn add_text(&mut self, text: &str) -> u32 {
        self.texts.push_str(text);
        self.text_ends.push(self.texts.len() as u32);
        self.text_ends.len() as u32 - 1
    }

    /// The name in which an expression ends. A module that is used as a value means its default export.
    pub(crate) fn last_name(&self, expr: u32) -> Option<&str> {
        match self.exprs[expr as usize] {
            Expr::Name { name, .. } | Expr::Member { name, .. } | Expr::Key { name, .. } => {
                Some(self.name(name))
            }
            Expr::Generic { head, .. } => self.last_name(head),
            Expr::This(symbol) | Expr::Super(symbol) | Expr::Symbol(symbol) => {
                Some(self.name(self.symbols[symbol as usize].name))
            }
            Expr::Module(_) => Some(DEFAULT),
            _ => None,
        }
    }

    /// Each symbol that may stand for another or derive from it, with that other's name.
    pub(crate) fn followers(&self) -> impl Iterator<Item = (&str, u32)> {
        self.symbols.iter().zip(0..).flat_map(move |(symbol, number)| {
            let holds = symbol.kind.is_slot() || symbol.kind == Kind::Import;
            let others = symbol.bases.iter().copied().chain(holds.then_some(symbol.value));
            others.filter_map(move |other| Some((self.last_name(other)?, number)))
        })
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
