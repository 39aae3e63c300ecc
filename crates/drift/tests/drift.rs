//! Texts held against real repositories.
#![allow(clippy::disallowed_methods, reason = "tests set up their own files and programs")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use rutter_drift::{Checkout, Marks, Report, Text};
use rutter_vault::git::Repo;

struct Project {
    scratch: tempfile::TempDir,
    root: PathBuf,
}

fn soon() -> Instant {
    Instant::now() + Duration::from_secs(120)
}

impl Project {
    fn with(files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let project = Self { root: scratch.path().join("tides"), scratch };
        fs::create_dir(&project.root).unwrap();
        project.git(&["init", "--initial-branch=main"]);
        project.commit(files);
        project
    }

    fn git_on(&self, year: u32, arguments: &[&str]) -> String {
        let mut git = Command::new("git");
        git.current_dir(&self.root).args(["-c", "user.name=t", "-c", "user.email=t@example.com"]);
        git.env("GIT_CONFIG_GLOBAL", self.scratch.path().join("none"));
        let output = git
            .env("GIT_COMMITTER_DATE", format!("{year}-01-01T12:00:00Z"))
            .args(arguments)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    fn git(&self, arguments: &[&str]) -> String {
        self.git_on(2020, arguments)
    }

    /// A file with no text is removed.
    fn write(&self, files: &[(&str, &str)]) {
        for (file, text) in files {
            let file = self.root.join(file);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            if text.is_empty() {
                fs::remove_file(&file).unwrap();
                let _ = fs::remove_dir(file.parent().unwrap());
            } else {
                fs::write(file, text).unwrap();
            }
        }
    }

    fn commit_in(&self, year: u32, files: &[(&str, &str)]) -> String {
        self.write(files);
        self.git(&["add", "--all"]);
        self.git_on(year, &["commit", "--allow-empty", "-m", "Change things"]);
        self.git(&["rev-parse", "HEAD"])
    }

    fn commit(&self, files: &[(&str, &str)]) -> String {
        self.commit_in(2020, files)
    }

    fn cache(&self) -> PathBuf {
        self.scratch.path().join("cache")
    }

    fn survey_at(&self, root: &Path, deadline: Instant) -> (Vec<Text>, Report) {
        let repo = Repo::discover(root, soon()).unwrap();
        let checkout = Checkout::open(&repo).unwrap();
        let texts = checkout.documents();
        let report = checkout.survey(&texts, Some(&self.cache()), deadline);
        (texts, report)
    }

    fn report(&self) -> Report {
        self.survey_at(&self.root, soon()).1
    }

    /// Each as `old` or `old > new`.
    fn gone(&self) -> Vec<String> {
        let shown = |gone: rutter_drift::Gone| match gone.successor {
            Some(new) => format!("{} > {new}", gone.name),
            None => gone.name,
        };
        self.report().gone.into_iter().map(shown).collect()
    }

    fn gone_in(&self, text: &str) -> Vec<String> {
        self.write(&[("CLAUDE.md", text)]);
        self.gone()
    }
}

const NONE: [&str; 0] = [];

/// It has lost `load_tides` and `scripts/seed.sh`.
fn renamed() -> Project {
    let project = Project::with(&[
        ("src/app.py", "def load_tides():\n    return 1\n\ndef draw_chart():\n    return 2\n"),
        ("scripts/seed.sh", "true\n"),
    ]);
    project.commit(&[
        ("src/app.py", "def fetch_tides():\n    return 1\n\ndef draw_chart():\n    return 2\n"),
        ("scripts/seed.sh", ""),
    ]);
    project
}

#[test]
fn a_lost_name_is_given_with_its_line_its_commit_and_its_latest_successor() {
    let project = renamed();
    let removal = project.git(&["rev-parse", "HEAD"]);
    project.commit(&[(
        "src/app.py",
        "def read_levels():\n    return 1\n\ndef draw_chart():\n    return 2\n",
    )]);
    let text = "---\ntitle: Rules\n---\nSeed with `scripts/seed.sh`.\n\nCall `load_tides()`, then\n`draw_chart()` in `src/app.py`.\n";
    assert_eq!(project.gone_in(text), ["scripts/seed.sh", "load_tides > read_levels"]);
    let places: Vec<_> =
        project.report().gone.into_iter().map(|gone| (gone.line, gone.commit)).collect();
    assert_eq!(places, [(4, Some(removal.clone())), (6, Some(removal))]);
}

#[test]
fn a_name_is_found_however_a_text_gives_it() {
    let project = renamed();
    for text in [
        "Call load_tides() first.",
        "Run scripts/seed.sh.",
        "See `src/app.py:load_tides`.",
        "See `app.load_tides(port)`.",
        "See [the script](scripts/seed.sh).",
        "Run `seed.sh`.",
        "Look in `scripts/`.",
        "```sh\n./scripts/seed.sh --all\n```",
        "```python\nlevels = load_tides()\n```",
        "| Step | Call |\n|---|---|\n| 1 | `load_tides` |",
        "Call `load_tides()` if the file was changed.",
        "Stale rows are deleted by `load_tides()`.",
        "The cache was slow. Call `load_tides()` first.",
        "## Removed\n\nNothing.\n\n## Loading\n\nCall `load_tides()`.",
    ] {
        assert_eq!(project.gone_in(text).len(), 1, "{text}");
    }
}

#[test]
fn definitions_are_known_in_many_languages() {
    for (file, code, name) in [
        ("a.rs", "pub(crate) async fn NAME(port: u8) {\n    work();\n}\n", "load_tides"),
        ("a.go", "func (s *Store) NAME(port int) error {\n\treturn nil\n}\n", "LoadTides"),
        ("a.ts", "export const NAME = async () => {\n  work();\n};\n", "loadTides"),
        ("a.ts", "class A {\n  async NAME(port: number): Promise<void> {\n  }\n}\n", "loadTides"),
        ("A.java", "class A {\n  public List<Tide> NAME(int port) {\n  }\n}\n", "loadTides"),
        ("a.c", "static int NAME(int port)\n{\n}\n", "load_tides"),
        ("a.rb", "class NAME\nend\n", "Loader"),
        ("a.py", "NAME = 3\n", "MAX_TIDES"),
        ("a.py", "def f():\n    return os.getenv(\"NAME\")\n", "TIDES_PORT"),
    ] {
        let project = Project::with(&[(file, &code.replace("NAME", name))]);
        project.commit(&[(file, &code.replace("NAME", "OTHER_ONE"))]);
        assert_eq!(
            project.gone_in(&format!("Use `{name}`.")),
            [format!("{name} > OTHER_ONE")],
            "{file}"
        );
    }
}

#[test]
fn scripts_targets_subcommands_and_flags_are_the_projects_own() {
    let files = |[script, target, verb, flag]: [&str; 4]| {
        [
            format!(
                "{{\n  \"name\": \"tides\",\n  \"scripts\": {{\n    \"{script}\": \"eslint .\",\n    \"test\": \"jest\"\n  }}\n}}\n"
            ),
            format!("all: build\n\tcc a.c\n\n{target}: all\n\t./ship\n"),
            format!(
                "sub.add_parser(\"{verb}\")\nsub.add_parser(\"show\")\nparser.add_argument(\"-n\", \"--{flag}\")\n"
            ),
        ]
    };
    let [package, make, cli] = files(["lint", "deploy", "prune", "dry-run"]);
    let project =
        Project::with(&[("package.json", &package), ("Makefile", &make), ("cli.py", &cli)]);
    let [package, make, cli] = files(["style", "ship", "trim", "preview"]);
    project.commit(&[("package.json", &package), ("Makefile", &make), ("cli.py", &cli)]);
    assert_eq!(
        project.gone_in("```sh\nnpm run lint && npm test\nmake all deploy\ntides prune\npython cli.py show --dry-run\n```"),
        ["npm run lint > npm run style", "make deploy > make ship", "tides prune > tides trim", "--dry-run > --preview"]
    );
    assert_eq!(
        project.gone_in(
            "Use `git prune --dry-run`, `npm run other` and `deploy`. We make deploy easy."
        ),
        NONE
    );
}

#[test]
fn flags_and_subcommands_that_a_library_derives_are_known() {
    let code = |verb, flag| {
        format!(
            "struct Cli {{\n    #[arg(long)]\n    {flag}: bool,\n}}\n\nenum Command {{\n    Show,\n    List,\n    {verb},\n}}\n"
        )
    };
    let project = Project::with(&[("src/main.rs", &code("PruneAll", "dry_run"))]);
    project.commit(&[("src/main.rs", &code("Trim", "preview"))]);
    assert_eq!(
        project.gone_in("`tides prune-all --dry-run`, or `tides show --preview`"),
        ["tides prune-all > tides trim", "--dry-run > --preview"]
    );
}

#[test]
fn text_about_the_past_is_no_drift() {
    let project = renamed();
    for text in [
        "`load_tides()` was renamed to `fetch_tides()`.",
        "We no longer have `scripts/seed.sh`.",
        "Do not call `load_tides()`. It has been removed.",
        "These are deprecated:\n\n- `load_tides()`\n- `scripts/seed.sh`",
        "## Upgrading\n\n### Loading\n\nCall `load_tides()`.",
        "## 1.2.0\n\n- Add `load_tides()`",
        "| Old | New |\n|---|---|\n| `load_tides` | `fetch_tides` |",
        "Use `fetch_tides()` instead of `load_tides()`.",
        "`load_tides()` is now `fetch_tides()`.",
        "`load_tides()` → `fetch_tides()`",
        "- [x] Speed up `load_tides()`",
        "~~`load_tides()`~~",
        "```python\n# Before\nload_tides()\n```",
        "---\nstatus: superseded\n---\nCall `load_tides()`.",
        "---\ntype: session\n---\nCall `load_tides()`.",
        "# Loading\n\nStatus: archived\n\nCall `load_tides()`.",
    ] {
        assert_eq!(project.gone_in(text), NONE, "{text}");
    }
    for file in [
        "CHANGELOG.md",
        "docs/release-notes/a.md",
        "MIGRATION.md",
        "archive/a.md",
        "log/2020-01-02.md",
    ] {
        project.write(&[(file, "Call `load_tides()`.")]);
    }
    assert_eq!(project.gone(), NONE);
}

#[test]
fn a_report_on_one_piece_of_work_is_no_drift() {
    let project = renamed();
    for (file, opening) in [
        ("docs/LOADER_AUDIT.md", ""),
        ("docs/pr-12-notes.md", ""),
        ("docs/research/loading.md", ""),
        ("docs/a.md", "# Loading\n\n**Date:** 2020-01-02"),
        ("docs/b.md", "# Loader speed analysis"),
        ("docs/audit-log.md", "# The audit log\n\nLast updated: 2020-01-02"),
    ] {
        project.write(&[(file, &format!("{opening}\n\nCall `load_tides()`."))]);
    }
    let paths: Vec<String> = project.report().gone.into_iter().map(|gone| gone.path).collect();
    assert_eq!(paths, ["docs/audit-log.md"]);
}

#[test]
fn a_word_an_example_and_another_projects_name_are_no_drift() {
    let old = "import requests\ndef load():\n    requests.get_adapter()\n    run([\"git\", \"--no-verify\"])\ndef get_port():\n    pass\n";
    let project =
        Project::with(&[("app.py", old), ("tests/a.py", "def my_handler():\n    pass\n")]);
    project.commit(&[("app.py", "import requests\n"), ("tests/a.py", "pass\n")]);
    assert_eq!(project.gone_in("Call `get_port()`."), ["get_port"]);
    for text in [
        "We `load` it, with `never_had()` from `src/never.py` and `my_handler`.",
        "Use `get_adapter()`, `--no-verify`, `requests.get_port()` and `socket.get_port()`.",
        "```python\ndef get_port():\n    return 1\nget_port()\n```",
        "```python\nfrom harbour import get_port\nget_port()\n```",
    ] {
        assert_eq!(project.gone_in(text), NONE, "{text}");
    }
}

#[test]
fn a_name_that_a_manual_took_up_long_after_its_removal_is_a_namesake() {
    let project = renamed();
    project.commit_in(2021, &[]);
    project.commit_in(2022, &[("docs/plugins.md", "Your plugin may have a `load_tides()`.")]);
    assert_eq!(project.gone(), NONE);
    assert_eq!(project.gone_in("Call `load_tides()`.").len(), 1);
}

#[test]
fn what_still_stands_is_ignored_or_is_generated_is_alive() {
    let project = Project::with(&[
        ("a.py", "def load_tides():\n    pass\n"),
        ("out/api.json", "1"),
        ("conf/local.toml", "2"),
        ("lib/util.py", "x = 3\n"),
        ("api/tides.py", "y = 4\n"),
    ]);
    project.commit(&[
        ("a.py", "open(join(OUT, 'api.json'), 'w')\n"),
        ("jobs.yaml", "call: load_tides\n"),
        (".gitignore", "local.toml\n"),
        ("out/api.json", ""),
        ("conf/local.toml", ""),
        ("lib/util.py", ""),
        ("core/util.py", "x = 3\n"),
        ("api/tides.py", ""),
        ("api/src/tides.py", "y = 4\n"),
    ]);
    let text = "`api/tides.py`, `load_tides()`, `out/api.json`, `conf/local.toml`, `util.py`, `lib/util.py`, `lib/`";
    assert_eq!(project.gone_in(text), ["lib/util.py > core/util.py", "lib/ > core"]);
}

#[test]
fn a_vault_in_the_checkout_keeps_no_name_alive_and_only_its_lasting_notes_count() {
    let project = renamed();
    for file in ["notes/a.md", "ops/excerpts/a.txt", "sources/a.md", "private/notes/a.md"] {
        project.write(&[
            ("context/rutter.toml", "\n"),
            (&format!("context/{file}"), "`load_tides()`"),
        ]);
    }
    let paths: Vec<String> = project.report().gone.into_iter().map(|gone| gone.path).collect();
    assert_eq!(paths, ["context/notes/a.md"]);
}

#[test]
fn the_cache_follows_branches_and_uncommitted_work_and_survives_damage() {
    let project = renamed();
    let text = "`load_tides()` and `draw_chart()`";
    assert_eq!(project.gone_in(text), ["load_tides > fetch_tides"]);
    project.write(&[("src/app.py", "def fetch_tides():\n    return 1\n")]);
    let commits: Vec<bool> =
        project.report().gone.iter().map(|gone| gone.commit.is_some()).collect();
    assert_eq!(commits, [true, false]);
    project.git(&["checkout", "--force", "-b", "other", "HEAD~"]);
    assert_eq!(project.gone(), NONE);
    project.git(&["checkout", "main"]);
    for file in fs::read_dir(project.cache().join("drift")).unwrap().flatten() {
        let mut bytes = fs::read(file.path()).unwrap();
        let at = bytes.windows(11).position(|word| word == b"fetch_tides").unwrap();
        bytes[at] ^= 1;
        fs::write(file.path(), bytes).unwrap();
    }
    assert_eq!(project.gone(), ["load_tides > fetch_tides"]);
}

#[test]
fn a_commit_is_read_only_once() {
    let project = renamed();
    project.commit(&[("CLAUDE.md", "`load_tides()` and `scripts/seed.sh`")]);
    let before = project.gone();
    let blob = project.git(&["rev-parse", "HEAD~2:src/app.py"]);
    let (folder, file) = blob.split_at(2);
    fs::remove_file(project.root.join(".git/objects").join(folder).join(file)).unwrap();
    assert_eq!((project.gone(), before.len()), (before, 2));
    fs::remove_dir_all(project.cache()).unwrap();
    assert!(project.report().gap.unwrap().contains("lacks files of 1 of 2 commits"));
    assert_eq!(project.gone(), ["scripts/seed.sh"]);
}

#[test]
fn a_shallow_clone_and_a_deadline_are_owned_up_to() {
    let project = renamed();
    project.commit(&[("CLAUDE.md", "`load_tides()`")]);
    let (url, clone) =
        (format!("file://{}", project.root.display()), project.scratch.path().join("clone"));
    project.git(&["clone", "--depth=2", &url, "../clone"]);
    let report = project.survey_at(&clone, soon()).1;
    assert!(report.gone.is_empty() && report.gap.unwrap().contains("shallow"));
    project.git(&["-C", "../clone", "fetch", "--unshallow"]);
    let report = project.survey_at(&clone, soon()).1;
    assert_eq!((report.gone.len(), report.gap), (1, None));
    let report = project.survey_at(&clone, Instant::now()).1;
    assert!(report.gone.is_empty() && report.gap.unwrap().contains("time"));
}

#[test]
fn code_outside_a_sparse_checkout_or_in_a_submodule_is_not_gone() {
    let (project, library) = (renamed(), Project::with(&[("a.py", "load_tides = 1\n")]));
    project.commit(&[("CLAUDE.md", "`load_tides()`")]);
    project.git(&["sparse-checkout", "set", "docs"]);
    let report = project.report();
    assert!(report.gone.is_empty() && report.gap.unwrap().contains("sparse"));
    project.git(&["sparse-checkout", "disable"]);
    assert_eq!(project.gone().len(), 1);
    let url = library.root.to_str().unwrap();
    project.git(&["-c", "protocol.file.allow=always", "submodule", "add", url, "library"]);
    assert_eq!(project.gone(), NONE);
}

#[test]
fn a_mark_holds_for_its_line_until_that_is_edited_or_the_name_is_back() {
    let project = renamed();
    project.write(&[("CLAUDE.md", "Be brief.\n\nCall `load_tides()`.\n")]);
    let mark_on = |lines: &str| {
        let (texts, report) = project.survey_at(&project.root, soon());
        Marks::record(&project.cache(), &project.root, &texts, &report.gone);
        Marks::load(&project.cache(), &project.root).on(&texts[0].file(), || Some(lines.into()))
    };
    assert!(mark_on("New.\nCall `load_tides()`.").unwrap().contains("probably `fetch_tides`"));
    assert_eq!([mark_on("Be brief."), mark_on("`load_tides()` is gone.")], [None, None]);
    project.write(&[("src/old.py", "load_tides = fetch_tides\n")]);
    assert_eq!(mark_on("Call `load_tides()`."), None);
}
