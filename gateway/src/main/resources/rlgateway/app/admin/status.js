'use strict';

// Everything from the gateway enters the page as text nodes, never as markup.

const KINDS = ['allowed', 'denied', 'failed', 'other'];
const LABELS = { allowed: 'Allowed', denied: 'Denied', failed: 'Failed (no verdict)', other: 'Refused or aborted' };
const RATE_SECONDS = 5;
const POLL_MILLIS = 1000;
const MAX_RANKED = 6;

let status = null;
// How many seconds before now the pointer is on the chart, or null.
let pointedAge = null;

const byId = id => document.getElementById(id);
const sum = values => values.reduce((total, value) => total + value, 0);
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const whole = new Intl.NumberFormat('en');
const count = value => value < 100000 ? whole.format(value) : compact.format(value);
const rate = value => value > 0 && value < 10 ? value.toFixed(1) : count(Math.round(value));
const plural = (number, word) => `${count(number)} ${word}${number === 1 ? '' : 's'}`;

function span(millis) {
  const seconds = Math.max(0, Math.floor(millis / 1000));
  const [size, unit] = [[86400, 'd'], [3600, 'h'], [60, 'min']].find(([least]) => seconds >= 2 * least) ?? [1, 's'];
  return `${Math.floor(seconds / size)} ${unit}`;
}

function ago(time) {
  const millis = Date.parse(status.time) - Date.parse(time);
  return millis < 2000 ? 'just now' : `${span(millis)} ago`;
}

function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  element.className = classes;
  element.append(...children.filter(child => child || child === 0));
  return element;
}

const div = (classes, ...children) => make('div', classes, ...children);
const text = (classes, ...children) => make('span', classes, ...children);
const pill = (tone, words) => text(`pill ${tone}`, words);
const row = (left, ...right) => div('row', text('name', ...[left].flat()), text('', ...right));

function show(id, children, whenEmpty) {
  const target = byId(id);
  const selection = getSelection();
  // Replacing the nodes would take away what someone is about to copy.
  if (selection.isCollapsed || !target.contains(selection.anchorNode)) {
    const present = children.filter(Boolean);
    target.replaceChildren(...(present.length || !whenEmpty ? present : [make('p', 'quiet', whenEmpty)]));
  }
}

function meter(classes, share) {
  const fill = div('');
  fill.style.width = `${Math.min(1, share) * 100}%`;
  return div(`meter ${classes}`, fill);
}

// Charts

const recent = values => sum(values.slice(-RATE_SECONDS)) / Math.max(1, Math.min(RATE_SECONDS, values.length));
const peak = history => Math.max(0, ...history.allowed.map((_, at) => sum(KINDS.map(kind => history[kind][at]))));

function roundedUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 2)));
  return power * [1, 2, 3, 4, 6, 8, 10].find(step => step * power >= value && step * power % 2 === 0);
}

// The time axis grows with a young gateway's history.
const chartSeconds = () => Math.max(60, status.history.allowed.length);

function chart(history, top, gap, label) {
  const svgElement = (tag, attributes) => {
    const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
    Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
    return element;
  };
  const width = chartSeconds();
  const svg = svgElement('svg', {
    viewBox: `0 0 ${width} 100`, preserveAspectRatio: 'none', role: 'img', 'aria-label': label,
  });
  const floors = history.allowed.map(() => 100);
  for (const kind of KINDS) {
    const bars = history[kind].map((value, at) => {
      const height = 100 * value / top;
      floors[at] -= height;
      return value ? `M${width - floors.length + at + gap / 2} ${floors[at]}h${1 - gap}v${height}h${gap - 1}z` : '';
    });
    svg.append(svgElement('path', { class: kind, d: bars.join('') }));
  }
  return svg;
}

