// A form's fields for a list that can be too long to show: the first few, and a search for the others.
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { number } from '../lib/format';
import type { Choices } from './fields';

const mostShown = 50;

interface Props {
  legend: string;
  choices: Choices;
  children: (value: string, label: string) => ComponentChildren;
}

export function Shortlist({ legend, choices, children }: Props) {
  const [sought, setSought] = useState('');
  // A field keeps its own state, so one that has been changed stays, whatever is sought next.
  const [changed, setChanged] = useState<ReadonlySet<string>>(new Set());
  const needle = sought.trim().toLowerCase();
  const matches = choices.filter((texts) => texts.some((text) => text.toLowerCase().includes(needle)));
  const first = new Set(matches.slice(0, mostShown));
  const shown = choices.filter((choice) => first.has(choice) || changed.has(choice[0]));
  return (
    <fieldset>
      <legend>{legend}</legend>
      {choices.length > mostShown && (
        <label class="field">
          <span>
            {number(matches.length)} of {number(choices.length)} match
            {matches.length > mostShown && `. The first ${mostShown} are shown`}
          </span>
          <input
            type="search"
            aria-label={`Search “${legend}”`}
            placeholder="Search by name or id"
            onInput={(event) => {
              // The form would take it for a change of what it submits.
              event.stopPropagation();
              setSought(event.currentTarget.value);
            }}
            onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
          />
        </label>
      )}
      <div class="shortlist">
        {shown.map(([value, label]) => (
          <div key={value} onInput={() => setChanged((before) => new Set(before).add(value))}>
            {children(value, label)}
          </div>
        ))}
      </div>
    </fieldset>
  );
}
