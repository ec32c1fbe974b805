import { place } from './lib/router';
import { can, restoreSession, session } from './lib/session';
import { Empty, Loading, Problem, View } from './ui/basics';
import { Shell } from './ui/shell';
import { Audit } from './views/audit';
import { DeadLetters } from './views/dead-letters';
import { DefinitionView } from './views/definition';
import { InstanceView } from './views/instance';
import { Instances, Search } from './views/instances';
import { Login } from './views/login';
import { Messages } from './views/messages';
import { OverviewView } from './views/overview';
import { Processes } from './views/processes';
import { Retries } from './views/retries';
import { StartTriggers, StartTriggerView } from './views/start-triggers';
import { Tasks } from './views/tasks';
import { Waits } from './views/waits';

function viewAt([section = '', id]: string[]) {
  switch (section) {
    case '':
      return <OverviewView />;
    case 'processes':
      return id ? <DefinitionView key={id} id={id} /> : <Processes />;
    case 'instances':
      return id ? <InstanceView key={id} id={id} /> : <Instances />;
    case 'search':
      return <Search />;
    case 'waits':
      return <Waits />;
    case 'retries':
      return <Retries />;
    case 'dead-letters':
      return <DeadLetters />;
    case 'start-triggers':
      return id ? <StartTriggerView key={id} name={id} /> : <StartTriggers />;
    case 'tasks':
      return <Tasks />;
    case 'messages':
      return <Messages />;
    case 'audit':
      return <Audit />;
    default:
      return <Refusal title="Not found">The console has no view at this address.</Refusal>;
  }
}

function Refusal({ title, children }: { title: string; children: string }) {
  return (
    <View title={title}>
      <Empty>{children}</Empty>
    </View>
  );
}

export function App() {
  const now = session.use();
  const { path } = place.use();
  if (now.state === 'out') return <Login hasEnded={now.hasEnded} />;
  if (now.state === 'unknown') {
    return <main class="login">{now.error ? <Problem error={now.error} retry={restoreSession} /> : <Loading />}</main>;
  }
  return (
    <Shell user={now.user}>
      {can('read') ? (
        viewAt(path)
      ) : (
        <Refusal title="No access">The console needs the role “read”, which this account lacks.</Refusal>
      )}
    </Shell>
  );
}
