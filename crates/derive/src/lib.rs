//! From a user's answers to the design and the files of a vault. This crate never uses a disk, a
//! clock or a model, so the same answers give the same bytes.

mod answers;
mod assign;
mod constraint;
mod design;
mod dimension;
mod files;
mod house_rules;
pub mod interview;
mod layout;
pub mod library;
pub mod merge;
mod preset;
mod score;
mod settings;
mod signal;
mod words;

pub use answers::{Answers, Domain, Feature, Measurement, Origin};
pub use assign::keys;
pub use design::{Design, derive};
pub use dimension::Dimension;
pub use files::{File, HUB, MAIN_TEMPLATE, SETTINGS};
pub use preset::Preset;
pub use score::{Basis, Position};
pub use settings::Setting;
pub use signal::{Heard, Signal, Strength};
pub use words::Word;

/// Why no vault can be derived from some answers.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The answers cannot be read.
    #[error("{reason}")]
    Invalid { reason: String, remedy: String },
    /// They break a hard constraint, or two of their names collide.
    #[error("{reason}")]
    Refused { reason: String, remedy: String },
}

impl Error {
    fn invalid(reason: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Invalid { reason: reason.into(), remedy: remedy.into() }
    }

    /// For a value that is not among `choices`.
    fn not_among<'a>(reason: String, choices: impl IntoIterator<Item = &'a str>) -> Self {
        Self::invalid(reason, format!("give one of {}", Vec::from_iter(choices).join(", ")))
    }

    fn refused(reason: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Refused { reason: reason.into(), remedy: remedy.into() }
    }
}

/// How a variant without fields is spelt in the answers.
fn name_of(variant: &impl serde::Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().to_owned()
}

fn named<T: serde::de::DeserializeOwned>(name: &str) -> Option<T> {
    serde_json::from_value(name.into()).ok()
}
