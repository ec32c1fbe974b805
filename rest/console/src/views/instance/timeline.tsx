import { path } from '../../api/client';
import { labelOf, type Model } from '../../diagram/model';
import { dateAndTime } from '../../lib/format';
import { href } from '../../lib/router';
import { Loaded, LongText, Panel, type Tone } from '../../ui/basics';
import { Pager, usePage } from '../../ui/table';

interface HistoryEvent {
  time: string;
  event: string;
  activityId: string | null;
  detail: string | null;
}

const tones: Record<string, Tone> = { completed: 'good', waiting: 'info', failed: 'warn', 'dead letter': 'bad' };

export function Timeline({ id, model }: { id: string; model?: Model }) {
  const events = path`history/historic-process-instances/${id}/events`;
  const timeline = usePage<HistoryEvent>(events, { order: 'desc' }, 'events', 20);
  return (
    <Panel title="Timeline" actions={<a href={href(['audit'], { processInstanceId: id })}>Who changed it</a>}>
      <Loaded from={timeline}>
        {({ data, total }) => (
          <>
            <ol class="timeline">
              {data.map(({ time, event, activityId, detail }, at) => (
                <li key={total - (timeline.page - 1) * timeline.size - at} class={tones[event] ?? 'neutral'}>
                  <div>
                    {activityId && <b>{labelOf(model, activityId)} </b>}
                    {event}
                  </div>
                  <time dateTime={time} title={time}>
                    {dateAndTime(time)}
                  </time>
                  {detail && <LongText text={detail} />}
                </li>
              ))}
            </ol>
            <Pager of={timeline} total={total} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
