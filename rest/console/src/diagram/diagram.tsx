import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Resource } from '../lib/resource';
import { hrefWith, navigate, place } from '../lib/router';
import { Loaded, Panel, type Parent, Problem } from '../ui/basics';
import { type Marks, mostUrgent } from './marks';
import type { Model } from './model';
import { isLarge, type Part, partAround } from './part';
import { PartBar } from './part-bar';
import type { Viewer } from './viewer';

const zoomStep = 1.3;

const goTo = (element: string) => navigate(hrefWith({ element }));

/** Opens the model in `container`, and keeps it fitted to the container's width. */
function useViewer(container: { current: HTMLElement | null }, model: Model, part?: Part): Resource<Viewer> {
  const [state, setState] = useState<Resource<Viewer>>({});
  useEffect(() => {
    let viewer: Viewer | undefined;
    let width = container.current?.clientWidth;
    const resizes = new ResizeObserver(() => {
      if (width !== container.current?.clientWidth) requestAnimationFrame(() => viewer?.frame());
      width = container.current?.clientWidth;
    });
    async function open() {
      const { Viewer } = await import('./viewer');
      if (!container.current) return;
      viewer = new Viewer(container.current, model);
      await viewer.open(part);
      viewer.onClick((id) => part?.edgeIds.includes(id) && goTo(id));
      if (container.current) resizes.observe(container.current);
      setState({ data: viewer });
    }
    open().catch((error) => setState({ error }));
    return () => {
      resizes.disconnect();
      viewer?.destroy();
    };
  }, [container, model, part]);
  return state;
}

interface CanvasProps extends Parent {
  model: Model;
  marks: Marks;
  part?: Part;
  /** Each new object brings its element into sight. */
  sought?: { id: string };
}

function Canvas({ model, marks, part, sought, children }: CanvasProps) {
  const container = useRef<HTMLDivElement>(null);
  const { data: viewer, error } = useViewer(container, model, part);
  // Marks are replaced only when they differ, so that a refresh does not take the focus from a badge.
  const signature = JSON.stringify(marks);
  useEffect(() => viewer?.show(JSON.parse(signature)), [viewer, signature]);
  useEffect(() => {
    if (sought) viewer?.seek(sought.id);
  }, [viewer, sought]);
  if (error) return <Problem error={error} prefix="The diagram cannot be drawn. " />;
  return (
    <>
      <div ref={container} class="diagram" aria-busy={!viewer} />
      <footer class="diagram-foot">
        <div class="legend">{children}</div>
        <div class="buttons">
          <button type="button" aria-label="Zoom out" onClick={() => viewer?.zoom(1 / zoomStep)}>
            −
          </button>
          <button type="button" aria-label="Zoom in" onClick={() => viewer?.zoom(zoomStep)}>
            +
          </button>
          <button type="button" onClick={() => viewer?.fit()}>
            Fit
          </button>
        </div>
      </footer>
    </>
  );
}

/** Draws the part around the element that the URL names, or else around the first urgent count that it learns of. */
function PartCanvas(props: CanvasProps) {
  const { model, marks } = props;
  const { element = '', whole } = place.use().query;
  const soughtId = model.nodes.has(element) ? element : undefined;
  // A part that followed the counts would change under the user's eyes.
  const urgentId = useRef<string | undefined>(undefined);
  urgentId.current ??= mostUrgent(marks.badges);
  const centreId = soughtId ?? urgentId.current ?? model.nodes.keys().next().value ?? '';
  const isWhole = Boolean(whole && model.diagram);
  const part = useMemo(() => (isWhole ? undefined : partAround(model, centreId)), [model, centreId, isWhole]);
  const [seeks, setSeeks] = useState(0);
  const sought = useMemo(() => (soughtId ? { id: soughtId } : undefined), [soughtId, seeks]);
  const seek = (id: string) => (id === soughtId ? setSeeks(seeks + 1) : goTo(id));
  return (
    <>
      <PartBar model={model} part={part} badges={marks.badges} soughtId={soughtId} onSeek={seek} />
      <Canvas key={part?.centreId} {...props} part={part} sought={sought} />
    </>
  );
}

const CanvasOf = (props: CanvasProps) => (isLarge(props.model) ? <PartCanvas {...props} /> : <Canvas {...props} />);

/** Its children add to the legend. */
export function Diagram({ model, marks, children }: Parent & { model: Resource<Model>; marks: Marks }) {
  return (
    <Panel>
      <Loaded from={model}>
        {(loaded) => (
          <CanvasOf key={loaded.definitionId} model={loaded} marks={marks}>
            <span class="info">Waiting</span>
            <span class="warn">Retrying</span>
            <span class="bad">Dead letters</span>
            {children}
          </CanvasOf>
        )}
      </Loaded>
    </Panel>
  );
}
