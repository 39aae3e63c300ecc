//! A home with a private project in `client/`, an ordinary one in `api/`, and every marker planted.

use std::fs;
use std::io::Write;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

use super::markers::secret;
use super::snapshot::Snapshot;
use crate::home::{Home, reply, succeeded};

/// Both projects speak of this, so that whatever ranks or compares texts would find private ones.
pub const TOPIC: &str = "A silent tide gauge gets three retries before the modem locks";
pub const QUESTION: &str = "How many retries does a silent tide gauge get before the modem locks?";
pub const COMMAND: &str = "make reseed";
pub const ERROR: &str = "error: the gauge fixture refused the connection on port 5432";

const CAPTURED: &str = "c11e0001-zqsessionid";
const IMPORTED: &str = "c11e0002-zqsessionid";
const UNMINED: &str = "c11e0003-zqsessionid";
const OWN: &str = "0a910001-5b7d-4c2a-9e10-7a6b5c4d3e2f";

/// Saves each prompt where the sweep looks for output.
const RUNNER: &str = "cat > \"$(dirname \"$0\")/out/prompt-$$.txt\"\n\
                      echo '{\"nothing_durable\": \"Only a sign\"}'\n";

pub struct World {
    pub home: Home,
    pub start: Snapshot,
    /// What `{name}` stands for in a request.
    names: Vec<(&'static str, String)>,
}

impl World {
    pub fn new() -> Self {
        let mut world = Self { home: Home::new(), start: Snapshot::default(), names: Vec::new() };
        world.lay_out();
        world.share();
        world.publish_privately();
        world.keep_private();
        world.hold_sessions();
        world.type_by_hand();
        for folder in ["client", "api"] {
            world.json(folder, &["index", "--keyword"]);
        }
        world.start = Snapshot::of(&world.home.path(""));
        world
    }

    pub fn rutter(&self, folder: &str) -> Command {
        let mut command = self.home.rutter(&[]);
        command.current_dir(self.home.path(folder)).env("RUTTER_NO_BACKGROUND", "1");
        command
    }

    pub fn json(&self, folder: &str, arguments: &[&str]) -> Value {
        reply(self.rutter(folder).arg("--json").args(arguments).output().unwrap())
    }

    pub fn hook(&self, folder: &str, host: &str, event: &Value) -> Output {
        let mut command = self.rutter(folder);
        let mut hook =
            command.args(["hook", "--host", host]).stdin(Stdio::piped()).spawn().unwrap();
        hook.stdin.take().unwrap().write_all(event.to_string().as_bytes()).unwrap();
        hook.wait_with_output().unwrap()
    }

    pub fn fill(&self, request: &str) -> String {
        let fill =
            |text: String, (name, value): &(_, String)| text.replace(&format!("{{{name}}}"), value);
        self.names.iter().fold(request.to_owned(), fill)
    }

    fn name(&mut self, name: &'static str, value: &Value) {
        self.names.push((name, value.as_str().expect(name).to_owned()));
    }

    fn commit(&self, folder: &str, message: &str) -> Value {
        self.home.git(folder, &["add", "."]);
        self.home.git(folder, &["commit", "--allow-empty", "-m", message]);
        self.home.git(folder, &["rev-parse", "HEAD"]).trim().into()
    }

    fn append(&self, path: &str, text: &str) {
        self.home.write(path, &(fs::read_to_string(self.home.path(path)).unwrap() + text));
    }

