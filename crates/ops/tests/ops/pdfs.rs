//! The text of the PDFs in a vault.

use serde_json::json;

use crate::device::{Device, strings};
use crate::pdf_file::{drawing, saying};

fn is_cached(device: &Device, word: &str) -> bool {
    device.files(".cache").values().any(|bytes| String::from_utf8_lossy(bytes).contains(word))
}

#[test]
fn a_hit_in_a_pdf_gives_its_page_and_follows_the_file() {
    let pilot = saying(&["Tides", "", "## Page 9", "Dredge the channel", "Buoys"]);
    let device = Device::with(&[("Pilot.PDF", &pilot), ("a.md", "Nothing.\n")]);
    let hit =
        device.run("search", json!({"query": "dredging", "mode": "keyword"}))["hits"][0].clone();
    assert_eq!(
        json!([hit["ref"], hit["page"], hit["text"]]),
        json!(["Pilot.PDF#page=4", 4, "Dredge the channel"])
    );
    assert_eq!(device.run("show", json!({"refs": [hit["ref"]]}))["text"], "Dredge the channel");
    assert_eq!(device.refusal("show", json!({"refs": ["Pilot.PDF#page=9"]})), "not-found");
    assert_eq!(device.refs(json!({"query": "page"})), ["Pilot.PDF#page=3"]);

    for (file, mut bytes) in
        device.files(".cache").into_iter().filter(|(it, _)| it.contains("/pdf/"))
    {
        bytes.iter_mut().skip(20).take(1).for_each(|byte| *byte ^= 1);
        device.write(&file, bytes);
    }
    assert_eq!(device.find("dredge"), ["Pilot.PDF"]);
    device.write("vault/Pilot.PDF", saying(&["Sound the bar"]));
    assert_eq!(device.refs(json!({"query": "dredge bar"})), ["Pilot.PDF#page=1"]);
    assert!(!is_cached(&device, "Dredge"));
}

#[test]
fn a_pdf_that_gives_no_text_is_named_and_stops_nothing() {
    let torn = drawing(&["/Absent Do".into(), "BT /F1 9 Tf (Ferry times) Tj ET".into()]);
    let device = Device::with(&[
        ("broken.pdf", "%PDF-1.4 x"),
        ("scan.pdf", &saying(&[""])),
        ("torn.pdf", &torn),
    ]);
    std::fs::File::create(device.path("vault/huge.pdf")).unwrap().set_len(129 << 20).unwrap();
    let skipped = device.run("index", json!({"keyword": true}))["skipped"].clone();
    assert_eq!(strings(&skipped, "path"), ["broken.pdf", "huge.pdf", "scan.pdf", "torn.pdf"]);
    for (reason, word) in
        strings(&skipped, "reason").iter().zip(["cannot", "128 MiB", "OCR", "read: 1"])
    {
        assert!(reason.contains(word), "{reason}");
    }
    assert_eq!(device.refs(json!({"query": "ferry"})), ["torn.pdf#page=2"]);
    let none = device.run("search", json!({"query": "gulls", "mode": "keyword"}));
    assert!(none["notices"].to_string().contains("scan.pdf"), "{none}");
}

#[test]
fn a_forgotten_pdf_leaves_no_text_behind() {
    let device = Device::with_home_vault();
    device.write("vault/notes/offer.pdf", saying(&["The zzmerger is on Friday"]));
    assert_eq!(device.find("zzmerger"), ["notes/offer.pdf"]);
    assert!(is_cached(&device, "zzmerger"));
    device.run("forget", json!({"target": "notes/offer.pdf"}));
    assert!(!is_cached(&device, "zzmerger") && !device.path("vault/notes/offer.pdf").exists());
}

#[test]
fn a_private_pdf_reaches_no_other_project_and_no_hook_quotes_a_pdf() {
    let mut device = Device::with_home_vault();
    device.repo("mine", Some("git@example.com:me/mine.git"));
    device.run("privacy add", json!({"pattern": "example.com/zzclient/*"}));
    device.write("vault/private/offer.pdf", saying(&["The zzmerger is on Friday"]));
    device.write("vault/notes/pilot.pdf", saying(&["Dredge the northern channel yearly"]));
    device.write("vault/notes/pilot.md", "Dredge the northern channel in spring.\n");
    assert_eq!(device.find("zzmerger"), ["private/offer.pdf"]);

    device.environment.folder = device.path("mine");
    assert_eq!(device.refs(json!({"query": "zzmerger", "scope": "all"})), [""; 0]);
    assert!(device.attempt("show", json!({"refs": ["private/offer.pdf"]})).is_err());
    let prompt = json!({"prompt": "when do we dredge the northern channel?"});
    let told = device.hook_with("UserPromptSubmit", "one", "mine", prompt);
    assert!(told.contains("in spring") && !told.contains("yearly"), "{told}");
}
