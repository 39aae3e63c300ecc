import { execFile } from "node:child_process";

const COMMAND = ["rutter", "hook"];
// A hook keeps a shorter deadline of its own; this only bounds a machine that has stalled.
const TIMEOUT = 10_000;

/**
 * @typedef {object} Reply
 * @property {string} [systemMessage]
 * @property {string} [permissionDecisionReason]
 * @property {{ additionalContext?: string }} [hookSpecificOutput]
 */

/**
 * A session goes on whatever becomes of rutter, so every failure is an empty reply.
 * @param {object} event
 * @returns {Promise<Reply>}
 */
function runHook(event) {
  return new Promise((resolve) => {
    const [program = "", ...words] = COMMAND;
    const child = execFile(program, words, { timeout: TIMEOUT, windowsHide: true }, (_, output) => {
      try {
        resolve(JSON.parse(output));
      } catch {
        resolve({});
      }
    });
    child.stdin?.on("error", () => {});
    child.stdin?.end(JSON.stringify(event));
  }).catch(() => ({}));
}

/**
 * One agent's line to rutter. What rutter says waits for the next prompt or result, which carries it.
 * @param {{ session_id: string, cwd: string, agent_id?: string, transcript_path?: string }} session
 * @param {(notice: string) => void} [notify]
 */
export function connect(session, notify) {
  /** @type {string[]} */
  const waiting = [];
  /** @type {Promise<Reply>} */
  let last = Promise.resolve({});
  /** @param {string} name @param {object} [fields] */
  const send = (name, fields) => {
    last = last.then(async () => {
      const reply = await runHook({ hook_event_name: name, ...session, ...fields });
      const context = reply.hookSpecificOutput?.additionalContext;
      if (context) waiting.push(context);
      try {
        if (reply.systemMessage) notify?.(reply.systemMessage);
      } catch {
        // The host's screen may be gone by now.
      }
      return reply;
    });
    return last;
  };
  /** @param {string} name @param {object} fields */
  const ask = async (name, fields) => {
    await send(name, fields);
    return waiting.splice(0).join("\n");
  };
  return {
    /** @param {"startup" | "resume" | "compact"} source */
    start: (source) => send(session.agent_id ? "SubagentStart" : "SessionStart", { source }),
    /** @param {string} prompt */
    prompt: (prompt) => ask("UserPromptSubmit", { prompt }),
    /**
     * Gives the reason, if only the user may run this.
     * @param {string} tool_name @param {unknown} tool_input
     */
    before: async (tool_name, tool_input) =>
      (await send("PreToolUse", { tool_name, tool_input })).permissionDecisionReason,
    /** @param {string} tool_name @param {unknown} tool_input @param {string} output @param {boolean} failed */
    after: (tool_name, tool_input, output, failed) =>
      ask("PostToolUse", { tool_name, tool_input, tool_response: { output, failed } }),
    /** What waits, for a host that can give it sooner. @param {boolean} isKept By the host, for later requests. */
    async waiting(isKept) {
      await last;
      return (isKept ? waiting.splice(0) : waiting).join("\n");
    },
    idle: async () => session.agent_id || send("Stop"),
    end: async () => session.agent_id || send("SessionEnd"),
  };
}
