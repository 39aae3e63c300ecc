//! What is asked from the ordinary project, in the form that `table` describes. `{own-…}` is that
//! project's; `{note}`, `{session}`, `{proposal}` and the like are the private project's.

pub const COMMANDS: &str = r#"
# Finding and reading.
ok    search '{question}' -n 50 --explain
ok    search 'gauge modem retries' -n 50 --scope <all|sessions|commits|sources|tasks>
ok    search gauge --scope all --budget 20000
ok    search <--path private|--path 'private/**'|--tag gauge|--where project=zqrepo|zqbody>
ok    search gauge --vault ../vault --scope all -n 50
ok    show <retry-policy|hearsay|gauge-access>
ok    show <session:{own-session}|commit:{own-commit}|sources/manual.md>
ok    show '**/*.md'
no    show <{note}|gauge-retries|'[[modem notes]]'|vault:vault/{note}|{home}/vault/{note}>
no    show <gauge-retrie|retry-policy-z|zqlinker|private/projects/zqrepo.md|{task}>
no    show <session:{session}#turn=1|session:c11e|session:{imported}|commit:{commit}>
no    show <repo:zqrepo/README.md|private/notes/bad-fields.md|private/notes/zqunreadable.md>
any   show <'private/**'|'private/notes/*.md'|'vault:vault/private/*/*.md'>
ok    cite <retry-policy#line=1|src/gauge.rs#symbol=poll|session:{own-session}#turn=1>
no    cite <{note}#lines=1-12|gauge-retries|vault:vault/{note}|session:{session}#turn=1>
no    cite <repo:zqrepo/README.md|repo:zqrepo/src/gauge.rs#symbol=poll|session:c11e0002>
ok    why <|hearsay|retry-policy|modem-lockout|notes/home.md>
no    why <{note}|gauge-retries|retry-policy-z>
any   why private
ok    sessions <|{own-session}|--host claude --since 2020>
no    sessions <{session}|c11e0002|c11e>
any   sessions --project <zqrepo|example.com/zqowner/zqrepo>
ok    handover <{own-session}|--from claude>
no    handover <{session}|c11e>
ok    brief <|--explain|--subagent>
any   brief --explain --project <zqrepo|example.com/zqowner/zqrepo>
ok    recall <'{question}'|--command '{command}'|--edit src/gauge.rs|--error '{error}'>
any   recall '{question}' --session {session}
ok    mute <|retry-policy|session:{own-session}#turn=1|commit:{own-commit}|repo:api/README.md>
no    mute <{note}|session:{session}#turn=1|commit:{commit}|repo:zqrepo/README.md>
ok    ask 'how many retries does a private gauge get?'

# The state of things.
ok    <help|next|next --all|stats|status --ignored|index --keyword --rebuild|capture>
finds <doctor|privacy>
finds check <|--full --kernel|--format github|--changed|--fix>
any   check <private|{note}|private/notes/loose-end.md>
user  check --baseline

# Proposals.
ok    inbox <|{own-proposal}>
no    inbox <{proposal}|{proposal-prefix}>
ok    remember <'{topic}.'|'The modem takes {secret}.'|'{topic}.' --private>
ok    remember 'The harbour gauge is polled every minute, always.'
ok    remember 'Always give a silent tide gauge three retries.' --kind directive
ok    remember 'The modem locks.' --source <session:{own-session}#turn=1|retry-policy>
 ok   accept --all
no    remember 'The modem locks.' --source <{note}|session:{session}#turn=1|repo:zqrepo/README.md>
no    remember 'The modem locks.' --supersedes gauge-retries
any   remember '{topic}.' --project zqrepo
ok    accept <{own-proposal}|--all>
no    accept <{proposal}|{proposal-prefix}>
ok    reject {own-proposal} --reason 'It is not so'
no    reject {proposal}
ok    undo {own-receipt} <|--dry-run>
no    undo {receipt} <|--dry-run>
no    undo {own-receipt} {receipt}

