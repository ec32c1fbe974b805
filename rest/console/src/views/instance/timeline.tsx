import { path } from '../../api/client';
import { labelOf, type Model } from '../../diagram/model';
import { dateAndTime } from '../../lib/format';
import { useGet } from '../../lib/resource';
import { href } from '../../lib/router';
import { Loaded, LongText, Panel, type Tone } from '../../ui/basics';
import { Pager, usePageNumber } from '../../ui/table';

interface HistoryEvent {
  time: string;
  event: string;
  activityId: string | null;
  detail: string | null;
}

const size = 20;
const tones: Record<string, Tone> = { completed: 'good', waiting: 'info', failed: 'warn', 'dead letter': 'bad' };

export function Timeline({ id, model }: { id: string; model?: Model }) {
  const page = usePageNumber('events');
  const timeline = useGet<HistoryEvent[]>(path`history/historic-process-instances/${id}/timeline`);
  return (
    <Panel title="Timeline" actions={<a href={href(['audit'], { processInstanceId: id })}>Who changed it</a>}>
      <Loaded from={timeline}>
        {(events) => (
          <>
            <ol class="timeline">
              {events
                .map(({ time, event, activityId, detail }, at) => (
                  <li key={at} class={tones[event] ?? 'neutral'}>
                    <div>
                      {activityId && <b>{labelOf(model, activityId)} </b>}
                      {event}
                    </div>
                    <time dateTime={time} title={time}>
                      {dateAndTime(time)}
                    </time>
                    {detail && <LongText text={detail} />}
                  </li>
                ))
                .reverse()
                .slice((page - 1) * size, page * size)}
            </ol>
            <Pager of={{ name: 'events', page, size }} total={events.length} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
