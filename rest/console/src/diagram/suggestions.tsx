import { useMemo } from 'preact/hooks';
import type { Model } from './model';

/** A model's nodes, for the text fields whose `list` is `id`. Unlike a select's options, they serve many fields. */
export function NodeSuggestions({ id, model }: { id: string; model: Model }) {
  return useMemo(
    () => (
      <datalist id={id}>
        {[...model.nodes.values()].map((node) => (
          <option key={node.id} value={node.id} label={node.label} />
        ))}
      </datalist>
    ),
    [id, model],
  );
}
