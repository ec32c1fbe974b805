// What the console needs to know of a definition's XML.
import { get, path, request } from '../api/client';
import type { Definition } from '../api/types';
import { type Resource, useResource } from '../lib/resource';
import type { Choices } from '../ui/fields';
import type { Draft } from '../ui/variables';

export const bpmn = 'http://www.omg.org/spec/BPMN/20100524/MODEL';
export const bpmndi = 'http://www.omg.org/spec/BPMN/20100524/DI';

export interface FlowNode {
  id: string;
  /** Its name, or else its id. */
  label: string;
  type: string;
  /** The sub-process that it is in. */
  parentId?: string;
  /** The activity that a boundary event is on. */
  hostId?: string;
}

export interface Model {
  definitionId: string;
  process: Element;
  nodes: Map<string, FlowNode>;
  /** The file's diagram that has a shape for each node at the top of the process, if there is one. */
  diagram?: Element;
  /** The form properties of its start event. */
  startFields: Draft[];
}

export const all = (within: Element, namespace: string, name = '*') => [
  ...within.getElementsByTagNameNS(namespace, name),
];

export const isSubProcess = (element: Element) => /^(subProcess|adHocSubProcess|transaction)$/.test(element.localName);

export const isFlowNode = (element: Element) =>
  isSubProcess(element) || /^(task|callActivity)$|(Task|Event|Gateway)$/.test(element.localName);

/** A file is served as it was uploaded, in any encoding that XML allows. */
function decode(content: ArrayBuffer): string {
  const head = String.fromCharCode(...new Uint8Array(content).subarray(0, 200));
  let encoding = head.match(/^<\?xml[^>]*encoding\s*=\s*["']([^"']+)/)?.[1] ?? 'utf-8';
  if (head.startsWith('\xff\xfe') || head.startsWith('<\0')) encoding = 'utf-16le';
  if (head.startsWith('\xfe\xff') || head.startsWith('\0<')) encoding = 'utf-16be';
  return new TextDecoder(encoding).decode(content).replace(/^\s*<\?xml\s[^>]*>/, '');
}

const formTypes: Record<string, string> = { long: 'long', double: 'double', boolean: 'boolean', date: 'date' };

function startFieldsOf(process: Element): Draft[] {
  const properties = process.querySelectorAll(':scope > startEvent :is(formProperty, formField)');
  return [...properties].map((property) => ({
    name: property.getAttribute('variable') ?? property.id,
    type: formTypes[property.getAttribute('type') ?? ''] ?? 'string',
    text: property.getAttribute('default') ?? property.getAttribute('defaultValue') ?? '',
  }));
}

function nodeOf(element: Element): FlowNode {
  const { id, localName: type, parentElement: parent } = element;
  const parentId = parent && isSubProcess(parent) ? parent.id : undefined;
  const hostId = element.getAttribute('attachedToRef') ?? undefined;
  return { id, label: element.getAttribute('name')?.trim().replace(/\s+/g, ' ') || id, type, parentId, hostId };
}

function ownDiagram(root: Element, process: Element): Element | undefined {
  const wanted = [...process.children].filter(isFlowNode);
  const drawable = [process, ...all(root, bpmn, 'collaboration')].map(({ id }) => id);
  return all(root, bpmndi, 'BPMNDiagram').find((diagram) => {
    const drawn = new Set(all(diagram, bpmndi, 'BPMNShape').map((shape) => shape.getAttribute('bpmnElement')));
    const subject = all(diagram, bpmndi, 'BPMNPlane')[0]?.getAttribute('bpmnElement');
    return (!subject || drawable.includes(subject)) && wanted.every(({ id }) => drawn.has(id));
  });
}

async function loadModel(definitionId: string, signal: AbortSignal): Promise<Model> {
  const target = path`repository/process-definitions/${definitionId}`;
  const [{ key }, file] = await Promise.all([
    get<Definition>(target, signal),
    request(`${target}/resourcedata`, { signal }),
  ]);
  const xml = new DOMParser().parseFromString(decode(await file.arrayBuffer()), 'application/xml');
  const process = all(xml.documentElement, bpmn, 'process').find(({ id }) => id === key);
  if (!process) throw new Error('The browser cannot read this model’s XML.');
  const nodes = all(process, bpmn).filter(isFlowNode).map(nodeOf);
  return {
    definitionId,
    process,
    nodes: new Map(nodes.map((node) => [node.id, node])),
    diagram: ownDiagram(xml.documentElement, process),
    startFields: startFieldsOf(process),
  };
}

export const useModel = (definitionId: string): Resource<Model> =>
  useResource(definitionId, (signal) => loadModel(definitionId, signal), false);

export const labelOf = (model: Model | undefined, id: string) => model?.nodes.get(id)?.label ?? id;

/** With their ids, by which errors speak of them. All nodes, unless there are `ids`. */
export const nodeChoices = (model: Model, ids = [...model.nodes.keys()]): Choices =>
  ids.map((id) => [id, labelOf(model, id) === id ? id : `${labelOf(model, id)} (${id})`]);

export const isCall = (model: Model | undefined, id: string | null) =>
  model?.nodes.get(id ?? '')?.type === 'callActivity';
