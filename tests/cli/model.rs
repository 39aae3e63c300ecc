//! A scripted model that answers each phase from its prompt alone, behind an endpoint on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::home::Home;

/// Over 2,000 words of the manual.
pub const DOCUMENT: &str = concat!(
    include_str!("../../docs/search.md"),
    "\n",
    include_str!("../../docs/index.md"),
    "\n",
    include_str!("../../docs/checking.md")
);
const OLDER: &str = "notes/ranking.md";
const LINKED: &str = "notes/queries.md";
const CLAIMS: usize = 3;

/// A vault with a note and a map, and a batch for [`DOCUMENT`].
pub fn start_batch(home: &Home) {
    assert!(DOCUMENT.split_whitespace().count() > 2_000);
    home.write(&format!("vault/{OLDER}"), "# Ranking\n\nA search query ranks notes by their words, in each mode, with filters and an index.\n");
    home.write("vault/notes/map.md", "---\ntype: map\n---\n# Map\n\n- [[ranking]]\n");
    home.write(&format!("vault/{LINKED}"), "# Queries\n\nA search query finds words, a phrase or a flag, and each hit cites lines of notes.\n");
    home.write("manual.md", DOCUMENT);
    home.json(&["learn", "notes", "manual.md", "--depth", "deep"]);
}

