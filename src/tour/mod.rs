//! `rutter tour`: a tutorial in four lessons, run by this very program in a temporary home.

mod stage;

use clap::builder::PossibleValue;
use clap::{ArgMatches, Command, arg};
use rutter_ops::{Environment, Error, Exit};
use serde_json::json;
use stage::Stage;

macro_rules! notes {
    ($($name:literal),* $(,)?) => { [$(($name, include_str!(concat!("vault/", $name)))),*] };
}

const NOTES: [(&str, &str); 6] = notes![
    "forecast-cache.md",
    "forecast-cache-in-redis.md",
    "duplicate-alerts.md",
    "releasing.md",
    "station-clocks.md",
    "testing.md",
];
type Lesson = fn(&Stage) -> Result<(), Error>;
const LESSONS: [(&str, &str, Lesson); 4] = [
    ("search", "Asking your notes", search),
    ("sessions", "From one session to the next", sessions),
    ("keep", "Keeping what is true", keep),
    ("shape", "A vault of your own", shape),
];
/// What the user and the agent say in the first session, by turns.
const MONDAY: [[&str; 2]; 3] = [
    [
        "A tide gauge is marked silent after one failed poll. Give it three retries and no more: \
         its modem locks us out for an hour at the fourth.",
        "A gauge now gets three retries before it is marked silent.",
    ],
    ["Never run make reseed here, it wipes the shared staging database.", "Understood."],
    [
        "Commit it, and start on the backoff.",
        "The fix is committed, and backoff.txt has a first sketch of the waits between polls. \
         Nothing reads that file so far. Still to do: the wait must double each time.",
    ],
];
const REMOTE: &str = "git@example.com:harbour/tides.git";

pub fn command() -> Command {
    let names = LESSONS.map(|(name, about, _)| PossibleValue::new(name).help(about));
    Command::new("tour")
        .about("Take a short tutorial, on an example vault in a temporary folder")
        .after_help(
            "Your vaults and settings are not touched. The embedding model is downloaded to its \
             usual place, once.",
        )
        .arg(arg!(lesson: [LESSON] "Only this lesson [default: all four]").value_parser(names))
        .arg(arg!(--keep "Keep the temporary folder, to look around in it"))
}

pub fn run(environment: &Environment, arguments: &ArgMatches) -> Result<Exit, Error> {
    let stage = Stage::new(environment, arguments.get_flag("keep"))?;
    stage.step(
        "Make a vault",
        "A vault is a folder of Markdown in git. This one is in a temporary home, and gets six \
         notes about Tides, an invented service that forecasts tides.",
    )?;
    stage.rutter(&["init", "vault", "--yes"])?;
    for (name, text) in NOTES {
        stage.write(&format!("vault/notes/{name}"), text)?;
    }
    let chosen = arguments.get_one::<String>("lesson");
    for (name, about, lesson) in
        LESSONS.into_iter().filter(|(name, ..)| chosen.is_none_or(|chosen| chosen == name))
    {
        stage.lesson(about, name);
        lesson(&stage)?;
    }
    stage.close(
        "To start for real: `rutter setup`. To ask any \
         folder of Markdown a question: `rutter search --vault DIR \"a question\"`.",
    )?;
    Ok(Exit::Done)
}

fn search(stage: &Stage) -> Result<(), Error> {
    stage.step(
        "Ask it a question",
        "Nothing was indexed first: a search picks up what changed. It ranks by words and by \
         meaning, and cites the lines that answer. The first one downloads a 91 MB model; with no \
         network it answers by keyword.",
    )?;
    stage.rutter(&["search", "-n", "1", "why did people get the same warning twice?"])?;

    stage.step(
        "Get the current answer",
        "The note on Redis fits this question best, but it has been superseded. Its successor \
         comes first.",
    )?;
    stage.rutter(&["search", "-n", "2", "how long do forecasts stay in Redis?"])?;

    stage.step("Read more", "Every hit is a reference. So is a note's name with a section.")?;
    stage.rutter(&["show", "releasing#section=rolling-back"])?;

    stage.step("Check the notes", "One note has a misspelt link.")?;
    stage.rutter(&["check"])
}