function showTraffic() {
  const { history, totals } = status;
  const seconds = chartSeconds();
  const valueOf = kind => pointedAge === null ? recent(history[kind]) : history[kind].at(-1 - pointedAge) ?? 0;
  show('moment', [pointedAge === null ? `mean of the last ${RATE_SECONDS} s` : `${pointedAge} s ago`]);
  show('rates', KINDS.map(kind => div(kind,
    div('dot', LABELS[kind]),
    div(valueOf(kind) ? 'figure' : 'figure zero', rate(valueOf(kind))),
    div('quiet', `${count(totals[kind])} since start`))));

  const top = roundedUp(peak(history));
  const roomForGaps = byId('plot').clientWidth > 5 * seconds;
  show('scale', [top, top / 2, 0].map(value => div('', text('quiet', compact.format(value)))));
  show('chart', [chart(history, top, roomForGaps ? 0.18 : 0, 'Requests a second')]);
  show('times', [`${seconds} s ago`, `${Math.round(seconds / 2)} s ago`, 'now'].map(words => text('', words)));
  byId('cursor').hidden = pointedAge === null;
  byId('cursor').style.right = `${100 * (pointedAge + 0.5) / seconds}%`;
}

// Cards

function showLocations() {
  const kinds = KINDS.slice(0, 3);
  const charted = status.locations.filter(location => location.history);
  const left = status.locations.length - charted.length;
  show('locations', [
    div('location quiet', div(''), div(''), ...kinds.map(kind => div(`dot ${kind}`, kind))),
    ...charted.map(({ name, rules, shadow_rules: shadowRules, history }) => div('location',
      div('name',
        div('strong', name === '-' ? 'No location' : name),
        div('quiet', [...rules, ...shadowRules.map(rule => `${rule} (shadow)`)].join(', ') || 'no rules')),
      chart(history, Math.max(1, peak(history)), 0, `Requests a second at ${name}`),
      ...kinds.map(kind => div(recent(history[kind]) ? 'strong' : 'zero', rate(recent(history[kind])))))),
    left > 0 && make('p', 'quiet', `Not shown: ${plural(left, 'quieter location')}.`),
  ]);
}

function ranking(id, entries, describe, whenEmpty) {
  show(id, entries.slice(0, MAX_RANKED).map(entry => div('item',
    row([...describe(entry), entry.shadow && pill('shadow', 'shadow')], text('strong', count(entry.count))),
    meter(entry.shadow ? 'shadow' : 'denied', entry.count / entries[0].count))), whenEmpty);
}

function showDenials() {
  const rules = status.denials.filter(rule => rule.count).sort((one, other) => other.count - one.count);
  ranking('rules', rules, entry => [entry.rule], 'No rule has denied a request.');
  ranking('keys', status.most_denied,
    entry => [make('code', 'name', entry.key), ' ', text('quiet', entry.rule)], 'Nobody is being denied.');
}

const isShedding = guard => guard.threshold_ms !== null && guard.latency_ms >= guard.threshold_ms;

function showGuards() {
  show('guards', status.guards.map(guard => {
    const known = guard.latency_ms !== null && guard.threshold_ms !== null;
    const [tone, words] = !known ? ['', 'no reading']
      : !isShedding(guard) ? ['good', 'passing']
      : guard.shadow ? ['shadow', 'would shed'] : ['warn', 'shedding'];
    return div('item',
      row(text('strong', guard.name), pill(tone, words)),
      meter(`marked ${tone}`, known ? guard.latency_ms / (2 * guard.threshold_ms) : 0),
      div('row quiet',
        text('name', known ? `${guard.tracker}: ${count(guard.latency_ms)} ms` : guard.tracker),
        text('', guard.threshold_ms === null ? '' : `threshold ${count(guard.threshold_ms)} ms`)));
  }), 'No guard is configured.');
}

function showUpstreams() {
  show('upstreams', status.upstreams.map(({ name, servers }) => div('item',
    row(text('strong', name), text('quiet', `${servers.filter(server => server.healthy).length} of ${servers.length} up`)),
    ...servers.map(server => row(make('code', '', server.address),
      text('quiet', `${count(server.in_flight)} in flight`),
      server.healthy ? pill('good', 'up') : pill('bad', 'down'))))), 'No location forwards.');
}

