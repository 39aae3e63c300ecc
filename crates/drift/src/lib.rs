//! Finds the paths, symbols, commands and flags that a text names and that the code has lost. A name
//! counts only if git's history shows its removal, and it stands nowhere in the checkout. This crate
//! never knows whose a text is, or who may read it.

mod cache;
mod commands;
mod definitions;
mod files;
mod history;
mod marks;
mod mentions;
mod name;
mod past;
mod patch;
mod present;
mod survey;

pub use marks::Marks;
pub use name::Kind;
pub use survey::{Checkout, Gone, Report, Text};
