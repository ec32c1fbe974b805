// What the console needs to know of a definition's XML.
import { get, path, request } from '../api/client';
import type { Definition } from '../api/types';
import { type Resource, useResource } from '../lib/resource';
import type { Draft } from '../ui/variables';

export const bpmn = 'http://www.omg.org/spec/BPMN/20100524/MODEL';

export interface FlowNode {
  id: string;
  /** Its name, or else its id. */
  label: string;
  type: string;
  /** The sub-process that it is in. */
  parentId?: string;
}

export interface Model {
  definitionId: string;
  process: Element;
  nodes: Map<string, FlowNode>;
  /** The form properties of its start event. */
  startFields: Draft[];
}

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
  return { id, label: element.getAttribute('name')?.trim() || id, type, parentId };
}

async function loadModel(definitionId: string, signal: AbortSignal): Promise<Model> {
  const target = path`repository/process-definitions/${definitionId}`;
  const [{ key }, file] = await Promise.all([
    get<Definition>(target, signal),
    request(`${target}/resourcedata`, { signal }),
  ]);
  const xml = new DOMParser().parseFromString(decode(await file.arrayBuffer()), 'application/xml');
  const process = [...xml.getElementsByTagNameNS(bpmn, 'process')].find(({ id }) => id === key);
  if (!process) throw new Error('The browser cannot read this model’s XML.');
  const nodes = [...process.getElementsByTagNameNS(bpmn, '*')].filter(isFlowNode).map(nodeOf);
  return {
    definitionId,
    process,
    nodes: new Map(nodes.map((node) => [node.id, node])),
    startFields: startFieldsOf(process),
  };
}

export const useModel = (definitionId: string): Resource<Model> =>
  useResource(definitionId, (signal) => loadModel(definitionId, signal), false);

export const labelOf = (model: Model | undefined, id: string) => model?.nodes.get(id)?.label ?? id;

export const isCall = (model: Model | undefined, id: string | null) =>
  model?.nodes.get(id ?? '')?.type === 'callActivity';
