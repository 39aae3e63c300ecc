// Draws the graph with force-graph.

/** @typedef {import("../types.js").Point} Dot */
/** @typedef {import("../types.js").Line} Line */

const PALETTE = [
  "#2f9aa0",
  "#e8913a",
  "#5f83e0",
  "#d9607f",
  "#6cab4f",
  "#9d74d6",
  "#cfae2e",
  "#cd6a4c",
  "#52b4e0",
  "#c96fbe",
  "#8d9a4a",
  "#a5825f",
];
const UNGROUPED = "#8f99a3";
const LABELS = 24;
const LABEL_CHARACTERS = 36;
const TICKS = 50;
/** More links than this are slow to paint: they wait for the layout, and only those within a community show. */
const MANY_LINES = 3000;

/** @param {number | null} community */
export function colourOf(community) {
  if (community === null) return UNGROUPED;
  return PALETTE[community % PALETTE.length];
}

/** @param {Dot} point */
const radiusOf = (point) => 3.5 + Math.min(12, 0.8 * Math.sqrt(point.degree));

export class Drawing {
  /** What is picked out, in the order in which it is named; the rest fades. @type {Set<Dot> | null} */
  lit = null;
  /** @type {Dot | null} */
  selected = null;
  /** @type {Dot | null} */
  hovered = null;
  /** Until the user has moved the view, it follows the layout. */
  isFollowing = true;
  themes = new MutationObserver(() => this.repaint());
  scheme = matchMedia("(prefers-color-scheme: dark)");

  /**
   * @param {HTMLElement} element
   * @param {ReturnType<typeof import("./layout.js").arrange>} layout
   * @param {(point: Dot | null) => void} onSelect
   */
  constructor(element, { points, lines, cohesion }, onSelect) {
    this.element = element;
    this.points = points;
    const isInside = (/** @type {Line} */ { source, target }) => source.community === target.community;
    let isSettled = false;
    /** @type {import("force-graph").default<Dot, Line>} */
    const graph = new ForceGraph(element);
    this.graph = graph
      .width(element.clientWidth)
      .height(element.clientHeight)
      .nodeLabel(() => "")
      .nodeRelSize(1)
      .nodeVal((point) => radiusOf(point) ** 2)
      .nodeColor((point) => (!this.lit || this.lit.has(point) ? colourOf(point.community) : `${UNGROUPED}28`))
      .linkVisibility((line) =>
        this.lit ? this.isLit(line) : lines.length < MANY_LINES || (isSettled && isInside(line)),
      )
      .linkColor(
        (line) =>
          `${colourOf(isInside(line) ? line.source.community : null)}${this.selected || lines.length < MANY_LINES / 10 ? "88" : "2c"}`,
      )
      .linkPointerAreaPaint(() => {})
      .enableNodeDrag(false)
      .maxZoom(6)
      .cooldownTicks(TICKS)
      .d3AlphaDecay(0.07)
      .d3Force("center", null)
      .d3Force("cohesion", cohesion)
      .onNodeClick(onSelect)
      .onBackgroundClick(() => onSelect(null))
      .onNodeHover((point) => {
        this.hovered = point;
        this.repaint();
      })
      .onEngineTick(() => this.isFollowing && this.frame(0))
      .onEngineStop(() => {
        isSettled = element.toggleAttribute("data-settled", true);
        this.repaint();
      })
      .onRenderFramePost((context, scale) => this.label(context, scale));
    const strength = (/** @type {Line} */ line) =>
      (isInside(line) ? 0.7 : 0.03) / Math.min(line.source.neighbours.size, line.target.neighbours.size);
    graph.d3Force("link")?.strength(strength).distance(75);
    graph
      .d3Force("charge")
      ?.strength(points.length < 100 ? -140 : -24)
      .theta(1.2);
    // The most linked points are painted last, and so lie on top.
    graph.graphData({ nodes: points.toReversed(), links: lines });
    for (const gesture of ["pointerdown", "wheel"]) {
      element.addEventListener(gesture, () => (this.isFollowing = false), { capture: true, passive: true });
    }
    this.observer = new ResizeObserver(() => graph.width(element.clientWidth).height(element.clientHeight));
    this.observer.observe(element);
    // The names take their colours from the theme, which the user or the system may change.
    this.themes.observe(document.documentElement, { attributeFilter: ["data-theme"] });
    this.scheme.onchange = () => this.repaint();
  }

