// The repairs of a running instance as a whole.
import { useState } from 'preact/hooks';
import { get, path, post, put, remove, withQuery } from '../api/client';
import type { Instance } from '../api/types';
import { labelOf, type Model } from '../diagram/model';
import { useResource } from '../lib/resource';
import { Loaded } from '../ui/basics';
import { Action, Dialog, Open } from '../ui/dialog';
import { Checkbox, TextField, textOf } from '../ui/fields';
import { DefinitionLink, InstanceLink } from '../ui/links';
import { MigrateButton, nodeChoices } from './migrate';

const running = (id: string) => path`runtime/process-instances/${id}`;

function MoveDialog({ id, model, waitingAt }: { id: string; model: Model; waitingAt: string[] }) {
  const [warned, setWarned] = useState<{ move: string; warnings: string[] }>();
  async function run(form: FormData) {
    const body = { cancelActivityIds: form.getAll('from'), startActivityIds: form.getAll('to') };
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
      <fieldset>
        <legend>Cancel</legend>
        {waitingAt.map((id) => (
          <Checkbox key={id} name="from" value={id} label={labelOf(model, id)} checked={waitingAt.length === 1} />
        ))}
      </fieldset>
      <fieldset class="scrolling">
        <legend>Go on at</legend>
        {nodeChoices(model).map(([id, label]) => (
          <Checkbox key={id} name="to" value={id} label={label} />
        ))}
      </fieldset>
      {warned && (
        <p class="notice warn" role="alert">
          {['Nothing has moved yet. After this move:', ...warned.warnings].join('\n')}
        </p>
      )}
    </Dialog>
  );
}

/** From its own caller up to the root. */
async function callersOf(instance: Instance, signal: AbortSignal): Promise<Instance[]> {
  if (!instance.superProcessInstanceId) return [];
  const caller = await get<Instance>(running(instance.superProcessInstanceId), signal);
  return [caller, ...(await callersOf(caller, signal))];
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
