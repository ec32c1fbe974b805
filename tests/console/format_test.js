// How the console words times.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { relative } = require('../../rest/console/src/lib/format.ts');

test('a time that is an hour or more away has two units', (context) => {
  context.mock.timers.enable({ apis: ['Date'], now: Date.parse('2030-01-03T12:00:00Z') });
  assert.equal(relative('2030-01-03T11:59:59.500Z'), 'now');
  assert.equal(relative('2030-01-03T11:59:56.500Z'), '3 s ago');
  assert.equal(relative('2030-01-03T11:54:30Z'), '5 min ago');
  assert.equal(relative('2030-01-03T10:11:30Z'), '1 h 48 min ago');
  assert.equal(relative('2030-01-01T13:00:00Z'), '1 d 23 h ago');
  assert.equal(relative('2030-01-03T14:00:00Z'), 'in 2 h');
});