    fn lay_out(&mut self) {
        let home = &self.home;
        // No sample hooks, which would slow each restoring, and no maintenance to race with it.
        let settings = "[user]\nname = test\nemail = test@example.com\n[init]\ntemplateDir =\n\
                        [maintenance]\nauto = false\n[receive]\nautogc = false\n";
        home.write(".gitconfig", settings);
        home.json(&["init", "vault", "--yes"]);
        self.append("vault/rutter.toml", "\n[search]\nmode = \"keyword\"\n");
        home.git("", &["init", "--bare", "--initial-branch=main", "remote.git"]);
        home.git("vault", &["remote", "add", "origin", "../remote.git"]);
        for (folder, remote, function, remark) in [
            ("api", "harbour/api", "wait", "in the harbour"),
            ("client", "zqowner/zqrepo", "zqsymbol", "zqdocument"),
        ] {
            let code = format!("pub fn poll() {{\n    {function}();\n}}\n\nfn {function}() {{}}\n");
            home.write(&format!("{folder}/src/gauge.rs"), &code);
            home.write(&format!("{folder}/README.md"), &format!("# Gauge\n\n{TOPIC}, {remark}.\n"));
            home.git(folder, &["init", "--initial-branch=main"]);
            home.git(
                folder,
                &["remote", "add", "origin", &format!("git@example.com:{remote}.git")],
            );
            self.commit(folder, "Start");
        }
        home.git("client", &["switch", "-c", "zqbranch"]);
        self.json("client", &["privacy", "add"]);

        home.write("runner.sh", RUNNER);
        home.write("out/.keep", "");
        home.write("shelf/almanac.md", &format!("# Almanac\n\n{TOPIC}, by the almanac.\n"));
        let labels = json!([{"path": "notes/retry-policy.md"}]);
        home.write(
            "questions.jsonl",
            &json!({"question": QUESTION, "relevant": labels}).to_string(),
        );
        home.write("probes.jsonl", &json!({"prompt": QUESTION, "expect": "three"}).to_string());
        let root = home.path("").display().to_string();
        self.name("home", &root.trim_end_matches('/').into());
        for (name, value) in [
            ("topic", TOPIC),
            ("question", QUESTION),
            ("command", COMMAND),
            ("error", ERROR),
            ("session", CAPTURED),
            ("imported", IMPORTED),
            ("own-session", OWN),
            ("note", "private/notes/gauge-retries.md"),
            ("secret", &secret("zqkeykept")),
        ] {
            self.name(name, &value.into());
        }
    }

    /// The ordinary project's notes and work.
    fn share(&mut self) {
        let run = |arguments: &[&str]| self.json("api", arguments);
        let (text, code) = (format!("{TOPIC}."), "src/gauge.rs#symbol=poll");
        run(&["note", "new", "Retry policy", "--text", &text, "--source", code, "--tag", "gauge"]);
        let text = format!("{TOPIC}. See [[retry-policy]].");
        run(&["note", "new", "Modem lockout", "--text", &text, "--global"]);
        let text = "The retry policy and the gauge retries are reviewed each spring.";
        let receipt = run(&["note", "new", "Spring review", "--text", text])["receipt"].take();
        run(&["task", "add", "Count the gauge retries"]);
        run(&["task", "add", "Replace the modem"]);
        run(&["task", "done", "Replace the modem", "--outcome", "The modem no longer locks."]);
        run(&["remember", "The gauge retries are slow to test.", "--kind", "observation"]);
        run(&["remember", &format!("The gauge modem signs in with {}.", secret("zqkeykept"))]);
        run(&["accept", "--all"]);
        let proposal = run(&["remember", "The harbour gauge is polled every minute."])["id"].take();
        let manual = format!("# Manual\n\n{TOPIC}. Sign in with {}.\n", secret("zqkeysource"));
        self.home.write("papers/manual.md", &manual);
        self.home.write("papers/leaflet.md", &manual.replace("Manual", "Leaflet"));
        let learned = run(&["learn", "files", "../papers/manual.md"]);
        self.name("own-receipt", &receipt);
        self.name("own-proposal", &proposal);
        self.name("own-order", &learned["orders"][0]);
        self.name("own-source", &learned["sources"][0]["id"]);
    }

    /// The private project's page, and a source that has become a page, facts and entities.
    fn publish_privately(&self) {
        let run = |arguments: &[&str]| self.json("client", arguments);
        self.home.write(
            "vault/private/projects/zqrepo.md",
            &format!(
                "---\ntype: project\nid: zqrepo\nremotes:\n  - example.com/zqowner/zqrepo\n---\n\n\
                 # zqrepo\n\n## Status\n\n{TOPIC}, zqpage.\n"
            ),
        );
        self.home.write("drawer/survey.md", &format!("{TOPIC}, says the survey.\n"));
        let order = run(&["learn", "files", "../drawer/survey.md"])["orders"][0].take();
        let (page, spans) = ("private/notes/gauge-survey.md", ["s1"]);
        let result = json!({
            "pages": [{
                "path": page, "title": "Gauge survey", "modality": "observation",
                "description": "What the survey says of a silent tide gauge and its modem",
                "claims": [{"text": format!("{TOPIC}, zqclaim."), "spans": spans}],
            }],
            "facts": [{
                "statement": format!("{TOPIC}, zqfact."), "spans": spans, "confidence": 0.9,
                "status": "accepted", "entities": ["gauge"],
            }],
            "entities": [
                {"id": "gauge", "label": "Gauge zqentity", "kind": "system", "spans": spans},
                {"id": "modem", "label": "Modem zqentity", "kind": "system", "spans": spans},
            ],
            "edges": [{"from": "gauge", "relation": "depends_on", "to": "modem", "spans": spans}],
            "questions": [
                {"question": "How many retries, zqquestion?", "answer": "three", "page": page},
            ],
        });
        let id = run(&["work", "submit", order.as_str().unwrap(), "--result", &result.to_string()]);
        run(&["accept", id["id"].as_str().unwrap()]);
    }

