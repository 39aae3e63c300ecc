//! A model behind an OpenAI-compatible `/embeddings` endpoint.

use std::fmt;
use std::net::IpAddr;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::json;
use ureq::Agent;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

use crate::Error;

/// The most that Hugging Face's server takes by default; others take more.
const BATCH: usize = 32;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
/// Someone waits for a query, but a local server may first have to load its model.
const QUERY_TIMEOUT: Duration = Duration::from_secs(15);
const BATCH_TIMEOUT: Duration = Duration::from_secs(120);
const REPLY_BYTES: u64 = 32 << 20;

/// Where to ask for vectors, and for which model's.
#[derive(Clone)]
pub struct Endpoint {
    pub(crate) url: String,
    pub(crate) model: String,
    key: Option<String>,
    agent: Agent,
}

#[derive(Deserialize)]
struct Reply {
    data: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    index: Option<usize>,
    embedding: Numbers,
}

/// Some servers send floats, whatever they are asked for.
#[derive(Deserialize)]
#[serde(untagged)]
enum Numbers {
    Base64(String),
    Floats(Vec<f32>),
}

impl Endpoint {
    /// `url` is the base, such as `http://localhost:11434/v1`. This makes no request.
    pub fn new(url: &str, model: &str, key: Option<String>) -> Self {
        let base = url.trim_end_matches('/').trim_end_matches("/embeddings");
        let url = format!("{base}/embeddings");
        // Text goes to this address and no other: not after a redirect, nor to loopback by a proxy.
        let config = Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .max_redirects(0)
            .http_status_as_error(false);
        let agent = if is_loopback(&url) { config.proxy(None) } else { config }.build().into();
        Self { url, model: model.to_owned(), key, agent }
    }

    /// Whether text that is sent to it stays on this machine.
    pub fn is_on_loopback(&self) -> bool {
        is_loopback(&self.url)
    }

    pub(crate) fn embed_query(&self, text: &str) -> Result<Vec<f32>, Error> {
        Ok(self.embed(&[text], QUERY_TIMEOUT)?.concat())
    }

    pub(crate) fn embed_passages(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
        let batches = texts.chunks(BATCH).map(|batch| self.embed(batch, BATCH_TIMEOUT));
        let vectors = batches.collect::<Result<Vec<_>, _>>()?.concat();
        if vectors.iter().any(|vector| vector.len() != vectors[0].len()) {
            return Err(self.failure("its vectors differ in length"));
        }
        Ok(vectors)
    }

    fn embed(&self, texts: &[&str], time: Duration) -> Result<Vec<Vec<f32>>, Error> {
        // OpenAI refuses an empty text.
        let input: Vec<_> =
            texts.iter().map(|&text| if text.is_empty() { " " } else { text }).collect();
        let body = json!({"model": self.model, "input": input, "encoding_format": "base64"});
        let mut request = self.agent.post(&self.url).config().timeout_global(Some(time)).build();
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let sent = request.content_type("application/json").send(body.to_string());
        let mut response = sent.map_err(|error| self.failure(error))?;
        let reply = response.body_mut().with_config().limit(REPLY_BYTES).read_to_string();
        let reply = reply.map_err(|error| self.failure(error))?;
        if !response.status().is_success() {
            return Err(self.failure(format!("it answered {}: {reply}", response.status())));
        }
        vectors_in(&reply, texts.len()).map_err(|reason| self.failure(reason))
    }

    /// A server's complaint may be a page long, and may quote the key.
    fn failure(&self, reason: impl ToString) -> Error {
        let reason = self.key.iter().fold(reason.to_string(), |text, key| text.replace(key, "…"));
        let reason = reason.chars().map(|c| if c.is_control() { ' ' } else { c }).take(240);
        Error::Endpoint { url: self.url.clone(), reason: reason.collect() }
    }
}

/// Leaves out the key.
impl fmt::Debug for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} at {}", self.model, self.url)
    }
}

fn is_loopback(url: &str) -> bool {
    let Ok(uri) = url.parse::<Uri>() else { return false };
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

/// Unit vectors, in the order of the texts.
fn vectors_in(reply: &str, count: usize) -> Result<Vec<Vec<f32>>, String> {
    let Reply { mut data } = serde_json::from_str(reply)
        .map_err(|error| format!("its answer is no list of embeddings ({error})"))?;
    data.sort_by_key(|item| item.index);
    let in_place = |(place, item): (usize, &Item)| item.index.is_none_or(|index| index == place);
    if data.len() != count || !data.iter().enumerate().all(in_place) {
        return Err(format!("it did not give one vector for each of {count} texts"));
    }
    let vectors = data.into_iter().map(|item| item.embedding.into_unit_vector());
    vectors.collect::<Option<_>>().ok_or_else(|| "it gave a vector that is not one".to_owned())
}

impl Numbers {
    fn into_unit_vector(self) -> Option<Vec<f32>> {
        let vector = match self {
            Self::Floats(floats) => floats,
            Self::Base64(text) => {
                let bytes = BASE64_STANDARD.decode(text).ok()?;
                let (floats, []) = bytes.as_chunks() else { return None };
                floats.iter().copied().map(f32::from_le_bytes).collect()
            }
        };
        crate::embedder::unit_length(vector)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machines_own_addresses_are_loopback() {
        for host in ["localhost:1", "LOCALHOST", "127.0.0.1:80", "127.9.9.9", "[::1]:8"] {
            assert!(is_loopback(&format!("http://{host}/v1")), "{host}");
        }
        for host in
            ["example.com", "localhost.example.com", "localhost@example.com", "192.0.2.1", ""]
        {
            assert!(!is_loopback(&format!("http://{host}/v1")), "{host}");
        }
    }

    #[test]
    fn vectors_are_ordered_and_scaled_whichever_way_they_come() {
        let packed = BASE64_STANDARD.encode([0f32, 2.0].map(f32::to_le_bytes).concat());
        let reply =
            json!({"data": [{"index": 1, "embedding": [3, 4]}, {"index": 0, "embedding": packed}]});
        assert_eq!(vectors_in(&reply.to_string(), 2).unwrap(), [[0.0, 1.0], [0.6, 0.8]]);
    }

    #[test]
    fn an_answer_that_cannot_be_trusted_is_refused() {
        let one = |embedding| json!([{"embedding": embedding}]);
        let lists = [json!([]), json!([{"index": 1, "embedding": [1]}]), json!("none")];
        for data in
            [json!([]), json!([0, 0]), json!("AAA="), json!("?")].map(one).iter().chain(&lists)
        {
            assert!(vectors_in(&json!({"data": data}).to_string(), 1).is_err(), "{data}");
        }
    }
}
