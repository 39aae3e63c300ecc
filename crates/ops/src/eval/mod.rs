//! `eval`: measures how well search finds, and whether memory helps.

mod effect;
mod memory;
mod probe;
mod recall;
mod report;
mod sets;
mod stage;

pub(crate) use memory::Memory;
pub(crate) use recall::Recall;
