//! `eval`: measures whether search finds what it should, and whether memory changes what agents do.

mod effect;
mod memory;
mod probe;
mod report;
mod stage;

pub(crate) use memory::Memory;
