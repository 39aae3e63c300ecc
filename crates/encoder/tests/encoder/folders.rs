//! Model folders: names, ids, variants of the format, and damage.

use std::fs;

use rutter_encoder::{Embedder, Error, Store};
use serde_json::json;
use tempfile::TempDir;

use crate::fixtures::{Files, WEIGHTS, assert_close, local};

#[test]
fn names_cannot_leave_the_store() {
    let store = Store::new("unused");
    for name in ["", "a", "a/", "../a", "a/..", "a/b/c", "a/.b", "a\\b/c", "c:a/b", "a/b?c", "a/é"]
    {
        assert!(matches!(store.find(name), Err(Error::Name(_))), "{name}");
    }
    assert!(store.find("some-one/model_v1.5").unwrap().is_none());
}

#[test]
fn a_local_folder_must_be_complete() {
    let folder = Files::tiny().save();
    let tokenizer = folder.path().join("tokenizer.json");
    fs::remove_file(&tokenizer).unwrap();
    assert!(matches!(local(folder.path()), Err(Error::Missing(path)) if path == tokenizer));
}

#[test]
fn the_id_of_a_copied_model_follows_its_weights_but_not_their_padding() {
    let id = |files: Files| {
        let store = TempDir::new().unwrap();
        files.write(&store.path().join("owner/Tiny.v1"));
        Store::new(store.path()).find("owner/Tiny.v1").unwrap().unwrap().id().to_owned()
    };
    let original = id(Files::tiny());
    assert!(original.starts_with("tiny-v1-"), "{original}");
    assert_eq!(id(Files::tiny_with("", 2)), original);
    assert_ne!(id(Files::tiny().edit(WEIGHTS, |bytes| *bytes.last_mut().unwrap() ^= 1)), original);
}

#[test]
fn prefixed_and_misaligned_tensors_work_and_are_left_alone() {
    let files = Files::tiny_with("bert.", 2);
    let folder = files.save();
    let embedder = Embedder::open(&local(folder.path()).unwrap()).unwrap();
    assert_eq!(embedder.embed_query("cat").unwrap(), Files::tiny().embed("cat").unwrap());
    assert!(fs::read(folder.path().join(WEIGHTS)).unwrap() == files.0[WEIGHTS]);
}

#[test]
fn prefixes_come_from_prompts_or_from_an_e5_name() {
    let prompts = json!({"prompts": {"query": "find: ", "document": "keep: "}});
    let prompted = Files::tiny().with("config_sentence_transformers.json", prompts);
    let cases = [
        ("any", prompted, "find: cat", "keep: cat"),
        ("e5-tiny", Files::tiny(), "query: cat", "passage: cat"),
    ];
    for (name, files, query, passage) in cases {
        let parent = TempDir::new().unwrap();
        let folder = parent.path().join(name);
        files.write(&folder);
        let embedder = Embedder::open(&local(&folder).unwrap()).unwrap();
        let plain = |text| Files::tiny().embed(text).unwrap();
        assert_close(&embedder.embed_query("cat").unwrap(), &plain(query), 1e-6);
        assert_close(&embedder.embed_passages(&["cat"]).unwrap()[0], &plain(passage), 1e-6);
    }
}

#[test]
fn an_unsupported_model_is_told_why() {
    let tiny = Files::tiny;
    let to_integers = |bytes: &mut Vec<u8>| {
        let at = bytes.windows(3).position(|window| window == b"F32").unwrap();
        bytes[at..at + 3].copy_from_slice(b"I32");
    };
    let cases = [
        (tiny().with("config.json", json!({"model_type": "xlnet"})), "xlnet"),
        (tiny().edit_json("config.json", |c| c["num_hidden_layers"] = json!(2)), "layer.1"),
        (tiny().edit(WEIGHTS, to_integers), "I32"),
        (tiny().with("1_Pooling/config.json", json!({"pooling_mode_max_tokens": true})), "max"),
        (tiny().with("modules.json", json!([{"type": "models.Dense"}])), "Dense"),
        (tiny().with("sentence_bert_config.json", json!({"max_seq_length": 2})), "no room"),
    ];
    for (files, cause) in cases {
        let error = files.embed("cat").unwrap_err();
        assert!(matches!(error, Error::Unsupported { .. }), "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_damaged_model_names_the_folder_to_delete() {
    let tiny = Files::tiny;
    let cases = [
        tiny().edit(WEIGHTS, Vec::clear),
        tiny().edit(WEIGHTS, |bytes| bytes.truncate(100)),
        tiny().edit(WEIGHTS, |bytes| bytes.truncate(bytes.len() - 1)),
        tiny().edit(WEIGHTS, |bytes| bytes[..8].fill(0xff)),
        tiny().edit(WEIGHTS, |bytes| bytes[8..40].fill(0)),
        tiny().edit(WEIGHTS, |bytes| bytes[10_000..].fill(0xff)),
        tiny().edit(WEIGHTS, |bytes| bytes[10_000..].fill(0)),
        tiny().edit("tokenizer.json", |bytes| bytes.truncate(5000)),
        tiny().edit_json("tokenizer.json", |t| t["model"]["vocab"]["cat"] = json!(99_999)),
        tiny().edit("config.json", Vec::clear),
        tiny().edit_json("config.json", |c| c["num_attention_heads"] = json!(0)),
        tiny().edit_json("config.json", |c| c["hidden_size"] = json!(8)),
    ];
    for files in cases {
        let folder = files.save();
        let opened = Embedder::open(&local(folder.path()).unwrap());
        let error = opened.and_then(|embedder| embedder.embed_query("cat")).unwrap_err();
        let advice = format!("delete {}", folder.path().display());
        assert!(error.to_string().contains(&advice), "{error}");
    }
}