function showEngine() {
  const { engine, workers } = status;
  show('engine-type', [engine.type]);
  show('engine', [
    engine.type !== 'local' && row('Breaker', pill({ closed: 'good', open: 'bad', off: '' }[engine.breaker], engine.breaker)),
    row('Keys in this process', count(engine.keys), text('quiet', ` of ${count(engine.max_keys)}`)),
    engine.evictions > 0 && row('Keys evicted', count(engine.evictions)),
    row('Slots held', count(engine.slots)),
    ...Object.entries(engine.errors).map(([cause, errors]) => errors > 0 && row(`No verdict: ${cause}`, count(errors))),
    ...workers.map(({ worker, last_verdict: last }) =>
      row(`Worker ${worker}`, last ? text('quiet', 'last verdict ') : '', last ? ago(last) : 'no verdict yet')),
  ]);
}

function showConfiguration() {
  const { reload } = status;
  show('configuration', [
    reload
      ? row('Last reload', ago(reload.time), reload.ok ? pill('good', 'loaded') : pill('bad', 'failed'))
      : row('Last reload', 'none since start'),
    row('Version', status.version),
    row('Log level', status.log_level),
    row('Lost log lines', count(status.lost_log_lines)),
  ]);
}

// What needs attention, gravest first, as [tone, headline, explanation, details].
function findings() {
  const { engine, reload, upstreams, guards, history } = status;
  const policy = 'Each location follows its fail setting.';
  return [
    engine.breaker === 'open' && ['bad', 'Breaker open', `The ${engine.type} engine gives no verdicts. ${policy}`],
    engine.breaker !== 'open' && recent(history.failed) > 0
      && ['bad', 'Engine failing', `Some requests get no verdict. ${policy}`],
    ...upstreams.map(({ name, servers }) => !servers.some(server => server.healthy)
      && ['bad', 'Upstream down', `No server of ${name} is up.`]),
    reload && !reload.ok
      && ['warn', 'Reload failed', 'The earlier configuration is still serving.', reload.errors.join('\n')],
    status.draining && ['warn', 'Draining', 'The gateway is finishing its requests and will exit.'],
    ...guards.map(guard => isShedding(guard) && !guard.shadow
      && ['warn', 'Shedding load', `${guard.name} denies requests until ${guard.tracker} is fast again.`]),
  ].filter(Boolean);
}

function showFindings(found, whenNone) {
  const [tone, headline] = found[0] ?? ['good', whenNone];
  byId('state').className = `pill dot ${tone}`;
  if (byId('state').textContent !== headline) {
    byId('state').textContent = headline;
  }
  document.title = `${headline} · rl-gateway`;
  show('notices', found.map(([tone, headline, explanation, details]) =>
    div(`notice name ${tone}`, text('strong', headline), ' ', explanation, details && make('pre', '', details))));
}

function showAll() {
  const uptime = span(Date.parse(status.time) - Date.parse(status.started));
  show('about', [`${status.engine.type} engine · ${plural(status.workers.length, 'worker')} · up ${uptime}`]);
  showFindings(findings(), status.locations.some(({ rules }) => rules.length) ? 'Protecting' : 'No rule enforced');
  [showTraffic, showLocations, showDenials, showGuards, showUpstreams, showEngine, showConfiguration].forEach(f => f());
}

async function fetchStatus() {
  // Built from parts, since fetch refuses a URL that inherits a user and password from the page's.
  const url = new URL('status', location.origin + location.pathname);
  const response = await fetch(url, { signal: AbortSignal.timeout(5 * POLL_MILLIS) });
  if (!response.ok) {
    throw new Error(`status ${response.status}`);
  }
  return response.json();
}

async function poll() {
  if (!document.hidden || !status) {
    await fetchStatus().then(latest => {
      status = latest;
      document.body.className = '';
      showAll();
    }, failure => {
      document.body.className = 'stale';
      showFindings([['bad', 'Unreachable', `The admin port does not answer (${failure.message}). Trying again.`]]);
    });
  }
  setTimeout(poll, POLL_MILLIS);
}

function pointAt(age) {
  pointedAge = age;
  if (status) {
    showTraffic();
  }
}

byId('plot').addEventListener('pointermove', event => {
  const box = byId('plot').getBoundingClientRect();
  pointAt(status && Math.max(0, Math.floor((box.right - event.clientX) / box.width * chartSeconds())));
});
byId('plot').addEventListener('pointerleave', () => pointAt(null));
poll();
