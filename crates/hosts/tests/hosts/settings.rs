use rutter_hosts::{HookCommand, Host};
use serde_json::Value;

const THEIRS: &str = "\u{feff}{\r\n\t\"model\": \"opus\",\r\n\t\"hooks\": {\r\n\t\t\"SessionStart\": [\r\n\t\t\t{\"hooks\": [{\"type\": \"command\", \"command\": \"echo rutter hook\"}]}\r\n\t\t]\r\n\t}\r\n}\r\n";

fn connect(settings: &str, program: &str) -> String {
    Host::Claude.connect(settings, &HookCommand { program: program.into(), vault: None }).unwrap()
}

fn start_commands(settings: &str) -> Vec<String> {
    let settings: Value = serde_json::from_str(settings.trim_start_matches('\u{feff}')).unwrap();
    let groups = settings["hooks"]["SessionStart"].as_array().unwrap();
    groups.iter().map(|group| group["hooks"][0]["command"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn connecting_merges_once_and_disconnecting_restores_every_byte() {
    let connected = connect(THEIRS, "/opt/My Tools/rutter");
    assert_eq!(
        start_commands(&connected),
        ["echo rutter hook", "'/opt/My Tools/rutter' hook --host claude || true"]
    );
    assert_eq!(connect(&connected, "/opt/My Tools/rutter"), connected);
    assert_eq!(Host::Claude.disconnect(&connected).unwrap(), THEIRS);
}

#[test]
fn a_moved_program_replaces_its_old_hooks() {
    assert_eq!(
        start_commands(&connect(&connect("", "/old/rutter"), "/new/rutter")),
        ["/new/rutter hook --host claude || true"]
    );
}

#[test]
fn settings_that_cannot_be_read_are_refused() {
    let command = HookCommand { program: "rutter".into(), vault: None };
    for settings in ["{\"a\": 1,}", "[]", "{\"hooks\": []}", "{\"hooks\": {\"SessionStart\": 3}}"] {
        assert!(Host::Claude.connect(settings, &command).is_err(), "{settings}");
    }
}