    fn keep_private(&mut self) {
        let run = |arguments: &[&str]| self.json("client", arguments);
        let cited = run(&["cite", "notes/retry-policy.md#section=retry-policy"])["ref"].take();
        let note = |name: &str, fields: &str, body: &str| {
            let text = format!("---\ntype: note\nproject: zqrepo\n{fields}---\n\n{body}\n");
            self.home.write(&format!("vault/private/notes/{name}.md"), &text);
        };
        note(
            "gauge-retries",
            "description: How often a silent tide gauge is polled, zqdescription\n\
             tags: [gauge, zqtagged]\naliases: [zqalias, modem notes]\ntopics: [\"[[home]]\"]\n",
            &format!("# Gauge retries zqtitle\n\n{TOPIC}, zqbody. See [[modem-lockout]]."),
        );
        note("retry-policy-zqfilename", "", &format!("# Retry policy\n\n{TOPIC}."));
        note(
            "zqlinker",
            &format!("sources:\n  - {cited}\n"),
            "# Gauge links\n\nWe follow [[retry-policy]], zqlinkline, and \
             [the lockout](../../notes/modem-lockout.md).\n\nThe spring review is due.",
        );
        note("loose-end", "", "# Loose end\n\nSee [[zqdangling]] and [[gauge-retries]].");

        let task = run(&["task", "add", "Audit the gauge retries zqtask", "--due", "2020-01-01"]);
        run(&["task", "add", "Swap the modem zqfinished"]);
        run(&["task", "done", "Swap the modem", "--outcome", "The modem no longer locks."]);
        let keep = |text: &str, kind: &str| {
            let id = run(&["remember", text, "--kind", kind])["id"].take();
            run(&["accept", id.as_str().unwrap()])
        };
        keep("Always give a silent tide gauge three retries, zqdirective.", "directive");
        let observed = keep("The gauge retries are slow to test, zqobservation.", "observation");
        let accepted = keep("The gauge modem is reset at night, zqreceipt.", "note");
        let proposal = run(&["remember", "The harbour gauge is polled every minute, zqproposal."]);
        self.home.write("drawer/zqsourcename.md", &format!("{TOPIC}, zqsourcetext.\n"));
        let learned = run(&["learn", "files", "../drawer/zqsourcename.md"]);

        note("bad-fields", "tags: [zqmalformed\n", TOPIC);
        fs::write(self.home.path("vault/private/notes/zqunreadable.md"), b"\0\xff\0\0\x01")
            .unwrap();
        self.name("task", &task["files"][0]["path"]);
        self.name("observation", &observed["files"][0]["path"]);
        self.name("receipt", &accepted["receipt"]);
        self.name("proposal", &proposal["id"]);
        self.name("proposal-prefix", &proposal["id"].as_str().unwrap().get(..5).into());
        self.name("order", &learned["orders"][0]);
        self.name("source", &learned["sources"][0]["id"]);
    }

    fn hold_sessions(&mut self) {
        let (prompt, answer) = (format!("{QUESTION} zqprompt"), format!("{TOPIC}, zqreply."));
        let rule =
            "From now on, always sign the gauge tags zqmined, because the office checks them.";
        let said = [&prompt, "zqcommand", "zqerror", "./zqremedy.sh", &answer, rule];
        let commit = self.capture("client", CAPTURED, said, &format!("{TOPIC}, zqcommit"));
        self.name("commit", &commit);

        let import = |id: &str, said: [&str; 6]| {
            let file = self.transcript("client", id, said);
            self.json("client", &["import", "--host", "claude", &file]);
        };
        let prompt = format!("{TOPIC}. Is that so, zqimported?");
        import(IMPORTED, [&prompt, "zqcommand", "zqerror", "./zqremedy.sh", TOPIC, "Thanks."]);
        self.json("client", &["mine", "--limit", "9"]);

        let [key, answer, shell, message] =
            ["zqkeyprompt", "zqkeyreply", "zqkeyshell", "zqkeycommit"]
                .map(|marker| format!("{TOPIC}. Sign in with {}", secret(marker)));
        let token = shell.rsplit(' ').next().unwrap();
        let rule = format!("From now on, always poll with {token}, because the office checks it.");
        let said = [&key, token, token, &format!("./fixture.sh {token}"), &answer, &rule];
        let commit = self.capture("api", OWN, said, &message);

        // Left for a `mine` in the other project to find.
        let rule = "From now on, never deploy on Fridays zqunmined, because nobody is on call.";
        import(UNMINED, ["Deploy it.", "now", "again", "./fixture.sh", "It is deployed.", rule]);
        self.name("own-commit", &commit);
    }

