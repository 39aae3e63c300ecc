//! Help: the daily commands first, and every command one step away.

use crate::home::{Home, succeeded};

fn run(arguments: &[&str]) -> String {
    succeeded(Home::new().rutter(arguments).output().unwrap())
}

#[test]
fn help_lists_only_the_daily_commands_and_the_way_to_the_rest() {
    let help = run(&["--help"]);
    let rows = help.lines().take_while(|line| *line != "Options:");
    let names: Vec<_> = rows.filter_map(|row| row.strip_prefix("  ")?.split(' ').next()).collect();
    assert_eq!(
        names.join(" "),
        "setup search show handover ui remember inbox accept next check sync"
    );
    assert!(help.contains("--vault") && help.contains("rutter help --all"), "{help}");
    assert!(help.lines().all(|line| line.chars().count() <= 100), "{help}");
    assert!(run(&[]).contains("You have no vault yet"));
    assert_eq!(run(&["help", "note", "new"]), run(&["note", "new", "--help"]));
    assert_eq!(run(&["help", "rethink"]), run(&["rethink", "--help"]));
}

#[test]
fn the_full_list_the_manual_and_completions_cover_every_command() {
    let (all, manual, bash) =
        (run(&["help", "--all"]), run(&["man"]), run(&["completions", "bash"]));
    let others = ["hook", "mcp", "tour", "ui", "completions", "man"];
    for name in rutter_ops::operations().map(|operation| operation.name).chain(others) {
        let (first, inner) = name.split_once(' ').unwrap_or((name, ""));
        let below = all.split_once(&format!("\n  {first} ")).expect(name).1.lines().skip(1);
        let mut words =
            below.take_while(|row| row.starts_with("   ")).flat_map(str::split_whitespace);
        assert!(inner.is_empty() || words.any(|word| word == inner), "{name}");
        assert!(manual.contains(&format!(".SS {name}\n")), "{name}");
        assert!(
            bash.contains(&format!("{first},{inner})"))
                || bash.contains(&format!("rutter,{name})")),
            "{name}"
        );
    }
    for name in ["check", "next", "consolidate", "rethink", "evolve"] {
        assert!(all.contains(&format!("`{name}`")), "{name}");
    }
    assert!(all.lines().all(|line| line.chars().count() <= 100), "{all}");
}
