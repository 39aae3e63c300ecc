//! The few files with which a team's vault starts. Every colleague reviews them, and gets them with the code.

use rutter_core::plan::Plan;

/// What `--preset` calls this layout.
pub(super) const PRESET: &str = "engineers";

const FILES: [(&str, &str); 4] = [
    ("rutter.toml", include_str!("team/rutter.toml")),
    ("AGENTS.md", include_str!("team/rules.md")),
    ("ops/templates/decision.md", include_str!("team/decision.md")),
    (".gitignore", "/private/\n"),
];

pub(super) fn lay_out(plan: &mut Plan) {
    FILES.into_iter().for_each(|(file, text)| plan.create(file, text));
}
