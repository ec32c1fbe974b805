// The only file that knows bpmn-js. It is loaded when the first diagram is shown.
import NavigatedViewer from 'bpmn-js/lib/NavigatedViewer';
import type Canvas from 'diagram-js/lib/core/Canvas';
import type ElementRegistry from 'diagram-js/lib/core/ElementRegistry';
import type Overlays from 'diagram-js/lib/features/overlays/Overlays';
import { compact, number } from '../lib/format';
import { drawingOf } from './layout';
import { type Badge, type Marks, mostUrgent } from './marks';
import type { Model } from './model';
import type { Part } from './part';

const margin = 44;
const largestFit = 1.2;
/** Below this scale, labels cannot be read. */
const leastLegible = 0.8;
const heights = { least: 220, most: 680 };
const overlayType = 'mark';

function element(tag: string, className: string, text = ''): HTMLElement {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function badgeElement({ tone, count, noun, href }: Badge, label: string): HTMLElement {
  const badge = element(href ? 'a' : 'span', `badge ${tone}`, compact(count));
  badge.title = `${label}: ${number(count)} ${noun}`;
  badge.setAttribute('aria-label', badge.title);
  if (href) badge.setAttribute('href', href);
  return badge;
}

/** Where a window of `size` begins: centred on the whole if that fits, and else as near to `focus` as the edges allow. */
function windowStart(start: number, extent: number, size: number, focus = start): number {
  if (extent <= size) return start + (extent - size) / 2;
  return Math.max(start - margin, Math.min(focus - size / 2, start + extent + margin - size));
}

export class Viewer {
  private readonly viewer: NavigatedViewer;
  private readonly canvas: Canvas;
  private readonly elements: ElementRegistry;
  private readonly overlays: Overlays;
  private markers: [string, string][] = [];
  /** The element that a diagram too large for its container opens on. */
  private focusId?: string;
  private soughtId?: string;
  private isPlacedByHand = false;

  constructor(
    private readonly container: HTMLElement,
    private readonly model: Model,
  ) {
    const { fontFamily } = getComputedStyle(container);
    this.viewer = new NavigatedViewer({
      container,
      bpmnRenderer: {
        defaultFillColor: 'var(--surface)',
        defaultStrokeColor: 'var(--diagram-line)',
        defaultLabelColor: 'var(--text)',
      },
      textRenderer: { defaultStyle: { fontFamily }, externalStyle: { fontFamily, fontSize: 12 } },
      // The wheel scrolls the page.
      zoomScroll: { enabled: false },
    });
    this.canvas = this.viewer.get('canvas');
    this.elements = this.viewer.get('elementRegistry');
    this.overlays = this.viewer.get('overlays');
  }

  async open(part?: Part) {
    const { xml, diagramId } = await drawingOf(this.model, part);
    await this.viewer.importXML(xml, diagramId);
    this.focusId = part?.centreId;
    for (const id of part?.edgeIds ?? []) if (this.elements.get(id)) this.canvas.addMarker(id, 'is-edge');
    this.container.querySelector('.djs-container > svg')?.setAttribute('aria-label', 'Process diagram');
    this.viewer.on('root.set', () => requestAnimationFrame(() => this.frame()));
    for (const event of ['pointerdown', 'keydown'])
      this.container.addEventListener(event, () => {
        this.isPlacedByHand = true;
      });
    this.container.addEventListener('focusin', ({ target }) => this.reveal(target as Element));
    this.frame();
  }

  onClick(handle: (id: string) => void) {
    this.viewer.on<{ element: { id: string } }>('element.click', ({ element }) => void handle(element.id));
  }

  destroy() {
    this.viewer.destroy();
  }

  /** Shows all of the diagram, however small that makes it. */
  fit() {
    this.isPlacedByHand = true;
    this.frame(0);
  }

  /** Gives the container the height that the diagram needs, and shows as much of it as `leastScale` allows. */
  frame(leastScale = leastLegible) {
    const width = this.container.clientWidth;
    if (width === 0) return;
    this.canvas.resized();
    const { inner } = this.canvas.viewbox();
    const fitting = Math.min(largestFit, (width - margin) / inner.width, (heights.most - 2 * margin) / inner.height);
    const scale = Math.max(leastScale, fitting);
    const height = Math.min(heights.most, Math.max(heights.least, Math.round(inner.height * scale) + 2 * margin));
    const focus = this.focusId ? this.elements.get(this.focusId) : undefined;
    this.container.style.height = `${height}px`;
    this.canvas.resized();
    this.canvas.viewbox({
      x: windowStart(inner.x, inner.width, width / scale, focus?.x),
      y: windowStart(inner.y, inner.height, height / scale, focus?.y),
      width: width / scale,
      height: height / scale,
    });
  }

  /** Brings an element into sight and outlines it, also inside a collapsed sub-process. */
  seek(id: string) {
    const root = this.canvas.findRoot(id);
    if (!root) return;
    if (this.soughtId) this.canvas.removeMarker(this.soughtId, 'is-sought');
    this.canvas.addMarker(id, 'is-sought');
    this.soughtId = this.focusId = id;
    this.isPlacedByHand = true;
    this.canvas.setRootElement(root);
    this.frame();
  }

  zoom(factor: number) {
    this.isPlacedByHand = true;
    this.canvas.zoom(this.canvas.zoom() * factor);
  }

  show({ badges, notes = [], visited = [] }: Marks) {
    this.overlays.remove({ type: overlayType });
    for (const [id, marker] of this.markers.splice(0)) this.canvas.removeMarker(id, marker);
    for (const id of visited) this.mark(id, 'visited');
    const groups = this.byElement(badges);
    this.turnTo(groups);
    for (const [id, group] of groups) {
      if (!this.elements.get(id)) continue;
      const row = element('div', 'badges');
      row.append(...group.map((badge) => badgeElement(badge, this.model.nodes.get(id)?.label ?? id)));
      this.overlay(id, row, { top: 0, right: 0 });
      for (const { tone } of group) this.mark(id, `is-${tone}`);
    }
    for (const [id, text] of notes) this.overlay(id, element('div', 'note', text), { bottom: 0, left: 0 });
  }

  /** Pans to a count or button that the keyboard has reached out of sight. */
  private reveal(target: Element) {
    const [box, view] = [target.getBoundingClientRect(), this.container.getBoundingClientRect()];
    const isSeen = box.left >= view.left && box.right <= view.right && box.top >= view.top && box.bottom <= view.bottom;
    if (isSeen || !target.closest('.djs-overlay')) return;
    this.isPlacedByHand = true;
    this.canvas.scroll({ dx: view.x + view.width / 2 - box.x, dy: view.y + view.height / 2 - box.y });
  }

  /** Brings the most urgent count into sight, until the user takes over. */
  private turnTo(groups: Map<string, Badge[]>) {
    const drawn = [...groups].filter(([id]) => this.canvas.findRoot(id) === this.canvas.getRootElement());
    const id = mostUrgent(drawn.flatMap(([elementId, group]) => group.map((badge) => ({ ...badge, elementId }))));
    if (this.isPlacedByHand || !id || id === this.focusId) return;
    this.focusId = id;
    this.frame();
  }

  /** A collapsed sub-process also gets the sums of what it hides. */
  private byElement(badges: Badge[]): Map<string, Badge[]> {
    const groups = new Map<string, Badge[]>();
    for (const badge of badges.filter(({ count }) => count > 0)) {
      for (let id: string | undefined = badge.elementId; id; id = this.model.nodes.get(id)?.parentId) {
        if (id !== badge.elementId && !this.elements.get(id)?.collapsed) continue;
        const group = groups.get(id) ?? [];
        const same = group.find(({ tone }) => tone === badge.tone);
        if (same) same.count += badge.count;
        else groups.set(id, [...group, { ...badge, href: id === badge.elementId ? badge.href : undefined }]);
      }
    }
    return groups;
  }

  private mark(id: string, marker: string) {
    if (!this.elements.get(id)) return;
    this.canvas.addMarker(id, marker);
    this.markers.push([id, marker]);
  }

  private overlay(id: string, html: HTMLElement, position: Record<string, number>) {
    // Unscaled, they stay legible on a diagram that has to be shrunk.
    if (this.elements.get(id)) this.overlays.add(id, overlayType, { html, position, scale: false });
  }
}
