// usage: node visit.js CONSOLE_URL VIEW [STEP...]
// Logs in with SLUICE_PASSWORD, opens a view of the console with an empty cache, and takes each step: it presses the
// button that has this text, or with "@FILE" chooses a file. Prints the milliseconds that the opening and each press
// took, and the longest that the page was frozen.
const { setTimeout: pause } = require('node:timers/promises');
const { launchChromium } = require('../support/chromium');

const patienceMillis = 60_000;

/** Runs in the page, before its own scripts, so that the driver's round trips take none of the time. */
function watchPage() {
  let pending = 0;
  const counted = (call) =>
    function (...parameters) {
      pending++;
      return call.apply(this, parameters).finally(() => pending--);
    };
  window.fetch = counted(window.fetch);
  for (const name of ['text', 'arrayBuffer']) Response.prototype[name] = counted(Response.prototype[name]);

  /** Returns the clock at the first of several frames in which nothing was loading. */
  async function settle() {
    let since = 0;
    for (let quietFrames = 0; quietFrames < 4;) {
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      const problem = document.querySelector('.notice.bad[role=alert]');
      if (problem) throw new Error(problem.textContent);
      const isBusy =
        pending > 0 || !document.querySelector('h1') || document.querySelector('.loading, [aria-busy=true]');
      quietFrames = isBusy ? 0 : quietFrames + 1;
      if (quietFrames === 1) since = performance.now();
    }
    return since;
  }

  async function press(text) {
    const buttons = (document.querySelector('dialog[open]') ?? document).querySelectorAll('button');
    const button = [...buttons].find(({ textContent }) => textContent === text);
    if (!button) throw new Error(`There is no button "${text}"`);
    const began = performance.now();
    button.click();
    return (await settle()) - began;
  }

  const watch = { opening: settle(), longestTask: 0, press };
  new PerformanceObserver((tasks) => {
    watch.longestTask = Math.max(watch.longestTask, ...tasks.getEntries().map(({ duration }) => duration));
  }).observe({ type: 'longtask' });
  window.watch = watch;
}

async function visit(browser, url, view, steps) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  await page.request.post(new URL('/process-api/session', url).href, {
    headers: { 'Sluice-Session': 'login', Authorization: `Basic ${btoa(`admin:${process.env.SLUICE_PASSWORD}`)}` },
    failOnStatusCode: true,
  });
  await page.addInitScript(watchPage);
  await page.goto(`${url}/${view}`);
  console.log('open', await page.evaluate(() => window.watch.opening));
  for (const [at, step] of steps.entries()) {
    if (step.startsWith('@')) {
      await page.locator('input[type=file]').setInputFiles(step.slice(1));
      continue;
    }
    const millis = await page.evaluate((text) => window.watch.press(text), step);
    console.log(`${at + 1}_${step.toLowerCase().replaceAll(' ', '_')}`, millis);
  }
  console.log('longest_freeze', await page.evaluate(() => window.watch.longestTask));
}

async function main([url, view, ...steps]) {
  const browser = await launchChromium();
  const timeout = pause(patienceMillis, undefined, { ref: false }).then(() => {
    throw new Error(`The console did not answer within ${patienceMillis} ms, at ${view}`);
  });
  await Promise.race([visit(browser, url, view, steps), timeout]).finally(() => browser.close());
}

main(process.argv.slice(2));