  /** @param {Line} line */
  isLit({ source, target }) {
    if (this.selected) return source === this.selected || target === this.selected;
    return !!this.lit?.has(source) && this.lit.has(target);
  }

  /** @param {Dot[] | null} points @param {Dot | null} selected */
  light(points, selected = null) {
    this.lit = points?.length ? new Set(points) : null;
    this.selected = selected;
    this.isFollowing = true;
    this.repaint();
    this.frame(matchMedia("(prefers-reduced-motion)").matches ? 0 : 350);
  }

  /** @param {number} milliseconds */
  frame(milliseconds) {
    this.graph.zoomToFit(
      milliseconds,
      this.element.clientWidth / (this.lit || this.points.length < 100 ? 12 : 50),
      (point) => !this.lit || this.lit.has(point),
    );
  }

  /** The library paints only when a setting changes. */
  repaint() {
    this.graph.nodeColor(this.graph.nodeColor());
  }

  /** Names the most linked points in sight, leaving out names that would overlap. @param {CanvasRenderingContext2D} context @param {number} scale */
  label(context, scale) {
    const { color, backgroundColor, fontFamily } = getComputedStyle(this.element);
    const [from, to] = [
      this.graph.screen2GraphCoords(0, 0),
      this.graph.screen2GraphCoords(this.graph.width(), this.graph.height()),
    ];
    const height = 12 / scale;
    // Zoomed out, names would hide the shape.
    const most = this.lit ? LABELS : Math.max(3, LABELS * Math.min(1, scale));
    Object.assign(context, {
      font: `500 ${height}px ${fontFamily}`,
      textAlign: "center",
      textBaseline: "top",
      lineJoin: "round",
      lineWidth: 3.5 / scale,
      fillStyle: color,
      strokeStyle: backgroundColor,
    });
    /** @type {{x: number, y: number, half: number}[]} */
    const placed = [];
    const inSight = [this.hovered ?? [], ...(this.lit ?? this.points)]
      .flat()
      .filter(({ x, y }) => x > from.x && x < to.x && y > from.y && y < to.y);
    for (const point of inSight.slice(0, LABELS * 8)) {
      const isWhole = point === this.hovered || point.label.length <= LABEL_CHARACTERS;
      const text = isWhole ? point.label : `${point.label.slice(0, LABEL_CHARACTERS - 1)}…`;
      const half = context.measureText(text).width / 2 + height / 2;
      const [x, y] = [
        Math.max(from.x + half, Math.min(to.x - half, point.x)),
        point.y + radiusOf(point) + 3 / scale,
      ];
      if (
        placed.some(
          (other) => Math.abs(other.y - y) < height * 2 && Math.abs(other.x - x) < other.half + half,
        )
      )
        continue;
      context.strokeText(text, x, y);
      context.fillText(text, x, y);
      if (placed.push({ x, y, half }) >= most) break;
    }
    if (this.selected) {
      Object.assign(context, { strokeStyle: color, lineWidth: 2 / scale });
      context.beginPath();
      context.arc(this.selected.x, this.selected.y, radiusOf(this.selected) + 2 / scale, 0, 2 * Math.PI);
      context.stroke();
    }
    if (this.points[0].vx !== undefined) this.element.toggleAttribute("data-drawn", true);
  }

  destroy() {
    this.observer.disconnect();
    this.themes.disconnect();
    this.scheme.onchange = null;
    this.graph._destructor();
  }
}
