// The page's sections.

const data = JSON.parse(document.getElementById('data').textContent);
const RARE = 10; // occurrences of a token

const section = (id, title, note, ...children) =>
  el('section', {id}, el('div', {class: 'bar'}, el('h2', {}, title), faint(note)), ...children);

function heading() {
  const s = data.settings, spelled = data.expansions.length > 0 && {expansions: 'Spelled out'};
  const links = {suspects: 'Suspects', 'left-out': 'Left out', ...spelled, speakers: 'Speakers', tokens: 'Tokens'};
  return el('header', {}, el('h1', {}, data.name), faint(`${s.layout} layout · ${count(s.sample_rate)} Hz · pitch by ${s.pitch_method}`),
            el('nav', {class: 'push'}, Object.entries(links).map(([id, title]) => el('a', {href: `#${id}`}, title))));
}

function tiles() {
  const c = data.counts, tile = (value, name, kind = '') => el('div', {class: `tile ${kind}`}, el('b', {}, value), name);
  return el('div', {class: 'tiles'},
    tile(count(c.kept), `kept of ${counted(c.entries, 'entry', 'entries')}`),
    tile(lengthOfTime(c.audio_seconds), 'of audio kept'),
    tile(count(data.n_speakers), data.n_speakers === 1 ? 'speaker' : 'speakers'),
    tile(count(c.suspects), data.settings.drop_suspects ? 'suspect, filtered out' : 'suspect, and kept', c.suspects && 'warn'),
    tile(count(c.rejected), 'rejected as faulty', c.rejected && 'bad'),
    tile(count(c.filtered), 'filtered by settings'));
}

// ---- Suspects

const MEASURES = [
  ['seconds', 'length', 2, ' s'], ['level_db', 'level', 0, ' dB'], ['noise_db', 'noise', 0, ' dB'],
  ['clipped_percent', 'clipped', 2, '%'], ['bandwidth_hz', 'bandwidth', 0, ' Hz'], ['leading_s', 'silence before', 2, ' s'],
  ['trailing_s', 'after', 2, ' s'], ['pitch_hz', 'pitch', 0, ' Hz'], ['voiced_percent', 'voiced', 0, '%'],
  ['letters_per_s', 'rate', 1, ' letters/s'], ['longest_token_s', 'longest token', 2, ' s'], ['alignment_score', 'alignment', 1, ''],
  ['word_doubt', 'doubt of a word', 0, ''],
];

// Every suspect that is listed and every clip that is drawn, named ones first.
function suspectRows() {
  const rows = new Map(data.suspects.map(suspect => [suspect.rank, suspect]));
  for (const clip of data.clips) rows.set(clip.rank, {reasons: [], ...rows.get(clip.rank), ...clip});
  return [...rows.values()].sort((a, b) => !!b.named - !!a.named || a.rank - b.rank);
}

const isSuspect = row => row.score >= data.settings.suspect_score;

function why(row) {
  if (row.reasons.length) return capitalised(row.reasons.map(reason => reason.message).join('; '));
  if (isSuspect(row)) return 'A suspect: suspects.jsonl says why';
  return row.named ? 'Named with --clip; not a suspect' : 'Among the least usual, but not a suspect';
}

