// What the page uses of each operation's reply.

export interface Rendered {
  title: string;
  fields: { name: string; values: string[] }[];
  html: string;
}
export interface Cited {
  ref: string;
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
}
export interface ProposedFile {
  path: string;
  text: string;
  rendered: Rendered | null;
  citations: Cited[];
}
export interface Proposal {
  id: string;
  kind: string;
  title: string;
  actor: string;
  created: string;
  project: string | null;
  hash: string;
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
  next: { actions: { action: string; reason: string; command: string | null }[] };
  search: { hits: Hit[]; degraded: string | null; notices: string[] };
  inbox: { items: Proposal[] };
  accept: Change;
  reject: Change;
  undo: Change;
  sessions: { sessions: Session[]; more: number };
  forget: { removed: string[]; archive: string[]; history: string[]; transcripts: string[] };
  "note/confirm": Change;
  "task/list": { tasks: Task[] };
  "task/add": Change;
  "task/done": Change;
  "graph/export": Graph;
  "graph/backlinks": { links: { path: string; line: number; title: string; text: string }[] };
  "page/today": { projects: Project[]; goals: { path: string; html: string } | null };
  "page/health": {
    findings: Finding[];
    days: { date: string; errors: number; warnings: number; stale: number }[];
  };
  "page/note": Rendered & {
    ref: string;
    path: string;
    lines: [number, number] | null;
    citations: Cited[];
    private: boolean;
    superseded: boolean;
    successor: string | null;
  };
  "page/text": { ref: string; path: string; text: string };
  "page/digest": { html: string };
  "page/proposal": { hash: string; files: ProposedFile[] };
  "page/edit": Change;
}

/** Draws into `root`. `signal` fires when the user has gone elsewhere. */
export type View = (root: HTMLElement, parameters: URLSearchParams, signal: AbortSignal) => Promise<void>;

declare global {
  var ForceGraph: typeof import("force-graph").default;
}
