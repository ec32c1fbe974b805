import { useLayoutEffect, useState } from 'preact/hooks';

/** A value outside the component tree. A component that calls `use` is drawn again when it changes. */
export function store<T>(initial: T) {
  let value = initial;
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next: T) {
      value = next;
      for (const listener of listeners) listener();
    },
    use(): T {
      const [, setSeen] = useState({ value });
      useLayoutEffect(() => {
        const listener = () => setSeen({ value });
        listeners.add(listener);
        return () => void listeners.delete(listener);
      }, []);
      return value;
    },
  };
}
