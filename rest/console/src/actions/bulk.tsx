// Retries or deletes many dead letters: a count first, and progress after.
import { useRef, useState } from 'preact/hooks';
import { post } from '../api/client';
import { counted, number } from '../lib/format';
import { useResource } from '../lib/resource';
import { Loaded } from '../ui/basics';
import { Dialog, Open } from '../ui/dialog';
import { Checkbox, TextField, textOf } from '../ui/fields';
import { Progress, useClosed } from '../ui/progress';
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
  /** Given back, it leaves out the letters that have died since. */
  asOf: string;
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
    effect: '',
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

/** A dry run tries the deletion of no more than these. */
const mostForecast = 1000;

function Forecast({ of: { matched, stuck, cancelled } }: { of: Batch }) {
  const subject = matched > mostForecast ? `Deleting the first ${number(mostForecast)} alone` : 'This';
  const effects = [
    cancelled > 0 && `will cancel ${counted(cancelled, 'instance')}, along with any callers`,
    stuck > 0 && `will leave ${counted(stuck, 'token')} stuck, until the job is restored under Waits`,
  ].filter(Boolean);
  if (effects.length === 0) return <p>{subject} will leave nothing stuck.</p>;
  return <p class="notice warn">{`${subject} ${effects.join(', and ')}.`}</p>;
}

function BulkDialog({ action, selection }: BulkProps) {
  const { verb, past, effect } = wording[action];
  const [cancelInstances, setCancelInstances] = useState<true>();
  const dryRun = () => bulk({ action, ...selection, cancelInstances, dryRun: true });
  const count = useResource(String(cancelInstances), dryRun, false);
  const total = count.data?.matched ?? 0;
  /** Kept through a failure, so that another try goes on from there. */
  const reached = useRef<Omit<Batch, 'matched' | 'asOf'>>({ ...noCounts, next: null, exceptionMessage: null });
  const [handled, setHandled] = useState<number>();
  const closed = useClosed();

  async function run(form: FormData) {
    const options = action === 'retry' ? retryOptions(form) : { cancelInstances };
    const sum = reached.current;
    setHandled(sum.done + sum.skipped);
    do {
      const batch = await bulk({
        action,
        ...selection,
        ...options,
        asOf: count.data?.asOf,
        after: sum.next ?? undefined,
      });
      for (const name of Object.keys(noCounts) as (keyof Counts)[]) sum[name] += batch[name];
      sum.next = batch.next;
      sum.exceptionMessage ??= batch.exceptionMessage;
      setHandled(sum.done + sum.skipped);
    } while (sum.next !== null && !closed.aborted);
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
      {action === 'delete' && count.data && total > 0 && <Forecast of={count.data} />}
      {action === 'delete' && handled === undefined && (
        <Checkbox
          name="cancel"
          label="Cancel the instances that would be stuck"
          onToggle={(isOn) => setCancelInstances(isOn || undefined)}
        />
      )}
      {handled !== undefined && <Progress done={handled} total={total} />}
    </Dialog>
  );
}

interface ButtonProps {
  selection: Selection;
  /** Ends the label, as in "Retry all". */
  scope?: string;
}

export const RetryButton = ({ selection, scope = '' }: ButtonProps) => (
  <Open label={`Retry ${scope}`.trim()} needs="admin">
    <BulkDialog action="retry" selection={selection} />
  </Open>
);

export function BulkButtons({ selection, scope = '' }: ButtonProps) {
  return (
    <>
      <RetryButton selection={selection} scope={scope} />
      <Open label={`Delete ${scope}`.trim()} needs="admin" look="danger">
        <BulkDialog action="delete" selection={selection} />
      </Open>
    </>
  );
}
