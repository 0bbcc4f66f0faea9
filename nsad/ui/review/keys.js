// Review's keys. A button's own shortcut would act on the case on show, which just after N is
// still the old one. So keys go to the server in order, and it says how far it has come.
let server; // its `data`, and `setStateValue` to reach it
let pending = [];
let stamp = 0;
let typedAhead = null; // what follows C while the case is yet to appear

const commentBox = () => document.querySelector("[class*=st-key-comment-] input");

function enterComment() {
  const box = commentBox();
  box?.focus();
  box?.setSelectionRange(box.value.length, box.value.length);
  if (typedAhead) document.execCommand("insertText", false, typedAhead);
  typedAhead = null;
}

function send(key) {
  stamp = Math.max(Date.now(), stamp + 1, server.data.done + 1);
  pending = [...pending, [stamp, key]];
  server.setStateValue("pressed", pending);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const box = commentBox();
  if (event.target === box && ["Enter", "Escape"].includes(event.key)) setTimeout(() => box.blur());
  const writing = event.target.closest("input:not([type=checkbox]), textarea, [role=dialog]");
  if (writing || event.key.length > 1) return;
  const key = event.key.toLowerCase();
  if (typedAhead !== null) {
    typedAhead += event.key;
  } else if (key === server.data.comment) {
    typedAhead = "";
    if (!pending.length) enterComment();
  } else if (server.data.keys.includes(key) && !event.repeat) {
    send(key);
  } else {
    return;
  }
  event.preventDefault();
  event.stopPropagation();
}

// Runs again whenever `data` changes. What it returns runs when the case leaves the page.
export default function (component) {
  server = component;
  pending = pending.filter(([sent]) => sent > server.data.done);
  if (typedAhead !== null && !pending.length) setTimeout(enterComment, 50);
  window.addEventListener("keydown", onKey, true);
  return () => {
    window.removeEventListener("keydown", onKey, true);
    [pending, typedAhead] = [[], null];
  };
}
