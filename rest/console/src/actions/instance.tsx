// The repairs of a running instance as a whole.
import { useState } from 'preact/hooks';
import { get, path, post, put, remove, withQuery } from '../api/client';
import type { Instance, Page } from '../api/types';
import { type Model, nodeChoices } from '../diagram/model';
import { useResource } from '../lib/resource';
import { Loaded } from '../ui/basics';
import { Action, Dialog, Open } from '../ui/dialog';
import { Checkbox, TextField, textOf } from '../ui/fields';
import { DefinitionLink, InstanceLink } from '../ui/links';
import { Shortlist } from '../ui/shortlist';
import { MigrateButton } from './migrate';

const running = (id: string) => path`runtime/process-instances/${id}`;

function MoveDialog({ id, model, waitingAt }: { id: string; model: Model; waitingAt: string[] }) {
  const [warned, setWarned] = useState<{ move: string; warnings: string[] }>();
  async function run(form: FormData) {
    const body = { cancelActivityIds: form.getAll('from'), startActivityIds: form.getAll('to') };
    if (!form.has('from') || !form.has('to')) throw new Error('Choose what to cancel, and where to go on.');
    const send = async (dryRun: boolean) =>
      (await post<{ warnings: string[] }>(`${running(id)}/change-state`, { ...body, dryRun })).warnings;
    const move = JSON.stringify(body);
    const warnings = warned?.move === move ? [] : await send(true);
    if (warnings.length === 0) return ['The token has moved.', ...(await send(false))].join('\n');
    setWarned({ move, warnings });
    return undefined;
  }
  return (
    <Dialog
      title="Move a token"
      confirm={warned ? 'Move anyway' : 'Move'}
      isDangerous={Boolean(warned)}
      run={run}
      onChange={() => setWarned(undefined)}
    >
      <Shortlist legend="Cancel" choices={nodeChoices(model, waitingAt)}>
        {(id, label) => <Checkbox name="from" value={id} label={label} checked={waitingAt.length === 1} />}
      </Shortlist>
      <Shortlist legend="Go on at" choices={nodeChoices(model)}>
        {(id, label) => <Checkbox name="to" value={id} label={label} />}
      </Shortlist>
      {warned && (
        <p class="notice warn" role="alert">
          {['Nothing has moved yet. After this move:', ...warned.warnings].join('\n')}
        </p>
      )}
    </Dialog>
  );
}

/** Its own caller and the outermost one, or none. */
async function callersOf({ id, superProcessInstanceId: caller }: Instance, signal: AbortSignal): Promise<Instance[]> {
  if (!caller) return [];
  const [own, roots] = await Promise.all([
    get<Instance>(running(caller), signal),
    get<Page<Instance>>(withQuery('runtime/process-instances', { rootOfProcessInstanceId: id }), signal),
  ]);
  return [own, ...roots.data];
}

const Named = ({ of }: { of: Instance }) => (
  <>
    <InstanceLink id={of.id} businessKey={of.businessKey} /> (
    <DefinitionLink id={of.processDefinitionId} name={of.processDefinitionName} />)
  </>
);

function CancelDialog({ instance }: { instance: Instance }) {
  const callers = useResource(instance.id, (signal) => callersOf(instance, signal), false);
  const [isWhole, setWhole] = useState(true);
  const [caller, root] = [callers.data?.[0], callers.data?.at(-1)];
  const top = isWhole ? root : undefined;
  async function run(form: FormData) {
    await remove(withQuery(running((top ?? instance).id), { deleteReason: textOf(form, 'reason') }));
    return top ? 'The whole tree is cancelled.' : 'The instance is cancelled.';
  }
  const confirm = top ? 'Cancel the whole tree' : 'Cancel the instance';
  return (
    <Dialog title="Cancel this instance" confirm={callers.data && confirm} isDangerous run={run}>
      <p>
        It ends where it stands, with the instances that it has called, and this cannot be undone. Its history stays.
      </p>
      <TextField label="Reason" name="reason" />
      <Loaded from={callers}>
        {() =>
          caller && (
            <>
              <p>
                It was called by <Named of={caller} />.
              </p>
              <Checkbox name="tree" label="Cancel its callers too" checked onToggle={setWhole} />
              {top ? (
                <p>
                  That cancels <Named of={top} /> and every instance under it.
                </p>
              ) : (
                <p class="notice warn">Its caller will go on as if this instance had succeeded.</p>
              )}
            </>
          )
        }
      </Loaded>
    </Dialog>
  );
}

export const ResumeButton = ({ id, look }: { id: string; look?: 'primary' }) => (
  <Action
    label="Resume"
    needs="admin"
    look={look}
    title="Resume this instance"
    done="The instance is running again."
    run={() => put(running(id), { action: 'activate' })}
  >
    <p>Its jobs and timers go on, and callbacks that came meanwhile take effect.</p>
  </Action>
);

interface Props {
  instance: Instance;
  isSuspended: boolean;
  model?: Model;
  /** Where it waits. */
  waitingAt: string[];
  /** Those, and the sub-processes and boundary events around them. */
  occupied: string[];
}

export function InstanceButtons({ instance, isSuspended, model, waitingAt, occupied }: Props) {
  const { id } = instance;
  const owner = running(id);
  return (
    <>
      {isSuspended ? (
        <ResumeButton id={id} look="primary" />
      ) : (
        <Action
          label="Suspend"
          needs="admin"
          title="Suspend this instance"
          done="The instance is suspended."
          run={() => put(owner, { action: 'suspend' })}
        >
          <p>Its jobs and timers stand still until it is resumed. Callbacks are kept for then.</p>
        </Action>
      )}
      {model && !isSuspended && (
        <Open label="Move a token" needs="admin">
          <MoveDialog id={id} model={model} waitingAt={waitingAt} />
        </Open>
      )}
      {model && <MigrateButton label="Migrate" owner={owner} model={model} occupied={occupied} />}
      <Open label="Cancel" needs="admin" look="danger">
        <CancelDialog instance={instance} />
      </Open>
    </>
  );
}
