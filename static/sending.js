// Gets a request to the server exactly once, through outages, reloads and a sign-in that ran out.

const RETRY_MILLISECONDS = 1000;
htmx.config.timeout = 40000;

const work = document.querySelector("#work");
const { csrf, who, signIn } = work.dataset;
const PREFIX = `unsent ${who} `;

export function warn(message) {
  const trouble = document.querySelector("#trouble");
  trouble.textContent = message;
  trouble.hidden = !message;
}

// The request key makes what arrives twice count once.
export function post(address, pairs) {
  const key = `${Date.now()}-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;
  const request = { address, pairs: [...pairs, ["request_key", key], ["who", who]] };
  localStorage.setItem(PREFIX + key, JSON.stringify(request));
  return deliver(PREFIX + key, request);
}

// What a page that was closed, reloaded or signed out left behind.
export async function resendUnsent() {
  const names = Object.keys(localStorage).filter((name) => name.startsWith(PREFIX)).sort();
  for (const name of names) {
    const kept = localStorage.getItem(name);
    if (kept) await deliver(name, JSON.parse(kept));
  }
  return names.length > 0;
}

// For what changes nothing, and so need not be kept.
export async function ask(verb, address, target = work) {
  const { status, responseText } = await exchange(verb, address, [], target);
  if (status === 401) return leaveToSignIn("");
  if (status !== 200) throw new Error(isRefusal(status) ? responseText : "The server is not answering.");
}

async function deliver(name, { address, pairs }) {
  document.querySelector("#saved").textContent = "";
  for (;;) {
    const { status, responseText } = await exchange("POST", address, pairs, work);
    if (status === 401) return leaveToSignIn("&unsent=1");
    if (status === 200 || isRefusal(status)) localStorage.removeItem(name);
    if (status === 200) return;
    if (isRefusal(status)) throw new Error(`Not saved. ${responseText}`);
    const isOurs = status === 503 && !responseText.startsWith("<"); // A proxy's is a whole page.
    warn(`Not saved yet: ${isOurs ? responseText : "the server is not answering."} The answer is kept, and is being sent again.`);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
  }
}

const isRefusal = (status) => status >= 400 && status < 500 && ![408, 429].includes(status);

function leaveToSignIn(more) {
  dispatchEvent(new Event("signedout"));
  location.assign(`${signIn}?next=${encodeURIComponent(location.pathname + location.search)}${more}`);
  return new Promise(() => {});
}

async function exchange(verb, address, pairs, target) {
  const values = verb === "POST" ? { csrf_token: csrf } : {};
  for (const [name, value] of pairs) (values[name] ??= []).push(value);
  let request;
  work.addEventListener("htmx:beforeSend", (event) => (request = event.detail.xhr), { once: true });
  await htmx.ajax(verb, address, { source: work, target, values }).catch(() => {});
  return request;
}