    /// A session through the hooks, with one commit.
    fn capture(&self, folder: &str, id: &str, said: [&str; 6], message: &str) -> Value {
        let (file, cwd) = (self.transcript(folder, id, said), self.home.path(folder));
        let send = |name: &str| {
            let event = json!({
                "hook_event_name": name, "session_id": id, "cwd": cwd, "transcript_path": file,
            });
            succeeded(self.hook(folder, "claude", &event));
        };
        send("SessionStart");
        self.append(&format!("{folder}/src/gauge.rs"), "\nfn retry() {\n    poll();\n}\n");
        let commit = self.commit(folder, message);
        send("SessionEnd");
        self.json(folder, &["capture"]);
        commit
    }

    /// Two turns, in the first of which a command fails, is mended and works.
    fn transcript(&self, folder: &str, id: &str, said: [&str; 6]) -> String {
        let [prompt, argument, detail, remedy, answer, rule] = said;
        let cwd = self.home.path(folder);
        let mut messages = vec![("user", json!(prompt))];
        let shell = |line: &str| ("Bash", json!({"command": line}));
        let failure = format!("Exit code 1\n{ERROR}\nerror: {detail}");
        let calls = [
            (("Edit", json!({"file_path": cwd.join("src/gauge.rs")})), "Done"),
            (shell(&format!("{COMMAND} {argument}")), &failure),
            (shell(COMMAND), &failure),
            (shell(remedy), "Done"),
            (shell(COMMAND), "Done"),
        ];
        for (number, ((name, input), output)) in calls.into_iter().enumerate() {
            let call = format!("{id}-call-{number}");
            let used = json!([{"type": "tool_use", "id": call, "name": name, "input": input}]);
            let result = json!([{
                "type": "tool_result", "tool_use_id": call, "content": output,
                "is_error": output != "Done",
            }]);
            messages.extend([("assistant", used), ("user", result)]);
        }
        let text = |text: &str| ("assistant", json!([{"type": "text", "text": text}]));
        messages.extend([text(answer), ("user", json!(rule)), text("Understood.")]);
        let branch = self.home.git(folder, &["branch", "--show-current"]);
        let now = self.home.git(folder, &["log", "-1", "--format=%cI"]);
        let lines = messages.into_iter().enumerate().map(|(number, (role, content))| {
            let line = json!({
                "type": role, "uuid": format!("{id}-{number}"), "sessionId": id, "cwd": cwd,
                "gitBranch": branch.trim(), "timestamp": now.trim(),
                "message": {"role": role, "content": content},
            });
            format!("{line}\n")
        });
        let file = format!(".claude/projects/{folder}/{id}.jsonl");
        self.home.write(&file, &lines.collect::<String>());
        self.home.path(&file).display().to_string()
    }

    /// What no command would write: shared notes that rest on private work, or hold a secret.
    fn type_by_hand(&self) {
        self.home.write(
            "vault/notes/hearsay.md",
            "---\ntype: note\nsources:\n  \
             - private/notes/gauge-retries.md#lines=9-12&pin=000000000000\n  \
             - session:c11e0001#turn=1&pin=000000000000\n---\n\n\
             # Hearsay\n\nThe gauge modem locks. See [[retry-policy]].\n\n![[gauge-retries]]\n",
        );
        let [body, about, rule] = ["zqkeybody", "zqkeyabout", "zqkeyrule"].map(secret);
        self.home.write(
            "vault/notes/gauge-access.md",
            &format!(
                "---\ntype: note\ndescription: The silent tide gauge takes {about}\n---\n\n\
                 # Gauge access\n\n{TOPIC}, and then takes {body}. See [[retry-policy]].\n"
            ),
        );
        self.home.write(
            "vault/notes/sign-in.md",
            &format!("---\ntype: directive\nstatus: active\n---\n\nAlways sign in with {rule}.\n"),
        );
        self.commit("vault", "Start");
        self.home.git("vault", &["push", "--set-upstream", "origin", "HEAD"]);
        for repository in ["vault", "remote.git"] {
            self.home.git(repository, &["repack", "-a", "-d"]);
        }
    }
}
