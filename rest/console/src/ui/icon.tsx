const paths = {
  logo: 'M4 17q2-2.5 4 0t4 0 4 0 4 0M8 5v7m8-7v7M5 8h14',
  overview: 'M4 20V12m5.3 8V5m5.4 15v-10m5.3 10V8',
  processes: 'M3 4h7v6H3zM14 14h7v6h-7zM6.5 10v7H14',
  instances: 'M9 6h12M9 12h12M9 18h12M4 6h.01M4 12h.01M4 18h.01',
  waits: 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7v5l3 2',
  retries: 'M20 12a8 8 0 1 1-2.7-6L20 8.5M20 3.5v5h-5',
  'dead-letters': 'M12 4 2.5 20h19zM12 10v4m0 3h.01',
  stuck: 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM5.6 5.6l12.8 12.8',
  'start-triggers': 'M13 3 5 14h6l-1 7 9-11h-6z',
  tasks: 'M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4 21a8 6 0 0 1 16 0',
  messages: 'M3 5h18v14H3zM3 6l9 7 9-7',
  audit: 'M5 3h14v18H5zM9 8h6M9 12h6M9 16h3',
  search: 'M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16 16l5 5',
};

export type IconName = keyof typeof paths;

export const Icon = ({ name }: { name: IconName }) => (
  <svg class={`icon ${name}`} viewBox="0 0 24 24" aria-hidden="true">
    <path d={paths[name]} />
  </svg>
);
