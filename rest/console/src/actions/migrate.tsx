// Moves one instance, or all of a version, to another version. A dry run always comes first.
import { useState } from 'preact/hooks';
import { post } from '../api/client';
import type { Definition, Page } from '../api/types';
import { labelOf, type Model, useModel } from '../diagram/model';
import { counted, keyAndVersion } from '../lib/format';
import { useGet } from '../lib/resource';
import { Loaded } from '../ui/basics';
import { Dialog, Open } from '../ui/dialog';
import { type Choices, SelectField, textOf } from '../ui/fields';
import { InstanceLink } from '../ui/links';

interface MigrateProps {
  /** The API's path of the instance or the definition. */
  owner: string;
  model: Model;
  /** The activities that have tokens. */
  occupied: string[];
}

interface Outcome {
  migrated: number;
  refusedCount: number;
  notes: string[];
  refused: { processInstanceId: string; reason: string }[];
}

export const nodeChoices = (model: Model): Choices =>
  [...model.nodes.values()].map(({ id, label }) => [id, label === id ? id : `${label} (${id})`]);

function Mappings({ model, occupied, targetId }: Omit<MigrateProps, 'owner'> & { targetId: string }) {
  return (
    <Loaded from={useModel(targetId)}>
      {(target) => (
        <fieldset>
          <legend>Where tokens go</legend>
          {occupied.map((id) => (
            <SelectField
              key={id}
              label={labelOf(model, id)}
              name={`from ${id}`}
              choices={[
                ['', target.nodes.has(id) ? 'The element with the same id' : 'Choose…'],
                ...nodeChoices(target),
              ]}
            />
          ))}
        </fieldset>
      )}
    </Loaded>
  );
}

function Report({
  outcome: { migrated, refusedCount, refused, notes },
  isDryRun,
}: {
  outcome: Outcome;
  isDryRun: boolean;
}) {
  return (
    <div class={refusedCount > 0 ? 'notice warn' : 'notice good'} role="status">
      <div>
        {counted(migrated, 'instance')} {isDryRun ? 'can be migrated. Nothing has changed yet.' : 'migrated.'}
        {refusedCount > 0 && ` Refused: ${counted(refusedCount, 'instance')}.`}
        <ul>
          {notes.map((note) => (
            <li key={note}>{note}</li>
          ))}
          {refused.map(({ processInstanceId: id, reason }) => (
            <li key={id}>
              <InstanceLink id={id} />: {reason}
            </li>
          ))}
        </ul>
      </div>
    </div>
  );
}

function MigrateDialog({ owner, model, occupied }: MigrateProps) {
  const filter = { key: keyAndVersion(model.definitionId).key, sort: 'version', order: 'desc', size: 100 };
  const versions = useGet<Page<Definition>>('repository/process-definitions', filter, false);
  const others = versions.data?.data.filter(({ id }) => id !== model.definitionId) ?? [];
  const [picked, setPicked] = useState<string>();
  const [last, setLast] = useState<{ outcome: Outcome; isDryRun: boolean }>();
  const targetId = picked ?? others[0]?.id;
  const isChecked = last?.isDryRun === true && last.outcome.migrated > 0;

  async function run(form: FormData) {
    const activityMappings = occupied
      .map((id) => ({ fromActivityId: id, toActivityId: textOf(form, `from ${id}`) }))
      .filter(({ toActivityId }) => toActivityId);
    const body = { toProcessDefinitionId: targetId, activityMappings, dryRun: !isChecked };
    // A single instance is refused with an error, and its success has no counts.
    const outcome = {
      migrated: 1,
      refusedCount: 0,
      refused: [],
      notes: [],
      ...(await post<Partial<Outcome>>(`${owner}/migrate`, body)),
    };
    if (isChecked && outcome.refusedCount === 0) return `Migrated ${counted(outcome.migrated, 'instance')}.`;
    setLast({ outcome, isDryRun: !isChecked });
    return undefined;
  }

  const step = isChecked ? 'Migrate' : 'Dry run';
  return (
    <Dialog title="Migrate to another version" confirm={targetId && step} run={run} onChange={() => setLast(undefined)}>
      <Loaded from={versions}>
        {() =>
          targetId ? (
            <>
              <SelectField
                label="To"
                name="target"
                value={targetId}
                choices={others.map(({ id, version }) => [id, `Version ${version}`])}
                onPick={setPicked}
              />
              <Mappings key={targetId} model={model} occupied={occupied} targetId={targetId} />
            </>
          ) : (
            <p>This process has no other version. Upload one first.</p>
          )
        }
      </Loaded>
      {last && <Report {...last} />}
    </Dialog>
  );
}

export const MigrateButton = ({ label, ...props }: MigrateProps & { label: string }) => (
  <Open label={label} needs="admin">
    <MigrateDialog {...props} />
  </Open>
);
