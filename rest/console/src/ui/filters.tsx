// Filters that live in the URL, under the names that the API has for them.
import { useLayoutEffect, useRef } from 'preact/hooks';
import { href, hrefWith, navigate, place } from '../lib/router';
import { type Choices, onSubmit } from './fields';

/** The label of each filter, by its name. */
export type FilterLabels = Record<string, string>;

/** The values that the URL gives these filters. */
export function useFilters(...groups: FilterLabels[]): Record<string, string> {
  const { query } = place.use();
  return Object.fromEntries(
    Object.entries(query).filter(([name, value]) => value && groups.some((group) => name in group)),
  );
}

/** A filter always leads back to the first page. */
const firstPages = { page: '', groups: '' };

interface FiltersProps {
  fields: FilterLabels;
  /** Those that only links set. They are shown while they apply. */
  linked?: FilterLabels;
}

export function Filters({ fields, linked = {} }: FiltersProps) {
  const values = useFilters(fields, linked);
  const apply = (form: FormData) =>
    navigate(hrefWith({ ...firstPages, ...(Object.fromEntries(form) as FilterLabels) }));
  const applying = Object.entries(linked).filter(([name]) => values[name]);
  return (
    <form class="filters" aria-label="Filters" onSubmit={onSubmit(apply)}>
      {Object.entries(fields).map(([name, label]) => (
        <FilterField key={name} name={name} label={label} value={values[name] ?? ''} />
      ))}
      <button type="submit">Filter</button>
      {Object.keys(values).length > 0 && <a href={href(place.get().path)}>Clear</a>}
      {applying.map(([name, label]) => (
        <a key={name} class="chip" href={hrefWith({ ...firstPages, [name]: '' })} title="Remove this filter">
          <span>
            {label}: {values[name]}
          </span>
          ×
        </a>
      ))}
    </form>
  );
}

/** Follows the URL, but keeps what is being typed and the focus through a refresh. */
function FilterField({ name, label, value }: { name: string; label: string; value: string }) {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (input.current) input.current.value = value;
  }, [value]);
  return (
    <label class="field">
      <span>{label}</span>
      <input ref={input} type="text" name={name} autocomplete="off" />
    </label>
  );
}

/** A choice among a few values of one parameter, of which the empty one is the default. */
export function Tabs({ name, label, choices }: { name: string; label: string; choices: Choices }) {
  const current = place.use().query[name] ?? '';
  return (
    <nav class="tabs" aria-label={label}>
      {choices.map(([value, text]) => (
        <a key={value} href={hrefWith({ ...firstPages, [name]: value })} aria-current={value === current || undefined}>
          {text}
        </a>
      ))}
    </nav>
  );
}
