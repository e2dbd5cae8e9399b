import { byId, call, element, showingErrorsIn } from "./shared.js";

const study = encodeURIComponent(byId("start").dataset.study);
const audit = `/v1/studies/${study}/audit`;
const choices = [...document.querySelectorAll("[data-label]")];
const isCoded = (post) => Object.keys(post.answers).length > 0;
const isPressed = (choice) => choice.getAttribute("aria-pressed") === "true";
let posts = [], place = 0, coder = "";

// Key presses are handled in turn, so that fast typing never lands on a post still being saved.
let turn = Promise.resolve();
const inTurn = (action) => () => { turn = turn.then(showingErrorsIn("message", action)); };

function show(next) {
  place = Math.max(0, Math.min(next, posts.length - 1));
  const post = posts[place], coded = posts.filter(isCoded).length;
  Object.assign(byId("progress"), { max: posts.length, value: coded });
  byId("place").textContent = `Post ${place + 1} of ${posts.length} · ${coded} saved${coded === posts.length ? " · all done" : ""}`;
  byId("text").textContent = post.text;
  for (const choice of choices) choice.setAttribute("aria-pressed", post.answers[choice.dataset.label] === 1);
}

const start = inTurn(async () => {
  coder = byId("coder").value.trim();
  const fetchPosts = () => call(`${audit}?${new URLSearchParams({ coder })}`);
  posts = await fetchPosts();
  if (!posts.length) {
    await call(`${audit}/sample?size=${byId("size").value}`, {});
    posts = await fetchPosts();
  }
  byId("start").hidden = true;
  byId("work").hidden = false;
  show(posts.findIndex((post) => !isCoded(post)));
});
byId("start").onsubmit = (event) => { event.preventDefault(); start(); };

for (const choice of choices) choice.onclick = inTurn(() => choice.setAttribute("aria-pressed", !isPressed(choice)));
byId("back").onclick = inTurn(() => show(place - 1));
byId("skip").onclick = inTurn(() => show(place + 1));
byId("save").onclick = inTurn(async () => {
  const answers = Object.fromEntries(choices.map((choice) => [choice.dataset.label, Number(isPressed(choice))]));
  await call(`${audit}/answers`, { coder, row: posts[place].row, answers });
  posts[place].answers = answers;
  show(place + 1);
});
byId("apply").onclick = inTurn(async () => {
  const { coded_posts } = await call(`${audit}/apply`, {});
  byId("message").append(element("a", { href: `/studies/${study}/report.html` }, `Applied ${coded_posts} coded posts. Open the report.`));
});

document.addEventListener("keydown", (event) => {
  if (byId("work").hidden || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Enter" && event.target.matches("a, summary, #apply")) return;
  const button = choices[event.key - 1] ?? byId({ Enter: "save", ArrowLeft: "back", ArrowRight: "skip" }[event.key]);
  if (!button) return;
  event.preventDefault();
  if (!event.repeat) button.click();
});
