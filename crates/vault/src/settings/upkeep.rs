//! The one table of thresholds, and how far a source is worked through.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// `[thresholds]`: the limits at which `check`, `next` and the other upkeep commands speak up.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Thresholds {
    pub shortest_description: usize,
    pub smallest_map: usize,
    pub largest_map: usize,
    /// From this many on, each of these four calls for attention.
    pub inbox_items: usize,
    pub open_orders: usize,
    pub observations: usize,
    pub unconsolidated_sessions: usize,
    pub inbox_days: i32,
    /// A task that falls due within this many days is a reminder.
    pub reminder_days: i32,
    /// A note that nothing has used for this long may be archived.
    pub stale_days: i32,
    /// How often a failure or an observation must recur to be a pattern.
    pub recurrences: usize,
    /// 0 turns mining off.
    pub mined_per_day: usize,
    pub mined_waiting: usize,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            shortest_description: 30,
            smallest_map: 5,
            largest_map: 50,
            inbox_items: 5,
            open_orders: 10,
            observations: 10,
            unconsolidated_sessions: 5,
            inbox_days: 7,
            reminder_days: 1,
            stale_days: 365,
            recurrences: 3,
            mined_per_day: 5,
            mined_waiting: 10,
        }
    }
}

/// `[work]`: how sources are turned into notes.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Work {
    pub depth: Depth,
    pub chaining: Chaining,
}

/// How thoroughly a source is worked through.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Depth {
    Quick,
    #[default]
    Standard,
    Deep,
}

/// Whether `work run` goes on to the orders that its results open.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Chaining {
    Manual,
    #[default]
    Automatic,
}
