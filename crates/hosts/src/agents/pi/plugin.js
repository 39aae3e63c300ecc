// Connects Pi to rutter.
import { connect } from "../../plugin/hook.js";

/**
 * @typedef {object} Context
 * @property {string} cwd
 * @property {boolean} hasUI
 * @property {{ getSessionId(): string, getSessionFile(): string | undefined }} sessionManager
 * @property {{ notify(text: string): void, confirm(title: string, text: string): Promise<boolean> }} ui
 *
 * @typedef {object} Event The fields of all the events that are used here.
 * @property {string} reason
 * @property {string} prompt
 * @property {string} toolName
 * @property {{ command?: string }} input
 * @property {{ type: string, text?: string }[]} content
 * @property {boolean} isError
 */

const TOOLS = ["bash", "powershell", "read", "edit", "write"];

/**
 * @param {{
 *   on(name: string, handler: (event: Event, context: Context) => unknown): void,
 *   sendMessage(message: object): void,
 * }} pi
 */
export default function (pi) {
  /** @type {ReturnType<typeof connect> | undefined} */
  let rutter;
  pi.on("session_start", async ({ reason }, { cwd, sessionManager, ui }) => {
    const transcript_path = sessionManager.getSessionFile();
    rutter = connect({ session_id: sessionManager.getSessionId(), cwd, transcript_path }, (text) =>
      ui.notify(text),
    );
    await rutter.start(reason === "resume" || reason === "reload" ? "resume" : "startup");
  });
  pi.on("before_agent_start", async ({ prompt }) => {
    const content = await rutter?.prompt(prompt);
    return content ? { message: { customType: "rutter", content, display: false } } : undefined;
  });
  pi.on("tool_call", async ({ toolName, input }, { hasUI, ui }) => {
    const reason = TOOLS.includes(toolName) && (await rutter?.before(toolName, input));
    const isAllowed = !reason || (hasUI && (await ui.confirm(`Run ${input.command}?`, reason)));
    return isAllowed ? undefined : { block: true, reason };
  });
  pi.on("tool_result", async ({ toolName, input, content, isError }) => {
    const output = content.map((part) => part.text ?? "").join("\n");
    const text = TOOLS.includes(toolName) && (await rutter?.after(toolName, input, output, isError));
    return text ? { content: [...content, { type: "text", text }] } : undefined;
  });
  pi.on("session_compact", async () => {
    await rutter?.start("compact");
    const content = await rutter?.waiting(true);
    if (content) pi.sendMessage({ customType: "rutter", content, display: false });
  });
  pi.on("session_shutdown", async () => void (await rutter?.end()));
}
