// The part of a large model that is drawn. Drawing takes about 2 ms for each node, and laying out grows with their square.
import { all, bpmn, bpmndi, type FlowNode, isFlowNode, type Model } from './model';

const mostNodesInWhole = 500;
const nodesInPart = 150;

export interface Part {
  centreId: string;
  ids: Set<string>;
  /** Those of its nodes that have neighbours outside it. */
  edgeIds: string[];
}

export const isLarge = (model: Model) => model.nodes.size > mostNodesInWhole;

const endsOf = (flow: Element) => [flow.getAttribute('sourceRef') ?? '', flow.getAttribute('targetRef') ?? ''] as const;

/** A node cannot be drawn without these. */
const holdersOf = (node?: FlowNode) => [node?.hostId, node?.parentId].filter((id) => id !== undefined);

/** A flow joins its ends, an activity its boundary events, and a sub-process the nodes that begin it. */
function neighboursIn(model: Model): Map<string, string[]> {
  const neighbours = new Map([...model.nodes.keys()].map((id) => [id, [] as string[]]));
  const flows = all(model.process, bpmn, 'sequenceFlow').map(endsOf);
  const targets = new Set(flows.map(([, target]) => target));
  const holds = [...model.nodes.values()]
    .filter(({ id }) => !targets.has(id))
    .map((node) => [holdersOf(node)[0] ?? '', node.id] as const);
  for (const [one, other] of [...flows, ...holds].filter((ends) => ends.every((id) => neighbours.has(id)))) {
    neighbours.get(one)?.push(other);
    neighbours.get(other)?.push(one);
  }
  return neighbours;
}

/** The nodes that are fewest steps from this one. */
export function partAround(model: Model, centreId: string): Part {
  const neighbours = neighboursIn(model);
  const ids = new Set([centreId]);
  // A set's iterator also reaches what is added meanwhile.
  for (const id of ids) {
    for (const next of neighbours.get(id) ?? []) if (ids.size < nodesInPart) ids.add(next);
  }
  for (const id of ids) for (const holder of holdersOf(model.nodes.get(id))) ids.add(holder);
  return { centreId, ids, edgeIds: [...ids].filter((id) => neighbours.get(id)?.some((next) => !ids.has(next))) };
}

/** Removes the process's other nodes, their flows, and the shapes of both. */
export function cutTo({ ids }: Part, root: Element, process: Element) {
  const isOutside = (element: Element) =>
    element.localName === 'sequenceFlow'
      ? endsOf(element).some((id) => !ids.has(id))
      : isFlowNode(element) && !ids.has(element.id);
  const outside = all(process, bpmn).filter(isOutside);
  const outsideIds = new Set(outside.map(({ id }) => id));
  const shapes = all(root, bpmndi).filter((shape) => outsideIds.has(shape.getAttribute('bpmnElement') ?? '/'));
  for (const element of [...outside, ...shapes]) element.remove();
}
