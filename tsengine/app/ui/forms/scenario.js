// The browser's side of scenario.py. A box keeps what was typed until the server has confirmed it.

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function build(parent, { dates, columns }, send) {
  const table = add(parent, "table", { ariaLabel: "Future values of the other series" });
  const head = add(table, "tr");
  for (const textContent of ["Date", ...columns.flatMap(({ name }) => [name, "From"])]) {
    add(head, "th", { textContent, scope: "col" });
  }
  const grid = { table, boxes: columns.map(() => []), edits: new Map(), typingIn: null };

  const finishTyping = () => {
    if (!grid.typingIn) return;
    grid.typingIn = null;
    grid.sent = Math.max(Date.now(), (grid.sent ?? 0) + 1);
    send({ sent: grid.sent, cells: [...grid.edits.values()] });
  };
  const edit = (column, row) => {
    const box = (grid.typingIn = grid.boxes[column][row]);
    grid.edits.set(box, { key: columns[column].key, date: dates[row], text: box.value });
  };
  const paste = (event, column, row) => {
    const text = event.clipboardData.getData("text").trimEnd();
    if (!/[\t\n]/.test(text)) return;
    event.preventDefault();
    for (const [down, line] of text.split(/\r?\n/).entries()) {
      for (const [across, value] of line.split("\t").entries()) {
        const box = grid.boxes[column + across]?.[row + down];
        if (!box) continue;
        box.value = value;
        edit(column + across, row + down);
      }
    }
    finishTyping();
  };
  const move = (event, column, row) => {
    const step = { Enter: event.shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    finishTyping();
    (grid.boxes[column][row + step] ?? event.target).focus();
  };

  for (const [row, date] of dates.entries()) {
    const line = add(table, "tr");
    add(line, "th", { textContent: date, scope: "row" });
    for (const [column, { name }] of columns.entries()) {
      const box = add(add(line, "td"), "input", {
        ariaLabel: `${name} in ${date}`,
        onfocus: () => box.select(),
        oninput: () => edit(column, row),
        onblur: finishTyping,
        onpaste: (event) => paste(event, column, row),
        onkeydown: (event) => move(event, column, row),
      });
      add(line, "td");
      grid.boxes[column].push(box);
    }
  }
  return grid;
}

function fill(grid, { columns, confirmed }) {
  if (confirmed === grid.sent) {
    for (const box of grid.edits.keys()) if (box !== grid.typingIn) grid.edits.delete(box);
  }
  for (const [column, { cells }] of columns.entries()) {
    for (const [row, { text, note, isRefused }] of cells.entries()) {
      const box = grid.boxes[column][row];
      box.ariaInvalid = isRefused;
      box.parentElement.nextSibling.textContent = note;
      if (grid.edits.has(box) || box.value === text) continue;
      box.value = text;
      if (box === document.activeElement) box.select();
    }
  }
}

export default function ({ parentElement: parent, data, setStateValue }) {
  const shape = JSON.stringify([data.dates, data.columns.map(({ key }) => key)]);
  if (parent.shape !== shape) {
    parent.grid?.table.remove();
    parent.shape = shape;
    parent.grid = build(parent, data, (edits) => setStateValue("edits", edits));
  }
  fill(parent.grid, data);
}
