import type { DeadLetterGroup, Overview, Page, StartTrigger } from '../api/types';
import { counted, duration, number } from '../lib/format';
import { useGet } from '../lib/resource';
import { href, place } from '../lib/router';
import { Empty, Loaded, Panel, type Tone, View, When } from '../ui/basics';
import { Chart } from '../ui/chart';
import { Tabs } from '../ui/filters';
import { CountLink, InstanceLink, stuckList } from '../ui/links';
import { Table } from '../ui/table';
import { groupColumns, groupKey } from './dead-letters';
import { isUnhealthy, TriggerName, TriggerState } from './start-triggers';

const periods = [
  ['', 'Hour'],
  ['P1D', 'Day'],
  ['P7D', 'Week'],
  ['P30D', 'Month'],
] as const;

const shownRows = 5;

function Tile({ label, count, to, tone }: { label: string; count: number; to: string; tone?: Tone }) {
  return (
    <a class={`tile ${count > 0 && tone ? tone : ''}`} href={to}>
      <span>{label}</span>
      <b>{number(count)}</b>
    </a>
  );
}

function OldestWait({ wait }: { wait: Overview['oldestWait'] }) {
  return (
    <Panel title="Oldest wait" actions={<a href={href(['waits'])}>All waits</a>}>
      {wait ? (
        <div class="oldest">
          <b>{duration(Math.max(0, Date.now() - Date.parse(wait.since)))}</b>
          <p>
            <InstanceLink id={wait.processInstanceId} businessKey={wait.businessKey} /> at{' '}
            <code>{wait.activityId}</code> in {wait.processDefinitionKey}
          </p>
        </div>
      ) : (
        <Empty>Nothing is waiting.</Empty>
      )}
    </Panel>
  );
}

function LargestGroups() {
  const groups = useGet<Page<DeadLetterGroup>>('management/deadletter-groups', { byError: false, size: shownRows });
  if (groups.data?.total === 0) return null;
  return (
    <Panel title="What is failing" actions={<a href={href(['dead-letters'])}>All dead letters</a>}>
      <Loaded from={groups}>
        {({ data }) => <Table rows={data} columns={groupColumns(false)} keyOf={groupKey} empty="" />}
      </Loaded>
    </Panel>
  );
}

function TriggerHealth() {
  const triggers = useGet<Page<StartTrigger>>('runtime/start-triggers', { size: 1000 });
  const worstFirst = (all: StartTrigger[]) => all.toSorted((a, b) => Number(isUnhealthy(b)) - Number(isUnhealthy(a)));
  const total = triggers.data?.total ?? 0;
  const link = (
    <a href={href(['start-triggers'])}>{total > shownRows ? `All ${counted(total, 'trigger')}` : 'Manage'}</a>
  );
  return (
    <Panel title="Start triggers" actions={link}>
      <Loaded from={triggers}>
        {({ data }) => (
          <Table
            rows={worstFirst(data).slice(0, shownRows)}
            keyOf={({ name }) => name}
            empty="There are no start triggers."
            columns={[
              { title: 'Trigger', cell: ({ name }) => <TriggerName name={name} /> },
              { title: 'State', cell: (trigger) => <TriggerState of={trigger} /> },
              { title: 'Last event', cell: (trigger) => <When time={trigger.lastEventTime} /> },
              {
                title: 'Set aside',
                kind: 'number',
                cell: ({ name, setAside }) => (
                  <CountLink count={setAside} tone="bad" to={href(['start-triggers', name], { events: 'setAside' })} />
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}

export function OverviewView() {
  const overview = useGet<Overview>('management/overview', { period: 'PT1H' });
  return (
    <View title="Overview">
      <Loaded from={overview}>
        {(now) => (
          <>
            <div class="tiles">
              <Tile label="Running" count={now.running} to={href(['instances'], { state: 'running' })} />
              <Tile label="Waiting" count={now.waiting} to={href(['waits'])} />
              <Tile label="Retrying" count={now.retrying} to={href(['retries'])} tone="warn" />
              <Tile label="Dead letters" count={now.deadLetters} to={href(['dead-letters'])} tone="bad" />
              <Tile label="Stuck: job deleted" count={now.stuck} to={stuckList} tone="bad" />
              <Tile label="User tasks" count={now.userTasks} to={href(['tasks'])} />
              <Tile label="Unmatched messages" count={now.unmatchedMessages} to={href(['messages'])} />
            </div>
            <LargestGroups />
            <Throughput lastHour={now} />
            <div class="columns">
              <TriggerHealth />
              <OldestWait wait={now.oldestWait} />
            </div>
          </>
        )}
      </Loaded>
    </View>
  );
}

const LongerChart = ({ period }: { period: string }) => (
  <Loaded from={useGet<Overview>('management/overview', { period })}>{(overview) => <Chart {...overview} />}</Loaded>
);

function Throughput({ lastHour }: { lastHour: Overview }) {
  const { period } = place.use().query;
  return (
    <Panel title="Instances" actions={<Tabs name="period" label="Period" choices={periods} />}>
      {period ? <LongerChart period={period} /> : <Chart {...lastHour} />}
    </Panel>
  );
}
