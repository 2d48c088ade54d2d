// A chart's file is made from the chart on the page, so the page holds each chart only once.
for (const link of document.querySelectorAll("a[data-chart]")) {
  const svg = new XMLSerializer().serializeToString(link.closest("figure").querySelector("svg"));
  link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  link.hidden = false;
}
// Inside a notebook's frame, a link to "#rules" would otherwise load the notebook itself.
for (const link of document.querySelectorAll('a[href^="#"]')) {
  link.addEventListener("click", (event) => {
    if (location.protocol !== "about:") return;
    event.preventDefault();
    document.getElementById(link.hash.slice(1)).scrollIntoView();
  });
}
// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  for (const part of folded) part.open = true;
  addEventListener("afterprint", () => folded.forEach((part) => (part.open = false)), { once: true });
});
