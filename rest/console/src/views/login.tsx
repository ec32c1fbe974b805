import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { logIn } from '../lib/session';
import { Problem } from '../ui/basics';
import { onSubmit, textOf } from '../ui/fields';
import { Icon } from '../ui/icon';

export function Login({ hasEnded }: { hasEnded: boolean }) {
  const [{ isBusy, error }, setState] = useState<{ isBusy?: boolean; error?: Error }>({});
  const user = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    document.title = 'Log in · Sluice';
    user.current?.focus();
  }, []);
  function submit(form: FormData) {
    if (isBusy) return;
    setState({ isBusy: true });
    logIn(textOf(form, 'user').trim(), textOf(form, 'password')).catch((error) => setState({ error }));
  }
  return (
    <main class="login">
      <form class="panel" onSubmit={onSubmit(submit)}>
        <h1 class="brand">
          <Icon name="logo" />
          Sluice
        </h1>
        {hasEnded && <p class="notice info">Your session has ended. Log in again to go on.</p>}
        <label class="field">
          <span>Account</span>
          <input ref={user} name="user" autocomplete="username" autocapitalize="none" required />
        </label>
        <label class="field">
          <span>Password</span>
          <input type="password" name="password" autocomplete="current-password" required />
        </label>
        {error && <Problem error={error} />}
        <button type="submit" class="primary" aria-disabled={isBusy}>
          Log in
        </button>
      </form>
    </main>
  );
}