function shellWord(text) {
  return /^[\w.,+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

function pictureOf(row, room) {
  if (!row.mel) {
    return [el('p', {class: 'faint'}, 'Only the worst clips are drawn. To see and hear this one, run ',
               el('code', {}, `ttsprep report DIR --clip ${shellWord(row.id)}`))];
  }
  const {picture, player} = playableClip(row, room), isCut = row.shown_s < row.measures.seconds - 0.01;
  const notes = [isCut && `The first ${row.shown_s} s only.`, 'Click the picture to play from there.',
                 !row.tokens && 'Build with durations=align to see the tokens on it.'];
  const measures = MEASURES.filter(([key]) => key in row.measures).map(([key, name, decimals, unit]) =>
    el('span', {}, `${name} `, el('b', {}, fixed(row.measures[key], decimals) + unit)));
  return [picture, el('div', {class: 'bar'}, player, faint(notes.filter(Boolean).join(' '))), el('div', {class: 'measures'}, measures)];
}

function showClip(viewer, table, row) {
  const step = (title, by) => el('button', {onclick: () => table.move(by)}, title);
  const reasons = row.reasons.map(reason =>
    el('li', {}, el('b', {}, `${capitalised(reason.message)}.`), faint(` ${capitalised(reason.fix)}.`)));
  viewer.querySelector('audio')?.pause();
  viewer.replaceChildren(
    el('div', {class: 'bar'}, el('h3', {}, row.audio_filepath),
       faint(`${row.manifest}, line ${row.line} · rank ${count(row.rank)}${row.kept ? '' : ' · filtered out'}`),
       el('span', {class: 'push'}, step('Previous', -1), ' ', step('Next', 1))),
    el('ul', {}, reasons), el('p', {class: 'transcript', dir: 'auto'}, row.text ?? ''), ...pictureOf(row, viewer.clientWidth));
}

function suspectFilters(rows, table) {
  const counts = new Map(), search = el('input', {type: 'search', class: 'push', placeholder: 'Find a clip, speaker or word'});
  let wanted = null;
  for (const row of rows) for (const {code} of row.reasons) counts.set(code, (counts.get(code) ?? 0) + 1);
  const apply = () => {
    const words = search.value.toLowerCase();
    table.show(rows.filter(row => (!wanted || row.reasons.some(reason => reason.code === wanted)) &&
                                  [row.audio_filepath, row.id, row.speaker, row.text].join('\n').toLowerCase().includes(words)));
    if (table.rows.length && !table.rows.includes(table.chosen)) table.choose(table.rows[0]);
  };
  const chips = [...counts].sort((a, b) => b[1] - a[1]).map(([code, n]) => el('button', {class: 'chip', onclick: event => {
    wanted = wanted === code ? null : code;
    for (const chip of chips) chip.setAttribute('aria-pressed', wanted !== null && chip === event.currentTarget);
    apply();
  }}, el('b', {}, count(n)), spaced(code)));
  search.oninput = apply;
  return {search, chips: el('div', {class: 'chips'}, chips), apply};
}

function addSuspects() {
  const rows = suspectRows(), viewer = el('div', {id: 'viewer'}), n = data.counts.suspects;
  const table = new Table([
    {title: 'Rank', value: row => row.rank, width: '72px', isNumber: true},
    {title: 'Score', value: row => row.score, cell: row => fixed(row.score, 1), width: '72px', isNumber: true},
    {title: 'Clip', value: row => row.id, width: '16%'},
    data.n_speakers > 1 && {title: 'Speaker', value: row => String(row.speaker ?? ''), width: '9%'},
    {title: 'Why', value: why, cell: row => isSuspect(row) ? why(row) : faint(why(row))},
    {title: 'Text', value: row => row.text ?? '', width: '22%'},
  ].filter(Boolean), row => showClip(viewer, table, row));
  const {search, chips, apply} = suspectFilters(rows, table);
  const note = n === 0 ? 'No clip stands out from the rest of its speaker’s.' :
    data.suspects.length < n ? `The worst ${count(data.suspects.length)} of ${count(n)}; suspects.jsonl has all.` :
    data.settings.drop_suspects ? 'These are left out of the manifests.' : 'Mend them, or build with drop_suspects=true to train without them.';
  const node = section('suspects', 'Suspects', rows.length ? note : 'No clip was measured.', rows.length > 0 && [chips, table.node, viewer]);
  if (rows.length) node.firstChild.append(search);
  document.body.append(node);
  apply();
}

// ---- The other sections

function leftOut() {
  const causes = data.causes.map((cause, i) => ({...cause, examples: data.rejections.filter(line => line.cause === i)}));
  const details = causes.sort((a, b) => b.count - a.count).map(({code, count: n, examples}) => el('details', {},
    el('summary', {}, el('b', {}, count(n)), el('code', {}, code)),
    examples.map(line => el('p', {}, faint(`${line.manifest}:${line.line} `), line.message)),
    n > examples.length && el('p', {class: 'faint'}, `… and ${count(n - examples.length)} more in rejected.jsonl`)));
  if (details.length === 1) details[0].open = causes[0].count <= 5;
  return section('left-out', 'Left out', causes.length ? 'By cause. Open one for its entries and the fix.' : 'Every entry was kept.', details);
}

function expansions() {
  const table = new Table([
    {title: 'Doubt', value: row => row.doubt, cell: row => `${fixed(100 * row.doubt, 0)}%`, width: '72px', isNumber: true},
    {title: 'Clip', value: row => row.id, width: '14%'},
    {title: 'Written', value: row => row.written, width: '12%'},
    {title: 'Spoken', value: row => row.spoken, width: '27%'},
    {title: 'Chosen by', value: row => row.chosen_by, width: '96px'},
    {title: 'Other readings', value: row => row.others.join('; ')},
  ], () => {});
  table.show(data.expansions);
  const n = data.counts.expansions, note = data.expansions.length < n ?
    `The ${count(data.expansions.length)} most doubtful of ${count(n)}; expansions.jsonl has all.` :
    'The most doubtful come first. To correct one, give its entry a normalized_text.';
  return section('expansions', 'Spelled out', note, table.node);
}

const HISTOGRAMS = [['seconds', 'Length', 's', 1], ['pitch_hz', 'Pitch', 'Hz', 0], ['letters_per_s', 'Rate', 'letters/s', 1]];

function speakerTable(onChoose) {
  const median = (key, title, width, scale = 1, decimals = 0) =>
    ({title, width, isNumber: true, value: s => s[key].median, cell: s => fixed((s[key].median ?? NaN) / scale, decimals)});
  const table = new Table([
    {title: 'Speaker', value: s => s.name ?? '', cell: s => s === data.corpus ? el('b', {}, 'All') : s.name || '(unnamed)'},
    {title: 'Clips', value: s => s.clips, cell: s => count(s.clips), width: '7.5%', isNumber: true},
    {title: 'Audio', value: s => s.total_s, cell: s => lengthOfTime(s.total_s), width: '8%', isNumber: true},
    {title: 'Suspects', value: s => s.suspects, cell: s => count(s.suspects), width: '8%', isNumber: true},
    ...HISTOGRAMS.map(([key, title, unit, decimals]) => ({title: `${title}, ${unit}`, value: s => s[key].median, width: '13%',
      cell: s => el('div', {class: 'spark'}, el('span', {}, fixed(s[key].median, decimals)), sparkline(s[key].bins))})),
    median('level_db', 'Level, dB', '8.5%'), median('snr_db', 'SNR, dB', '8%'), median('bandwidth_hz', 'Band, kHz', '9%', 1000, 1),
  ], onChoose);
  table.show([data.corpus, ...data.speakers]);
  table.choose(data.corpus);
  return table.node;
}

function speakers() {
  const charts = el('div', {class: 'charts'}), title = el('h3', {style: 'margin-top: 12px'});
  const show = s => {
    title.textContent = s === data.corpus ? 'All speakers' : s.name || '(unnamed)';
    charts.replaceChildren(...HISTOGRAMS.map(([key, name, unit, decimals]) => el('div', {},
      `${name} `, faint(s[key].median === null ? 'not measured' : `median ${fixed(s[key].median, decimals)} ${unit}`),
      s[key].median !== null && histogram(s[key].bins, data.corpus[key], unit))));
  };
  show(data.corpus);
  const note = data.n_speakers < 2 ? 'Clips by their length, median pitch and speaking rate.' :
    data.speakers.length < data.n_speakers ? `Medians over clips, for the largest ${count(data.speakers.length)} of ${count(data.n_speakers)}.` :
    'Medians over clips. Choose a speaker to enlarge the histograms.';
  return section('speakers', 'Speakers', note, data.n_speakers > 1 && [speakerTable(show), title], charts);
}

function visible(symbol) {
  if (symbol === ' ') return 'space';
  return symbol.replace(/[\p{C}\p{Z}]/gu, c => `U+${c.codePointAt(0).toString(16).toUpperCase().padStart(4, '0')}`);
}

function tokens() {
  const all = (data.tokens ?? []).filter(([name, n]) => n > 0 || !/^<.+>$/.test(name)).reverse();
  const used = all.filter(([, n]) => n > 0), unused = all.filter(([, n]) => n === 0).reverse(), rare = used.filter(([, n]) => n < RARE);
  const chips = (title, kind, items) => items.length > 0 && el('div', {class: 'chips'}, faint(title),
    items.map(([name, n]) => el('span', {class: `chip ${kind}`}, n ? [el('b', {}, visible(name)), count(n)] : visible(name))));
  const note = !data.tokens ? 'This folder stores none.' :
    data.tokens.length < data.n_symbols ? `The rarest ${count(data.tokens.length)} of ${count(data.n_symbols)} symbols.` :
    `${count(used.length)} of ${counted(all.length, 'symbol')} occur in the kept clips` +
      (rare.length ? `, ${count(rare.length)} of them under ${RARE} times.` : '.');
  const cell = ([name, n]) => el('div', {class: `token ${n < RARE ? 'warn' : ''}`, style: `--share: ${100 * n / used[0][1]}%`},
                                 el('b', {}, visible(name)), el('span', {}, count(n)));
  return section('tokens', 'Tokens', note, used.length > 0 && el('div', {class: 'tokens'}, used.map(cell)),
                 chips('Never seen, so never learned:', '', unused), chips('In the text, but with no token:', 'bad', data.dropped));
}

document.title = `${data.name} · ttsprep report`;
document.body.append(heading());
if (!data.ok) document.body.append(el('div', {class: 'alert'}, 'This build failed, as too many entries were left out. See “Left out” below.'));
document.body.append(tiles());
addSuspects();
document.body.append(leftOut(), ...data.expansions.length > 0 ? [expansions()] : [], speakers(), tokens(),
  el('footer', {class: 'faint'}, `Made by ttsprep ${data.ttsprep_version}. measures.jsonl, in the folder, has every measure of every clip.`));
