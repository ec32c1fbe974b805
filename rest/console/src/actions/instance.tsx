// The repairs of a running instance as a whole.
import { path, post, put, remove, withQuery } from '../api/client';
import { labelOf, type Model } from '../diagram/model';
import { Action, Dialog, Open } from '../ui/dialog';
import { Checkbox, TextField, textOf } from '../ui/fields';
import { MigrateButton, nodeChoices } from './migrate';

function MoveButton({ owner, model, waitingAt }: { owner: string; model: Model; waitingAt: string[] }) {
  async function run(form: FormData) {
    const body = { cancelActivityIds: form.getAll('from'), startActivityIds: form.getAll('to') };
    const { warnings } = await post<{ warnings: string[] }>(`${owner}/change-state`, body);
    return ['The token has moved.', ...warnings].join('\n');
  }
  return (
    <Open label="Move a token" needs="admin">
      <Dialog title="Move a token" confirm="Move" run={run}>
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
      </Dialog>
    </Open>
  );
}

interface Props {
  id: string;
  isSuspended: boolean;
  model?: Model;
  /** Where it waits. */
  waitingAt: string[];
  /** Those, and the sub-processes and boundary events around them. */
  occupied: string[];
}

export function InstanceButtons({ id, isSuspended, model, waitingAt, occupied }: Props) {
  const owner = path`runtime/process-instances/${id}`;
  return (
    <>
      {isSuspended ? (
        <Action
          label="Resume"
          needs="admin"
          look="primary"
          title="Resume this instance"
          done="The instance is running again."
          run={() => put(owner, { action: 'activate' })}
        >
          <p>Its jobs and timers go on, and callbacks that came meanwhile take effect.</p>
        </Action>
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
      {model && !isSuspended && <MoveButton owner={owner} model={model} waitingAt={waitingAt} />}
      {model && <MigrateButton label="Migrate" owner={owner} model={model} occupied={occupied} />}
      <Action
        label="Cancel"
        needs="admin"
        look="danger"
        title="Cancel this instance"
        confirm="Cancel the instance"
        done="The instance is cancelled."
        run={(form) => remove(withQuery(owner, { deleteReason: textOf(form, 'reason') }))}
      >
        <p>It ends where it stands, and this cannot be undone. Its history stays.</p>
        <TextField label="Reason" name="reason" />
      </Action>
    </>
  );
}