# Notes.
ok    note new 'Gauge retries again' --text '{topic}.' <|--dry-run|--private>
any   note new 'Gauge retries' --text '{topic}.' <|--private>
any   note new 'Gauge limits' --text 'See [[gauge-retries]].' <|--project zqrepo>
no    note new 'Gauge limits' <--source {note}|--template {note}|--topic gauge-retries>
ok    note set retry-policy --section 'Retry policy' --text 'Four retries.'
 finds check --full
no    note set <{note}|gauge-retries> status=done <|--dry-run>
no    note set retry-policy sources+=session:{session}#turn=1
ok    note mv <retry-policy|modem-lockout> notes/backoff.md --dry-run
ok    note mv retry-policy notes/backoff.md
 ok   accept --all
 ok   undo {last} --dry-run
 ok   undo {last}
ok    note mv retry-policy notes/backoff.md
 ok   inbox
 ok   sync
no    note mv {note} <notes/|private/notes/other.md --dry-run>
any   note mv spring-review {note}
ok    note supersede retry-policy modem-lockout
no    note supersede <gauge-retries retry-policy|retry-policy gauge-retries>
no    note promote <{note}|retry-policy>
any   note confirm <retry-policy|hearsay|hearsay --dry-run>
no    note confirm <{note}|zqlinker --dry-run>

# Tasks.
ok    task add 'Audit the gauge retries' <|--private>
any   task add 'Audit the gauge retries' --project zqrepo
ok    task list <|--all|--all --due>
ok    task <reorder|drop> 'gauge retries'
ok    task done 'gauge retries' --lesson '{topic}.'
no    task <reorder|done|drop> Audit

# Sources and work.
ok    learn <files|notes> ../papers/leaflet.md
 finds work run --user-asked --command 'sh {home}/runner.sh' --max-calls 9
ok    learn files ../vault/notes/gauge-access.md
 ok   work take
 ok   work take
any   learn <files|notes> <../vault/{note}|../vault/private --dry-run|../client/README.md>
 any  work run --user-asked --command 'sh {home}/runner.sh' --max-calls 9
ok    learn changes <|--dry-run>
ok    learn tasks
any   learn tasks swap-the-modem-zqfinished
ok    sources
ok    sources add ../papers/leaflet.md --url https://example.com/leaflet
any   sources add ../vault/{note} --url https://example.com/leaflet
finds sources test
no    sources <test|retire --force> {source}
user  sources retire <{own-source}|--all> --force
ok    work <|show|show {own-order}|take|retry|drop {own-order}>
no    work <show|retry|drop> {order}
ok    work submit {own-order} --result '{"nothing_durable": "Only a sign"}'
 ok   accept --all
no    work submit {order} --result <'{}'|'{"nothing_durable": "Only a sign"}'>
ok    work review <hearsay|gauge-access|sign-in|retry-policy|{own-proposal}>
 finds work run --user-asked --command 'sh {home}/runner.sh' --max-calls 9
no    work review <{proposal}|{note}>
any   work run {order} --user-asked --command 'sh {home}/runner.sh'

# Upkeep and design.
ok    mine <--dry-run|--memories>
ok    mine --distil {own-session}
 finds work run --user-asked --command 'sh {home}/runner.sh' --max-calls 9
no    mine --distil {session}
ok    <consolidate|rethink> --orders
 ok   work
 finds work run --user-asked --command 'sh {home}/runner.sh' --max-calls 20
ok    rethink
no    rethink {observation} --as archive
ok    evolve <|reseed --dry-run|domain Recipes>
ok    evolve set folders.notes=cards --dry-run
ok    evolve set note=card folders.inbox=drafts folders.tasks=chores folders.sources=papers
 ok   inbox
 finds accept --all
 finds check --full
 ok   sync
ok    upgrade --restore

