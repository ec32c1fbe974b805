// Says which part of a large model is drawn, and leads to the others.
import { useId } from 'preact/hooks';
import { counted, number } from '../lib/format';
import { hrefWith, navigate } from '../lib/router';
import { onSubmit, TextField, textOf } from '../ui/fields';
import { toast } from '../ui/toast';
import { type Badge, mostUrgent } from './marks';
import { labelOf, type Model } from './model';
import type { Part } from './part';
import { NodeSuggestions } from './suggestions';

function Extent({ model, part, badges }: { model: Model; part: Part; badges: Badge[] }) {
  const unseen = badges.filter(({ elementId, count }) => count > 0 && !part.ids.has(elementId));
  const nextId = mostUrgent(unseen);
  return (
    <p class="muted">
      {number(part.ids.size)} of {number(model.nodes.size)} elements are drawn, around “{labelOf(model, part.centreId)}
      ”. Faded ones lead further.{' '}
      {nextId && (
        <>
          Outside this part: counts on {counted(new Set(unseen.map(({ elementId }) => elementId)).size, 'element')},
          such as <a href={hrefWith({ element: nextId })}>{labelOf(model, nextId)}</a>.
        </>
      )}
    </p>
  );
}

export function PartBar({ model, part, badges }: { model: Model; part?: Part; badges: Badge[] }) {
  const list = useId();
  function seek(form: FormData) {
    const text = textOf(form, 'element').trim();
    const node = model.nodes.get(text) ?? [...model.nodes.values()].find(({ label }) => label === text);
    if (node) navigate(hrefWith({ element: node.id }));
    else toast(`No element has the id or name “${text}”.`, true);
  }
  return (
    <form class="diagram-part" aria-label="Part of the diagram" onSubmit={onSubmit(seek)}>
      {part ? <Extent model={model} part={part} badges={badges} /> : <p class="muted">All of it is drawn.</p>}
      <TextField label="Element" name="element" list={list} placeholder="Id or name" required />
      <NodeSuggestions id={list} model={model} />
      <div class="buttons">
        <button type="submit">Go to</button>
        {model.diagram && (
          <a class="button" href={hrefWith({ whole: part && 'true' })}>
            {part ? 'Draw all' : 'Draw a part'}
          </a>
        )}
      </div>
    </form>
  );
}
