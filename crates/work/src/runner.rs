//! Puts one prompt to a model: through a host's client, an OpenAI-compatible endpoint, or a command.

use std::path::Path;
use std::time::{Duration, Instant};

use clap::ValueEnum;
use rutter_context::{Environment, Error};
use rutter_core::prompt::Marked;
use rutter_core::secrets;
use rutter_core::text::{fold, one_line, truncate};
use rutter_hosts::Host;
use rutter_hosts::headless::{FOLDER_PREFIX, NO_TOOLS};
use rutter_records::Order;
use rutter_vault::process::{Isolation, Process};
use rutter_vault::{device, disk, process};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use ureq::tls::{RootCerts, TlsConfig};

const ANSWER_BYTES: u64 = 4 << 20;

/// A way to call a model: a program or an endpoint.
pub struct Runner {
    way: Way,
    private: Vec<String>,
    /// Whether an endpoint is told to answer in JSON.
    wants_json: bool,
    /// Whether a host's client runs in the current folder, with tools, and not in an empty one.
    edits: bool,
}

enum Way {
    Program(Vec<String>, Option<Host>),
    Endpoint { url: String, model: String, key: Option<String> },
}

/// Why a call to a model gave no answer.
pub enum RunnerError {
    /// No other order would fare better.
    Fatal(String),
    Failed(String),
}

fn brief(text: &str) -> String {
    let text = one_line(&secrets::redact(text));
    let tail: String = text.chars().skip(text.chars().count().saturating_sub(300)).collect();
    truncate(&tail, 300).into_owned()
}

// The flags that name a runner. A doc comment here would replace the command's own in its help.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Choice {
    /// claude, codex, gemini, or a runner of config.toml [default: its `runner`]
    #[arg(long, value_name = "RUNNER")]
    with: Option<String>,
    /// An OpenAI-compatible endpoint, such as http://localhost:11434/v1
    #[arg(long, value_name = "URL", conflicts_with = "with")]
    endpoint: Option<String>,
    /// A command that reads a prompt and prints the answer; it is split into words, not given to a shell
    #[arg(long, conflicts_with_all = ["with", "endpoint"])]
    command: Option<String>,
    /// The model to ask
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
}

impl Choice {
    /// The runner that the flags name, or else the device's usual one.
    pub fn settings(&self, config: &device::Config) -> Result<device::Runner, Error> {
        let Self { with, endpoint, command, model } = self;
        let unset = device::Runner::default;
        let runner = match (endpoint, command, with.as_ref().or(config.runner.as_ref())) {
            (Some(url), ..) => device::Runner { endpoint: Some(url.clone()), ..unset() },
            (_, Some(line), _) => {
                device::Runner { command: shlex::split(line).unwrap_or_default(), ..unset() }
            }
            (.., Some(name)) => {
                let host = || device::Runner { host: Some(name.clone()), ..unset() };
                config.runners.get(name).cloned().unwrap_or_else(host)
            }
            _ => {
                let ways = "give --with claude, codex or gemini, --endpoint URL --model NAME, or \
                        --command COMMAND";
                return Err(Error::usage("no runner is named").hint(ways));
            }
        };
        Ok(device::Runner { model: model.clone().or(runner.model), ..runner })
    }
}

impl Runner {
    pub fn new(environment: &Environment, settings: device::Runner) -> Result<Self, Error> {
        let device::Runner { host, endpoint, command, model, key_variable, private } = settings;
        let way = match (host, endpoint, command.is_empty()) {
            (Some(name), None, true) => {
                let host = Host::from_str(&name, true).ok();
                let words =
                    host.and_then(Host::headless).map(|client| client.command(model.as_deref()));
                Way::Program(
                    words.ok_or_else(|| {
                        Error::usage(format!("there is no runner `{name}`")).hint(
                            "use claude, codex, gemini, or a name under [runners] in config.toml",
                        )
                    })?,
                    host,
                )
            }
            (None, Some(url), true) => {
                let unset = |name: &str| {
                    Error::usage(format!(
                        "{name}, which should hold the endpoint's key, is not set"
                    ))
                };
                let key = key_variable.map(|name| {
                    environment
                        .variable(&name)
                        .map(|key| key.to_string_lossy().into_owned())
                        .ok_or_else(|| unset(&name))
                });
                Way::Endpoint {
                    url: format!(
                        "{}/chat/completions",
                        url.trim_end_matches('/').trim_end_matches("/chat/completions")
                    ),
                    model: model.ok_or_else(|| {
                        Error::usage("an endpoint needs a model").hint("give --model NAME")
                    })?,
                    key: key.transpose()?,
                }
            }
            (None, None, false) => Way::Program(command, None),
            _ => {
                return Err(Error::usage(
                    "a runner needs exactly one of a host, an endpoint and a command",
                ));
            }
        };
        Ok(Self { way, private, wants_json: true, edits: false })
    }

    /// For tasks whose answer is free text. With `edits`, a host's client may change the folder.
    pub fn for_tasks(
        environment: &Environment,
        settings: device::Runner,
        edits: bool,
    ) -> Result<Self, Error> {
        let model = settings.model.clone();
        let mut runner = Self { wants_json: false, edits, ..Self::new(environment, settings)? };
        if edits && !matches!(runner.way, Way::Program(_, None)) {
            let words = match runner.way {
                Way::Program(_, Some(host)) => host
                    .headless()
                    .and_then(|client| client.editing_command(model.as_deref()))
                    .zip(Some(host)),
                _ => None,
            };
            let (words, host) = words.ok_or_else(|| {
                Error::usage("--edit works with Claude Code")
                    .hint("start another agent with --command")
            })?;
            runner.way = Way::Program(words, Some(host));
        }
        Ok(runner)
    }

