//! Reading a vault's and a device's settings.

use rutter_vault::device::{Config, ConfigEditor};
use rutter_vault::settings::{Privacy, Role, Settings};
use rutter_vault::{Error, Vault};

use crate::{folder, open};

#[test]
fn roles_follow_the_settings_inside_private_too() {
    let vault =
        open(&folder(&[("rutter.toml", "[roles]\nnotes = \".\"\nsources = \"raw/clips/\"")]));
    let roles =
        ["raw/clips/a.md", "private/raw/clips/a.md", "raw/a.md"].map(|path| vault.role_of(path));
    assert_eq!(roles, [Some(Role::Sources), Some(Role::Sources), Some(Role::Notes)]);
    assert_eq!(open(&folder(&[])).role_of("sources/a.md"), None);
}

#[test]
fn settings_that_are_newer_broken_or_reach_outside_are_refused() {
    let refusal =
        |text| Vault::open(&folder(&[("rutter.toml", text)]).path().join("vault")).unwrap_err();
    assert!(matches!(refusal("format = 2\nroles = 7"), Error::NewerFormat { found: 2, .. }));
    for text in [
        "[roles]\nops = \"../up\"",
        "[roles]\nops = \"/etc\"",
        "[privacy]\nprivate_remote = []",
        "format =",
    ] {
        assert!(matches!(refusal(text), Error::Invalid { .. }), "{text}");
        assert!(Settings::validate(text).is_err(), "{text}");
    }
}

#[test]
fn private_patterns_ignore_spelling_and_fail_closed() {
    let covers = |pattern: &str| {
        Privacy { private_remotes: vec![pattern.into()] }
            .compile()
            .covers(&["example.com/acme/group/api".into()])
    };
    assert!(
        [
            "example.com/acme/*",
            "git@Example.com:acme/*",
            "https://example.com/acme",
            "*/acme/*",
            "example.com/ac?e",
            &Privacy::hashed("https://Example.com/acme/*").unwrap(),
            "sha256:cut:0123",
            "[broken"
        ]
        .into_iter()
        .all(covers)
    );
    assert!(!covers("example.com/other/*") && !covers("example.com/ac"));
    assert!(!covers(&Privacy::hashed("example.com/ac").unwrap()));
}

#[test]
fn private_patterns_in_the_wrong_place_are_refused() {
    for text in [
        "private_remotes = ['a']",
        "[Privacy]\nprivate-remotes = ['a']",
        "[privacy]\nremotes = ['a']",
    ] {
        let scratch = folder(&[("rutter.toml", text)]);
        assert!(rutter_vault::Vault::open(&scratch.path().join("vault")).is_err(), "{text}");
    }
}

#[test]
fn editing_the_device_config_keeps_comments_and_tells_namesakes_apart() {
    let scratch = folder(&[("config.toml", "# mine\nmachine = \"laptop\"\n")]);
    let file = scratch.path().join("vault/config.toml");
    for root in ["/one/kb", "/two/kb", "/one/kb"] {
        let mut editor = ConfigEditor::open(&file).unwrap();
        editor.register(root.as_ref()).unwrap();
        editor.save().unwrap();
    }
    assert!(std::fs::read_to_string(&file).unwrap().starts_with("# mine\nmachine = \"laptop\"\n"));
    assert_eq!(Config::load(&file).unwrap().vaults.keys().collect::<Vec<_>>(), ["kb", "kb-2"]);
}
