import { byId, call, element, showingErrorsIn } from "./shared.js";

const LABELS = ["care_harm", "fairness_cheating", "loyalty_betrayal", "authority_subversion", "purity_degradation", "hate"];

function studyCard(study) {
  const link = (href, text) => element("a", { href }, text);
  const files = `/studies/${encodeURIComponent(study.name)}`;
  const body = {
    running: () => [element("progress"), `Working: ${study.posts.toLocaleString()} posts scored so far.`],
    failed: () => [element("p", { className: "error" }, study.error)],
    done: () => [
      element("div", { className: "row" },
        link(`${files}/report.html`, "Open the report"), "·",
        link(`${files}/evidence.html`, "Evidence (private)"), "·",
        link(`/code/${encodeURIComponent(study.name)}`, "Code the audit sample"), "·",
        link(`${files}/groups.csv`, "groups.csv")),
      element("div", { className: "soft" }, `Saved in ${study.folder}`),
    ],
  }[study.state]();
  return element("section", { className: "card" }, element("h3", {}, study.source), ...body);
}

async function showStudies() {
  const studies = await call("/v1/studies");
  byId("studies").replaceChildren(...studies.reverse().map(studyCard));
  if (studies.some((study) => study.state === "running")) setTimeout(showStudies, 500);
}

const upload = showingErrorsIn("upload-message", async (file) => {
  if (!file) return;
  const query = new URLSearchParams(new FormData(byId("options")));
  query.set("name", file.name);
  await call(`/v1/studies?${query}`, file);
  byId("file").value = "";
  await showStudies();
});

function scoreCard(post) {
  const rows = LABELS.filter((label) => post[label] !== null).flatMap((label) => [
    element("span", { className: post.labels.includes(label) ? "passed" : "" }, label.replace("_", "/")),
    element("meter", { value: post[label] }),
    element("span", {}, post[label].toFixed(2) + (post.labels.includes(label) ? " flagged" : "")),
  ]);
  const verdict = post.status === "ok"
    ? element("div", { className: "bars" }, ...rows)
    : element("p", {}, `Not scored: ${post.status.replace("_", " ")}.`);
  return element("section", { className: "card" }, element("blockquote", {}, post.text), verdict);
}

byId("score").onclick = showingErrorsIn("score-message", async () => {
  const texts = byId("texts").value.split("\n").filter((line) => line.trim());
  if (!texts.length) throw new Error("Type or paste a post first.");
  byId("scores").replaceChildren(...(await call("/v1/score", { texts })).posts.map(scoreCard));
});
byId("file").onchange = (event) => upload(event.target.files[0]);
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").classList.toggle("over", type === "dragover");
    if (type === "drop") upload(event.dataTransfer.files[0]);
  });
}
showStudies();
