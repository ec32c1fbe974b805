// The ways to move a wait on.
import { get, path, post, put, withQuery } from '../api/client';
import type { Job, Page, Wait } from '../api/types';
import { useResource } from '../lib/resource';
import { Loaded } from '../ui/basics';
import { Action, Dialog, Open } from '../ui/dialog';
import { SelectField, textOf } from '../ui/fields';
import { VariableFields, variablesOf } from '../ui/variables';
import { RetryButton } from './bulk';
import { ResumeButton } from './instance';
import { canRunNow, RunNowButton } from './jobs';

/** One thing that would end a wait. */
interface Way {
  label: string;
  take: (variables: unknown) => Promise<unknown>;
}

interface Subscription {
  eventType: string;
  eventName: string;
  executionId: string;
}

const act = (id: string, action: object) => (variables: unknown) =>
  put(path`runtime/executions/${id}`, { ...action, variables });

async function rowsOf<Row>(list: string, wait: Wait): Promise<Row[]> {
  return (await get<Page<Row>>(withQuery(list, { executionId: wait.id, size: 100 }))).data;
}

async function waysOut(wait: Wait): Promise<Way[]> {
  if (wait.waitsFor === 'trigger') return [{ label: 'Answer the wait', take: act(wait.id, { action: 'trigger' }) }];
  if (wait.waitsFor === 'task') {
    return (await rowsOf<{ id: string }>('runtime/tasks', wait)).map(({ id }) => ({
      label: 'Complete the user task',
      take: (variables) => post(path`runtime/tasks/${id}`, { action: 'complete', variables }),
    }));
  }
  return (await rowsOf<Subscription>('runtime/event-subscriptions', wait))
    .filter(({ eventType }) => eventType !== 'conditional')
    .map(({ eventType, eventName, executionId }) => ({
      label: `Deliver the ${eventType} “${eventName}”`,
      take: act(executionId, { action: `${eventType}EventReceived`, [`${eventType}Name`]: eventName }),
    }));
}

function TriggerDialog({ wait, label }: { wait: Wait; label: string }) {
  const ways = useResource(wait.id, () => waysOut(wait), false);
  async function run(form: FormData) {
    await ways.data?.[Number(textOf(form, 'way'))]?.take(variablesOf(form));
    return `Triggered “${label}”.`;
  }
  return (
    <Dialog title={`Trigger “${label}”`} confirm={ways.data?.length ? 'Trigger' : undefined} run={run}>
      <Loaded from={ways}>
        {(found) => (
          <>
            {found.length === 0 && (
              <p>It waits for a timer or a condition. On its instance, run the timer now or change a variable.</p>
            )}
            {found.length === 1 && <p>{found[0]?.label}, and let the instance go on.</p>}
            {found.length > 1 && (
              <SelectField label="How" name="way" choices={found.map((way, at) => [String(at), way.label])} />
            )}
            {found.length > 0 && <VariableFields />}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

export function WaitButtons({ wait, label }: { wait: Wait; label: string }) {
  if (wait.suspended) return null;
  const resend = () => post(path`runtime/executions/${wait.id}/resend`);
  if (wait.waitsFor === 'nothing') {
    return (
      <Action
        label="Restore"
        needs="admin"
        title={`Restore the job of “${label}”`}
        done="The job is restored."
        run={resend}
      >
        <p>Its job was deleted, so nothing else will move it. The job runs again with a full set of attempts.</p>
      </Action>
    );
  }
  return (
    <>
      {wait.canResend && !wait.jobState && (
        <Action
          label="Resend"
          needs="admin"
          title={`Send the request of “${label}” again`}
          done="The request is being sent again."
          run={resend}
        >
          <p>It has a new idempotency key, so the other system will take it for a new request.</p>
        </Action>
      )}
      {['trigger', 'task', 'event'].includes(wait.waitsFor) && (
        <Open label="Trigger" needs="call">
          <TriggerDialog wait={wait} label={label} />
        </Open>
      )}
    </>
  );
}

async function scheduledJobOf(wait: Wait): Promise<string> {
  const job = (await rowsOf<Job>('management/all-jobs', wait)).find(canRunNow);
  if (!job) throw new Error('The job is due already, has ended, or is for an external worker to take.');
  return job.id;
}

/** For a list that has no other buttons for the wait's instance and job. */
export function RemedyButtons({ wait }: { wait: Wait }) {
  if (wait.suspended) return <ResumeButton id={wait.processInstanceId} />;
  return (
    <>
      {wait.jobState === 'dead' && <RetryButton selection={{ filter: { executionId: wait.id } }} />}
      {wait.jobState === 'retrying' && <RunNowButton label={wait.activityId} findId={() => scheduledJobOf(wait)} />}
      <WaitButtons wait={wait} label={wait.activityId} />
    </>
  );
}
