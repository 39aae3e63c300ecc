// Connects OpenCode to rutter: `server` for its first version, and `setup` for its second.
import { connect } from "../../plugin/hook.js";

/**
 * @typedef {{ id?: string, type: string, text?: string, synthetic?: boolean }} Part
 * @typedef {{ exit?: number | null }} Metadata
 * @typedef {{ type: string, properties?: { sessionID?: string }, data?: { sessionID?: string } }} Event
 */

const TOOLS = ["bash", "shell", "read", "edit", "write", "multiedit", "patch", "apply_patch"];

/**
 * The sessions that have had a prompt or a call.
 * @param {string} cwd
 * @param {(id: string) => Promise<string | undefined>} parentOf
 * @param {(notice: string) => void} [notify]
 */
function sessionsIn(cwd, parentOf, notify) {
  /** @type {Map<string | undefined, Promise<ReturnType<typeof connect>>>} */
  const open = new Map();
  /** @param {string} id */
  const begin = async (id) => {
    const parent = await parentOf(id).catch(() => undefined);
    const rutter = connect({ session_id: parent ?? id, agent_id: parent && id, cwd }, notify);
    await rutter.start("startup");
    return rutter;
  };
  /** @param {string} id */
  const of = (id) => {
    const rutter = open.get(id) ?? begin(id);
    open.set(id, rutter);
    return rutter;
  };
  return {
    of,
    /** @param {string} id @param {string} tool @param {unknown} input */
    async before(id, tool, input) {
      const reason = TOOLS.includes(tool) && (await (await of(id)).before(tool, input));
      if (reason) throw new Error(`${reason} Ask them to run it.`);
    },
    /** @param {string} id @param {string} tool @param {unknown} input @param {string} output @param {Metadata} [facts] */
    after: async (id, tool, input, output, facts) =>
      TOOLS.includes(tool) ? (await of(id)).after(tool, input, output, Boolean(facts?.exit)) : "",
    /** After compaction the agent goes on by itself, with no prompt to carry anything. @param {string} [id] */
    waiting: async (id) => (await open.get(id))?.waiting(false),
    /** @param {Event} event */
    async hear({ type, properties, data }) {
      const rutter = await open.get((properties ?? data)?.sessionID);
      if (/^session\.(idle|execution\.(succeeded|failed|interrupted))$/.test(type)) await rutter?.idle();
      if (/^session\.(compacted|compaction\.ended)$/.test(type)) await rutter?.start("compact");
    },
    end: async () => void (await Promise.all([...open.values()].map(async (it) => (await it).end()))),
  };
}

/**
 * @param {object} input
 * @param {string} input.directory
 * @param {{
 *   session: { get(request: object): Promise<{ data?: { parentID?: string } }> },
 *   tui: { showToast(request: object): Promise<unknown> },
 * }} input.client
 */
async function server({ directory, client }) {
  const sessions = sessionsIn(
    directory,
    async (id) => (await client.session.get({ path: { id } })).data?.parentID,
    (message) => void client.tui.showToast({ body: { message, variant: "info" } }).catch(() => {}),
  );
  return {
    /** @param {{ sessionID: string }} input @param {{ message: { id: string }, parts: Part[] }} output */
    async "chat.message"({ sessionID }, { message, parts }) {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const text = await (await sessions.of(sessionID)).prompt(typed.map((part) => part.text).join("\n"));
      const place = { id: `${parts.at(-1)?.id}r`, sessionID, messageID: message.id };
      if (text && parts.length) parts.push({ ...place, type: "text", text, synthetic: true });
    },
    /** @param {{ sessionID: string, tool: string }} call @param {{ args: unknown }} output */
    "tool.execute.before": ({ sessionID, tool }, { args }) => sessions.before(sessionID, tool, args),
    /**
     * @param {{ sessionID: string, tool: string, args: unknown }} call
     * @param {{ output: string, metadata?: Metadata }} result
     */
    async "tool.execute.after"({ sessionID, tool, args }, result) {
      const text = await sessions.after(sessionID, tool, args, result.output, result.metadata);
      if (text) result.output += `\n${text}`;
    },
    /** @param {{ sessionID?: string }} input @param {{ system: string[] }} output */
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const text = await sessions.waiting(sessionID);
      if (text) system.push(text);
    },
    /** @param {{ event: Event }} input */
    event: ({ event }) => sessions.hear(event),
    dispose: sessions.end,
  };
}

/**
 * @typedef {object} Call
 * @property {string} sessionID
 * @property {string} tool
 * @property {unknown} input
 * @property {{ content?: string | Part[], metadata?: Metadata }} [result]
 *
 * @param {{
 *   location: { directory: string },
 *   session: {
 *     get(request: object): Promise<{ parentID?: string }>,
 *     hook(name: string, handler: (event: { sessionID: string, prompt: { text: string }, system: Part[] }) => unknown): Promise<unknown>,
 *   },
 *   tool: { hook(name: string, handler: (call: Call) => unknown): Promise<unknown> },
 *   event: { subscribe(): AsyncIterable<Event> },
 * }} host
 */
async function setup(host) {
  // The first version calls this too, with none of these parts.
  if (!host.session?.hook) return;
  const sessions = sessionsIn(
    host.location.directory,
    async (sessionID) => (await host.session.get({ sessionID })).parentID,
  );
  await host.session.hook("prompt", async ({ sessionID, prompt }) => {
    const text = await (await sessions.of(sessionID)).prompt(prompt.text);
    if (text) prompt.text += `\n\n${text}`;
  });
  await host.session.hook("context", async ({ sessionID, system }) => {
    const text = await sessions.waiting(sessionID);
    if (text) system.push({ type: "text", text });
  });
  await host.tool.hook("execute.before", ({ sessionID, tool, input }) =>
    sessions.before(sessionID, tool, input),
  );
  await host.tool.hook("execute.after", async (call) => {
    const { content = [], metadata } = call.result ?? {};
    const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
    const output = parts.map((part) => part.text ?? "").join("\n");
    const text =
      call.result && (await sessions.after(call.sessionID, call.tool, call.input, output, metadata));
    if (text) call.result = { ...call.result, content: [...parts, { type: "text", text }] };
  });
  (async () => {
    for await (const event of host.event.subscribe()) await sessions.hear(event);
  })().catch(() => {});
  return sessions.end;
}

export default { id: "rutter", server, setup };
