import { render } from 'preact';
import { keepsDigits } from './api/json';
import { App } from './app';
import { followLinks } from './lib/router';
import { restoreSession } from './lib/session';

if (keepsDigits) {
  followLinks();
  restoreSession();
  render(<App />, document.body);
} else {
  render(
    <p class="login">This browser would round large numbers. Use Chrome 123, Firefox 135, Safari 18.4 or later.</p>,
    document.body,
  );
}