/// Accepts the one proposal, and checks that each phase has left its mark exactly once.
pub fn accept_batch(home: &Home) {
    let read = |file: &str| std::fs::read_to_string(home.path(&format!("vault/{file}"))).unwrap();
    assert_eq!(
        (
            home.json(&["work"])["orders"].clone(),
            home.json(&["inbox"])["items"].as_array().unwrap().len()
        ),
        (json!([]), 1)
    );
    assert!(!read(LINKED).contains("[["));
    home.json(&["accept", "--all"]);
    let archived = std::fs::read_dir(home.path("vault/ops/batches/archive"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let batch: Value = serde_json::from_slice(&std::fs::read(archived).unwrap()).unwrap();
    let (new, enriched): (Vec<&Value>, Vec<&Value>) =
        batch["items"].as_array().unwrap().iter().partition(|item| item["is_new"] == true);
    assert!(new.len() >= CLAIMS - 1 && enriched[0]["done"][0] == "enrich", "{batch}");
    for item in &new {
        let (file, done) = (item["path"].as_str().unwrap(), item["done"].to_string());
        assert!(
            [r#"["create","reflect","reweave","verify"]"#, r#"["create","reflect","verify"]"#]
                .contains(&done.as_str()),
            "{done}"
        );
        let name = format!("[[{}]]", file.trim_start_matches("notes/").trim_end_matches(".md"));
        assert_eq!(
            (read("notes/map.md").matches(&name).count(), read(file).matches("[^1]").count()),
            (1, 2),
            "{file}"
        );
    }
    assert!(
        read(LINKED).contains("- grounds [[")
            && read(new[0]["path"].as_str().unwrap()).contains("- enables [[")
    );
    assert_eq!(home.json(&["check"])["findings"], json!([]));
}

fn section<'a>(prompt: &'a str, heading: &str) -> &'a str {
    prompt
        .split_once(&format!("\n## {heading}\n"))
        .map_or("", |(_, rest)| rest.split("\n## ").next().unwrap())
}

fn words(text: &str, most: usize) -> String {
    let said = text
        .lines()
        .filter_map(|line| line.strip_prefix("> "))
        .filter(|line| !line.starts_with("Description:") && !line.starts_with("notes/"));
    let plain = said
        .flat_map(str::split_whitespace)
        .filter(|word| word.len() > 3 && word.chars().all(|c| c.is_ascii_alphabetic()));
    plain.take(most).collect::<Vec<_>>().join(" ")
}

fn paths(text: &str) -> Vec<&str> {
    text.lines()
        .filter_map(|line| line.get(2..)?.split(':').next())
        .filter(|path| path.starts_with("notes/"))
        .collect()
}

pub fn answer(prompt: &str) -> String {
    let title = prompt.split_once("# Work order ").unwrap().1.split_once(": ").unwrap().1;
    let spans: Vec<(&str, &str)> = section(prompt, "The source")
        .split("\n[")
        .skip(1)
        .map(|span| span.split_once(']').unwrap())
        .collect();
    let reason = "It is needed to follow the other";
    let result = match title.split([':', ' ']).next().unwrap() {
        "Extract" => {
            let (kept, rest): (Vec<_>, Vec<_>) =
                spans.iter().enumerate().partition(|(index, _)| *index < CLAIMS);
            let claim = |(index, (id, text)): (usize, &(&str, &str))| json!({"title": words(text, 5), "summary": words(text, 30), "spans": [id], "duplicate_of": (index == 2).then_some(OLDER)});
            let aside: Vec<Value> = rest
                .iter()
                .map(|(_, (id, _))| json!({"spans": [id], "reason": "Reference material"}))
                .collect();
            json!({"claims": kept.into_iter().map(claim).collect::<Vec<_>>(), "set_aside": aside})
        }
        "Create" | "Enrich" => {
            json!({"description": words(spans[0].1, 12), "modality": "definition", "claims": [{"text": words(spans[0].1, 40), "spans": [spans[0].0]}]})
        }
        "Reflect" => {
            let links: Vec<Value> = paths(section(prompt, "Notes that may be related"))
                .into_iter()
                .filter(|to| *to == OLDER)
                .map(|to| json!({"to": to, "relation": "extends", "reason": reason}))
                .collect();
            let map =
                paths(section(prompt, "Maps")).into_iter().find(|map| map.ends_with("/map.md"));
            json!({"links": links, "maps": [{"map": map, "reason": reason}]})
        }
        "Reweave" => {
            json!({"updates": [{"note": paths(section(prompt, "Older notes"))[0], "relation": "grounds", "reason": reason}]})
        }
        "Verify" => json!({"description": words(section(prompt, "The note"), 16)}),
        "Link" => {
            let notes = paths(section(prompt, "The notes"));
            let link = |from: &str, to: &str, relation: &str| json!({"from": from, "to": to, "relation": relation, "reason": reason});
            json!({"links": [link(notes[0], notes[1], "enables")]})
        }
        other => panic!("no script for {other}"),
    };
    format!("Here it is:\n```json\n{result}\n```")
}

pub struct Endpoint {
    pub url: String,
    pub prompts: Arc<Mutex<Vec<String>>>,
}

impl Endpoint {
    /// `reply` gets the prompt and how many came before it.
    pub fn start(reply: impl Fn(&str, usize) -> String + Send + Sync + 'static) -> Self {
        let (listener, prompts, reply) = (
            TcpListener::bind("127.0.0.1:0").unwrap(),
            Arc::new(Mutex::new(Vec::new())),
            Arc::new(reply),
        );
        let endpoint = Self {
            url: format!("http://{}/v1", listener.local_addr().unwrap()),
            prompts: prompts.clone(),
        };
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (prompts, reply) = (prompts.clone(), reply.clone());
                std::thread::spawn(move || {
                    let prompt = prompt_of(&stream)?;
                    let earlier = prompts
                        .lock()
                        .map(|mut prompts| (prompts.len(), prompts.push(prompt.clone())).0)
                        .ok()?;
                    let body =
                        json!({"choices": [{"message": {"content": reply(&prompt, earlier)}}]})
                            .to_string();
                    write!(
                        stream,
                        "HTTP/1.1 200 OK\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}",
                        body.len()
                    )
                    .ok()
                });
            }
        });
        endpoint
    }

    pub fn calls(&self) -> usize {
        self.prompts.lock().unwrap().len()
    }
}

fn prompt_of(stream: &TcpStream) -> Option<String> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut body = vec![
        0;
        head.iter().find_map(|line| line
            .to_lowercase()
            .strip_prefix("content-length: ")?
            .parse()
            .ok())?
    ];
    reader.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice::<Value>(&body).ok()?["messages"][0]["content"].as_str()?.into())
}
