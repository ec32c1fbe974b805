// Retries or deletes many dead letters: a count first, and progress after.
import { useEffect, useRef, useState } from 'preact/hooks';
import { post } from '../api/client';
import { counted, number } from '../lib/format';
import { useResource } from '../lib/resource';
import { Loaded } from '../ui/basics';
import { Dialog, Open } from '../ui/dialog';
import { Checkbox, TextField, textOf } from '../ui/fields';
import { VariableFields, variablesOf } from '../ui/variables';

export type Selection = { jobIds: string[] } | { filter: Record<string, string> } | { all: true };

interface BulkProps {
  action: 'retry' | 'delete';
  selection: Selection;
}

const noCounts = { done: 0, skipped: 0, stuck: 0, cancelled: 0 };
type Counts = typeof noCounts;

interface Batch extends Counts {
  matched: number;
  next: string | null;
  /** Why the first one was skipped. */
  exceptionMessage: string | null;
}

const bulk = (body: object) => post<Batch>('management/deadletter-jobs/bulk', body);

const wording = {
  retry: { verb: 'Retry', past: 'Requeued', effect: 'Each is requeued with a full set of attempts.' },
  delete: {
    verb: 'Delete',
    past: 'Deleted',
    effect: 'An instance that needs the job stays stuck, and is listed under Waits, until the job is restored.',
  },
};

function retryOptions(form: FormData) {
  const variables = variablesOf(form);
  return {
    ratePerSecond: Number(textOf(form, 'rate')) || undefined,
    variables: variables.length > 0 ? variables : undefined,
  };
}

function summary(past: string, { done, skipped, stuck, cancelled }: Counts, reason: string | null): string {
  const sentences = [
    `${past} ${counted(done, 'dead letter')}.`,
    cancelled > 0 && `Cancelled ${counted(cancelled, 'instance')}.`,
    stuck > 0 && `That leaves ${counted(stuck, 'token')} stuck.`,
    skipped > 0 && `Skipped ${number(skipped)}${reason ? `: ${reason}` : ''}.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

function BulkDialog({ action, selection }: BulkProps) {
  const { verb, past, effect } = wording[action];
  const count = useResource('count', () => bulk({ action, ...selection, dryRun: true }), false);
  const total = count.data?.matched ?? 0;
  /** Kept through a failure, so that another try goes on from there. */
  const reached = useRef<Omit<Batch, 'matched'>>({ ...noCounts, next: null, exceptionMessage: null });
  const [handled, setHandled] = useState<number>();
  const closed = useRef(new AbortController());
  useEffect(() => () => closed.current.abort(), []);

  async function run(form: FormData) {
    const options = action === 'retry' ? retryOptions(form) : { cancelInstances: form.has('cancel') };
    const sum = reached.current;
    setHandled(sum.done + sum.skipped);
    do {
      const batch = await bulk({ action, ...selection, ...options, after: sum.next ?? undefined });
      for (const name of Object.keys(noCounts) as (keyof Counts)[]) sum[name] += batch[name];
      sum.next = batch.next;
      sum.exceptionMessage ??= batch.exceptionMessage;
      setHandled(sum.done + sum.skipped);
    } while (sum.next !== null && !closed.current.signal.aborted);
    return summary(past, sum, sum.exceptionMessage);
  }

  return (
    <Dialog
      title={`${verb} dead letters`}
      confirm={total > 0 ? `${verb} ${number(total)}` : undefined}
      dismiss={handled === undefined ? undefined : 'Stop'}
      isDangerous={action === 'delete'}
      run={run}
    >
      <Loaded from={count}>
        {({ matched }) => (
          <p>
            <b>{counted(matched, 'dead letter')}</b> {matched === 1 ? 'matches' : 'match'}. {matched > 0 && effect}
          </p>
        )}
      </Loaded>
      {action === 'retry' && total > 0 && (
        <details>
          <summary>Limit the rate or change variables</summary>
          <TextField label="Most per second" name="rate" pattern="[1-9][0-9]*" placeholder="No limit" />
          <VariableFields />
        </details>
      )}
      {action === 'delete' && total > 0 && <Checkbox name="cancel" label="Cancel such instances instead" />}
      {handled !== undefined && (
        <label class="field">
          <span>
            {number(handled)} of {number(Math.max(total, handled))}
          </span>
          <progress value={handled} max={total} />
        </label>
      )}
    </Dialog>
  );
}

/** `scope` ends each button's label, as in "Retry all". */
export function BulkButtons({ selection, scope = '' }: { selection: Selection; scope?: string }) {
  return (
    <>
      <Open label={`Retry ${scope}`.trim()} needs="admin">
        <BulkDialog action="retry" selection={selection} />
      </Open>
      <Open label={`Delete ${scope}`.trim()} needs="admin" look="danger">
        <BulkDialog action="delete" selection={selection} />
      </Open>
    </>
  );
}
