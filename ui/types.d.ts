// What the page uses of each operation's reply.

export interface Rendered {
  title: string;
  fields: { name: string; values: string[] }[];
  html: string;
}
export interface Cited {
  ref: string;
  written: string;
  state: string;
  row: string | null;
  html: string | null;
  old: string | null;
  new: string | null;
  pin: string | null;
}
export interface FileChange {
  path: string;
  change: string;
  from: string | null;
  diff: string;
}
export interface Change {
  id: string | null;
  receipt: string | null;
  notices: string[];
  files: FileChange[];
}
export interface ProposedFile {
  path: string;
  text: string;
  rendered: Rendered | null;
  citations: Cited[];
  successor: { ref: string; rendered: Rendered } | null;
}
export interface Proposal {
  id: string;
  kind: string;
  title: string;
  actor: string;
  created: string;
  project: string | null;
  hash: string;
  team: boolean;
  reason: string | null;
  review: string | null;
  problem: string | null;
  warnings: string[];
  files?: FileChange[];
}
export interface Hit {
  ref: string;
  kind: "accepted" | "documented" | "stored" | "said" | "concluded" | "done" | "committed";
  author: string | null;
  path: string;
  title: string;
  heading: string | null;
  text: string;
  start_line: number;
  end_line: number;
  evidence: string;
  superseded_by: string | null;
  date: string | null;
}
export interface Task {
  id: string;
  path: string;
  title: string;
  priority: string | null;
  due: string | null;
  is_due: boolean;
  hash: string;
  project: string | null;
}
export interface Project {
  id: string;
  title: string;
  path: string;
  private: boolean;
  status: string;
  steps: string;
  last_session: string | null;
}
export interface Injection {
  moment: string | null;
  time: string;
  kind: string;
  chars: number;
  ref: string | null;
  opened: boolean;
}
export interface Session {
  id: string;
  host: string;
  machine: string;
  project: string | null;
  branch: string | null;
  ended: string;
  title: string | null;
  turns: number;
  private: boolean;
  ref: string | null;
  commits: { hash: string; subject: string }[];
  detail?: { injected: Injection[] };
}
export interface Finding {
  code: string;
  severity: string;
  path: string;
  line: number;
  message: string;
  remedy: string;
}
export interface Advice {
  code: string;
  action: string;
  reason: string;
  command: string;
  ref: string | null;
}
export interface PastChange {
  receipt: string;
  time: string;
  actor: string;
  action: "accepted" | "rejected" | "changed" | "undid";
  title: string;
  reason: string | null;
  notes: string[];
  undone: boolean;
  team: boolean;
}
export interface Named {
  ref: string;
  title: string;
  date: string | null;
}
export interface Decision extends Named {
  summary: string;
  rule: boolean;
  team: boolean;
  sources: { ref: string; state: string | null }[];
  superseded: boolean;
  successor: Named | null;
}
export interface Recalled {
  session: string;
  at: number;
  project: string | null;
  time: string;
  moment: string | null;
  cue: { turn: number; prompt: string } | null;
  ref: string;
  text: string | null;
  exact: boolean;
  why: string | null;
  used: boolean;
  muted: boolean;
}
export interface GraphNode {
  id: string;
  label: string;
  kind: string;
  community: number | null;
  degree: number;
}
export interface Graph {
  nodes: GraphNode[];
  edges: { from: string; to: string; origin: string }[];
  communities: string[];
}
export interface Point extends GraphNode {
  x: number;
  y: number;
  vx?: number;
  vy?: number;
  neighbours: Set<Point>;
}
export interface Line {
  source: Point;
  target: Point;
}

export interface Replies {
  status: { vault: string };
  stats: { counts: Record<string, number>; trends: Record<string, number[]> };
  next: { actions: Advice[] };
  search: { hits: Hit[]; degraded: string | null; notices: string[] };
  inbox: { items: Proposal[] };
  accept: Change;
  reject: Change;
  undo: Change;
  sessions: { sessions: Session[]; more: number };
  mute: { muted: string[] };
  forget: Record<"removed" | "edited" | "archive" | "kept" | "history" | "transcripts", string[]> & {
    unnamed: number;
    hash: string;
  };
  "note/confirm": Change;
  "task/list": { tasks: Task[] };
  "task/add": Change;
  "task/done": Change;
  "task/drop": Change;
  "graph/export": Graph;
  "graph/backlinks": { links: { path: string; line: number; title: string; text: string }[] };
  "page/today": { projects: Project[]; goals: { path: string; html: string } | null };
  "page/health": {
    findings: Finding[];
    codes: Record<string, number>;
    days: { date: string; errors: number; warnings: number; stale: number }[];
  };
  "page/note": Rendered & {
    ref: string;
    path: string;
    lines: [number, number] | null;
    citations: Cited[];
    private: boolean;
    hash: string;
    writable: boolean;
    is_task: boolean;
    superseded: boolean;
    successor: string | null;
  };
  "page/text": { ref: string; path: string; text: string };
  "page/digest": { parts: { path: string; html: string }[] };
  "page/stamps": { vault: string; sessions: string };
  "page/history": { changes: PastChange[]; more: boolean };
  "page/decisions": { decisions: Decision[] };
  "page/facets": { folders: string[]; tags: string[]; fields: string[] };
  "page/recalled": { items: Recalled[]; total: number; used: number; places: [string, string][] };
  "page/try": {
    text: string;
    silence: string | null;
    bar: number;
    candidates: { ref: string; text: string; chance: number; recalled: boolean; why: string }[];
  };
  "page/keep": Change;
  "page/amend": Change;
  "page/proposal": { hash: string; files: ProposedFile[] };
  "page/edit": Change;
}

/** Draws into `root`. `signal` fires when the user has gone elsewhere. */
export type View = (root: HTMLElement, parameters: URLSearchParams, signal: AbortSignal) => Promise<void>;

declare global {
  var ForceGraph: typeof import("force-graph").default;
}
