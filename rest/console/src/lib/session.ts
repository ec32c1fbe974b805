// Who is logged in. The proof is a cookie that scripts cannot read.
import { ApiError, call, get, remove, sessionEvents } from '../api/client';
import { root } from './router';
import { store } from './store';

export type Role = 'read' | 'call' | 'admin';

interface Account {
  user: string;
  roles: Role[];
}

type Session = { state: 'unknown'; error?: Error } | { state: 'out'; hasEnded: boolean } | ({ state: 'in' } & Account);

export const session = store<Session>({ state: 'unknown' });

sessionEvents.addEventListener('lost', () => {
  const { state } = session.get();
  if (state !== 'out') session.set({ state: 'out', hasEnded: state === 'in' });
});

export function can(role: Role): boolean {
  const now = session.get();
  return now.state === 'in' && now.roles.includes(role);
}

export function userName(): string {
  const now = session.get();
  return now.state === 'in' ? now.user : '';
}

export async function restoreSession() {
  try {
    session.set({ state: 'in', ...(await get<Account>('session')) });
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 401)) session.set({ state: 'unknown', error: error as Error });
  }
}

export async function logIn(user: string, password: string) {
  const basic = btoa(String.fromCharCode(...new TextEncoder().encode(`${user}:${password}`)));
  const headers = { 'Sluice-Session': 'login', Authorization: `Basic ${basic}` };
  session.set({ state: 'in', ...(await call<Account>('session', { method: 'POST', headers })) });
}

export async function logOut() {
  await remove('session');
  // A fresh page holds nothing of what the account has seen.
  location.replace(root);
}
