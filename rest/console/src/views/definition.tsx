// One version of a process.
import { StartButton, SuspendButton, UploadButton } from '../actions/definition';
import { MigrateButton } from '../actions/migrate';
import { path } from '../api/client';
import type { ActivityCounts, Definition, DefinitionCounts, Statistics } from '../api/types';
import { Diagram } from '../diagram/diagram';
import type { Badge } from '../diagram/marks';
import { isCall, labelOf, type Model, useModel } from '../diagram/model';
import { download } from '../lib/download';
import { counted, duration, words } from '../lib/format';
import { useGet } from '../lib/resource';
import { href } from '../lib/router';
import { Loaded, None, Panel, Pill, View } from '../ui/basics';
import { CountLink } from '../ui/links';
import { type Column, PagedTable, usePage, usePageOf } from '../ui/table';
import { toastFailure } from '../ui/toast';
import { countColumns } from './processes';

const kinds = [
  { member: 'waiting', noun: 'waiting', tone: 'info', view: 'waits' },
  { member: 'retrying', noun: 'retrying', tone: 'warn', view: 'retries' },
  { member: 'deadLetters', noun: 'dead letters', tone: 'bad', view: 'dead-letters' },
] as const;

function badgeOf(processDefinitionId: string, counts: ActivityCounts, kind: (typeof kinds)[number], model?: Model) {
  const { activityId: elementId } = counts;
  const { member, noun, tone, view } = kind;
  // A token that waits for a called instance is not among the waits.
  if (member === 'waiting' && isCall(model, elementId)) {
    const to = href(['instances'], { state: 'running', processDefinitionId, activeActivityIds: elementId });
    return { elementId, tone, noun: 'active', count: counts.active, href: to } satisfies Badge;
  }
  const to = href([view], { processDefinitionId, activityId: elementId });
  return { elementId, tone, noun, count: counts[member], href: to } satisfies Badge;
}

const isFailing = ({ retrying, deadLetters }: ActivityCounts) => retrying + deadLetters > 0;

function Elements({ id, model, rows }: { id: string; model?: Model; rows: ActivityCounts[] }) {
  const columns: Column<ActivityCounts>[] = [
    {
      title: 'Element',
      cell: ({ activityId }) => (
        <>
          {labelOf(model, activityId)}
          <small>{words(model?.nodes.get(activityId)?.type ?? '')}</small>
        </>
      ),
    },
    ...kinds.map((kind) => ({
      title: words(kind.member),
      kind: 'number' as const,
      cell(row: ActivityCounts) {
        const badge = badgeOf(id, row, kind, model);
        return <CountLink count={badge.count} tone={badge.tone} to={badge.href} />;
      },
    })),
    {
      title: 'Typical time',
      kind: 'number',
      cell: ({ typicalMillis, samples }) =>
        typicalMillis ? <span title={`From ${counted(samples, 'visit')}`}>{duration(typicalMillis)}</span> : <None />,
    },
  ];
  const failuresFirst = rows.toSorted((a, b) => Number(isFailing(b)) - Number(isFailing(a)));
  return (
    <PagedTable
      from={usePageOf(failuresFirst, 'elements')}
      columns={columns}
      keyOf={(row) => row.activityId}
      empty="No instance has spent time here yet."
    />
  );
}

function Versions({ of: { id, key } }: { of: Definition }) {
  const versions = usePage<DefinitionCounts>(
    'management/definition-statistics',
    { key, sort: 'version', order: 'desc' },
    'versions',
    10,
  );
  const version: Column<DefinitionCounts> = {
    title: 'Version',
    cell: ({ processDefinitionId: other, version }) =>
      other === id ? <b>Version {version}</b> : <a href={href(['processes', other])}>Version {version}</a>,
  };
  return (
    <Panel title="Versions" actions={<UploadButton />}>
      <PagedTable
        from={versions}
        columns={[version, ...countColumns]}
        keyOf={(row) => row.processDefinitionId}
        empty=""
      />
    </Panel>
  );
}

function Details({ definition }: { definition: Definition }) {
  const { id, key, version, suspended } = definition;
  const owner = path`repository/process-definitions/${id}`;
  const model = useModel(id);
  const statistics = useGet<Statistics>(`${owner}/statistics`);
  const badgesOf = (row: ActivityCounts) => kinds.map((kind) => badgeOf(id, row, kind, model.data));
  const rows =
    statistics.data?.activities.filter((row) => row.typicalMillis || badgesOf(row).some(({ count }) => count > 0)) ??
    [];
  const marks = {
    badges: rows.flatMap(badgesOf),
    notes: rows.flatMap(({ activityId, typicalMillis }): [string, string][] =>
      typicalMillis ? [[activityId, duration(typicalMillis)]] : [],
    ),
  };
  const occupied = statistics.data?.activities.filter((row) => row.active > 0).map((row) => row.activityId) ?? [];
  return (
    <View
      title={definition.name ?? key}
      status={
        <>
          <Pill tone="neutral">Version {version}</Pill>
          {suspended && <Pill tone="warn">Suspended</Pill>}
        </>
      }
      lead={definition.description}
      actions={
        <>
          <a class="button" href={href(['instances'], { processDefinitionId: id })}>
            Instances
          </a>
          <button type="button" onClick={() => download(`${owner}/resourcedata`, `${key}.bpmn`).catch(toastFailure)}>
            Download
          </button>
          <SuspendButton definition={definition} />
          {model.data && Boolean(statistics.data?.running) && (
            <MigrateButton label="Migrate all" owner={owner} model={model.data} occupied={occupied} />
          )}
          {!suspended && model.data && <StartButton definition={definition} model={model.data} />}
        </>
      }
    >
      <Diagram model={model} marks={marks}>
        <span class="typical">Typical time</span>
      </Diagram>
      <div class="columns">
        <Panel title="Where instances spend time">
          <Loaded from={statistics}>{() => <Elements id={id} model={model.data} rows={rows} />}</Loaded>
        </Panel>
        <Versions of={definition} />
      </div>
    </View>
  );
}

export function DefinitionView({ id }: { id: string }) {
  const definition = useGet<Definition>(path`repository/process-definitions/${id}`);
  return <Loaded from={definition}>{(loaded) => <Details definition={loaded} />}</Loaded>;
}