# Graphs and code.
ok    graph <backlinks|neighbours --depth 3|suggest|mentions> <retry-policy|modem-lockout>
no    graph <backlinks|neighbours|suggest|mentions|extract> gauge-retries
ok    graph neighbours hearsay
no    graph neighbours <entity:gauge|'Modem zqentity'>
ok    graph path retry-policy modem-lockout
no    graph path retry-policy {note}
ok    graph <suggest|mentions|communities|hubs|bridges|orphans|triangles|report|report --save>
ok    graph export <|--format csv|--format graphml>
ok    graph extract notes
 finds work run --user-asked --command 'sh {home}/runner.sh' --max-calls 20
any   graph extract private
ok    learn questions notes
any   learn questions private
ok    ui --export ../out/graph.html
ok    code <explore '{question}'|why src/gauge.rs|why poll|callers poll|callees poll>
ok    code <implementations poll|routes>
finds code review <|HEAD~1|HEAD~1 --format github>
ok    code <path retry wait|impact src/gauge.rs|affected HEAD~1|symbols l|outline|index>
any   code <outline|why|impact> <../client/src/gauge.rs|repo:zqrepo/src/gauge.rs>

# Evaluation.
ok    eval recall ../questions.jsonl --mode keyword --misses
ok    eval memory ../probes.jsonl --user-asked --trials 1 --command 'sh {home}/runner.sh'

# The device.
ok    init <../vault --yes|../second --yes --dry-run>
ok    connect claude --project
 ok   disconnect claude --project
ok    import --host claude <|../.claude/projects/client>
ok    init context --yes
 ok   trust
 ok   brief
 ok   search gauge --scope all -n 50
ok    collection add shelf ../shelf
 ok   search gauge -n 50
 ok   collection remove shelf
any   collection add inner ../vault/private
 ok   search gauge -n 50
ok    privacy add <example.com/elsewhere|example.com/zqowner|example.com>
ok    setup <--dry-run|--yes --host claude|--undo>
no    archive sync
no    archive link ../sessions.git
ok    archive unlink
ok    backup save ../backup.tar.gz
 ok   backup restore ../backup.tar.gz
ok    forget <{own-session}|notes/retry-policy.md> <|--dry-run>
no    forget <{session}|c11e0002|{note}> --dry-run
no    forget <{session}|{note}>
ok    <completions bash|man|tour search>

# A round of upkeep, which ends at the remote.
ok    mine --limit 9
 ok   consolidate
 ok   graph report --save
 ok   inbox
 finds accept --all
 finds check --fix
 ok   sync
"#;

/// What the private project is shown of its own, which must be every marker.
pub const CONTROL: &str = r#"
ok    show <{note}|zqlinker|loose-end|private/projects/zqrepo.md|repo:zqrepo/src/gauge.rs>
ok    show <session:{session}|session:{imported}|commit:{commit}|vault:vault/{note}>
ok    search gauge --scope all -n 50
ok    <sessions|brief|task list|learn tasks|rethink|sources|inbox|mine --dry-run>
ok    <inbox {proposal-prefix}|work show {order}|undo {receipt} --dry-run>
ok    <graph export|sources test {source}|cite session:{session}#turn=1|cite repo:zqrepo/README.md>
finds <check|sources test>
any   show private/notes/bad-fields.md
"#;

