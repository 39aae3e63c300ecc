//! Answers questions about two graphs: that of a repository's code, and that of a vault's notes.
//! It never calls a language model, and never changes code.

mod code;
mod graph;

use rutter_context::Operation;

/// The commands of this crate.
pub static OPERATIONS: &[Operation] = &[
    Operation::of::<code::Explore>(),
    Operation::of::<code::Why>(),
    Operation::of::<code::Callers>(),
    Operation::of::<code::Callees>(),
    Operation::of::<code::Implementations>(),
    Operation::of::<code::Routes>(),
    Operation::of::<code::CallPath>(),
    Operation::of::<code::Impact>(),
    Operation::of::<code::Affected>(),
    Operation::of::<code::Review>(),
    Operation::of::<code::Symbols>(),
    Operation::of::<code::Outline>(),
    Operation::of::<code::Index>(),
    Operation::of::<graph::Backlinks>(),
    Operation::of::<graph::Neighbours>(),
    Operation::of::<graph::Route>(),
    Operation::of::<graph::Suggest>(),
    Operation::of::<graph::Mentions>(),
    Operation::of::<graph::Communities>(),
    Operation::of::<graph::Hubs>(),
    Operation::of::<graph::Bridges>(),
    Operation::of::<graph::Orphans>(),
    Operation::of::<graph::Triangles>(),
    Operation::of::<graph::Report>(),
    Operation::of::<graph::Export>(),
];
