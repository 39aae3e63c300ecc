//! The real default models, and a tiny made-up one for tests that change or damage files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use rutter_encoder::{DEFAULT_EMBEDDER, Embedder, Error, Model, Store};
use serde_json::{Map, Value, json};
use tempfile::TempDir;

pub const WEIGHTS: &str = "model.safetensors";

pub static EMBEDDER: LazyLock<Embedder> =
    LazyLock::new(|| Embedder::open(&real(DEFAULT_EMBEDDER)).unwrap());

pub fn real(name: &str) -> Model {
    let fallback = || Path::new(env!("CARGO_TARGET_TMPDIR")).join("models");
    let folder = env::var_os("RUTTER_MODELS").map_or_else(fallback, PathBuf::from);
    Store::new(folder).fetch(name, &|_, _| {}).unwrap()
}

pub fn local(folder: &Path) -> Result<Model, Error> {
    Ok(Store::new(folder.join("store")).find(folder.to_str().unwrap())?.unwrap())
}

/// Compares as many leading components as `expected` has.
#[track_caller]
pub fn assert_close(found: &[f32], expected: &[f32], tolerance: f32) {
    let found = &found[..expected.len()];
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(close, "found {found:?}, expected {expected:?}");
}

/// A model's files, by name.
#[derive(Clone)]
pub struct Files(pub BTreeMap<&'static str, Vec<u8>>);

impl Files {
    /// The files that a real model cannot do without.
    pub fn of(model: &Model) -> Self {
        let read = |name| (name, fs::read(model.folder().join(name)).unwrap());
        Self(["config.json", "tokenizer.json", WEIGHTS].map(read).into())
    }

    /// One layer of arbitrary weights, in sizes that fill no SIMD vector, with BERT's tokenizer.
    pub fn tiny() -> Self {
        Self::tiny_with("", 0)
    }

    /// The tiny model with `prefix` on its tensor names, and its data `shift` bytes out of line.
    pub fn tiny_with(prefix: &str, shift: usize) -> Self {
        let config = json!({
            "model_type": "bert", "hidden_size": 6, "intermediate_size": 10,
            "num_hidden_layers": 1, "num_attention_heads": 2, "max_position_embeddings": 32,
            "vocab_size": 30522, "type_vocab_size": 2,
        });
        let tokenizer = fs::read(real(DEFAULT_EMBEDDER).folder().join("tokenizer.json")).unwrap();
        let files = [("tokenizer.json", tokenizer), (WEIGHTS, tiny_weights(prefix, shift))];
        Self(files.into()).with("config.json", config)
    }

    pub fn with(mut self, name: &'static str, json: Value) -> Self {
        self.0.insert(name, json.to_string().into());
        self
    }

    pub fn edit(mut self, name: &str, change: impl FnOnce(&mut Vec<u8>)) -> Self {
        change(self.0.get_mut(name).unwrap());
        self
    }

    pub fn edit_json(self, name: &'static str, change: impl FnOnce(&mut Value)) -> Self {
        let mut json = serde_json::from_slice(&self.0[name]).unwrap();
        change(&mut json);
        self.with(name, json)
    }

    pub fn write(&self, folder: &Path) {
        for (name, bytes) in &self.0 {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, bytes).unwrap();
        }
    }

    pub fn save(&self) -> TempDir {
        let folder = TempDir::new().unwrap();
        self.write(folder.path());
        folder
    }

    pub fn embed(&self, query: &str) -> Result<Vec<f32>, Error> {
        let folder = self.save();
        Embedder::open(&local(folder.path())?)?.embed_query(query)
    }
}

fn tiny_weights(prefix: &str, shift: usize) -> Vec<u8> {
    let (mut header, mut data) = (Map::new(), Vec::new());
    let mut tensor = |name: String, shape: &[usize]| {
        let start = data.len();
        for _ in 0..shape.iter().product() {
            data.extend((data.len() as f32).sin().to_le_bytes());
        }
        let entry = json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]});
        header.insert(format!("{prefix}{name}"), entry);
    };
    for (name, rows) in [("word", 30522), ("position", 32), ("token_type", 2)] {
        tensor(format!("embeddings.{name}_embeddings.weight"), &[rows, 6]);
    }
    let modules: [(&str, &[usize]); 9] = [
        ("embeddings.LayerNorm", &[6]),
        ("encoder.layer.0.attention.self.query", &[6, 6]),
        ("encoder.layer.0.attention.self.key", &[6, 6]),
        ("encoder.layer.0.attention.self.value", &[6, 6]),
        ("encoder.layer.0.attention.output.dense", &[6, 6]),
        ("encoder.layer.0.attention.output.LayerNorm", &[6]),
        ("encoder.layer.0.intermediate.dense", &[10, 6]),
        ("encoder.layer.0.output.dense", &[6, 10]),
        ("encoder.layer.0.output.LayerNorm", &[6]),
    ];
    for (name, shape) in modules {
        tensor(format!("{name}.weight"), shape);
        tensor(format!("{name}.bias"), &shape[..1]);
    }
    let mut header = serde_json::to_vec(&header).unwrap();
    header.resize(header.len().next_multiple_of(8) + shift, b' ');
    [&(header.len() as u64).to_le_bytes()[..], &header, &data].concat()
}
