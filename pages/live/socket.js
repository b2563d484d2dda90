// Sends the values of the controls, and hands the frame that comes back to the pieces that draw it.
// One request is in flight at a time, and the newest values win.
export const parts = {};
export const state = {
  page: null, // the tab's address, and the number of the last gesture that it includes
  unconfirmed: [], // gestures that the page has been told of since
  gesture: null, // the one going on
  moment: null, // of playback
  playing: false,
  zoom: null, // the range of x that the cost chart is zoomed to
};

const painters = new Set();
let socket, inFlight, wanted, timer, painting;
let changed = new Set();

export function ask() {
  wanted = true;
  clearTimeout(timer);
  if (!state.page) return;
  if (!socket) connect();
  if (inFlight || socket.readyState !== WebSocket.OPEN) return;
  const { page, unconfirmed, gesture, moment, zoom } = state;
  socket.send(JSON.stringify([page.address, page.turn, [...unconfirmed, gesture ?? []].flat(), !!gesture, moment, zoom]));
  [inFlight, wanted] = [true, false];
  if (document.body.dataset.live !== "busy") document.body.dataset.live = "busy";
}

function connect() {
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/live/socket`);
  socket.onopen = ask;
  socket.onclose = () => {
    socket = inFlight = null;
    timer = setTimeout(ask, 1000);
  };
  socket.onmessage = ({ data }) => {
    const frame = JSON.parse(data);
    Object.assign(parts, frame);
    for (const name in frame) changed.add(name);
    inFlight = false;
    if (wanted) ask(); // the server works on the next frame while this one is drawn
    else if (parts.again !== null) timer = setTimeout(ask, parts.again);
    painting ||= requestAnimationFrame(paint);
  };
}

async function paint() {
  const names = changed;
  [changed, painting] = [new Set(), null];
  await Promise.all([...painters].map((painter) => painter((name) => names.has(name))));
  const still = !inFlight && !painting && parts.again === null;
  if (still && !state.gesture && !state.unconfirmed.length) delete document.body.dataset.live;
}

// Call `painter(hasChanged)` now and after each frame. Returns what stops that.
export function follow(painter) {
  painters.add(painter);
  painter((name) => name in parts);
  return () => painters.delete(painter);
}

export function drag(gesture) {
  Object.assign(state, { gesture, moment: null });
  ask();
}

// Tell the page, which puts it in the address. It is sent again with each later one until it is confirmed.
let number = 0;
export function commit(gesture) {
  number = Math.max(number + 1, Date.now());
  state.unconfirmed.push({ ...gesture, number });
  state.page?.tell();
  drag(null);
}

export function leave() {
  Object.assign(state, { page: null, unconfirmed: [], gesture: null, moment: null, zoom: null });
  for (const name in parts) delete parts[name];
  if (socket) socket.onclose = socket.onmessage = null;
  if (socket?.readyState === WebSocket.CONNECTING) socket.onopen = ({ target }) => target.close();
  else socket?.close();
  socket = inFlight = null;
  delete document.body.dataset.live;
}
