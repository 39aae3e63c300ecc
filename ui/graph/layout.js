// Where the graph's points start, and the force that keeps a community together.

/** @typedef {import("../types.js").Point} Point */

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const SPACING = 11;
/** The room that a community is given, as a multiple of what it fills. */
const CLEARANCE = 1.35;
const COHESION = 0.12;

/** Seeds of a sunflower: even, and the same each time. @param {number} turn @param {number} area */
function sunflower(turn, area) {
  const radius = SPACING * Math.sqrt(area);
  return { x: radius * Math.cos(turn * GOLDEN_ANGLE), y: radius * Math.sin(turn * GOLDEN_ANGLE) };
}

/**
 * Each community starts as a disc, so the first frame already shows the vault's shape.
 * @param {import("../types.js").Graph} graph
 */
export function arrange({ nodes, edges }) {
  /** @type {Point[]} */
  const points = nodes.map((node) => ({ ...node, x: 0, y: 0, neighbours: new Set() }));
  points.sort((a, b) => b.degree - a.degree);
  const byId = new Map(points.map((point) => [point.id, point]));
  /** @type {import("../types.js").Line[]} */
  const lines = [];
  for (const edge of edges) {
    const [source, target] = [byId.get(edge.from), byId.get(edge.to)];
    if (!source || !target || source === target || source.neighbours.has(target)) continue;
    source.neighbours.add(target);
    target.neighbours.add(source);
    lines.push({ source, target });
  }
  const groups = [...Map.groupBy(points, (point) => point.community ?? point).values()];
  groups.sort((a, b) => b.length - a.length);
  /** @type {Map<Point, {x: number, y: number}>} */
  const homes = new Map();
  let area = 0;
  for (const [turn, members] of groups.entries()) {
    const home = sunflower(turn, turn && CLEARANCE * (area + members.length));
    area += members.length;
    for (const [at, point] of members.entries()) {
      const { x, y } = sunflower(at, at);
      Object.assign(point, { x: home.x + x, y: home.y + y });
      homes.set(point, home);
    }
  }
  /** @param {number} alpha */
  const cohesion = (alpha) => {
    for (const [point, home] of homes) {
      point.vx = (point.vx ?? 0) + (home.x - point.x) * COHESION * alpha;
      point.vy = (point.vy ?? 0) + (home.y - point.y) * COHESION * alpha;
    }
  };
  return { points, lines, byId, cohesion };
}
