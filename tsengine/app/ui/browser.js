// The browser's side of ui/browser.py.

const DAYS_KEPT = 14;
const LONGEST_PAUSE_MS = 30000;
const TYPING_PAUSE_MS = 800;
const TEXT_BOXES = ":is(.st-key-lesson-panel, .st-key-wording) :is(textarea, [type=text])";
const CLICKER = { PageDown: ".st-key-lesson-next button", PageUp: ".st-key-lesson-back button" };
const REPORTS = "[class*=st-key-class-reports]"; // the uploader in marking.py
const HOMEWORK = /<script type="application\/json" id="homework">[^<]*<\/script>/;
const PAGE_LINKS = "a[data-testid$=NavLink]"; // in the bar, the sidebar or the page

// The outermost window that a script here may read: a host's page, if that has the same origin.
const outer = window.frameElement ? parent : window;

// A browser restores sessionStorage with a closed tab, and whoever reopens it may be someone else.
// It does not restore the tab's name. A frame on another site cannot read that name, so it goes by
// how the page was reached, and how soon.
function wasNeverClosed(memory) {
  const wasUnloaded = document.wasDiscarded ?? (memory.isHidden && !memory.leftAt);
  if (wasUnloaded) return true;
  if (outer === top) return memory.name === top.name;
  const [arrival] = outer.performance.getEntriesByType("navigation");
  const pause = outer.performance.timeOrigin - memory.leftAt;
  return arrival.type !== "back_forward" && pause < LONGEST_PAUSE_MS;
}

function tabMemory() {
  return JSON.parse(sessionStorage.getItem("tsengine"));
}

function remember(changes) {
  sessionStorage.setItem("tsengine", JSON.stringify({ ...tabMemory(), ...changes }));
}

function forgetOnceClosed() {
  const memory = tabMemory();
  if (!memory || !wasNeverClosed(memory)) {
    sessionStorage.setItem("tsengine", JSON.stringify({ files: {}, history: [] }));
  }
  if (outer === top) top.name ||= crypto.getRandomValues(new Uint32Array(2)).join("-");
  remember({ name: outer.name, leftAt: 0, isHidden: document.hidden });
  addEventListener("pagehide", () => remember({ leftAt: Date.now() }));
  addEventListener("pageshow", () => remember({ leftAt: 0 }));
  addEventListener("visibilitychange", () => remember({ isHidden: document.hidden }));
  // To a page in Firefox, being unloaded looks like being closed in the background. Objecting
  // makes Firefox show the tab before it closes it, which tells the two apart.
  addEventListener("beforeunload", (event) => {
    remember({ isHidden: document.hidden });
    const hasFiles = Object.keys(tabMemory().files).length > 0;
    if (document.hidden && hasFiles && !("wasDiscarded" in document)) event.preventDefault();
  });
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
  await withFiles("readwrite", (files) => files.put(sealed, place)); // WebKit may refuse a Blob
  remember({ files: { ...tabMemory().files, [digest]: { name, secret, place } } });
}

async function partOf({ digest, start, length }) {
  try {
    const { name, secret, place } = tabMemory().files[digest];
    const file = new Blob([await withFiles("readonly", (files) => files.get(place))]);
    const text = await file.slice(start, start + length).text();
    return { digest, start, name, secret, text, size: file.size };
  } catch {
    return { digest, start }; // it is not here, or storage is refused
  }
}

// Text that the server has not yet confirmed is stored at each keystroke, so a reload loses none.
// The key of such a box is its path in the notebook, such as notebook--draft--title.
function rememberTyping() {
  addEventListener("input", ({ target }) => {
    const path = target.closest("[class*=st-key-notebook--]")?.className.match(/notebook--(\S+)/);
    if (path && target.type !== "checkbox") {
      remember({ typed: { ...tabMemory().typed, [path[1]]: target.value } });
    }
  });
}

// Returns the notebook with the typed text written into it, and the text that it did not yet have.
function withTyping(notebook, typed = {}) {
  const whole = JSON.parse(notebook);
  const unconfirmed = {};
  for (const [path, text] of Object.entries(typed)) {
    const names = path.split("--");
    const field = names.pop();
    const holder = names.reduce((part, name) => part?.[name], whole);
    if (holder && (holder[field] ?? "") !== text) unconfirmed[path] = holder[field] = text;
  }
  return [JSON.stringify(whole), unconfirmed];
}