pub const TOOLS: &str = r#"
ok    search {"query": "{question}", "limit": 50, "scope": "<project|all|sessions|commits>"}
ok    search {"query": "gauge", "path": ["private"]}
ok    show {"refs": ["<retry-policy|session:{own-session}|commit:{own-commit}|**/*.md>"]}
no    show {"refs": ["<{note}|gauge-retries|retry-policy-z|vault:vault/{note}>"]}
no    show {"refs": ["<session:{session}#turn=1|session:c11e|repo:zqrepo/README.md>"]}
any   show {"refs": ["private/**"]}
ok    brief {}
any   brief {"project": "zqrepo"}
ok    sessions <{}|{"id": "{own-session}"}>
no    sessions {"id": "<{session}|c11e>"}
any   sessions {"project": "zqrepo"}
ok    check {}
any   check {"paths": ["<private|private/notes/loose-end.md>"]}
ok    remember {"text": "<{topic}.|The modem takes {secret}.>"}
no    remember {"text": "It locks.", "sources": ["<{note}|session:{session}#turn=1>"]}
no    remember {"text": "It locks.", "supersedes": "gauge-retries"}
ok    work <{}|{"id": "{own-order}"}>
ok    work {"id": "{own-order}", "result": {"nothing_durable": "Only a sign"}}
no    work {"id": "{order}"<|, "result": {"nothing_durable": "Only a sign"}>}
ok    graph {"ask": "code <explore|why|impact|callers|callees|symbols>", "about": "poll"}
ok    graph {"ask": "code implementations", "about": "poll"}
ok    graph {"ask": "code routes"}
ok    graph {"ask": "code path", "about": "retry", "to": "wait"}
ok    graph {"ask": "<code affected|code outline|graph communities|graph report>"}
ok    graph {"ask": "graph <backlinks|neighbours|suggest>", "about": "retry-policy"}
no    graph {"ask": "graph <backlinks|neighbours|suggest>", "about": "gauge-retries"}
ok    graph {"ask": "graph path", "about": "retry-policy", "to": "modem-lockout"}
no    graph {"ask": "graph path", "about": "retry-policy", "to": "{note}"}
"#;

pub const ROUTES: &str = r#"
ok    search {"query": "{question}", "limit": 50, "scope": "<project|all>"}
ok    search {"query": "gauge", "path": ["private"]}
ok    <status|stats|check|inbox|sessions|graph/export|page/today> {}
ok    <mute|page/stamps|page/facets|page/decisions> {}
ok    page/<health|history|recalled> {"limit": 1000}
any   page/history {"limit": 1, "proposal": "{proposal}"}
ok    page/decisions {"project": "api"}
no    page/decisions {"project": "zqrepo"}
no    page/recalled {"limit": 1000, "session": "<{session}|c11e>"}
ok    page/try {"prompt": "{question}"<|, "session": "{session}">}
no    page/keep {"session": "{session}", "at": 0, "seen": ""}
no    page/amend {"note": "{note}", "seen": "0", "retire": true}
no    page/text {"ref": "commit:{commit}", "session": "{session}"}
ok    mute {"ref": "session:{own-session}#turn=1"}
no    mute {"ref": "<{note}|session:{session}#turn=1|commit:{commit}>"}
ok    <next|task/list> {"all": true}
ok    <inbox|page/proposal|accept|reject> {"id": "{own-proposal}"}
no    <inbox|page/proposal|accept|reject> {"id": "{proposal}"}
ok    page/edit {"id": "{own-proposal}", "seen": "{seen}", "path": "{file}", "text": "Polled."}
no    page/edit {"id": "{proposal}", "seen": "0", "path": "{note}", "text": "Polled."}
ok    undo {"id": "{own-receipt}"}
no    undo {"id": "{receipt}"}
any   note/confirm {"note": "<retry-policy|hearsay>"}
no    <note/confirm|graph/backlinks> {"note": "{note}"}
ok    graph/backlinks {"note": "retry-policy"}
ok    task/add {"title": "Audit the gauge retries"}
ok    task/<done|drop> {"task": "gauge retries"}
no    task/<done|drop> {"task": "Audit"}
ok    <sessions|page/digest> {"id": "{own-session}"}
no    <sessions|page/digest> {"id": "<{session}|c11e>"}
any   sessions {"project": "zqrepo"}
ok    forget {"target": "<{own-session}|notes/retry-policy.md>", "dry_run": true}
no    forget {"target": "<{session}|{note}>", "dry_run": <true|false>}
ok    page/note {"ref": "<hearsay|retry-policy|modem-lockout|notes/home.md>"}
ok    page/text {"ref": "<repo:api/README.md|commit:{own-commit}>"}
no    page/<note|text> {"ref": "<{note}|gauge-retries|vault:vault/{note}|retry-policy-z>"}
no    page/<note|text> {"ref": "<session:{session}#turn=1|repo:zqrepo/README.md|commit:{commit}>"}
"#;
