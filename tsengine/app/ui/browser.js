// The browser's side of ui/browser.py.

const DAYS_KEPT = 14;
const LONGEST_PAUSE_MS = 30000;
const TYPING_PAUSE_MS = 800;
const LESSON_BOXES = ".st-key-lesson-panel textarea";
const PAGE_LINKS = "a[data-testid$=NavLink]"; // in the bar, the sidebar or the page

// A browser restores sessionStorage with a reopened tab, but not the window's name. So a name that
// does not match means that the tab was closed, and whoever reopened it may be someone else.
// A tab that the browser itself put to sleep was never closed.
function tabMemory() {
  const memory = JSON.parse(sessionStorage.getItem("tsengine"));
  if (memory && (memory.name === window.name || document.wasDiscarded)) {
    window.name = memory.name;
    return memory;
  }
  window.name ||= crypto.getRandomValues(new Uint32Array(2)).join("-");
  return remember({ name: window.name, files: {}, history: [] });
}

function remember(memory) {
  sessionStorage.setItem("tsengine", JSON.stringify(memory));
  return memory;
}

// Files are too large for sessionStorage. They lie sealed in IndexedDB, under the time at which
// they came, and only the tab has their secrets.
function withFiles(mode, action) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("tsengine");
    opening.onupgradeneeded = () => opening.result.createObjectStore("files");
    opening.onerror = reject;
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("files", mode);
      const request = action(transaction.objectStore("files"));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = reject;
      opening.result.close();
    };
  });
}

async function keep({ digest, name, secret, sealed }) {
  const place = [Date.now(), digest];
  await withFiles("readwrite", (files) => files.put(new Blob([sealed]), place));
  const memory = tabMemory();
  memory.files[digest] = { name, secret, place };
  remember(memory);
}

async function partOf({ digest, start, length }) {
  try {
    const { name, secret, place } = tabMemory().files[digest];
    const file = await withFiles("readonly", (files) => files.get(place));
    const text = await file.slice(start, start + length).text();
    return { digest, start, name, secret, text, size: file.size };
  } catch {
    return { digest, start }; // it is not here, or storage is refused
  }
}

// Returns the history and notebook of an earlier session in this tab, until the server has them.
function exchangeHistory({ visit, history, notebook }) {
  try {
    const memory = tabMemory();
    if (memory.visit !== visit && memory.history.length) {
      return { visit: memory.visit, entries: memory.history, notebook: memory.notebook };
    }
    remember({ ...memory, visit, history, notebook });
  } catch {
    // Storage is refused, so the history lasts as long as the session.
  }
  return null;
}

// On a change of page, Streamlit pushes an address without the analysis, and the server then adds
// it. When the server changes the page, as a lesson does, the new analysis comes before the new
// path. Overwriting such halfway addresses makes each press of Back undo one thing.
function leaveNoHalfwayAddress() {
  const push = history.pushState.bind(history);
  history.pushState = (state, title, address) => {
    const isHalfway = !location.search || new URL(address, location).search === location.search;
    if (isHalfway) history.replaceState(state, title, address);
    else push(state, title, address);
  };
}

// So that a page opened in a new tab, or copied from its link, has the analysis.
function carryAddressOnPageLinks() {
  const carry = () => {
    for (const link of document.querySelectorAll(PAGE_LINKS)) link.search = location.search;
  };
  for (const event of ["pointerdown", "focusin"]) addEventListener(event, carry, true);
}

// Streamlit reconnects without running the page. If the session is gone, a click would then meet
// a server that knows no control and no analysis. So run the page, and hold clicks until it is back.
function resumeOnReconnecting(tab) {
  const app = document.querySelector("[data-test-connection-state]");
  let timer;
  const pause = (paused) => {
    app.inert = paused;
    app.ariaDisabled = paused ? "true" : null;
    app.style.opacity = paused ? "0.5" : "";
    clearTimeout(timer);
    if (paused) timer = setTimeout(pause, LONGEST_PAUSE_MS, false);
  };
  const watch = (attribute, value, action) => {
    const changed = () => app.getAttribute(attribute) === value && action();
    new MutationObserver(changed).observe(app, { attributeFilter: [attribute] });
  };
  watch("data-test-script-state", "notRunning", () => pause(false));
  watch("data-test-connection-state", "CONNECTED", () => {
    pause(true);
    tab.answer({});
  });
}

// Streamlit sends a box's text only when it is left, or on Ctrl+Enter. So that a reload loses no
// answer, press those keys at each pause in the typing.
function sendTextAsItIsTyped() {
  let timer;
  const send = (box) => {
    box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true }));
  };
  addEventListener("input", ({ target }) => {
    if (!target.matches(LESSON_BOXES)) return;
    clearTimeout(timer);
    timer = setTimeout(send, TYPING_PAUSE_MS, target);
  });
}

async function exchange(data, tab) {
  const earlier = exchangeHistory(data);
  const part = data.wanted && (await partOf(data.wanted));
  if (earlier || part) tab.answer({ earlier, part });
  for (const file of data.files) {
    await keep(file).catch(() => {}); // where storage is refused, a reload asks for the file
  }
}

export default function ({ data, setTriggerValue }) {
  if (!window.tsengineTab) {
    window.tsengineTab = {};
    leaveNoHalfwayAddress();
    carryAddressOnPageLinks();
    sendTextAsItIsTyped();
    resumeOnReconnecting(window.tsengineTab);
    const expired = IDBKeyRange.upperBound([Date.now() - DAYS_KEPT * 24 * 3600 * 1000]);
    withFiles("readwrite", (files) => files.delete(expired)).catch(() => {});
  }
  window.tsengineTab.answer = (answer) => setTriggerValue("answer", answer);
  exchange(data, window.tsengineTab);
}
