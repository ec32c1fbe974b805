import { useEffect, useRef, useState } from 'preact/hooks';
import type { Resource } from '../lib/resource';
import { Loaded, Panel, type Parent, Problem } from '../ui/basics';
import type { Marks } from './marks';
import type { Model } from './model';
import type { Viewer } from './viewer';

const zoomStep = 1.3;

/** Opens the model in `container`, and keeps it fitted to the container's width. */
function useViewer(container: { current: HTMLElement | null }, model: Model): Resource<Viewer> {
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
      await viewer.open();
      if (container.current) resizes.observe(container.current);
      setState({ data: viewer });
    }
    open().catch((error) => setState({ error }));
    return () => {
      resizes.disconnect();
      viewer?.destroy();
    };
  }, [container, model]);
  return state;
}

function Canvas({ model, marks, children }: Parent & { model: Model; marks: Marks }) {
  const container = useRef<HTMLDivElement>(null);
  const { data: viewer, error } = useViewer(container, model);
  // Marks are replaced only when they differ, so that a refresh does not take the focus from a badge.
  const signature = JSON.stringify(marks);
  useEffect(() => viewer?.show(JSON.parse(signature)), [viewer, signature]);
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

/** Its children add to the legend. */
export function Diagram({ model, marks, children }: Parent & { model: Resource<Model>; marks: Marks }) {
  return (
    <Panel>
      <Loaded from={model}>
        {(loaded) => (
          <Canvas key={loaded.definitionId} model={loaded} marks={marks}>
            <span class="info">Waiting</span>
            <span class="warn">Retrying</span>
            <span class="bad">Dead letters</span>
            {children}
          </Canvas>
        )}
      </Loaded>
    </Panel>
  );
}
