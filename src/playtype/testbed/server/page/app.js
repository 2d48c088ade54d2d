// The connection and the keyboard. The server decides which page to show, and runs the game.

import { showFrame, showPage } from "./pages.js";

const TOKEN = "playtype-token", OPENED_ELSEWHERE = 4001, SERVER_ERROR = 1011;
const DIRECTIONS = { ArrowUp: 0, KeyW: 0, ArrowDown: 1, KeyS: 1, ArrowRight: 2, KeyD: 2, ArrowLeft: 3, KeyA: 3 };
const main = document.querySelector("main"), trouble = document.getElementById("trouble");
let socket, shown, update, held = [];

function send(message) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

function show(page) {
  if (update && page.page === shown.page) return update(page);
  [shown, held] = [page, []];
  document.getElementById("who").hidden = !page.player;
  document.getElementById("code").textContent = page.player;
  update = showPage(page, { send, finish });
}

function part(title, text, action) {
  socket.onclose = socket.onmessage = null;
  socket.close();
  show({ page: "farewell", title, text, action });
}

// Forgetting the token frees a shared computer, and keeps the next person out of this one's data.
function finish() {
  localStorage.removeItem(TOKEN);
  part("Goodbye", `Your code was ${shown.player}. Keep it if you may want your data deleted.`, "Next participant");
}

function connect() {
  socket = new WebSocket(new URL("play", location.href.replace(/^http/, "ws")));
  socket.onopen = () => send({ type: "hello", token: localStorage.getItem(TOKEN) });
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    trouble.hidden = true;
    main.inert = false;
    if (message.token) localStorage.setItem(TOKEN, message.token);
    else if (message.frame) showFrame(message.frame);
    else show(message);
  };
  socket.onclose = ({ code }) => {
    if (code === OPENED_ELSEWHERE) return part("Open in another window", "The study goes on there.", "Go on here instead");
    trouble.textContent = code === SERVER_ERROR
      ? "The server cannot save your data just now. Please tell the researcher."
      : "The connection was lost. Your answers and finished levels are saved. Reconnecting…";
    trouble.hidden = false;
    main.inert = true;
    update = undefined; // The page is drawn afresh, from what the server really has.
    setTimeout(connect, code === SERVER_ERROR ? 5000 : 1000);
  };
}

function hold(keys) {
  held = keys;
  send({ type: "keys", held: [...new Set(held.map((key) => DIRECTIONS[key]))] });
}

function pause() {
  held = [];
  if (shown?.page === "level") send({ type: "pause" });
}

addEventListener("keydown", (event) => {
  if (shown?.page !== "level" || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.code === "KeyP" || event.code === "Escape") pause();
  if (!(event.code in DIRECTIONS)) return;
  event.preventDefault();
  if (!event.repeat) hold([event.code, ...held.filter((key) => key !== event.code)]);
});
addEventListener("keyup", (event) => held.includes(event.code) && hold(held.filter((key) => key !== event.code)));
addEventListener("blur", pause);
document.getElementById("leave").onclick = () => {
  if (confirm("Start again as a new participant? This one's data is kept, but they cannot go on.")) finish();
};
connect();
