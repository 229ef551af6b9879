// Uses the HTML report as a reader would, and leaves what it saw in the page for reports.rs.
{
  const find = (selector) => document.querySelector(selector);
  const visible = () =>
    [...document.querySelectorAll(".result .title code")].filter((id) => id.checkVisibility()).map((id) => id.textContent);
  const choose = (control, value, event) => {
    find(control).value = value;
    find(control).dispatchEvent(new Event(event));
    return visible();
  };
  const click = (selector) => {
    find(selector).click();
    return visible();
  };
  const seen = {
    verdict: find("h1").textContent,
    images: document.images.length,
    isDark: parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128,
    overflows: document.documentElement.scrollWidth > innerWidth,
    diff: find(".diff").innerText,
    rules: ["VAL-1", "VAL-10", "CONN-8", "OP-1"].map((id) => find(`[data-rule="${id}"] .badge`).textContent),
    atFirst: visible(),
    byWords: choose("#words", " FINE mine", "input"),
    byOutcome: (choose("#words", "", "input"), choose("#outcome", "unsupported", "change")),
    byRule: click('[data-rule="VAL-1"] button'),
    afterLink: click('[data-rule="CONN-8"] .cells a'),
    linkOpens: find('details[data-outcome="unsupported"]').open,
  };
  // The one element whose text is dumped unescaped.
  document.body.appendChild(document.createElement("plaintext")).textContent = JSON.stringify(seen);
}
