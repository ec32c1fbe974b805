// Every change is asked for in a dialog. It lives outside the views, so a refresh that removes its row leaves it open.
import type { ComponentChild } from 'preact';
import { useEffect, useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { refresh } from '../lib/resource';
import { place } from '../lib/router';
import { can, type Role } from '../lib/session';
import { store } from '../lib/store';
import { type Parent, Problem } from './basics';
import { onSubmit } from './fields';
import { toast } from './toast';

const current = store<{ key: number; content: ComponentChild } | null>(null);
let opened = 0;

export function Dialogs() {
  const view = place.use().path.join('/');
  useEffect(() => () => current.set(null), [view]);
  const now = current.use();
  return now && <div key={now.key}>{now.content}</div>;
}

interface OpenProps extends Parent {
  label: string;
  /** An account without it does not see the button. */
  needs: Role;
  look?: 'primary' | 'danger';
}

/** A button that opens its child, which must render a Dialog. */
export function Open({ label, needs, look, children }: OpenProps) {
  if (!can(needs)) return null;
  return (
    <button type="button" class={look} onClick={() => current.set({ key: ++opened, content: children })}>
      {label}
    </button>
  );
}

interface DialogProps extends Parent {
  title: string;
  /** The label of the button that submits. Without one, the dialog can only be closed. */
  confirm?: string;
  dismiss?: string;
  isDangerous?: boolean;
  /** Does the work. Text closes the dialog and is shown as a toast; undefined keeps it open. */
  run?: (form: FormData) => Promise<string | undefined>;
  onChange?: () => void;
}

export function Dialog({ title, confirm, dismiss, isDangerous, run, onChange, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [isBusy, setBusy] = useState(false);
  const [error, setError] = useState<Error>();
  const key = useRef(opened);
  useLayoutEffect(() => dialog.current?.showModal(), []);

  async function submit(form: FormData) {
    if (isBusy || !confirm || !run) return;
    setBusy(true);
    setError(undefined);
    try {
      const done = await run(form);
      if (done === undefined) return;
      dialog.current?.close();
      toast(done);
    } catch (failure) {
      if (dialog.current) setError(failure as Error);
      else toast((failure as Error).message, true);
    } finally {
      setBusy(false);
      refresh();
    }
  }

  // The event comes a moment after the dialog closed, when another may be open.
  const forget = () => current.get()?.key === key.current && current.set(null);
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={forget}>
      <form onSubmit={onSubmit(submit)} onInput={onChange}>
        <h2 id={titleId}>{title}</h2>
        {children}
        {error && <Problem error={error} />}
        <footer class="buttons">
          <button type="button" onClick={() => dialog.current?.close()}>
            {dismiss ?? 'Close'}
          </button>
          {confirm && (
            <button type="submit" class={isDangerous ? 'primary danger' : 'primary'} aria-disabled={isBusy}>
              {confirm}
            </button>
          )}
        </footer>
      </form>
    </dialog>
  );
}

interface ActionProps extends OpenProps {
  title: string;
  confirm?: string;
  /** What to say once `run` has succeeded. */
  done: string;
  run: (form: FormData) => Promise<unknown>;
}

/** A button for a change that takes one call. Its children explain it, and may hold fields. */
export function Action({ label, needs, look, title, confirm = label, done, run, children }: ActionProps) {
  return (
    <Open label={label} needs={needs} look={look}>
      <Dialog
        title={title}
        confirm={confirm}
        isDangerous={look === 'danger'}
        run={(form) => run(form).then(() => done)}
      >
        {children}
      </Dialog>
    </Open>
  );
}