    pub fn works_in_folder(&self) -> bool {
        self.edits || matches!(self.way, Way::Program(_, None))
    }

    /// `is_project` says whether a name is that of the project whose private text is at stake.
    pub fn may_see_private(&self, is_project: impl Fn(&str) -> bool) -> bool {
        self.private.iter().any(|name| name == "*" || is_project(name))
    }

    pub fn may_see(&self, order: &Order) -> bool {
        !order.private
            || self.may_see_private(|name| Some(fold(name)) == order.project.as_deref().map(fold))
    }

    /// `task` follows the prompt unmarked, as the user's own words.
    pub fn ask(
        &self,
        environment: &Environment,
        prompt: &Marked,
        task: &str,
        time: Duration,
    ) -> Result<String, RunnerError> {
        let prompt = &prompt.before(task);
        match &self.way {
            Way::Endpoint { url, model, key } => {
                let mut body = json!({
                    "model": model, "messages": [{"role": "user", "content": prompt}],
                    "stream": false,
                });
                if self.wants_json {
                    body["response_format"] = json!({"type": "json_object"});
                }
                post(url, key.as_deref(), &body, time)
            }
            Way::Program(words, host) => {
                // An empty folder has no project's settings or files for the agent to pick up.
                let folder = tempfile::TempDir::with_prefix(FOLDER_PREFIX)
                    .map_err(|error| RunnerError::Fatal(error.to_string()))?;
                disk::write_unflushed(&folder.path().join(NO_TOOLS.0), NO_TOOLS.1.as_bytes())
                    .map_err(|error| RunnerError::Fatal(error.to_string()))?;
                let folder =
                    if self.works_in_folder() { &environment.folder } else { folder.path() };
                let printed = run(environment, words, folder, prompt, time, *host)?;
                host.and_then(Host::headless)
                    .map_or(Ok(printed.clone()), |client| client.answer(&printed))
                    .map_err(|reason| RunnerError::Failed(brief(&reason)))
            }
        }
    }
}

fn post(url: &str, key: Option<&str>, body: &Value, time: Duration) -> Result<String, RunnerError> {
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
    let is_local = url
        .parse::<ureq::http::Uri>()
        .is_ok_and(|uri| matches!(uri.host(), Some("localhost" | "127.0.0.1" | "[::1]")));
    // The text goes to the named endpoint and nowhere else: no redirect is followed, and a local
    // endpoint is never reached through a proxy.
    let config = ureq::Agent::config_builder()
        .tls_config(tls)
        .timeout_global(Some(time))
        .max_redirects(0)
        .http_status_as_error(false);
    let agent: ureq::Agent = if is_local { config.proxy(None) } else { config }.build().into();
    let request =
        key.iter().fold(agent.post(url).content_type("application/json"), |request, key| {
            request.header("Authorization", format!("Bearer {key}"))
        });
    let failure = |error| match error {
        ureq::Error::Timeout(_) => {
            RunnerError::Failed(format!("no answer within {} s", time.as_secs()))
        }
        error => RunnerError::Fatal(brief(&format!("cannot reach {url}: {error}"))),
    };
    let mut response = request.send(body.to_string()).map_err(failure)?;
    let text =
        response.body_mut().with_config().limit(ANSWER_BYTES).read_to_string().map_err(failure)?;
    let content = serde_json::from_str::<Value>(&text)
        .ok()
        .and_then(|reply| reply["choices"][0]["message"]["content"].as_str().map(str::to_owned));
    let reason = brief(&format!("{url} answered {}: {}", response.status(), truncate(&text, 200)));
    content.ok_or(if matches!(response.status().as_u16(), 300..=308 | 401..=405 | 429) {
        RunnerError::Fatal(reason)
    } else {
        RunnerError::Failed(reason)
    })
}

/// What the program prints when it reads `prompt`, if it succeeds in time.
pub fn run(
    environment: &Environment,
    words: &[String],
    folder: &Path,
    prompt: &str,
    time: Duration,
    host: Option<Host>,
) -> Result<String, RunnerError> {
    let mut worker = Process::new(&words[0], Isolation::Worker { bytes: ANSWER_BYTES });
    worker.input = Some(prompt.into());
    worker.command.args(&words[1..]).current_dir(folder);
    worker.command.env_clear().envs(&environment.variables).env("RUTTER_WORKER", "1");
    // Claude Code would attach any file that the prompt names after an `@`, whatever tools it has.
    worker.command.env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1");
    // A client refuses to start, or takes over the terminal, if it thinks that it runs inside another.
    for name in
        Host::ALL.into_iter().flat_map(Host::agent_variables).chain(&["CLAUDE_CODE_ENTRYPOINT"])
    {
        worker.command.env_remove(name);
    }
    let output = worker.run(Instant::now() + time).map_err(|error| match error {
        process::Error::NotRun(cause) => {
            RunnerError::Fatal(format!("cannot run {}: {cause}", words[0]))
        }
        process::Error::Late => {
            RunnerError::Failed(format!("no answer within {} s", time.as_secs()))
        }
    })?;
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    if output.status.success() {
        return Ok(stdout);
    }
    let reported = host.and_then(Host::headless).and_then(|client| client.answer(&stdout).err());
    let reason = brief(&reported.filter(|_| stderr.trim().is_empty()).unwrap_or(stderr));
    Err(RunnerError::Failed(format!("{} ended with {}: {reason}", words[0], output.status)))
}
