//! Embedding through an endpoint, against a mock on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::device::Device;

const KEY: &str = "made-up-key";

struct Server {
    url: String,
    /// Each request's head and body.
    requests: Arc<Mutex<String>>,
}

impl Server {
    /// Its model knows only that puppies are dogs. It refuses any key but [`KEY`].
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let server = Self { url, requests: Arc::default() };
        let requests = server.requests.clone();
        std::thread::spawn(move || {
            listener.incoming().flatten().for_each(|stream| serve(stream, &requests))
        });
        server
    }

    fn take_requests(&self) -> String {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

fn serve(mut stream: TcpStream, requests: &Mutex<String>) {
    let mut reader = BufReader::new(&stream);
    let head: Vec<_> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let header = |name| {
        head.iter()
            .find_map(|line| Some(line.to_lowercase().strip_prefix(name)?.to_owned()))
            .unwrap()
    };
    let body = reader.take(header("content-length: ").parse().unwrap());
    let body: Value = serde_json::from_reader(body).unwrap();
    requests.lock().unwrap().push_str(&format!("{} {body}\n", head[0]));
    let embed = |text: &Value| {
        let is_canine = ["dog", "puppy"].iter().any(|word| text.to_string().contains(word));
        // The second is [0.0, 1.0] in base64.
        json!({"embedding": if is_canine { json!([1, 0]) } else { json!("AAAAAAAAgD8=") }})
    };
    let (status, reply) = match header("authorization: bearer ") {
        key if key == KEY => (
            200,
            json!({"data": body["input"].as_array().unwrap().iter().map(embed).collect::<Vec<_>>()}),
        ),
        key => (401, json!({"error": format!("{key} is no key of ours")})),
    };
    let length = reply.to_string().len();
    write!(
        stream,
        "HTTP/1.1 {status} X\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{reply}"
    )
    .unwrap();
}

fn device() -> Device {
    let mut device = Device::with_home_vault();
    device.repo("api", None);
    device.set("MOCK_KEY", KEY);
    device
        .write("vault/notes/walks.md", "The puppy needs a walk around the harbour every morning.");
    device.write("vault/notes/bills.md", "Invoices are payable within thirty days.");
    device
}

fn configure(device: &Device, url: &str, more: &str) {
    let config = device.read(".config/rutter/config.toml");
    let rest = config.split("[models]").next().unwrap();
    let models = format!("endpoint = {url:?}\nembedder = \"tiny:v1\"\nkey_variable = \"MOCK_KEY\"");
    device.write(".config/rutter/config.toml", format!("{rest}\n[models]\n{models}\n{more}"));
}

fn missing(device: &Device) -> u64 {
    let coverage = &device.run("status", json!({}))["embeddings"];
    coverage["passages"].as_u64().unwrap() - coverage["embedded"].as_u64().unwrap()
}

#[test]
fn an_endpoint_embeds_for_searches_but_not_for_hooks() {
    let (device, server) = (device(), Server::start());
    configure(&device, &server.url, "");
    assert_eq!(device.run("index", json!({}))["degraded"], json!(null));
    let sent = server.take_requests();
    assert!(
        ["POST /v1/embeddings ", "tiny:v1", "base64", "puppy"]
            .iter()
            .all(|part| sent.contains(part)),
        "{sent}"
    );

    let found = device.run("search", json!({"query": "dog"}));
    assert_eq!([&found["mode"], &found["hits"][0]["path"]], ["hybrid", "notes/walks.md"]);
    assert_eq!(server.take_requests().lines().count(), 1, "only the query is sent");

    let recalled = device.prompt("one", "puppy walk harbour morning");
    assert!(recalled.contains("notes/walks.md"), "{recalled}");
    assert_eq!((missing(&device), server.take_requests()), (0, String::new()));
    configure(&device, &Server::start().url, "");
    assert!(missing(&device) > 0, "another server's vectors are its own");
}

#[test]
fn private_text_is_neither_sent_nor_missed_unless_it_is_allowed() {
    let (device, server) = (device(), Server::start());
    device.write("vault/private/notes/pay.md", "Salaries rise in spring.");
    device.write("vault/notes/diary.md", "---\nvisibility: private\n---\nDentist on Monday.");
    device.converse("one", "api", "Call it project marzipan.");
    device.repo("job", Some("git@example.com:harbour/job.git"));
    device.write("job/fees.md", "Retainers are due.");
    device.run("privacy add", json!({"pattern": "example.com/harbour"}));
    device.run("collection add", json!({"name": "job", "folder": device.path("job")}));
    let private = ["Salaries", "Dentist", "marzipan", "Retainers"];

    configure(&device, &server.url, "send_private = false");
    let coverage = device.run("index", json!({}))["embeddings"].clone();
    assert_eq!((&coverage["embedded"], missing(&device)), (&coverage["passages"], 0));
    let found = device.run("search", json!({"query": "dog salary spring"}));
    assert!(found["degraded"].is_null() && found["hits"].to_string().contains("pay.md"), "{found}");
    let sent = server.take_requests();
    assert!(sent.contains("puppy") && !private.iter().any(|word| sent.contains(word)), "{sent}");

    configure(&device, &server.url, "");
    device.run("index", json!({}));
    let sent = server.take_requests();
    assert!(!sent.contains("puppy") && private.iter().all(|word| sent.contains(word)), "{sent}");
}

#[test]
fn a_failing_endpoint_leaves_keyword_search_and_names_the_cause() {
    let (mut device, server) = (device(), Server::start());
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let cases = [
        (&server.url, "stale-key", "401"),
        (&server.url, "", "MOCK_KEY"),
        (&format!("http://{closed}"), KEY, &closed),
    ];
    for (url, key, cause) in cases {
        configure(device.set("MOCK_KEY", key), url, "");
        let found = device.run("search", json!({"query": "invoices"}));
        assert_eq!([&found["mode"], &found["hits"][0]["path"]], ["keyword", "notes/bills.md"]);
        for reply in [found, device.run("index", json!({}))] {
            let degraded = reply["degraded"].as_str().unwrap();
            assert!(degraded.contains(cause) && !degraded.contains("stale-key"), "{degraded}");
        }
    }
}

#[test]
fn a_vault_cannot_name_an_endpoint() {
    let (device, server) = (device(), Server::start());
    device.write(
        "vault/rutter.toml",
        format!("[models]\nendpoint = {:?}\nembedder = \"tiny\"", server.url),
    );
    for (operation, request) in [("index", json!({})), ("search", json!({"query": "dog"}))] {
        let _ = device.attempt(operation, request);
    }
    assert_eq!(server.take_requests(), "");
}
