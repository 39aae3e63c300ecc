// Sessions for the tests, as their hosts write them.

/** A repository with a remote, made once. */
export function repository(home, project) {
  if (home.has(project)) return;
  home.write(`${project}/README.md`, `# ${project}\n`);
  home.git(project, "init", "--initial-branch=main");
  home.git(project, "config", "remote.origin.url", `git@example.com:harbour/${project}.git`);
  home.git(project, "add", ".");
  home.git(project, "commit", "-m", `Start ${project}`);
}

/** From now on, sessions are recorded under this machine's name. */
export function onMachine(home, name) {
  const file = ".config/rutter/config.toml";
  home.write(file, `machine = "${name}"\n${home.read(file).replace(/^machine = .*\n/m, "")}`);
}

/** A Claude Code transcript. Each turn is a prompt, an answer, their time, and that of the answer if it is later. */
function transcribe(home, project, session, turns) {
  const records = turns.flatMap(([prompt, answer, timestamp, answered = timestamp]) =>
    [
      ["user", prompt],
      ["assistant", [{ type: "text", text: answer }]],
    ].map(([type, content]) => ({
      type,
      uuid: crypto.randomUUID(),
      sessionId: session,
      cwd: home.path(project),
      timestamp: type === "user" ? timestamp : answered,
      message: { role: type, content },
    })),
  );
  home.write(`transcripts/${session}.jsonl`, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  return home.path(`transcripts/${session}.jsonl`);
}

/** What the hook of a session tells at `prompt`. */
export function tell(home, project, session, prompt) {
  const transcript_path = home.path(`transcripts/${session}.jsonl`);
  return home.hook({
    session_id: session,
    cwd: home.path(project),
    transcript_path,
    hook_event_name: "UserPromptSubmit",
    prompt,
  });
}

/** One session, sent to the hooks as Claude Code would. With a `subject`, it makes a commit. */
export function work(home, project, session, turns, subject) {
  repository(home, project);
  const transcript_path = home.path(`transcripts/${session}.jsonl`);
  const event = { session_id: session, cwd: home.path(project), transcript_path };
  home.hook({ ...event, hook_event_name: "SessionStart" });
  const began = new Date().toISOString();
  tell(home, project, session, turns[0][0]);
  transcribe(
    home,
    project,
    session,
    turns.map(([prompt, answer]) => [prompt, answer, began, new Date().toISOString()]),
  );
  if (subject) home.git(project, "commit", "--allow-empty", "-m", subject);
  home.hook({ ...event, hook_event_name: "SessionEnd" });
  home.rutter("capture");
}

/** Past sessions of Claude Code, each under its id. */
export function importClaude(home, project, sessions) {
  repository(home, project);
  const files = Object.entries(sessions).map(([id, turns]) => transcribe(home, project, id, turns));
  home.rutter("import", "--host", "claude", ...files);
}

export function importCodex(home, project, id, prompt, timestamp) {
  repository(home, project);
  const records = [
    { timestamp, type: "session_meta", payload: { id, timestamp, cwd: home.path(project) } },
    { timestamp, type: "event_msg", payload: { type: "user_message", message: prompt } },
  ];
  home.write(`.codex/sessions/${id}.jsonl`, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  home.rutter("import", "--host", "codex");
}
