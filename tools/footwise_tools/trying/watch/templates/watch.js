const part = id => document.getElementById(id);
const picture = document.querySelector("#view img");
const groups = [...part("buttons").children];
const link = new WebSocket(`ws://${location.host}/live${location.search}`);
const down = new Set();
const SWIPE_PX = 10, KEPT_LINES = 100;
let staleTimer, hasEnded = false, lastLine = 0;

function send(buttons, wantsNext = false) {
  if (link.readyState === WebSocket.OPEN) link.send(JSON.stringify({ down: buttons, wants_next: wantsNext }));
}

function show(update) {
  if (hasEnded) return;
  hasEnded = update.is_last;
  part("cue").className = update.kind;
  for (const id of ["cue", "status", "reply", "camera", "goal"]) {
    // A screen reader would say the cue again at every write.
    const words = update[id] ?? "";
    if (part(id).textContent !== words) part(id).textContent = words;
  }
  for (const [number, words] of update.transcript) {
    if (number > lastLine) addLine(words);
    lastLine = Math.max(lastLine, number);
  }
  if (update.picture) picture.src = update.picture;
  if (update.picture !== undefined) picture.hidden = !update.picture;
  if (hasEnded) {
    addLine(update.status);
    for (const button of part("buttons").querySelectorAll("button")) button.ariaDisabled = "true";
    link.close();
  }
}

// A screen reader says each line that is added here.
function addLine(words) {
  const said = part("said"), wasAtEnd = said.scrollTop + said.clientHeight >= said.scrollHeight - 2;
  said.appendChild(document.createElement("p")).textContent = words;
  if (said.children.length > KEPT_LINES) said.firstElementChild.remove();
  if (wasAtEnd) said.scrollTop = said.scrollHeight;
}

function showNothing(cue, status, isLast = false) {
  show({ kind: "fault", cue, status, reply: status, transcript: [], picture: "", is_last: isLast });
}

link.onopen = () => send([], true);
link.onmessage = event => {
  show(JSON.parse(event.data));
  clearTimeout(staleTimer);
  staleTimer = setTimeout(showNothing, FRESH_MS, "No news from the aid", "The connection has stalled.");
  send([...down], true);
};
link.onclose = () => showNothing("Not connected", "The connection was lost, and the aid may still be running. Reload to try again.", true);
setInterval(() => down.size && send([...down]), HEARTBEAT_MS);

function setDown(group, isDown) {
  const name = group.dataset.name;
  if (hasEnded || down.has(name) === isDown) return;
  send([...down]); // the aid ignores a button that is already down when it first hears from the page
  isDown ? down.add(name) : down.delete(name);
  send([...down]);
  group.firstElementChild.classList.toggle("down", isDown);
}

// Letting go is what acts, so a press that is cut off must be taken back instead.
function takeBack() {
  if (!down.size) return;
  down.clear();
  send(null);
  for (const group of groups) group.firstElementChild.classList.remove("down");
}

function tap(group) {
  setDown(group, true);
  setDown(group, false);
}

function takeKey(event, group) {
  event.preventDefault();
  if (!event.repeat) setDown(group, event.type === "keydown");
}

function on(target, types, listener) {
  for (const type of types.split(" ")) target.addEventListener(type, listener);
}

for (const group of groups) {
  const [own, hold, twice, thrice] = group.children;
  on(own, "pointerdown pointerup", event => event.button === 0 && setDown(group, event.type === "pointerdown"));
  on(own, "pointerleave", event => event.buttons && takeBack());
  on(own, "pointercancel", takeBack); // the browser has begun to scroll
  let start;
  on(own, "pointerdown", event => (start = event));
  on(own, "pointermove", event => {
    const isTouch = start && event.pointerType === "touch";
    if (isTouch && Math.hypot(event.screenX - start.screenX, event.screenY - start.screenY) > SWIPE_PX) takeBack();
  });
  on(own, "contextmenu", event => event.preventDefault()); // a long touch is a hold
  on(own, "click", event => event.detail === 0 && tap(group)); // a screen reader has no pointer and no key
  on(own, "keydown keyup", event => [" ", "Enter"].includes(event.key) && takeKey(event, group));
  on(hold, "click", () => {
    if (hasEnded || (hold.dataset.question && !confirm(hold.dataset.question))) return;
    setDown(group, true);
    setTimeout(setDown, group.dataset.holdS * 1000, group, false);
  });
  if (twice) on(twice, "click", () => [group, group].forEach(tap));
  if (thrice) on(thrice, "click", () => [group, group, group].forEach(tap));
}

// By place and not by letter, since some keyboards need Shift for a digit.
on(window, "keydown keyup", event => {
  const group = groups[/^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1] - 1];
  const isShortcut = event.type === "keydown" && (event.ctrlKey || event.altKey || event.metaKey);
  if (group && part("keys").checked && !isShortcut) takeKey(event, group);
  else if (event.key === "Tab" && event.type === "keydown") takeBack(); // the key's release would go elsewhere
});
on(window, "blur", takeBack);
