// Instances started and finished, as a pair of bars for each stretch of time.
import type { Bucket } from '../api/types';
import { compact, dateAndTime, duration, number } from '../lib/format';

/** A round number at or above `most`, whose half is whole too. */
function ceiling(most: number): number {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  return ([2, 4, 6, 8].find((step) => step * magnitude >= most) ?? 10) * magnitude;
}

const day = 86_400_000;

export function Chart({ series, bucketMillis }: { series: Bucket[]; bucketMillis: number }) {
  const top = ceiling(Math.max(0, ...series.flatMap(({ started, finished }) => [started, finished])));
  const sum = (part: 'started' | 'finished') => number(series.reduce((all, bucket) => all + bucket[part], 0));
  const height = (count: number) => ({ height: count === 0 ? '0' : `max(2px, ${(100 * count) / top}%)` });
  const format: Intl.DateTimeFormatOptions =
    series.length * bucketMillis > 2 * day
      ? { month: 'short', day: 'numeric' }
      : { timeStyle: 'short', hourCycle: 'h23' };
  const ticks = [0, 0.25, 0.5, 0.75, 1].flatMap((share) => series[Math.round(share * (series.length - 1))] ?? []);
  return (
    <figure class="chart">
      <figcaption class="legend">
        <span class="started">
          <b>{sum('started')}</b> started
        </span>
        <span class="finished">
          <b>{sum('finished')}</b> finished
        </span>
        <small class="muted">Each pair of bars is {duration(bucketMillis)}</small>
      </figcaption>
      <div class="scale" aria-hidden="true">
        {[top, top / 2, 0].map((mark) => (
          <span key={mark}>{compact(mark)}</span>
        ))}
      </div>
      <div class="bars" role="img" aria-label="Instances started and finished over time">
        {series.map(({ time, started, finished }) => (
          <div key={time} title={`${dateAndTime(time)}\n${number(started)} started, ${number(finished)} finished`}>
            <i class="started" style={height(started)} />
            <i class="finished" style={height(finished)} />
          </div>
        ))}
      </div>
      <div class="ticks" aria-hidden="true">
        {ticks.map(({ time }) => (
          <span key={time}>{new Date(time).toLocaleString(undefined, format)}</span>
        ))}
      </div>
    </figure>
  );
}
