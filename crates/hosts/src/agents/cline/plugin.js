// Connects Cline's CLI to rutter.
import { connect } from "../../plugin/hook.js";

/**
 * @typedef {{ role: string, content: { text?: string }[], metadata?: { displayRole?: string } }} Message
 * @typedef {{ agentId: string, parentAgentId?: string | null, messages: Message[] }} Snapshot
 * @typedef {{ commands?: unknown, files?: unknown }} Input
 * @typedef {{ result?: unknown, success?: boolean }} Outcome
 * @typedef {{ snapshot: Snapshot, toolCall: { toolName: string }, input: Input }} Call
 */

const TOOLS = ["run_commands", "read_files", "editor", "apply_patch"];
const session = { session_id: "", cwd: process.cwd() };
/** @type {Map<string | undefined, ReturnType<typeof connect>>} */
const agents = new Map();

/** @param {Snapshot} snapshot */
function agentOf({ agentId, parentAgentId }) {
  const agent_id = parentAgentId ? agentId : undefined;
  const known = agents.get(agent_id);
  if (known || !session.session_id) return known;
  const rutter = connect({ ...session, agent_id });
  agents.set(agent_id, rutter);
  rutter.start("startup");
  return rutter;
}

/**
 * One call may run several commands, or read several files.
 * @param {Call} call
 * @returns {unknown[]}
 */
function inputsOf({ toolCall, input }) {
  const field = input.commands ? "command" : "path";
  const all = TOOLS.includes(toolCall.toolName) ? [input.commands ?? input.files ?? input].flat() : [];
  return all.map((one) => (typeof one === "string" ? { [field]: one } : one));
}

export default {
  name: "rutter",
  manifest: { capabilities: ["hooks"] },
  /**
   * @param {unknown} _
   * @param {{ session?: { sessionId?: string }, cwd?: string, onDispose?(cleanup: () => unknown): void }} host
   */
  setup(_, host) {
    if (!host.session?.sessionId) return;
    Object.assign(session, { session_id: host.session.sessionId, cwd: host.cwd ?? session.cwd });
    agents.clear();
    host.onDispose?.(() => agents.get(undefined)?.end());
  },
  hooks: {
    /** @param {{ snapshot: Snapshot }} run */
    async beforeRun({ snapshot }) {
      const typed = snapshot.messages.findLast(
        (it) => it.role === "user" && it.metadata?.displayRole !== "system",
      );
      const text = await agentOf(snapshot)?.prompt(
        typed?.content.map((part) => part.text ?? "").join("\n") ?? "",
      );
      return text ? { appendContext: text } : undefined;
    },
    /** @param {Call} call */
    async beforeTool(call) {
      for (const input of call.toolCall.toolName === "read_files" ? [] : inputsOf(call)) {
        const reason = await agentOf(call.snapshot)?.before(call.toolCall.toolName, input);
        if (reason) return { skip: true, reason: `${reason} Ask them to run it.` };
      }
      return undefined;
    },
    /** @param {Call & { result: { output: Outcome | Outcome[] } }} call */
    async afterTool(call) {
      const [outcomes, told] = [[call.result.output].flat(), /** @type {string[]} */ ([])];
      for (const [number, input] of inputsOf(call).entries()) {
        const { result = "", success } = outcomes[number] ?? {};
        const text = await agentOf(call.snapshot)?.after(
          call.toolCall.toolName,
          input,
          `${result}`,
          !success,
        );
        if (text) told.push(text);
      }
      return told.length ? { appendContext: told.join("\n") } : undefined;
    },
    /** @param {{ snapshot: Snapshot }} run */
    afterRun: async ({ snapshot }) => void (await agentOf(snapshot)?.idle()),
  },
};