fn sessions(stage: &Stage) -> Result<(), Error> {
    stage.step(
        "Connect an agent",
        "This adds hooks to Claude Code's settings, here in the temporary home. From now on the \
         tour plays the host, and sends those hooks the events that it would.",
    )?;
    stage.rutter(&["connect", "claude"])?;
    stage.write("tides/README.md", "# Tides\n")?;
    for arguments in [
        &["init", "--initial-branch=main"][..],
        &["remote", "add", "origin", REMOTE],
        &["add", "."],
        &["commit", "-m", "Start"],
    ] {
        stage.git("tides", arguments)?;
    }

    stage.step(
        "Work for a session",
        "In a session in the Tides repository, the user explains two things. The agent commits \
         one fix and leaves a file unfinished. When it ends, the shape of the work is recorded in \
         the vault, and what was said stays on this device. The repository is not touched.",
    )?;
    stage.hook("tides", "monday", json!({"hook_event_name": "SessionStart"}))?;
    stage.converse("tides", "monday", &MONDAY)?;
    stage.write("tides/gauges.txt", "retries = 3\n")?;
    stage.git("tides", &["add", "."])?;
    stage.git(
        "tides",
        &["commit", "-m", "Retry a tide gauge three times before marking it silent"],
    )?;
    stage.write("tides/backoff.txt", "unfinished\n")?;
    stage.hook("tides", "monday", json!({"hook_event_name": "SessionEnd"}))?;
    stage.rutter(&["capture"])?;
    stage.rutter(&["show", "ops/log/*.md"])?;

    stage.step(
        "Start the next one briefed",
        "The project now has a page in the vault; the tour writes a status and a next step on it, \
         as you would in an editor. The next session starts in a subfolder, and the model is \
         given this, with where the last one left off:",
    )?;
    stage.edit_only_note("vault/projects", |page| {
        let page = page.replace("## Status\n", "## Status\n\nRetries are in, but not released.\n");
        page.replace("## Next steps\n", "## Next steps\n\n- Wait longer between retries.\n")
    })?;
    stage.write("tides/src/main.txt", "")?;
    stage.hook("tides/src", "tuesday", json!({"hook_event_name": "SessionStart"}))?;

    stage.step(
        "Do not explain it twice",
        "Nothing was accepted, and the agent does not ask. A prompt brings back what bears on it, \
         a command brings the warning about it, and anything else brings nothing.",
    )?;
    let prompt = |text| json!({"hook_event_name": "UserPromptSubmit", "prompt": text});
    stage.hook(
        "tides",
        "tuesday",
        prompt("Could a silent tide gauge get more than three retries?"),
    )?;
    let command = json!({
        "hook_event_name": "PreToolUse", "tool_name": "Bash",
        "tool_input": {"command": "make reseed"},
    });
    stage.hook("tides", "tuesday", command)?;
    stage.hook("tides", "tuesday", prompt("Thanks, commit this."))
}

fn keep(stage: &Stage) -> Result<(), Error> {
    stage.step(
        "Propose a memory",
        "Nothing that an agent wants kept is permanent at once. This note cites a line of a \
         source, and waits in the inbox.",
    )?;
    stage.write(
        "vault/sources/gauge-manual.md",
        "# Gauge manual\n\nA gauge reports every six minutes.\n",
    )?;
    stage.rutter(&[
        "remember",
        "Poll each gauge every six minutes, since it reports no more often.",
        "--source",
        "sources/gauge-manual.md#line=3",
    ])?;

    stage.step(
        "Accept it",
        "`rutter inbox --review` shows each proposal as a diff, and asks. Accepting checks it \
         again, and `rutter undo` takes it back.",
    )?;
    stage.rutter(&["accept", "--all"])?;

    stage.step(
        "Let the evidence change",
        "The manual now says something else. The note is no longer given as true, and `check` \
         shows the old text beside the new.",
    )?;
    stage.write(
        "vault/sources/gauge-manual.md",
        "# Gauge manual\n\nA gauge reports every minute.\n",
    )?;
    stage.rutter(&["search", "-n", "1", "how often do we poll a gauge?"])?;
    stage.rutter(&["check", "notes/poll-each-gauge-every-six-minutes-since-it-reports-no-more.md"])
}

fn shape(stage: &Stage) -> Result<(), Error> {
    stage.step(
        "See another design",
        "In a terminal, `rutter init` asks a few questions. Other answers give other folders, \
         words and rules; --dry-run only shows them.",
    )?;
    stage.rutter(&["init", "journal", "--preset", "personal", "--dry-run"])?;

    stage.step("Ask why", "Every generated file and setting can say why it is there.")?;
    stage.rutter(&["why", "work.depth"])?;

    stage.step(
        "Change your mind",
        "Another word for a note renames the folder, the template and the rules, mends every link \
         and keeps your edits. It is a proposal like any other.",
    )?;
    stage.rutter(&["evolve", "set", "note=memo"])?;
    stage.rutter(&["accept", "--all"])?;

    stage.step(
        "Ask for advice",
        "A small library on how to run a vault is built in. Each answer comes with its limits.",
    )?;
    stage.rutter(&["ask", "-n", "1", "should I sort my notes into folders?"])
}
