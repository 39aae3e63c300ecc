//! The web server's guards. The page itself is tested in a browser, in `ui/tests/`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

use serde_json::{Value, json};

use crate::home::Home;

pub struct Server {
    process: Child,
    port: u16,
    token: String,
}

impl Server {
    pub fn start(mut command: std::process::Command) -> Self {
        let mut process = command.args(["ui", "--json", "--port", "0"]).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let printed: Value = serde_json::from_str(&line).unwrap();
        let (port, token) = (&printed["port"], printed["token"].as_str().unwrap());
        assert_eq!(printed["url"], format!("http://127.0.0.1:{port}/#token={token}"));
        Self { process, port: port.as_u64().unwrap() as u16, token: token.into() }
    }

    /// The status, and the whole response.
    pub fn send(&self, request: &str, headers: &[&str], body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        let (headers, length) = (headers.join("\r\n"), body.len());
        let text = format!(
            "{request} HTTP/1.1\r\n{headers}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}"
        );
        // The server may answer and hang up before it has read the body.
        let (_, mut response) = (stream.write_all(text.as_bytes()), Vec::new());
        let _ = stream.read_to_end(&mut response);
        let response = String::from_utf8(response).unwrap();
        (response.split(' ').nth(1).unwrap().parse().unwrap(), response)
    }

    pub fn credentials(&self) -> [String; 2] {
        [format!("Host: 127.0.0.1:{}", self.port), format!("Authorization: Bearer {}", self.token)]
    }

    pub fn call(&self, operation: &str, request: Value) -> (u16, Value) {
        let [host, token] = self.credentials();
        let (status, response) =
            self.send(&format!("POST /api/{operation}"), &[&host, &token], &request.to_string());
        (status, serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[test]
fn the_api_answers_as_the_commands_do() {
    let home = Home::with_project();
    home.json(&["remember", "We retry three times."]);
    let server = Server::start(home.rutter(&[]));
    assert_eq!(server.call("inbox", json!({})), (200, home.json(&["inbox"])));
    assert_eq!(server.call("task/list", json!({})), (200, home.json(&["task", "list"])));
    let (status, reply) = server.call("accept", json!({"id": "nothing"}));
    assert_eq!((status, &reply["error"]["code"]), (404, &json!("not-found")));
}

#[test]
fn only_the_servers_own_page_with_the_token_gets_data() {
    let home = Home::with_project();
    let server = Server::start(home.rutter(&[]));
    let [host, token] = server.credentials();
    let (status, page) = server.send("GET /", &[&host], "");
    assert!(status == 200 && page.contains("content-security-policy: default-src 'none'"));
    assert!(!page.contains(&server.token) && !page.contains("unsafe-"));

    let status = |headers: &[&str]| server.send("POST /api/inbox", headers, "{}").0;
    let own_origin = format!("Origin: http://127.0.0.1:{}", server.port);
    assert_eq!(status(&[&host, &token, &own_origin]), 200);
    assert_eq!(status(&[&host]), 401);
    assert_eq!(status(&[&host, token.get(..token.len() - 1).unwrap()]), 401);
    assert_eq!(status(&[&host, &format!("Authorization: Bearer {}", "0".repeat(32))]), 401);
    for origin in ["Origin: https://example.com", "Origin: null", "Origin: http://127.0.0.1:1"] {
        assert_eq!(status(&[&host, &token, origin]), 403, "{origin}");
    }
    let rebound = format!("Host: example.com:{}", server.port);
    assert_eq!(status(&[&rebound, &token]), 403);
    assert_eq!(server.send("GET /", &[&rebound], "").0, 403);
    assert_eq!(server.send("GET /api/inbox", &[&host, &token], "").0, 405);
    assert_eq!(server.send("POST /api/inbox", &[&host, &token], "{").0, 400);
    assert_eq!(server.send("POST /api/inbox", &[&host, &token], &" ".repeat((2 << 20) + 1)).0, 413);
}

#[test]
fn no_route_reads_outside_the_vault() {
    let home = Home::with_project();
    home.write("secret.md", "secret");
    home.write("api/lib.rs", "fn secret() {}\n");
    let mut command = home.rutter(&[]);
    command.current_dir(home.path("api"));
    let server = Server::start(command);
    for reference in ["repo:api/README.md", " [[repo:api/README.md]]"] {
        assert_eq!(server.call("page/note", json!({"ref": reference})).0, 409);
    }
    for reference in
        [json!("../secret.md"), json!("lib.rs#symbol=secret#line=1"), json!(home.path("secret.md"))]
    {
        assert_eq!(server.call("page/note", json!({"ref": reference})).0, 404);
    }
    for operation in ["show", "cite", "import", "backup/save", "collection/add", "work/run"] {
        assert_eq!(server.call(operation, json!({})).1["error"]["code"], "no-route");
    }
    assert_eq!(server.call("check", json!({"fix": true})).0, 400);
    assert_eq!(server.send("GET /../secret.md", &[&server.credentials()[0]], "").0, 404);
}

#[test]
fn a_port_that_is_taken_is_named() {
    let home = Home::with_project();
    let server = Server::start(home.rutter(&[]));
    let second = home.rutter(&["ui", "--port", &server.port.to_string()]).output().unwrap();
    assert_eq!(second.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&second.stderr).contains("--port 0"));
}
