// Makes the XML that the viewer draws: the model's own diagram, or else one that is laid out here.
import { layoutProcess } from 'bpmn-auto-layout';
import { all, bpmn, bpmndi, isFlowNode, isSubProcess, type Model } from './model';
import { cutTo, type Part } from './part';

/** On each side, as a share of its width. */
const labelSlack = 0.15;

export interface Drawing {
  xml: string;
  /** Which of the file's diagrams shows the process. The first, if there is none. */
  diagramId?: string;
}

const serialise = (root: Element) => new XMLSerializer().serializeToString(root);

/** Colour stands for state here, and a modeller's own would not suit both themes. */
function dropColours(diagram: Element) {
  for (const element of all(diagram, bpmndi)) {
    for (const attribute of [...element.attributes]) {
      if (/^(fill|stroke|(.*-)?color)$/.test(attribute.localName)) element.removeAttributeNode(attribute);
    }
  }
}

/** A label's box fits the modeller's font exactly, so a wider font would break its words. */
function widenLabels(root: Element) {
  for (const bounds of root.querySelectorAll('BPMNLabel > Bounds')) {
    const [x, width] = [Number(bounds.getAttribute('x')), Number(bounds.getAttribute('width'))];
    bounds.setAttribute('x', String(x - width * labelSlack));
    bounds.setAttribute('width', String(width * (1 + 2 * labelSlack)));
  }
}

/** Errors and lists speak of such a node by its id. */
function nameByIds(nodes: Element[]) {
  for (const node of nodes) if (!node.getAttribute('name')?.trim()) node.setAttribute('name', node.id);
}

/** The layouter follows only <incoming> and <outgoing>, which a model need not have. */
function listFlowsOnNodes(process: Element) {
  const nodes = new Map(all(process, bpmn).map((element) => [element.id, element]));
  for (const listed of [...all(process, bpmn, 'incoming'), ...all(process, bpmn, 'outgoing')]) listed.remove();
  for (const [at, flow] of all(process, bpmn, 'sequenceFlow').entries()) {
    flow.id ||= `unnamed-flow-${at}`;
    for (const [end, list] of Object.entries({ sourceRef: 'outgoing', targetRef: 'incoming' })) {
      const listed = process.ownerDocument.createElementNS(bpmn, list);
      listed.textContent = flow.id;
      nodes.get(flow.getAttribute(end) ?? '')?.append(listed);
    }
  }
}

/** The layouter collapses a sub-process unless a diagram has it expanded, so this makes one that says only that. */
function expandSubProcesses(root: Element, process: Element) {
  const add = (parent: Element, name: string) => parent.appendChild(root.ownerDocument.createElementNS(bpmndi, name));
  const plane = add(add(root, 'bpmndi:BPMNDiagram'), 'bpmndi:BPMNPlane');
  for (const { id } of all(process, bpmn).filter(isSubProcess)) {
    const shape = add(plane, 'bpmndi:BPMNShape');
    shape.id = `${id}-expanded`;
    shape.setAttribute('bpmnElement', id);
    shape.setAttribute('isExpanded', 'true');
  }
}

/** Of the whole model, unless there is a `part`. */
export async function drawingOf(model: Model, part?: Part): Promise<Drawing> {
  const original = model.process.ownerDocument.documentElement;
  const root = (original.ownerDocument.cloneNode(true) as Document).documentElement;
  const copyOf = (element?: Element) => element && root.children[[...original.children].indexOf(element)];
  const [process = root, diagram] = [model.process, model.diagram].map(copyOf);
  if (part) cutTo(part, root, process);
  const nodes = all(process, bpmn).filter(isFlowNode);
  // A modeller has left no room for a label that stands outside its shape.
  nameByIds(diagram ? nodes.filter(({ localName }) => !/(Event|Gateway)$/.test(localName)) : nodes);
  if (diagram) {
    dropColours(root);
    widenLabels(root);
    diagram.id ||= 'shown-diagram';
    return { xml: serialise(root), diagramId: diagram.id };
  }
  // The layouter takes a file's first process.
  for (const other of [...root.children]) {
    if (other !== process && /^(process|collaboration|BPMNDiagram)$/.test(other.localName)) other.remove();
  }
  listFlowsOnNodes(process);
  expandSubProcesses(root, process);
  return { xml: await layoutProcess(serialise(root)) };
}
