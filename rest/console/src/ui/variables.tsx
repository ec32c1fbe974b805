// Variables as text and back. A number is never read into a double on the way.
import { useState } from 'preact/hooks';
import { parseJson } from '../api/json';
import type { Variable } from '../api/types';
import { LongText, None } from './basics';

/** With "number", the server picks the type that loses no digit. */
const writtenAsJson = ['number', 'boolean', 'json', 'null', 'short', 'integer', 'long', 'double'];
const writtenAsText = ['bigInteger', 'bigDecimal', 'date', 'instant', 'localDate', 'localDateTime', 'uuid'];
const types = ['string', ...writtenAsJson, ...writtenAsText];

export interface Draft {
  name: string;
  type: string;
  text: string;
}

export function draftOf({ name, type = 'null', value }: Variable): Draft {
  return { name, type, text: typeof value === 'string' ? value : JSON.stringify(value, null, 2) };
}

function variableOf({ name, type, text }: Draft): Variable {
  if (type === 'null') return { name, value: null };
  const isNonFinite = type === 'double' && /^(NaN|-?Infinity)$/.test(text);
  if (!writtenAsJson.includes(type) || isNonFinite) return { name, type, value: text };
  const invalid = new Error(`The value of “${name}” is not a valid ${type}.`);
  if (type === 'number' && !/^\s*-?\d/.test(text)) throw invalid;
  try {
    return { name, type: type === 'number' ? undefined : type, value: parseJson(text) };
  } catch {
    throw invalid;
  }
}

/** What the VariableFields of a form hold. */
export function variablesOf(form: FormData): Variable[] {
  const column = (part: string) => form.getAll(`variable-${part}`).map(String);
  const [kinds, texts] = [column('type'), column('text')];
  return column('name')
    .map((name, at) => ({ name, type: kinds[at] ?? '', text: texts[at] ?? '' }))
    .filter(({ type, text }, at) => text !== '' || type === 'null' || column('optional')[at] !== 'true')
    .map(variableOf);
}

interface RowProps {
  draft: Draft;
  /** It is left out while it has no value. */
  isOptional?: boolean;
  isNameFixed?: boolean;
  onRemove?: () => void;
}

export function VariableRow({ draft, isOptional = false, isNameFixed, onRemove }: RowProps) {
  return (
    <div class="variable-row">
      <input type="hidden" name="variable-optional" value={String(isOptional)} />
      <input
        name="variable-name"
        aria-label="Name"
        placeholder="Name"
        defaultValue={draft.name}
        readOnly={isNameFixed}
        autocomplete="off"
        required
      />
      <select name="variable-type" aria-label="Type">
        {types.map((type) => (
          <option key={type} selected={type === draft.type}>
            {type}
          </option>
        ))}
      </select>
      <textarea
        name="variable-text"
        aria-label="Value"
        placeholder="Value"
        rows={1}
        spellcheck={false}
        defaultValue={draft.text}
      />
      {onRemove && (
        <button type="button" aria-label="Remove this variable" onClick={onRemove}>
          ×
        </button>
      )}
    </div>
  );
}

export const blankDraft: Draft = { name: '', type: 'string', text: '' };

export function VariableFields({ suggested = [] }: { suggested?: Draft[] }) {
  const [rows, setRows] = useState(suggested.map((draft, key) => ({ key, draft, isOptional: true })));
  const add = () => setRows([...rows, { key: (rows.at(-1)?.key ?? 0) + 1, draft: blankDraft, isOptional: false }]);
  return (
    <fieldset>
      <legend>Variables</legend>
      {rows.map(({ key, ...row }) => (
        <VariableRow key={key} {...row} onRemove={() => setRows(rows.filter((each) => each.key !== key))} />
      ))}
      <button type="button" onClick={add}>
        Add a variable
      </button>
    </fieldset>
  );
}

export function VariableValue({ variable }: { variable: Variable }) {
  const { type, value } = variable;
  if (type === 'binary') return <span class="muted">binary</span>;
  return <LongText text={typeof value === 'string' && value !== '' ? value : JSON.stringify(value)} />;
}

/** Takes either form that the API has for variables. */
export function VariableList({ of }: { of: Variable[] | Record<string, unknown> | null }) {
  const variables = Array.isArray(of) ? of : Object.entries(of ?? {}).map(([name, value]) => ({ name, value }));
  if (variables.length === 0) return <None />;
  return (
    <dl class="variable-list">
      {variables.map((variable) => (
        <div key={variable.name}>
          <dt>{variable.name}</dt>
          <dd>
            <VariableValue variable={variable} />
          </dd>
        </div>
      ))}
    </dl>
  );
}
