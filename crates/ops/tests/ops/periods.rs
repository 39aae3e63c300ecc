//! `--since` and `--until` judge a session by its turns.

use serde_json::json;

use crate::archive::{agent, user};
use crate::device::Device;

#[test]
fn a_session_is_found_by_its_turns_within_the_period_and_by_no_others() {
    let device = Device::with_home_vault();
    let said = [
        (2, user("Mend the winch and the davit.")),
        (2, agent("The winch is mended.")),
        (9, user("Oil it.")),
        (9, agent("## Result\n\nThe winch is oiled.")),
    ];
    let records = said.map(|(day, mut record)| {
        record["timestamp"] = format!("2026-03-{day:02}T12:00:00Z").into();
        record
    });
    device.transcribe("long", "vault", &records);
    device.import();
    let find = |query: &str, bound: &str, day: &str| json!({"query": query, "scope": "sessions", "mode": "keyword", bound: day});
    assert_eq!(device.refs(find("winch", "since", "2026-03-05")), ["session:long#turn=2"]);
    assert_eq!(device.refs(find("", "since", "2026-03-05")), ["session:long#turn=2"]);
    assert_eq!(device.refs(find("winch", "until", "2026-03-05")), ["session:long#turn=1"]);
    for (query, bound, day) in [
        ("davit", "since", "2026-03-05"),
        ("oiled", "until", "2026-03-05"),
        ("winch", "since", "2026-03-12"),
    ] {
        assert_eq!(device.refs(find(query, bound, day)), [""; 0], "{query}");
    }
    let date = device.run("search", find("oiled", "since", "2026-03-05"))["hits"][0]["date"].take();
    assert!(date.as_str().unwrap() >= "2026-03-08", "{date}");
}
