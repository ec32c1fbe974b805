// Moves one instance, or all of a version, to another version. A dry run always comes first.
import { useId, useRef, useState } from 'preact/hooks';
import { post } from '../api/client';
import type { Definition, Page } from '../api/types';
import { type Model, nodeChoices, useModel } from '../diagram/model';
import { NodeSuggestions } from '../diagram/suggestions';
import { counted, keyAndVersion } from '../lib/format';
import { useGet } from '../lib/resource';
import { Loaded } from '../ui/basics';
import { Dialog, Open } from '../ui/dialog';
import { type Choices, SelectField, TextField, textOf } from '../ui/fields';
import { InstanceLink } from '../ui/links';
import { Progress, useClosed } from '../ui/progress';
import { Shortlist } from '../ui/shortlist';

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

interface Batch extends Outcome {
  /** How many there were after the cursor. */
  matched: number;
  next: string | null;
}

/** A single instance is refused with an error, and its success has only notes. */
const oneInstance: Batch = { matched: 1, next: null, migrated: 1, refusedCount: 0, refused: [], notes: [] };
const mostRefusalsShown = 100;

/** Sends batch after batch, for as long as `goesOn` says so after each. */
async function migrate(owner: string, body: object, goesOn: (done: number, total: number) => boolean) {
  const sum: Outcome = { migrated: 0, refusedCount: 0, refused: [], notes: [] };
  const handled = () => sum.migrated + sum.refusedCount;
  for (let after: string | undefined; ;) {
    const batch = {
      ...oneInstance,
      ...(await post<Partial<Batch>>(`${owner}/migrate`, { ...body, cursor: true, after })),
    };
    const total = handled() + batch.matched;
    sum.migrated += batch.migrated;
    sum.refusedCount += batch.refusedCount;
    sum.refused = [...sum.refused, ...batch.refused].slice(0, mostRefusalsShown);
    sum.notes = [...new Set([...sum.notes, ...batch.notes])];
    if (batch.next === null || !goesOn(handled(), total)) return { outcome: sum, isWhole: batch.next === null };
    after = batch.next;
  }
}

function summary({ migrated, refusedCount }: Outcome, isWhole: boolean): string {
  const refusals = refusedCount > 0 ? ` Refused: ${counted(refusedCount, 'instance')}.` : '';
  return `${isWhole ? '' : 'Stopped. '}Migrated ${counted(migrated, 'instance')}.${refusals}`;
}

/** Those that the target lacks come first, since they need a choice. */
function Mappings({ model, occupied, target }: Omit<MigrateProps, 'owner'> & { target: Model }) {
  const list = useId();
  const sources = occupied.toSorted((a, b) => Number(target.nodes.has(a)) - Number(target.nodes.has(b)));
  return (
    <>
      <Shortlist legend="Where tokens go" choices={nodeChoices(model, sources)}>
        {(id, label) => (
          <TextField
            label={label}
            name={`from ${id}`}
            list={list}
            placeholder={target.nodes.has(id) ? 'The element with the same id' : 'Choose an element…'}
          />
        )}
      </Shortlist>
      <NodeSuggestions id={list} model={target} />
    </>
  );
}

function MappingsTo({ targetId, ...props }: Omit<MigrateProps, 'owner'> & { targetId: string }) {
  return <Loaded from={useModel(targetId)}>{(target) => <Mappings {...props} target={target} />}</Loaded>;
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

/** Suggests the latest version, unless that would be a step back. */
function useTargets({ definitionId }: Model) {
  const { key, version: own } = keyAndVersion(definitionId);
  const filter = { key, sort: 'version', order: 'desc', size: 100 };
  const versions = useGet<Page<Definition>>('repository/process-definitions', filter, false);
  const others = versions.data?.data.filter(({ id }) => id !== definitionId) ?? [];
  const suggested = others.find(({ version }) => version > Number(own))?.id;
  const choices: Choices = [
    ...(suggested ? [] : [['', 'Choose… This version is the latest'] as const]),
    ...others.map(({ id, version }) => [id, `Version ${version}${version < Number(own) ? ' (older)' : ''}`] as const),
  ];
  return { versions, suggested, choices };
}

function mappingsOf(form: FormData, occupied: string[]) {
  return occupied
    .map((id) => ({ fromActivityId: id, toActivityId: textOf(form, `from ${id}`).trim() }))
    .filter(({ toActivityId }) => toActivityId);
}

function MigrateDialog({ owner, model, occupied }: MigrateProps) {
  const { versions, suggested, choices } = useTargets(model);
  const [picked, setPicked] = useState<string>();
  const [last, setLast] = useState<{ outcome: Outcome; isDryRun: boolean }>();
  const [progress, setProgress] = useState<{ done: number; total: number }>();
  const edits = useRef(0);
  const closed = useClosed();
  const targetId = picked ?? suggested;
  const isChecked = last?.isDryRun === true && last.outcome.migrated > 0;

  function forgetDryRun() {
    edits.current++;
    setLast(undefined);
  }

  async function run(form: FormData) {
    const body = { toProcessDefinitionId: targetId, activityMappings: mappingsOf(form, occupied), dryRun: !isChecked };
    const editsBefore = edits.current;
    const isStale = () => body.dryRun && edits.current !== editsBefore;
    if (isChecked) setProgress({ done: 0, total: last.outcome.migrated + last.outcome.refusedCount });
    const { outcome, isWhole } = await migrate(owner, body, (done, total) => {
      setProgress({ done, total });
      return !closed.aborted && !isStale();
    }).finally(() => setProgress(undefined));
    if (isChecked && (outcome.refusedCount === 0 || closed.aborted)) return summary(outcome, isWhole);
    if (!isStale()) setLast({ outcome, isDryRun: body.dryRun });
    return undefined;
  }

  const step = isChecked ? 'Migrate' : 'Dry run';
  return (
    <Dialog
      title="Migrate to another version"
      confirm={targetId && step}
      dismiss={progress && 'Stop'}
      run={run}
      onChange={forgetDryRun}
    >
      <Loaded from={versions}>
        {({ total }) =>
          total > 1 ? (
            <fieldset disabled={isChecked && Boolean(progress)}>
              <SelectField label="To" name="target" value={targetId} choices={choices} onPick={setPicked} />
              {targetId && <MappingsTo key={targetId} model={model} occupied={occupied} targetId={targetId} />}
            </fieldset>
          ) : (
            <p>This process has no other version. Upload one first.</p>
          )
        }
      </Loaded>
      {progress ? <Progress {...progress} /> : last && <Report {...last} />}
    </Dialog>
  );
}

export const MigrateButton = ({ label, ...props }: MigrateProps & { label: string }) => (
  <Open label={label} needs="admin">
    <MigrateDialog {...props} />
  </Open>
);