// Returns the history and notebook of an earlier session in this tab, until the server has them.
function exchangeHistory({ visit, history, notebook }) {
  try {
    const memory = tabMemory();
    if (memory.visit !== visit && memory.history.length) {
      const [earlier] = withTyping(memory.notebook, memory.typed);
      return { visit: memory.visit, entries: memory.history, notebook: earlier };
    }
    remember({ visit, history, notebook, typed: withTyping(notebook, memory.typed)[1] });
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
  let left; // the address at which a link to another page was clicked
  const noteClick = ({ target }) => {
    const link = target.closest(PAGE_LINKS);
    if (link && link.pathname !== location.pathname) left = new URL(location);
  };
  addEventListener("click", noteClick, true);
  history.pushState = (state, title, address) => {
    const next = new URL(address, location);
    const followsLink = left?.pathname === location.pathname && next.pathname !== left.pathname;
    const isHalfway = !location.search || (next.search === location.search && !followsLink);
    if (isHalfway) history.replaceState(state, title, address);
    else push(state, title, address);
    if (!left || !location.search || location.pathname === left.pathname) return;
    // The click overtook an upload or a choice, which belongs to the page that was left.
    if (left.search && left.search !== location.search) {
      history.replaceState(state, title, left.pathname + location.search);
      push(state, title, address);
    }
    left = null;
  };
}

async function endOfRun() {
  while (!document.querySelector("[data-test-script-state=notRunning]")) {
    await new Promise(requestAnimationFrame);
  }
}

// Undo arrives as one more entry in the browser's history, from which Back would lead to the undone
// choice. So move to the earlier entry with this address. Forward then makes the choice again.
// Streamlit runs the page at that move, so it waits until quick presses of Undo have all been served.
async function stepBackOverUndone() {
  const address = location.href;
  await endOfRun();
  if (location.href !== address || !window.navigation?.currentEntry) return;
  const earlier = navigation.entries().slice(0, navigation.currentEntry.index);
  const entry = earlier.findLast(({ url }) => url === address);
  if (entry) navigation.traverseTo(entry.key);
}

// So that a page opened in a new tab, or copied from its link, has the analysis.
function carryAddressOnPageLinks() {
  const carry = () => {
    for (const link of document.querySelectorAll(PAGE_LINKS)) link.search = location.search;
  };
  for (const event of ["pointerdown", "focusin"]) addEventListener(event, carry, true);
}

// On a narrow screen the pages are in a menu, which Streamlit closes only if it knows the phone.
function closeMenuOnChoosing() {
  const close = () => document.querySelector("[data-testid=stSidebarCollapseButton] button")?.click();
  addEventListener("click", ({ target }) => {
    if (target.closest("[data-testid=stSidebarNavLink]")) setTimeout(close);
  });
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

// Streamlit sends a box's text only when it is left, or on Ctrl+Enter. So that a reload or Back
// loses no text, press those keys at each pause in the typing, and hold Back for one such pause.
function sendTextAsItIsTyped() {
  let timer;
  let unsent;
  const send = () => {
    const keys = { key: "Enter", ctrlKey: true, bubbles: true };
    unsent?.dispatchEvent(new KeyboardEvent("keydown", keys));
    unsent = null;
  };
  addEventListener("input", ({ target }) => {
    if (!target.matches(TEXT_BOXES)) return;
    unsent = target;
    clearTimeout(timer);
    timer = setTimeout(send, TYPING_PAUSE_MS);
  });
  window.navigation?.addEventListener("navigate", (event) => {
    if (!unsent || event.navigationType !== "traverse" || !event.cancelable) return;
    event.preventDefault();
    send();
    const { key } = event.destination;
    setTimeout(() => navigation.traverseTo(key), TYPING_PAUSE_MS);
  });
}

// A control that has the focus would take the clicker's keys for itself, and a slider would move.
function keepClickerForLesson() {
  const turn = (event) => {
    const { key, target } = event;
    if (!CLICKER[key] || !target.matches("input:not([aria-expanded=true])")) return;
    if (!document.querySelector(Object.values(CLICKER).join())) return;
    event.preventDefault();
    event.stopPropagation();
    target.blur();
    setTimeout(() => document.querySelector(CLICKER[key])?.click());
  };
  addEventListener("keydown", turn, true);
}

// A step opens at the top of its page, or at the chart that its text is about.
async function scrollToStep(tab, chartNumber) {
  const { step } = tab;
  document.querySelector(".stMain").scrollTo(0, 0);
  if (!chartNumber) return;
  await endOfRun();
  while (tab.step === step) {
    const chart = document.querySelectorAll(".js-plotly-plot")[chartNumber - 1];
    if (chart) return chart.scrollIntoView({ block: "nearest" });
    await new Promise(requestAnimationFrame);
  }
}

// A report has megabytes of Plotly, and the server holds a whole batch of uploads at once. So send
// only the student's work, and nothing of a file that is no report.
function trimReports() {
  const trim = async (event) => {
    const input = event.target.closest?.(REPORTS)?.querySelector("input[type=file]");
    if (!input || event.isTrimmed) return;
    event.preventDefault();
    event.stopPropagation();
    const trimmed = new DataTransfer();
    for (const file of [...(event.dataTransfer ?? input).files]) {
      const text = await file.text().catch(() => "");
      trimmed.items.add(new File([text.match(HOMEWORK)?.[0] ?? ""], file.name));
    }
    input.files = trimmed.files;
    input.dispatchEvent(Object.assign(new Event("change", { bubbles: true }), { isTrimmed: true }));
  };
  for (const type of ["change", "drop"]) addEventListener(type, trim, true);
}

// Streamlit's Copy buttons use the clipboard API, which a page on plain http does not have.
function copyOnPlainHttp() {
  const writeText = async (text) => {
    const fill = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    addEventListener("copy", fill, { once: true });
    document.execCommand("copy");
  };
  if (!navigator.clipboard) navigator.clipboard = { writeText };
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
    try {
      forgetOnceClosed();
    } catch {
      // Storage is refused, so there is nothing to forget.
    }
    copyOnPlainHttp();
    leaveNoHalfwayAddress();
    carryAddressOnPageLinks();
    closeMenuOnChoosing();
    sendTextAsItIsTyped();
    rememberTyping();
    keepClickerForLesson();
    trimReports();
    resumeOnReconnecting(window.tsengineTab);
    const expired = IDBKeyRange.upperBound([Date.now() - DAYS_KEPT * 24 * 3600 * 1000]);
    withFiles("readwrite", (files) => files.delete(expired)).catch(() => {});
  }
  window.tsengineTab.answer = (answer) => setTriggerValue("answer", answer);
  if (data.undos > window.tsengineTab.undos) stepBackOverUndone();
  window.tsengineTab.undos = data.undos;
  if (data.step && data.step.bookmark !== window.tsengineTab.step) {
    window.tsengineTab.step = data.step.bookmark;
    scrollToStep(window.tsengineTab, data.step.chart);
  }
  window.tsengineTab.step = data.step?.bookmark;
  exchange(data, window.tsengineTab);
}
