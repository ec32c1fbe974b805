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

/** Each link event that throws, with the one that catches it. */
function linksIn({ process }: Model) {
  const byName = Map.groupBy(all(process, bpmn, 'linkEventDefinition'), (link) => link.getAttribute('name'));
  return [...byName.values()].flatMap((links) => {
    const events = links.flatMap((link) => link.parentElement ?? []);
    const target = events.find(({ localName }) => localName === 'intermediateCatchEvent')?.id ?? '';
    return events.map(({ id }) => [id, target] as const);
  });
}

/** Flows, associations and links join their ends, an activity its boundary events, and a sub-process its first nodes. */
function neighboursIn(model: Model): Map<string, string[]> {
  const neighbours = new Map([...model.nodes.keys()].map((id) => [id, [] as string[]]));
  const flows = all(model.process, bpmn, 'sequenceFlow').map(endsOf);
  const targets = new Set(flows.map(([, target]) => target));
  const holds = [...model.nodes.values()]
    .filter(({ id }) => !targets.has(id))
    .map((node) => [holdersOf(node)[0] ?? '', node.id] as const);
  const others = [...all(model.process, bpmn, 'association').map(endsOf), ...linksIn(model)];
  for (const [one, other] of [...flows, ...holds, ...others].filter((ends) => ends.every((id) => neighbours.has(id)))) {
    neighbours.get(one)?.push(other);
    neighbours.get(other)?.push(one);
  }
  return neighbours;
}

/** The nodes that are fewest steps from this one. If too few are joined to it, others fill the part. */
export function partAround(model: Model, centreId: string): Part {
  const neighbours = neighboursIn(model);
  const ids = new Set<string>();
  for (const firstId of [centreId, ...model.nodes.keys()]) {
    const queue = [firstId];
    // An array's iterator also reaches what is added meanwhile.
    for (const id of queue) {
      if (ids.has(id) || ids.size >= nodesInPart) continue;
      ids.add(id);
      queue.push(...(neighbours.get(id) ?? []));
    }
  }
  for (const id of ids) for (const holder of holdersOf(model.nodes.get(id))) ids.add(holder);
  return { centreId, ids, edgeIds: [...ids].filter((id) => neighbours.get(id)?.some((next) => !ids.has(next))) };
}

/** Removes the process's other nodes, the lines and annotations at them, and the shapes of all these. */
export function cutTo({ ids }: Part, root: Element, process: Element) {
  const nodes = all(process, bpmn).filter((element) => isFlowNode(element) && !ids.has(element.id));
  const nodeIds = new Set(nodes.map(({ id }) => id));
  const lines = all(root, bpmn).filter(
    (line) => line.hasAttribute('sourceRef') && endsOf(line).some((id) => nodeIds.has(id)),
  );
  const ends = new Set(lines.flatMap(endsOf));
  const outside = [...nodes, ...lines, ...all(root, bpmn, 'textAnnotation').filter(({ id }) => ends.has(id))];
  const outsideIds = new Set(outside.map(({ id }) => id));
  const shapes = all(root, bpmndi).filter((shape) => outsideIds.has(shape.getAttribute('bpmnElement') ?? '/'));
  for (const element of [...outside, ...shapes]) element.remove();
}
