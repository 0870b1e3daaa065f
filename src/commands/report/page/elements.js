// Making elements. Whatever came from the data enters the page as a text node, and never as markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(child => child !== undefined && child !== null && child !== false));
  return node;
}

const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
const faint = (...children) => el('span', {class: 'faint'}, ...children);

const count = n => n.toLocaleString('en');
const counted = (n, one, many = one + 's') => `${count(n)} ${n === 1 ? one : many}`;
const fixed = (value, decimals) => Number.isFinite(value) ? value.toFixed(decimals) : '–';
const spaced = code => String(code).replaceAll('_', ' ');
const capitalised = text => text.charAt(0).toUpperCase() + text.slice(1);

function lengthOfTime(seconds) {
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  return seconds < 3600 ? `${(seconds / 60).toFixed(1)} min` : `${count(Math.round(seconds / 360) / 10)} h`;
}

const collator = new Intl.Collator('en', {numeric: true});

function compare(a, b) {
  return typeof a === 'string' || typeof b === 'string' ? collator.compare(a, b) : (a ?? -1e30) - (b ?? -1e30);
}

// A column is {title, value(row), cell(row)?, width?, isNumber?}. Rows are added as the reader scrolls to them.
class Table {
  static BATCH = 200;

  constructor(columns, onChoose) {
    Object.assign(this, {columns, onChoose, rows: [], chosen: null, sorted: null, body: el('tbody')});
    this.heads = columns.map(column => el('th',
      {class: column.isNumber ? 'number' : '', style: column.width ? `width: ${column.width}` : ''},
      el('button', {onclick: () => this.sortBy(column)}, column.title)));
    this.node = el('div', {class: 'scroller', tabindex: 0}, el('table', {}, el('thead', {}, el('tr', {}, this.heads)), this.body));
    this.node.onscroll = () => {
      if (this.node.scrollTop + 2 * this.node.clientHeight > this.node.scrollHeight) this.extend();
    };
    this.node.onkeydown = event => {
      const step = {ArrowUp: -1, ArrowDown: 1}[event.key];
      if (!step) return;
      event.preventDefault();
      this.move(step);
    };
  }

  show(rows) {
    this.rows = [...rows];
    if (this.sorted) this.rows.sort((a, b) => this.direction * compare(this.sorted.value(a), this.sorted.value(b)));
    this.body.replaceChildren();
    this.node.scrollTop = 0;
    this.extend();
  }

  extend() {
    const first = this.body.children.length;
    for (const row of this.rows.slice(first, first + Table.BATCH)) {
      const cells = this.columns.map(column => {
        const content = (column.cell ?? column.value)(row);
        return el('td', {class: column.isNumber ? 'number' : '', title: typeof content === 'string' ? content : ''}, content);
      });
      this.body.append(el('tr', {'aria-selected': row === this.chosen, onclick: () => this.choose(row)}, cells));
    }
  }

  sortBy(column) {
    this.direction = column === this.sorted ? -this.direction : 1;
    this.sorted = column;
    for (const head of this.heads) head.removeAttribute('aria-sort');
    this.heads[this.columns.indexOf(column)].setAttribute('aria-sort', this.direction > 0 ? 'ascending' : 'descending');
    this.show(this.rows);
  }

  choose(row) {
    this.chosen = row;
    [...this.body.children].forEach((line, i) => line.setAttribute('aria-selected', this.rows[i] === row));
    this.onChoose(row);
  }

  move(step) {
    const index = this.rows.indexOf(this.chosen) + step;
    if (!this.rows[index]) return;
    if (index >= this.body.children.length) this.extend();
    this.choose(this.rows[index]);
    const line = this.body.children[index];
    this.node.scrollTop = Math.min(Math.max(this.node.scrollTop, line.offsetTop + 2 * line.offsetHeight - this.node.clientHeight),
                                   line.offsetTop - 2 * line.offsetHeight);
  }
}
