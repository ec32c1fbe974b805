// Says which part of a large model is drawn, and leads to the others.
import { useId } from 'preact/hooks';
import { counted, number } from '../lib/format';
import { hrefWith } from '../lib/router';
import { onSubmit, TextField, textOf } from '../ui/fields';
import { toast } from '../ui/toast';
import { type Badge, mostUrgent } from './marks';
import { labelOf, type Model } from './model';
import type { Part } from './part';
import { NodeSuggestions } from './suggestions';

function Extent({ model, part, badges }: { model: Model; part: Part; badges: Badge[] }) {
  const unseen = badges.filter(({ elementId, count }) => count > 0 && !part.ids.has(elementId));
  // Those after the centre come first, so that the link leads on from part to part.
  const after = new Set(badges.slice(badges.findIndex(({ elementId }) => elementId === part.centreId) + 1));
  const nextId = mostUrgent(unseen.toSorted((a, b) => Number(after.has(b)) - Number(after.has(a))));
  return (
    <p class="muted">
      {number(part.ids.size)} of {number(model.nodes.size)} elements are drawn, around “{labelOf(model, part.centreId)}
      ”. Click a faded one to go further.{' '}
      {nextId && (
        <>
          Outside this part: counts on {counted(new Set(unseen.map(({ elementId }) => elementId)).size, 'element')},
          such as <a href={hrefWith({ element: nextId })}>{labelOf(model, nextId)}</a>.
        </>
      )}
    </p>
  );
}

/** The one with this id, or else those with this name, or else those that have it in their name or id. */
function idsMatching({ nodes }: Model, text: string): string[] {
  if (nodes.has(text)) return [text];
  const needle = text.toLowerCase();
  const some = [...nodes.values()].filter(({ id, label }) => `${label}\n${id}`.toLowerCase().includes(needle));
  const named = some.filter(({ label }) => label.toLowerCase() === needle);
  return (named.length > 0 ? named : some).map(({ id }) => id);
}

interface Props {
  model: Model;
  part?: Part;
  badges: Badge[];
  soughtId?: string;
  onSeek: (id: string) => void;
}

export function PartBar({ model, part, badges, soughtId = '', onSeek }: Props) {
  const list = useId();
  function seek(form: FormData) {
    const text = textOf(form, 'element').trim();
    const ids = idsMatching(model, text);
    const at = (ids.indexOf(soughtId) + 1) % ids.length;
    const id = ids[at];
    if (!id) return toast(`No element has the id or name “${text}”.`, true);
    if (ids.length > 1) toast(`Match ${number(at + 1)} of ${number(ids.length)}. Go again for the next.`);
    onSeek(id);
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
