// Form controls. They keep their own state, which is read from the form when it is submitted.
import type { TargetedSubmitEvent } from 'preact';

export function onSubmit(handle: (form: FormData) => void) {
  return (event: TargetedSubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    handle(new FormData(event.currentTarget));
  };
}

export const textOf = (form: FormData, name: string) => String(form.get(name) ?? '');

/** Undefined if it is empty, which leaves it out of a request. */
export const optionalText = (form: FormData, name: string) => textOf(form, name) || undefined;

interface FieldProps {
  label: string;
  name: string;
  value?: string | null;
}

interface TextProps extends FieldProps {
  placeholder?: string;
  pattern?: string;
  required?: boolean;
  /** The id of a datalist that has suggestions. */
  list?: string;
}

export function TextField({ label, value, ...attributes }: TextProps) {
  return (
    <label class="field">
      <span>{label}</span>
      <input type="text" defaultValue={value ?? ''} autocomplete="off" {...attributes} />
    </label>
  );
}

/** Each is a value and its label. */
export type Choices = readonly (readonly [string, string])[];

interface SelectProps extends FieldProps {
  choices: Choices;
  onPick?: (value: string) => void;
}

export function SelectField({ label, name, value, choices, onPick }: SelectProps) {
  return (
    <label class="field">
      <span>{label}</span>
      <select name={name} onChange={(event) => onPick?.(event.currentTarget.value)}>
        {choices.map(([each, text]) => (
          <option key={each} value={each} selected={each === value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

interface CheckboxProps extends FieldProps {
  checked?: boolean;
  onToggle?: (isChecked: boolean) => void;
}

export function Checkbox({ label, name, value, checked, onToggle }: CheckboxProps) {
  return (
    <label class="check">
      <input
        type="checkbox"
        name={name}
        value={value ?? 'on'}
        defaultChecked={checked}
        onChange={(event) => onToggle?.(event.currentTarget.checked)}
      />
      {label}
    </label>
  );
}
