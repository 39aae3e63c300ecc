//! The exact revision and contents of the tested models.

use crate::model::{CONFIG, MODULES, POOLING, PROMPTS, SENTENCE_CONFIG, TOKENIZER, WEIGHTS};
use crate::{DEFAULT_EMBEDDER, DEFAULT_RERANKER, MULTILINGUAL_EMBEDDER};

/// A model's commit on the hub, and the name, size in bytes and SHA-256 of each file.
pub struct Pin {
    pub revision: &'static str,
    pub files: &'static [(&'static str, u64, &'static str)],
}

pub fn of(model: &str) -> Option<Pin> {
    // The hub ignores case, as do some file systems, so another spelling must not evade the pin.
    let pins = [
        (DEFAULT_EMBEDDER, EMBEDDER),
        (DEFAULT_RERANKER, RERANKER),
        (MULTILINGUAL_EMBEDDER, MULTILINGUAL),
    ];
    pins.into_iter().find_map(|(name, pin)| name.eq_ignore_ascii_case(model).then_some(pin))
}

const EMBEDDER: Pin = Pin {
    revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    files: &[
        (CONFIG, 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"),
        (MODULES, 349, "84e40c8e006c9b1d6c122e02cba9b02458120b5fb0c87b746c41e0207cf642cf"),
        (POOLING, 190, "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23"),
        (PROMPTS, 116, "061ca9d39661d6c6d6de5ba27f79a1cd5770ea247f8d46412a68a498dc5ac9f3"),
        (SENTENCE_CONFIG, 53, "fc1993fde0a95c24ec6c022539d41cf6e2f7c9721e5415d6fb6897472a9cd4b7"),
        (TOKENIZER, 466_247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
        (WEIGHTS, 90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
    ],
};

const MULTILINGUAL: Pin = Pin {
    revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    files: &[
        (CONFIG, 645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"),
        (MODULES, 229, "8f4b264b80206c830bebbdcae377e137925650a433b689343a63bdc9b3145460"),
        (POOLING, 190, "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23"),
        (PROMPTS, 122, "b8c64b5cece00d8424b4896ea75b512b6008576088497609dfeb6bd63e6d36b8"),
        (SENTENCE_CONFIG, 53, "70f4448f31320443fe3557cacea5abf2dcc4915dda8c80646bec9f3bb0aa5a1f"),
        (TOKENIZER, 9_081_518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
        (WEIGHTS, 470_641_600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
    ],
};

const RERANKER: Pin = Pin {
    revision: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    files: &[
        (CONFIG, 794, "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc"),
        (TOKENIZER, 711_396, "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"),
        (WEIGHTS, 90_870_598, "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"),
    ],
};
